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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestMetricsHaveTheirOwnListener(t *testing.T) {
	w, _ := harness.Serving(t)
	p := harness.StartProcess(t, nil, "serve", "--controller-url", w.Controller.URL, "--authenticator", "jwt",
		"--metrics-listen", "127.0.0.1:0")
	line, err := p.Printed.ReadString('\n')
	expect.NoError(t, err)
	w.URL = p.URL
	anna := w.As(sim.Tenant)
	anna.Listen()
	w.Sim.Inject(harness.Refusal("compute/list"))
	anna.Get(userAPI + "/vms").Expect(http.StatusConflict)
	w.Hold("compute/reboot", false)
	anna.AwaitStep(anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}").ID, 0, "sent")
	anna.Submit(userAPI+w.VMPath("web-01")+"/stop", "{}")

	metrics := harness.Stranger(t, "").Get(regexp.MustCompile(`http://\S+`).FindString(line)).Expect(http.StatusOK).Body
	expect.Contains(t, "the metrics", metrics, "console_streams 1\n", `console_jobs{state="queued"} 1`,
		`console_jobs{state="running"} 1`, `console_jobs{state="scheduled"} 0`,
		`console_controller_errors_total{cause="refused",endpoint="cloudapi/compute/list"} 1`,
		`console_controller_call_seconds_count{endpoint="cloudapi/compute/list"} 1`)
	expect.Lacks(t, "the metrics", metrics, "console_oldest_job_seconds{state=\"queued\"} 0\n", "anna")
	anna.Get("/metrics").Expect(http.StatusNotFound)
}

func TestTheLogIsJSONWithRequestAndJobIDs(t *testing.T) {
	w, serve := harness.Serving(t)
	p := serve()
	r := w.As(sim.Tenant).Post(userAPI+w.VMPath("web-01")+"/reboot?note="+harness.SecretMark, "{}").
		Expect(http.StatusAccepted)
	type entry struct{ Msg, Request, Job, User, State string }
	id, entries := harness.Decode[harness.Job](r).ID, map[entry]bool{}
	expect.Eventually(t, "the request and the job's end in the log", func() bool {
		for line := range strings.Lines(p.Log.String()) {
			var e entry
			expect.NoError(t, json.Unmarshal([]byte(line), &e))
			entries[e] = true
		}
		return entries[entry{Msg: "request", Request: r.Header.Get("X-Request-Id"), Job: id, User: "anna@decs3o"}] &&
			entries[entry{Msg: "job", Job: id, User: "anna@decs3o", State: "succeeded"}]
	})
	expect.Lacks(t, "the log", p.Log.String(), harness.SecretMark)
}

func TestTheVersionIsPrinted(t *testing.T) {
	t.Parallel()
	output, err := harness.Command(t, nil, "--version").Output()
	expect.NoError(t, err)
	expect.Equal(t, string(output), regexp.MustCompile(`^decort-console \S+ go1\.`).Match(output), true)
}

