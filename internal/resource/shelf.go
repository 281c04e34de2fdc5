package resource

import (
	"slices"
	"sync"
	"time"

	"decort-console/internal/decort"
)

// A Shelf keeps snapshots briefly, so that the next page or another order needs no new read.
// Each is for the user who read it, and all share one limit on memory.
type Shelf struct {
	Keep     time.Duration
	MaxBytes int

	mu      sync.Mutex
	entries []*shelved // oldest first
}

// A ShelfKey says whose list a snapshot is, and which.
type ShelfKey struct {
	User  string
	Mode  decort.Mode
	Kind  string
	Query decort.Query
	Text  string
}

type shelved struct {
	key      ShelfKey
	snapshot *Snapshot
	version  int64
	expiry   *time.Timer
}

// Get returns a snapshot with the version that it was put with, or nil.
func (s *Shelf) Get(key ShelfKey) (*Snapshot, int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.entries {
		if entry.key == key {
			return entry.snapshot, entry.version
		}
	}
	return nil, 0
}

// Put keeps a snapshot, and drops the oldest until all fit. One that is too large by itself is not kept.
func (s *Shelf) Put(key ShelfKey, snapshot *Snapshot, version int64) {
	const overhead = 1 << 10 // so that empty lists count too
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(func(e *shelved) bool { return e.key == key })
	if snapshot.bytes > s.MaxBytes {
		return
	}
	entry := &shelved{key: key, snapshot: snapshot, version: version}
	entry.expiry = time.AfterFunc(s.Keep, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(func(e *shelved) bool { return e == entry })
	})
	held := snapshot.bytes
	for _, e := range s.entries {
		held += e.snapshot.bytes + overhead
	}
	s.drop(func(e *shelved) bool {
		over := held > s.MaxBytes
		held -= e.snapshot.bytes + overhead
		return over
	})
	s.entries = append(s.entries, entry)
}

func (s *Shelf) drop(unwanted func(*shelved) bool) {
	s.entries = slices.DeleteFunc(s.entries, func(e *shelved) bool {
		if !unwanted(e) {
			return false
		}
		e.expiry.Stop()
		return true
	})
}
