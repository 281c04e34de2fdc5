// Package scheduler makes the runs of repeating schedules, each as a bulk job through submit, with its owner's standing
// access.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/auth"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

const (
	runsAtOnce = 32
	// claimTime outlasts the making of a run. If that is cut off, another replica takes it up afterwards.
	claimTime = 30 * time.Second
	// retryPause is the wait for a controller or a database that is away.
	retryPause = 5 * time.Second
)

// A Service keeps schedules and the standing access with which they run.
type Service struct {
	Store   *store.Store
	Changes *submit.Service
	Auth    *auth.Authenticator
	Keyring *auth.Keyring
	// Now is the clock by which schedules fall due.
	Now func() time.Time
	Log *slog.Logger
}

// Run makes the runs that fall due, and checks standing access, at each interval until ctx ends.
// Every replica may run it.
func (s *Service) Run(ctx context.Context, interval time.Duration) {
	var loops sync.WaitGroup
	loops.Go(func() { s.repeat(ctx, interval, "checking standing access", s.checkDueAccess) })
	s.repeat(ctx, interval, "running schedules", s.runAllDue)
	loops.Wait()
}

func (s *Service) repeat(ctx context.Context, interval time.Duration, what string, chore func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			s.Log.Warn(what, "error", err)
		}
	}
}

func (s *Service) runAllDue(ctx context.Context) error {
	ids, err := s.Store.DueSchedules(ctx, s.Now())
	var runs errgroup.Group
	runs.SetLimit(runsAtOnce)
	for _, id := range ids {
		runs.Go(func() error { return s.runDue(ctx, id) })
	}
	return errors.Join(err, runs.Wait())
}

// runDue settles a schedule's next occurrence, unless another replica does.
func (s *Service) runDue(ctx context.Context, id string) error {
	if ctx.Err() != nil {
		return nil
	}
	one, err := s.Store.ClaimSchedule(ctx, id, claimTime)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case one.Paused || one.NextRun.After(s.Now()):
		return s.Store.ReleaseSchedule(ctx, id, 0)
	}
	limited, cancel := context.WithTimeout(ctx, claimTime)
	defer cancel()
	run, err := s.settle(limited, one)
	if err == nil {
		err = s.report(ctx, one, run.Run)
	}
	if err != nil {
		return errors.Join(err, s.Store.ReleaseSchedule(ctx, id, retryPause))
	}
	return s.Store.FinishRun(ctx, one, run)
}

// settle decides on the occurrence that is due. An error means that it is to be tried again.
func (s *Service) settle(ctx context.Context, one schedule.Schedule) (run store.FinishedRun, err error) {
	due, lateFrom := one.Due(), s.Now().Add(-s.Changes.Late)
	run = store.FinishedRun{Run: schedule.Run{Occurrence: due}, Next: one.Next(due.At).At}
	key := fmt.Sprintf("schedule/%s/%d", one.ID, due.At.Unix())
	switch earlier, err := s.Store.JobOfKey(ctx, one.Owner, key); {
	case err == nil: // a replica was cut off between making the job and recording that
		run.Run = submitted(one, due, earlier)
	case !errors.Is(err, store.ErrNotFound):
		return run, err
	case one.SkipNext:
		run.Outcome, run.Note = schedule.Skipped, i18n.M("A person asked to skip it.")
	case due.At.Before(lateFrom):
		run.Outcome, run.Note = schedule.Missed, i18n.M("It could not begin on time, and is not made late.")
		if run.Next.Before(lateFrom) {
			run.Next = one.Next(lateFrom).At
			run.Note = i18n.M("Neither it nor the runs after it could begin on time, and they are not made late.")
		}
	default:
		made, err := s.makeRun(ctx, one, due, store.Actor{User: one.Owner}, key, "")
		made.Next = run.Next
		return made, err
	}
	return run, nil
}

// report tells the owner of a run that did not do all that was meant. A job that fails does so by itself.
func (s *Service) report(ctx context.Context, one schedule.Schedule, run schedule.Run) error {
	if run.Note.IsZero() || one.SkipNext || run.Outcome == schedule.NothingToDo {
		return nil
	}
	topic := store.TopicRunMissed
	if run.Outcome == schedule.Submitted {
		topic = store.TopicRunPartial
	}
	return s.Store.AddNotice(ctx, store.Notice{User: one.Owner, Topic: topic,
		Key:  fmt.Sprintf("schedule/%s/%d", one.ID, run.At.Unix()),
		Text: i18n.M("The schedule %s, at %s: %s", one.Name, plan.Later{At: run.At, Zone: one.Zone}.String(), run.Note),
		Path: "/" + string(one.Mode) + "/schedules/" + one.ID})
}
