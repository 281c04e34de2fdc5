package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"decort-console/internal/job"
	"decort-console/internal/schedule"
)

// KeptRuns is how long a schedule's history is.
const KeptRuns = 500

// DueSchedules lists the IDs of those whose time has come and that no replica has claimed, the longest due first.
func (s *Store) DueSchedules(ctx context.Context, at time.Time) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string],
		`SELECT id FROM schedules WHERE next_run <= $1 AND NOT paused AND claimed_until < $2 ORDER BY next_run`,
		at.UnixMilli(), now())
}

// ClaimSchedule makes the caller the one that may run it for a while, and reads it as it is then.
// It fails with ErrNotFound if another has the claim.
func (s *Store) ClaimSchedule(ctx context.Context, id string, while time.Duration) (one schedule.Schedule, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		claimed, err := execute(ctx, tx, `UPDATE schedules SET claimed_until = $1 WHERE id = $2 AND claimed_until < $3`,
			now()+while.Milliseconds(), id, now())
		if claimed == 0 || err != nil {
			return cmp.Or(err, ErrNotFound)
		}
		one, err = selectOne(ctx, tx, s.scanSchedule, selectSchedules+` WHERE id = $1`, id)
		return err
	})
	return one, err
}

// ReleaseSchedule ends a claim that has made no run, and keeps others off for a pause.
func (s *Store) ReleaseSchedule(ctx context.Context, id string, pause time.Duration) error {
	return s.exec(ctx, `UPDATE schedules SET claimed_until = $1 WHERE id = $2`, now()+pause.Milliseconds()-1, id)
}

// A FinishedRun is a run with what follows from it.
type FinishedRun struct {
	schedule.Run
	// Next is when the schedule runs again. It is zero for a run by hand.
	Next time.Time
	// Covered is nil if the run did not find out.
	Covered []string
}

// FinishRun records the run of a schedule as it was claimed, and ends the claim. It does nothing if another replica
// has recorded a run since, and leaves alone a next run that an edit has set.
func (s *Store) FinishRun(ctx context.Context, claimed schedule.Schedule, run FinishedRun) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		counted, err := execute(ctx, tx,
			`UPDATE schedules SET runs = runs + 1, claimed_until = 0 WHERE id = $1 AND runs = $2`,
			claimed.ID, claimed.Runs)
		if counted == 0 || err != nil {
			return err
		}
		if err := appendRun(ctx, tx, claimed, asJSON(run.Run)); err != nil {
			return err
		}
		if !run.Next.IsZero() {
			_, err = execute(ctx, tx,
				`UPDATE schedules SET next_run = $1, skip_next = FALSE WHERE id = $2 AND next_run = $3`,
				run.Next.UnixMilli(), claimed.ID, claimed.NextRun.UnixMilli())
		}
		if run.Covered == nil || err != nil {
			return err
		}
		return cover(ctx, tx, claimed.ID, run.Covered)
	})
}

func appendRun(ctx context.Context, tx *sql.Tx, to schedule.Schedule, body string) error {
	_, err := execute(ctx, tx, `INSERT INTO schedule_runs (schedule_id, number, body) VALUES ($1, $2, $3)`, to.ID,
		to.Runs+1, body)
	if err == nil {
		_, err = execute(ctx, tx, `DELETE FROM schedule_runs WHERE schedule_id = $1 AND number <= $2`, to.ID,
			to.Runs+1-KeptRuns)
	}
	return err
}

// Runs lists a schedule's latest, newest first.
func (s *Store) Runs(ctx context.Context, scheduleID string, most int) ([]schedule.Run, error) {
	return selectAll(ctx, s.readers, scanJSON[schedule.Run],
		`SELECT body FROM schedule_runs WHERE schedule_id = $1 ORDER BY number DESC LIMIT $2`, scheduleID, most)
}

// JobOfKey returns the job that an idempotency key has made, whatever the request was, or ErrNotFound.
func (s *Store) JobOfKey(ctx context.Context, owner, key string) (*job.Job, error) {
	return s.job(ctx, s.readers, `owner = $1 AND idempotency_key = $2`, owner, key)
}
