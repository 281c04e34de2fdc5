package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// startDue lets the jobs whose time has come into the queue.
func (e *Engine) startDue(ctx context.Context) {
	ids, err := e.Store.Due(ctx)
	for _, id := range ids {
		_, failure := e.announce(e.Store.UpdateJob(ctx, id, func(j *job.Job) error {
			if j.State != job.Scheduled {
				return errOvertaken
			}
			if j.State = job.Queued; e.tooLate(j) {
				miss(j)
			}
			return nil
		}))
		if !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	if err != nil && ctx.Err() == nil {
		e.Log.Error("starting scheduled jobs", "error", err)
	}
}

// tooLate reports whether a job has not begun within Timing.Late of its time, whatever held it up:
// the console, the controller, a sign-in or another job.
func (e *Engine) tooLate(j *job.Job) bool {
	return !j.Later.IsZero() && time.Since(j.Later.At) > e.Timing.Late && !stopping(j) &&
		!slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.State != job.StepPending })
}

// miss fails a job that is too late. A parent runs on only to cancel its children.
func miss(j *job.Job) {
	j.Ending = job.Failed
	j.Failure = plan.Failure{Message: i18n.M("It could not start on time, at %s, so nothing was sent. Retry runs it now.", j.Later)}
	halt(j)
}
