package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"decort-console/internal/job"
	"decort-console/internal/store"
)

// This file moves on the jobs that have no worker: when their time comes, their owner signs in, or a limit passes.

const (
	maxWaiting = 10_000
	keepEvents = 24 * time.Hour
)

// startDue lets the jobs whose time has come into the queue.
func (e *Engine) startDue(ctx context.Context) {
	ids, err := e.Store.Due(ctx, e.Now())
	isScheduled := func(j *job.Job, _ time.Time) bool { return j.State == job.Scheduled }
	for _, id := range ids {
		err = errors.Join(err, e.commitIf(ctx, id, isScheduled, e.Timing.FallDue))
	}
	if err != nil && ctx.Err() == nil {
		e.Log.Error("starting scheduled jobs", "error", err)
	}
}

// Resume lets an owner's jobs that wait for a sign-in go on with a good credential.
func (e *Engine) Resume(ctx context.Context, owner string, credential job.Credential) error {
	waiting, err := e.oldestFirst(ctx, owner, job.NeedsSignIn)
	waits := func(j *job.Job, _ time.Time) bool { return j.State == job.NeedsSignIn }
	unfinished := func(j *job.Job, _ time.Time) bool { return !j.State.Ended() }
	resume := func(j *job.Job, _ time.Time) { j.Resume(credential) }
	replaceCredential := func(j *job.Job, _ time.Time) { j.Credential = credential }
	for _, j := range waiting {
		if j.ParentID != "" { // which hands it to the children that it has yet to start
			err = errors.Join(err, e.commitIf(ctx, j.ParentID, unfinished, replaceCredential))
		}
		err = errors.Join(err, e.commitIf(ctx, j.ID, waits, resume))
	}
	return err
}

// oldestFirst keeps the order of the jobs that are then changed one by one.
func (e *Engine) oldestFirst(ctx context.Context, owner string, states ...job.State) ([]*job.Job, error) {
	jobs, err := e.Store.Jobs(ctx, store.JobFilter{Owner: owner, States: states}, maxWaiting, 0)
	slices.Reverse(jobs)
	return jobs, err
}

// commitIf changes a job if a condition still holds within the transaction.
func (e *Engine) commitIf(
	ctx context.Context, id string, holds func(*job.Job, time.Time) bool, change func(*job.Job, time.Time),
) error {
	_, err := e.commit(ctx, id, func(tx *store.Tx, j *job.Job) error {
		if !holds(j, tx.Now) {
			return errOvertaken
		}
		change(j, tx.Now)
		return nil
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// sweep ends what has waited too long, and drops what has been kept long enough.
func (e *Engine) sweep(ctx context.Context) {
	now := e.Now()
	err := errors.Join(
		e.endOverdue(ctx),
		e.expireRequests(ctx),
		e.Store.DropInputs(ctx, now.Add(-e.Timing.Keep)),
		e.Store.DropEvents(ctx, now.Add(-keepEvents)),
		e.Store.DropEndedSessions(ctx),
	)
	if e.Timing.KeepJobs > 0 {
		err = errors.Join(err, e.Store.DropJobs(ctx, now.Add(-e.Timing.KeepJobs)))
	}
	if e.Timing.KeepAudit > 0 {
		err = errors.Join(err, e.Store.DropAudit(ctx, now.Add(-e.Timing.KeepAudit)))
	}
	if err != nil && ctx.Err() == nil {
		e.Log.Error("sweeping", "error", err)
	}
}

func (e *Engine) endOverdue(ctx context.Context) error {
	waiting, err := e.oldestFirst(ctx, "", job.Queued, job.NeedsSignIn)
	for _, j := range waiting {
		switch now := e.Now(); {
		case e.Timing.TooLate(j, now):
			err = errors.Join(err, e.commitIf(ctx, j.ID, e.Timing.TooLate, (*job.Job).Miss))
		case e.Timing.Expired(j, now):
			err = errors.Join(err, e.commitIf(ctx, j.ID, e.Timing.Expired, (*job.Job).Expire))
		}
	}
	return err
}
