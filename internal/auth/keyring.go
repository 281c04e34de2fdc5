package auth

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/sync/singleflight"

	"decort-console/internal/decort"
)

const (
	// refreshAhead is how long before its expiry a token is replaced.
	refreshAhead = 30 * time.Second
	// One replica at a time refreshes a credential, for up to refreshTurn. The others look again every refreshPoll.
	refreshTurn = 5 * time.Second
	refreshPoll = 50 * time.Millisecond
)

// A Vault stores credentials. LoadCredential returns nil for one that is gone.
type Vault interface {
	LoadCredential(ctx context.Context, id string) ([]byte, error)
	ClaimRefresh(ctx context.Context, id string, while time.Duration) (bool, error)
	ReplaceCredential(ctx context.Context, id string, secret []byte) error
}

// A Keyring hands out stored credentials, refreshing them as needed.
type Keyring struct {
	auth  *Authenticator
	vault Vault
	// A refresh token may work only once, so refreshes of one credential are shared.
	refreshing singleflight.Group
}

// NewKeyring makes a Keyring over a vault.
func NewKeyring(auth *Authenticator, vault Vault) *Keyring { return &Keyring{auth: auth, vault: vault} }

// Encode is the credential as a Vault holds it.
func (c Credential) Encode() []byte {
	encoded, _ := json.Marshal(c) // plain data
	return encoded
}

func (k *Keyring) load(ctx context.Context, id string) (c Credential, err error) {
	secret, err := k.vault.LoadCredential(ctx, id)
	if err != nil {
		return c, vaultError(err)
	}
	if secret == nil {
		return c, decort.ErrUnauthorized
	}
	err = json.Unmarshal(secret, &c)
	return c, err
}

// current returns a credential, refreshed if it is about to expire. If that fails, the controller judges the old one.
func (k *Keyring) current(ctx context.Context, id string) (Credential, error) {
	c, err := k.load(ctx, id)
	if err == nil && !c.Expiry.IsZero() && time.Until(c.Expiry) < refreshAhead {
		if renewed, err := k.renew(ctx, id, c.Token); err == nil {
			return renewed, nil
		}
	}
	return c, err
}

func (k *Keyring) renew(ctx context.Context, id, staleToken string) (Credential, error) {
	ctx = context.WithoutCancel(ctx) // a refresh that is not stored may be lost for good
	renewed, err, _ := k.refreshing.Do(id, func() (any, error) { return k.renewAlone(ctx, id, staleToken) })
	return renewed.(Credential), err
}

func (k *Keyring) renewAlone(ctx context.Context, id, staleToken string) (c Credential, err error) {
	for claimed := false; ; {
		if c, err = k.load(ctx, id); err != nil || c.Token != staleToken {
			return c, err
		} else if claimed {
			break
		}
		if claimed, err = k.vault.ClaimRefresh(ctx, id, refreshTurn); err != nil {
			return c, vaultError(err)
		} else if !claimed {
			time.Sleep(refreshPoll)
		}
	}
	renewed, err := k.auth.Refresh(ctx, c)
	if err == nil {
		c = renewed
	}
	switch stored := k.vault.ReplaceCredential(ctx, id, c.Encode()); {
	case errors.Is(err, ErrRejected):
		return c, decort.ErrUnauthorized
	case err != nil:
		return c, errors.Join(err, decort.ErrUnreachable)
	default:
		return c, vaultError(stored)
	}
}

// vaultError says that no call could be made, so that a job waits for the database instead of failing.
func vaultError(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(err, decort.ErrUnreachable)
}

// Identify says whose a stored credential is, and returns it as it is now.
func (k *Keyring) Identify(ctx context.Context, id string) (Identity, Credential, error) {
	c, err := k.current(ctx, id)
	if err != nil {
		return Identity{}, c, err
	}
	identity, err := k.auth.Identify(ctx, c)
	if errors.Is(err, decort.ErrUnauthorized) {
		if c, err = k.renew(ctx, id, c.Token); err == nil {
			identity, err = k.auth.Identify(ctx, c)
		}
	}
	return identity, c, err
}

// Source gives a client the tokens of one stored credential.
func (k *Keyring) Source(id string) decort.TokenSource { return source{k, id} }

type source struct {
	keyring *Keyring
	id      string
}

func (s source) Token(ctx context.Context) (decort.Token, error) {
	c, err := s.keyring.current(ctx, s.id)
	return c.Bearer(), err
}

func (s source) Renew(ctx context.Context, rejected decort.Token) (decort.Token, error) {
	c, err := s.keyring.renew(ctx, s.id, rejected.Secret)
	return c.Bearer(), err
}
