package jobs

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// This file holds the rules by which a job moves on. They do no I/O.

// stopping reports whether only clean-up steps are left to run.
func stopping(j *store.Job) bool { return j.Ending != "" || j.CancelAsked }

// due reports whether pending step i is to be run.
func due(j *store.Job, i int) bool {
	switch when := j.Steps[i].When; {
	case j.Work.Steps[i].Batch != nil: // even to cancel the children
		return true
	case !stopping(j):
		return when != plan.OnFailure
	case when == plan.OnFailure:
		adopted := slices.ContainsFunc(j.Steps, func(s store.Step) bool { return s.Adopted })
		return j.Ending != "" && changedAnything(j) && !adopted
	default:
		return when == plan.Always && changedAnything(j)
	}
}

// changedAnything reports whether some write has, or may have, taken effect.
func changedAnything(j *store.Job) bool {
	return j.Children > 0 || slices.ContainsFunc(j.Steps, func(s store.Step) bool {
		return !s.SentAt.IsZero() && (s.State == store.StepDone || s.State == store.StepAbandoned)
	})
}

// settle skips the steps that are not due, and ends the job if none is left.
// A cancel that comes too late to skip anything leaves the job a success.
func settle(j *store.Job) {
	for j.State == store.Running {
		i := j.Current()
		if i < 0 {
			end(j, cmp.Or(j.Ending, store.Succeeded))
			return
		}
		step := &j.Steps[i]
		if step.State != store.StepPending || due(j, i) {
			return
		}
		if step.State = store.StepSkipped; j.CancelAsked && step.When == plan.OnSuccess {
			j.Ending = cmp.Or(j.Ending, store.Cancelled)
		}
	}
}

func end(j *store.Job, state store.State) { j.State, j.EndedAt = state, time.Now() }

func finish(j *store.Job, i int, state store.StepState) {
	step := &j.Steps[i]
	step.State, step.EndedAt = state, time.Now()
	if step.StartedAt.IsZero() {
		step.StartedAt = step.EndedAt
	}
	if state == store.StepDone && j.ResourceID == "" && j.Work.Steps[i].MakesNamed.Kind == j.Kind {
		j.ResourceID = j.Work.Steps[i].MakesNamed.Name
	}
}

func fail(j *store.Job, i int, failure plan.Failure) {
	finish(j, i, store.StepFailed)
	j.Steps[i].Failure = failure
	if j.Ending == "" {
		j.Ending, j.Failure = store.Failed, failure
	}
}

// doubt stops the job at step i until a person has looked.
func doubt(j *store.Job, i int, failure plan.Failure) {
	if j.Steps[i].State = store.StepUnknown; !failure.IsZero() {
		j.Steps[i].Failure = failure
	}
	j.State = store.NeedsAttention
}

// reset makes step i as if it had never begun.
func reset(j *store.Job, i int) {
	j.Steps[i] = store.Step{Summary: j.Steps[i].Summary, Endpoint: j.Steps[i].Endpoint, State: store.StepPending}
}

func abandonOpenSteps(j *store.Job) {
	for i, step := range j.Steps {
		if step.State == store.StepPending {
			j.Steps[i].State = store.StepSkipped
		} else if step.State.Open() {
			finish(j, i, store.StepAbandoned)
		}
	}
}

// recordMade notes the ID that step i made. The job holds the new resource from then on.
func recordMade(j *store.Job, i int, id decort.ID) {
	creation := j.Work.Steps[i].Makes
	if creation == nil || id == 0 {
		return
	}
	j.Steps[i].Reply.ID = id
	if resource := plan.Resource(creation.Kind, id.String()); !slices.Contains(j.Resources, resource) {
		j.Resources = append(j.Resources, resource)
	}
	if j.ResourceID == "" && creation.Kind == j.Kind {
		j.ResourceID = id.String()
	}
}

func made(j *store.Job) decort.Made {
	ids := decort.Made{}
	for i, step := range j.Work.Steps {
		if id := j.Steps[i].Reply.ID; step.Makes != nil && id != 0 {
			ids[step.Makes.ID] = id
		}
	}
	return ids
}
