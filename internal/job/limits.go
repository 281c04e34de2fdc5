package job

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds every limit on how long a job waits. Each counts from a time that is stored with the job.

// Limits are how long a job waits for each thing.
type Limits struct {
	// Patience is how long a step waits for an unreachable controller, or for an accepted write to show.
	Patience time.Duration
	// Task is how long a task of the controller's is followed.
	Task time.Duration
	// Proof is how long a write with an unknown outcome is watched before a person is asked, and how far reads may lag.
	Proof time.Duration
	// Keep is how long a failed job keeps its inputs, and an unsent job waits for a sign-in.
	Keep time.Duration
	// Late is how long after its time a scheduled job may still begin.
	Late time.Duration
	// Approval is how long a job waits for a second person.
	Approval time.Duration
	// CancelWait is how long a cancelled job still waits for a step to end. For a shutdown that is to be undone
	// it is ShutdownWait, since a start cannot follow until that has ended.
	CancelWait, ShutdownWait time.Duration
}

// DefaultLimits are those of a real console. The platform cuts the power 30 s into a shutdown.
var DefaultLimits = Limits{
	Patience: 20 * time.Minute, Task: 12 * time.Hour, Proof: 2 * time.Minute, Keep: 24 * time.Hour,
	Late: 10 * time.Minute, CancelWait: 3 * time.Second, ShutdownWait: 40 * time.Second, Approval: 24 * time.Hour,
}

// waitBegan has fallbacks for a step that an earlier release stored.
func (s Step) waitBegan() time.Time { return cmp.Or(s.WaitingSince, s.SentAt, s.StartedAt) }

// FollowsTask reports whether the step waits for a task of the controller's.
func (s Step) FollowsTask() bool { return s.Reply.Task != "" && !s.TaskEnded }

// Deadline is when the wait of a step that has been sent ends, and a person is asked.
func (l Limits) Deadline(s Step) time.Time {
	switch {
	case s.State == StepSent:
		return l.ShownBy(s)
	case s.FollowsTask():
		return s.waitBegan().Add(l.Task)
	}
	return s.waitBegan().Add(l.Patience)
}

// ShownBy is when reads can no longer be lagging behind a step that took effect at once.
func (l Limits) ShownBy(s Step) time.Time { return s.waitBegan().Add(l.Proof) }

// MayLag reports whether the job has just made an object or a task, which reads may not find yet.
func (l Limits) MayLag(j *Job, now time.Time) bool {
	return slices.ContainsFunc(j.Steps, func(s Step) bool {
		return (s.Reply.ID != 0 || s.Reply.Task != "") && now.Before(l.ShownBy(s))
	})
}

// CancelEndsWait reports whether a cancelled job has waited long enough for its current step.
// Clean-up steps are waited for, unless a person gives up.
func (l Limits) CancelEndsWait(j *Job, now time.Time) bool {
	i := j.Current()
	if !j.CancelAsked || i < 0 || j.Steps[i].State == StepPending || j.Steps[i].When != plan.OnSuccess {
		return false
	}
	wait := l.CancelWait
	if j.Steps[i].Impact == plan.Downtime && slices.ContainsFunc(j.Steps[i+1:], Step.cleansUp) {
		wait = l.ShutdownWait
	}
	return now.Sub(j.CancelAskedAt) > wait && now.Sub(j.Steps[i].waitBegan()) > wait
}

// StopWaiting abandons the step that a cancelled job waits for.
func (j *Job) StopWaiting(now time.Time) {
	if i := j.Current(); i >= 0 {
		j.abandonStep(i, now)
	}
	j.endAs(Cancelled, plan.Failure{
		Message: i18n.M("It was cancelled while it waited. The call had been sent, and may still take effect.")})
}

// TooLate reports whether a job has not begun within Late of its time, whatever held it up:
// the console, the controller, a sign-in or another job.
func (l Limits) TooLate(j *Job, now time.Time) bool {
	due := j.due()
	begun := slices.ContainsFunc(j.Steps, func(s Step) bool { return s.State != StepPending })
	return !due.IsZero() && now.Sub(due.At) > l.Late && !j.Stopping() && !begun
}

func (j *Job) due() plan.Later {
	if j.Later.IsZero() {
		return plan.Later{At: j.DueAt}
	}
	return j.Later
}

// FallDue lets a scheduled job into the queue, unless it is too late for that.
func (l Limits) FallDue(j *Job, now time.Time) {
	if l.TooLate(j, now) {
		j.Miss(now)
	} else {
		j.State = Queued
	}
}

// Miss fails a job that is too late.
func (j *Job) Miss(now time.Time) {
	message := i18n.M("It could not start on time, at %s, so nothing was sent. Retry runs it now.", j.due())
	j.cutShort(Failed, plan.Failure{Message: message}, now)
}

// Expired reports whether a job that has sent nothing has waited too long for a sign-in.
func (l Limits) Expired(j *Job, now time.Time) bool {
	return j.State == NeedsSignIn && !j.Frozen && now.Sub(j.UpdatedAt) > l.Keep
}

// Expire cancels a job that has Expired.
func (j *Job) Expire(now time.Time) {
	message := i18n.M("Its owner did not sign in again in time. Nothing was sent.")
	j.cutShort(Cancelled, plan.Failure{Message: message}, now)
}
