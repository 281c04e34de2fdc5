package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// testdata/e6fba05 holds two databases that the binary of that commit made: SQLite at schema 3 and PostgreSQL at
// schema 1. Beside each is the journal from which the simulator rebuilds the cloud as it then was.
//
// That binary ran with SecretKey and with sessions that last 100 years. anna and olga signed in through decs3o, and
// marat used a token that cannot be refreshed. They submitted releasedJobs, through the JSON API unless it says
// otherwise, and the console was killed with SIGKILL.
const releasedDir = "testdata/e6fba05"

// releasedCookies are anna's, by database.
var releasedCookies = map[string]string{
	"sqlite":   "console_session=RUGSVKH2B2SZG32NSCMJYYSREE",
	"postgres": "console_session=JGKZFYSEMGU562BEGKFU4WHPGE",
}

// releasedJobs are in the order accepted. Each has the state in which it rests until its time comes or a person
// acts: those that were running or queued at the kill have to succeed by themselves.
var releasedJobs = []struct{ name, rests string }{
	{"Reboot bastion", "succeeded"},                 // with the Idempotency-Key "nightly"
	{"Resize ledger-app", "failed"},                 // to 2 vCPUs: refused, and the VM was started again
	{"Create VM app-02", "failed"},                  // made, but its start was refused
	{"Reboot metrics, logs, status-page", "failed"}, // olga's, stopping at a failure: done, refused, cancelled
	{"Reboot gpu-01", "needs_attention"},            // made, but answered with a 500
	{"Delete tracker-01", "needs_sign_in"},          // marat's: his token expired after the stop
	{"Resize ad-01", "scheduled"},                   // to 1 vCPU, through the HTML form, which stored every field
	{"Start batch-01", "scheduled"},                 // with no input
	{"Delete staging", "scheduled"},                 // permanently, with its contents
	{"Stop origin-01, transcoder-01", "scheduled"},  // olga's, with the reason "maintenance"
	{"Stop web-02, web-03, db-01 +1", "succeeded"},  // one at a time: one done, one running and two waiting
	{"Create cluster edge", "succeeded"},            // waiting for its task
	{"Resume cache-01", "succeeded"},                // sent with no reply, which a check must make up for
	{"Create VM app-01", "succeeded"},               // sent with no reply, which a lookup must make up for
	{"Resize web-01", "succeeded"},                  // to 1 vCPU: stopped, and not yet resized
	// to 2 GB, behind that: less memory needs a stop, which was not confirmed
	{"Resize web-01", "failed"},
}

func TestJobsStoredByAnEarlierReleaseOpenAndFinish(t *testing.T) {
	w, anna := openReleased(t)
	olga := w.As(sim.Admin)
	jobs := harness.Decode[harness.List[harness.Job]](olga.Get("/api/v1/jobs?size=100").Expect(http.StatusOK)).Items
	slices.Reverse(jobs)
	if len(jobs) != len(releasedJobs) {
		t.Fatalf("%d jobs, want %d", len(jobs), len(releasedJobs))
	}
	id := map[string]string{}
	for i, want := range releasedJobs {
		expect.Equal(t, "the job", jobs[i].Title+" "+jobs[i].Subject, want.name)
		id[want.name] = jobs[i].ID
		olga.Await(jobs[i].ID, want.rests)
		opensWithChildren(olga, jobs[i])
	}
	writes := map[string]string{
		"db-01": "stop", "ledger-sql": "stop", "app-01": "start", "web-01": "resize start",
	}
	expect.Equal(t, "writes of the jobs that were under way", writesByTarget(w), writes)
	expect.Equal(t, "the bulk stop", w.PowerOf("web-02", "web-03", "db-01", "ledger-sql"),
		slices.Repeat([]string{"STOPPED"}, 4))
	expect.Equal(t, "sizes", sizesOf(w, "web-01", "cache-01", "app-01"),
		[]string{"1 4096 STARTED", "2 8192 STARTED", "2 2048 STARTED"})
	expect.Contains(t, "the last resize", anna.Job(id["Resize web-01"]).Error.Message, "Nothing was sent",
		"Shut the VM down")
	expect.Equal(t, "the new VM", anna.Job(id["Create VM app-01"]).ResourceID, strconv.Itoa(w.VM("app-01").ID))
	edge := harness.Peek(w, func(c *sim.Cloud) int { return c.Cluster("edge").ID })
	expect.Equal(t, "the new cluster", anna.Job(id["Create cluster edge"]).ResourceID, strconv.Itoa(edge))

	// The session, the idempotency key and the audit log have lasted too.
	repeat := anna.With("Idempotency-Key", "nightly").Submit(userAPI+w.VMPath("bastion")+"/reboot", "{}")
	expect.Equal(t, "a repeated submit", repeat.ID, id["Reboot bastion"])
	type entry struct{ Person, Event, Name, Detail string }
	audit := harness.Decode[harness.List[entry]](olga.Get(adminAPI + "/audit?size=100").Expect(http.StatusOK)).Items
	slices.Reverse(audit)
	expect.Equal(t, "audit entries", len(audit), 27)
	expect.Equal(t, "the first of them", audit[:3], []entry{
		{"anna@decs3o", "sign_in", "", "decs3o"},
		{"olga@decs3o", "sign_in", "", "decs3o"},
		{"anna@decs3o", "job", "bastion", "reboot"},
	})

	// A job that had ended has neither an inverse nor its input.
	ended := anna.Job(id["Reboot bastion"])
	anna.Post(revertOf(ended), "").Expect(http.StatusConflict)
	anna.Get(ended.AgainURL).Expect(http.StatusOK)

	// People act, and the scheduled jobs fall due.
	expect.Contains(t, "the failure", anna.Get("/jobs/"+id["Resize ledger-app"]).Text(), "not today")
	anna.Decide(id["Resize ledger-app"], "retry")
	anna.Decide(id["Create VM app-02"], "retry")
	olga.Decide(id["Reboot metrics, logs, status-page"], "retry")
	anna.Decide(id["Reboot gpu-01"], "happened")
	w.SignedIn(sim.Neighbour)
	w.MoveDueTimes(time.Now())
	for _, j := range jobs[:len(jobs)-1] { // the last has to be confirmed again
		olga.AwaitPast(j.ID, "succeeded")
		for _, child := range olga.Children(j.ID) {
			expect.Equal(t, "the job of "+child.Subject, child.State, "succeeded")
		}
		opensWithChildren(olga, j)
	}
	maps.Copy(writes, map[string]string{
		"ledger-app": "stop resize start", "app-02": "start", "logs": "reboot", "status-page": "reboot",
		"tracker-01": "delete", "ad-01": "stop resize start", "batch-01": "start", "rg": "delete",
		"origin-01": "stop", "transcoder-01": "stop",
	})
	expect.Equal(t, "all writes", writesByTarget(w), writes)
	expect.Equal(t, "sizes", sizesOf(w, "ledger-app", "ad-01"), []string{"2 16384 STARTED", "1 8192 STARTED"})
	expect.Equal(t, "started", w.PowerOf("app-02", "batch-01"), []string{"STARTED", "STARTED"})
	expect.Equal(t, "stopped", w.PowerOf("origin-01", "transcoder-01"), []string{"STOPPED", "STOPPED"})
	expect.Equal(t, "the admin's reason", w.Sim.Calls("cloudbroker/compute/stop")[0].Params.Get("reason"),
		"maintenance")
	for _, name := range []string{"bastion", "gpu-01", "metrics", "logs", "status-page"} {
		expect.Equal(t, "reboots of "+name, w.VM(name).Reboots, 1)
	}
	w.Sim.With(func(c *sim.Cloud) {
		expect.Equal(t, "tracker-01", c.VM("tracker-01").Status, "DELETED")
		expect.Equal(t, "staging", c.Group("staging").Status, "DESTROYED")
		expect.Equal(t, "its VMs", c.VM("stage-app").Status+" "+c.VM("stage-data").Status, "DESTROYED DESTROYED")
	})
}

