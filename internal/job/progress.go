package job

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/plan"
)

// This file holds the rules by which a job goes from step to step, and ends.

// Stopping reports whether only clean-up steps are left to run.
func (j *Job) Stopping() bool { return j.Ending != "" || j.CancelAsked }

// StepIsDue reports whether pending step i is to be run.
func (j *Job) StepIsDue(i int) bool {
	switch when := j.Steps[i].When; {
	case !j.Stopping():
		return when != plan.OnFailure
	case when == plan.OnFailure:
		adopted := slices.ContainsFunc(j.Steps, func(s Step) bool { return s.Adopted })
		return j.Ending != "" && j.changedAnything() && !adopted
	default:
		return when == plan.Always && j.changedAnything()
	}
}

// changedAnything reports whether some write has, or may have, taken effect.
func (j *Job) changedAnything() bool {
	return j.Children > 0 || slices.ContainsFunc(j.Steps, Step.mayHaveTakenEffect)
}

// Settle skips the steps that are not due, and ends the job if none is left.
// A cancel that comes too late to skip anything leaves the job a success.
func (j *Job) Settle(now time.Time) {
	for i := j.Current(); i >= 0; i = j.Current() {
		step := &j.Steps[i]
		if step.State != StepPending || j.StepIsDue(i) {
			return
		}
		if step.Lost != nil {
			j.abandonStep(i, now)
		} else {
			step.State = StepSkipped
		}
		if j.CancelAsked && step.When == plan.OnSuccess {
			j.Ending = cmp.Or(j.Ending, Cancelled)
		}
	}
	j.end(cmp.Or(j.Ending, Succeeded), now)
}

func (j *Job) end(state State, now time.Time) { j.State, j.EndedAt = state, now }

// endAs says how the job will end and why, unless that is settled already.
func (j *Job) endAs(state State, why plan.Failure) {
	if j.Ending == "" {
		j.Ending, j.Failure = state, why
	}
}

// CompleteStep ends step i as done.
func (j *Job) CompleteStep(i int, now time.Time) {
	j.endStep(i, StepDone, now)
	if named := j.Work.Steps[i].MakesNamed; j.ResourceID == "" && named.Kind == j.Kind {
		j.ResourceID = named.Name
	}
}

// FailStep ends step i as failed. Only clean-up steps run after it.
func (j *Job) FailStep(i int, failure plan.Failure, now time.Time) {
	j.endStep(i, StepFailed, now)
	j.Steps[i].Failure = failure
	j.Steps[i].recallLostCall()
	j.endAs(Failed, failure)
}

// SkipStep passes over a step that has nothing to do.
func (j *Job) SkipStep(i int) { j.Steps[i].State = StepSkipped }

func (j *Job) endStep(i int, state StepState, now time.Time) {
	step := &j.Steps[i]
	step.State, step.EndedAt = state, now
	step.StartedAt = cmp.Or(step.StartedAt, now)
}

// MarkUnknown stops the job at step i until a person has looked.
func (j *Job) MarkUnknown(i int, failure plan.Failure) {
	j.Steps[i].State, j.Steps[i].Failure = StepUnknown, failure
	j.State = NeedsAttention
}

// resetStep makes step i as if it had never begun, but for a lost call that may yet take effect.
func (j *Job) resetStep(i int) {
	old, step := j.Steps[i], &j.Steps[i]
	*step = Step{Summary: old.Summary, Endpoint: old.Endpoint, State: StepPending}
	if old.Lost != nil && old.State != StepDone {
		step.Lost, step.Candidates, step.Makes, step.MakesNamed = old.Lost, old.Candidates, old.Makes, old.MakesNamed
	}
}

// abandonStep leaves step i as it is: not made if nothing was sent for it, and else with its outcome unknown.
func (j *Job) abandonStep(i int, now time.Time) {
	if step := &j.Steps[i]; step.State == StepPending && step.Lost == nil {
		step.State, step.Forgone = StepSkipped, true
	} else {
		j.endStep(i, StepAbandoned, now)
		step.recallLostCall()
	}
}

// cutShort ends the job at once, with no clean-up.
func (j *Job) cutShort(state State, why plan.Failure, now time.Time) {
	for i := j.Current(); i >= 0; i = j.Current() {
		j.abandonStep(i, now)
	}
	j.endAs(state, why)
	j.end(j.Ending, now)
}

// Crash ends a job that the console itself cannot run, without claiming to know more than it does.
func (j *Job) Crash(failure plan.Failure, now time.Time) {
	j.Ending = ""
	j.cutShort(Failed, failure, now)
}

// LeftStopped reports whether the job has stopped something that it was to start again, and has ended, or
// waits for a person, without being sure that it runs.
func (j *Job) LeftStopped() bool {
	if !j.State.Ended() && !j.State.WaitsForPerson() {
		return false
	}
	var stopped, mayYetStop bool
	for _, step := range j.Steps {
		if step.Impact == plan.Downtime && step.mayHaveTakenEffect() {
			stopped = true
			mayYetStop = mayYetStop || step.State != StepDone
		}
		unneeded := step.State == StepSkipped && !step.Forgone && !mayYetStop
		if stopped && step.cleansUp() && step.State != StepDone && !unneeded {
			return true
		}
	}
	return j.ChildLeftStopped
}
