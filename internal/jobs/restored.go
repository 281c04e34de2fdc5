package jobs

import (
	"context"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// A job that was unfinished when a backup was made may have run since. So a person answers for each of its
// remaining steps in turn, until they say of one that it did not happen. A parent's answer goes to its children too.

// HoldRestored stops every unfinished job, at the first start from a backup.
func (e *Engine) HoldRestored(ctx context.Context) error {
	held, err := e.Store.Restore(ctx, holdRestored)
	if held > 0 && err == nil {
		e.Log.Warn("this database is a backup, so its unfinished jobs need attention", "jobs", held)
	}
	return err
}

func holdRestored(j *job.Job) {
	j.Restored = true
	doubt(j, j.Current(), plan.Failure{Message: i18n.M("The console was restored from a backup. This step may have been made since.")})
}

// resumeRestored takes a person's word that the job's current step did not happen, and so none after it.
func resumeRestored(j *job.Job) {
	i := j.Current()
	begun := j.Steps[i].StartedAt
	if reset(j, i); j.Work.Steps[i].Batch != nil && !begun.IsZero() {
		j.Steps[i].State, j.Steps[i].StartedAt = job.StepWaiting, begun
	}
	if j.Restored, j.State = false, job.Scheduled; time.Until(j.Later.At) <= 0 {
		j.Later, j.State = plan.Later{}, job.Queued
	}
}

// giveUpRestored runs no clean-up, as that may have been made too.
func giveUpRestored(j *job.Job, user string) {
	abandonOpenSteps(j)
	j.Failure = gaveUp(user)
	end(j, job.Cancelled)
}

func decideRestored(j *job.Job, children store.Family, decision Decision, user string) error {
	switch decision {
	case Happened:
		confirm(j, j.Current(), user)
		j.Frozen, j.Later, j.State = true, plan.Later{}, job.Queued
		return nil
	case GiveUp:
		giveUpRestored(j, user)
		return children.Change(job.NeedsAttention, j.Children, func(child *job.Job) { giveUpRestored(child, user) })
	}
	resumeRestored(j)
	return children.Change(job.NeedsAttention, j.Children, func(child *job.Job) {
		if child.Restored {
			resumeRestored(child)
			child.State = job.Scheduled // until its parent lets it in
		}
	})
}
