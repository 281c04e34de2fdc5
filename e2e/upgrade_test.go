package e2e

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	// schema1Cookie is the browser's cookie that goes with testdata/schema1.sql.
	schema1Cookie = "console_session=WEMDPEVHCVPS6K3FVYNCAU57KC"
	// dumpsSSOKey is the key with which the simulated SSO signed the tokens in every dump.
	dumpsSSOKey = "a8356f2e525851162ebda8d7be5ae120ec7e6c9085298a2a91351f6adb97062b827dd92e0ccd09fe12531ad2fa02e9b2"
)

// dumpsCloudDir is a StateDir for a simulator that knows the dumps' tokens.
func dumpsCloudDir(t *testing.T) string {
	dir := t.TempDir()
	key, err := hex.DecodeString(dumpsSSOKey)
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "sso.key"), key, 0o600))
	return dir
}

func schemaOf(t *testing.T, db *sql.DB) (schema string) {
	expect.NoError(t,
		db.QueryRowContext(t.Context(),
			`SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema WHERE tbl_name != 'goose_db_version'`).
			Scan(&schema))
	return schema
}

func TestADatabaseFromTheFirstSchemaOpensWhole(t *testing.T) {
	cloudDir := dumpsCloudDir(t)
	w := harness.NewWorld(t, func(s *harness.Setup) { s.Sim.StateDir = cloudDir })
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").TechStatus = "STOPPED" })
	w.Sim.ExpireTokens()
	fresh := schemaOf(t, w.Database())

	w.LoadDump("testdata/schema1.sql")
	w.Restart()
	expect.Equal(t, "the schema", schemaOf(t, w.Database()), fresh)
	anna := harness.Stranger(t, w.URL).With("Cookie", schema1Cookie)
	jobs := harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs").Expect(http.StatusOK)).Items
	if len(jobs) != 5 {
		t.Fatalf("%d jobs, want 5", len(jobs))
	}
	queued, failed, first := jobs[0], jobs[2], jobs[4]

	anna.Await(queued.ID, "succeeded")
	expect.Equal(t, "writes of the unfinished jobs", w.Writes(),
		[]string{"compute/resize", "compute/start", "compute/update"})
	expect.Equal(t, "their VM", fmt.Sprint(w.VM("витрина-01").CPU, " ", w.VM("витрина-01").TechStatus), "1 STARTED")
	var outcomes []string
	for _, j := range jobs {
		anna.Get("/jobs/" + j.ID).Expect(http.StatusOK)
		outcomes = append(outcomes, j.Title+" "+j.Subject+" "+anna.Job(j.ID).State)
	}
	expect.Equal(t, "jobs", outcomes, []string{"Rename web-01 succeeded", "Resize web-01 succeeded",
		"Pause web-02 failed", "Pause web-02 succeeded", "Reboot web-01 succeeded"})

	type entry struct{ Person, Event, Name, Detail string }
	const by = "anna@decs3o"
	expect.Equal(t, "the audit log", harness.Decode[harness.List[entry]](w.As(sim.Admin).Get(adminAPI+"/audit").
		Expect(http.StatusOK)).Items, []entry{
		{by, "job", "web-01", "rename"}, {by, "job", "web-01", "resize"}, {by, "job", "web-02", "pause"},
		{by, "job", "web-02", "pause"},
		{by, "reveal", "web-01", "password"}, {by, "job", "web-01", "reboot"}, {by, "sign_in", "", "decs3o"},
	})

	expect.Equal(t, "a repeated submit", anna.With("Idempotency-Key", "nightly").
		Submit(userAPI+w.VMPath("витрина-01")+"/reboot", "{}").ID, first.ID)
	expect.Contains(t, "the failure", failed.Error.Message, "It is paused")
	anna.Decide(failed.ID, "retry")
	anna.Await(failed.ID, "succeeded")
	expect.Equal(t, "power after the retry", w.VM("web-02").TechStatus, "PAUSED")
}
