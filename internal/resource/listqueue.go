package resource

import "slices"

// smallListRoom is the memory that first pages and one-page lists may take even when long lists have all the rest.
const smallListRoom = 5 * pageBytes

// A claim is the memory that one list takes, from the start of its read until its last request ends.
type claim struct {
	user string
	held int
	// long is set once the list is known to have more than one page.
	long bool

	// While the claim waits, wanted is what for, and granted is closed when it has that.
	wanted  int
	granted chan struct{}
	// overtaken is the memory given to claims that stood behind this one.
	overtaken int
}

func (c *claim) waiting() bool { return c.wanted > 0 }

// A listQueue shares out memory among claims. Users take turns. A claim holds nothing while it waits,
// so that claims cannot deadlock. The caller does the locking.
type listQueue struct {
	limit           int
	forLong, forAll int
	waiting         []*claim
}

// hold sets what a claim holds, whether or not that fits.
func (q *listQueue) hold(c *claim, bytes int) {
	q.forAll += bytes - c.held
	if c.long {
		q.forLong += bytes - c.held
	}
	c.held = bytes
}

// fits reports whether the claim could hold so much in all. A list that is over the limit by itself fits alone.
func (q *listQueue) fits(c *claim, bytes int) bool {
	more, forSmall := bytes-c.held, q.forAll-q.forLong
	switch {
	case q.forAll+more <= q.limit:
		return true
	case c.long:
		return q.forLong == c.held && forSmall <= smallListRoom
	}
	return forSmall+more <= smallListRoom
}

// join gives up what the claim holds, and puts it at the end of the queue.
func (q *listQueue) join(c *claim, bytes int, long bool) {
	q.hold(c, 0)
	c.long, c.wanted, c.overtaken, c.granted = long, bytes, 0, make(chan struct{})
	q.waiting = append(q.waiting, c)
}

func (q *listQueue) leave(c *claim) {
	c.wanted = 0
	q.waiting = slices.DeleteFunc(q.waiting, func(other *claim) bool { return other == c })
}

// grant gives memory to every waiting claim that can have it now.
func (q *listQueue) grant() {
	for c := q.next(); c != nil; c = q.next() {
		q.hold(c, c.wanted)
		q.leave(c)
		close(c.granted)
		q.sendBack(c.user, c.long)
	}
}

// next is the first claim that fits. Long lists overtake one that does not fit only until they add up to the limit,
// so that its turn comes.
func (q *listQueue) next() *claim {
	var blocked *claim
	for _, c := range q.waiting {
		switch {
		case !q.fits(c, c.wanted):
			if c.long && blocked == nil {
				blocked = c
			}
		case !c.long || blocked == nil:
			return c
		case blocked.overtaken < q.limit:
			blocked.overtaken += c.wanted
			return c
		}
	}
	return nil
}

// sendBack moves the like claims of a user who has had a turn behind everyone else's.
func (q *listQueue) sendBack(user string, long bool) {
	var others, own []*claim
	for _, c := range q.waiting {
		if c.user == user && c.long == long {
			own = append(own, c)
		} else {
			others = append(others, c)
		}
	}
	q.waiting = append(others, own...)
}
