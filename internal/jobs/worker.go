package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

var (
	errLeaseLost = errors.New("the job is no longer this worker's")
	// errOvertaken ends a wait because the job has changed under it: it was cancelled, or a late reply came.
	errOvertaken = errors.New("the job has changed")
	// errUnchanged ends a transaction that has nothing to store.
	errUnchanged = errors.New("the job is as it was")
)

// A worker runs one job for as long as it has the lease. It keeps nothing that is not in
// the store, so the next worker can go on from wherever this one stops.
type worker struct {
	*Engine
	id     string
	job    *job.Job // as last read or written
	epoch  int64
	client *decort.Client
	// inFlight outlasts the start of a shutdown, for a write that is under way.
	inFlight context.Context
	// planIsStale is set while the job has waited since it last looked at its resource.
	planIsStale bool
	// renewals counts writes in a row whose token was rejected, and delays those whose last reads had to be repeated.
	renewals, delays int
}

func (w *worker) run(ctx context.Context) {
	defer w.retire(w)
	err := w.drive(ctx)
	switch {
	case errors.Is(err, decort.ErrUnauthorized):
		err = w.update(func(j *job.Job, _ time.Time) { j.WaitForSignIn() })
	case ctx.Err() != nil && err != nil: // shutting down: hand the job over at once
		err = w.Store.RenewLeases(ctx, w.name, []string{w.id}, 0)
	}
	if err != nil && !errors.Is(err, errLeaseLost) {
		w.Log.Error("a job was interrupted, and resumes when its lease ends", "job", w.id, "error", err)
	}
}

func (w *worker) drive(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := w.explain(fmt.Errorf("panic: %v", cause))
			err = w.update(func(j *job.Job, now time.Time) { j.Crash(failure, now) })
		}
	}()
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.advance(ctx); err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
		if w.job.State != job.Running || w.job.WaitsForChildren() {
			return nil
		}
	}
}

// advance takes the job one state further.
func (w *worker) advance(ctx context.Context) error {
	i := w.job.Current()
	switch {
	case i < 0, w.job.WaitsForChildren(), w.job.Steps[i].State == job.StepPending && !w.job.StepIsDue(i):
		return w.update(func(*job.Job, time.Time) {}) // which settles it, or steers its children
	case w.Timing.TooLate(w.job, w.Now()):
		return w.update((*job.Job).Miss)
	case w.Timing.CancelEndsWait(w.job, w.Now()):
		return w.stopWaiting(i)
	case w.mustPlanAgain():
		return w.planAgain(ctx)
	}
	switch kind, state := w.job.Work.Steps[i].Kind(), w.job.Steps[i].State; {
	case state == job.StepUnknown, w.job.Restored && state == job.StepPending && kind == plan.WriteStep:
		return w.update(func(j *job.Job, _ time.Time) { j.AskAgain() })
	case kind == plan.ListStep:
		return w.leftovers(ctx, i)
	case kind == plan.ProtectStep:
		return w.changeProtection(i)
	case kind == plan.BatchStep:
		return w.beginBatch(ctx, i)
	case state == job.StepPending && kind == plan.WaitStep:
		return w.update(func(j *job.Job, now time.Time) { j.AwaitEffect(i, now) })
	case state == job.StepPending:
		return w.send(ctx, i)
	case state == job.StepSent:
		return w.investigate(ctx, i)
	default:
		return w.follow(ctx, i)
	}
}

func (w *worker) stopWaiting(i int) error {
	return w.update(func(j *job.Job, now time.Time) {
		if j.Current() == i { // else a late reply has just ended the step
			j.StopWaiting(now)
		}
	})
}

func (w *worker) mustPlanAgain() bool {
	return w.planIsStale && (w.job.Replannable() || w.job.AboutToChange())
}

