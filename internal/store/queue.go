package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"decort-console/internal/job"
)

// placeInQueue makes the queue's rows agree with the job. One that joins takes its event's ID as
// its position, which puts it behind all that came before.
func placeInQueue(ctx context.Context, tx *sql.Tx, j *job.Job, eventID int64) error {
	if !j.HoldsPlace() {
		j.Position = 0
		_, err := execute(ctx, tx, `DELETE FROM queue WHERE job_id = $1`, j.ID)
		return err
	}
	if j.Position == 0 {
		j.Position = eventID
	}
	for _, resource := range j.Resources {
		if _, err := execute(ctx, tx, `INSERT INTO queue (job_id, resource, position) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			j.ID, resource, j.Position); err != nil {
			return err
		}
	}
	return nil
}

// blockers joins each of a job's resources ("mine") to the jobs that go first on it ("blocker"): those that
// stand before it, and any that has it now, as a job can come by a resource after it has joined the queue.
const blockers = `queue mine
	JOIN queue other ON other.resource = mine.resource AND other.job_id <> mine.job_id
	JOIN jobs blocker ON blocker.id = other.job_id AND (other.position < mine.position OR blocker.state = 'running')`

// claimable finds the next job to run: one whose worker has died, or else the first that
// nothing blocks and whose owner has fewer than $2 running. Parents do not count, or they could crowd out their own children.
const claimable = `SELECT id FROM jobs
	WHERE state = 'running' AND lease_until < $1
	   OR state = 'queued'
	      AND owner NOT IN (SELECT owner FROM jobs WHERE state = 'running' AND children = 0 GROUP BY owner HAVING count(*) >= $2)
	      AND NOT EXISTS (SELECT 1 FROM ` + blockers + ` WHERE mine.job_id = jobs.id)
	ORDER BY state DESC, position LIMIT 1`

// Claim leases the next job to a worker, or returns ErrNotFound.
func (s *Store) Claim(ctx context.Context, worker string, lease time.Duration, perOwner int) (j *job.Job, err error) {
	// Most looks find nothing, and a reader does not hold up the writer.
	if _, err := selectOne(ctx, s.readers, scanOne[string], claimable, now(), perOwner); err != nil {
		return nil, err
	}
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		id, err := selectOne(ctx, tx, scanOne[string], claimable+s.skipLocked(), now(), perOwner)
		if err != nil {
			return err
		}
		if _, err := execute(ctx, tx, `UPDATE jobs SET worker = $1, lease_until = $2 WHERE id = $3`, worker, now()+lease.Milliseconds(), id); err != nil {
			return err
		}
		j, err = s.updateJob(ctx, tx, id, func(j *job.Job) error {
			j.State, j.Epoch = job.Running, j.Epoch+1
			return nil
		})
		return err
	})
	return j, err
}

// RenewLeases extends the leases that a worker still has on these jobs. With no time, it gives them up.
func (s *Store) RenewLeases(ctx context.Context, worker string, ids []string, lease time.Duration) error {
	c := &conditions{}
	c.equal("worker", worker)
	oneOf(c, "id", ids)
	query := `UPDATE jobs SET lease_until = ` + c.bind(now()+lease.Milliseconds()) + ` WHERE id IN (SELECT id FROM jobs` + c.where() + s.skipLocked() + `)`
	ctx = context.WithoutCancel(ctx)
	if s.postgres == nil {
		return s.exec(ctx, query, c.args...)
	}
	// Outside the order of writes, so that a stalled replica cannot make the others' leases run out.
	_, err := execute(ctx, s.readers, query, c.args...)
	return err
}

// Blocker returns the first job that a queued job waits for, or nil.
func (s *Store) Blocker(ctx context.Context, id string) (*job.Job, error) {
	j, err := selectOne(ctx, s.readers, scanJobBody, `SELECT blocker.body FROM `+blockers+` WHERE mine.job_id = $1 ORDER BY other.position LIMIT 1`, id)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return j, err
}

// Busy reports whether any job holds a place on a resource.
func (s *Store) Busy(ctx context.Context, resource string) (bool, error) {
	return selectOne(ctx, s.readers, scanOne[bool], `SELECT EXISTS (SELECT 1 FROM queue WHERE resource = $1)`, resource)
}

// Due lists the scheduled jobs whose time has come, earliest first.
func (s *Store) Due(ctx context.Context) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string], `SELECT id FROM jobs WHERE run_at <= $1 ORDER BY run_at, seq`, now())
}

// A Backlog is the jobs in one state.
type Backlog struct {
	State job.State
	Jobs  int
	// Since is when the one that has been so for longest last changed.
	Since time.Time
}

// Backlogs counts the unfinished jobs. A state that has none is left out.
func (s *Store) Backlogs(ctx context.Context) ([]Backlog, error) {
	c := JobFilter{States: job.Unfinished}.conditions()
	return selectAll(ctx, s.readers, func(rows *sql.Rows) (b Backlog, err error) {
		var since int64
		err = rows.Scan(&b.State, &b.Jobs, &since)
		b.Since = time.UnixMilli(since)
		return b, err
	}, `SELECT state, count(*), min(updated_at) FROM jobs`+c.where()+` GROUP BY state`, c.args...)
}
