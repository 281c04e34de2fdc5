package jobs

import (
	"context"
	"errors"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/store"
)

// maxDelays keeps a controller that fails every other read from sending a job back to its plan for ever.
const maxDelays = 3

// A preparation is what is read just before a write.
type preparation struct {
	job.Before
	call  decort.Call
	token decort.Token
	// alreadySo is set if the step's check holds before its call.
	alreadySo bool
	// seen is what shows of an earlier call for the step, whose outcome is unknown.
	seen job.Sighting
	clearance
}

// send makes step i's write: commit "sent", check the lease, call, commit the answer.
func (w *worker) send(ctx context.Context, i int) error {
	step := w.job.Work.Steps[i]
	call, err := step.Call.Ready(w.job.Made(), w.job.Reason)
	if err != nil {
		return w.failStep(ctx, i, err)
	}
	var prepared preparation
	tries := 0
	err = w.persist(ctx, func() (err error) {
		tries++
		prepared, err = w.prepare(ctx, i, call)
		return err
	})
	if err != nil {
		return w.failStep(ctx, i, err)
	}
	if tries > 1 && w.delays < maxDelays {
		w.delays++
		w.planIsStale = true
		return nil
	}
	if w.job.Steps[i].Lost != nil {
		err := w.update(func(j *job.Job, now time.Time) { j.HeedLostCall(i, prepared.seen, now) })
		if err != nil || w.job.Steps[i].State != job.StepPending {
			return err
		}
	}
	if prepared.alreadySo && (w.job.Ending != "" || step.OnlyIfNeeded) { // such as a clean-up with nothing to clean
		return w.update(func(j *job.Job, _ time.Time) { j.SkipStep(i) })
	}
	if w.job.Fixed && len(prepared.Namesakes) > 0 {
		return w.update(func(j *job.Job, now time.Time) { j.RefuseTakenName(i, now) })
	}
	if !prepared.barred.IsZero() {
		return w.stopAtProtection(i, prepared.barred)
	}

	began := time.Now()
	err = w.updateIn(func(tx *store.Tx, j *job.Job) error {
		outdated, err := prepared.outdated(tx)
		if err == nil && !outdated && j.StepIsDue(i) { // a protection or a cancel may have just come
			j.MarkSent(i, prepared.Before, tx.Now)
		}
		return err
	})
	if err != nil || w.job.Steps[i].State != job.StepSent {
		return err
	}
	reply, sendErr := w.call(prepared.call, prepared.token, began)
	if err := w.recordAnswer(i, reply, sendErr); err != nil {
		return err
	}
	return w.prepareResend(ctx, i, prepared.token, sendErr)
}

// prepare notes how things stand, so that the write's effect can be told from what was there before it.
func (w *worker) prepare(ctx context.Context, i int, call decort.Call) (p preparation, err error) {
	step := w.job.Work.Steps[i]
	if p.call, err = w.client.Addressed(ctx, call, w.job.Made()); err != nil {
		return p, err
	}
	switch {
	case step.Makes != nil:
		p.seen.Named, err = w.namesakes(ctx, step.Makes.Lookup)
		for _, object := range p.seen.Named {
			p.Namesakes = append(p.Namesakes, object.ID)
		}
	case step.Until != nil:
		p.alreadySo, err = w.client.Holds(ctx, *step.Until, w.job.Made())
		p.Provable = !p.alreadySo
	}
	if err != nil {
		return p, err
	}
	if check := w.job.LostCheck(i); check != nil {
		if p.seen.Holds, err = w.client.Holds(ctx, *check, w.job.Made()); err != nil {
			return p, err
		}
	}
	if p.clearance, err = w.clear(ctx, step); err != nil {
		return p, err
	}
	p.token, err = w.client.Token(ctx)
	return p, err
}

// namesakes is empty for a user who may create a kind but not list it. Nothing can be adopted then either.
func (w *worker) namesakes(ctx context.Context, lookup decort.Lookup) ([]decort.Object, error) {
	found, err := w.client.Find(ctx, lookup, w.job.Made())
	if errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNoRoute) {
		return nil, nil
	}
	return found, err
}

// call makes the write, unless this process has stalled since it began to mark the step and another has taken over.
func (w *worker) call(call decort.Call, token decort.Token, began time.Time) (decort.Reply, error) {
	if time.Since(began) > w.Timing.Lease/2 {
		j, err := w.Store.Job(w.inFlight, w.id)
		if err != nil || !w.owns(j) {
			return decort.Reply{}, decort.ErrUnreachable
		}
	}
	return w.client.Send(w.inFlight, call, token)
}

// recordAnswer commits the answer to a write. A worker that has lost its lease does so too,
// as long as the step is still the one that it sent and nobody has settled it.
func (w *worker) recordAnswer(i int, reply decort.Reply, sendErr error) error {
	sentAt, failure := w.job.Steps[i].SentAt, w.explain(sendErr)
	if errors.Is(sendErr, decort.ErrRefused) {
		failure.Message = i18n.Sentences(failure.Message, w.job.Work.Steps[i].Advice)
	}
	err := w.update(func(j *job.Job, now time.Time) { j.RecordAnswer(i, reply, sendErr, failure, now) })
	if !errors.Is(err, errLeaseLost) || decort.Uncertain(sendErr) {
		return err
	}
	_, err = w.commit(w.inFlight, w.id, func(tx *store.Tx, j *job.Job) error {
		if !j.AwaitsReply(i, sentAt) {
			return errLeaseLost
		}
		j.RecordAnswer(i, reply, sendErr, failure, tx.Now)
		return nil
	})
	return errors.Join(errLeaseLost, err)
}

// prepareResend renews a rejected token, or waits out a controller that turned the write away.
func (w *worker) prepareResend(ctx context.Context, i int, token decort.Token, sendErr error) error {
	switch {
	case !job.HadNoEffect(sendErr) || w.job.Current() != i:
		w.renewals, w.delays = 0, 0
		return nil
	case errors.Is(sendErr, decort.ErrUnauthorized):
		return w.renewToken(ctx, i, token, sendErr)
	case w.Now().Sub(w.job.Steps[i].StartedAt) > w.Timing.Patience:
		return w.failStep(ctx, i, sendErr)
	}
	w.planIsStale = true
	return w.pause(ctx, max(w.Timing.SlowestPoll, w.retryAfter(sendErr)))
}

// renewToken gives up, so that the job waits for a sign-in, if the renewed token is rejected too.
func (w *worker) renewToken(ctx context.Context, i int, rejected decort.Token, sendErr error) error {
	w.renewals++
	if w.renewals > 1 {
		return sendErr
	}
	if err := w.persist(ctx, func() error { return w.client.Renew(ctx, rejected) }); err != nil {
		return w.failStep(ctx, i, err)
	}
	return nil
}
