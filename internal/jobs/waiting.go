package jobs

import (
	"context"
	"errors"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

const (
	maxWaiting = 10_000
	keepEvents = 24 * time.Hour
)

// Resume lets an owner's jobs that wait for a sign-in go on with a good credential.
func (e *Engine) Resume(ctx context.Context, owner string, credential job.Credential) error {
	parents := map[string]bool{}
	err := e.changeWaiting(ctx, owner, func(*job.Job) bool { return true }, func(j *job.Job) {
		if j.State, j.Credential = job.Queued, credential; j.ParentID != "" {
			parents[j.ParentID] = true
		}
	})
	for id := range parents { // which hand it to the children that they have yet to start
		_, failure := e.Store.UpdateJob(ctx, id, func(j *job.Job) error {
			j.Credential = credential
			return nil
		})
		err = errors.Join(err, failure)
	}
	return err
}

func (e *Engine) changeWaiting(ctx context.Context, owner string, wanted func(*job.Job) bool, change func(*job.Job)) error {
	waiting, err := e.Store.Jobs(ctx, store.JobFilter{Owner: owner, States: []job.State{job.NeedsSignIn}}, maxWaiting, 0)
	if err != nil {
		return err
	}
	for i := len(waiting) - 1; i >= 0; i-- { // oldest first, to keep their order
		if !wanted(waiting[i]) {
			continue
		}
		_, err := e.announce(e.Store.UpdateJob(ctx, waiting[i].ID, func(j *job.Job) error {
			if j.State != job.NeedsSignIn || !wanted(j) {
				return errOvertaken
			}
			change(j)
			return nil
		}))
		if err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return nil
}

// sweep drops what has been kept long enough.
func (e *Engine) sweep(ctx context.Context) {
	longAgo := time.Now().Add(-e.Timing.Keep)
	expired := func(j *job.Job) bool { return !j.Frozen && j.UpdatedAt.Before(longAgo) }
	err := errors.Join(
		e.changeWaiting(ctx, "", expired, func(j *job.Job) {
			cancel(j)
			j.Failure = plan.Failure{Message: i18n.M("Its owner did not sign in again in time. Nothing was sent.")}
		}),
		e.changeWaiting(ctx, "", e.tooLate, miss),
		e.Store.DropInputs(ctx, longAgo),
		e.Store.DropEvents(ctx, time.Now().Add(-keepEvents)),
		e.Store.DropEndedSessions(ctx),
	)
	if e.Timing.KeepJobs > 0 {
		err = errors.Join(err, e.Store.DropJobs(ctx, time.Now().Add(-e.Timing.KeepJobs)))
	}
	if e.Timing.KeepAudit > 0 {
		err = errors.Join(err, e.Store.DropAudit(ctx, time.Now().Add(-e.Timing.KeepAudit)))
	}
	if err != nil && ctx.Err() == nil {
		e.Log.Error("sweeping", "error", err)
	}
}
