package store

import (
	"context"
	"database/sql"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"decort-console/migrations"
)

// openFilled opens a database that got its rows before it had the tables of
// names. Each name has one job and one audit entry.
func openFilled(t *testing.T, rows int) (s *Store, path string) {
	path = filepath.Join(t.TempDir(), "console.db")
	db, err := sql.Open("sqlite", sqliteAddress(path))
	noError(t, err)
	files, err := fs.Sub(migrations.Files, "sqlite")
	noError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	noError(t, err)
	_, err = provider.UpTo(t.Context(), 4)
	noError(t, err)
	_, err = db.ExecContext(t.Context(),
		`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
		INSERT INTO jobs (id, owner, children, request_digest, kind, resource_id, subject, state, body, updated_at)
		SELECT 'job' || n, 'anna', n % 30, '', 'vms', '', 'vm-' || n || '.', 'succeeded', '{"action": "stop"}', n
		FROM numbers`, rows)
	noError(t, err)
	_, err = db.ExecContext(t.Context(), `INSERT INTO audit
		(at, actor, address, event, mode, kind, resource_id, subject, subject_lower, detail, job_id)
		SELECT seq, 'Anna', '', 'job', 'user', kind, '', subject, subject, '', id FROM jobs`)
	noError(t, err)
	noError(t, db.Close())
	return reopen(t, path), path
}

func reopen(t *testing.T, path string) *Store {
	s, err := OpenSQLite(t.Context(), path, "a key")
	noError(t, err)
	t.Cleanup(func() { noError(t, s.Close()) })
	return s
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFound(t *testing.T, s *Store, text string, wantJobs, wantEntries int) {
	t.Helper()
	jobs, err := s.Jobs(t.Context(), JobFilter{Text: text}, 50, 0)
	noError(t, err)
	entries, err := s.AuditLog(t.Context(), AuditFilter{Text: text}, 50, 0)
	noError(t, err)
	if len(jobs) != wantJobs || len(entries) != wantEntries {
		t.Errorf("%q finds %d jobs and %d entries, want %d and %d", text, len(jobs), len(entries),
			wantJobs, wantEntries)
	}
}

func TestOnlyARareTextIsLookedUp(t *testing.T) {
	s, _ := openFilled(t, 1500)
	for text, want := range map[string]string{"vm": "", "1": "", "vm-7.": "jobs_subject", "nothing": "jobs_subject"} {
		chosen, _, err := s.chooseTerm(t.Context(), JobFilter{Text: text}.search(), 50)
		noError(t, err)
		if chosen.index != want {
			t.Errorf("%q is found by the index %q, want %q", text, chosen.index, want)
		}
	}
}

func TestEarlierRowsAreFoundAfterAnUpgradeAndInABackup(t *testing.T) {
	s, path := openFilled(t, 1500)
	expectFound(t, s, "M-7.", 1, 1)
	noError(t, Backup(t.Context(), path, path+".copy"))
	expectFound(t, reopen(t, path+".copy"), "M-7.", 1, 1)
}

func TestANameIsKeptUntilItsLastRowGoes(t *testing.T) {
	s, _ := openFilled(t, 1500)
	noError(t, s.DropJobs(t.Context(), time.UnixMilli(300)))
	expectFound(t, s, "vm-299.", 0, 1)
	expectFound(t, s, "vm-300.", 1, 1)
	noError(t, s.exec(t.Context(), `UPDATE jobs SET subject = 'renamed' WHERE id = 'job300'`))
	expectFound(t, s, "named", 1, 0)

	for _, drop := range []func(context.Context, time.Time) error{s.DropAudit, s.DropJobs} {
		noError(t, drop(t.Context(), time.Now()))
	}
	left, err := selectOne(t.Context(), s.readers, scanOne[int],
		`SELECT (SELECT count(*) FROM names) + count(*) FROM name_suffixes`)
	noError(t, err)
	if left != 0 {
		t.Errorf("%d names and suffixes are left", left)
	}
}

func TestEarlierJobsHaveTheirActionAndOutcomeAfterAnUpgrade(t *testing.T) {
	s, _ := openFilled(t, 3)
	stops, err := s.CountJobs(t.Context(), JobFilter{Action: "vms/stop"}, 50)
	noError(t, err)
	entries, err := s.AuditLog(t.Context(), AuditFilter{}, 1, 0)
	noError(t, err)
	if stops != 3 || entries[0].Outcome != Succeeded {
		t.Errorf("%d jobs are stops and the last entry has the outcome %q, want 3 and %q",
			stops, entries[0].Outcome, Succeeded)
	}
}
