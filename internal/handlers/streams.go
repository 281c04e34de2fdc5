package handlers

import "sync"

// A streamCounter counts each user's open event streams.
type streamCounter struct {
	mu     sync.Mutex
	byUser map[string]int
	total  int
}

// open reports whether the user had room for one more.
func (c *streamCounter) open(user string, most int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byUser[user] >= most {
		return false
	}
	if c.byUser == nil {
		c.byUser = map[string]int{}
	}
	c.byUser[user]++
	c.total++
	return true
}

func (c *streamCounter) close(user string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total--
	if c.byUser[user]--; c.byUser[user] == 0 {
		delete(c.byUser, user)
	}
}

// OpenStreams is the number of event streams that this replica serves.
func (s *Server) OpenStreams() int {
	s.streams.mu.Lock()
	defer s.streams.mu.Unlock()
	return s.streams.total
}
