package job

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds what is recorded of a step's call: before it is made, and for each kind of answer.

// clockDifference is how far the platform's clock may be behind ours.
const clockDifference = time.Minute

// MarkSent is committed before step i's call is made.
func (j *Job) MarkSent(i int, before Before, now time.Time) {
	step := &j.Steps[i]
	step.State, step.SentAt, step.Before, step.Note = StepSent, now, before, i18n.Message{}
	step.StartedAt = cmp.Or(step.StartedAt, now)
	j.copyMakes(i)
	j.Frozen = true
}

// copyMakes gives step i what its plan says that it makes. A step that an earlier release sent lacks that.
func (j *Job) copyMakes(i int) {
	j.Steps[i].Makes, j.Steps[i].MakesNamed = j.Work.Steps[i].Makes, j.Work.Steps[i].MakesNamed
}

// AwaitsReply reports whether step i is still the call that was sent at that time, and nobody has settled it.
func (j *Job) AwaitsReply(i int, sentAt time.Time) bool {
	if i >= len(j.Steps) || !j.Steps[i].SentAt.Equal(sentAt) {
		return false
	}
	return j.Steps[i].State == StepSent || j.Steps[i].State == StepUnknown
}

// RecordAnswer takes in the answer to step i's call: its reply, or the error with its failure in words.
// An answer that comes after the job has asked a person lets it go on.
func (j *Job) RecordAnswer(i int, reply decort.Reply, err error, failure plan.Failure, now time.Time) {
	step := &j.Steps[i]
	switch {
	case err == nil:
		j.recordReply(i, reply, now)
	case HadNoEffect(err):
		step.State, step.SentAt = StepPending, time.Time{}
		j.NoteDelay(i, failure)
		j.Frozen = j.SentAnything() || j.Restored
	case decort.Uncertain(err):
		step.Failure, step.WaitingSince = failure, now
		return
	default:
		j.FailStep(i, failure, now)
	}
	if j.State == NeedsAttention {
		j.State = Queued
	}
}

// HadNoEffect reports whether a write never got as far as the controller's work, so that it may be made again.
func HadNoEffect(err error) bool {
	return decort.TurnedAway(err) || errors.Is(err, decort.ErrUnauthorized)
}

// NoteDelay says on step i why it is being tried again.
func (j *Job) NoteDelay(i int, cause plan.Failure) {
	j.Steps[i].Note = i18n.M("%s Trying again.", cause.Message)
}

func (j *Job) recordReply(i int, reply decort.Reply, now time.Time) {
	j.Steps[i].Reply, j.Steps[i].Lost = reply, nil
	j.AwaitEffect(i, now)
	j.recordMade(i, reply.ID)
	planned := j.Work.Steps[i]
	switch {
	case reply.Deferred:
		j.Steps[i].Note = i18n.M("Done. It takes effect at the next start.")
		j.CompleteStep(i, now)
	case reply.Task == "" && planned.Until == nil && (planned.Makes == nil || reply.ID != 0):
		j.CompleteStep(i, now)
	}
}

// AwaitEffect begins the wait for step i's task, check or children.
func (j *Job) AwaitEffect(i int, now time.Time) {
	step := &j.Steps[i]
	step.State, step.WaitingSince, step.Failure = StepWaiting, now, plan.Failure{}
	step.StartedAt = cmp.Or(step.StartedAt, now)
}

// RecordTask copies the progress of step i's task.
func (j *Job) RecordTask(i int, task decort.Task, now time.Time) {
	step := &j.Steps[i]
	step.Stage, step.Log, step.TaskEnded = task.Stage, task.Log, task.Completed
	switch {
	case task.Completed && task.Error != "":
		j.FailStep(i, plan.Failure{Message: i18n.M("The controller's task failed."), Words: task.Error}, now)
	case task.Completed:
		step.WaitingSince = now
		j.recordMade(i, task.MadeID())
	}
}

// RecordLostAnswer notes that the worker which sent step i is gone, and the answer with it.
func (j *Job) RecordLostAnswer(i int, now time.Time) {
	step := &j.Steps[i]
	step.WaitingSince = now
	if step.Failure.IsZero() {
		step.Failure.Message = i18n.M("The console stopped after it had sent this call, before the answer came.")
	}
}

// RecordProof goes on with a step whose answer was lost, but whose effect the platform shows.
// madeID is what it was found to have made, or 0.
func (j *Job) RecordProof(i int, madeID decort.ID, now time.Time) {
	j.AwaitEffect(i, now)
	j.Steps[i].Note = i18n.M("The answer was lost, but the platform shows the change.")
	if madeID != 0 {
		j.Adopt(i, madeID)
	}
}

// MayHaveMade keeps those of the objects with step i's name that were not there before its first call.
func (j *Job) MayHaveMade(i int, found []decort.Object) []decort.Object {
	sentAt, namesakes := j.Steps[i].SentAt, j.Steps[i].Namesakes
	if lost := j.Steps[i].Lost; lost != nil {
		sentAt, namesakes = lost.SentAt, lost.Namesakes
	}
	earliest := cmp.Or(sentAt, j.CreatedAt).Add(-clockDifference)
	return slices.DeleteFunc(slices.Clone(found), func(o decort.Object) bool {
		older := o.CreatedAt != 0 && o.CreatedAt.Time().Before(earliest)
		return older || slices.Contains(namesakes, o.ID)
	})
}

// ProvenMade returns the object that proves step i, whose answer was lost, to have taken effect: the only new one
// with its name, made by the job's owner after the call. The platform counts whole seconds. It is 0 with no proof.
func (j *Job) ProvenMade(i int, found []decort.Object) decort.ID {
	found = j.MayHaveMade(i, found)
	sentAt := j.Steps[i].SentAt.Truncate(time.Second)
	if len(found) != 1 || !found[0].MadeBy(j.Owner) || found[0].CreatedAt.Time().Before(sentAt) {
		return 0
	}
	return found[0].ID
}

// Adopt takes an object that was found by name for the one that step i made.
func (j *Job) Adopt(i int, id decort.ID) {
	j.recordMade(i, id)
	j.Steps[i].Adopted = true
}

// recordMade notes the ID that step i made. The job holds the new resource from then on.
func (j *Job) recordMade(i int, id decort.ID) {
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
