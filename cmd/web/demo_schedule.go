package main

import (
	"context"
	"net/url"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/schedule"
	"decort-console/internal/scheduler"
	"decort-console/internal/sim"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

const demoRuns = 2

// scheduleDemoSnapshots does what the tenant would, and so needs the cloud to be listening. The runs are real ones.
func scheduleDemoSnapshots(ctx context.Context, console *app.App) error {
	by, token, err := grantDemoAccess(ctx, console, sim.Tenant)
	if err != nil {
		return err
	}
	draft, err := console.Scheduler.Draft(ctx, submit.Actor{Actor: by, Tokens: token},
		schedule.Schedule{Mode: decort.User}, scheduler.Input{Values: url.Values{"name": {"Nightly snapshots"},
			"kind": {kinds.VM}, "action": {schedule.Snapshot}, "match": {"q=stage-app"}, "keep": {"7"},
			"time": {"02:00"}, "time_zone": {"Europe/Moscow"}}})
	if err != nil {
		return err
	}
	if !draft.Ready() {
		return draft.Refusal
	}
	nightly, err := console.Scheduler.Create(ctx, by, decort.User, draft)
	if err != nil {
		return err
	}
	for range demoRuns {
		j, err := console.Scheduler.RunNow(ctx, by, nightly.ID, scheduler.RunByHand{})
		for err == nil && !j.State.Ended() {
			time.Sleep(100 * time.Millisecond)
			j, err = console.Store.Job(ctx, j.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// grantDemoAccess makes a demo user's application key their standing access.
func grantDemoAccess(ctx context.Context, console *app.App, login string) (store.Actor, decort.Token, error) {
	by := store.Actor{User: login + "@decs3o"}
	id, secret := sim.AppKey(login)
	key, err := console.Auth.WithSecret(ctx, auth.DECS3O, id, secret)
	if err == nil {
		err = console.Scheduler.GrantAnew(ctx, by, key)
	}
	return by, key.Bearer(), err
}
