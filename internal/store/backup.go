package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"decort-console/internal/job"
)

// A copy is marked as a backup by SQLite's user_version, which is apart from the schema.

// Backup copies the SQLite database at from, which may be in use, to a new file.
func Backup(ctx context.Context, from, to string) error {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already", to)
	}
	partial := to + ".partial" // so that a copy without its mark never has the name
	defer os.Remove(partial)
	if err := createPrivate(partial); err != nil {
		return err
	}
	if err := runOn(ctx, from, `VACUUM INTO $1`, partial); err != nil {
		return err
	}
	// Sessions are left out, as one that has ended since must not come back.
	if err := runOn(ctx, partial, `PRAGMA secure_delete = 1; DELETE FROM sessions; `+unusedCredentials+`; PRAGMA user_version = 1`); err != nil {
		return err
	}
	return os.Rename(partial, to)
}

func runOn(ctx context.Context, path, statement string, args ...any) error {
	db, err := sql.Open("sqlite", sqliteAddress(path))
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement, args...)
	return errors.Join(err, db.Close())
}

// Restore applies hold to every unfinished job, if the database is a backup that is being started for the first time.
func (s *Store) Restore(ctx context.Context, hold func(*job.Job)) (held int, err error) {
	if s.postgres != nil {
		return 0, nil
	}
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if marked, err := selectOne(ctx, tx, scanOne[bool], `PRAGMA user_version`); !marked || err != nil {
			return err
		}
		c := JobFilter{States: job.Unfinished}.conditions()
		ids, err := selectAll(ctx, tx, scanOne[string], `SELECT id FROM jobs`+c.where()+` ORDER BY seq`, c.args...)
		for _, id := range ids {
			if err == nil {
				_, err = s.updateJob(ctx, tx, id, func(j *job.Job) error { hold(j); return nil })
			}
		}
		if held = len(ids); err == nil {
			_, err = execute(ctx, tx, `PRAGMA user_version = 0`)
		}
		return err
	})
	return held, err
}
