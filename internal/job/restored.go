package job

import (
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A job that was unfinished when a backup was made may have run since. So a person answers for each of its
// remaining steps in turn, until they say of one that it did not happen.

// HoldRestored stops a job from a backup at its current step, if it has one.
func (j *Job) HoldRestored() {
	if i := j.Current(); i >= 0 {
		j.Restored = true
		message := i18n.M("The console was restored from a backup. This step may have been made since.")
		j.MarkUnknown(i, plan.Failure{Message: message})
	}
}

func (j *Job) decideRestored(decision Decision, user string, now time.Time) {
	switch decision {
	case Happened:
		j.confirmStep(user, now)
		j.Frozen, j.Later = true, plan.Later{}
	case GiveUp: // with no clean-up, as that may have been made too
		j.Ending = ""
		j.cutShort(Cancelled, gaveUp(user), now)
	default:
		j.resumeRestored(now)
	}
}

// resumeRestored takes a person's word that the job's current step did not happen, and so none after it.
func (j *Job) resumeRestored(now time.Time) {
	i := j.Current()
	begun := j.Steps[i].StartedAt
	j.resetStep(i)
	if j.Work.Steps[i].Kind() == plan.BatchStep && !begun.IsZero() {
		j.AwaitEffect(i, begun)
	}
	j.Restored, j.DueAt, j.State = false, time.Time{}, Scheduled
	if !j.Later.At.After(now) {
		j.Later, j.State = plan.Later{}, Queued
	}
	if j.Approval != nil && j.Approval.By == "" {
		j.awaitApproval(now)
	}
}

// AskAgain stops a running job that has come to a step for which only a person can answer.
func (j *Job) AskAgain() {
	if j.Restored {
		j.HoldRestored()
	}
	j.State = NeedsAttention
}
