package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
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
	return w.updateFamily(func(j *store.Job, children store.Family) error {
		step := &j.Steps[i]
		step.State, step.StartedAt = store.StepWaiting, time.Now()
		for _, state := range []store.State{store.Failed, store.Cancelled} {
			if err := children.Change(state, plan.MaxChildren, func(child *store.Job) {
				if retriable(child) {
					retry(child)
					child.State = store.Scheduled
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
		job, err := w.Store.Job(ctx, w.id)
		if err != nil {
			return err
		}
		tally, err := w.Store.Tally(ctx, w.id)
		if err != nil {
			return err
		}
		if !maps.Equal(tally, steered) || job.CancelAsked != w.job.CancelAsked || job.Epoch != w.epoch {
			err := w.updateFamily(func(j *store.Job, children store.Family) (err error) {
				steered, err = steer(j, i, children)
				return err
			})
			if err != nil || w.job.Steps[i].State != store.StepWaiting {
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
func steer(j *store.Job, i int, children store.Family) (store.Tally, error) {
	batch := j.Work.Steps[i].Batch
	tally, err := children.Tally()
	if err != nil {
		return nil, err
	}
	if stopping(j) || batch.StopAtFailure && tally[store.Failed] > 0 {
		err = children.Change(store.Scheduled, plan.MaxChildren, cancel)
	} else {
		err = children.Change(store.Scheduled, batch.AtOnce-tally.Active(), func(child *store.Job) {
			child.State, child.Credential = store.Queued, j.Credential
		})
	}
	if err != nil {
		return nil, err
	}
	if tally, err = children.Tally(); err != nil {
		return nil, err
	}
	left := j.Children - tally[store.Succeeded]
	j.Steps[i].Note = i18n.M("Succeeded: %s of %s. Failed: %s. Cancelled: %s. Waiting for a person: %s.",
		tally[store.Succeeded], j.Children, tally[store.Failed], tally[store.Cancelled], tally[store.NeedsAttention]+tally[store.NeedsSignIn])
	switch {
	case tally.Active()+tally[store.Scheduled] > 0:
	case left == 0:
		finish(j, i, store.StepDone)
	case stopping(j):
		finish(j, i, store.StepSkipped)
		j.Ending = cmp.Or(j.Ending, store.Cancelled)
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
	return w.update(func(j *store.Job) {
		if j.Steps[i].Note = i18n.M("Nothing is left."); len(found) > 0 {
			j.Steps[i].Note = i18n.M("Still there (%s): %s", len(found), namesOf(found))
		}
		if len(unexpected) == 0 || j.Ending != "" { // which explains them
			finish(j, i, store.StepDone)
		} else {
			fail(j, i, plan.Failure{Message: i18n.M("These were not expected to be there: %s", namesOf(unexpected))})
		}
	})
}

func namesOf(objects []decort.Object) string {
	return plan.Some(objects, surveyedNames, func(o decort.Object) string { return o.Name })
}
