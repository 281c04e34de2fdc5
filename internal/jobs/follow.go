package jobs

import (
	"context"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

const (
	maxLogLines = 200
	maxTaskTime = 12 * time.Hour
)

// follow waits for an accepted write to finish: first its task, then its check.
func (w *worker) follow(ctx context.Context, i int) error {
	if w.job.Steps[i].Reply.Task != "" {
		if err := w.followTask(ctx, i); err != nil || w.job.Steps[i].State != job.StepWaiting {
			return err
		}
	}
	step := w.job.Work.Steps[i]
	if step.Makes != nil && w.job.Steps[i].Reply.ID == 0 {
		if err := w.identify(ctx, i); err != nil {
			return err
		}
	}
	if _, err := made(w.job).Resolve(checkedID(step)); step.Until == nil || err != nil && step.Makes != nil {
		return w.update(func(j *job.Job) { finish(j, i, job.StepDone) })
	}

	shownBy := time.Now().Add(w.Timing.ReadBack)
	ignored := false
	done, err := w.poll(ctx, time.Now().Add(w.Timing.Patience), func() (bool, error) {
		holds, err := w.client.Holds(ctx, *step.Until, made(w.job))
		ignored = step.ReadBack && err == nil && !holds && time.Now().After(shownBy)
		return holds || ignored, err
	})
	switch {
	case interrupts(ctx, err):
		return err
	case ignored:
		return w.failStep(ctx, i, i18n.M("The controller accepted the call but did not make the change. This platform may not have the setting."))
	case done:
		return w.update(func(j *job.Job) { finish(j, i, job.StepDone) })
	case err == nil:
		err = i18n.M("The controller accepted the call, but the change has not shown in time.")
	}
	return w.doubtStep(i, err)
}

func checkedID(step plan.Step) decort.ID {
	if step.Until == nil {
		return 0
	}
	return step.Until.ID
}

func (w *worker) doubtStep(i int, err error) error {
	failure := w.explain(err)
	return w.update(func(j *job.Job) { doubt(j, i, failure) })
}

// followTask copies a task's stage and log to the step until the task ends.
func (w *worker) followTask(ctx context.Context, i int) error {
	var task decort.Task
	done, err := w.poll(ctx, time.Now().Add(maxTaskTime), func() (completed bool, err error) {
		if task, err = w.client.Task(ctx, w.job.Steps[i].Reply.Task); err != nil {
			return false, err
		}
		task.Log = task.Log[max(len(task.Log)-maxLogLines, 0):]
		task = task.WithoutSecretsOf(w.job.Work.Steps[i].Call)
		if shown := w.job.Steps[i]; task.Completed || shown.Stage != task.Stage || !slices.Equal(shown.Log, task.Log) {
			err = w.update(func(j *job.Job) {
				j.Steps[i].Stage, j.Steps[i].Log = task.Stage, task.Log
				if task.Completed && task.Error != "" {
					fail(j, i, plan.Failure{Message: i18n.M("The controller's task failed."), Words: task.Error})
				} else if task.Completed {
					recordMade(j, i, task.MadeID())
				}
			})
		}
		return task.Completed && err == nil, err
	})
	switch {
	case done || interrupts(ctx, err):
		return err
	case err == nil:
		err = i18n.M("The controller's task has not ended in time.")
	}
	return w.doubtStep(i, err)
}

// identify finds by name what a step is known to have made, when no reply gave its ID.
// If that fails, only the later steps that need the ID do.
func (w *worker) identify(ctx context.Context, i int) error {
	var found []decort.Object
	err := w.persist(ctx, func() (err error) {
		found, err = w.client.Find(ctx, w.job.Work.Steps[i].Makes.Lookup, made(w.job))
		return err
	})
	if interrupts(ctx, err) {
		return err
	}
	if len(found) != 1 {
		return nil
	}
	return w.update(func(j *job.Job) { adopt(j, i, found[0].ID) })
}

func adopt(j *job.Job, i int, id decort.ID) {
	recordMade(j, i, id)
	j.Steps[i].Adopted = true
}

// investigate looks for proof that a write with an unknown outcome took effect. Nothing proves
// that it did not, so with no proof by the deadline a person must decide.
func (w *worker) investigate(ctx context.Context, i int) error {
	step := w.job.Work.Steps[i]
	var madeID decort.ID
	var proven bool
	var err error
	if step.Makes != nil || w.job.Steps[i].Provable {
		proven, err = w.poll(ctx, time.Now().Add(w.Timing.Proof), func() (bool, error) {
			if step.Makes == nil {
				return w.client.Holds(ctx, *step.Until, made(w.job))
			}
			found, err := w.client.Find(ctx, step.Makes.Lookup, made(w.job))
			if len(found) == 1 && madeByStep(found[0], w.job, i) {
				madeID = found[0].ID
			}
			return madeID != 0, err
		})
	}
	if interrupts(ctx, err) {
		return err
	}
	return w.update(func(j *job.Job) {
		switch step := &j.Steps[i]; {
		case step.State != job.StepSent: // the reply came after all
		case !proven && step.Failure.IsZero():
			doubt(j, i, plan.Failure{Message: i18n.M("The console stopped after it had sent this call, before the answer came.")})
		case !proven:
			doubt(j, i, plan.Failure{})
		default:
			step.State, step.Failure = job.StepWaiting, plan.Failure{}
			step.Note = i18n.M("The answer was lost, but the platform shows the change.")
			if madeID != 0 {
				adopt(j, i, madeID)
			}
		}
	})
}

// madeByStep reports whether the job's owner made an object after step i was sent. The platform counts whole seconds.
func madeByStep(object decort.Object, j *job.Job, i int) bool {
	return object.CreatedBy == j.Owner && !object.CreatedAt.Time().Before(j.Steps[i].SentAt.Truncate(time.Second))
}
