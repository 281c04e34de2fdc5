package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/form"
	"decort-console/internal/store"
)

const (
	eventBatch = 100
	// A reader that takes nothing for this long is dropped. It catches up when it comes back.
	slowReader = 30 * time.Second
)

// events streams job events. Live and resumed streams are the same thing: a read of what follows the last ID sent.
func (s *Server) events(w http.ResponseWriter, r *http.Request) error {
	key := feedKeyOf(r)
	newest, err := s.Store.LastEventID(r.Context(), "")
	if err != nil {
		return err
	}
	last, err := streamStart(r, newest)
	if err != nil {
		return err
	}
	shared := s.streams.open(key, s.MaxStreams, newest)
	if shared == nil {
		return s.tooManyStreams()
	}
	defer s.streams.close(key)

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stopWatching := context.AfterFunc(s.draining, cancel)
	defer stopWatching()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	s.stream(w, r.WithContext(ctx), key, shared, last)
	return nil
}

func feedKeyOf(r *http.Request) feedKey {
	c := callerOf(r)
	key := feedKey{user: c.User, owner: c.visibleOwner(), lang: envOf(r).Lang}
	if r.URL.Query().Get("owner") == ownerMe {
		key.owner = key.user
		heed(r, "owner")
	}
	return key
}

func (s *Server) tooManyStreams() error {
	return refuse(http.StatusTooManyRequests, "You may have %s event {stream|streams} open. Close one first.",
		s.MaxStreams)
}

// stream returns at any error, unless the database is only away. The client comes back, and is then told what is wrong.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, key feedKey, shared *feed, last int64) {
	news, unsubscribe := s.Jobs.Subscribe(key.owner)
	defer unsubscribe()
	heartbeat := time.NewTicker(s.Heartbeat)
	defer heartbeat.Stop()

	lastBeat := time.Now()
	for beatDue := true; ; {
		next, err := s.nextBatch(r, key, shared, last)
		if err == nil {
			last = next.last
			var beat []byte
			if beatDue && !next.more {
				beat = s.heartbeat(r, shared, lastBeat)
				beatDue, lastBeat = false, time.Now()
			}
			err = sendBatch(w, next.text, beat)
		}
		var again <-chan time.Time
		switch {
		case errors.Is(err, store.ErrAway):
			again = time.After(time.Second) // with no heartbeat, so that the client knows
		case err != nil:
			return
		case next.more:
			again = time.After(0)
		}
		select {
		case <-r.Context().Done():
			return
		case <-again:
		case <-news:
		case <-heartbeat.C:
			beatDue = true
		}
		err = shared.turns.Wait(r.Context())
		if err != nil {
			return
		}
	}
}

// streamStart is the ID after which the stream begins: the one that the client has, or else the newest.
func streamStart(r *http.Request, newest int64) (int64, error) {
	heed(r, "after")
	given := strings.TrimSpace(cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")))
	if given == "" {
		return newest, nil
	}
	id, err := strconv.ParseInt(given, 10, 64)
	if err != nil {
		return 0, form.Invalid("Last-Event-ID", "Use a whole number.")
	}
	return min(id, newest), nil // an ID from another database must not hide what comes
}

// nextBatch returns the events after an ID, if the caller may still see them.
func (s *Server) nextBatch(r *http.Request, key feedKey, shared *feed, after int64) (batch, error) {
	now, err := onOwnStack(func() (auth.Identity, error) {
		c, err := s.identify(r)
		return c.Identity, err
	})
	if err != nil {
		return batch{}, err
	}
	if now.User != key.user || key.owner == "" && !now.Admin {
		return batch{}, errSignedOut
	}
	return shared.next(r.Context(), after, func(ctx context.Context, after int64) ([]frame, error) {
		return onOwnStack(func() ([]frame, error) { return s.framesAfter(r.WithContext(ctx), key.owner, after) })
	})
}

func (s *Server) framesAfter(r *http.Request, owner string, after int64) ([]frame, error) {
	events, err := s.Store.Events(r.Context(), owner, after, eventBatch)
	if err != nil {
		return nil, err
	}
	frames := make([]frame, len(events))
	for i, event := range events {
		data, err := json.Marshal(jobOf(r, event.Job))
		if err != nil {
			return nil, err
		}
		frames[i] = frame{event.ID, fmt.Appendf(nil, "id: %d\nevent: job\ndata: %s\n\n", event.ID, data)}
	}
	return frames, nil
}

// onOwnStack runs a stream's query in a goroutine that ends with it. SQLite needs a stack twice as large as the
// stream's own, and every open stream would keep that. A panic is passed on to the caller.
func onOwnStack[T any](query func() (T, error)) (result T, err error) {
	crashed := make(chan error, 1)
	go func() {
		defer close(crashed)
		defer func() {
			if cause := recover(); cause != nil {
				crashed <- fmt.Errorf("%v\n%s", cause, debug.Stack())
			}
		}()
		result, err = query()
	}()
	if crash := <-crashed; crash != nil {
		panic(crash)
	}
	return result, err
}

// heartbeat has a count of unread notices that was taken after the stream's last heartbeat.
func (s *Server) heartbeat(r *http.Request, shared *feed, lastBeat time.Time) []byte {
	unread := shared.unread.takenAfter(lastBeat, func() (int, error) {
		return onOwnStack(func() (int, error) { return s.unread(r) })
	})
	return fmt.Appendf(nil, "retry: 1000\nevent: heartbeat\ndata: {\"seconds\":%g,\"unread\":%d}\n\n",
		s.Heartbeat.Seconds(), unread)
}

func sendBatch(w http.ResponseWriter, events, heartbeat []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(slowReader)) // not every writer has one
	_, err := w.Write(events)
	if err == nil {
		_, err = w.Write(heartbeat)
	}
	if err != nil {
		return err
	}
	return control.Flush()
}
