package jobs

import (
	"context"
	"errors"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
)

// Every wait of a worker goes through this file, so every one of them notices a cancel.

// poll calls try, ever more slowly, until it is done, the deadline passes or the job is overtaken.
// Errors that may pass are tried again, and the last is returned at the deadline.
func (w *worker) poll(ctx context.Context, deadline time.Time, try func() (done bool, err error)) (bool, error) {
	slowsAt := time.Now().Add(w.Timing.LongWait)
	for interval := w.Timing.FirstPoll; ; interval = min(interval*3/2, w.Timing.SlowestPoll) {
		began := time.Now()
		if began.After(slowsAt) {
			interval = w.Timing.LongPoll
		}
		done, err := try()
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if done || err != nil && !w.mayPass(err) || w.Now().After(deadline) {
			return done, err
		}
		if err := w.pause(ctx, max(interval-time.Since(began), w.Timing.FirstPoll, w.retryAfter(err))); err != nil {
			return false, err
		}
	}
}

// mayPass reports whether a read that failed with err is worth trying again.
func (w *worker) mayPass(err error) bool {
	return decort.Passing(err) || errors.Is(err, decort.ErrNotFound) && w.Timing.MayLag(w.job, w.Now())
}

func (w *worker) retryAfter(err error) time.Duration {
	return min(decort.RetryAfter(err), w.Timing.Patience)
}

// pause waits for a while, and ends early with an error if the current step is no longer to be waited for.
func (w *worker) pause(ctx context.Context, while time.Duration) error {
	i := w.job.Current()
	state := w.job.Steps[i].State
	for end := time.Now().Add(while); time.Now().Before(end); {
		if err := sleep(ctx, min(time.Until(end), w.Timing.SlowestPoll)); err != nil {
			return err
		}
		j, err := w.Store.Job(ctx, w.id)
		if err != nil {
			continue // the next commit is fenced in any case
		}
		if !w.owns(j) {
			return errLeaseLost
		}
		w.job = j
		movedOn := j.Steps[i].State != state || state == job.StepPending && !j.StepIsDue(i)
		if movedOn || w.Timing.CancelEndsWait(j, w.Now()) || w.Timing.TooLate(j, w.Now()) {
			return errOvertaken
		}
	}
	return nil
}

// persist makes a read that the current step cannot go without, and says so on the step while the controller is away.
func (w *worker) persist(ctx context.Context, read func() error) error {
	i := w.job.Current()
	_, err := w.poll(ctx, w.Now().Add(w.Timing.Patience), func() (bool, error) {
		err := read()
		if !decort.Passing(err) || ctx.Err() != nil || !w.job.Steps[i].Note.IsZero() {
			return err == nil, err
		}
		cause := w.explain(err)
		if err := w.update(func(j *job.Job, _ time.Time) { j.NoteDelay(i, cause) }); err != nil {
			return false, err
		}
		if w.job.Current() != i {
			return false, errOvertaken
		}
		return false, err
	})
	return err
}