func TestOldJobsAndAuditEntriesAreRemoved(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		// which is how often it sweeps
		c.Timing.KeepJobs, c.Timing.KeepAudit, c.Timing.Late = time.Hour, 2*time.Hour, 50*time.Millisecond
	}))
	olga, vm := w.As(sim.Admin), adminAPI+w.VMPath("web-01")
	olga.Run(adminAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`)
	unfinished := olga.Submit(vm+"/stop", runAt(time.Hour))
	db := w.Database()
	_, err := db.ExecContext(t.Context(), `UPDATE jobs SET updated_at = 1`)
	expect.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE audit SET at = 1`)
	expect.NoError(t, err)
	recent := olga.Run(vm+"/reboot", "{}")

	expect.Eventually(t, "the sweep", func() bool {
		var jobs, entries int
		expect.NoError(t, db.QueryRowContext(t.Context(),
			`SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM audit)`).Scan(&jobs, &entries))
		return jobs == 2 && entries == 1
	})
	var names, strays int
	expect.NoError(t, db.QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM names),
		(SELECT count(*) FROM name_suffixes WHERE name_id NOT IN (SELECT id FROM names))`).Scan(&names, &strays))
	expect.Equal(t, "searchable names (the VM's and olga's), and suffixes of others", []int{names, strays}, []int{2, 0})
	expect.Equal(t, "what is kept", []string{olga.Job(unfinished.ID).State, olga.Job(recent.ID).State},
		[]string{"scheduled", "succeeded"})
}

func TestEachUserHasLimits(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.MaxJobs, c.MaxStreams = 4, 2 }))
	anna, marat, reboot := w.As(sim.Tenant), w.As(sim.Neighbour), userAPI+w.VMPath("web-01")+"/reboot"
	first := anna.With("Idempotency-Key", "first").Submit(reboot, runAt(time.Hour))
	expect.Contains(t, "a bulk job past the limit", anna.Post(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`).
		Expect(http.StatusTooManyRequests).Body, "4 unfinished jobs")
	for range 3 {
		anna.Submit(reboot, runAt(time.Hour))
	}
	anna.Post(reboot, "{}").Expect(http.StatusTooManyRequests)
	marat.Run(userAPI+w.VMPath("tracker-01")+"/reboot", "{}")
	anna.Decide(first.ID, "cancel")
	anna.Run(reboot, "{}")

	anna.Listen()
	second := anna.Open(http.MethodGet, "/api/v1/events", "", "")
	expect.Contains(t, "a third stream", anna.Get("/api/v1/events").Expect(http.StatusTooManyRequests).Body,
		"2 event streams")
	byPassword := harness.Stranger(t, w.URL)
	byPassword.SignInWith("legacy", sim.Tenant, sim.Password(sim.Tenant))
	byPassword.Get("/api/v1/events").Expect(http.StatusTooManyRequests)
	marat.Listen()
	expect.NoError(t, second.Body.Close())
	expect.Eventually(t, "room for another stream", func() bool {
		third := anna.Open(http.MethodGet, "/api/v1/events", "", "")
		return third.Body.Close() == nil && third.StatusCode == http.StatusOK
	})
}

func TestBytesThatAreNotTextFindNothing(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	anna.Get("/api/v1/jobs/a%00%ff").Expect(http.StatusNotFound)
	anna.With("Idempotency-Key", "\xff").Run(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	harness.Stranger(t, w.URL).PostForm("/auth/legacy", url.Values{"name": {"a\x00\xff"}, "secret": {"x"}}).
		Expect(http.StatusUnauthorized)
}

func TestADatabaseFromALaterReleaseIsRefused(t *testing.T) {
	w := harness.NewWorld(t)
	_, err := w.Database().
		ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
	expect.NoError(t, err)
	started, err := app.Start(t.Context(), w.Config)
	if err == nil {
		err = errors.Join(errors.New("it started"), started.Close())
	}
	expect.Contains(t, "the refusal", fmt.Sprint(err), "schema 999, from a later release")
}

func TestAStartWithTheKeyLostIsRefusedAndMakesNoOther(t *testing.T) {
	w := harness.NewWorld(t)
	keyFile := filepath.Join(w.Config.DataDir, "secret.key")
	expect.NoError(t, os.Rename(keyFile, keyFile+".kept"))
	_, err := app.Start(t.Context(), w.Config)
	expect.Contains(t, "the refusal", fmt.Sprint(err), "secret.key is missing", "CONSOLE_SECRET_KEY")
	_, err = os.Stat(keyFile)
	expect.Equal(t, "there is no key file", errors.Is(err, fs.ErrNotExist), true)

	expect.NoError(t, os.Rename(keyFile+".kept", keyFile))
	w.Restart()
	w.As(sim.Tenant).Get("/api/v1/jobs").Expect(http.StatusOK)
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
				expect.NoError(t, os.WriteFile(filepath.Join(config.DataDir, file), []byte(content), 0o600))
			}
			for range 2 {
				started, err := app.Start(t.Context(), config)
				expect.NoError(t, err)
				expect.NoError(t, started.Close())
			}
		})
	}
}
