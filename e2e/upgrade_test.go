package e2e

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"decort-console/internal/sim"
)

const (
	// schema1Cookie is the browser's cookie that goes with testdata/schema1.sql.
	schema1Cookie = "console_session=WEMDPEVHCVPS6K3FVYNCAU57KC"
	// dumpsSSOKey is the key with which the simulated SSO signed the tokens in every dump.
	dumpsSSOKey = "a8356f2e525851162ebda8d7be5ae120ec7e6c9085298a2a91351f6adb97062b827dd92e0ccd09fe12531ad2fa02e9b2"
	century     = 100 * 365 * 24 * time.Hour
)

// dumpsCloudDir is a StateDir for a simulator that knows the dumps' tokens.
func dumpsCloudDir(t *testing.T) string {
	dir := t.TempDir()
	key, err := hex.DecodeString(dumpsSSOKey)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "sso.key"), key, 0o600))
	return dir
}

// loadDump makes a database from an SQL dump, for the console's next start.
func (w *world) loadDump(file string) {
	dump, err := os.ReadFile(file)
	must(w.t, err)
	w.config.DataDir, w.config.SecretKey = w.t.TempDir(), testKey
	if w.config.Postgres != "" {
		w.config.Postgres = newPostgresDatabase(w.t)
	}
	w.config.Timing.Keep, w.config.Timing.Late = century, century // so that the dump's age does not matter
	_, err = w.database().ExecContext(w.t.Context(), string(dump))
	must(w.t, err)
}

func schemaOf(t *testing.T, db *sql.DB) (schema string) {
	must(t, db.QueryRowContext(t.Context(), `SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema WHERE tbl_name != 'goose_db_version'`).Scan(&schema))
	return schema
}

func TestADatabaseFromTheFirstSchemaOpensWhole(t *testing.T) {
	cloudDir := dumpsCloudDir(t)
	w := newWorld(t, func(s *setup) { s.sim.StateDir = cloudDir })
	w.sim.With(func(c *sim.Cloud) { c.VM("web-01").TechStatus = "STOPPED" })
	w.sim.ExpireTokens()
	fresh := schemaOf(t, w.database())

	w.loadDump("testdata/schema1.sql")
	w.restart()
	equal(t, "the schema", schemaOf(t, w.database()), fresh)
	anna := stranger(t, w.url).with("Cookie", schema1Cookie)
	jobs := decode[listOf[job]](anna.get("/api/v1/jobs").expect(http.StatusOK)).Items
	if len(jobs) != 5 {
		t.Fatalf("%d jobs, want 5", len(jobs))
	}
	queued, failed, first := jobs[0], jobs[2], jobs[4]

	anna.await(queued.ID, "succeeded")
	equal(t, "writes of the unfinished jobs", w.writes(), []string{"compute/resize", "compute/start", "compute/update"})
	equal(t, "their VM", fmt.Sprint(w.vm("витрина-01").CPU, " ", w.vm("витрина-01").TechStatus), "1 STARTED")
	var outcomes []string
	for _, j := range jobs {
		anna.get("/jobs/" + j.ID).expect(http.StatusOK)
		outcomes = append(outcomes, j.Title+" "+j.Subject+" "+anna.job(j.ID).State)
	}
	equal(t, "jobs", outcomes, []string{"Rename web-01 succeeded", "Resize web-01 succeeded", "Pause web-02 failed", "Pause web-02 succeeded", "Reboot web-01 succeeded"})

	type entry struct{ Person, Event, Name, Detail string }
	const by = "anna@decs3o"
	equal(t, "the audit log", decode[listOf[entry]](w.as(sim.Admin).get(adminAPI+"/audit").expect(http.StatusOK)).Items, []entry{
		{by, "job", "web-01", "rename"}, {by, "job", "web-01", "resize"}, {by, "job", "web-02", "pause"}, {by, "job", "web-02", "pause"},
		{by, "reveal", "web-01", "password"}, {by, "job", "web-01", "reboot"}, {by, "sign_in", "", "decs3o"},
	})

	equal(t, "a repeated submit", anna.with("Idempotency-Key", "nightly").submit(userAPI+w.vmPath("витрина-01")+"/reboot", "{}").ID, first.ID)
	contains(t, "the failure", failed.Error.Message, "It is paused")
	anna.decide(failed.ID, "retry")
	anna.await(failed.ID, "succeeded")
	equal(t, "power after the retry", w.vm("web-02").TechStatus, "PAUSED")
}
