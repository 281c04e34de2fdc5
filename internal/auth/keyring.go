package auth

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"decort-console/internal/decort"
)

// A Vault stores credentials. LoadCredential returns nil for one that is gone.
type Vault interface {
	LoadCredential(ctx context.Context, id string) ([]byte, error)
	DropCredential(ctx context.Context, id string) error

	ClaimRefresh(ctx context.Context, id string, until time.Time) (bool, error)
	ReplaceCredential(ctx context.Context, id string, secret []byte) error
	ReleaseRefresh(ctx context.Context, id string, claimedUntil time.Time, secret []byte) error

	DueCredentials(ctx context.Context) ([]string, error)
	ScheduleRenewal(ctx context.Context, id string, at time.Time) error
	AbandonedCredentials(ctx context.Context) ([]string, error)

	JobCredentials(ctx context.Context, user string) ([]string, error)
	CredentialsInUse(ctx context.Context, user string) ([]string, error)
	MoveJobs(ctx context.Context, from, to string) error
}

// A Keyring hands out stored credentials, refreshing them as needed.
type Keyring struct {
	auth  *Authenticator
	vault Vault
	log   *slog.Logger
	// A refresh token may work only once, so refreshes of one credential are shared.
	refreshing singleflight.Group
	// Each refresh holds open for reading, so that Close can wait for its tokens to be stored.
	open   sync.RWMutex
	closed bool
}

// NewKeyring makes a Keyring over a vault.
func NewKeyring(auth *Authenticator, vault Vault, log *slog.Logger) *Keyring {
	return &Keyring{auth: auth, vault: vault, log: log}
}

// Close waits for the refreshes that are under way, and starts no more.
func (k *Keyring) Close() {
	k.open.Lock()
	defer k.open.Unlock()
	k.closed = true
}

// Encode is the credential as a Vault holds it.
func (c Credential) Encode() []byte {
	encoded, _ := json.Marshal(c) // plain data
	return encoded
}

// Load returns a credential as it is stored. One that is gone gives decort.ErrUnauthorized.
func (k *Keyring) Load(ctx context.Context, id string) (c Credential, err error) {
	secret, err := k.vault.LoadCredential(ctx, id)
	if err != nil {
		return c, unreachable(err)
	}
	if secret == nil {
		return c, decort.ErrUnauthorized
	}
	err = json.Unmarshal(secret, &c)
	return c, err
}

// loadAll leaves out the credentials that have gone since they were listed.
func (k *Keyring) loadAll(
	ctx context.Context, list func(context.Context, string) ([]string, error), user string,
) (map[string]Credential, error) {
	ids, err := list(ctx, user)
	if err != nil {
		return nil, err
	}
	byID := map[string]Credential{}
	for _, id := range ids {
		c, err := k.Load(ctx, id)
		if err == nil {
			byID[id] = c
		} else if !errors.Is(err, decort.ErrUnauthorized) {
			return nil, err
		}
	}
	return byID, nil
}

// current returns a credential to call with. It waits for a refresh only if the token has expired.
func (k *Keyring) current(ctx context.Context, id string) (Credential, error) {
	c, err := k.Load(ctx, id)
	switch {
	case err != nil || c.Lapsed || !k.auth.refreshable(c):
	case c.expiresWithin(0):
		c, err = k.renew(ctx, id, c)
		if errors.Is(err, decort.ErrUnauthorized) { // the controller judges the old one, by its own clock
			return k.Load(ctx, id)
		}
	case c.wantsRefresh():
		k.startRefresh(ctx, id, c)
	}
	return c, err
}

// unreachable says that no call could be made, so that a job waits for the database or the SSO instead of failing.
func unreachable(err error) error {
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
		if c, err = k.renew(ctx, id, c); err == nil {
			identity, err = k.auth.Identify(ctx, c)
		}
	}
	return identity, c, err
}

// TakeOverJobs gives a new sign-in to those of its user's waiting jobs whose own credential would end sooner.
func (k *Keyring) TakeOverJobs(ctx context.Context, user, id string, c Credential) error {
	held, err := k.loadAll(ctx, k.vault.JobCredentials, user)
	for otherID, other := range held {
		if otherID != id && k.auth.outlasts(c, other) {
			err = errors.Join(err, k.vault.MoveJobs(ctx, otherID, id))
		}
	}
	return err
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
	c, err := s.keyring.Load(ctx, s.id)
	if err == nil && c.Token == rejected.Secret {
		c, err = s.keyring.renew(ctx, s.id, c)
	}
	return c.Bearer(), err
}
