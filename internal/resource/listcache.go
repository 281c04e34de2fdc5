package resource

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"decort-console/internal/decort"
)

const (
	// entryBytes makes empty lists count too.
	entryBytes = 1 << 10
	// The memory of a list this large goes back to the system as soon as the list is dropped.
	// An idle process would keep it for minutes.
	worthFreeing = 32 << 20
)

var errQueued = errors.New("the list must wait for memory")

// A ListCache reads whole lists within one limit on memory, which counts those being read, those in use and those kept.
// Requests for the same list share a read, and other reads wait their turn.
// A list is kept briefly, so that the next page or another order needs no new read.
type ListCache struct {
	keep time.Duration

	mu      sync.Mutex
	queue   listQueue
	entries []*listEntry // those that a new request may get, oldest first
}

// NewListCache makes a cache that keeps each list for a time, and all within maxBytes.
func NewListCache(keep time.Duration, maxBytes int) *ListCache {
	return &ListCache{keep: keep, queue: listQueue{limit: maxBytes}}
}

// Keeps is how long a list is kept.
func (c *ListCache) Keeps() time.Duration { return c.keep }

// A ListKey says whose list it is, and which.
type ListKey struct {
	User  string
	Mode  decort.Mode
	Kind  string
	Query decort.Query
	Text  string
}

// A ListRequest asks for a whole list, and says how fresh it must be.
type ListRequest struct {
	ListKey
	// Version grows with each change that the user makes. A read that began at an earlier one will not do,
	// unless the list has more than one page, LongMayBeStale is set, and no job has ended since.
	Version        int64
	LongMayBeStale bool
	// JobEnd grows whenever one of the user's jobs ends.
	JobEnd int64
	// Refresh takes only a read that has not begun.
	Refresh bool
	// Read may outlive the request, if others share it.
	Read func(context.Context, Reserve) (*WholeList, error)
}

type listEntry struct {
	claim
	key      ListKey
	version  int64
	jobEnd   int64
	requests int // that wait for the list or use it
	cancel   context.CancelFunc
	expiry   *time.Timer

	// done is closed when the read has ended, with list or err.
	done  chan struct{}
	ended bool
	list  *WholeList
	err   error
}

func (e *listEntry) serves(r ListRequest) bool {
	long := e.long
	if e.list != nil {
		long = e.list.Len > wholePageSize
	}
	return e.waiting() || !r.Refresh && (e.version >= r.Version || r.LongMayBeStale && long && e.jobEnd >= r.JobEnd)
}

func (e *listEntry) idle() bool { return e.ended && e.requests == 0 }

// Use calls use with the list, whose memory is counted until use returns.
// Use must not be called from within use, as it may wait for that memory.
func (c *ListCache) Use(ctx context.Context, r ListRequest, use func(*WholeList)) error {
	shared, err := c.useOnce(ctx, r, use)
	if shared && errors.Is(err, decort.ErrUnauthorized) { // the read had the token of another of the user's sessions
		_, err = c.useOnce(ctx, r, use)
	}
	return err
}

func (c *ListCache) useOnce(ctx context.Context, r ListRequest, use func(*WholeList)) (shared bool, err error) {
	e, shared := c.acquire(ctx, r)
	defer c.release(e)
	select {
	case <-ctx.Done():
		return shared, ctx.Err()
	case <-e.done:
	}
	if e.err == nil {
		use(e.list)
	}
	return shared, e.err
}

