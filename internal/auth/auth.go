// Package auth signs people in through the four authenticators, refreshes
// their tokens and asks the controller who they are.
package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"decort-console/internal/decort"
)

// A Method is an authenticator.
type Method string

// The authenticators.
const (
	DECS3O Method = "decs3o"
	BVS    Method = "bvs"
	JWT    Method = "jwt"
	Legacy Method = "legacy"
)

// Why a sign-in or a refresh fails.
var (
	ErrRejected = errors.New("the credentials were not accepted")
	ErrSSODown  = errors.New("the SSO did not answer properly")
	// ErrUnknownUser is for a good token whose user has never signed in to the controller's own portal.
	ErrUnknownUser = errors.New("the controller does not know this user")
	// ErrClientRejected and ErrScopeRejected are the SSO's refusals of the console, not of the person.
	ErrClientRejected = errors.New("the SSO refused the console's application ID, its secret or this way to sign in")
	ErrScopeRejected  = fmt.Errorf("%w: the scopes", ErrClientRejected)
	// ErrCodeRejected is from decs3o, which answers alike to an old code and to a wrong secret of the console's.
	ErrCodeRejected = errors.New("the SSO did not accept its code")
	ErrNoName       = errors.New("the token does not name a user and an issuer")
)

const ssoTimeout = 20 * time.Second

// Config describes the SSO and the console's OAuth client in it.
type Config struct {
	Methods          []Method
	SSOURL           string
	AppID, AppSecret string
	// Issuer and UsernameClaim are for bvs.
	Issuer, UsernameClaim string
	// Offline makes a typed sign-in ask for an offline token, which the caller must then see revoked.
	Offline bool
	TLS     *tls.Config
	// Trust is how long the controller's answer about a token is believed.
	Trust time.Duration
}

// An Authenticator is safe for concurrent use.
type Authenticator struct {
	config     Config
	controller *decort.Controller
	http       *http.Client
	answers    answers
	standings  standings
	provider   atomic.Pointer[provider]
}

// New makes an Authenticator. It calls nobody yet, so the console can start while the SSO is down.
func New(config Config, controller *decort.Controller) *Authenticator {
	return &Authenticator{config: config, controller: controller,
		http: &http.Client{Transport: decort.NewTransport(config.TLS), Timeout: ssoTimeout}}
}

// Offers reports whether people may sign in by a method.
func (a *Authenticator) Offers(m Method) bool { return slices.Contains(a.config.Methods, m) }

// Redirects reports whether a method can send the browser to the SSO.
func (a *Authenticator) Redirects(m Method) bool {
	return a.Offers(m) && (m == BVS || m == DECS3O && a.config.AppID != "")
}

// A Credential is all that is needed to act as a user and to keep doing so. It never leaves the server.
// It is stored as JSON, which must stay readable.
type Credential struct {
	Method Method    `json:"method"`
	Token  string    `json:"token"`
	Expiry time.Time `json:"expiry,omitzero"`
	// User is set where the token itself does not name them.
	User         string `json:"user,omitempty"`
	RefreshToken string `json:"refreshToken,omitempty"`
	// An application key gets a new token by signing in again.
	KeyID     string `json:"keyId,omitempty"`
	KeySecret string `json:"keySecret,omitempty"`

	// Password is that of a legacy user who has left it for standing access.
	Password string `json:"password,omitempty"`
	// Obtained is when the SSO gave the console these tokens.
	Obtained time.Time `json:"obtained,omitzero"`
	// RefreshExpiry is when the refresh token ends, if that is known. It is Capped once a refresh no longer moves it.
	RefreshExpiry time.Time `json:"refreshExpiry,omitzero"`
	Capped        bool      `json:"capped,omitempty"`
	// After a refresh that failed, the next is due at RetryAt. None is if the SSO refused it, which is Lapsed.
	RetryAt time.Time `json:"retryAt,omitzero"`
	Lapsed  bool      `json:"lapsed,omitempty"`

	// IDToken names the session at the provider. An Offline token outlives that, and a Typed sign-in has no browser
	// in it.
	IDToken string `json:"idToken,omitempty"`
	Offline bool   `json:"offline,omitempty"`
	Typed   bool   `json:"typed,omitempty"`
}

// Bearer is the credential's token, as the controller takes it.
func (c Credential) Bearer() decort.Token {
	return decort.Token{Secret: c.Token, Legacy: c.Method == Legacy}
}

// FromJWT makes a credential of a pasted token, which may come with "Bearer ", quotes or line breaks.
func FromJWT(pasted string) Credential {
	words := strings.Fields(strings.Trim(pasted, "\ufeff\"' \t\r\n"))
	words = slices.DeleteFunc(words, func(w string) bool {
		return strings.EqualFold(w, "bearer") || strings.EqualFold(w, "authorization:")
	})
	token := strings.Join(words, "")
	return Credential{Method: JWT, Token: token, Expiry: claimsOf(token).expiry()}
}

// WithSecret signs in with a name and a secret: an application key for decs3o, else a user and a password.
func (a *Authenticator) WithSecret(ctx context.Context, m Method, name, secret string) (Credential, error) {
	name = strings.TrimSpace(name)
	switch m {
	case DECS3O:
		return a.withApplicationKey(ctx, name, strings.TrimSpace(secret))
	case BVS:
		return a.withPassword(ctx, name, secret, Flow{OnlineOnly: !a.config.Offline})
	case JWT:
		return FromJWT(secret), nil
	}
	key, err := a.controller.Authenticate(ctx, name, secret)
	if err != nil && !decort.Passing(err) {
		err = ErrRejected
	}
	return Credential{Method: Legacy, Token: key.Secret, User: name + "@" + string(Legacy)}, err
}

// KeepingPassword signs a legacy user in with a credential that can do so again by itself.
func (a *Authenticator) KeepingPassword(ctx context.Context, user, password string) (Credential, error) {
	c, err := a.WithSecret(ctx, Legacy, strings.TrimSuffix(user, "@"+string(Legacy)), password)
	c.Password, c.Obtained = password, time.Now()
	return c, err
}

// Refresh trades a credential for a newer one. It fails with ErrRejected if only a new sign-in will do.
func (a *Authenticator) Refresh(ctx context.Context, c Credential) (Credential, error) {
	switch {
	case c.KeyID != "":
		return a.withApplicationKey(ctx, c.KeyID, c.KeySecret)
	case c.Password != "":
		return a.KeepingPassword(ctx, c.User, c.Password)
	case c.RefreshToken != "":
		return a.refreshOIDC(ctx, c)
	case a.refreshesJWT(c):
		return a.refreshJWT(ctx, c)
	}
	return Credential{}, ErrRejected
}

func (a *Authenticator) refreshesJWT(c Credential) bool {
	return a.config.SSOURL != "" && (c.Method == DECS3O || c.Method == JWT && a.Offers(DECS3O))
}
