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

// A remembering world has a tenant, and an admin as whom history is collected. Its passes come when the test says.
type remembering struct {
	harness.Session
	olga *harness.Person
}

type collectingJSON struct {
	Collecting bool
	Problem    string
	LastPass   time.Time `json:"last_pass_at"`
}

func newRemembering(t *testing.T, options ...harness.Option) remembering {
	w := harness.NewWorld(t, options...)
	m := remembering{w.Session(w.As(sim.Tenant), "user"), w.As(sim.Admin)}
	m.olga.Post(adminAPI+"/history/start", "{}").Expect(http.StatusConflict)
	m.olga.Post("/api/v1/standing-access", appKeyOf(sim.Admin)).Expect(http.StatusOK)
	m.Post(adminAPI+"/history/start", "{}").Expect(http.StatusForbidden)
	m.olga.Post(adminAPI+"/history/start", "{}").Expect(http.StatusOK)
	m.awaitPass(time.Time{})
	return m
}

func passingEvery(d time.Duration) harness.Option {
	return harness.WithConfig(func(c *app.Config) { c.History.Every, c.Timing.Sweep = d, 50*time.Millisecond })
}

func (m remembering) collecting() collectingJSON {
	return harness.Decode[collectingJSON](m.olga.Get(adminAPI + "/history").Expect(http.StatusOK))
}

func (m remembering) awaitPass(after time.Time) {
	m.World.T.Helper()
	expect.Eventually(m.World.T, "a pass", func() bool { return m.collecting().LastPass.After(after) })
}

// passAfter moves the clock on, and waits for the pass that this makes due.
func (m remembering) passAfter(d time.Duration) {
	m.World.T.Helper()
	last := m.collecting().LastPass
	m.Skip(d)
	m.awaitPass(last)
}

// pass makes one due without moving the clock, which must agree with that of the platform's audit.
func (m remembering) pass() {
	m.World.T.Helper()
	last := m.collecting().LastPass
	db := m.Database()
	defer db.Close()
	_, err := db.ExecContext(m.World.T.Context(), `UPDATE history SET began_at = 0`)
	expect.NoError(m.World.T, err)
	m.awaitPass(last)
}

func TestHistorySaysHowToTurnItOnAndWhenItFails(t *testing.T) {
	w := harness.NewWorld(t, passingEvery(time.Hour))
	m := remembering{w.Session(w.As(sim.Tenant), "user"), w.SignedIn(sim.Admin)}
	for _, page := range []string{"/usage", "/bills", "/changes"} {
		expect.Contains(t, page, m.Get("/user"+page).Expect(http.StatusOK).Text(), "can turn it on")
	}
	expect.Contains(t, "the admin's page", m.olga.Get("/admin/capacity").Text(), "Start collecting")
	m.olga.PostForm("/admin/history/start", nil).Expect(http.StatusOK)
	m.awaitPass(time.Time{})
	expect.Equal(t, "the problem", m.collecting().Problem, "")
	expect.Equal(t, "writes", m.Writes(), nil)

	m.olga.Post("/api/v1/standing-access/revoke", "{}").Expect(http.StatusOK)
	m.pass()
	m.pass()
	expect.Contains(t, "the page", m.olga.Get("/admin/usage").Text(), "no standing access")
	expect.Contains(t, "notices", m.olga.Get(noticesAPI).Body, "history.failing")
	expect.Contains(t, "the tenant's timeline", m.Get("/user/changes").Text(), "not being collected in full")
	expect.Lacks(t, "the tenant's page", m.Get("/user/usage").Text(), "olga", "standing access that works")
	m.olga.Post(adminAPI+"/history/stop", "{}").Expect(http.StatusOK)
	expect.Contains(t, "the audit log", m.olga.Get(adminAPI+"/audit?event=history").Body, "start", "stop")
}

func TestHistoryKeepsNoSecretAndCallsByThePage(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour), func(s *harness.Setup) { s.Sim.VMs = 600 })
	m.Sim.With(harness.PlantMarkup)
	m.pass()
	before := len(m.Sim.Calls(""))
	m.pass()
	if calls := len(m.Sim.Calls("")) - before; calls > 60 {
		t.Errorf("a pass that found nothing changed made %d calls", calls)
	}
	for _, page := range []string{"/usage?by=group", "/changes", "/changes?format=csv", "/capacity"} {
		m.olga.Get("/admin" + page).Expect(http.StatusOK).Harmless()
	}
	checkFilesAndLog(m.Session)
}
