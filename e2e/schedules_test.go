package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/job"
	"decort-console/internal/sim"
)

const schedules = userAPI + "/schedules"

type scheduleJSON struct {
	ID, Name, When, Match, Cron string
	StartCron                   string `json:"start_cron"`
	IDs                         []string
	Input                       map[string]string
	Ceiling, Keep               int
	NextRuns                    []time.Time `json:"next_runs"`
	Runs                        []struct {
		Action, Outcome, Note string
		JobID                 string `json:"job_id"`
		JobState              string `json:"job_state"`
	}
}

// A scheduling world is a tenant with standing access, and a clock that the test moves from run to run.
type scheduling struct{ harness.Session }

func newScheduling(t *testing.T, options ...harness.Option) scheduling {
	w := harness.NewWorld(t, options...)
	s := scheduling{w.Session(w.SignedIn(sim.Tenant), "user")}
	s.Post("/api/v1/standing-access", "{}").Expect(http.StatusOK)
	return s
}

func (s scheduling) add(more string) string {
	s.World.T.Helper()
	input := `{"name": "nightly", "kind": "vms", "time_zone": "Europe/Moscow", ` + more + `}`
	return harness.Decode[scheduleJSON](s.Post(schedules, input).Expect(http.StatusCreated)).ID
}

func (s scheduling) read(id string) scheduleJSON {
	return harness.Decode[scheduleJSON](s.Get(schedules + "/" + id).Expect(http.StatusOK))
}

func (s scheduling) skipTo(at time.Time) { s.Skip(at.Sub(s.Config.Now()) + time.Second) }

// awaitRuns returns the outcomes, oldest first, once there are so many and the last one's job has ended.
func (s scheduling) awaitRuns(id string, count int) (outcomes []string) {
	s.World.T.Helper()
	expect.Eventually(s.World.T, fmt.Sprint(count, " runs"), func() bool {
		runs := s.read(id).Runs
		return len(runs) >= count && (runs[0].JobID == "" || job.State(runs[0].JobState).Ended())
	})
	for _, run := range slices.Backward(s.read(id).Runs) {
		outcomes = append(outcomes, cmp.Or(run.JobState, run.Outcome))
	}
	return outcomes
}

// nextRun lets the next occurrence come, and returns its outcome.
func (s scheduling) nextRun(id string) string {
	s.World.T.Helper()
	before := s.read(id)
	s.skipTo(before.NextRuns[0])
	return s.awaitRuns(id, len(before.Runs)+1)[len(before.Runs)]
}

func (s scheduling) notices() (all string) {
	err := s.Database().QueryRowContext(s.World.T.Context(), `SELECT coalesce(string_agg(body, ' '), '') FROM notices`).
		Scan(&all)
	expect.NoError(s.World.T, err)
	return all
}

func appKeyOf(login string) string {
	id, secret := sim.AppKey(login)
	return fmt.Sprintf(`{"app_id": %q, "app_secret": %q}`, id, secret)
}

func snapshotsOf(w *harness.World, vm string) (labels []string) {
	for _, snapshot := range w.VM(vm).Snapshots {
		labels = append(labels, snapshot.Label)
	}
	return labels
}

func TestNightlySnapshotsKeepOnlyTheirOwnLatest(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "snapshot", "ids": ` + s.VMIDs("web-01") + `, "cron": "0 2 * * *", "keep": 2`)
	s.nextRun(id)
	first := snapshotsOf(s.World, "web-01")
	lookalike := first[len(first)-1] + "0"
	s.Act("vms/web-01/snapshot", `{"label": "`+lookalike+`"}`)
	s.nextRun(id)
	full := snapshotsOf(s.World, "web-01")

	stop := s.Sim.Inject(harness.Refusal("compute/snapshotCreate"))
	expect.Equal(t, "a run whose snapshot is refused", s.nextRun(id), "failed")
	expect.Equal(t, "the snapshots after it", snapshotsOf(s.World, "web-01"), full)
	stop()

	for range 2 { // in one minute
		s.Await(s.Submit(schedules+"/"+id+"/run", "{}").ID, "succeeded")
	}
	left := snapshotsOf(s.World, "web-01")
	expect.Equal(t, "others' snapshots", left[:len(left)-2], append(first[:len(first)-1], lookalike))
	expect.Equal(t, "the runs that made the last two", []string{left[len(left)-2][28:], left[len(left)-1][28:]},
		[]string{"4", "5"})
}

func TestWorkingHoursStartOnlyWhatTheyStopped(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "stop", "ids": ` + s.VMIDs("web-01", "web-02",
		"batch-01") + `, "time": "19:00", "start_time": "8 am"`)
	expect.Contains(t, "its words", s.read(id).When,
		"every day at 19:00; start again: every day at 08:00 (Europe/Moscow)")
	if s.read(id).NextRuns[0].Hour() == 8 {
		expect.Equal(t, "a morning before any evening", s.nextRun(id), "nothing_to_do")
	}
	s.nextRun(id)
	expect.Equal(t, "at night", s.PowerOf("web-01", "web-02", "batch-01"), []string{"STOPPED", "STOPPED", "STOPPED"})
	s.Act("vms/web-02/start", "{}")
	s.Act("vms/web-02/stop", "{}")
	s.nextRun(id)
	expect.Equal(t, "in the morning", s.PowerOf("web-01", "web-02", "batch-01"),
		[]string{"STARTED", "STOPPED", "STOPPED"})
}

