package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// send makes step i's write: commit "sent", check the lease, call, commit the result.
func (w *worker) send(ctx context.Context, i int) error {
	step, started := w.job.Work.Steps[i], w.job.Steps[i].StartedAt
	if started.IsZero() {
		started = time.Now()
	}
	if step.Call.Path == "" {
		return w.update(func(j *job.Job) { j.Steps[i].State, j.Steps[i].StartedAt = job.StepWaiting, started })
	}
	call, err := step.Call.Ready(made(w.job), w.job.Reason)
	if err != nil {
		return w.failStep(ctx, i, err)
	}
	var token decort.Token
	var alreadySo bool
	if err := w.persist(ctx, func() (err error) {
		if step.Until != nil && step.Makes == nil {
			if alreadySo, err = w.client.Holds(ctx, *step.Until, made(w.job)); err != nil {
				return err
			}
		}
		token, err = w.client.Token(ctx)
		return err
	}); err != nil {
		return w.failStep(ctx, i, err)
	}
	if alreadySo && w.job.Ending != "" { // a clean-up with nothing to clean
		return w.update(func(j *job.Job) { j.Steps[i].State = job.StepSkipped })
	}

	select {
	case w.writes <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	sentAt, reply, err := w.call(i, call, token, started, step.Until != nil && !alreadySo)
	<-w.writes
	if sentAt.IsZero() {
		return err
	}
	if err := w.record(i, sentAt, reply, err); err != nil {
		return err
	}
	return w.prepareResend(ctx, i, token, err)
}

// call returns a zero time if the step was not marked as sent.
func (w *worker) call(i int, call decort.Call, token decort.Token, started time.Time, provable bool) (time.Time, decort.Reply, error) {
	sentAt := time.Now()
	if err := w.update(func(j *job.Job) {
		if step := &j.Steps[i]; due(j, i) { // a cancel may have just come
			step.State, step.StartedAt, step.SentAt, step.Provable, step.Note = job.StepSent, started, sentAt, provable, i18n.Message{}
			j.Frozen = true
		}
	}); err != nil || w.job.Steps[i].State != job.StepSent {
		return time.Time{}, decort.Reply{}, err
	}
	if time.Since(sentAt) > w.Timing.Lease/2 { // this process has stalled, and another may have taken over
		if j, err := w.Store.Job(w.inFlight, w.id); err != nil || j.Epoch != w.epoch {
			return sentAt, decort.Reply{}, decort.ErrUnreachable
		}
	}
	reply, err := w.client.Send(w.inFlight, call, token)
	return sentAt, reply, err
}

// record commits the answer to a write. A worker that has lost its lease does so too,
// as long as the step is still the one that it sent and nobody has settled it.
func (w *worker) record(i int, sentAt time.Time, reply decort.Reply, sendErr error) error {
	apply := func(j *job.Job) {
		step := &j.Steps[i]
		switch {
		case sendErr == nil:
			step.State, step.Reply, step.Failure = job.StepWaiting, reply, plan.Failure{}
			recordMade(j, i, reply.ID)
			if reply.Deferred {
				step.Note = i18n.M("Done. It takes effect at the next start.")
			}
			if planned := j.Work.Steps[i]; reply.Deferred || reply.Task == "" && planned.Until == nil && (planned.Makes == nil || reply.ID != 0) {
				finish(j, i, job.StepDone)
			}
		case hadNoEffect(sendErr):
			step.State, step.SentAt = job.StepPending, time.Time{}
			step.Note = i18n.M("%s Trying again.", w.explain(sendErr).Message)
			j.Frozen = slices.ContainsFunc(j.Steps, func(s job.Step) bool { return !s.SentAt.IsZero() })
		case decort.Uncertain(sendErr):
			step.Failure = w.explain(sendErr)
		default:
			fail(j, i, w.explain(sendErr))
		}
	}
	err := w.update(apply)
	if !errors.Is(err, errLeaseLost) || decort.Uncertain(sendErr) {
		return err
	}
	_, err = w.announce(w.Store.UpdateJob(w.inFlight, w.id, func(j *job.Job) error {
		if i >= len(j.Steps) || !j.Steps[i].SentAt.Equal(sentAt) || j.Steps[i].State != job.StepSent && j.Steps[i].State != job.StepUnknown {
			return errLeaseLost
		}
		if apply(j); j.State == job.NeedsAttention {
			j.State = job.Queued
		}
		return nil
	}))
	return errors.Join(errLeaseLost, err)
}

// hadNoEffect reports whether a write never got as far as the controller's work, so that it may be made again.
func hadNoEffect(err error) bool {
	return errors.Is(err, decort.ErrUnreachable) || errors.Is(err, decort.ErrUnauthorized)
}

// prepareResend waits out a refused connection, or renews a rejected token.
func (w *worker) prepareResend(ctx context.Context, i int, token decort.Token, sendErr error) error {
	if !hadNoEffect(sendErr) || w.job.Current() != i {
		w.renewals = 0
		return nil
	}
	if errors.Is(sendErr, decort.ErrUnauthorized) {
		if w.renewals++; w.renewals > 1 {
			return sendErr
		}
		if err := w.persist(ctx, func() error { return w.client.Renew(ctx, token) }); err != nil {
			return w.failStep(ctx, i, err)
		}
		return nil
	}
	if time.Since(w.job.Steps[i].StartedAt) > w.Timing.Patience {
		return w.failStep(ctx, i, sendErr)
	}
	return sleep(ctx, w.Timing.SlowestPoll)
}

// failStep fails step i with err, unless err only interrupts the worker.
func (w *worker) failStep(ctx context.Context, i int, err error) error {
	if interrupts(ctx, err) {
		return err
	}
	failure := w.explain(err)
	return w.update(func(j *job.Job) {
		j.Steps[i].Note = i18n.Message{}
		fail(j, i, failure)
	})
}
