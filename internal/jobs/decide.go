package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// A Decision is something that a person tells a job to do.
type Decision string

// The decisions. The last three answer an unknown outcome.
const (
	Cancel    Decision = "cancel"
	Retry     Decision = "retry"
	Happened  Decision = "happened"
	SendAgain Decision = "send-again"
	GiveUp    Decision = "give-up"
)

// Decisions lists what a person who may see the job can tell it now. Only the owner can make it go on.
func Decisions(j *job.Job, user string) []Decision {
	owner := user == j.Owner
	switch {
	case j.State == job.NeedsAttention && owner && j.Children > 0: // its children each have their own outcome
		return []Decision{SendAgain, GiveUp}
	case j.State == job.NeedsAttention && owner:
		return []Decision{Happened, SendAgain, GiveUp}
	case j.State == job.NeedsAttention:
		return []Decision{GiveUp}
	case j.State == job.Failed && owner && retriable(j) && j.ParentID == "": // a child is retried through its parent
		return []Decision{Retry}
	case j.State == job.NeedsSignIn, !j.State.Ended() && !stopping(j):
		return []Decision{Cancel}
	}
	return nil
}

// retriable rules out a job that was given up, as its step may have taken effect.
func retriable(j *job.Job) bool {
	return j.Work != nil && !slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.State == job.StepAbandoned })
}

// ErrNotPossible is the answer to a decision that is not among the job's Decisions.
var ErrNotPossible = i18n.M("That is not possible for this job now.")

// Decide applies a decision. credential is the person's own, and is used only if they own the job.
func (e *Engine) Decide(ctx context.Context, id string, decision Decision, by store.Actor, credential job.Credential) (*job.Job, error) {
	return e.announce(e.Store.DecideJob(ctx, id, by, string(decision), func(j *job.Job, children store.Family) error {
		if !slices.Contains(Decisions(j, by.User), decision) {
			return ErrNotPossible
		}
		if decision == Cancel {
			cancel(j)
			return nil
		}
		if by.User == j.Owner {
			j.Credential = credential
		}
		if j.Restored && decision != Retry {
			return decideRestored(j, children, decision, by.User)
		}
		switch i := j.Current(); decision {
		case Retry:
			retry(j)
		case Happened:
			confirm(j, i, by.User)
		case SendAgain:
			reset(j, i)
			j.CancelAsked = false
		default:
			finish(j, i, job.StepAbandoned)
			if j.Ending == "" {
				j.Ending, j.Failure = job.Cancelled, gaveUp(by.User)
			}
		}
		j.State = job.Queued
		return nil
	}))
}

func gaveUp(user string) plan.Failure {
	return plan.Failure{Message: i18n.M("%s gave up. Whether the step took effect is not known.", user)}
}

func cancel(j *job.Job) {
	j.CancelAsked = true
	halt(j)
}

// halt ends a job that has nothing to finish or no token to finish it with. Any other stops after its current step.
func halt(j *job.Job) {
	switch i := j.Current(); {
	case j.State == job.Running:
	case i >= 0 && j.Work.Steps[i].Batch != nil: // whose children must end first
		j.State = job.Queued
	case j.State == job.NeedsSignIn || !j.Frozen:
		abandonOpenSteps(j)
		end(j, cmp.Or(j.Ending, job.Cancelled))
	}
}

// retry goes on from the failed step. If nothing had changed yet, or a clean-up has put things back, it starts over.
func retry(j *job.Job) {
	failed := slices.IndexFunc(j.Steps, func(s job.Step) bool { return s.State == job.StepFailed })
	// If the work was done and only putting things back failed, what was put back after that stands.
	workDone := failed >= 0 && j.Children == 0 && j.Steps[failed].When == plan.Always
	stands := func(s job.Step) bool { return workDone && s.When == plan.Always && s.State != job.StepFailed }
	cleaned := slices.ContainsFunc(j.Steps[failed+1:], func(s job.Step) bool { return s.State == job.StepDone && !stands(s) })
	if j.Children > 0 {
		failed = 0
	} else if cleaned || failed < 0 || !changedAnything(j) {
		failed, workDone, j.Frozen, j.ResourceID = 0, false, false, j.Work.Request.ID
	}
	for i := failed; i < len(j.Steps); i++ {
		if !stands(j.Steps[i]) {
			reset(j, i)
		}
	}
	j.Ending, j.CancelAsked, j.Failure, j.EndedAt, j.Later = "", false, plan.Failure{}, time.Time{}, plan.Later{}
}

// confirm takes a person's word that step i happened. What it made must still be found.
func confirm(j *job.Job, i int, user string) {
	step := &j.Steps[i]
	step.Failure, step.Note = plan.Failure{}, i18n.M("%s confirmed that it happened.", user)
	if j.Work.Steps[i].Makes != nil && step.Reply.ID == 0 {
		step.State, step.Reply.Task, j.Work.Steps[i].Until = job.StepWaiting, "", nil
		return
	}
	finish(j, i, job.StepDone)
}
