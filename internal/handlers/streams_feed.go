package handlers

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// A feed keeps this many bytes for each stream beyond its first, up to a limit.
const (
	keptPerStream = 32 << 10
	keptPerFeed   = 4 << 20
)

// A frame is one event as a stream sends it.
type frame struct {
	id   int64
	text []byte
}

// A frameReader reads up to eventBatch events after an ID from the table.
type frameReader func(ctx context.Context, after int64) ([]frame, error)

// A batch is what a stream sends in one turn.
type batch struct {
	text []byte
	// last is the ID after which the next batch starts. With more, that batch is due at once.
	last int64
	more bool
}

// A feed holds the latest events of streams that send the same bytes, so that each event is read and encoded once.
type feed struct {
	turns   *rate.Limiter
	streams atomic.Int64
	unread  sharedCount

	// lock guards the rest. It is held during a query, so a stream must be able to give up waiting for it.
	lock *semaphore.Weighted
	// text has every event after the ID from, up to the ID to.
	// Streams send parts of it unlocked, so it is only appended to.
	from, to int64
	text     []byte
	events   []keptEvent
}

type keptEvent struct {
	id   int64
	size int
}

func newFeed(turns *rate.Limiter, newest int64) *feed {
	return &feed{turns: turns, lock: semaphore.NewWeighted(1), from: newest, to: newest}
}

// next returns the events after an ID.
func (f *feed) next(ctx context.Context, after int64, read frameReader) (batch, error) {
	err := f.lock.Acquire(ctx, 1)
	if err != nil {
		return batch{}, err
	}
	defer f.lock.Release(1)
	behind, start := after < f.from, f.to
	if behind {
		start = after
	}
	frames, err := read(ctx, start)
	if err != nil {
		return batch{}, err
	}
	f.turns.ReserveN(time.Now(), len(frames)/eventsPerTurn)
	b := batch{last: after, more: len(frames) == eventBatch}
	if !behind {
		f.keep(frames)
		b.text, b.last = f.textAfter(after), max(after, f.to)
		f.trim()
		return b, nil
	}
	for _, one := range frames {
		b.text, b.last = append(b.text, one.text...), one.id
	}
	if !b.more {
		b.last = max(b.last, f.to) // it has had all that the feed has, whose first ID may be of another owner's event
	}
	return b, nil
}

func (f *feed) keep(frames []frame) {
	for _, one := range frames {
		f.text = append(f.text, one.text...)
		f.events = append(f.events, keptEvent{one.id, len(one.text)})
		f.to = one.id
	}
}

func (f *feed) textAfter(id int64) []byte {
	start := len(f.text)
	for _, event := range slices.Backward(f.events) {
		if event.id <= id {
			break
		}
		start -= event.size
	}
	return f.text[start:]
}

// trim forgets the oldest events. A stream that still needs them reads the table.
func (f *feed) trim() {
	most := min(int(f.streams.Load()-1)*keptPerStream, keptPerFeed)
	for len(f.text) > most {
		oldest := f.events[0]
		f.from, f.text, f.events = oldest.id, f.text[oldest.size:], f.events[1:]
	}
}
