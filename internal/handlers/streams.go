package handlers

import (
	"sync"

	"golang.org/x/time/rate"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
)

// A person's streams take turns, so that many of them cost the console no more than a few. In one turn a stream checks
// its sign-in and sends all that is new, so a longer wait only makes for a larger batch.
const (
	turnsPerSecond = 200
	turnsAtOnce    = 20
	// eventsPerTurn is how many events read from the table count as one more turn.
	eventsPerTurn = 10
)

// A streamCounter knows each person's open event streams, however they signed in.
type streamCounter struct {
	mu       sync.Mutex
	byPerson map[string]*personStreams
	total    int
}

type personStreams struct {
	open  int
	turns *rate.Limiter
	feeds map[feedKey]*feed
}

// A feedKey is equal for streams that send the same bytes.
type feedKey struct {
	user, owner string
	lang        i18n.Lang
}

// open returns the feed for one more stream, or nil if its person has the most already. A new feed starts after newest.
func (c *streamCounter) open(key feedKey, most int, newest int64) *feed {
	c.mu.Lock()
	defer c.mu.Unlock()
	person := c.byPerson[job.Person(key.user)]
	if person == nil {
		person = &personStreams{turns: rate.NewLimiter(turnsPerSecond, turnsAtOnce), feeds: map[feedKey]*feed{}}
	}
	if person.open >= most {
		return nil
	}
	if c.byPerson == nil {
		c.byPerson = map[string]*personStreams{}
	}
	c.byPerson[job.Person(key.user)] = person
	if person.feeds[key] == nil {
		person.feeds[key] = newFeed(person.turns, newest)
	}
	person.feeds[key].streams.Add(1)
	person.open++
	c.total++
	return person.feeds[key]
}

func (c *streamCounter) close(key feedKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	person := c.byPerson[job.Person(key.user)]
	left := person.feeds[key].streams.Add(-1)
	if left == 0 {
		delete(person.feeds, key)
	}
	person.open--
	c.total--
	if person.open == 0 {
		delete(c.byPerson, job.Person(key.user))
	}
}

// OpenStreams is the number of event streams that this replica serves.
func (s *Server) OpenStreams() int {
	s.streams.mu.Lock()
	defer s.streams.mu.Unlock()
	return s.streams.total
}
