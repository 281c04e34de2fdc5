package handlers

import (
	"sync"
	"time"
)

// A sharedCount lets one query of unread notices serve the heartbeats of all of a feed's streams.
type sharedCount struct {
	mu      sync.Mutex
	value   int
	takenAt time.Time
}

// takenAfter counts again unless that has been done since a time. If it fails, the last count stands:
// a wrong one only makes the page ask for its bell.
func (c *sharedCount) takenAfter(since time.Time, count func() (int, error)) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.takenAt.After(since) {
		return c.value
	}
	c.takenAt = time.Now()
	if value, err := count(); err == nil {
		c.value = value
	}
	return c.value
}
