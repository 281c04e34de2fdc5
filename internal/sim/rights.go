package sim

import "slices"

// A Right is how much a user may do to an object. Each includes those before it.
type Right int

// The rights, which the API spells R, RCX and ARCXDU.
const (
	RightNone Right = iota
	RightRead
	RightWrite
	RightAdmin
)

var rightNames = []string{"", "R", "RCX", "ARCXDU"}

func (r Right) String() string { return rightNames[r] }

// A Grant gives a right to a user.
type Grant struct {
	User  *User
	Right Right
}

// An ACL is the grants on one object. What the object contains inherits them.
type ACL []Grant

func (acl ACL) rightOf(user *User) Right {
	for _, grant := range acl {
		if grant.User == user {
			return grant.Right
		}
	}
	return RightNone
}

func (acl ACL) hasAdminBesides(user *User) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.User != user && g.Right == RightAdmin })
}

func (acl ACL) without(user *User) ACL {
	return slices.DeleteFunc(acl, func(g Grant) bool { return g.User == user })
}

// Sharing is the accounts that may use something of the platform's. Empty means all.
type Sharing []*Account

func (s Sharing) allows(account *Account) bool { return len(s) == 0 || slices.Contains(s, account) }

func (s Sharing) rightOf(user *User) Right {
	if len(s) == 0 || slices.ContainsFunc(s, func(a *Account) bool { return a.rightOf(user) > RightNone }) {
		return RightRead
	}
	return RightNone
}

func (s Sharing) ids() []int { return ids(s) }

// guarded is an object on which users have rights.
type guarded interface{ rightOf(*User) Right }

// may reports whether the caller has that right. Whoever reaches cloudbroker has them all.
func (c *call) may(need Right, object guarded) bool {
	return c.broker || object.rightOf(c.user) >= need
}

func (c *call) sees(object guarded) bool { return c.may(RightRead, object) }

type guardedRow[T any] interface {
	row[T]
	guarded
}

// lookup finds an object on which the caller has the right. Needing more than to read it names it for the audit.
func lookup[T any, P guardedRow[T]](c *call, t *Table[T], noun string, id int, need Right) (P, error) {
	object := P(t.Get(id))
	if object == nil {
		return nil, missing(noun, id)
	}
	if need > RightRead {
		c.named = append(c.named, object.record())
	}
	if !c.may(need, object) {
		return nil, forbidden("User %s has no %s access to %s %d", c.user.Name, need, noun, id)
	}
	return object, nil
}

// lookupDiscreetly is lookup for the kinds of which a forbidden object looks like a missing one.
func lookupDiscreetly[T any, P guardedRow[T]](c *call, t *Table[T], noun string, id int, need Right) (P, error) {
	if object := P(t.Get(id)); object != nil && !c.sees(object) {
		return nil, missing(noun, id)
	}
	return lookup[T, P](c, t, noun, id, need)
}

func missing(noun string, id int) error { return notFound("Could not find %s with id %d", noun, id) }
