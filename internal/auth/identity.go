package auth

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"decort-console/internal/decort"
)

// An Identity is who a token belongs to, by the controller's word.
type Identity struct {
	// User is a name and its issuer, such as "anna@decs3o".
	User  string
	Admin bool
	// OnlyReads is set for someone who can create nothing anywhere.
	OnlyReads bool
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
	if last := a.answers.last(c); time.Now().Before(last.trustedUntil) {
		return last.identity, nil
	}
	user, _ := a.UserOf(c) // ask reports a token with no name
	return a.identify(ctx, c, a.standings.last(user))
}

// IdentifyAnew is Identify for a sign-in, which recalls nothing of the user's rights.
func (a *Authenticator) IdentifyAnew(ctx context.Context, c Credential) (Identity, error) {
	return a.identify(ctx, c, decort.Standing{})
}

func (a *Authenticator) identify(ctx context.Context, c Credential, last decort.Standing) (Identity, error) {
	if c.User == "" && claimsOf(c.Token) == nil {
		return Identity{}, decort.ErrUnauthorized
	}
	asked := a.answers.asking.DoChan(answerKey(c), func() (any, error) {
		began := time.Now()
		identity, err := a.ask(context.WithoutCancel(ctx), c, last) // other requests wait for this answer too
		if err == nil {
			a.answers.keep(c, identity, began.Add(a.config.Trust))
		} else if !decort.Passing(err) {
			a.answers.reject(c)
		}
		identity.Fresh = true
		return identity, err
	})
	select {
	case result := <-asked:
		return result.Val.(Identity), result.Err
	case <-ctx.Done():
		return Identity{}, decort.ErrTimeout
	}
}

// LastAnswer tells what the controller last said of a credential, for when it cannot be asked.
// Both are false if this process has not heard it accept the credential.
func (a *Authenticator) LastAnswer(c Credential) (accepted, rejected bool) {
	last := a.answers.last(c)
	return last.identity.User != "" && !last.rejected, last.rejected
}

// UserOf is whose a credential says that it is. That counts only for one which the controller has accepted.
func (a *Authenticator) UserOf(c Credential) (string, error) {
	if c.User != "" {
		return c.User, nil
	}
	return claimsOf(c.Token).user("username", a.config.UsernameClaim)
}

func (a *Authenticator) ask(ctx context.Context, c Credential, last decort.Standing) (Identity, error) {
	user, nameless := a.UserOf(c)
	found, err := a.controller.Reverify(ctx, c.Bearer(), user, last)
	if errors.Is(err, decort.ErrForbidden) {
		return Identity{}, ErrUnknownUser
	} else if err != nil {
		return Identity{}, err
	}
	a.standings.keep(user, found)
	return Identity{User: user, Admin: found.Admin, OnlyReads: found.OnlyReads}, nameless
}
