package notify

import (
	"context"
	"errors"
	"sync"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

const (
	// senders is how many attempts a replica makes at once, each to another channel.
	senders = 32
	// longestPause is the most that one failed attempt holds up its channel's other messages, unless it asks for more.
	longestPause = time.Minute
)

// Run delivers until ctx ends, then lets attempts in flight finish for up to Drain.
func (s *Service) Run(ctx context.Context) {
	inFlight, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	poll, sweep := time.NewTicker(s.Timing.Poll), time.NewTicker(s.Sweep)
	defer poll.Stop()
	defer sweep.Stop()
	var attempts sync.WaitGroup
	busy := make(chan struct{}, senders)
	for ctx.Err() == nil {
		for len(busy) < senders && ctx.Err() == nil {
			// This counts from before the claim, so a replica that stalls past its lease sends nothing.
			deadline := time.Now().Add(s.Timing.Timeout)
			a, err := s.Store.ClaimDelivery(ctx, s.Now(), s.Timing.Lease)
			if err != nil {
				s.logError(ctx, "claiming a delivery", err)
				break
			}
			busy <- struct{}{}
			attempts.Go(func() {
				s.record(inFlight, a, s.attempt(inFlight, a, deadline))
				<-busy
				s.nudge()
			})
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-poll.C:
		case <-sweep.C:
			s.logError(ctx, "removing old notices", s.Store.DropNotices(ctx, s.Now().Add(-s.Timing.Keep)))
		}
	}
	defer time.AfterFunc(s.Drain, abort).Stop()
	attempts.Wait()
}

func (s *Service) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Service) logError(ctx context.Context, doing string, err error) {
	if err != nil && !errors.Is(err, store.ErrNotFound) && ctx.Err() == nil {
		s.Log.Error(doing, "error", err)
	}
}

func (s *Service) attempt(ctx context.Context, a store.Attempt, deadline time.Time) store.Result {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var f *failure
	if a.Channel.Kind == Mail {
		f = s.mail(ctx, a.To.Address, s.compose(a.Delivery))
	} else {
		f = s.post(ctx, a.Channel.Kind, a.To, s.compose(a.Delivery))
	}
	if f == nil {
		return store.Result{State: store.Delivered}
	}
	result := s.afterFailure(a.Delivery, f)
	s.Log.Warn("delivery", "delivery", a.ID, "state", result.State, "user", a.Notice.User, "kind", a.Channel.Kind,
		"attempt", a.Attempts, "problem", f.problem.Error(), "cause", f.cause)
	return result
}

func (s *Service) afterFailure(d store.Delivery, f *failure) store.Result {
	now, result := s.Now(), store.Result{State: store.Undelivered, Problem: f.problem}
	switch {
	case d.Notice.Topic == store.TopicTest: // its sender is looking, and wants the answer now
	case f.final || d.Attempts > len(s.Timing.Retries):
		result.Notice = &store.Notice{User: d.Notice.User, Topic: store.TopicUndelivered, Path: SettingsPath,
			Key:  "undelivered/" + d.Channel.ID + "/" + now.UTC().Format(time.DateOnly),
			Text: i18n.M("A message could not be delivered to %s", d.Channel.Name), Detail: f.problem}
	default:
		pause := s.Timing.Retries[d.Attempts-1]
		result.State, result.RetryAt = store.Pending, now.Add(max(pause, f.wait))
		result.PauseUntil = now.Add(max(min(pause, longestPause), f.wait))
	}
	return result
}

// record outwaits a database that is away or full, as a message whose result is lost is sent again.
func (s *Service) record(ctx context.Context, a store.Attempt, result store.Result) {
	for {
		err := s.Store.FinishAttempt(ctx, a, result)
		if !errors.Is(err, store.ErrAway) && !errors.Is(err, store.ErrFull) {
			s.logError(ctx, "recording a delivery", err)
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.Timing.Poll / 4):
		}
	}
}
