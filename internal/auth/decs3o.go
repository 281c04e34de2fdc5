package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"decort-console/internal/decort"
)

const maxTokenReply = 1 << 20

func (a *Authenticator) decs3oClient(redirectURL string) *oauth2.Config {
	return &oauth2.Config{
		ClientID: a.config.AppID, ClientSecret: a.config.AppSecret, RedirectURL: redirectURL,
		Scopes: []string{"user:name"}, // more would have to be joined by commas, not spaces
		Endpoint: oauth2.Endpoint{
			AuthURL:   a.config.SSOURL + "/v1/oauth/authorize",
			TokenURL:  a.config.SSOURL + "/v1/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// finishDECS3O gets an opaque token for the code, and for that a JWT that can be refreshed.
func (a *Authenticator) finishDECS3O(ctx context.Context, flow Flow, code string) (Credential, error) {
	opaque, err := a.decs3oClient(flow.RedirectURL).
		Exchange(a.oauthContext(ctx), code, oauth2.SetAuthURLParam("state", flow.State))
	if err != nil {
		return Credential{}, oauthError(err)
	}
	return a.fetchJWT(ctx, Credential{Method: DECS3O}, "/v1/oauth/jwt?scope=offline_access",
		"token "+opaque.AccessToken, nil)
}

func (a *Authenticator) withApplicationKey(ctx context.Context, id, secret string) (Credential, error) {
	return a.fetchJWT(ctx, Credential{Method: DECS3O, KeyID: id, KeySecret: secret}, "/v1/oauth/access_token", "",
		url.Values{"grant_type": {"client_credentials"}, "client_id": {id}, "client_secret": {secret},
			"response_type": {"id_token"}})
}

// refreshJWT works even after the JWT has expired.
func (a *Authenticator) refreshJWT(ctx context.Context, c Credential) (Credential, error) {
	return a.fetchJWT(ctx, c, "/v1/oauth/jwt/refresh", "bearer "+c.Token, nil)
}

// fetchJWT puts into c the JWT from an endpoint that is not standard OAuth. With a form it POSTs.
func (a *Authenticator) fetchJWT(
	ctx context.Context, c Credential, path, authorization string, form url.Values,
) (Credential, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, a.config.SSOURL+path, strings.NewReader(form.Encode()))
	if err != nil {
		return Credential{}, err
	}
	req.Header.Set("User-Agent", decort.UserAgent)
	if form == nil {
		req.Header.Set("Authorization", authorization)
	} else {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := a.http.Do(req)
	if err != nil {
		return Credential{}, fmt.Errorf("%w: %w", ErrSSODown, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxTokenReply))
	if err != nil || resp.StatusCode != http.StatusOK {
		return Credential{}, statusError(resp.StatusCode)
	}
	wrapped := struct {
		Token string `json:"access_token"`
	}{strings.TrimSpace(string(body))}
	_ = json.Unmarshal(body, &wrapped) // it is usually the bare JWT
	claims := claimsOf(wrapped.Token)
	if claims == nil {
		return Credential{}, fmt.Errorf("%w: its reply is not a JWT", ErrSSODown)
	}
	c.Token, c.Expiry, c.Obtained = wrapped.Token, claims.expiry(), time.Now()
	return c, nil
}

// oauthError drops the SSO's reply, which may quote what was sent.
func oauthError(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return statusError(refusal.Response.StatusCode)
	}
	return fmt.Errorf("%w: %w", ErrSSODown, err)
}

func statusError(status int) error {
	if status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusForbidden {
		return ErrRejected
	}
	return fmt.Errorf("%w: status %d", ErrSSODown, status)
}
