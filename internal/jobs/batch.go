package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// A parent's children are stored with it, as scheduled jobs. Its batch step lets them into the queue a few at a time.

const surveyedNames = 20

// beginBatch starts step i. On a retry, it first puts back the children that did not succeed.
func (w *worker) beginBatch(ctx context.Context, i int) error {
	// With a dead token it must be the parent that waits, or its children would start whenever the owner came back.
	if !w.job.Later.IsZero() && !stopping(w.job) {
		if err := w.persist(ctx, func() error { return w.client.CheckToken(ctx) }); interrupts(ctx, err) || w.tooLate(w.job) {
			return err
		}
	}
	return w.updateFamily(func(j *job.Job, children store.Family) error {
		step := &j.Steps[i]
		step.State, step.StartedAt = job.StepWaiting, time.Now()
		for _, state := range []job.State{job.Failed, job.Cancelled} {
			if err := children.Change(state, plan.MaxChildren, func(child *job.Job) {
				if retriable(child) {
					retry(child)
					child.State = job.Scheduled
				}
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// supervise steers the batch each time that the tally of its children changes, until all have ended.
func (w *worker) supervise(ctx context.Context, i int) error {
	news, unsubscribe := w.Subscribe(w.job.Owner)
	defer unsubscribe()
	var steered store.Tally
	for {
		j, err := w.Store.Job(ctx, w.id)
		if err != nil {
			return err
		}
		tally, err := w.Store.Tally(ctx, w.id)
		if err != nil {
			return err
		}
		if !maps.Equal(tally, steered) || j.CancelAsked != w.job.CancelAsked || j.Epoch != w.epoch {
			err := w.updateFamily(func(j *job.Job, children store.Family) (err error) {
				steered, err = steer(j, i, children)
				return err
			})
			if err != nil || w.job.Steps[i].State != job.StepWaiting {
				return err
			}
			signal(w.wake)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-news:
		case <-time.After(w.Timing.SlowestPoll):
		}
	}
}

// steer starts or cancels the children that wait, and ends step i with the last of them.
func steer(j *job.Job, i int, children store.Family) (store.Tally, error) {
	batch := j.Work.Steps[i].Batch
	tally, err := children.Tally()
	if err != nil {
		return nil, err
	}
	if stopping(j) || batch.StopAtFailure && tally[job.Failed] > 0 {
		err = children.Change(job.Scheduled, plan.MaxChildren, cancel)
	} else {
		err = children.Change(job.Scheduled, batch.AtOnce-tally.Active(), func(child *job.Job) {
			child.State, child.Credential = job.Queued, j.Credential
		})
	}
	if err != nil {
		return nil, err
	}
	if tally, err = children.Tally(); err != nil {
		return nil, err
	}
	left := j.Children - tally[job.Succeeded]
	j.Steps[i].Note = i18n.M("Succeeded: %s of %s. Failed: %s. Cancelled: %s. Waiting for a person: %s.",
		tally[job.Succeeded], j.Children, tally[job.Failed], tally[job.Cancelled], tally[job.NeedsAttention]+tally[job.NeedsSignIn])
	switch {
	case tally.Active()+tally[job.Scheduled] > 0:
	case left == 0:
		finish(j, i, job.StepDone)
	case stopping(j):
		finish(j, i, job.StepSkipped)
		j.Ending = cmp.Or(j.Ending, job.Cancelled)
	default:
		fail(j, i, plan.Failure{Message: i18n.M("%s of %s did not succeed. Retry runs only those.", left, j.Children)})
	}
	return tally, nil
}

// survey lists what step i's lookup finds now, and fails the step if any of that was not expected.
func (w *worker) survey(ctx context.Context, i int) error {
	survey := w.job.Work.Steps[i].Survey
	var found []decort.Object
	if err := w.persist(ctx, func() (err error) {
		found, err = w.client.Find(ctx, survey.Lookup, made(w.job))
		return err
	}); err != nil {
		return w.failStep(ctx, i, err)
	}
	unexpected := slices.DeleteFunc(slices.Clone(found), func(o decort.Object) bool { return slices.Contains(survey.Expected, o.ID) })
	return w.update(func(j *job.Job) {
		if j.Steps[i].Note = i18n.M("Nothing is left."); len(found) > 0 {
			j.Steps[i].Note = i18n.M("Still there (%s): %s", len(found), namesOf(found))
		}
		if len(unexpected) == 0 || j.Ending != "" { // which explains them
			finish(j, i, job.StepDone)
		} else {
			fail(j, i, plan.Failure{Message: i18n.M("These were not expected to be there: %s", namesOf(unexpected))})
		}
	})
}

func namesOf(objects []decort.Object) string {
	return plan.Some(objects, surveyedNames, func(o decort.Object) string { return o.Name })
}