// planAgain holds the job to its consent, since the resource may have changed while the job waited.
func (w *worker) planAgain(ctx context.Context) error {
	var fresh plan.Plan
	err := w.persist(ctx, func() (err error) {
		w.client.ProbeVersion(ctx)
		fresh, err = w.Planner.Plan(ctx, w.client, w.job.Work.Request)
		return err
	})
	if interrupts(ctx, err) {
		return err
	}
	w.planIsStale = false
	if !w.job.Replannable() && decort.Passing(err) {
		return w.failStep(ctx, w.job.Current(), err)
	}
	return w.updateIfChanged(func(j *job.Job, now time.Time) {
		j.NoteLosses(fresh.Losses)
		switch {
		case j.Frozen && j.AboutToChange() && (err == nil || errors.Is(err, plan.ErrAlreadySo)):
			j.Refresh(fresh, now)
		case !j.Replannable(): // its own earlier steps may be why it cannot be planned from the start
		case errors.Is(err, plan.ErrAlreadySo):
			j.SkipAsDone()
		case err != nil:
			j.Refuse(w.explain(err))
		default:
			j.Replan(fresh)
		}
	})
}

// beginBatch starts a parent's step i. Its children take it from there.
func (w *worker) beginBatch(ctx context.Context, i int) error {
	// With a dead token it must be the parent that waits, or its children would start whenever the owner came back.
	if !w.job.Later.IsZero() {
		err := w.persist(ctx, func() error { return w.client.CheckToken(ctx) })
		if interrupts(ctx, err) || w.Timing.TooLate(w.job, w.Now()) {
			return err
		}
	}
	return w.update(func(j *job.Job, now time.Time) { j.AwaitEffect(i, now) })
}

// owns reports whether this worker still has the job.
func (w *worker) owns(j *job.Job) bool { return j.Epoch == w.epoch && j.State == job.Running }

// update commits a change if this worker still has the job. A store that fails is tried
// again for a while, because the change may be the only record of a reply.
func (w *worker) update(change func(*job.Job, time.Time)) error {
	return w.updateIn(func(tx *store.Tx, j *job.Job) error {
		change(j, tx.Now)
		return nil
	})
}

// updateIfChanged is update for a change that mostly leaves the job as it is, and then need not wait for the disk.
func (w *worker) updateIfChanged(change func(*job.Job, time.Time)) error {
	var current *job.Job
	err := w.updateIn(func(tx *store.Tx, j *job.Job) error {
		before := contentOf(j)
		change(j, tx.Now)
		if bytes.Equal(contentOf(j), before) {
			current = j
			return errUnchanged
		}
		return nil
	})
	if errors.Is(err, errUnchanged) {
		w.job = current
		return nil
	}
	return err
}

// contentOf is what the store keeps of a job and its plan.
func contentOf(j *job.Job) []byte {
	content, _ := json.Marshal(struct { // plain data cannot fail to be encoded
		Job  *job.Job
		Work *job.Work
	}{j, j.Work})
	return content
}

// updateIn is update for a change that reads or writes more than the job.
func (w *worker) updateIn(change func(*store.Tx, *job.Job) error) error {
	giveUp := time.Now().Add(w.Timing.Proof)
	for {
		j, err := w.commit(w.inFlight, w.id, func(tx *store.Tx, j *job.Job) error {
			if !w.owns(j) {
				return errLeaseLost
			}
			if err := change(tx, j); err != nil {
				return err
			}
			if j.State == job.Running {
				j.Settle(tx.Now)
			}
			return nil
		})
		if err == nil {
			w.job = j
			return nil
		}
		final := errors.Is(err, errLeaseLost) || errors.Is(err, errUnchanged)
		if final || time.Now().After(giveUp) || sleep(w.inFlight, w.Timing.SlowestPoll) != nil {
			return err
		}
	}
}

// failStep fails step i with err, unless err only interrupts the worker.
func (w *worker) failStep(ctx context.Context, i int, err error) error {
	if interrupts(ctx, err) {
		return err
	}
	failure := w.explain(err)
	return w.update(func(j *job.Job, now time.Time) {
		j.Steps[i].Note = i18n.Message{}
		j.FailStep(i, failure, now)
	})
}

// interrupts reports whether err stops the worker, or its wait, without saying anything about the step.
func interrupts(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	return ctx.Err() != nil || errors.Is(err, decort.ErrUnauthorized) || errors.Is(err, errLeaseLost) ||
		errors.Is(err, errOvertaken)
}

func (w *worker) explain(err error) plan.Failure {
	if err == nil {
		return plan.Failure{}
	}
	failure, known := plan.Explain(err)
	if !known {
		w.Log.Error("running a job", "job", w.id, "error", err)
	}
	return failure
}
