package auth

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
)

// choresAtOnce limits the calls that one replica makes to the SSO in the background.
const choresAtOnce = 8

// KeepAlive refreshes the credentials that the vault holds for unattended work before they idle out, and revokes
// those that nothing holds any more. It looks at each interval, until ctx ends. Every replica may run it.
func (k *Keyring) KeepAlive(ctx context.Context, interval time.Duration) {
	var loops sync.WaitGroup // apart, so that revocations that hang hold up no renewal
	loops.Go(func() { k.repeat(ctx, interval, "keeping a token alive", k.vault.DueCredentials, k.renewIfDue) })
	loops.Go(func() { k.repeat(ctx, interval, "revoking a token", k.vault.AbandonedCredentials, k.retire) })
	loops.Wait()
}

func (k *Keyring) repeat(
	ctx context.Context, interval time.Duration, what string,
	list func(context.Context) ([]string, error), chore func(context.Context, string) error,
) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		var chores errgroup.Group
		chores.SetLimit(choresAtOnce)
		ids, err := list(ctx)
		for _, id := range ids {
			chores.Go(func() error { return chore(ctx, id) })
		}
		err = errors.Join(err, chores.Wait())
		if err != nil && ctx.Err() == nil {
			k.log.Warn(what, "error", err)
		}
	}
}

func (k *Keyring) renewIfDue(ctx context.Context, id string) error {
	c, err := k.Load(ctx, id)
	if errors.Is(err, decort.ErrUnauthorized) {
		return nil
	} else if err != nil {
		return err
	}
	if at := k.auth.renewalTime(c); at.After(time.Now()) {
		return k.vault.ScheduleRenewal(ctx, id, at)
	}
	_, err = k.renew(ctx, id, c)
	if errors.Is(err, decort.ErrUnauthorized) {
		user, _ := k.auth.UserOf(c) // it had a name when it was stored
		k.log.Info("the SSO no longer refreshes a token that waiting work holds", "user", user)
		return nil
	}
	return err
}
