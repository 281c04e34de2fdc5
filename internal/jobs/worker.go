package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

var (
	errLeaseLost = errors.New("another worker has the job")
	// errOvertaken ends a wait because the job has changed under it: it was cancelled, or a late reply came.
	errOvertaken = errors.New("the job has changed")
)

// A worker runs one job for as long as it has the lease. It keeps nothing that is not in
// the store, so the next worker can go on from wherever this one stops.
type worker struct {
	*Engine
	id     string
	job    *job.Job // as last read or written
	epoch  int64
	parent bool
	client *decort.Client
	// inFlight outlasts the start of a shutdown, for a write that is under way.
	inFlight context.Context
	// renewals counts writes in a row whose token was rejected.
	renewals int
}

func (w *worker) run(ctx context.Context) {
	defer w.retire(w)
	err := w.drive(ctx)
	switch {
	case errors.Is(err, decort.ErrUnauthorized):
		err = w.update(func(j *job.Job) { j.State = job.NeedsSignIn })
	case ctx.Err() != nil && err != nil: // shutting down: hand the job over at once
		err = w.Store.RenewLeases(ctx, w.name, []string{w.id}, 0)
	}
	if err != nil && !errors.Is(err, errLeaseLost) {
		w.Log.Error("a job was interrupted, and resumes when its lease ends", "job", w.id, "error", err)
	} else if w.job.State != job.Running {
		w.Log.Info("job", "job", w.id, "state", w.job.State, "user", w.job.Owner, "kind", w.job.Kind, "action", w.job.Action, "resource", w.job.ResourceID)
	}
}

func (w *worker) drive(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = w.crashed(fmt.Errorf("panic: %v", cause))
		}
	}()
	for planned := false; w.job.State == job.Running; {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch {
		case w.tooLate(w.job):
			err = w.update(miss)
		case !planned && !w.job.Frozen && !stopping(w.job):
			planned, err = true, w.replan(ctx)
		default:
			err = w.advance(ctx)
		}
		if err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return nil
}

// crashed ends a job that the console itself cannot run, without claiming to know more than it does.
func (w *worker) crashed(err error) error {
	failure := w.explain(err)
	return w.update(func(j *job.Job) {
		abandonOpenSteps(j)
		j.Failure = failure
		end(j, job.Failed)
	})
}

// replan plans again at the front of the queue, since the resource may have changed while the job waited.
func (w *worker) replan(ctx context.Context) error {
	var fresh plan.Plan
	err := w.persist(ctx, func() (err error) {
		w.client.ProbeVersion(ctx)
		fresh, err = w.Planner.Plan(ctx, w.client, w.job.Work.Request)
		return err
	})
	if interrupts(ctx, err) {
		return err
	}
	if errors.Is(err, plan.ErrAlreadySo) {
		return w.update(func(j *job.Job) {
			abandonOpenSteps(j)
			j.Steps[0].Note = i18n.M("It was so already.")
		})
	}
	if step, found := fresh.Surprise(w.job.Work.Steps); err == nil && found {
		err = i18n.M("The resource has changed, and the job would now need a step that you did not confirm: %s. Nothing was sent.", step.Title)
	}
	if err != nil {
		failure := w.explain(err)
		return w.update(func(j *job.Job) { j.Ending, j.Failure = job.Failed, failure })
	}
	return w.update(func(j *job.Job) {
		j.SetPlan(fresh.Steps)
		for _, resource := range fresh.Resources {
			if !slices.Contains(j.Resources, resource) {
				// Others may be ahead on it, so go back to the queue and plan again from its front.
				j.Resources, j.State = append(j.Resources, resource), job.Queued
			}
		}
	})
}

