package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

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
		if _, err := execute(ctx, tx,
			`INSERT INTO queue (job_id, resource, position) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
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

// RunningByPerson counts the running jobs of each job.Person. Parents do not count, as they only wait.
func (s *Store) RunningByPerson(ctx context.Context) (map[string]int, error) {
	return runningByPerson(ctx, s.readers)
}

func runningByPerson(ctx context.Context, q querier) (map[string]int, error) {
	running := map[string]int{}
	_, err := selectAll(ctx, q, func(rows *sql.Rows) (owner string, err error) {
		var n int
		err = rows.Scan(&owner, &n)
		running[job.Person(owner)] += n
		return owner, err
	}, `SELECT owner || '', count(*) FROM jobs WHERE state = 'running' AND children = 0 GROUP BY 1`)
	return running, err
}

// nextToRun finds a job whose worker has died, or else the first that nothing blocks
// and whose owner has fewer than perPerson running. locking ends each query.
func nextToRun(ctx context.Context, q querier, perPerson int, locking string) (id string, err error) {
	id, err = selectOne(ctx, q, scanOne[string],
		`SELECT id FROM jobs WHERE state = 'running' AND lease_until < $1 LIMIT 1`+locking, now())
	if !errors.Is(err, ErrNotFound) {
		return id, err
	}
	running, err := runningByPerson(ctx, q)
	if err != nil {
		return "", err
	}
	c := &conditions{}
	c.add(`state = 'queued'`)
	for person, n := range running {
		prefix := person + "@"
		if n >= perPerson {
			c.add(`(children > 0 OR substr(owner, 1, ?) <> ?)`, utf8.RuneCountInString(prefix), prefix)
		}
	}
	c.add(`NOT EXISTS (SELECT 1 FROM ` + blockers + ` WHERE mine.job_id = jobs.id)`)
	return selectOne(ctx, q, scanOne[string], `SELECT id FROM jobs`+c.where()+` ORDER BY position LIMIT 1`+locking,
		c.args...)
}

// Claim leases the next job to a worker, or returns ErrNotFound.
func (s *Store) Claim(
	ctx context.Context, at time.Time, worker string, lease time.Duration, perPerson int,
) (j *job.Job, err error) {
	// Most looks find nothing, and a reader does not hold up the writer.
	if _, err := nextToRun(ctx, s.readers, perPerson, ""); err != nil {
		return nil, err
	}
	err = s.ChangeJobs(ctx, at, func(tx *Tx) error {
		id, err := nextToRun(tx.ctx, tx.sql, perPerson, s.skipLocked())
		if err != nil {
			return err
		}
		_, err = execute(tx.ctx, tx.sql, `UPDATE jobs SET worker = $1, lease_until = $2 WHERE id = $3`,
			worker, now()+lease.Milliseconds(), id)
		if err != nil {
			return err
		}
		if j, err = tx.Job(id); err != nil {
			return err
		}
		j.Claim()
		return tx.Save(j)
	})
	return j, err
}

// RenewLeases extends the leases that a worker still has on these jobs. With no time, it gives them up.
func (s *Store) RenewLeases(ctx context.Context, worker string, ids []string, lease time.Duration) error {
	c := &conditions{}
	c.equal("worker", worker)
	oneOf(c, "id", ids)
	query := `UPDATE jobs SET lease_until = ` + c.bind(now()+lease.Milliseconds()) +
		` WHERE id IN (SELECT id FROM jobs` + c.where() + s.skipLocked() + `)`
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
	j, err := selectOne(ctx, s.readers, scanJSON[*job.Job],
		`SELECT blocker.body FROM `+blockers+` WHERE mine.job_id = $1 ORDER BY other.position LIMIT 1`, id)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return j, err
}

// resourcesInOneQuery keeps well below each database's limit on bound values.
const resourcesInOneQuery = 1000

// UnfinishedOn lists the jobs that hold a place on any of the resources, or are scheduled to change one.
// One may be listed twice. They come with their Position, and without their Work.
func (s *Store) UnfinishedOn(ctx context.Context, resources []string) (jobs []*job.Job, err error) {
	for some := range slices.Chunk(resources, resourcesInOneQuery) {
		c := &conditions{}
		oneOf(c, "resource", some)
		found, err := selectAll(ctx, s.readers, scanPlacedJob, `
			SELECT body, position FROM jobs WHERE id IN (SELECT job_id FROM queue`+c.where()+`)
			UNION ALL
			SELECT body, position FROM (SELECT body, position, kind || '/' || resource_id AS resource FROM jobs
				WHERE state = 'scheduled' AND position = 0) AS waiting`+c.where(), c.args...)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found...)
	}
	return jobs, nil
}

func scanPlacedJob(rows *sql.Rows) (*job.Job, error) {
	var j job.Job
	var body []byte
	if err := rows.Scan(&body, &j.Position); err != nil {
		return nil, err
	}
	return &j, json.Unmarshal(body, &j)
}

// Due lists the scheduled jobs whose time has come, earliest first.
func (s *Store) Due(ctx context.Context, at time.Time) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string], `SELECT id FROM jobs WHERE run_at <= $1 ORDER BY run_at, seq`,
		at.UnixMilli())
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
