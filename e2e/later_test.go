package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// runAt is the body of a request to run after some time.
func runAt(after time.Duration, more ...string) string {
	return fmt.Sprintf(`{"run_at": %q%s}`, time.Now().Add(after).Format(time.RFC3339Nano), strings.Join(more, ""))
}

// awaitPast waits until a job is no longer scheduled, and then as await does.
func (p *person) awaitPast(id, want string) job {
	p.t.Helper()
	eventually(p.t, "the job's time", func() bool { return p.job(id).State != "scheduled" })
	return p.await(id, want)
}

// soon leaves a busy machine time to accept the job.
const soon = 4 * time.Second

func TestAJobRunsAtItsTimeAndHoldsNothingUntilThen(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.as(sim.Tenant), userAPI+w.vmPath("web-01")
	start := anna.submit(vm+"/start", runAt(soon)) // it runs now, but will not by then
	never := anna.submit(userAPI+"/vms/bulk/reboot", runAt(time.Hour, `, "match": "q=web-0"`))
	anna.run(vm+"/stop", "{}")
	w.restart()
	anna.awaitPast(start.ID, "succeeded")
	due, err := time.Parse(time.RFC3339, start.RunAt)
	must(t, err)
	equal(t, "sent before its time", w.sim.Calls("compute/start")[0].Time.Before(due), false)

	anna.decide(never.ID, "cancel")
	anna.await(never.ID, "cancelled")
	equal(t, "its children", anna.childStates(never.ID), []string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/start"})
}

func TestATimeIsReadInItsZone(t *testing.T) {
	w := newWorld(t)
	anna, reboot := w.as(sim.Tenant), userAPI+w.vmPath("web-01")+"/reboot"
	day := time.Now().AddDate(0, 0, 3)
	for _, typed := range []string{day.Format("2006-01-02") + " 02:00", day.Format(" 02.01.2006,") + "  2:00", day.Format("2006-01-02") + "t02:00:00"} {
		scheduled := anna.submit(reboot, fmt.Sprintf(`{"run_at": %q, "time_zone": " asia/yekaterinburg "}`, typed))
		equal(t, typed, scheduled.RunAt, day.Format("2006-01-02")+"T02:00:00+05:00")
		contains(t, "the job's page", anna.get("/jobs/"+scheduled.ID).text(), "02:00 Asia/Yekaterinburg")
	}
	for body, want := range map[string]string{
		`{"run_at": "2026-03-29 02:30", "time_zone": "Europe/Berlin"}`: "run_at: The clocks of Europe/Berlin skip that time",
		`{"run_at": "2026-10-25 02:30", "time_zone": "Europe/Berlin"}`: "run_at: The clocks of Europe/Berlin show that time twice",
		`{"run_at": "2026-10-25 02:30"}`:                               "run_at: Name the time zone too",
		`{"run_at": "01/02/2027 02:30", "time_zone": "utc"}`:           "run_at: Use a date and a time",
		`{"run_at": "2026-10-25 02:30", "time_zone": "Local"}`:         "time_zone: Use the name of a time zone",
		`{"run_at": ""}`:        "run_at: This is required",
		runAt(-time.Minute):     "run_at: That time has passed",
		runAt(9000 * time.Hour): "run_at: Choose a time within a year",
	} {
		contains(t, body, anna.post(reboot, body).expect(http.StatusUnprocessableEntity).body, want)
	}
	equal(t, "writes", w.writes(), nil)
}

func TestItSaysBeforehandWhenTheSignInWillNotLast(t *testing.T) {
	w := newWorld(t)
	reboot := w.vmPath("web-01") + "/reboot"
	warnings := func(p *person, after time.Duration) string {
		return fmt.Sprint(decode[job](p.post(userAPI+reboot+"?dry_run=true", runAt(after)).expect(http.StatusOK)).Warnings)
	}
	shortLived := stranger(t, w.url).withToken(w.sim.TokenWith(sim.Tenant, sim.TokenOptions{Lifetime: time.Hour, NoRefresh: true}))
	equal(t, "within the token's life", warnings(shortLived, time.Minute), "[]")
	contains(t, "past it", warnings(shortLived, 2*time.Hour), "Your sign-in ends at")
	equal(t, "a sign-in that can be refreshed", warnings(w.signedIn(sim.Tenant), 100*time.Hour), "[]")

	legacy := stranger(t, w.url)
	legacy.postForm("/auth/legacy", url.Values{"name": {sim.Tenant}, "secret": {sim.Password(sim.Tenant)}}).expect(http.StatusOK)
	contains(t, "the form", legacy.get("/user"+w.vmPath("batch-01")+"/start?_later=true").submit("#form",
		url.Values{"_run_at": {time.Now().AddDate(0, 0, 2).Format("2006-01-02T15:04")}, "_time_zone": {"UTC"}}).text(), "It is not known whether your sign-in will last")
	equal(t, "jobs", decode[listOf[job]](legacy.get("/api/v1/jobs")).Total, 0)
}

func TestAMissedRunIsReportedAndNotMadeLate(t *testing.T) {
	for _, cause := range []string{"console down", "signed out"} {
		t.Run(cause, func(t *testing.T) {
			const late = 500 * time.Millisecond
			w := newWorld(t, console(func(c *app.Config) { c.Timing.Late = late }))
			anna, over := w.as(sim.Tenant), time.Now().Add(soon+2*late)
			if cause == "console down" {
				w.app.Load().Drain()
			}
			single, bulk := anna.submit(userAPI+w.vmPath("db-01")+"/reboot", runAt(soon)), anna.submit(userAPI+"/vms/bulk/reboot", runAt(soon, `, "match": "q=web-0"`))
			if cause == "console down" {
				due, err := time.Parse(time.RFC3339, bulk.RunAt)
				must(t, err)
				eventually(t, "the time to pass", func() bool { return time.Now().After(over) && time.Since(due) > late })
				w.restart()
			} else {
				w.sim.RevokeTokens()
			}
			olga := w.as(sim.Admin)
			for _, missed := range []job{single, bulk} {
				eventually(t, "the report", func() bool { return olga.job(missed.ID).State == "failed" })
				contains(t, "the error", olga.job(missed.ID).Error.Message, "could not start on time")
			}
			anna = w.as(sim.Tenant)
			equal(t, "children", anna.childStates(bulk.ID), []string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
			equal(t, "writes", w.writes(), nil)

			anna.decide(bulk.ID, "retry")
			anna.await(bulk.ID, "succeeded")
			equal(t, "writes after a retry", len(w.writes()), 3)
		})
	}
}