func TestARunPastItsCeilingSendsNothingAndSaysSo(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "reboot", "match": "q=web-0", "cron": "@daily", "ceiling": 3`)
	expect.Equal(t, "with three", s.nextRun(id), "succeeded")
	s.Act("vms/new/create", newVMIn("production", "web-04"))
	s.Act("vms/web-04/start", "{}")
	sent := len(s.Writes())
	expect.Equal(t, "with four", s.nextRun(id), "refused")
	expect.Equal(t, "writes", s.Writes()[sent:], nil)
	expect.Contains(t, "notices", s.notices(), "its ceiling is")

	s.Post(schedules+"/"+id+"/edit", `{"ceiling": 4, "revision": 1}`).Expect(http.StatusOK)
	s.Post(schedules+"/"+id+"/edit", `{"ceiling": 9, "revision": 1}`).Expect(http.StatusConflict)
	expect.Equal(t, "once it is raised", s.nextRun(id), "succeeded")
	expect.Equal(t, "reboots of the new VM", s.VM("web-04").Reboots, 1)
}

func TestNothingIrreversibleRepeats(t *testing.T) {
	s := newScheduling(t)
	deletes := `"action": "delete", "cron": "@daily", "ids": ` + s.VMIDs("batch-01")
	refusal := s.Post(schedules,
		`{"name": "x", "kind": "vms", "time_zone": "UTC", "input": {"permanently": true}, `+deletes+`}`)
	expect.Contains(t, "the refusal", refusal.Expect(http.StatusUnprocessableEntity).Body, "cannot be undone")
	id := s.add(deletes)
	expect.Equal(t, "the first run, and one that finds it in the bin", []string{s.nextRun(id), s.nextRun(id)},
		[]string{"succeeded", "refused"})
	expect.Equal(t, "the VM", s.VM("batch-01").Status, "DELETED")
}

func TestARunIsMissedSkippedOrPausedAndNeverMadeLate(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "reboot", "ids": ` + s.VMIDs("web-01") + `, "cron": "0 * * * *"`)
	one := schedules + "/" + id
	s.skipTo(s.read(id).NextRuns[2].Add(30 * time.Minute))
	s.awaitRuns(id, 1)
	expect.Contains(t, "notices", s.notices(), "not made late")

	next := s.read(id).NextRuns[0]
	s.Post(one+"/skip", "{}").Expect(http.StatusOK)
	s.skipTo(next)
	s.awaitRuns(id, 2)

	s.Post(one+"/pause", "{}").Expect(http.StatusOK)
	s.Skip(3 * time.Hour)
	s.Post(one+"/resume", "{}").Expect(http.StatusOK)

	s.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 1, Status: http.StatusInternalServerError, AfterEffect: true})
	s.Await(s.Submit(one+"/run", "{}").ID, "needs_attention")
	s.Post(one+"/run", "{}").Expect(http.StatusConflict)
	s.nextRun(id)
	expect.Equal(t, "runs", s.awaitRuns(id, 4), []string{"missed", "skipped", "needs_attention", "skipped"})
	expect.Equal(t, "reboots", s.VM("web-01").Reboots, 1)
}

