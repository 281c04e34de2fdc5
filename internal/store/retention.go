package store

import (
	"context"
	"time"

	"decort-console/internal/job"
)

// DropInputs forgets the inputs of jobs that ended before a time. They can no longer be retried.
func (s *Store) DropInputs(ctx context.Context, before time.Time) error {
	return s.exec(ctx, `UPDATE jobs SET sealed = NULL WHERE sealed IS NOT NULL AND updated_at < $1 AND state IN ($2, $3)`,
		before.UnixMilli(), job.Failed, job.Cancelled)
}

// DropEvents removes events from before a time. Jobs keep their own latest state.
func (s *Store) DropEvents(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < $1 LIMIT 1000)`, before)
}

// DropJobs removes jobs that ended before a time, with their children.
func (s *Store) DropJobs(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM jobs WHERE seq IN (SELECT seq FROM jobs
		WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled') AND updated_at < $1 LIMIT 100)`, before)
}

// DropAudit removes audit entries from before a time.
func (s *Store) DropAudit(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 LIMIT 1000)`, before)
}

// dropAll repeats a delete of a few rows, so that jobs can write in between.
func (s *Store) dropAll(ctx context.Context, query string, before time.Time) error {
	for ctx.Err() == nil {
		if dropped, err := s.execCounting(ctx, query, before.UnixMilli()); dropped == 0 || err != nil {
			return err
		}
	}
	return ctx.Err()
}
