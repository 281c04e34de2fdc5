package job

import (
	"slices"

	"decort-console/internal/decort"
)

// MayHaveLeft lists the steps that have, or may have, made something, if the job has ended short of success.
// A call that the controller refused made nothing, but one whose task failed may have.
func (j *Job) MayHaveLeft() (steps []int) {
	if !j.State.Ended() || j.State == Succeeded {
		return nil
	}
	for i, step := range j.Steps {
		refused := step.State == StepFailed && step.WaitingSince.IsZero() && step.Lost == nil
		if (step.Makes != nil || step.MakesNamed.Name != "") && step.wasSent() && !refused {
			steps = append(steps, i)
		}
	}
	return steps
}

// LeftBy is MayHaveMade for a job that has ended: it also drops what was made afterwards, or by someone else.
func (j *Job) LeftBy(i int, found []decort.Object) []decort.Object {
	return slices.DeleteFunc(j.MayHaveMade(i, found), func(o decort.Object) bool {
		if id := j.Steps[i].Reply.ID; id != 0 {
			return o.ID != id
		}
		// A call with no answer may still have been at work when the job ended.
		unanswered := j.Steps[i].State == StepAbandoned || j.Steps[i].Lost != nil
		later := !unanswered && o.CreatedAt.Time().After(j.EndedAt)
		return later || j.madeByAnother(o)
	})
}

// madeByAnother is false for a record that does not name its maker, such as a disk's.
func (j *Job) madeByAnother(o decort.Object) bool { return o.CreatedBy != "" && !o.MadeBy(j.Owner) }