func (c *ListCache) acquire(ctx context.Context, r ListRequest) (e *listEntry, shared bool) {
	c.mu.Lock()
	defer c.settleAndUnlock()
	if i := slices.IndexFunc(c.entries, func(e *listEntry) bool { return e.key == r.ListKey }); i >= 0 {
		e = c.entries[i]
		if e.serves(r) {
			c.share(e, r)
			return e, true
		}
		c.drop(e)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	e = &listEntry{claim: claim{user: r.User}, key: r.ListKey, version: r.Version, jobEnd: r.JobEnd,
		requests: 1, cancel: cancel, done: make(chan struct{})}
	c.entries = append(c.entries, e)
	c.queue.join(&e.claim, pageBytes, false)
	go func() {
		list, err := c.read(ctx, e, r)
		c.finish(e, list, err)
	}()
	return e, false
}

func (c *ListCache) share(e *listEntry, r ListRequest) {
	e.requests++
	if e.waiting() {
		e.version, e.jobEnd = max(e.version, r.Version), max(e.jobEnd, r.JobEnd) // the read has yet to begin
	}
	if e.ended {
		c.queue.hold(&e.claim, e.list.bytes+entryBytes)
	}
}

func (c *ListCache) release(e *listEntry) {
	c.mu.Lock()
	defer c.settleAndUnlock()
	e.requests--
	switch {
	case e.requests > 0:
	case e.ended:
		c.queue.hold(&e.claim, 0)
		c.freeIfUnwanted(e)
	default:
		e.cancel()
		c.drop(e)
	}
}

// read begins when there is memory for a first page, which tells how much the list needs.
// If that must be waited for, the read then begins again.
func (c *ListCache) read(ctx context.Context, e *listEntry, r ListRequest) (list *WholeList, err error) {
	defer func() { // no handler is above this goroutine to recover
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.granted:
		}
		list, err = r.Read(ctx, func(bytes int) error { return c.reserve(e, bytes) })
		if !errors.Is(err, errQueued) {
			return list, err
		}
	}
}

// reserve gives a read more memory, or puts it in the queue and returns errQueued.
func (c *ListCache) reserve(e *listEntry, bytes int) error {
	c.mu.Lock()
	defer c.settleAndUnlock()
	if bytes <= e.held {
		return nil
	}
	bytes += bytes / 16 // the estimate varies from page to page
	if e.long && c.queue.fits(&e.claim, bytes) {
		c.queue.hold(&e.claim, bytes)
		return nil
	}
	// A list that gives no total outgrows every estimate. Doubling bounds how often it begins again.
	c.queue.join(&e.claim, max(bytes, 2*e.held), true)
	c.queue.grant()
	if e.waiting() {
		return errQueued
	}
	return nil
}

func (c *ListCache) finish(e *listEntry, list *WholeList, err error) {
	c.mu.Lock()
	defer c.settleAndUnlock()
	defer close(e.done)
	e.cancel()
	c.queue.leave(&e.claim)
	e.ended, e.list, e.err = true, list, err
	if err != nil || e.requests == 0 {
		if e.held >= worthFreeing {
			go debug.FreeOSMemory()
		}
		c.queue.hold(&e.claim, 0)
		c.drop(e)
		return
	}
	c.queue.hold(&e.claim, list.bytes+entryBytes)
	e.expiry = time.AfterFunc(c.keep, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(e)
	})
}

// drop keeps an entry from new requests. Those that have it go on.
func (c *ListCache) drop(e *listEntry) {
	c.entries = slices.DeleteFunc(c.entries, func(other *listEntry) bool { return other == e })
	c.freeIfUnwanted(e)
}

func (c *ListCache) freeIfUnwanted(e *listEntry) {
	if !e.idle() || e.list == nil || slices.Contains(c.entries, e) {
		return
	}
	bytes := e.list.bytes
	e.list = nil
	if e.expiry != nil {
		e.expiry.Stop()
	}
	if bytes >= worthFreeing {
		go debug.FreeOSMemory()
	}
}

// settleAndUnlock ends every change. It starts the reads that now fit, and keeps the newest idle lists in what is left.
func (c *ListCache) settleAndUnlock() {
	defer c.mu.Unlock()
	c.queue.grant()
	room := c.queue.limit - c.queue.forAll
	for _, e := range slices.Backward(slices.Clone(c.entries)) {
		switch {
		case !e.idle():
		case e.list.bytes+entryBytes <= room:
			room -= e.list.bytes + entryBytes
		default:
			c.drop(e)
		}
	}
}
