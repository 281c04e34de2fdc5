package job

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A parent's children are stored with it, as scheduled jobs. Its batch step lets them start a few at a time.

// A Tally counts a parent's children by state.
type Tally map[State]int

// Started is the number of children that have been let start and have not ended.
func (t Tally) Started() int { return t[Queued] + t[Running] + t[NeedsSignIn] + t[NeedsAttention] }

// Batch says how a parent runs its children. It is zero for any other job, and for one that has lost its Work.
func (j *Job) Batch() plan.Batch {
	if j.Work != nil {
		for _, step := range j.Work.Steps {
			if step.Kind() == plan.BatchStep {
				return *step.Batch
			}
		}
	}
	return plan.Batch{}
}

// WaitsForChildren reports whether the job is a parent in the middle of its batch. It then needs no worker.
func (j *Job) WaitsForChildren() bool {
	i := j.Current()
	return j.Children > 0 && i >= 0 && j.Steps[i].State == StepWaiting
}

// InDoubt reports whether the outcome of the job's current step is unknown, whether or not a person is asked yet.
func (j *Job) InDoubt() bool {
	i := j.Current()
	return i >= 0 && !j.Steps[i].Failure.IsZero()
}

// WentWrong reports whether the job has failed or been given up, though it may still be cleaning up.
func (j *Job) WentWrong() bool { return j.Ending == Failed || j.GivenUp() && !j.CancelledAlone }

// Start lets a child into the queue with its parent's credential.
func (j *Job) Start(child *Job, now time.Time) {
	child.State, child.InLine, child.Credential = Queued, true, j.Credential
	if child.Approval != nil {
		child.Approval.By, child.Approval.At = j.Approval.By, j.Approval.At
	}
	if !j.Later.IsZero() {
		child.DueAt = now.In(j.Later.At.Location())
	}
}

// ReportChildren puts the tally on a parent that WaitsForChildren, and ends its batch with the last of them.
// While no child can go on by itself, the parent waits for a person as they do.
func (j *Job) ReportChildren(tally Tally, now time.Time) {
	i := j.Current()
	j.Steps[i].Note = i18n.M("Succeeded: %s of %s. Failed: %s. Cancelled: %s. Waiting for a person: %s.",
		tally[Succeeded], j.Children, tally[Failed], tally[Cancelled], tally[NeedsAttention]+tally[NeedsSignIn])
	switch {
	case tally[Queued]+tally[Running] > 0:
		j.State = Running
	case tally[NeedsAttention] > 0:
		j.State = NeedsAttention
	case tally[NeedsSignIn] > 0:
		j.State = NeedsSignIn
	default:
		j.endBatch(i, j.Children-tally[Succeeded], now)
	}
}

func (j *Job) endBatch(i, unsuccessful int, now time.Time) {
	switch {
	case unsuccessful == 0:
		j.CompleteStep(i, now)
	case j.Stopping():
		j.endStep(i, StepSkipped, now)
		j.Ending = cmp.Or(j.Ending, Cancelled)
	default:
		message := i18n.M("%s of %s did not succeed. Retry runs only those.", unsuccessful, j.Children)
		j.FailStep(i, plan.Failure{Message: message}, now)
	}
	j.State = Queued // for a worker, if it has a step left
	j.Settle(now)
}

// A Rerun is what a parent's Retry or SendAgain would do about one child.
type Rerun struct {
	Child *Job
	// Usual is set if the child is run unless the person leaves it out. Any other that is Possible must be chosen.
	Possible, Usual bool
	// Why says what sets it apart from the usual.
	Why i18n.Message
}

// RerunsChildren reports whether a decision about the job is one about which of its children to run again.
func (j *Job) RerunsChildren(decision Decision) bool {
	return j.Children > 0 && (decision == Retry || decision == SendAgain)
}

// ChooseReruns keeps those of the children with these IDs or, if ids is nil, the usual ones.
func ChooseReruns(reruns []Rerun, ids []string) ([]Rerun, error) {
	chosen := slices.DeleteFunc(slices.Clone(reruns), func(r Rerun) bool {
		if ids == nil {
			return !r.Usual
		}
		return !r.Possible || !slices.Contains(ids, r.Child.ID)
	})
	for _, id := range ids {
		if !slices.ContainsFunc(chosen, func(r Rerun) bool { return r.Child.ID == id }) {
			return nil, i18n.M("%s is not one of its jobs that can be run again.", id)
		}
	}
	return chosen, nil
}

// Rerun tells whether running the parent again runs a child that has not succeeded.
func (j *Job) Rerun(child *Job) Rerun {
	r := Rerun{Child: child}
	switch {
	case j.Restored && (!child.Restored || child.State != NeedsAttention):
		r.Why = i18n.M("It has been answered, or had ended.")
	case j.Restored && child.SentAnything():
		r.Why = i18n.M("It had begun before the backup. Answer for it on its own page.")
	case child.GivenUp():
		r.Why = i18n.M("Its outcome is not known. Look at the resource, and use its form if need be.")
	case child.Work == nil:
		r.Why = i18n.M("Its input is no longer kept.")
	case j.personCancelled(child):
		r.Possible, r.Why = true, i18n.M("A person cancelled it.")
	default:
		r.Possible, r.Usual = true, true
	}
	return r
}

// personCancelled infers the answer for a child that an earlier release stored, which has no time on its cancel:
// a parent that can be retried cancels children only when it stops at a failure, or misses its time.
func (j *Job) personCancelled(child *Job) bool {
	if child.CancelAsked && child.CancelAskedAt.IsZero() {
		return !j.Batch().StopAtFailure && j.Steps[0].State != StepSkipped
	}
	return child.CancelledAlone
}

// Run puts the child back under its parent, to wait for its start.
func (r Rerun) Run(now time.Time) {
	if r.Child.State == NeedsAttention {
		r.Child.resumeRestored(now)
	} else {
		r.Child.retry()
		r.Child.InLine = true
	}
	r.Child.State = Scheduled
}
