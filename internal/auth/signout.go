package auth

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"decort-console/internal/decort"
)

// signOutPatience is how long a person who signs out waits for the provider.
const signOutPatience = 5 * time.Second

// A SignOut is what is left to do, and to tell, when a session has ended.
type SignOut struct {
	// JobsHoldToken is set if the user has unfinished jobs, which go on.
	JobsHoldToken bool
	// AtSSO is set if the browser has a session at the SSO too. EndSession is the address that ends it, unless that
	// cannot be done or would take the token from a job.
	AtSSO      bool
	EndSession *url.URL
	// Returns is set if the provider will send the browser back from there.
	Returns bool
}

// Revocable reports whether the provider should be told when the credential is no longer needed.
func (c Credential) Revocable() bool { return c.Method == BVS }

// sharesSession reports whether two of one user's credentials may have come from one session at the provider.
// Revoking either then ends both.
func (c Credential) sharesSession(other Credential) bool {
	own, _ := claimsOf(c.IDToken)["sid"].(string)
	others, _ := claimsOf(other.IDToken)["sid"].(string)
	return other.Method == BVS && !other.Lapsed && (own == "" || others == "" || own == others)
}

// SignOut follows the end of the session that had a credential. Its result is of use even with an error.
func (k *Keyring) SignOut(ctx context.Context, user, id string, c Credential, returnTo string) (SignOut, error) {
	ctx, cancel := context.WithTimeout(ctx, signOutPatience)
	defer cancel()
	held, err := k.loadAll(ctx, k.vault.JobCredentials, user)
	out := SignOut{JobsHoldToken: len(held) > 0, AtSSO: c.Method == BVS && !c.Typed || c.Method == DECS3O &&
		c.KeyID == ""}
	if err != nil || c.Method != BVS {
		return out, err
	}
	endSession := out.AtSSO
	for _, other := range held {
		if c.sharesSession(other) && !other.Offline && !other.Typed {
			endSession = false
		}
	}
	if endSession {
		out.EndSession, out.Returns, err = k.auth.endSessionURL(ctx, c, returnTo)
	}
	if _, needed := held[id]; needed {
		return out, err
	}
	return out, errors.Join(err, k.revokeAndDrop(ctx, id, c))
}

// retire revokes a credential that nothing holds. A claim keeps other replicas off it, and spaces the attempts.
func (k *Keyring) retire(ctx context.Context, id string) error {
	claimed, err := k.vault.ClaimRefresh(ctx, id, time.Now().Add(refreshTurn))
	if err != nil || !claimed {
		return err
	}
	c, err := k.Load(ctx, id)
	if errors.Is(err, decort.ErrUnauthorized) {
		return nil
	} else if err != nil {
		return err
	}
	err = k.revokeAndDrop(ctx, id, c)
	if err != nil && time.Since(c.Obtained) > 2*slowestRenewal { // no token is kept for ever for the sake of this
		return errors.Join(err, k.vault.DropCredential(ctx, id))
	}
	return err
}

// revokeAndDrop keeps the credential for another attempt if the provider is down.
func (k *Keyring) revokeAndDrop(ctx context.Context, id string, c Credential) error {
	err := k.Discard(ctx, c)
	if errors.Is(err, ErrSSODown) {
		return err
	}
	return errors.Join(err, k.vault.DropCredential(ctx, id))
}

// Discard revokes a credential, unless that might end one that is in use. So the last of a session is revoked.
func (k *Keyring) Discard(ctx context.Context, c Credential) error {
	if !c.Revocable() || c.Lapsed {
		return nil
	}
	inUse, err := k.loadAll(ctx, k.vault.CredentialsInUse, c.User)
	if err != nil {
		return err
	}
	for _, other := range inUse {
		if c.sharesSession(other) {
			return nil
		}
	}
	return k.auth.revoke(ctx, c)
}

// revoke does nothing if the provider has no endpoint for it.
func (a *Authenticator) revoke(ctx context.Context, c Credential) error {
	p, err := a.discover(ctx)
	if err != nil || p.metadata.Revocation == "" {
		return err
	}
	return p.asClient(func(style oauth2.AuthStyle) error { return a.postRevocation(ctx, p, c, style) })
}

func (a *Authenticator) postRevocation(ctx context.Context, p *provider, c Credential, style oauth2.AuthStyle) error {
	form := url.Values{"token": {c.RefreshToken}, "token_type_hint": {"refresh_token"}}
	if c.RefreshToken == "" {
		form = url.Values{"token": {c.Token}, "token_type_hint": {"access_token"}}
	}
	if style == oauth2.AuthStyleInParams {
		form.Set("client_id", a.config.AppID)
		form.Set("client_secret", a.config.AppSecret)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.metadata.Revocation,
		strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if style == oauth2.AuthStyleInHeader {
		req.SetBasicAuth(url.QueryEscape(a.config.AppID), url.QueryEscape(a.config.AppSecret))
	}
	resp, err := a.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	var refusal struct{ Error string }
	_ = json.NewDecoder(io.LimitReader(resp.Body, maxTokenReply)).Decode(&refusal) // a gateway's has no code
	return &oauth2.RetrieveError{Response: resp, ErrorCode: refusal.Error}
}

// endSessionURL is nil if the provider has no such page. A provider shows an error, and ends nothing, if returnTo is
// not registered with it. So the page is tried first from here, where there is no session to end.
func (a *Authenticator) endSessionURL(
	ctx context.Context, c Credential, returnTo string,
) (address *url.URL, returns bool, err error) {
	p, err := a.discover(ctx)
	if err != nil || p.metadata.EndSession == "" {
		return nil, false, err
	}
	address, err = url.Parse(p.metadata.EndSession)
	if err != nil {
		return nil, false, err
	}
	query := address.Query()
	query.Set("client_id", a.config.AppID)
	query.Set("post_logout_redirect_uri", returnTo)
	address.RawQuery = query.Encode()
	status, err := a.statusOf(ctx, address)
	if err != nil {
		return nil, false, err
	}
	if status >= http.StatusInternalServerError {
		return nil, false, statusError(status)
	}
	returns = status < http.StatusBadRequest
	if !returns {
		query.Del("post_logout_redirect_uri")
	}
	if c.IDToken != "" {
		query.Set("id_token_hint", c.IDToken)
	}
	address.RawQuery = query.Encode()
	return address, returns, nil
}

// statusOf follows no redirect.
func (a *Authenticator) statusOf(ctx context.Context, address *url.URL) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return 0, err
	}
	resp, err := a.http.Transport.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}
