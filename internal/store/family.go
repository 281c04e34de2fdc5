package store

import (
	"context"
	"database/sql"

	"decort-console/internal/job"
)

// A Tally counts a parent's children by state.
type Tally map[job.State]int

// Active is the number of children that have been started and have not ended.
func (t Tally) Active() int {
	return t[job.Queued] + t[job.Running] + t[job.NeedsSignIn] + t[job.NeedsAttention]
}

// Tally counts a job's children.
func (s *Store) Tally(ctx context.Context, parentID string) (Tally, error) {
	return tally(ctx, s.readers, parentID)
}

func tally(ctx context.Context, q querier, parentID string) (Tally, error) {
	counts := Tally{}
	_, err := selectAll(ctx, q, func(rows *sql.Rows) (state job.State, err error) {
		var n int
		err = rows.Scan(&state, &n)
		counts[state] = n
		return state, err
	}, `SELECT state, count(*) FROM jobs WHERE parent_id = $1 GROUP BY state`, parentID)
	return counts, err
}

// A Family is a parent's children within one of its transactions.
type Family struct {
	store    *Store
	ctx      context.Context
	tx       *sql.Tx
	parentID string
}

// UpdateFamily is UpdateJob for a change that takes in the job's children too.
func (s *Store) UpdateFamily(ctx context.Context, id string, change func(*job.Job, Family) error) (j *job.Job, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		j, err = s.updateFamily(ctx, tx, id, change)
		return err
	})
	return j, err
}

func (s *Store) updateFamily(ctx context.Context, tx *sql.Tx, id string, change func(*job.Job, Family) error) (*job.Job, error) {
	return s.updateJob(ctx, tx, id, func(j *job.Job) error { return change(j, Family{s, ctx, tx, id}) })
}

// Tally counts the children as the transaction sees them.
func (f Family) Tally() (Tally, error) { return tally(f.ctx, f.tx, f.parentID) }

// Change applies change to the first children in a state, up to most of them.
func (f Family) Change(state job.State, most int, change func(*job.Job)) error {
	ids, err := selectAll(f.ctx, f.tx, scanOne[string], `SELECT id FROM jobs WHERE parent_id = $1 AND state = $2 ORDER BY seq LIMIT $3`,
		f.parentID, state, max(most, 0))
	for _, id := range ids {
		if err == nil {
			_, err = f.store.updateJob(f.ctx, f.tx, id, func(j *job.Job) error { change(j); return nil })
		}
	}
	return err
}
