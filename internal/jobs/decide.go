package jobs

import (
	"context"
	"slices"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/store"
)

// An Answer is a person's decision about a job.
type Answer struct {
	Decision job.Decision
	By       store.Actor
	// Credential is the person's own, and is used only if they own the job.
	Credential job.Credential
	// Question is the job's as the person saw it. If it is given, the answer counts only for that.
	Question string
	// With OnlyIfUnsent, it counts only for a job that has sent nothing.
	OnlyIfUnsent bool
	// Children are those that a parent is to run again. Nil stands for the usual ones.
	Children []string
}

// Decide applies an answer, and audits it.
func (e *Engine) Decide(ctx context.Context, id string, a Answer) (*job.Job, error) {
	return e.commit(ctx, id, func(tx *store.Tx, j *job.Job) error {
		outdated := a.Question != "" && a.Question != j.Question() || a.OnlyIfUnsent && j.SentAnything()
		if outdated || !slices.Contains(j.Decisions(a.By.User), a.Decision) {
			return job.ErrNotPossible
		}
		if err := passToChildren(tx, j, a); err != nil {
			return err
		}
		if err := j.Decide(a.Decision, a.By.User, a.Credential, tx.Now); err != nil {
			return err
		}
		return tx.Audit(j, a.By, store.JobDecided, string(a.Decision))
	})
}

func passToChildren(tx *store.Tx, parent *job.Job, a Answer) error {
	switch {
	case parent.RerunsChildren(a.Decision):
		return rerunChildren(tx, parent, a)
	case parent.Children > 0 && a.Decision == job.GiveUp:
		return giveUpChildren(tx, parent, a)
	}
	return nil
}

// Reruns tells, for each child that has not succeeded, what running its parent again would do about it.
func (e *Engine) Reruns(ctx context.Context, parent *job.Job) (reruns []job.Rerun, err error) {
	err = e.Store.ChangeJobs(ctx, e.Now(), func(tx *store.Tx) error {
		reruns, err = rerunsOf(tx, parent)
		return err
	})
	return reruns, err
}

func rerunsOf(tx *store.Tx, parent *job.Job) ([]job.Rerun, error) {
	children, err := tx.Children(parent.ID, parent.Children, job.Failed, job.Cancelled, job.NeedsAttention)
	reruns := make([]job.Rerun, len(children))
	for i, child := range children {
		reruns[i] = parent.Rerun(child)
	}
	return reruns, err
}

func rerunChildren(tx *store.Tx, parent *job.Job, a Answer) error {
	reruns, err := rerunsOf(tx, parent)
	if err != nil {
		return err
	}
	chosen, err := job.ChooseReruns(reruns, a.Children)
	if err != nil {
		return err
	}
	if len(chosen) == 0 && len(reruns) > 0 && a.Decision == job.Retry {
		return i18n.M("None of them is chosen to run again.")
	}
	for _, rerun := range chosen {
		rerun.Run(tx.Now)
		if parent.Approval != nil && a.Decision == job.Retry { // it takes its place once that is given again
			rerun.Child.InLine = false
		}
		if err := tx.Save(rerun.Child); err != nil {
			return err
		}
	}
	return nil
}

func giveUpChildren(tx *store.Tx, parent *job.Job, a Answer) error {
	children, err := tx.Children(parent.ID, parent.Children, job.Running, job.NeedsAttention)
	if err != nil {
		return err
	}
	for _, child := range children {
		if child.Decide(job.GiveUp, a.By.User, a.Credential, tx.Now) != nil {
			continue // it has nothing to give up, and is cancelled with its parent
		}
		if err := tx.Save(child); err != nil {
			return err
		}
	}
	return nil
}
