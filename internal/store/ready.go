package store

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// writeCheckInterval keeps those who ask about readiness, who need not sign in, from loading the disk.
	writeCheckInterval = time.Second
	// roomToRecover must fit before a disk that was full counts as having room. A few bytes often fit on a full one.
	roomToRecover = 256 << 10
)

// A writeCheck is what is known of whether the database takes writes.
type writeCheck struct {
	// full is set by any write that finds the disk full, and cleared by a check that passes.
	full atomic.Bool

	mu  sync.Mutex
	at  time.Time
	err error
}

// Ready reports whether the database answers and takes writes.
func (s *Store) Ready(ctx context.Context) error {
	_, err := selectOne(ctx, s.readers, scanOne[int], `SELECT count(*) FROM key_check`)
	if err != nil {
		return err
	}
	check := &s.writeCheck
	check.mu.Lock()
	defer check.mu.Unlock()
	if time.Since(check.at) >= writeCheckInterval {
		check.err = s.checkWrite(context.WithoutCancel(ctx)) // others are given this answer too
		check.at = time.Now()
	}
	if check.err == nil && check.full.Load() {
		return ErrFull
	}
	return check.err
}

func (s *Store) checkWrite(ctx context.Context) (err error) {
	const update = `UPDATE write_check SET filler = $1`
	filler := make([]byte, 16)
	if s.writeCheck.full.Load() {
		filler = make([]byte, roomToRecover)
	}
	rand.Read(filler) // so that the database can neither compress it nor skip the write
	if s.postgres == nil {
		err = s.exec(ctx, update, filler)
	} else {
		// Outside the order of writes, so that one replica's long transaction does not make the others look unready.
		_, err = execute(ctx, s.readers, update, filler)
	}
	if err == nil || errors.Is(err, ErrFull) {
		s.writeCheck.full.Store(err != nil)
	}
	return err
}
