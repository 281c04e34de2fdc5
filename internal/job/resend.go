package job

import (
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A call with an unknown outcome may take effect at any time, even after a person has said to send it again.
// This file holds what keeps the job from repeating it unnoticed.

// A LostCall is the first call of a step that is sent again.
type LostCall struct {
	SentAt time.Time `json:"sentAt"`
	// Namesakes are those from before it.
	Namesakes []decort.ID `json:"namesakes,omitempty"`
}

// A Sighting is what the platform shows of a call with an unknown outcome.
type Sighting struct {
	// Holds is set if the call's check, which was false before it, is true.
	Holds bool
	// Named have the name of what the step makes.
	Named []decort.Object
}

// sendAgain makes unknown step i pending, and keeps what is needed to see the effect of its first call.
func (j *Job) sendAgain(i int) {
	step, planned := &j.Steps[i], j.Work.Steps[i]
	if step.Lost == nil && step.wasSent() {
		step.Lost = &LostCall{SentAt: step.SentAt, Namesakes: step.Namesakes}
		j.copyMakes(i)
		if j.Work.LostChecks == nil {
			j.Work.LostChecks = map[int]*decort.Check{}
		}
		delete(j.Work.LostChecks, i)
		if step.Provable {
			j.Work.LostChecks[i] = planned.Until
		}
	}
	j.resetStep(i)
	j.dropTime()
}

// LostCheck is the check that would prove step i's lost call, or nil.
func (j *Job) LostCheck(i int) *decort.Check {
	if j.Steps[i].Lost == nil {
		return nil
	}
	return j.Work.LostChecks[i]
}

// HeedLostCall keeps pending step i from being sent if the platform shows something of its lost call that the person
// did not know. It adopts nothing, as by now someone may have made the thing by hand.
func (j *Job) HeedLostCall(i int, seen Sighting, now time.Time) {
	step := &j.Steps[i]
	if step.State != StepPending { // it has just been given up
		return
	}
	anyNew := j.NoteCandidates(i, seen.Named)
	switch {
	case seen.Holds:
		step.Note = i18n.M("The platform shows the change by now, so the call was not sent again.")
		j.CompleteStep(i, now)
	case anyNew:
		step.Note = i18n.M("The call was not sent again, as something with that name has appeared meanwhile.")
		j.MarkUnknown(i, step.Failure)
	}
}

// NoteCandidates keeps those of the objects with step i's name that its call may have made.
// It reports whether one of them had not been noted before.
func (j *Job) NoteCandidates(i int, named []decort.Object) (anyNew bool) {
	var ids []decort.ID
	for _, object := range slices.DeleteFunc(j.MayHaveMade(i, named), j.madeByAnother) {
		ids = append(ids, object.ID)
		anyNew = anyNew || !slices.Contains(j.Steps[i].Candidates, object.ID)
	}
	j.Steps[i].Candidates = ids
	j.copyMakes(i)
	return anyNew
}

// recallLostCall is for a step that ends short of success.
func (s *Step) recallLostCall() {
	if s.Lost != nil {
		s.Note = i18n.M("An earlier call for this step may have taken effect.")
	}
}
