package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestMetricsHaveTheirOwnListener(t *testing.T) {
	w, _ := serving(t)
	p := startProcess(t, nil, "serve", "--controller-url", w.controller.URL, "--authenticator", "jwt", "--metrics-listen", "127.0.0.1:0")
	line, err := p.output.ReadString('\n')
	must(t, err)
	w.url = p.url
	anna := w.as(sim.Tenant)
	anna.listen()
	w.sim.Inject(refusal("compute/list"))
	anna.get(userAPI + "/vms").expect(http.StatusConflict)
	w.hold("compute/reboot", false)
	anna.awaitStep(anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}").ID, 0, "sent")
	anna.submit(userAPI+w.vmPath("web-01")+"/stop", "{}")

	metrics := stranger(t, "").get(regexp.MustCompile(`http://\S+`).FindString(line)).expect(http.StatusOK).body
	contains(t, "the metrics", metrics, "console_streams 1\n", `console_jobs{state="queued"} 1`, `console_jobs{state="running"} 1`, `console_jobs{state="scheduled"} 0`,
		`console_controller_errors_total{cause="refused",endpoint="cloudapi/compute/list"} 1`, `console_controller_call_seconds_count{endpoint="cloudapi/compute/list"} 1`)
	lacks(t, "the metrics", metrics, "console_oldest_job_seconds{state=\"queued\"} 0\n", "anna")
	anna.get("/metrics").expect(http.StatusNotFound)
}

func TestTheLogIsJSONWithRequestAndJobIDs(t *testing.T) {
	w, serve := serving(t)
	p := serve()
	r := w.as(sim.Tenant).post(userAPI+w.vmPath("web-01")+"/reboot?note="+secretMark, "{}").expect(http.StatusAccepted)
	type entry struct{ Msg, Request, Job, User, State string }
	id, entries := decode[job](r).ID, map[entry]bool{}
	eventually(t, "the request and the job's end in the log", func() bool {
		for line := range strings.Lines(p.log.String()) {
			var e entry
			must(t, json.Unmarshal([]byte(line), &e))
			entries[e] = true
		}
		return entries[entry{Msg: "request", Request: r.header.Get("X-Request-Id"), Job: id, User: "anna@decs3o"}] &&
			entries[entry{Msg: "job", Job: id, User: "anna@decs3o", State: "succeeded"}]
	})
	lacks(t, "the log", p.log.String(), secretMark)
}

func TestTheVersionIsPrinted(t *testing.T) {
	t.Parallel()
	output, err := command(t, nil, "--version").Output()
	must(t, err)
	equal(t, string(output), regexp.MustCompile(`^decort-console \S+ go1\.`).Match(output), true)
}

func TestOldJobsAndAuditEntriesAreRemoved(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) {
		c.Timing.KeepJobs, c.Timing.KeepAudit, c.Timing.Late = time.Hour, 2*time.Hour, 50*time.Millisecond // which is how often it sweeps
	}))
	olga, vm := w.as(sim.Admin), adminAPI+w.vmPath("web-01")
	olga.run(adminAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`)
	unfinished := olga.submit(vm+"/stop", runAt(time.Hour))
	db := w.database()
	_, err := db.ExecContext(t.Context(), `UPDATE jobs SET updated_at = 1`)
	must(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE audit SET at = 1`)
	must(t, err)
	recent := olga.run(vm+"/reboot", "{}")

	eventually(t, "the sweep", func() bool {
		var jobs, entries int
		must(t, db.QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM audit)`).Scan(&jobs, &entries))
		return jobs == 2 && entries == 1
	})
	var names, strays int
	must(t, db.QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM names),
		(SELECT count(*) FROM name_suffixes WHERE name_id NOT IN (SELECT id FROM names))`).Scan(&names, &strays))
	equal(t, "searchable names (the VM's and olga's), and suffixes of others", []int{names, strays}, []int{2, 0})
	equal(t, "what is kept", []string{olga.job(unfinished.ID).State, olga.job(recent.ID).State}, []string{"scheduled", "succeeded"})
}

