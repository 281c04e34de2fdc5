package job

import (
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds a job to its consent when it is planned again from the live resource.

// Replannable reports whether the job's steps may still be replaced.
func (j *Job) Replannable() bool { return !j.Frozen && !j.Stopping() }

// AboutToRemove reports whether the job's next step is a removal that it was asked for.
func (j *Job) AboutToRemove() bool {
	i := j.Current()
	return i >= 0 && !j.Stopping() && j.Steps[i].State == StepPending && j.Steps[i].Impact == plan.Removal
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
	j.Steps[0].StartedAt, j.Steps[0].Note = first.StartedAt, first.Note // of its tries so far
	for _, resource := range fresh.Resources {
		if !slices.Contains(j.Resources, resource) {
			// Others may be ahead on it, so go back to the queue and plan again from its front.
			j.Resources, j.State = append(j.Resources, resource), Queued
		}
	}
}

// RecheckRemoval fails the removal that a job is about to send after a pause, if that would now take more with it
// than was confirmed. The job's steps are fixed by then, so nothing else of the fresh plan counts.
func (j *Job) RecheckRemoval(fresh plan.Plan, now time.Time) {
	if beyond := j.consent().NewlyAffected(fresh); !beyond.IsZero() && j.AboutToRemove() {
		message := i18n.M("This step was not sent, as it would now do what you did not confirm. %s", beyond)
		j.FailStep(j.Current(), plan.Failure{Message: message}, now)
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
	j.Steps[0].Note = i18n.M("It was so already.")
}
