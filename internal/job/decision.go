package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Decision is something that a person tells a job to do.
type Decision string

// The decisions. The last three answer an unknown outcome, and GiveUp also ends a wait at once.
const (
	Cancel    Decision = "cancel"
	Retry     Decision = "retry"
	Happened  Decision = "happened"
	SendAgain Decision = "send-again"
	GiveUp    Decision = "give-up"
)

// ErrNotPossible is the answer to a decision that is not among the job's Decisions.
var ErrNotPossible = errors.New("that is not possible for this job now")

// Decisions lists what a person who may see the job can tell it now. Only the owner can make it go on.
func (j *Job) Decisions(user string) []Decision {
	var possible []Decision
	offer := func(decision Decision, condition bool) {
		if condition {
			possible = append(possible, decision)
		}
	}
	owner := user == j.Owner
	// A parent that waits for a child has no outcome of its own to answer for.
	unknown := j.State == NeedsAttention && !j.WaitsForChildren()
	offer(Cancel, j.State == NeedsSignIn || !j.State.Ended() && !unknown && !j.Stopping())
	offer(Retry, owner && j.State == Failed && j.ParentID == "" && j.retriable()) // a child goes through its parent
	offer(Happened, owner && unknown && j.Children == 0)
	offer(SendAgain, owner && unknown)
	offer(GiveUp, j.State == NeedsAttention || j.waitsForPlatform())
	return possible
}

// waitsForPlatform reports whether the job is at a call that has been sent, or has clean-up to do.
func (j *Job) waitsForPlatform() bool {
	i := j.Current()
	if i < 0 || j.State != Running || !j.Frozen {
		return false
	}
	return j.Steps[i].State != StepPending || j.Stopping()
}

// retriable rules out a job that was given up, as its step may have taken effect.
func (j *Job) retriable() bool { return j.Work != nil && !j.GivenUp() }

// GivenUp reports whether the job has left a step with its outcome unknown.
func (j *Job) GivenUp() bool {
	return slices.ContainsFunc(j.Steps, func(s Step) bool { return s.State == StepAbandoned })
}

// Question tells apart the occasions on which a job asks for a decision, so that an answer to one, sent twice
// or from an old page, is not taken for the next.
func (j *Job) Question() string { return fmt.Sprintf("%d.%d", j.Decided, j.Current()) }

// Decide applies a person's decision. credential is their own, and is used only if they own the job.
func (j *Job) Decide(decision Decision, user string, credential Credential, now time.Time) error {
	if !slices.Contains(j.Decisions(user), decision) {
		return ErrNotPossible
	}
	j.Decided++
	if user == j.Owner && decision != Cancel {
		j.Credential = credential
	}
	switch {
	case decision == Cancel:
		j.CancelledAlone = j.ParentID != ""
		j.Cancel(now)
	case decision == Retry:
		j.retry()
		j.State = Queued
		j.awaitApproval(now)
	case j.Restored:
		j.decideRestored(decision, user, now)
	case decision == GiveUp:
		j.giveUp(user, now)
	case decision == Happened:
		j.confirmStep(user, now)
	default:
		j.sendAgain(j.Current())
		j.CancelAsked, j.State = false, Queued
	}
	return nil
}

// Cancel ends a job that has nothing to finish or no token to finish it with. Any other stops after its current step.
func (j *Job) Cancel(now time.Time) {
	j.CancelAsked, j.CancelAskedAt = true, now
	unstartedParent := j.Children > 0 && j.Steps[0].State == StepPending
	cannotGoOn := j.State == NeedsSignIn || j.State == AwaitingApproval
	if !j.WaitsForChildren() && (!j.Frozen || unstartedParent || cannotGoOn) {
		j.cutShort(Cancelled, plan.Failure{}, now)
	}
}

// giveUp leaves the current step as it is, and goes on to the clean-up. A parent waits for its children to do so.
func (j *Job) giveUp(user string, now time.Time) {
	if j.WaitsForChildren() {
		j.Cancel(now)
		return
	}
	j.abandonStep(j.Current(), now)
	j.endAs(Cancelled, gaveUp(user))
	j.State = Queued // for a new worker, as the last may be held in a call
}

func gaveUp(user string) plan.Failure {
	return plan.Failure{Message: i18n.M("%s gave up. Whether the step took effect is not known.", user)}
}

// confirmStep takes a person's word that the current step happened. What it made must still be found.
func (j *Job) confirmStep(user string, now time.Time) {
	i := j.Current()
	step := &j.Steps[i]
	step.Failure, step.Note = plan.Failure{}, i18n.M("%s confirmed that it happened.", user)
	if j.Work.Steps[i].Makes != nil && step.Reply.ID == 0 {
		step.Reply.Task, j.Work.Steps[i].Until = "", nil
		j.AwaitEffect(i, now)
	} else {
		j.CompleteStep(i, now)
	}
	j.State = Queued
}

// retry makes a job that has ended ready to go on.
func (j *Job) retry() {
	if j.Fixed {
		j.resumeFixed()
	} else {
		j.resumeOrStartOver()
	}
	j.Ending, j.Failure, j.EndedAt = "", plan.Failure{}, time.Time{}
	j.CancelAsked, j.CancelledAlone, j.ChildLeftStopped = false, false, false
	j.dropTime()
}

// dropTime is for a job that its owner tells to go on now, however long ago it was due.
func (j *Job) dropTime() { j.Later, j.ParentLater, j.DueAt = plan.Later{}, plan.Later{}, time.Time{} }

// resumeOrStartOver goes on from the failed step, unless nothing had changed yet or a clean-up has put things back.
func (j *Job) resumeOrStartOver() {
	failed := slices.IndexFunc(j.Steps, func(s Step) bool { return s.State == StepFailed })
	// If the work was done and only putting things back failed, what was put back after that stands.
	workDone := failed >= 0 && j.Children == 0 && j.Steps[failed].When == plan.Always
	stands := func(s Step) bool { return workDone && s.When == plan.Always && s.State != StepFailed }
	cleaned := slices.ContainsFunc(j.Steps[failed+1:], func(s Step) bool { return s.State == StepDone && !stands(s) })
	if j.Children > 0 {
		failed = 0
	} else if cleaned || failed < 0 || !j.changedAnything() {
		failed, workDone, j.Frozen, j.ResourceID = 0, false, false, j.Work.Request.ID
	}
	for i := failed; i < len(j.Steps); i++ {
		if !stands(j.Steps[i]) {
			j.resetStep(i)
		}
	}
}
