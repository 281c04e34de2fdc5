package jobs

import (
	"context"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
)

const maxLogLines = 200

// follow waits for an accepted write to finish: first its task, then the ID of what it made, then its check.
func (w *worker) follow(ctx context.Context, i int) error {
	if w.job.Steps[i].FollowsTask() {
		return w.followTask(ctx, i)
	}
	step := w.job.Work.Steps[i]
	if step.Makes != nil && w.job.Steps[i].Reply.ID == 0 {
		err := w.identify(ctx, i)
		if decort.Passing(err) && !interrupts(ctx, err) {
			return w.markUnknown(ctx, i, err)
		}
		if err != nil {
			return err
		}
	}
	if step.Until == nil {
		return w.completeStep(i)
	}
	if _, err := w.job.Made().Resolve(step.Until.ID); err != nil && step.Makes != nil {
		return w.completeStep(i) // the check is on what it made, which was not found
	}
	return w.awaitCheck(ctx, i)
}

func (w *worker) awaitCheck(ctx context.Context, i int) error {
	step, shownBy := w.job.Work.Steps[i], w.Timing.ShownBy(w.job.Steps[i])
	ignored := false
	done, err := w.poll(ctx, w.Timing.Deadline(w.job.Steps[i]), func() (bool, error) {
		mustShow := step.ReadBack && w.Now().After(shownBy)
		holds, err := w.client.Holds(ctx, *step.Until, w.job.Made())
		ignored = mustShow && err == nil && !holds
		return holds || ignored, err
	})
	switch {
	case interrupts(ctx, err):
		return err
	case ignored && !step.Advice.IsZero():
		return w.failStep(ctx, i, step.Advice)
	case ignored:
		return w.failStep(ctx, i,
			i18n.M("The controller accepted the call but did not make the change. This platform may not have the setting."))
	case done:
		return w.completeStep(i)
	case err == nil:
		err = i18n.M("The controller accepted the call, but the change has not shown in time.")
	}
	return w.markUnknown(ctx, i, err)
}

func (w *worker) completeStep(i int) error {
	return w.update(func(j *job.Job, now time.Time) { j.CompleteStep(i, now) })
}

// followTask copies a task's stage and log to the step until the task ends.
func (w *worker) followTask(ctx context.Context, i int) error {
	done, err := w.poll(ctx, w.Timing.Deadline(w.job.Steps[i]), func() (completed bool, err error) {
		shown := w.job.Steps[i]
		task, err := w.client.Task(ctx, shown.Reply.Task)
		if err != nil {
			return false, err
		}
		task.Log = task.Log[max(len(task.Log)-maxLogLines, 0):]
		task = task.WithoutSecretsOf(w.job.Work.Steps[i].Call)
		if task.Completed || shown.Stage != task.Stage || !slices.Equal(shown.Log, task.Log) {
			err = w.update(func(j *job.Job, now time.Time) { j.RecordTask(i, task, now) })
		}
		return task.Completed && err == nil, err
	})
	switch {
	case done || interrupts(ctx, err):
		return err
	case err == nil:
		err = i18n.M("The controller's task has not ended in time.")
	}
	return w.markUnknown(ctx, i, err)
}

// identify finds by name what a step is known to have made, when no reply gave its ID.
// If it is not found, only the later steps that need the ID fail. If the controller is away, that is the error.
func (w *worker) identify(ctx context.Context, i int) error {
	var candidates []decort.Object
	_, err := w.poll(ctx, w.Timing.ShownBy(w.job.Steps[i]), func() (bool, error) {
		found, err := w.client.Find(ctx, w.job.Work.Steps[i].Makes.Lookup, w.job.Made())
		candidates = w.job.MayHaveMade(i, found)
		return len(candidates) > 0, err
	})
	if interrupts(ctx, err) || decort.Passing(err) {
		return err
	}
	if len(candidates) != 1 {
		return nil
	}
	return w.update(func(j *job.Job, _ time.Time) { j.Adopt(i, candidates[0].ID) })
}
