package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"decort-console/internal/job"
)

const (
	eventChannel = "console_events"
	// migrationLock is any number that other programs in the database do not use.
	migrationLock = 0x6465636f7274
	// stalledWriter is how long the server lets a paused replica hold the others up.
	stalledWriter = "3s"
	listenCheck   = 5 * time.Second
	listenPause   = 500 * time.Millisecond
)

// OpenPostgres connects to a database that any number of replicas may share.
func OpenPostgres(ctx context.Context, address, secretKey string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("this is not a usable PostgreSQL URL") // the driver's words may quote the password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = callTimeout
	}
	config.RuntimeParams["idle_in_transaction_session_timeout"] = stalledWriter
	config.RuntimeParams["default_transaction_isolation"] = "read committed" // so that a writer sees what it waited for
	s := &Store{postgres: config, writer: stdlib.OpenDB(*config), readers: stdlib.OpenDB(*config)}
	s.writer.SetMaxOpenConns(1)
	s.readers.SetMaxOpenConns(8)
	s.readers.SetMaxIdleConns(8)
	if err := s.prepareAlone(ctx, secretKey); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// prepareAlone makes replicas that start together take turns. The lock ends with its connection.
func (s *Store) prepareAlone(ctx context.Context, secretKey string) error {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, s.postgres)
	if err != nil {
		return errors.New(strings.Join(strings.Fields(err.Error()), " ")) // one line for each address tried
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return s.prepare(ctx, goose.DialectPostgres, "postgres", secretKey)
}

// awaitOtherReplicas takes the lock by which one transaction writes at a time. It may wait longer than a statement may.
func (s *Store) awaitOtherReplicas(ctx context.Context, tx *sql.Tx) error {
	if s.postgres == nil {
		return nil
	}
	_, err := tx.ExecContext(ctx, `SELECT 1 FROM write_order FOR UPDATE`)
	return classify(err)
}

// skipLocked ends a query that takes rows for this transaction alone, and passes over those that another has.
func (s *Store) skipLocked() string {
	if s.postgres == nil {
		return ""
	}
	return ` FOR UPDATE SKIP LOCKED`
}

// notify tells every replica of a job's event, once the transaction commits.
func (s *Store) notify(ctx context.Context, tx *sql.Tx, j *job.Job) error {
	if s.postgres == nil {
		return nil
	}
	_, err := execute(ctx, tx, `SELECT pg_notify($1, $2)`, eventChannel, string(j.State)+" "+j.Owner)
	return err
}

// Listen calls heard for each event of any replica until ctx ends. After each connect it calls
// it with no owner, as events may have been missed. With SQLite there is no other replica.
func (s *Store) Listen(ctx context.Context, heard func(owner string, state job.State)) {
	for s.postgres != nil && ctx.Err() == nil {
		s.listenOnce(ctx, heard)
		select {
		case <-ctx.Done():
		case <-time.After(listenPause):
		}
	}
}

// listenOnce returns when its connection fails. Queries report that trouble too, and streams poll meanwhile.
func (s *Store) listenOnce(ctx context.Context, heard func(string, job.State)) {
	conn, err := pgx.ConnectConfig(ctx, s.postgres)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	starting, stop := context.WithTimeout(ctx, callTimeout)
	_, err = conn.Exec(starting, `LISTEN `+eventChannel)
	stop()
	if err == nil {
		heard("", "")
	}
	for err == nil {
		var news *pgconn.Notification
		waiting, stop := context.WithTimeout(ctx, listenCheck)
		news, err = conn.WaitForNotification(waiting)
		stop()
		if err == nil {
			state, owner, _ := strings.Cut(news.Payload, " ")
			heard(owner, job.State(state))
		} else if pgconn.Timeout(err) { // a connection that the network has dropped is just as quiet
			pinging, stop := context.WithTimeout(ctx, callTimeout)
			err = conn.Ping(pinging)
			stop()
		}
	}
}

func postgresFull(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "53100"
}

// postgresAway is true of a connection that could not be made, broke, or was ended by the server.
func postgresAway(err error) bool {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.SeverityUnlocalized == "FATAL" || failure.SeverityUnlocalized == "PANIC"
	}
	return errors.As(err, new(*pgconn.ConnectError)) || errors.As(err, new(net.Error)) || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn)
}
