package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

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
	key := feedKey{user: callerOf(r).User, owner: callerOf(r).visibleOwner(), lang: envOf(r).Lang}
	if r.URL.Query().Get("owner") == ownerMe {
		key.owner = key.user
		heed(r, "owner")
	}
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

	for beatDue := true; ; {
		next, err := s.nextBatch(r, key, shared, last)
		if err == nil {
			last = next.last
			err = s.sendBatch(w, r, next.text, beatDue && !next.more)
			beatDue = beatDue && next.more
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
	now, err := s.identify(r)
	if err != nil {
		return batch{}, err
	}
	if now.User != key.user || key.owner == "" && !now.Admin {
		return batch{}, errSignedOut
	}
	return shared.next(r.Context(), after, func(ctx context.Context, after int64) ([]frame, error) {
		events, err := s.Store.Events(ctx, key.owner, after, eventBatch)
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
	})
}

func (s *Server) sendBatch(w http.ResponseWriter, r *http.Request, text []byte, withHeartbeat bool) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(slowReader)) // not every writer has one
	_, err := w.Write(text)
	if err == nil && withHeartbeat {
		unread, _ := s.unread(r) // a wrong count only makes the page ask for its bell
		_, err = fmt.Fprintf(w, "retry: 1000\nevent: heartbeat\ndata: {\"seconds\":%g,\"unread\":%d}\n\n",
			s.Heartbeat.Seconds(), unread)
	}
	if err != nil {
		return err
	}
	return control.Flush()
}
