package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"decort-console/internal/decort"
)

// An Identity is who a token belongs to, by the controller's word.
type Identity struct {
	// User is a name and its issuer, such as "anna@decs3o".
	User  string
	Admin bool
	// Fresh is set if the controller was asked just now.
	Fresh bool
}

// claims are a JWT's, unverified. They count only once the controller has accepted that token.
type claims jwt.MapClaims

func claimsOf(token string) claims {
	parsed := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(token, parsed); err != nil {
		return nil
	}
	return claims(parsed)
}

func (c claims) expiry() time.Time {
	if at, _ := jwt.MapClaims(c).GetExpirationTime(); at != nil {
		return at.Time
	}
	return time.Time{}
}

// user names the token's holder by the first of the claims that it has.
func (c claims) user(nameClaims ...string) (string, error) {
	issuer, _ := c["iss"].(string)
	for _, claim := range nameClaims {
		if name, _ := c[claim].(string); name != "" && issuer != "" && issuer != string(Legacy) {
			return name + "@" + issuer, nil
		}
	}
	return "", ErrNoName
}

// Identify asks the controller about a credential, or recalls its recent answer.
// A token that it does not accept gives decort.ErrUnauthorized.
func (a *Authenticator) Identify(ctx context.Context, c Credential) (Identity, error) {
	if c.User == "" && claimsOf(c.Token) == nil {
		return Identity{}, decort.ErrUnauthorized
	}
	digest := sha256.Sum256([]byte(c.Token))
	key := string(digest[:]) + c.User
	if identity, ok := a.answers.recall(key); ok {
		return identity, nil
	}
	identity, err, _ := a.answers.asking.Do(key, func() (any, error) {
		until := time.Now().Add(a.config.Trust)
		if !c.Expiry.IsZero() && c.Expiry.Before(until) {
			until = c.Expiry
		}
		identity, err := a.ask(context.WithoutCancel(ctx), c) // other requests wait for this answer too
		if err == nil {
			a.answers.keep(key, answer{identity, until})
		}
		identity.Fresh = true
		return identity, err
	})
	return identity.(Identity), err
}

func (a *Authenticator) ask(ctx context.Context, c Credential) (Identity, error) {
	standing, err := a.controller.Verify(ctx, c.Bearer())
	if errors.Is(err, decort.ErrForbidden) {
		return Identity{}, ErrUnknownUser
	} else if err != nil {
		return Identity{}, err
	}
	a.controller.Client(decort.User, c.Bearer()).ProbeVersion(ctx)
	if c.User == "" {
		c.User, err = claimsOf(c.Token).user("username", a.config.UsernameClaim)
	}
	return Identity{User: c.User, Admin: standing.Admin}, err
}

type answer struct {
	identity Identity
	until    time.Time
}

// answers holds only tokens that the controller accepted, so strangers cannot fill it.
type answers struct {
	asking  singleflight.Group
	mu      sync.Mutex
	byToken map[string]answer
}

func (as *answers) recall(key string) (Identity, bool) {
	as.mu.Lock()
	defer as.mu.Unlock()
	known := as.byToken[key]
	return known.identity, time.Now().Before(known.until)
}

func (as *answers) keep(key string, a answer) {
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.byToken == nil {
		as.byToken = map[string]answer{}
	}
	now := time.Now()
	maps.DeleteFunc(as.byToken, func(_ string, old answer) bool { return now.After(old.until) })
	as.byToken[key] = a
}
