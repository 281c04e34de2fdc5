package jobs

import (
	"context"
	"slices"

	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// Every change of a stored job goes through this file. A parent and its children are kept in step within the same
// transaction, so a parent needs no worker while it waits, and never lags behind them.

// A standing is as much of a child as its parent goes by.
type standing struct {
	state              job.State
	inDoubt, wentWrong bool
}

func standingOf(j *job.Job) standing { return standing{j.State, j.InDoubt(), j.WentWrong()} }

// commit reads a job, changes it and stores it. If change fails, nothing is stored.
func (e *Engine) commit(
	ctx context.Context, id string, change func(*store.Tx, *job.Job) error,
) (j *job.Job, err error) {
	var former standing
	err = e.Store.ChangeJobs(ctx, e.Now(), func(tx *store.Tx) error {
		if j, err = tx.Job(id); err != nil {
			return err
		}
		former = standingOf(j)
		if err := change(tx, j); err != nil {
			return err
		}
		if j.Children > 0 {
			return saveParent(tx, j)
		}
		if err := tx.Save(j); err != nil {
			return err
		}
		if j.ParentID != "" && standingOf(j) != former {
			return tellParent(tx, j)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.Announce(j)
	if j.State != former.state && j.State != job.Running && j.State != job.Queued {
		e.Log.Info("job", "job", j.ID, "state", j.State, "user", j.Owner,
			"kind", j.Kind, "action", j.Action, "resource", j.ResourceID)
	}
	return j, nil
}

// saveParent passes a change of the parent on to its children.
func saveParent(tx *store.Tx, parent *job.Job) (err error) {
	switch {
	case parent.Stopping():
		err = cancelChildren(tx, parent, job.Scheduled, job.Queued, job.Running, job.NeedsSignIn)
	case parent.State != job.Scheduled && parent.State != job.AwaitingApproval:
		err = lineUpChildren(tx, parent)
	}
	if err != nil {
		return err
	}
	return steerAndSave(tx, parent)
}

// tellParent passes a change of a child on to its parent.
func tellParent(tx *store.Tx, child *job.Job) error {
	parent, err := tx.Job(child.ParentID)
	if err != nil || !parent.WaitsForChildren() {
		return err
	}
	if child.State.Ended() && child.LeftStopped() {
		parent.ChildLeftStopped = true
	}
	if parent.Batch().StopAtFailure && child.WentWrong() {
		if err := cancelChildren(tx, parent, job.Scheduled); err != nil {
			return err
		}
	}
	return steerAndSave(tx, parent)
}

func steerAndSave(tx *store.Tx, parent *job.Job) error {
	if err := steer(tx, parent); err != nil {
		return err
	}
	return tx.Save(parent)
}

// steer starts as many children as may run, and reports on them. A queued parent is left to its next worker.
func steer(tx *store.Tx, parent *job.Job) error {
	if !parent.WaitsForChildren() || parent.State == job.Queued {
		return nil
	}
	if err := startChildren(tx, parent); err != nil {
		return err
	}
	tally, err := tx.Tally(parent.ID)
	if err != nil {
		return err
	}
	parent.ReportChildren(tally, tx.Now)
	return tx.Unlease(parent.ID)
}

func startChildren(tx *store.Tx, parent *job.Job) error {
	batch := parent.Batch()
	if batch.Ordered {
		return startInOrder(tx, parent)
	}
	if batch.StopAtFailure { // an unknown outcome may turn out to be one
		started, err := tx.Children(parent.ID, plan.MaxChildren, job.Running, job.NeedsAttention)
		if err != nil || slices.ContainsFunc(started, (*job.Job).InDoubt) {
			return err
		}
	}
	tally, err := tx.Tally(parent.ID)
	if err != nil {
		return err
	}
	next, err := tx.Children(parent.ID, batch.AtOnce-tally.Started(), job.Scheduled)
	if err != nil {
		return err
	}
	return saveEach(tx, next, func(child *job.Job) { parent.Start(child, tx.Now) })
}

func cancelChildren(tx *store.Tx, parent *job.Job, states ...job.State) error {
	children, err := tx.Children(parent.ID, parent.Children, states...)
	if err != nil {
		return err
	}
	cancellable := func(child *job.Job) bool { return slices.Contains(child.Decisions(""), job.Cancel) }
	return saveEach(tx, keep(children, cancellable), func(child *job.Job) { child.Cancel(tx.Now) })
}

// lineUpChildren gives the children of a parent that is due their places on their resources.
func lineUpChildren(tx *store.Tx, parent *job.Job) error {
	children, err := tx.ChildrenOutOfLine(parent.ID)
	if err != nil {
		return err
	}
	return saveEach(tx, children, func(child *job.Job) { child.InLine = true })
}

func saveEach(tx *store.Tx, jobs []*job.Job, change func(*job.Job)) error {
	for _, j := range jobs {
		change(j)
		if err := tx.Save(j); err != nil {
			return err
		}
	}
	return nil
}

func keep(jobs []*job.Job, wanted func(*job.Job) bool) []*job.Job {
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return !wanted(j) })
}