// advance takes the current step one state further.
func (w *worker) advance(ctx context.Context) error {
	i := w.job.Current()
	if i < 0 || w.job.Steps[i].State == job.StepPending && !due(w.job, i) {
		return w.update(func(*job.Job) {}) // which settles it
	}
	switch step, state := w.job.Work.Steps[i], w.job.Steps[i].State; {
	case w.job.Restored && state == job.StepPending && step.Call.Path != "":
		return w.update(holdRestored)
	case step.Survey != nil:
		return w.survey(ctx, i)
	case step.Batch != nil && state == job.StepPending:
		return w.beginBatch(ctx, i)
	case step.Batch != nil:
		return w.supervise(ctx, i)
	case state == job.StepPending:
		return w.send(ctx, i)
	case state == job.StepSent:
		return w.investigate(ctx, i)
	case state == job.StepWaiting:
		return w.follow(ctx, i)
	default:
		return w.update(func(j *job.Job) { j.State = job.NeedsAttention })
	}
}

// update commits a change if this worker still has the job. A store that fails is tried
// again for a while, because the change may be the only record of a reply.
func (w *worker) update(change func(*job.Job)) error {
	return w.updateFamily(func(j *job.Job, _ store.Family) error {
		change(j)
		return nil
	})
}

func (w *worker) updateFamily(change func(*job.Job, store.Family) error) error {
	for giveUp := time.Now().Add(w.Timing.Proof); ; {
		j, err := w.announce(w.Store.UpdateFamily(w.inFlight, w.id, func(j *job.Job, children store.Family) error {
			if j.Epoch != w.epoch || j.State != job.Running {
				return errLeaseLost
			}
			err := change(j, children)
			settle(j)
			return err
		}))
		if err == nil {
			w.job = j
		}
		if err == nil || errors.Is(err, errLeaseLost) || time.Now().After(giveUp) || sleep(w.inFlight, w.Timing.SlowestPoll) != nil {
			return err
		}
	}
}

// poll calls try, ever more slowly, until it is done, the deadline passes or step i leaves its state.
// Errors that may pass are tried again, and the last is returned at the deadline.
func (w *worker) poll(ctx context.Context, deadline time.Time, try func() (done bool, err error)) (bool, error) {
	i := w.job.Current()
	state := w.job.Steps[i].State
	for pause := w.Timing.FirstPoll; ; pause = min(pause*3/2, w.Timing.SlowestPoll) {
		next := time.Now().Add(pause)
		done, err := try()
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if done || err != nil && !decort.Passing(err) || time.Now().After(deadline) {
			return done, err
		}
		if err := sleep(ctx, max(time.Until(next), w.Timing.FirstPoll)); err != nil {
			return false, err
		}
		j, err := w.Store.Job(ctx, w.id)
		if err != nil {
			continue // the next commit is fenced in any case
		}
		if j.Epoch != w.epoch {
			return false, errLeaseLost
		}
		if w.job = j; j.Steps[i].State != state || state == job.StepPending && !due(j, i) {
			return false, errOvertaken
		}
	}
}

// persist makes a read that the current step cannot go without, and says so on the step while the controller is away.
func (w *worker) persist(ctx context.Context, read func() error) error {
	i := w.job.Current()
	_, err := w.poll(ctx, time.Now().Add(w.Timing.Patience), func() (bool, error) {
		err := read()
		if decort.Passing(err) && ctx.Err() == nil && w.job.Steps[i].Note.IsZero() {
			note := i18n.M("%s Trying again.", w.explain(err).Message)
			if err := w.update(func(j *job.Job) { j.Steps[i].Note = note }); err != nil {
				return false, err
			}
			if w.job.Current() != i {
				return false, errOvertaken
			}
		}
		return err == nil, err
	})
	return err
}

// interrupts reports whether err stops the worker, or its wait, without saying anything about the step.
func interrupts(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, decort.ErrUnauthorized) || errors.Is(err, errLeaseLost) || errors.Is(err, errOvertaken))
}

func (w *worker) explain(err error) plan.Failure {
	failure, known := plan.Explain(err)
	if !known {
		w.Log.Error("running a job", "job", w.id, "error", err)
	}
	return failure
}
