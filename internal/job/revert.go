package job

import (
	"slices"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// WhyNoRevert is zero for a job whose Inverse may be run. Of a parent, only some children may have one.
func (j *Job) WhyNoRevert() i18n.Message {
	switch {
	case !j.State.Ended():
		return i18n.M("This job has not finished. Wait for it, or cancel it.")
	case j.Builds && j.State != Succeeded:
		return i18n.Message{}
	case j.Children == 0 && !j.changedAnything():
		return i18n.M("This job changed nothing, so there is nothing to revert.")
	case j.Inverse.Action == "" && len(j.Inverse.Warnings) > 0:
		return i18n.Sentences(j.Inverse.Warnings...)
	case j.Inverse.Action == "":
		return i18n.M("This job has no inverse, so it cannot be reverted.")
	case j.State == Succeeded || j.Children > 0:
		return i18n.Message{}
	case slices.ContainsFunc(j.Steps, func(s Step) bool { return s.State == StepAbandoned }):
		return i18n.M("It is not known what this job changed. Look at the resource, and use its form if need be.")
	case len(j.changesMade()) == 0:
		return i18n.M("This job did not get as far as replacing a value, so it cannot be reverted.")
	}
	return i18n.Message{}
}

// changesMade are those of the steps that are done.
func (j *Job) changesMade() (changes []plan.Change) {
	for _, step := range j.Steps {
		if step.State == StepDone && step.When == plan.OnSuccess {
			changes = append(changes, step.Changes...)
		}
	}
	return changes
}

// ChangedSince tells of each value that a revert would replace, and that is not as the job left it.
// deferred is what waits for the resource's next start, which stands for a value that the revert does not show.
func (j *Job) ChangedSince(revert plan.Plan, deferred []Deferred) (warnings []i18n.Message) {
	made := j.changesMade()
	for _, step := range revert.Steps {
		for _, change := range step.Changes {
			var left i18n.Message
			if i := slices.IndexFunc(made, change.SameValue); i >= 0 {
				left = made[i].After
			}
			now := change.Before
			waiting := slices.IndexFunc(deferred, func(d Deferred) bool { return d.SameValue(change) })
			if waiting >= 0 && now.IsZero() {
				now = deferred[waiting].After
			}
			if warning := describeChangeSince(change.Name(), left, now); !warning.IsZero() {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

func describeChangeSince(name, left, now i18n.Message) i18n.Message {
	switch {
	case left.Error() == now.Error():
		return i18n.Message{}
	case now.IsZero():
		return i18n.M("%s: this has changed again since. That job left it as %s.", name, left)
	case left.IsZero():
		return i18n.M("%s: this has changed again since, and is now %s. Reverting replaces that.", name, now)
	}
	return i18n.M("%s: this has changed again since. That job set %s, and it is now %s. Reverting replaces that.",
		name, left, now)
}
