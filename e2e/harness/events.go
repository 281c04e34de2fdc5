package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
)

// An Event is one message of an [EventStream].
type Event struct {
	Name, ID string
	Job      Job
}

// An EventStream is an open stream of server-sent events.
type EventStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

// Listen opens the event stream and waits for its first heartbeat, which follows anything that it catches up on.
func (p *Person) Listen() (s EventStream, caughtUp []Event) {
	resp := p.Open(http.MethodGet, "/api/v1/events", "", "")
	limit, cancel := context.WithTimeout(p.T.Context(), expect.Patience)
	p.T.Cleanup(cancel)
	context.AfterFunc(limit, func() { _ = resp.Body.Close() })
	expect.Equal(p.T, "type", resp.Header.Get("Content-Type"), "text/event-stream")
	s = EventStream{p.T, bufio.NewScanner(resp.Body)}
	events := s.Until(func(e Event) bool { return e.Name == "heartbeat" })
	return s, events[:len(events)-1]
}

// Next waits for an event. It reports false once the stream has ended.
func (s EventStream) Next() (e Event, open bool) {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "":
			return e, true
		case "event":
			e.Name = value
		case "id":
			e.ID = value
		case "data":
			expect.NoError(s.t, json.Unmarshal([]byte(value), &e.Job))
		}
	}
	expect.NoError(s.t, s.lines.Err())
	return e, false
}

// Until reads events up to and including the first for which last is true.
func (s EventStream) Until(last func(Event) bool) (events []Event) {
	for len(events) == 0 || !last(events[len(events)-1]) {
		e, open := s.Next()
		if !open {
			s.t.Fatal("the stream ended")
		}
		events = append(events, e)
	}
	return events
}
