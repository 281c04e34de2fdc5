package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"decort-console/internal/job"
)

// Why a job is not stored.
var (
	ErrKeyReused   = errors.New("the idempotency key was used for another request")
	ErrTooManyJobs = errors.New("the owner has too many unfinished jobs")
)

// CreateJob stores a job and its children, each with its first event and its audit entry. If the owner has
// already used the key for the same request, it returns that job instead. An owner may have most unfinished jobs.
func (s *Store) CreateJob(ctx context.Context, j *job.Job, children []*job.Job, key string, by Actor, most int) (*job.Job, error) {
	err := s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if earlier, err := s.jobByKey(ctx, tx, j.Owner, key, j.Work.Request.Digest()); !errors.Is(err, ErrNotFound) {
			j = earlier
			return err
		}
		unfinished, err := count(ctx, tx, "jobs", JobFilter{Owner: j.Owner, States: job.Unfinished}.conditions(), most)
		if err != nil || unfinished+len(children) >= most {
			return cmp.Or(err, ErrTooManyJobs)
		}
		err = s.insertJob(ctx, tx, j, key, by)
		for _, child := range children {
			if err == nil {
				err = s.insertJob(ctx, tx, child, "", by)
			}
		}
		return err
	})
	return j, err
}

func (s *Store) insertJob(ctx context.Context, tx *sql.Tx, j *job.Job, key string, by Actor) error {
	if _, err := execute(ctx, tx, `INSERT INTO jobs
		(id, owner, parent_id, children, idempotency_key, request_digest, kind, resource_id, subject, state, body, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '', $8, '', '', 0)`,
		j.ID, j.Owner, nullable(j.ParentID), j.Children, nullable(key), s.sealer.blind(j.Work.Request.Digest()), j.Kind, strings.ToLower(j.Subject)); err != nil {
		return err
	}
	if err := audit(ctx, tx, jobAuditEntry(j, by, JobSubmitted, j.Action)); err != nil {
		return err
	}
	return s.saveJob(ctx, tx, j, "")
}

// UpdateJob changes a job in one transaction with its event and its place in the queue.
// If change fails, nothing is stored.
func (s *Store) UpdateJob(ctx context.Context, id string, change func(*job.Job) error) (j *job.Job, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		j, err = s.updateJob(ctx, tx, id, change)
		return err
	})
	return j, err
}

// DecideJob is UpdateFamily for a change that a person asked for, which is audited with it.
func (s *Store) DecideJob(ctx context.Context, id string, by Actor, decision string, change func(*job.Job, Family) error) (j *job.Job, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if j, err = s.updateFamily(ctx, tx, id, change); err != nil {
			return err
		}
		return audit(ctx, tx, jobAuditEntry(j, by, JobDecided, decision))
	})
	return j, err
}

func (s *Store) updateJob(ctx context.Context, tx *sql.Tx, id string, change func(*job.Job) error) (*job.Job, error) {
	j, err := s.job(ctx, tx, `id = $1`, id)
	if err != nil {
		return nil, err
	}
	formerCredential := j.Credential.ID
	if err := change(j); err != nil {
		return nil, err
	}
	return j, s.saveJob(ctx, tx, j, formerCredential)
}

func (s *Store) saveJob(ctx context.Context, tx *sql.Tx, j *job.Job, formerCredential string) error {
	j.UpdatedAt = time.Now()
	if j.State.Ended() {
		j.Credential = job.Credential{}
		if j.State == job.Succeeded || j.State == job.Cancelled && j.ParentID == "" { // only a retry has a use for the inputs
			j.Work = nil
		}
	}
	if err := s.ensureCredential(ctx, tx, j.Credential); err != nil {
		return err
	}
	body, err := json.Marshal(j)
	if err != nil {
		return err
	}
	var sealed any // NULL
	if j.Work != nil {
		work, err := json.Marshal(j.Work)
		if err != nil {
			return err
		}
		sealed = s.sealer.seal(j.ID, work)
	}
	eventID, err := selectOne(ctx, tx, scanOne[int64], `INSERT INTO events (owner, at, body) VALUES ($1, $2, $3) RETURNING id`,
		j.Owner, now(), string(body))
	if err != nil {
		return err
	}
	if err := placeInQueue(ctx, tx, j, eventID); err != nil {
		return err
	}
	runAt := sql.NullInt64{Int64: j.Later.At.UnixMilli(), Valid: j.State == job.Scheduled && !j.Later.IsZero()}
	if _, err := execute(ctx, tx, `UPDATE jobs SET resource_id = $1, state = $2, body = $3, sealed = $4, credential_id = $5,
		position = $6, epoch = $7, updated_at = $8, run_at = $9 WHERE id = $10`,
		j.ResourceID, j.State, string(body), sealed, nullable(j.Credential.ID), j.Position, j.Epoch, now(), runAt, j.ID); err != nil {
		return err
	}
	if err := s.notify(ctx, tx, j); err != nil || formerCredential == "" || formerCredential == j.Credential.ID {
		return err
	}
	return dropIfUnused(ctx, tx, formerCredential)
}
