package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

type event struct {
	name, id string
	job      job
}

type stream struct {
	t     *testing.T
	lines *bufio.Scanner
}

// listen opens the event stream and waits for its first heartbeat, which follows anything that it catches up on.
func (p *person) listen() (s stream, caughtUp []event) {
	resp := p.open(http.MethodGet, "/api/v1/events", "", "")
	limit, cancel := context.WithTimeout(p.t.Context(), patience)
	p.t.Cleanup(cancel)
	context.AfterFunc(limit, func() { _ = resp.Body.Close() })
	equal(p.t, "type", resp.Header.Get("Content-Type"), "text/event-stream")
	s = stream{p.t, bufio.NewScanner(resp.Body)}
	events := s.until(func(e event) bool { return e.name == "heartbeat" })
	return s, events[:len(events)-1]
}

func (s stream) next() (e event, open bool) {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "":
			return e, true
		case "event":
			e.name = value
		case "id":
			e.id = value
		case "data":
			must(s.t, json.Unmarshal([]byte(value), &e.job))
		}
	}
	must(s.t, s.lines.Err())
	return e, false
}

func (s stream) until(last func(event) bool) (events []event) {
	for len(events) == 0 || !last(events[len(events)-1]) {
		e, open := s.next()
		if !open {
			s.t.Fatal("the stream ended")
		}
		events = append(events, e)
	}
	return events
}

func succeeded(e event) bool { return e.job.State == "succeeded" }

func TestEventsArriveAndResume(t *testing.T) {
	w := newWorld(t)
	anna, marat := w.as(sim.Tenant), w.as(sim.Neighbour)
	annas, _ := anna.listen()
	marats, _ := marat.listen()
	anna.submit(userAPI+w.vmPath("web-01")+"/stop", "{}")
	events := annas.until(succeeded)
	equal(t, "first states", []string{events[0].job.State, events[1].job.State}, []string{"queued", "running"})

	_, missed := anna.with("Last-Event-ID", events[1].id).listen()
	equal(t, "events after a resume", len(missed), len(events)-2)
	equal(t, "the first of them", missed[0].id, events[2].id)

	marat.submit(userAPI+w.vmPath("tracker-01")+"/reboot", "{}")
	for _, e := range marats.until(succeeded) {
		equal(t, "owner of a job in marat's stream", e.job.Owner, "marat@decs3o")
	}
}

func TestAStreamEndsWithItsSessionOrItsToken(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.Heartbeat, c.Auth.Trust = 20*time.Millisecond, 50*time.Millisecond }))
	anna := w.signedIn(sim.Tenant)
	bySession, _ := anna.listen()
	byToken, _ := w.as(sim.Tenant).listen()
	drain := func(s stream) {
		for open := true; open; {
			_, open = s.next()
		}
	}
	anna.postForm("/logout", nil)
	drain(bySession)
	byToken.until(func(e event) bool { return e.name == "heartbeat" })
	w.sim.RevokeTokens()
	drain(byToken)
	anna.get("/api/v1/events").expect(http.StatusUnauthorized)
}

func TestManyStreamsOfOnePersonEachGetEveryEvent(t *testing.T) {
	w := newWorld(t, console(noHeartbeat))
	anna := w.as(sim.Tenant)
	var streams []stream
	for range 40 {
		s, _ := anna.listen()
		streams = append(streams, s)
	}
	inRussian, _ := anna.with("Accept-Language", "ru").listen()
	session := w.signedIn(sim.Tenant)
	bySession, _ := session.listen()
	session.postForm("/logout", nil)
	_, open := bySession.next()
	equal(t, "the stream of a session that has ended is open", open, false)

	var last job
	for range 30 { // more events than one batch holds
		last = anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	}
	w.as(sim.Neighbour).run(userAPI+w.vmPath("tracker-01")+"/reboot", "{}")
	isLast := func(e event) bool { return e.job.ID == last.ID && succeeded(e) }
	idsOf := func(events []event) (ids []string) {
		for _, e := range events {
			ids = append(ids, e.id)
		}
		return ids
	}
	anna.await(last.ID, "succeeded")
	var stored int
	must(t, w.database().QueryRowContext(t.Context(), `SELECT count(*) FROM events WHERE owner = 'anna@decs3o'`).Scan(&stored))
	translated := inRussian.until(isLast)
	equal(t, "events", len(translated), stored)
	lacks(t, "a title in Russian", translated[0].job.Title, "Reboot")
	for _, s := range streams {
		events := s.until(isLast)
		equal(t, "a stream's events", idsOf(events), idsOf(translated))
		equal(t, "a title", events[0].job.Title, "Reboot")
	}
	for _, after := range []int{0, stored / 2, stored - 1} {
		_, missed := anna.with("Last-Event-ID", translated[after].id).listen()
		equal(t, "events after a resume", idsOf(missed), idsOf(translated[after+1:]))
	}
}
