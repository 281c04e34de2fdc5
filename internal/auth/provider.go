package auth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// A provider is the OpenID provider behind bvs, as it describes itself.
type provider struct {
	*oidc.Provider
	metadata struct {
		Revocation string   `json:"revocation_endpoint"`
		EndSession string   `json:"end_session_endpoint"`
		Scopes     []string `json:"scopes_supported"`
	}
	// style is how it has accepted the console's secret. It is nil until it has.
	style atomic.Pointer[oauth2.AuthStyle]
}

func (a *Authenticator) oauthContext(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, a.http)
}

// discover asks the provider until it has answered once. It takes no lock, so that no caller waits for another's call.
func (a *Authenticator) discover(ctx context.Context) (*provider, error) {
	if known := a.provider.Load(); known != nil {
		return known, nil
	}
	found, err := oidc.NewProvider(a.oauthContext(ctx), a.config.Issuer)
	if bare := strings.TrimRight(a.config.Issuer, "/"); err != nil && bare != a.config.Issuer {
		found, err = oidc.NewProvider(a.oauthContext(ctx), bare) // an issuer must match exactly, and few end in a slash
	}
	p := &provider{Provider: found}
	if err == nil {
		err = found.Claims(&p.metadata)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSSODown, err)
	}
	a.provider.Store(p)
	return p, nil
}

// asksOffline reports whether a sign-in is to ask for a token that outlives the provider's session.
func (p *provider) asksOffline(flow Flow) bool {
	return !flow.OnlineOnly && slices.Contains(p.metadata.Scopes, oidc.ScopeOfflineAccess)
}

func (a *Authenticator) oidcClient(p *provider, flow Flow) *oauth2.Config {
	client := &oauth2.Config{ClientID: a.config.AppID, ClientSecret: a.config.AppSecret, RedirectURL: flow.RedirectURL,
		Endpoint: p.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "profile"}}
	if p.asksOffline(flow) {
		client.Scopes = append(client.Scopes, oidc.ScopeOfflineAccess)
	}
	return client
}

// asClient makes a call with the console's secret in the header, or else in the form. Left to itself, x/oauth2 tries
// the second after any failure, so that a wrong password counts twice towards a lock-out.
func (p *provider) asClient(call func(oauth2.AuthStyle) error) (err error) {
	styles := []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams}
	if known := p.style.Load(); known != nil {
		styles = []oauth2.AuthStyle{*known}
	}
	for _, style := range styles {
		err = call(style)
		if err == nil {
			p.style.Store(&style)
		}
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		if !refused || !slices.Contains([]string{"invalid_client", "unauthorized_client", "invalid_request"},
			refusal.ErrorCode) {
			break
		}
	}
	return providerError(err)
}

// providerError drops the provider's reply, which may quote what was sent. A refusal with no code is a gateway's.
func providerError(err error) error {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return nil
	case !refused:
		return fmt.Errorf("%w: %w", ErrSSODown, err)
	case refusal.ErrorCode == "":
		return fmt.Errorf("%w: status %d", ErrSSODown, refusal.Response.StatusCode)
	}
	return codeError(refusal.ErrorCode, statusError(refusal.Response.StatusCode))
}

// codeError is what an error code of OAuth means.
func codeError(code string, otherwise error) error {
	switch code {
	case "invalid_client", "unauthorized_client", "unsupported_grant_type", "unsupported_response_type":
		return fmt.Errorf("%w: %s", ErrClientRejected, code)
	case "invalid_scope", "not_allowed": // the second is Keycloak's, for a user without the role offline_access
		return ErrScopeRejected
	case "server_error", "temporarily_unavailable":
		return fmt.Errorf("%w: %s", ErrSSODown, code)
	}
	return otherwise
}
