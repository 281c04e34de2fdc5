package handlers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// events streams job events. Live and resumed streams are the same thing: a read of the table after the last ID sent.
func (s *Server) events(w http.ResponseWriter, r *http.Request) error {
	began := callerOf(r)
	owner := began.visibleOwner()
	if r.URL.Query().Get("owner") == ownerMe {
		owner = began.User
	}
	if !s.streams.open(began.User, s.MaxStreams) {
		return refuse(http.StatusTooManyRequests, "You may have %s event streams open. Close one first.", s.MaxStreams)
	}
	defer s.streams.close(began.User)
	news, unsubscribe := s.Jobs.Subscribe(owner)
	defer unsubscribe()
	last, err := s.streamStart(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control, heartbeat := http.NewResponseController(w), time.NewTicker(s.Heartbeat)
	defer heartbeat.Stop()

	// From here on an error ends the stream, unless the database is only away. The client comes back, and is then told what is wrong.
	for beat := true; ; {
		_ = control.SetWriteDeadline(time.Now().Add(slowReader)) // not every writer has one
		now, err := s.identify(r)
		if err == nil && (now.User != began.User || owner == "" && !now.Admin) {
			return nil
		} else if err == nil {
			last, err = s.writeEvents(w, r, owner, last)
		}
		if err == nil && beat {
			_, err = fmt.Fprintf(w, "retry: 1000\nevent: heartbeat\ndata: {\"seconds\":%g}\n\n", s.Heartbeat.Seconds())
		}
		var again <-chan time.Time
		if errors.Is(err, store.ErrAway) {
			again = time.After(time.Second) // with no heartbeat, so that the client knows
		} else if err != nil || control.Flush() != nil {
			return nil
		}
		select {
		case <-r.Context().Done():
			return nil
		case <-s.draining.Done():
			return nil
		case <-again:
		case <-news:
			beat = false
		case <-heartbeat.C:
			beat = true
		}
	}
}

// streamStart is the ID after which the stream begins: the one that the client has, or else the newest.
func (s *Server) streamStart(r *http.Request) (int64, error) {
	newest, err := s.Store.LastEventID(r.Context(), "")
	given := strings.TrimSpace(cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")))
	if given == "" || err != nil {
		return newest, err
	}
	id, err := strconv.ParseInt(given, 10, 64)
	if err != nil {
		return 0, form.Invalid("Last-Event-ID", "Use a whole number.")
	}
	return min(id, newest), nil // an ID from another database must not hide what comes
}

func (s *Server) writeEvents(w io.Writer, r *http.Request, owner string, last int64) (int64, error) {
	for {
		events, err := s.Store.Events(r.Context(), owner, last, eventBatch)
		if err != nil {
			return last, err
		}
		for _, event := range events {
			data, err := json.Marshal(jobOf(r, event.Job))
			if err != nil {
				return last, err
			}
			if _, err := fmt.Fprintf(w, "id: %d\nevent: job\ndata: %s\n\n", event.ID, data); err != nil {
				return last, err
			}
			last = event.ID
		}
		if len(events) < eventBatch {
			return last, nil
		}
	}
}
