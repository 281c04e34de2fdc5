package jobs

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// This file holds the rules by which a job moves on. They do no I/O.

// stopping reports whether only clean-up steps are left to run.
func stopping(j *job.Job) bool { return j.Ending != "" || j.CancelAsked }

// due reports whether pending step i is to be run.
func due(j *job.Job, i int) bool {
	switch when := j.Steps[i].When; {
	case j.Work.Steps[i].Batch != nil: // even to cancel the children
		return true
	case !stopping(j):
		return when != plan.OnFailure
	case when == plan.OnFailure:
		adopted := slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.Adopted })
		return j.Ending != "" && changedAnything(j) && !adopted
	default:
		return when == plan.Always && changedAnything(j)
	}
}

// changedAnything reports whether some write has, or may have, taken effect.
func changedAnything(j *job.Job) bool {
	return j.Children > 0 || slices.ContainsFunc(j.Steps, func(s job.Step) bool {
		return !s.SentAt.IsZero() && (s.State == job.StepDone || s.State == job.StepAbandoned)
	})
}

// settle skips the steps that are not due, and ends the job if none is left.
// A cancel that comes too late to skip anything leaves the job a success.
func settle(j *job.Job) {
	for j.State == job.Running {
		i := j.Current()
		if i < 0 {
			end(j, cmp.Or(j.Ending, job.Succeeded))
			return
		}
		step := &j.Steps[i]
		if step.State != job.StepPending || due(j, i) {
			return
		}
		if step.State = job.StepSkipped; j.CancelAsked && step.When == plan.OnSuccess {
			j.Ending = cmp.Or(j.Ending, job.Cancelled)
		}
	}
}

func end(j *job.Job, state job.State) { j.State, j.EndedAt = state, time.Now() }

func finish(j *job.Job, i int, state job.StepState) {
	step := &j.Steps[i]
	step.State, step.EndedAt = state, time.Now()
	if step.StartedAt.IsZero() {
		step.StartedAt = step.EndedAt
	}
	if state == job.StepDone && j.ResourceID == "" && j.Work.Steps[i].MakesNamed.Kind == j.Kind {
		j.ResourceID = j.Work.Steps[i].MakesNamed.Name
	}
}

func fail(j *job.Job, i int, failure plan.Failure) {
	finish(j, i, job.StepFailed)
	j.Steps[i].Failure = failure
	if j.Ending == "" {
		j.Ending, j.Failure = job.Failed, failure
	}
}

// doubt stops the job at step i until a person has looked.
func doubt(j *job.Job, i int, failure plan.Failure) {
	if j.Steps[i].State = job.StepUnknown; !failure.IsZero() {
		j.Steps[i].Failure = failure
	}
	j.State = job.NeedsAttention
}

// reset makes step i as if it had never begun.
func reset(j *job.Job, i int) {
	j.Steps[i] = job.Step{Summary: j.Steps[i].Summary, Endpoint: j.Steps[i].Endpoint, State: job.StepPending}
}

func abandonOpenSteps(j *job.Job) {
	for i, step := range j.Steps {
		if step.State == job.StepPending {
			j.Steps[i].State = job.StepSkipped
		} else if step.State.Open() {
			finish(j, i, job.StepAbandoned)
		}
	}
}

// recordMade notes the ID that step i made. The job holds the new resource from then on.
func recordMade(j *job.Job, i int, id decort.ID) {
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

func made(j *job.Job) decort.Made {
	ids := decort.Made{}
	for i, step := range j.Work.Steps {
		if id := j.Steps[i].Reply.ID; step.Makes != nil && id != 0 {
			ids[step.Makes.ID] = id
		}
	}
	return ids
}