func TestEachUserHasLimits(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.MaxJobs, c.MaxStreams = 4, 2 }))
	anna, marat, reboot := w.as(sim.Tenant), w.as(sim.Neighbour), userAPI+w.vmPath("web-01")+"/reboot"
	first := anna.with("Idempotency-Key", "first").submit(reboot, runAt(time.Hour))
	contains(t, "a bulk job past the limit", anna.post(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`).expect(http.StatusTooManyRequests).body, "4 unfinished jobs")
	for range 3 {
		anna.submit(reboot, runAt(time.Hour))
	}
	anna.post(reboot, "{}").expect(http.StatusTooManyRequests)
	marat.run(userAPI+w.vmPath("tracker-01")+"/reboot", "{}")
	anna.decide(first.ID, "cancel")
	anna.run(reboot, "{}")

	anna.listen()
	second := anna.open(http.MethodGet, "/api/v1/events", "", "")
	contains(t, "a third stream", anna.get("/api/v1/events").expect(http.StatusTooManyRequests).body, "2 event streams")
	byPassword := stranger(t, w.url)
	byPassword.signInWith("legacy", sim.Tenant, sim.Password(sim.Tenant))
	byPassword.get("/api/v1/events").expect(http.StatusTooManyRequests)
	marat.listen()
	must(t, second.Body.Close())
	eventually(t, "room for another stream", func() bool {
		third := anna.open(http.MethodGet, "/api/v1/events", "", "")
		return third.Body.Close() == nil && third.StatusCode == http.StatusOK
	})
}

func TestBytesThatAreNotTextFindNothing(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	anna.get("/api/v1/jobs/a%00%ff").expect(http.StatusNotFound)
	anna.with("Idempotency-Key", "\xff").run(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	stranger(t, w.url).postForm("/auth/legacy", url.Values{"name": {"a\x00\xff"}, "secret": {"x"}}).expect(http.StatusUnauthorized)
}

func TestADatabaseFromALaterReleaseIsRefused(t *testing.T) {
	w := newWorld(t)
	_, err := w.database().ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
	must(t, err)
	started, err := app.Start(t.Context(), w.config)
	if err == nil {
		err = errors.Join(errors.New("it started"), started.Close())
	}
	contains(t, "the refusal", fmt.Sprint(err), "schema 999, from a later release")
}

func TestAStartWithTheKeyLostIsRefusedAndMakesNoOther(t *testing.T) {
	w := newWorld(t)
	keyFile := filepath.Join(w.config.DataDir, "secret.key")
	must(t, os.Rename(keyFile, keyFile+".kept"))
	_, err := app.Start(t.Context(), w.config)
	contains(t, "the refusal", fmt.Sprint(err), "secret.key is missing", "CONSOLE_SECRET_KEY")
	_, err = os.Stat(keyFile)
	equal(t, "there is no key file", errors.Is(err, fs.ErrNotExist), true)

	must(t, os.Rename(keyFile+".kept", keyFile))
	w.restart()
	w.as(sim.Tenant).get("/api/v1/jobs").expect(http.StatusOK)
}

func TestAFirstStartThatWasCutShortCanBeRepeated(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"before the key was written":      {"secret.key": ""},
		"before the database was made":    {"secret.key": "a key\n"},
		"before the database was written": {"secret.key": "a key\n", "console.db": ""},
		"with a key from the environment": {"console.db": ""},
	} {
		t.Run(name, func(t *testing.T) {
			config := app.Defaults()
			config.DataDir = t.TempDir()
			for file, content := range files {
				must(t, os.WriteFile(filepath.Join(config.DataDir, file), []byte(content), 0o600))
			}
			for range 2 {
				started, err := app.Start(t.Context(), config)
				must(t, err)
				must(t, started.Close())
			}
		})
	}
}
