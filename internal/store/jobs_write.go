package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Why a job is not stored.
var (
	ErrKeyReused   = errors.New("the idempotency key was used for another request")
	ErrTooManyJobs = errors.New("the owner has too many unfinished jobs")
)

// CreateJob stores a job and its children, each with its first event and its audit entry. If the owner has
// already used the key for the same request, it returns that job instead. An owner may have most unfinished jobs.
func (s *Store) CreateJob(ctx context.Context, job *Job, children []*Job, key string, by Actor, most int) (*Job, error) {
	err := s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if earlier, err := s.jobByKey(ctx, tx, job.Owner, key, job.Work.Request.Digest()); !errors.Is(err, ErrNotFound) {
			job = earlier
			return err
		}
		unfinished, err := count(ctx, tx, "jobs", JobFilter{Owner: job.Owner, States: Unfinished}.conditions(), most)
		if err != nil || unfinished+len(children) >= most {
			return cmp.Or(err, ErrTooManyJobs)
		}
		err = s.insertJob(ctx, tx, job, key, by)
		for _, child := range children {
			if err == nil {
				err = s.insertJob(ctx, tx, child, "", by)
			}
		}
		return err
	})
	return job, err
}

func (s *Store) insertJob(ctx context.Context, tx *sql.Tx, job *Job, key string, by Actor) error {
	if _, err := execute(ctx, tx, `INSERT INTO jobs
		(id, owner, parent_id, children, idempotency_key, request_digest, kind, resource_id, subject, state, body, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '', $8, '', '', 0)`,
		job.ID, job.Owner, nullable(job.ParentID), job.Children, nullable(key), s.sealer.blind(job.Work.Request.Digest()), job.Kind, strings.ToLower(job.Subject)); err != nil {
		return err
	}
	if err := audit(ctx, tx, job.auditEntry(by, JobSubmitted, job.Action)); err != nil {
		return err
	}
	return s.saveJob(ctx, tx, job, "")
}

// UpdateJob changes a job in one transaction with its event and its place in the queue.
// If change fails, nothing is stored.
func (s *Store) UpdateJob(ctx context.Context, id string, change func(*Job) error) (job *Job, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		job, err = s.updateJob(ctx, tx, id, change)
		return err
	})
	return job, err
}

// DecideJob is UpdateFamily for a change that a person asked for, which is audited with it.
func (s *Store) DecideJob(ctx context.Context, id string, by Actor, decision string, change func(*Job, Family) error) (job *Job, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if job, err = s.updateFamily(ctx, tx, id, change); err != nil {
			return err
		}
		return audit(ctx, tx, job.auditEntry(by, JobDecided, decision))
	})
	return job, err
}

func (s *Store) updateJob(ctx context.Context, tx *sql.Tx, id string, change func(*Job) error) (*Job, error) {
	job, err := s.job(ctx, tx, `id = $1`, id)
	if err != nil {
		return nil, err
	}
	formerCredential := job.Credential.ID
	if err := change(job); err != nil {
		return nil, err
	}
	return job, s.saveJob(ctx, tx, job, formerCredential)
}

func (s *Store) saveJob(ctx context.Context, tx *sql.Tx, job *Job, formerCredential string) error {
	job.UpdatedAt = time.Now()
	if job.State.Ended() {
		job.Credential = Credential{}
		if job.State == Succeeded || job.State == Cancelled && job.ParentID == "" { // only a retry has a use for the inputs
			job.Work = nil
		}
	}
	if err := s.ensureCredential(ctx, tx, job.Credential); err != nil {
		return err
	}
	body, err := json.Marshal(job)
	if err != nil {
		return err
	}
	var sealed any // NULL
	if job.Work != nil {
		work, err := json.Marshal(job.Work)
		if err != nil {
			return err
		}
		sealed = s.sealer.seal(job.ID, work)
	}
	eventID, err := selectOne(ctx, tx, scanOne[int64], `INSERT INTO events (owner, at, body) VALUES ($1, $2, $3) RETURNING id`,
		job.Owner, now(), string(body))
	if err != nil {
		return err
	}
	if err := placeInQueue(ctx, tx, job, eventID); err != nil {
		return err
	}
	runAt := sql.NullInt64{Int64: job.Later.At.UnixMilli(), Valid: job.State == Scheduled && !job.Later.IsZero()}
	if _, err := execute(ctx, tx, `UPDATE jobs SET resource_id = $1, state = $2, body = $3, sealed = $4, credential_id = $5,
		position = $6, epoch = $7, updated_at = $8, run_at = $9 WHERE id = $10`,
		job.ResourceID, job.State, string(body), sealed, nullable(job.Credential.ID), job.position, job.Epoch, now(), runAt, job.ID); err != nil {
		return err
	}
	if err := s.notify(ctx, tx, job); err != nil || formerCredential == "" || formerCredential == job.Credential.ID {
		return err
	}
	return dropIfUnused(ctx, tx, formerCredential)
}