// openReleased starts today's console on the released database and its cloud, with no scheduled job due yet.
func openReleased(t *testing.T) (w *harness.World, anna *harness.Person) {
	database := "sqlite"
	if strings.HasPrefix(t.Name(), harness.PostgresPrefix) {
		database = "postgres"
	}
	journal, err := os.ReadFile(filepath.Join(releasedDir, database+"_cloud.jsonl"))
	expect.NoError(t, err)
	cloudDir := dumpsCloudDir(t)
	expect.NoError(t, os.WriteFile(filepath.Join(cloudDir, "journal.jsonl"), journal, 0o600))

	w = harness.NewWorld(t, func(s *harness.Setup) { s.Sim.StateDir = cloudDir })
	w.Sim.ExpireTokens() // as age will, so that the test is the same on any day
	w.Config.Timing.Proof = expect.Patience
	w.LoadDump(filepath.Join(releasedDir, database+".sql"))
	w.MoveDueTimes(time.Now().Add(harness.Century))
	w.Restart()
	return w, harness.Stranger(t, w.URL).With("Cookie", releasedCookies[database])
}

// opensWithChildren asserts that a job and each of its children show every step, as JSON and as a page.
func opensWithChildren(p *harness.Person, parent harness.Job) {
	p.T.Helper()
	for _, listed := range append(p.Children(parent.ID), parent) {
		page := p.Get("/jobs/" + listed.ID).Expect(http.StatusOK).Text()
		steps := p.Job(listed.ID).Steps
		expect.Equal(p.T, listed.Subject+" has steps", len(steps) > 0, true)
		for _, s := range steps {
			expect.Contains(p.T, "the job's page", page, listed.Subject, s.Title)
		}
	}
}

// writesByTarget gives the writes to each VM by its name, in order, and any other by its kind, such as "rg".
func writesByTarget(w *harness.World) map[string]string {
	names := map[string]string{}
	w.Sim.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.All() {
			names[strconv.Itoa(vm.ID)] = vm.Name
		}
	})
	writes := map[string]string{}
	for _, call := range w.Sim.Writes() {
		target, method := path.Base(path.Dir(call.Path)), path.Base(call.Path)
		target = cmp.Or(names[call.Params.Get("computeId")], target)
		writes[target] = strings.TrimSpace(writes[target] + " " + method)
	}
	return writes
}

// sizesOf gives each VM's vCPUs, megabytes of memory and power.
func sizesOf(w *harness.World, names ...string) (sizes []string) {
	for _, name := range names {
		vm := w.VM(name)
		sizes = append(sizes, fmt.Sprint(vm.CPU, " ", vm.RAM, " ", vm.TechStatus))
	}
	return sizes
}