func TestEachOccurrenceRunsOnceAcrossRestarts(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "reboot", "ids": ` + s.VMIDs("web-01") + `, "cron": "0 * * * *"`)
	due := s.read(id).NextRuns[0]
	s.nextRun(id)
	// As if the console had been killed between making the job and recording the run.
	s.App.Load().Drain()
	_, err := s.Database().ExecContext(t.Context(),
		fmt.Sprintf(`DELETE FROM schedule_runs; UPDATE schedules SET runs = 0, next_run = %d`, due.UnixMilli()))
	expect.NoError(t, err)
	s.Restart()
	expect.Equal(t, "runs", s.awaitRuns(id, 1), []string{"succeeded"})
	s.nextRun(id)
	expect.Equal(t, "reboots", s.VM("web-01").Reboots, 2)
}

func TestOnPostgreSQLReplicasMakeEachRunOnce(t *testing.T) {
	s := newScheduling(t, harness.WithConfig(func(c *app.Config) { c.Timing.Sweep = 10 * time.Millisecond }))
	replica(s.World)
	replica(s.World)
	id := s.add(`"action": "reboot", "ids": ` + s.VMIDs("web-01") + `, "cron": "0 * * * *"`)
	for range 5 {
		s.nextRun(id)
	}
	expect.Equal(t, "runs", s.awaitRuns(id, 5), slices.Repeat([]string{"succeeded"}, 5))
	expect.Equal(t, "reboots", s.VM("web-01").Reboots, 5)
}

func TestAScheduleNamesWhatIsWrongWithIt(t *testing.T) {
	s := newScheduling(t)
	const web = `"ids": [101], `
	for input, want := range map[string]string{
		`"action": "stop", "cron": "@daily"`:                             "ids: Give IDs or a filter",
		web + `"action": "rename", "cron": "@daily"`:                     "action: ",
		web + `"action": "stop"`:                                         "time: Give a time",
		web + `"action": "stop", "cron": "0 2 * *"`:                      "cron: Use five fields",
		web + `"action": "stop", "cron": "@every 1s"`:                    "cron: Use five fields",
		web + `"action": "stop", "cron": "0 0 30 2 *"`:                   "cron: That day never comes",
		web + `"action": "stop", "cron": "@daily", "keep": 2`:            "keep: There is no such field",
		web + `"action": "stop", "time": "7", "start_time": "07:00"`:     "at the same time",
		web + `"action": "tag", "cron": "@daily"`:                        "input.tags: This is required",
		web + `"action": "stop", "cron": "@daily", "input": {"x": 1}`:    "input.x: There is no such field",
		`"match": "stat=x", "action": "stop", "cron": "@daily"`:          "match: stat cannot choose",
		`"ids": [101, 102], "action": "stop", "time": "7", "ceiling": 1`: "its ceiling is 1",
		`"ids": [99999], "action": "stop", "cron": "@daily"`:             "does not exist",
	} {
		r := s.Post(schedules, `{"name": "x", "kind": "vms", "time_zone": "UTC", `+input+`}`).
			Expect(http.StatusUnprocessableEntity)
		expect.Contains(t, input, harness.Decode[harness.Problem](r).Detail, want)
	}
	good := `{"name": "x", "kind": "vms", "time_zone": "UTC", "action": "stop", "cron": "@daily", "ids": [101]}`
	s.Post(schedules+"?dry_run=true", good).Expect(http.StatusOK)
	s.As(sim.Reader).Post(schedules, good).Expect(http.StatusForbidden)
	for range 2 {
		s.With("Idempotency-Key", "once").Post(schedules, good).Expect(http.StatusCreated)
	}
	expect.Equal(t, "schedules", harness.Decode[harness.List[scheduleJSON]](s.Get(schedules)).Total, 1)
}

func TestStandingAccessOutlivesTheSessionUntilItIsRevoked(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "tag", "input": {"tags": "seen=yes"}, "ids": ` + s.VMIDs("web-01") + `, "cron": "@daily"`)
	expect.Contains(t, "its page", s.Get("/settings/standing-access").Text(), "Granted", "nightly")
	s.PostForm("/logout", nil)
	s.Sim.ExpireTokens()
	s.Person = s.As(sim.Tenant)
	expect.Equal(t, "a run with nobody signed in", s.nextRun(id), "succeeded")
	expect.Equal(t, "the tag", s.VM("web-01").Tags["seen"], "yes")

	for _, path := range []string{"/api/v1/standing-access", "/api/v1/standing-access/revoke"} {
		s.Post(path+"?dry_run=true", "{}").Expect(http.StatusUnprocessableEntity)
	}
	expect.Contains(t, "after a dry run", s.Get("/api/v1/standing-access").Body, `"granted":true`)
	s.Post("/api/v1/standing-access/revoke", "{}").Expect(http.StatusOK)
	expect.Equal(t, "a run after that", s.nextRun(id), "refused")
	expect.Contains(t, "notices", s.notices(), "needs standing access")
	expect.Contains(t, "the audit log", s.As(sim.Admin).Get(adminAPI+"/audit?event=standing_access").Body, "grant",
		"revoke")
}

