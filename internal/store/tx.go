package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"decort-console/internal/job"
)

// A Tx is a transaction in which jobs are read, changed and saved.
type Tx struct {
	// Now is the time of all that it stores.
	Now time.Time

	store *Store
	ctx   context.Context
	sql   *sql.Tx
	// stored has each job that was read, as the database has it.
	stored map[string]storedJob
}

type storedJob struct {
	state        job.State
	credentialID string
}

// ChangeJobs runs change in one transaction. If it fails, nothing is stored.
func (s *Store) ChangeJobs(ctx context.Context, now time.Time, change func(*Tx) error) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return change(&Tx{Now: now, store: s, ctx: ctx, sql: tx, stored: map[string]storedJob{}})
	})
}

func (tx *Tx) remember(j *job.Job) { tx.stored[j.ID] = storedJob{j.State, j.Credential.ID} }

// Job reads a job with its Work.
func (tx *Tx) Job(id string) (*job.Job, error) {
	j, err := tx.store.job(tx.ctx, tx.sql, `id = $1`, id)
	if err != nil {
		return nil, err
	}
	tx.remember(j)
	return j, nil
}

// Children reads up to most of a job's children that are in one of some states, in their order.
func (tx *Tx) Children(parentID string, most int, states ...job.State) ([]*job.Job, error) {
	return tx.jobs(JobFilter{ParentID: parentID, States: states}.conditions(), most)
}

// ChildrenOutOfLine reads a job's scheduled children that hold no place, in their order.
func (tx *Tx) ChildrenOutOfLine(parentID string) ([]*job.Job, error) {
	c := JobFilter{ParentID: parentID, States: []job.State{job.Scheduled}}.conditions()
	c.add("position = 0")
	return tx.jobs(c, math.MaxInt32)
}

func (tx *Tx) jobs(c *conditions, most int) ([]*job.Job, error) {
	query := `SELECT id FROM jobs` + c.where() + ` ORDER BY seq LIMIT ` + c.bind(max(most, 0))
	ids, err := selectAll(tx.ctx, tx.sql, scanOne[string], query, c.args...)
	if err != nil {
		return nil, err
	}
	jobs := make([]*job.Job, len(ids))
	for i, id := range ids {
		if jobs[i], err = tx.Job(id); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// Tally counts a job's children.
func (tx *Tx) Tally(parentID string) (job.Tally, error) {
	counts := job.Tally{}
	_, err := selectAll(tx.ctx, tx.sql, func(rows *sql.Rows) (state job.State, err error) {
		var n int
		err = rows.Scan(&state, &n)
		counts[state] = n
		return state, err
	}, `SELECT state, count(*) FROM jobs WHERE parent_id = $1 GROUP BY state`, parentID)
	return counts, err
}

// Unlease takes a running job from its worker, and keeps any other from claiming it until it is queued again.
func (tx *Tx) Unlease(id string) error {
	_, err := execute(tx.ctx, tx.sql, `UPDATE jobs SET worker = '', lease_until = $1 WHERE id = $2`,
		int64(math.MaxInt64), id)
	return err
}

// Audit records what a person did about a job.
func (tx *Tx) Audit(j *job.Job, by Actor, event AuditEvent, detail string) error {
	return audit(tx.ctx, tx.sql, AuditEntry{Actor: by, Event: event, Mode: j.Mode, Kind: j.Kind,
		ResourceID: j.ResourceID, Subject: j.Subject, Detail: detail, JobID: j.ID})
}
