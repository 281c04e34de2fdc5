package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// runAt is the body of a request to run after some time.
func runAt(after time.Duration, more ...string) string {
	return fmt.Sprintf(`{"run_at": %q%s}`, time.Now().Add(after).Format(time.RFC3339Nano), strings.Join(more, ""))
}

// soon leaves a busy machine time to accept the job.
const soon = 4 * time.Second

func TestAJobRunsAtItsTimeAndHoldsNothingUntilThen(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), userAPI+w.VMPath("web-01")
	start := anna.Submit(vm+"/start", runAt(soon)) // it runs now, but will not by then
	never := anna.Submit(userAPI+"/vms/bulk/reboot", runAt(time.Hour, `, "match": "q=web-0"`))
	anna.Run(vm+"/stop", "{}")
	w.Restart()
	anna.AwaitPast(start.ID, "succeeded")
	due, err := time.Parse(time.RFC3339, start.RunAt)
	expect.NoError(t, err)
	expect.Equal(t, "sent before its time", w.Sim.Calls("compute/start")[0].Time.Before(due), false)

	anna.Decide(never.ID, "cancel")
	anna.Await(never.ID, "cancelled")
	expect.Equal(t, "its children", anna.ChildStates(never.ID),
		[]string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/start"})
}

func TestATimeIsReadInItsZone(t *testing.T) {
	w := harness.NewWorld(t)
	anna, reboot := w.As(sim.Tenant), userAPI+w.VMPath("web-01")+"/reboot"
	day := time.Now().AddDate(0, 0, 3)
	for _, typed := range []string{day.Format("2006-01-02") + " 02:00", day.Format(" 02.01.2006,") + "  2:00",
		day.Format("2006-01-02") + "t02:00:00"} {
		scheduled := anna.Submit(reboot, fmt.Sprintf(`{"run_at": %q, "time_zone": " asia/yekaterinburg "}`, typed))
		expect.Equal(t, typed, scheduled.RunAt, day.Format("2006-01-02")+"T02:00:00+05:00")
		expect.Contains(t, "the job's page", anna.Get("/jobs/"+scheduled.ID).Text(), "02:00 Asia/Yekaterinburg")
	}
	for body, want := range map[string]string{
		`{"run_at": "2026-03-29 02:30", "time_zone": "Europe/Berlin"}`: "run_at: The clocks of Europe/Berlin skip that time",
		`{"run_at": "2026-10-25 02:30", "time_zone": "Europe/Berlin"}`: "run_at: The clocks of Europe/Berlin show that time twice",
		`{"run_at": "2026-10-25 02:30"}`:                               "run_at: Name the time zone too",
		`{"run_at": "01/02/2027 02:30", "time_zone": "utc"}`:           "run_at: Either the day or the month",
		`{"run_at": "2026-10-25 02:30", "time_zone": "Local"}`:         "time_zone: Use the name of a time zone",
		`{"run_at": ""}`:        "run_at: This is required",
		runAt(-time.Minute):     "run_at: That time has passed",
		runAt(9000 * time.Hour): "run_at: Choose a time within a year",
	} {
		expect.Contains(t, body, anna.Post(reboot, body).Expect(http.StatusUnprocessableEntity).Body, want)
	}
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestItSaysBeforehandWhenTheSignInWillNotLast(t *testing.T) {
	w := harness.NewWorld(t)
	reboot := w.VMPath("web-01") + "/reboot"
	warnings := func(p *harness.Person, after time.Duration) string {
		return fmt.Sprint(harness.Decode[harness.Job](p.Post(userAPI+reboot+"?dry_run=true", runAt(after)).
			Expect(http.StatusOK)).Warnings)
	}
	shortLived := harness.Stranger(t, w.URL).
		WithToken(w.Sim.TokenWith(sim.Tenant, sim.TokenOptions{Lifetime: time.Hour, NoRefresh: true}))
	expect.Equal(t, "within the token's life", warnings(shortLived, time.Minute), "[]")
	expect.Contains(t, "past it", warnings(shortLived, 2*time.Hour), "Your sign-in ends at")
	expect.Equal(t, "a sign-in that can be refreshed", warnings(w.SignedIn(sim.Tenant), 100*time.Hour), "[]")

	legacy := harness.Stranger(t, w.URL)
	legacy.PostForm("/auth/legacy", url.Values{"name": {sim.Tenant}, "secret": {sim.Password(sim.Tenant)}}).
		Expect(http.StatusOK)
	expect.Contains(t, "the form", legacy.Get("/user"+w.VMPath("batch-01")+"/start?_later=true").Submit("#form",
		url.Values{"_run_at": {time.Now().AddDate(0, 0, 2).Format("2006-01-02T15:04")}, "_time_zone": {"UTC"}}).Text(),
		"It is not known whether your sign-in will last")
	expect.Equal(t, "jobs", harness.Decode[harness.List[harness.Job]](legacy.Get("/api/v1/jobs")).Total, 0)
}

func TestAMissedRunIsReportedAndNotMadeLate(t *testing.T) {
	for _, cause := range []string{"console down", "signed out"} {
		t.Run(cause, func(t *testing.T) {
			const late = 500 * time.Millisecond
			w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Late = late }))
			anna, over := w.As(sim.Tenant), time.Now().Add(soon+2*late)
			if cause == "console down" {
				w.App.Load().Drain()
			}
			single, bulk := anna.Submit(userAPI+w.VMPath("db-01")+"/reboot", runAt(soon)),
				anna.Submit(userAPI+"/vms/bulk/reboot", runAt(soon, `, "match": "q=web-0"`))
			if cause == "console down" {
				due, err := time.Parse(time.RFC3339, bulk.RunAt)
				expect.NoError(t, err)
				expect.Eventually(t, "the time to pass",
					func() bool { return time.Now().After(over) && time.Since(due) > late })
				w.Restart()
			} else {
				w.Sim.RevokeTokens()
			}
			olga := w.As(sim.Admin)
			for _, missed := range []harness.Job{single, bulk} {
				expect.Eventually(t, "the report", func() bool { return olga.Job(missed.ID).State == "failed" })
				expect.Contains(t, "the error", olga.Job(missed.ID).Error.Message, "could not start on time")
			}
			anna = w.As(sim.Tenant)
			expect.Equal(t, "children", anna.ChildStates(bulk.ID),
				[]string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
			expect.Equal(t, "writes", w.Writes(), nil)

			anna.Decide(bulk.ID, "retry")
			anna.Await(bulk.ID, "succeeded")
			expect.Equal(t, "writes after a retry", len(w.Writes()), 3)
		})
	}
}
