package job

import (
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A person may answer long after they were asked, and the first call may have taken effect by then.
// This file holds what keeps "Send again" from repeating it unnoticed.

// A Sighting is what the platform shows of a call with an unknown outcome.
type Sighting struct {
	// Holds is set if the step's check, which was false before the call, is true.
	Holds bool
	// Named have the name of what the step makes.
	Named []decort.Object
}

// NoteCandidates keeps those of the objects with step i's name that its call may have made.
// It reports whether one of them had not been noted before.
func (j *Job) NoteCandidates(i int, named []decort.Object) (anyNew bool) {
	step := &j.Steps[i]
	step.Makes = j.Work.Steps[i].Makes // which an earlier release did not copy
	var ids []decort.ID
	for _, object := range slices.DeleteFunc(j.MayHaveMade(i, named), j.madeByAnother) {
		ids = append(ids, object.ID)
		anyNew = anyNew || !slices.Contains(step.Candidates, object.ID)
	}
	step.Candidates = ids
	return anyNew
}

// AwaitsResend reports whether a person has asked for the step's call to be made again, and nothing has overtaken that.
func (s Step) AwaitsResend() bool { return s.State == StepUnknown && s.ResendAsked }

// Resend makes step i ready to be sent again, unless the platform shows something that the person did not know.
// It adopts nothing, as by now someone may have made the thing by hand.
func (j *Job) Resend(i int, seen Sighting, now time.Time) {
	step := &j.Steps[i]
	anyNew := j.NoteCandidates(i, seen.Named)
	switch {
	case seen.Holds:
		step.Failure = plan.Failure{}
		step.Note = i18n.M("The platform shows the change by now, so the call was not sent again.")
		j.CompleteStep(i, now)
	case anyNew:
		step.Note = i18n.M("The call was not sent again, as something with that name has appeared meanwhile.")
		j.MarkUnknown(i, step.Failure)
	default:
		j.resetStep(i)
		j.dropTime()
	}
}
