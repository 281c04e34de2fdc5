package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"time"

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
	if err := runOn(ctx, partial, `PRAGMA secure_delete = 1; DELETE FROM sessions; `+unusedCredentials+
		`; PRAGMA user_version = 1`); err != nil {
		return err
	}
	return os.Rename(partial, to)
}

func runOn(ctx context.Context, path, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeout)
	defer cancel()
	db, err := sql.Open("sqlite", sqliteAddress(path))
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement, args...)
	return errors.Join(err, db.Close())
}

// HoldRestored stops every unfinished job, if the database is a backup that is being started for the first time.
func (s *Store) HoldRestored(ctx context.Context, now time.Time) (held int, err error) {
	if s.postgres != nil {
		return 0, nil
	}
	err = s.ChangeJobs(ctx, now, func(tx *Tx) error {
		marked, err := selectOne(tx.ctx, tx.sql, scanOne[bool], `PRAGMA user_version`)
		if !marked || err != nil {
			return err
		}
		unfinished, err := tx.jobs(JobFilter{States: job.Unfinished}.conditions(), math.MaxInt32)
		if err != nil {
			return err
		}
		for _, j := range unfinished {
			j.HoldRestored()
			if err := tx.Save(j); err != nil {
				return err
			}
		}
		held = len(unfinished)
		if err := tx.reportRestored(unfinished); err != nil {
			return err
		}
		// The original may have gone on with these tokens, and a refresh or a revocation from here would end its own.
		_, err = execute(tx.ctx, tx.sql, `UPDATE credentials SET revoke_for = NULL, renew_at = $1`,
			int64(math.MaxInt64))
		if err != nil {
			return err
		}
		// The original may be running them too.
		if _, err = execute(tx.ctx, tx.sql, `UPDATE schedules SET paused = TRUE`); err != nil {
			return err
		}
		_, err = execute(tx.ctx, tx.sql, `PRAGMA user_version = 0`)
		return err
	})
	return held, err
}
