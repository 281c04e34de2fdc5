package harness

import (
	"database/sql"
	"os"
	"time"

	"decort-console/e2e/expect"
)

// Database opens the console's own database, behind its back.
func (w *World) Database() *sql.DB {
	driver, address := "sqlite", w.Config.SQLiteFile()+"?_pragma=busy_timeout(10000)"
	if w.Config.Postgres != "" {
		driver, address = "pgx", w.Config.Postgres
	}
	db, err := sql.Open(driver, address)
	expect.NoError(w.T, err)
	w.T.Cleanup(func() { expect.NoError(w.T, db.Close()) })
	return db
}

// MoveDueTimes changes when the scheduled jobs fall due, behind the console's back.
func (w *World) MoveDueTimes(to time.Time) {
	_, err := w.Database().ExecContext(w.T.Context(),
		`UPDATE jobs SET run_at = $1 WHERE run_at IS NOT NULL`, to.UnixMilli())
	expect.NoError(w.T, err)
}

// Century is a time that no test waits out.
const Century = 100 * 365 * 24 * time.Hour

// LoadDump makes a database from an SQL dump, for the console's next start.
func (w *World) LoadDump(file string) {
	dump, err := os.ReadFile(file)
	expect.NoError(w.T, err)
	w.Config.DataDir, w.Config.SecretKey = w.T.TempDir(), SecretKey
	if w.Config.Postgres != "" {
		w.Config.Postgres = NewPostgresDatabase(w.T)
	}
	w.Config.Timing.Keep, w.Config.Timing.Late = Century, Century // so that the dump's age does not matter
	_, err = w.Database().ExecContext(w.T.Context(), string(dump))
	expect.NoError(w.T, err)
}
