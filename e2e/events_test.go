package e2e

import (
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func succeeded(e harness.Event) bool { return e.Job.State == "succeeded" }

func TestEventsArriveAndResume(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := w.As(sim.Tenant), w.As(sim.Neighbour)
	annas, _ := anna.Listen()
	marats, _ := marat.Listen()
	anna.Submit(userAPI+w.VMPath("web-01")+"/stop", "{}")
	events := annas.Until(succeeded)
	expect.Equal(t, "first states", []string{events[0].Job.State, events[1].Job.State}, []string{"queued", "running"})

	_, missed := anna.With("Last-Event-ID", events[1].ID).Listen()
	expect.Equal(t, "events after a resume", len(missed), len(events)-2)
	expect.Equal(t, "the first of them", missed[0].ID, events[2].ID)

	marat.Submit(userAPI+w.VMPath("tracker-01")+"/reboot", "{}")
	for _, e := range marats.Until(succeeded) {
		expect.Equal(t, "owner of a job in marat's stream", e.Job.Owner, "marat@decs3o")
	}
}

func TestAStreamEndsWithItsSessionOrItsToken(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		c.Heartbeat, c.Auth.Trust = 20*time.Millisecond, 50*time.Millisecond
	}))
	anna := w.SignedIn(sim.Tenant)
	bySession, _ := anna.Listen()
	byToken, _ := w.As(sim.Tenant).Listen()
	drain := func(s harness.EventStream) {
		for open := true; open; {
			_, open = s.Next()
		}
	}
	anna.PostForm("/logout", nil)
	drain(bySession)
	byToken.Until(func(e harness.Event) bool { return e.Name == "heartbeat" })
	w.Sim.RevokeTokens()
	drain(byToken)
	anna.Get("/api/v1/events").Expect(http.StatusUnauthorized)
}

func TestManyStreamsOfOnePersonEachGetEveryEvent(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(noHeartbeat))
	anna := w.As(sim.Tenant)
	var streams []harness.EventStream
	for range 40 {
		s, _ := anna.Listen()
		streams = append(streams, s)
	}
	inRussian, _ := anna.With("Accept-Language", "ru").Listen()
	session := w.SignedIn(sim.Tenant)
	bySession, _ := session.Listen()
	session.PostForm("/logout", nil)
	_, open := bySession.Next()
	expect.Equal(t, "the stream of a session that has ended is open", open, false)

	var last harness.Job
	for range 30 { // more events than one batch holds
		last = anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	}
	w.As(sim.Neighbour).Run(userAPI+w.VMPath("tracker-01")+"/reboot", "{}")
	isLast := func(e harness.Event) bool { return e.Job.ID == last.ID && succeeded(e) }
	idsOf := func(events []harness.Event) (ids []string) {
		for _, e := range events {
			ids = append(ids, e.ID)
		}
		return ids
	}
	anna.Await(last.ID, "succeeded")
	var stored int
	expect.NoError(t, w.Database().
		QueryRowContext(t.Context(), `SELECT count(*) FROM events WHERE owner = 'anna@decs3o'`).Scan(&stored))
	translated := inRussian.Until(isLast)
	expect.Equal(t, "events", len(translated), stored)
	expect.Lacks(t, "a title in Russian", translated[0].Job.Title, "Reboot")
	for _, s := range streams {
		events := s.Until(isLast)
		expect.Equal(t, "a stream's events", idsOf(events), idsOf(translated))
		expect.Equal(t, "a title", events[0].Job.Title, "Reboot")
	}
	for _, after := range []int{0, stored / 2, stored - 1} {
		_, missed := anna.With("Last-Event-ID", translated[after].ID).Listen()
		expect.Equal(t, "events after a resume", idsOf(missed), idsOf(translated[after+1:]))
	}
}
