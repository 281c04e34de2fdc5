package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"decort-console/internal/i18n"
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
func Decisions(j *store.Job, user string) []Decision {
	owner := user == j.Owner
	switch {
	case j.State == store.NeedsAttention && owner && j.Children > 0: // its children each have their own outcome
		return []Decision{SendAgain, GiveUp}
	case j.State == store.NeedsAttention && owner:
		return []Decision{Happened, SendAgain, GiveUp}
	case j.State == store.NeedsAttention:
		return []Decision{GiveUp}
	case j.State == store.Failed && owner && retriable(j) && j.ParentID == "": // a child is retried through its parent
		return []Decision{Retry}
	case j.State == store.NeedsSignIn, !j.State.Ended() && !stopping(j):
		return []Decision{Cancel}
	}
	return nil
}

// retriable rules out a job that was given up, as its step may have taken effect.
func retriable(j *store.Job) bool {
	return j.Work != nil && !slices.ContainsFunc(j.Steps, func(s store.Step) bool { return s.State == store.StepAbandoned })
}

// ErrNotPossible is the answer to a decision that is not among the job's Decisions.
var ErrNotPossible = i18n.M("That is not possible for this job now.")

// Decide applies a decision. credential is the person's own, and is used only if they own the job.
func (e *Engine) Decide(ctx context.Context, id string, decision Decision, by store.Actor, credential store.Credential) (*store.Job, error) {
	return e.announce(e.Store.DecideJob(ctx, id, by, string(decision), func(j *store.Job, children store.Family) error {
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
			finish(j, i, store.StepAbandoned)
			if j.Ending == "" {
				j.Ending, j.Failure = store.Cancelled, gaveUp(by.User)
			}
		}
		j.State = store.Queued
		return nil
	}))
}

func gaveUp(user string) plan.Failure {
	return plan.Failure{Message: i18n.M("%s gave up. Whether the step took effect is not known.", user)}
}

func cancel(j *store.Job) {
	j.CancelAsked = true
	halt(j)
}

// halt ends a job that has nothing to finish or no token to finish it with. Any other stops after its current step.
func halt(j *store.Job) {
	switch i := j.Current(); {
	case j.State == store.Running:
	case i >= 0 && j.Work.Steps[i].Batch != nil: // whose children must end first
		j.State = store.Queued
	case j.State == store.NeedsSignIn || !j.Frozen:
		abandonOpenSteps(j)
		end(j, cmp.Or(j.Ending, store.Cancelled))
	}
}

// retry goes on from the failed step. If nothing had changed yet, or a clean-up has put things back, it starts over.
func retry(j *store.Job) {
	failed := slices.IndexFunc(j.Steps, func(s store.Step) bool { return s.State == store.StepFailed })
	// If the work was done and only putting things back failed, what was put back after that stands.
	workDone := failed >= 0 && j.Children == 0 && j.Steps[failed].When == plan.Always
	stands := func(s store.Step) bool { return workDone && s.When == plan.Always && s.State != store.StepFailed }
	cleaned := slices.ContainsFunc(j.Steps[failed+1:], func(s store.Step) bool { return s.State == store.StepDone && !stands(s) })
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
func confirm(j *store.Job, i int, user string) {
	step := &j.Steps[i]
	step.Failure, step.Note = plan.Failure{}, i18n.M("%s confirmed that it happened.", user)
	if j.Work.Steps[i].Makes != nil && step.Reply.ID == 0 {
		step.State, step.Reply.Task, j.Work.Steps[i].Until = store.StepWaiting, "", nil
		return
	}
	finish(j, i, store.StepDone)
}
