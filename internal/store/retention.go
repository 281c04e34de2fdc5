package store

import (
	"context"
	"time"
)

// DropInputs forgets the inputs of jobs that ended before a time. They can no longer be retried.
func (s *Store) DropInputs(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `UPDATE jobs SET sealed = NULL WHERE seq IN (SELECT seq FROM jobs
		WHERE sealed IS NOT NULL AND updated_at < $1 AND state IN ('failed', 'cancelled') LIMIT 1000)`, before)
}

// DropEvents removes events from before a time. Jobs keep their own latest state.
func (s *Store) DropEvents(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < $1 LIMIT 1000)`, before)
}

// DropJobs removes jobs that ended before a time, with their children.
func (s *Store) DropJobs(ctx context.Context, before time.Time) error {
	// Children count towards a batch, or a hundred bulk jobs would outlast the statement's deadline.
	return s.dropAll(ctx, `WITH
		ended AS (SELECT seq, children FROM jobs
			WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled') AND updated_at < $1 LIMIT 100),
		counted AS (SELECT seq, sum(children) OVER (ORDER BY seq) - children AS earlier_children FROM ended)
		DELETE FROM jobs WHERE seq IN (SELECT seq FROM counted WHERE earlier_children < 1000)`, before)
}

// DropAudit removes audit entries from before a time.
func (s *Store) DropAudit(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 LIMIT 1000)`, before)
}

// dropAll repeats a statement that changes a few rows, so that jobs can write in between.
func (s *Store) dropAll(ctx context.Context, query string, before time.Time) error {
	for ctx.Err() == nil {
		dropped, err := s.execCounting(ctx, query, before.UnixMilli())
		if dropped == 0 || err != nil {
			return err
		}
	}
	return ctx.Err()
}
