package job

import (
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds the rules for children that come after others, and for the parts of a job that Builds.

// Prerequisites are those of its siblings that the job comes after.
func (j *Job) Prerequisites(siblings []*Job) []*Job {
	return slices.DeleteFunc(slices.Clone(siblings), func(s *Job) bool { return !slices.Contains(j.After, s.ID) })
}

// Forgo cancels a child that has not started, as one that it comes after has not succeeded.
func (j *Job) Forgo(prerequisite *Job, now time.Time) {
	j.CancelAsked, j.CancelAskedAt = true, now
	message := i18n.M("It was not started, as it comes after “%s: %s”, which did not succeed.",
		prerequisite.Title, prerequisite.Subject)
	j.cutShort(Cancelled, plan.Failure{Message: message}, now)
}

// Inherit tells a child what its prerequisites have made.
func (j *Job) Inherit(prerequisites []*Job) {
	j.Given = decort.Made{}
	for _, prerequisite := range prerequisites {
		maps.Copy(j.Given, prerequisite.Made())
	}
}

// resumeFixed keeps the steps that are done, as no new plan would show that they need not be made again.
func (j *Job) resumeFixed() {
	for i, step := range j.Steps {
		if step.State != StepDone {
			j.resetStep(i)
		}
	}
}

// RefuseTakenName fails step i of a Fixed job, in place of the form that would fault the name at the job's turn.
func (j *Job) RefuseTakenName(i int, now time.Time) {
	message := i18n.M("The name %s is taken now, so this was not sent. Rename or destroy what has it, and retry.",
		j.Work.Steps[i].Makes.Lookup.Name)
	j.FailStep(i, plan.Failure{Message: message}, now)
}

// Abandon keeps a job that has ended from being retried, as what it made is to be removed.
func (j *Job) Abandon() {
	j.Work, j.Decided = nil, j.Decided+1
	j.Failure = plan.Failure{Message: i18n.M("It did not succeed, and a later job was asked to remove what it made.")}
	j.Steps[0].Failure = plan.Failure{}
}
