// Package store keeps sessions, credentials, jobs, events and the audit log in SQLite or PostgreSQL.
//
// On both, one transaction writes at a time.
// So events commit in the order of their IDs, and a claim sees every earlier
// one.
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

// No call waits for ever on a database that has gone silent. One that runs out of time fails with ErrAway.
const (
	// callTimeout bounds a statement with its wait for a connection, a commit, and a rollback.
	callTimeout = 5 * time.Second
	// turnTimeout bounds a transaction's wait for those before it.
	turnTimeout = 15 * time.Second
	// transactionTimeout bounds a transaction's statements together. A bulk job is stored by thousands.
	transactionTimeout = time.Minute
	// migrationTimeout allows for indexing a long history.
	migrationTimeout = time.Hour
)

// A Store is the console's database.
type Store struct {
	// Writes queue for the writer's one connection instead of for the database's lock.
	writer, readers *sql.DB
	sealer          sealer
	// postgres is nil for SQLite.
	postgres   *pgx.ConnConfig
	writeCheck writeCheck
}

// prepare brings the schema up to date and checks the key.
func (s *Store) prepare(ctx context.Context, dialect goose.Dialect, folder, secretKey string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeout)
	defer cancel()
	s.sealer, err = newSealer(secretKey)
	if err != nil {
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
		return fmt.Errorf("the database has schema %d, from a later release; this one knows schemas up to %d",
			current, latest)
	}
	if _, err = provider.Up(ctx); err != nil {
		return err
	}
	return s.checkKey(ctx)
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// write runs f in a transaction. The caller's leaving does not cut it short, which would put the commit in doubt.
func (s *Store) write(ctx context.Context, f func(context.Context, *sql.Tx) error) (err error) {
	// A transaction has one context from begin to commit, so a timer gives each stage its own limit.
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	deadline := time.AfterFunc(turnTimeout, func() { cancel(context.DeadlineExceeded) })
	defer deadline.Stop()
	defer func() {
		err = awayIfOverdue(ctx, err)
		if errors.Is(err, ErrFull) {
			s.writeCheck.full.Store(true)
		}
	}()

	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return classify(err)
	}
	err = s.awaitOtherReplicas(ctx, tx)
	if err == nil {
		deadline.Reset(transactionTimeout)
		err = f(ctx, tx)
	}
	deadline.Reset(callTimeout)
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
	case sqliteBusy(err) || postgresAway(err):
		return fmt.Errorf("%w: %w", ErrAway, err)
	}
	return err
}

// awayIfOverdue gives ErrAway for a call that failed once its time was up, however the driver words that.
func awayIfOverdue(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ErrAway) || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrAway, context.DeadlineExceeded)
}
