package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestACallThatRunsOutOfTimeFailsAsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := reopen(t, filepath.Join(t.TempDir(), "console.db"))
		expectAway := func(what string, after time.Duration, call func() error) {
			began := time.Now()
			err := call()
			if !errors.Is(err, ErrAway) || time.Since(began) != after {
				t.Errorf("%s: %v after %s, want ErrAway after %s", what, err, time.Since(began), after)
			}
		}
		expectAway("a transaction that never ends", transactionTimeout, func() error {
			return s.write(t.Context(), func(ctx context.Context, _ *sql.Tx) error {
				<-ctx.Done()
				return nil
			})
		})

		s.readers.SetMaxOpenConns(1)
		for _, pool := range []*sql.DB{s.readers, s.writer} {
			taken, err := pool.Conn(t.Context())
			noError(t, err)
			defer taken.Close()
		}
		expectAway("a read with no connection free", callTimeout, func() error { return s.Ready(t.Context()) })
		expectAway("a write whose turn never comes", turnTimeout,
			func() error { return s.Audit(t.Context(), AuditEntry{}) })
	})
}
