package jobs

import (
	"slices"

	"decort-console/internal/job"
	"decort-console/internal/store"
)

// startInOrder starts the children whose prerequisites have succeeded, and cancels those of which one has not.
// A child comes only after earlier ones, so one pass settles a whole chain.
func startInOrder(tx *store.Tx, parent *job.Job) error {
	children, err := tx.Children(parent.ID, parent.Children)
	if err != nil {
		return err
	}
	tally := job.Tally{}
	for _, child := range children {
		tally[child.State]++
	}
	slots := parent.Batch().AtOnce - tally.Started()
	for _, child := range children {
		if child.State != job.Scheduled {
			continue
		}
		prerequisites := child.Prerequisites(children)
		unmet := keep(slices.Clone(prerequisites), func(j *job.Job) bool { return j.State != job.Succeeded })
		ended := slices.IndexFunc(unmet, func(j *job.Job) bool { return j.State.Ended() })
		switch {
		case ended >= 0:
			child.Forgo(unmet[ended], tx.Now)
		case len(unmet) == 0 && slots > 0:
			child.Inherit(prerequisites)
			parent.Start(child, tx.Now)
			slots--
		default:
			continue
		}
		if err := tx.Save(child); err != nil {
			return err
		}
	}
	return nil
}
