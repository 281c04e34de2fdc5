// Package store keeps sessions, credentials, jobs, events and the audit log in SQLite or PostgreSQL.
//
// On both, one transaction writes at a time. So events commit in the order of their IDs, and a claim sees every earlier one.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"decort-console/migrations"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	// ErrFull and ErrAway are the database's own troubles, which may pass.
	ErrFull = errors.New("the database's disk is full")
	ErrAway = errors.New("the database does not answer")
)

// writeTimeout frees the writer from a connection that has gone silent.
const writeTimeout = time.Minute

// A Store is the console's database.
type Store struct {
	// Writes queue for the writer's one connection instead of for the database's lock.
	writer, readers *sql.DB
	sealer          sealer
	// postgres is nil for SQLite.
	postgres *pgx.ConnConfig
}

// prepare brings the schema up to date and checks the key.
func (s *Store) prepare(ctx context.Context, dialect goose.Dialect, folder, secretKey string) (err error) {
	if s.sealer, err = newSealer(secretKey); err != nil {
		return err
	}
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writer, files)
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > latest {
		return fmt.Errorf("the database has schema %d, from a later release; this one knows schemas up to %d", current, latest)
	}
	if _, err = provider.Up(ctx); err != nil {
		return err
	}
	return s.checkKey(ctx)
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := selectOne(ctx, s.readers, scanOne[int], `SELECT count(*) FROM key_check`)
	return err
}

// write runs f in a transaction. The caller's leaving does not cut it short, which would put the commit in doubt.
func (s *Store) write(ctx context.Context, f func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return classify(err)
	}
	if s.postgres != nil {
		_, err = execute(ctx, tx, `SELECT 1 FROM write_order FOR UPDATE`)
	}
	if err == nil {
		err = f(ctx, tx)
	}
	if err != nil {
		_ = tx.Rollback() // err says what went wrong
		return err
	}
	return classify(tx.Commit())
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.execCounting(ctx, query, args...)
	return err
}

func (s *Store) execCounting(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		changed, err = execute(ctx, tx, query, args...)
		return err
	})
	return changed, err
}

// classify marks a driver's error as ErrFull or ErrAway, if it is one of those.
func classify(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case sqliteFull(err) || postgresFull(err):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case postgresAway(err):
		return fmt.Errorf("%w: %w", ErrAway, err)
	}
	return err
}
