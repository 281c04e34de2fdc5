package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"decort-console/internal/decort"
)

const mb = 1 << 20

// A cacheRig makes requests whose reads each take a second of synctest's time.
type cacheRig struct {
	*ListCache
	t        *testing.T
	requests sync.WaitGroup

	mu    sync.Mutex
	reads []string // in the order in which they got their memory
}

func withCache(t *testing.T, test func(*cacheRig)) {
	synctest.Test(t, func(t *testing.T) { test(&cacheRig{ListCache: NewListCache(time.Minute, 256*mb), t: t}) })
}

// list asks for a list of some megabytes. One of 0 has a single page.
func (r *cacheRig) list(user, name string, megabytes int) ListRequest {
	read := func(ctx context.Context, reserve Reserve) (*WholeList, error) {
		if err := reserve(megabytes * mb); err != nil {
			return nil, err
		}
		r.mu.Lock()
		r.reads = append(r.reads, name)
		r.mu.Unlock()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
			return &WholeList{Len: megabytes * wholePageSize, bytes: megabytes * mb}, nil
		}
	}
	return ListRequest{ListKey: ListKey{User: user, Text: name}, Read: read}
}

// start returns once the request waits.
func (r *cacheRig) start(ctx context.Context, request ListRequest, useFor time.Duration, want error) {
	r.requests.Go(func() {
		err := r.Use(ctx, request, func(*WholeList) { time.Sleep(useFor) })
		if !errors.Is(err, want) {
			r.t.Errorf("%s: error %v, want %v", request.Text, err, want)
		}
	})
	synctest.Wait()
}

func (r *cacheRig) request(request ListRequest) { r.start(r.t.Context(), request, 0, nil) }

func (r *cacheRig) expectReads(want ...string) {
	r.t.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.reads, want) {
		r.t.Errorf("reads %v, want %v", r.reads, want)
	}
}

// finish waits for every request, and checks that no memory is still claimed.
func (r *cacheRig) finish(wantReads ...string) {
	r.t.Helper()
	r.requests.Wait()
	r.expectReads(wantReads...)
	if q := r.queue; q.forAll != 0 || q.forLong != 0 || len(q.waiting) != 0 {
		r.t.Errorf("the queue is left as %+v", q)
	}
}

func TestASharedReadOutlivesWhoeverBeganIt(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		ctx, leave := context.WithCancel(r.t.Context())
		r.start(ctx, r.list("anna", "a", 150), 0, context.Canceled)
		r.request(r.list("anna", "a", 150))
		leave()
		r.finish("a")
	})
}

func TestAReadThatNobodyWaitsForEnds(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		ctx, leave := context.WithCancel(r.t.Context())
		r.start(ctx, r.list("anna", "running", 150), 0, context.Canceled)
		r.start(ctx, r.list("anna", "queued", 150), 0, context.Canceled)
		leave()
		r.requests.Wait()
		synctest.Wait()
		if r.queue.forAll != 0 || len(r.entries) != 0 {
			r.t.Errorf("%d bytes and %d entries are left", r.queue.forAll, len(r.entries))
		}
	})
}

func TestAReadThatHasBegunIsNotFresh(t *testing.T) {
	for name, change := range map[string]func(*ListRequest){
		"after a job":  func(r *ListRequest) { r.Version++ },
		"on a refresh": func(r *ListRequest) { r.Refresh = true },
	} {
		t.Run(name, func(t *testing.T) {
			withCache(t, func(r *cacheRig) {
				request := r.list("anna", "a", 150)
				r.request(request)
				change(&request)
				r.request(request)
				change(&request)
				r.request(request) // shares the second read, which is still queued
				r.finish("a", "a")
			})
		})
	}
}

func TestAnotherSessionsDeadTokenDoesNotFailARequest(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		signedOut := r.list("anna", "a", 0)
		signedOut.Read = func(context.Context, Reserve) (*WholeList, error) {
			time.Sleep(time.Second)
			return nil, decort.ErrUnauthorized
		}
		r.start(r.t.Context(), signedOut, 0, decort.ErrUnauthorized)
		r.request(r.list("anna", "a", 0))
		r.finish("a")
	})
}

func TestAListInUseCountsAfterItHasExpired(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		r.start(r.t.Context(), r.list("anna", "export", 150), time.Hour, nil)
		r.request(r.list("marat", "sort", 150))
		time.Sleep(time.Hour)
		r.expectReads("export")
		r.finish("export", "sort")
	})
}

func TestUsersTakeTurnsAndShorterListsOvertake(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		for _, name := range []string{"a1", "a2", "a3", "a4"} {
			r.request(r.list("anna", name, 150))
		}
		r.request(r.list("marat", "long", 150))
		r.request(r.list("olga", "short", 20))
		r.expectReads("a1", "short")
		r.finish("a1", "short", "a2", "long", "a3", "a4")
	})
}

func TestOvertakingEnds(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		for i := range 20 {
			r.request(r.list("anna", fmt.Sprint(i), 60))
			if i == 0 {
				r.request(r.list("marat", "long", 220))
			}
			time.Sleep(600 * time.Millisecond)
		}
		r.requests.Wait()
		if turn := slices.Index(r.reads, "long"); turn > 6 {
			r.t.Errorf("the long list was read after %d others", turn)
		}
	})
}

func TestAListOverTheLimitIsReadAloneButForSinglePages(t *testing.T) {
	withCache(t, func(r *cacheRig) {
		r.request(r.list("anna", "huge", 300))
		r.request(r.list("marat", "long", 20))
		r.request(r.list("marat", "page", 0))
		r.expectReads("huge", "page")
		r.finish("huge", "page", "long")
		r.request(r.list("anna", "huge", 300))
		r.finish("huge", "page", "long", "huge")
	})
}
