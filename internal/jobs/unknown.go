package jobs

import (
	"context"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
)

// This file looks on the platform for the effect of a write whose outcome is unknown.

// investigate looks for proof that a write with an unknown outcome took effect. Nothing proves
// that it did not, so with no proof by the deadline a person must decide.
func (w *worker) investigate(ctx context.Context, i int) error {
	// Each commit first makes sure that the reply has not come after all, to the worker that sent the call.
	whileUnanswered := func(change func(*job.Job, time.Time)) error {
		return w.update(func(j *job.Job, now time.Time) {
			if j.Steps[i].State == job.StepSent {
				change(j, now)
			}
		})
	}
	if w.job.Steps[i].WaitingSince.IsZero() {
		return whileUnanswered(func(j *job.Job, now time.Time) { j.RecordLostAnswer(i, now) })
	}
	proven, named, err := w.awaitProof(ctx, i)
	if interrupts(ctx, err) {
		return err
	}
	if proven {
		return whileUnanswered(func(j *job.Job, now time.Time) { j.RecordProof(i, j.ProvenMade(i, named), now) })
	}
	return whileUnanswered(func(j *job.Job, _ time.Time) {
		j.NoteCandidates(i, named)
		j.MarkUnknown(i, j.Steps[i].Failure)
	})
}

func (w *worker) awaitProof(ctx context.Context, i int) (proven bool, named []decort.Object, err error) {
	step := w.job.Work.Steps[i]
	if step.Makes == nil && !w.job.Steps[i].Provable {
		return false, nil, nil
	}
	proven, err = w.poll(ctx, w.Timing.Deadline(w.job.Steps[i]), func() (_ bool, err error) {
		if step.Makes == nil {
			return w.client.Holds(ctx, *step.Until, w.job.Made())
		}
		named, err = w.namesakes(ctx, step.Makes.Lookup)
		return w.job.ProvenMade(i, named) != 0, err
	})
	return proven, named, err
}

// markUnknown asks a person about a call that was accepted, but could not be followed to its end.
func (w *worker) markUnknown(ctx context.Context, i int, cause error) error {
	failure := w.explain(cause)
	var named []decort.Object
	if makes := w.job.Work.Steps[i].Makes; makes != nil {
		named, _ = w.namesakes(ctx, makes.Lookup) // what cannot be shown now is shown at a "Send again"
	}
	return w.update(func(j *job.Job, _ time.Time) {
		j.NoteCandidates(i, named)
		j.MarkUnknown(i, failure)
	})
}
