package jobs

import (
	"context"
	"errors"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// This file holds jobs to protections, and takes a second person's verdict.

// A clearance is what the protections made of a job just before one of its writes.
type clearance struct {
	// needed is false for a write that no protection can forbid, such as one that puts things back.
	needed bool
	mark   store.ProtectionMark
	barred i18n.Message
}

// clear is asked before every write, as a protection may come while the job is under way.
func (w *worker) clear(ctx context.Context, step plan.Step) (c clearance, err error) {
	if c.needed = step.When == plan.OnSuccess && len(w.job.Work.Losses) > 0; !c.needed {
		return c, nil
	}
	if c.mark, err = w.Store.MarkProtections(ctx); err != nil || c.mark == 0 {
		return c, err
	}
	guards, err := w.Planner.Guards(ctx, w.client, w.job.Work.Losses)
	c.barred = w.job.Barred(guards.Protections)
	return c, err
}

// outdated is asked in the transaction that marks the write as sent, so that no protection comes in between.
func (c clearance) outdated(tx *store.Tx) (bool, error) {
	if !c.needed {
		return false, nil
	}
	return tx.ProtectedSince(c.mark)
}

// stopAtProtection fails a job whose step i is barred. If it has sent nothing, its form is the way on.
func (w *worker) stopAtProtection(i int, barred i18n.Message) error {
	return w.update(func(j *job.Job, now time.Time) {
		if failure := (plan.Failure{Message: barred}); j.Replannable() {
			j.Refuse(failure)
		} else if j.StepIsDue(i) {
			j.FailStep(i, failure, now)
		}
	})
}

func (w *worker) changeProtection(i int) error {
	return w.updateIn(func(tx *store.Tx, j *job.Job) error {
		if !j.StepIsDue(i) {
			return nil
		}
		return tx.ChangeProtection(j, i, store.Actor{User: j.Owner})
	})
}

// Judge applies and audits the verdict of somebody who is known to administer the job's accounts.
func (e *Engine) Judge(ctx context.Context, id string, a Answer) (*job.Job, error) {
	return e.commit(ctx, id, func(tx *store.Tx, j *job.Job) error {
		if a.Question != "" && a.Question != j.Question() {
			return job.ErrNotPossible
		}
		if err := j.Judge(a.Decision, a.By.User, tx.Now); err != nil {
			return err
		}
		return tx.Audit(j, a.By, store.JobDecided, string(a.Decision))
	})
}

func (e *Engine) expireRequests(ctx context.Context) error {
	waiting, err := e.oldestFirst(ctx, "", job.AwaitingApproval)
	for _, j := range waiting {
		if j.RequestExpired(e.Now()) {
			err = errors.Join(err, e.commitIf(ctx, j.ID, (*job.Job).RequestExpired, (*job.Job).ExpireRequest))
		}
	}
	return err
}
