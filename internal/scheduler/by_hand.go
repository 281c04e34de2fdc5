package scheduler

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

// A RunByHand asks for one run at once.
type RunByHand struct {
	// Start asks for the start of a pair, and not for the schedule's action.
	Start bool
	// A Key that has made a job gives that again. It may be empty.
	Key string
	// Shown is the digest of the plan that a person has confirmed, and ShownAt the time for which that was previewed.
	// A script has neither.
	Shown   string
	ShownAt time.Time
}

func (h RunByHand) occurrence(one schedule.Schedule, at time.Time) schedule.Occurrence {
	if h.Start {
		return schedule.Occurrence{At: at, Action: schedule.Start}
	}
	return schedule.Occurrence{At: at, Action: one.Action}
}

// PreviewNow gives the plan of a run by hand at its ShownAt, or why there would be no job.
func (s *Service) PreviewNow(
	ctx context.Context, actor submit.Actor, one schedule.Schedule, h RunByHand,
) (_ plan.Plan, refusal i18n.Message, err error) {
	history, err := s.Store.Runs(ctx, one.ID, store.KeptRuns)
	if err != nil {
		return plan.Plan{}, refusal, err
	}
	request, err := s.requestOf(ctx, one, h.occurrence(one, h.ShownAt), history)
	if err != nil || namesNothing(request) {
		return plan.Plan{}, i18n.M(nothingOwed), err
	}
	p, err := s.Changes.Preview(ctx, actor, request)
	if err != nil {
		return plan.Plan{}, refusal, err
	}
	refusal, _ = errors.AsType[i18n.Message](cmp.Or(p.Err(), request.Within(p.Plan)))
	return p.Plan, refusal, nil
}

// RunNow makes the run, and leaves the coming ones as they are.
// If there is no job, the error is submit.ErrOutdated or an i18n.Message that says why.
func (s *Service) RunNow(ctx context.Context, by store.Actor, id string, h RunByHand) (*job.Job, error) {
	key := fmt.Sprintf("schedule/%s/now/%t/%s", id, h.Start, cmp.Or(h.Key, rand.Text()))
	if earlier, err := s.Store.JobOfKey(ctx, by.User, key); !errors.Is(err, store.ErrNotFound) {
		return earlier, err
	}
	one, err := s.Store.ClaimSchedule(ctx, id, claimTime)
	if errors.Is(err, store.ErrNotFound) {
		return nil, i18n.M("A run of it is just being made.")
	} else if err != nil {
		return nil, err
	}
	at := s.Now()
	if at.Sub(h.ShownAt).Abs() < s.Changes.Late { // a snapshot's label has the time, and is to be the one shown
		at = h.ShownAt
	}
	run, err := s.makeRun(ctx, one, h.occurrence(one, at), by, key, h.Shown)
	if err != nil || run.JobID == "" {
		return nil, cmp.Or[error](s.Store.ReleaseSchedule(ctx, id, 0), err, run.Note)
	}
	run.At, run.ByHand = s.Now(), true
	if err := s.Store.FinishRun(ctx, one, run); err != nil {
		return nil, err
	}
	return s.Store.Job(ctx, run.JobID)
}
