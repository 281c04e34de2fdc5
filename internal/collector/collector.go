// Package collector reads the whole cloud at intervals, as one admin, and stores its use, its capacity and what has
// changed. It writes nothing to the controller.
package collector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

const (
	// lease is how long a pass outlasts a replica that has died.
	lease = 10 * time.Second
	// samplesKept is how long after its end a day can still be cut at any sample.
	samplesKept = 24 * time.Hour

	noAccess i18n.Key = "It has no standing access that works. Grant it again, or have another admin take it over."
)

// Settings are the operator's.
type Settings struct {
	Every time.Duration
	// Zone is that of days and months.
	Zone *time.Location
	// Keep is 0 for ever.
	Keep time.Duration
}

// A Service makes the passes.
type Service struct {
	Settings
	Store      *store.Store
	Controller *decort.Controller
	Keyring    *auth.Keyring
	Clock      func() time.Time
	Log        *slog.Logger
}

// Now is in the zone of days and months, and as exact as what is stored.
func (s *Service) Now() time.Time { return s.Clock().In(s.Zone).Truncate(time.Millisecond) }

// Run looks at each tick whether a pass is due, until ctx ends. Every replica may run it.
func (s *Service) Run(ctx context.Context, tick time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(tick, s.Every/4)):
		}
		err := s.passIfDue(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrPassLost) {
			s.Log.Warn("collecting history", "error", err)
		}
	}
}

// A pass reads everything once.
type pass struct {
	*Service
	turn   *store.Pass
	client *decort.Client

	// These are filled in as the lists are read, for those that come later.
	accounts   map[decort.ID]decort.Account
	groups     map[decort.ID]history.Holder
	clusterOf  map[string]string
	groupOfVM  map[decort.ID]decort.ID
	staleRules map[decort.ID]bool
	// How many private networks have been listed, and how many audits read.
	networks, audits int
}

func (s *Service) passIfDue(ctx context.Context) error {
	turn, err := s.Store.ClaimPass(ctx, s.Now(), s.Every, lease)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	p := &pass{Service: s, turn: turn, accounts: map[decort.ID]decort.Account{},
		groups: map[decort.ID]history.Holder{}, clusterOf: map[string]string{},
		groupOfVM: map[decort.ID]decort.ID{}, staleRules: map[decort.ID]bool{}}
	held, release := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { keepLease(held, turn, release) })
	trouble := p.collect(held)
	release()
	renewing.Wait()
	if ctx.Err() != nil {
		return turn.Finish(ctx)
	}
	turn.EndedAt = s.Now()
	return cmp.Or(p.report(ctx, trouble), turn.Finish(ctx), p.tidy(ctx), trouble)
}

func keepLease(ctx context.Context, turn *store.Pass, lost func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lease / 5):
		}
		if errors.Is(turn.Renew(ctx, lease), store.ErrPassLost) {
			lost()
		}
	}
}

// collect goes on past a part that fails, and returns the first trouble.
func (p *pass) collect(ctx context.Context) error {
	began := p.Now()
	if p.turn.Since.IsZero() {
		p.turn.Since = began
	}
	access, err := p.Store.StandingAccess(ctx, p.turn.Owner)
	if err != nil {
		p.turn.SampledAt = time.Time{}
		return err
	}
	p.client = p.Controller.Client(decort.Admin, p.Keyring.Source(access.CredentialID))
	holders := cmp.Or(accounts.watch(ctx, p), groups.watch(ctx, p))
	if holders == nil {
		holders = p.sampleUse(ctx, began)
	}
	if holders != nil && ctx.Err() == nil {
		p.turn.SampledAt = time.Time{}
	}
	if errors.Is(holders, decort.ErrUnauthorized) {
		return holders
	}
	trouble := cmp.Or(holders, p.sampleCapacity(ctx), clusters.watch(ctx, p), vms.watch(ctx, p), disks.watch(ctx, p),
		networks.watch(ctx, p), balancers.watch(ctx, p))
	p.turn.NextRules += rulesInTurn
	if p.turn.NextRules >= p.networks {
		p.turn.NextRules = 0
	}
	return trouble
}

// report tells the owner, once a day, when a second pass in a row has had trouble.
func (p *pass) report(ctx context.Context, trouble error) error {
	former := p.turn.Problem
	failure, known := plan.Explain(trouble)
	switch {
	case trouble == nil:
		p.turn.Problem = i18n.Message{}
		return nil
	case errors.Is(trouble, store.ErrNotFound) || errors.Is(trouble, decort.ErrUnauthorized):
		p.turn.Problem = i18n.M(noAccess)
	case known:
		p.turn.Problem = failure.Message
	default:
		p.turn.Problem = i18n.M("The console's log has the cause.")
	}
	if former.IsZero() {
		return nil
	}
	return p.turn.Notify(ctx, store.Notice{Topic: store.TopicHistory, Key: "history/" + p.Now().Format(time.DateOnly),
		Text: i18n.M("History is not being collected in full."), Detail: p.turn.Problem, Path: "/admin/usage"})
}

func (p *pass) tidy(ctx context.Context) error {
	err := p.Store.RollUp(ctx, p.Now().Add(-samplesKept))
	if p.Keep == 0 || err != nil {
		return err
	}
	return p.Store.DropHistory(ctx, p.Now().Add(-p.Keep))
}
