package auth

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"decort-console/internal/decort"
)

const (
	// One replica at a time refreshes a credential. Its turn outlasts any call to the SSO, as a second use of a
	// refresh token may end the sign-in. The others look again every refreshPoll.
	refreshTurn = ssoTimeout + 10*time.Second
	refreshPoll = 50 * time.Millisecond
	// refreshPatience is how long a caller waits for a refresh, which then goes on alone.
	refreshPatience = 10 * time.Second
	// refreshRetry is the longest pause after a refresh that failed, if nobody is waiting for one.
	refreshRetry = 30 * time.Second
)

var errRefreshLate = unreachable(fmt.Errorf("%w: a refresh is taking too long", ErrSSODown))

// renew returns the credential that replaces a stale one, or the stale one with an error.
func (k *Keyring) renew(ctx context.Context, id string, stale Credential) (Credential, error) {
	if !k.auth.refreshable(stale) {
		return stale, decort.ErrUnauthorized
	}
	ctx, cancel := context.WithTimeout(ctx, refreshPatience)
	defer cancel()
	select {
	case result := <-k.startRefresh(ctx, id, stale):
		if result.Err != nil {
			return stale, result.Err
		}
		return result.Val.(Credential), nil
	case <-ctx.Done():
		return stale, errRefreshLate
	}
}

// startRefresh outlives its caller, as a refresh that is not stored may be lost for good.
func (k *Keyring) startRefresh(ctx context.Context, id string, stale Credential) <-chan singleflight.Result {
	return k.refreshing.DoChan(id+stale.Token, func() (any, error) {
		return k.refreshInTurn(context.WithoutCancel(ctx), id, stale)
	})
}

// refreshInTurn waits until this replica or another has tried a refresh.
func (k *Keyring) refreshInTurn(ctx context.Context, id string, stale Credential) (Credential, error) {
	for {
		c, err := k.Load(ctx, id)
		if err != nil || c.replaces(stale) {
			return c, err
		}
		c, hadTurn, err := k.tryRefresh(ctx, id, stale)
		if hadTurn || err != nil {
			return c, err
		}
		time.Sleep(refreshPoll)
	}
}

// replaces goes by the time too, as a provider may hand out the same access token again.
func (c Credential) replaces(stale Credential) bool {
	return c.Token != stale.Token || !c.Obtained.Equal(stale.Obtained)
}

func (k *Keyring) tryRefresh(ctx context.Context, id string, stale Credential) (c Credential, hadTurn bool, err error) {
	k.open.RLock()
	defer k.open.RUnlock()
	if k.closed {
		return c, false, decort.ErrUnreachable
	}
	turnEnds := time.Now().Add(refreshTurn)
	call, cancel := context.WithTimeout(ctx, ssoTimeout)
	defer cancel()
	hadTurn, err = k.vault.ClaimRefresh(ctx, id, turnEnds)
	if err != nil || !hadTurn {
		return c, false, unreachable(err)
	}
	c, err = k.Load(ctx, id)
	if err != nil {
		return c, true, err
	}
	if c.replaces(stale) {
		return c, true, unreachable(k.vault.ReleaseRefresh(ctx, id, turnEnds, c.Encode()))
	}
	renewed, err := k.auth.Refresh(call, c)
	if err != nil {
		return c, true, k.recordFailure(ctx, id, turnEnds, c, err)
	}
	return renewed, true, k.storeRefreshed(ctx, id, turnEnds, renewed)
}

// storeRefreshed keeps trying for the rest of the turn, as the stored refresh token may be spent.
func (k *Keyring) storeRefreshed(ctx context.Context, id string, turnEnds time.Time, c Credential) error {
	c.Lapsed, c.RetryAt = false, time.Time{}
	for {
		err := k.vault.ReplaceCredential(ctx, id, c.Encode())
		if err == nil || time.Now().After(turnEnds) {
			return unreachable(err)
		}
		time.Sleep(time.Second)
	}
}

// recordFailure notes when to try again, and returns what the failure means to a caller of the controller.
func (k *Keyring) recordFailure(ctx context.Context, id string, turnEnds time.Time, c Credential, cause error) error {
	pause := refreshRetry
	if left := time.Until(c.RefreshExpiry); left > 0 {
		pause = min(pause, left/4)
	} else if left := time.Until(c.Expiry); left > 0 {
		pause = min(pause, left/4)
	}
	c.Lapsed, c.RetryAt = errors.Is(cause, ErrRejected), time.Now().Add(max(pause, time.Second))
	err := k.vault.ReleaseRefresh(ctx, id, turnEnds, c.Encode())
	if c.Lapsed {
		return decort.ErrUnauthorized
	}
	return unreachable(errors.Join(cause, err))
}