func TestStandingAccessIsOnlyOnesOwnAndSaysWhenItLapses(t *testing.T) {
	s := newScheduling(t)
	s.Post("/api/v1/standing-access", `{"app_id": "anna", "app_secret": "wrong"}`).
		Expect(http.StatusUnprocessableEntity)
	s.Post("/api/v1/standing-access", appKeyOf(sim.Admin)).Expect(http.StatusConflict)
	granted := s.Post("/api/v1/standing-access", appKeyOf(sim.Tenant)).Expect(http.StatusOK)
	expect.Lacks(t, "the reply", granted.Body, harness.SecretMark, "-password")

	s.Post("/api/v1/standing-access", "{}").Expect(http.StatusOK)
	s.Sim.RevokeTokens()
	s.Restart() // which forgets the controller's last answer
	s.Person = s.As(sim.Tenant)
	s.Skip(25 * time.Hour)
	expect.Eventually(t, "a notice", func() bool { return strings.Contains(s.notices(), "has lapsed") })
	expect.Eventually(t, "its state", func() bool {
		return strings.Contains(s.Get("/api/v1/standing-access").Body, `"lapsed":true`)
	})
}

func TestATeamSeesItsOwnWorkAndNobodyElseDoes(t *testing.T) {
	s := newScheduling(t)
	id, vm := s.add(`"action": "stop", "match": "q=web", "cron": "@daily"`), s.VMPath("web-01")
	tagged := s.Act("vms/web-01/tag", `{"tags": "note=s3cr3t-input", "reason": "s3cr3t-reason"}`)
	reader, neighbour := s.SignedIn(sim.Reader), s.SignedIn(sim.Neighbour)
	for _, path := range []string{userAPI + vm + "/activity", "/user" + vm + "/activity"} {
		seen := reader.Get(path).Expect(http.StatusOK).Body
		expect.Contains(t, path, seen, "Set tags", "anna", "Succeeded", "nightly")
		expect.Lacks(t, path, seen, harness.SecretMark, tagged.ID, id)
		neighbour.Get(path).Expect(http.StatusForbidden)
	}
	expect.Contains(t, "the VM's page", reader.Get("/user"+vm).Text(), "Set tags", "nightly")
	for _, other := range []*harness.Person{reader, neighbour} {
		other.Get("/api/v1/jobs/" + tagged.ID).Expect(http.StatusNotFound)
		other.Post(schedules+"/"+id+"/pause", "{}").Expect(http.StatusNotFound)
		expect.Lacks(t, "their lists", other.Get("/api/v1/jobs?owner=all").Body+other.Get(schedules).Body, "anna")
	}
	s.Act("vms/web-01/attach-disk", `{"disk": "spare-data"}`)
	onDisk := reader.Get("/api/v1" + s.Path("disks/spare-data/activity")).Body
	expect.Contains(t, "a job that touches a disk", onDisk, "attach-disk", "anna")
	expect.Lacks(t, "a job that touches a disk", onDisk, "web-01")
	s.As(sim.Admin).Post(adminAPI+"/schedules/"+id+"/run", "{}").Expect(http.StatusForbidden)
	s.As(sim.Admin).Post(adminAPI+"/schedules/"+id+"/pause", "{}").Expect(http.StatusOK)
}

func TestBrowserMakesAScheduleFromAGroupsPage(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit(w.Session(w.As(sim.Tenant), "user").Path("resource-groups/staging"))
	b.Click("Working hours")
	b.See("Monday to Friday at 19:00", "stage-app")
	b.Click("Grant standing access")
	b.Click("Keep my present sign-in")
	b.See("Monday to Friday at 19:00")
	b.Click("Save")
	b.Click("Run now")
	b.See("Shut the VM down")
	b.Click("Run now")
	b.See("Succeeded")
	expect.Eventually(t, "both VMs to stop", func() bool {
		return slices.Equal(w.PowerOf("stage-app", "stage-data"), []string{"STOPPED", "STOPPED"})
	})
}
