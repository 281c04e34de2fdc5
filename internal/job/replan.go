package job

import (
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds a job to its consent when it is planned again from the live resource.

// Replannable reports whether the job's steps may still be replaced.
func (j *Job) Replannable() bool { return !j.Frozen && !j.Fixed && !j.Stopping() }

// AboutToChange reports whether the job's next step is a write that it was
// asked for, on something that it did not make.
func (j *Job) AboutToChange() bool {
	i := j.Current()
	if i < 0 || j.Stopping() || j.Creates || j.Restored {
		return false
	}
	return j.Steps[i].State == StepPending && j.Steps[i].When == plan.OnSuccess &&
		j.Work.Steps[i].Kind() == plan.WriteStep
}

// consent falls back on what an earlier release stored: the steps, and the resources that the job holds.
func (j *Job) consent() plan.Consent {
	if j.Work.Consent == nil {
		j.Work.Consent = new(plan.PartialConsent(j.Work.Steps, j.Resources, !j.Later.IsZero()))
	}
	return *j.Work.Consent
}

// Replan takes the fresh steps if they stay within the job's consent. Otherwise the job fails, with nothing sent.
func (j *Job) Replan(fresh plan.Plan) {
	if beyond := j.consent().Beyond(fresh); !beyond.IsZero() {
		j.Refuse(plan.Failure{
			Message: i18n.M("Nothing was sent, as the job would now do what you did not confirm. %s", beyond)})
		return
	}
	first := j.Steps[0]
	j.setPlan(fresh.Steps)
	j.Claims, j.Undone, j.Inverse = fresh.Claims, fresh.Undone, fresh.Inverse
	j.Steps[0].StartedAt, j.Steps[0].Note = first.StartedAt, first.Note // of its tries so far
	for _, resource := range fresh.Resources {
		if !slices.Contains(j.Resources, resource) {
			// Others may be ahead on it, so go back to the queue and plan again from its front.
			j.Resources, j.State = append(j.Resources, resource), Queued
		}
	}
}

// Refresh is Replan for a job that goes on after a pause with some of its work done. Its steps stay, since only they
// know what to put back. Those that are pending take their calls from the fresh plan, so that they resend no old value.
func (j *Job) Refresh(fresh plan.Plan, now time.Time) {
	if beyond := j.consent().Beyond(fresh); !beyond.IsZero() {
		message := i18n.M("This step was not sent, as the job would now do what you did not confirm. %s", beyond)
		j.FailStep(j.Current(), plan.Failure{Message: message}, now)
		return
	}
	var pending []int
	for i, step := range j.Steps {
		if step.State == StepPending && step.When == plan.OnSuccess {
			pending = append(pending, i)
		}
	}
	untaken := slices.Clone(fresh.Steps)
	sameCall := func(a, b plan.Step) bool { return a.Call.Path == b.Call.Path && a.Title.Key == b.Title.Key }
	sameTitle := func(a, b plan.Step) bool { return sameCall(a, b) && a.Title.Error() == b.Title.Error() }
	for _, alike := range []func(a, b plan.Step) bool{sameTitle, sameCall} { // a title changes with a rename
		pending = slices.DeleteFunc(pending, func(i int) bool {
			k := slices.IndexFunc(untaken, func(s plan.Step) bool { return alike(s, j.Work.Steps[i]) })
			if k >= 0 {
				j.refreshStep(i, untaken[k])
				untaken = slices.Delete(untaken, k, k+1)
			}
			return k >= 0
		})
	}
	for _, i := range pending {
		if len(j.Steps[i].Changes) > 0 && j.Work.Steps[i].Makes == nil { // so its values are as it would set them
			j.skipAsDone(i)
		}
	}
}

// refreshStep leaves alone a step that refers to what the job makes, as a fresh plan may number those differently.
func (j *Job) refreshStep(i int, fresh plan.Step) {
	if fresh.Makes == nil && !fresh.Call.HasPendingID() {
		j.Work.Steps[i], j.Steps[i].Summary = fresh, fresh.Summary
	}
}

// Refuse fails a job that cannot be planned at its turn.
func (j *Job) Refuse(failure plan.Failure) {
	j.Steps[0].Note = i18n.Message{}
	j.endAs(Failed, failure)
}

// Refused reports whether the job ended by Refuse. One that was too late has forgone its steps instead.
func (j *Job) Refused() bool {
	return j.State == Failed && j.Steps[0].State == StepSkipped && !j.Steps[0].Forgone
}

// SkipAsDone passes over every step of a job that finds its work done.
func (j *Job) SkipAsDone() {
	for i := range j.Steps {
		j.SkipStep(i)
	}
	j.skipAsDone(0)
}

func (j *Job) skipAsDone(i int) {
	j.SkipStep(i)
	j.Steps[i].Note = i18n.M("It was so already.")
}
