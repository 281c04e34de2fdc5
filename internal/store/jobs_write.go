package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// Why a job is not stored.
var (
	ErrKeyReused   = errors.New("the idempotency key was used for another request")
	ErrTooManyJobs = errors.New("the owner has too many unfinished jobs")
	// ErrDecidedMeanwhile means that the job to be abandoned is no longer as the new one's preview found it.
	ErrDecidedMeanwhile = errors.New("the earlier job has been retried or abandoned since the preview")
)

// A NewJob is an accepted job with what is stored beside it.
type NewJob struct {
	Job      *job.Job
	Children []*job.Job
	By       Actor
	// Key may be empty. RequestDigest tells whether a second use of it is for the same request.
	Key, RequestDigest string
	// Claims are those of the job and its children. They had room beside the jobs up to CountedUpTo.
	Claims      []plan.Claim
	CountedUpTo JobMark
	// Abandons is the ended job whose work this one removes, as its preview read it. It may be nil.
	Abandons *job.Job
}

// CreateJob stores a job and its children, each with its first event and its audit entry. If the owner has
// already used the key for the same request, it returns that job instead. An owner may have most unfinished jobs.
func (s *Store) CreateJob(ctx context.Context, n NewJob, most int) (stored *job.Job, err error) {
	err = s.ChangeJobs(ctx, n.Job.CreatedAt, func(tx *Tx) error {
		stored, err = s.jobByKey(tx.ctx, tx.sql, n.Job.Owner, n.Key, n.RequestDigest)
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		stored = n.Job
		unfinishedOfOwner := JobFilter{Owner: n.Job.Owner, States: job.Unfinished}
		unfinished, err := count(tx.ctx, tx.sql, "jobs", unfinishedOfOwner.conditions(), most)
		if err != nil {
			return err
		}
		if unfinished+len(n.Children) >= most {
			return ErrTooManyJobs
		}
		if err := tx.checkClaims(n.Claims, n.CountedUpTo); err != nil {
			return err
		}
		if err := tx.abandon(n.Abandons); err != nil {
			return err
		}
		if err := tx.protectAtOnce(n.Job, n.By); err != nil {
			return err
		}
		if err := tx.insert(n.Job, n.By, n.Key, n.RequestDigest); err != nil {
			return err
		}
		for _, child := range n.Children {
			if err := tx.insert(child, n.By, "", ""); err != nil {
				return err
			}
		}
		return nil
	})
	return stored, err
}

func (tx *Tx) abandon(seen *job.Job) error {
	if seen == nil {
		return nil
	}
	j, err := tx.Job(seen.ID)
	if err != nil {
		return err
	}
	if j.Decided != seen.Decided {
		return ErrDecidedMeanwhile
	}
	j.Abandon()
	return tx.Save(j)
}

func (tx *Tx) insert(j *job.Job, by Actor, key, requestDigest string) error {
	seq, err := selectOne(tx.ctx, tx.sql, scanOne[int64], `INSERT INTO jobs
		(id, owner, parent_id, children, idempotency_key, request_digest, kind, action, resource_id, subject, state,
			body, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', $9, '', '', 0) RETURNING seq`,
		j.ID, j.Owner, nullable(j.ParentID), j.Children, nullable(key), tx.store.sealer.blind(requestDigest),
		j.Kind, j.Action, strings.ToLower(j.Subject))
	if err != nil {
		return err
	}
	if err := tx.noteTouches(j, seq); err != nil {
		return err
	}
	if err := tx.Audit(j, by, JobSubmitted, j.Action); err != nil {
		return err
	}
	return tx.Save(j)
}

// Save stores a job that this transaction has read, with its event and its place in the queue.
// It refuses a change of state that is not among job.Transitions.
func (tx *Tx) Save(j *job.Job) error {
	former := tx.stored[j.ID]
	if err := job.CheckTransition(former.state, j.State); err != nil {
		return err
	}
	j.UpdatedAt = tx.Now
	if j.State.Ended() {
		j.Credential = job.Credential{}
	}
	if j.State == job.Succeeded || j.State == job.Cancelled && j.ParentID == "" {
		j.Work = nil // only a retry has a use for the inputs
	}
	if err := tx.store.ensureCredential(tx.ctx, tx.sql, j.Credential); err != nil {
		return err
	}
	if err := tx.writeJob(j); err != nil {
		return err
	}
	tx.remember(j)
	if j.State.Ended() || former.state.Ended() {
		if err := tx.auditOutcome(j); err != nil {
			return err
		}
	}
	if j.State != former.state {
		if err := tx.reportState(j); err != nil {
			return err
		}
	}
	if former.credentialID == "" || former.credentialID == j.Credential.ID {
		return nil
	}
	return dropIfUnused(tx.ctx, tx.sql, former.credentialID)
}

func (tx *Tx) writeJob(j *job.Job) error {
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
		sealed = tx.store.sealer.seal(j.ID, work)
	}
	eventID, err := selectOne(tx.ctx, tx.sql, scanOne[int64],
		`INSERT INTO events (owner, at, body) VALUES ($1, $2, $3) RETURNING id`, j.Owner,
		j.UpdatedAt.UnixMilli(), string(body))
	if err != nil {
		return err
	}
	if err := placeInQueue(tx.ctx, tx.sql, j, eventID); err != nil {
		return err
	}
	runAt := sql.NullInt64{Int64: j.Later.At.UnixMilli(), Valid: j.State == job.Scheduled && !j.Later.IsZero()}
	_, err = execute(tx.ctx, tx.sql, `UPDATE jobs SET resource_id = $1, state = $2, body = $3, sealed = $4,
		credential_id = $5, position = $6, epoch = $7, updated_at = $8, run_at = $9, claim_account = $10
		WHERE id = $11`,
		j.ResourceID, j.State, string(body), sealed, nullable(j.Credential.ID), j.Position, j.Epoch,
		j.UpdatedAt.UnixMilli(), runAt, claimAccount(j), j.ID)
	if err != nil {
		return err
	}
	return tx.store.notify(tx.ctx, tx.sql, j)
}
