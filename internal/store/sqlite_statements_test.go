package store

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestAKeptStatementGivesWhatANewOneWould(t *testing.T) {
	ctx := t.Context()
	db, err := openReusing(sqliteAddress(filepath.Join(t.TempDir(), "test.db")))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing is to be kept
	run := func(query string, args ...any) {
		t.Helper()
		if _, err := execute(ctx, tx, query, args...); err != nil {
			t.Fatal(err)
		}
	}
	check := func(what string, scan func(*sql.Rows) (int, error), query string, arg int, want ...int) {
		t.Helper()
		if got, err := selectAll(ctx, tx, scan, query, arg); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and %v, want %v", what, got, err, want)
		}
	}
	const insert, above = `INSERT INTO numbers (n) VALUES ($1)`, `SELECT n FROM numbers WHERE n > $1 ORDER BY n`
	run(`CREATE TABLE numbers (n INTEGER PRIMARY KEY)`)
	run(insert, 1)
	run(insert, 2)
	if _, err := execute(ctx, tx, insert, 2); err == nil {
		t.Error("a second 2 was stored")
	}
	run(insert, 3)
	check("after a failure", scanOne[int], above, 0, 1, 2, 3)
	check("with another value", scanOne[int], above, 2, 3)

	check("while it runs itself", func(rows *sql.Rows) (int, error) {
		check("inside itself", scanOne[int], above, 1, 2, 3)
		return scanOne[int](rows)
	}, above, 0, 1, 2, 3)

	run(`ALTER TABLE numbers ADD COLUMN word TEXT`)
	check("after a change of the schema", scanOne[int], above, 1, 2, 3)
	for i := range 2 * keptStatements {
		check("among many", scanOne[int], fmt.Sprintf(`SELECT $1 + %d`, i), 1, i+1)
	}
	check("after many", scanOne[int], above, 2, 3)
}
