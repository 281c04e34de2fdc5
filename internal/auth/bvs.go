package auth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

type grant func(*oauth2.Config) (*oauth2.Token, error)

func (a *Authenticator) beginOIDC(ctx context.Context, flow Flow) (string, error) {
	p, err := a.discover(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)}
	var prompts []string
	if flow.AskCredentials {
		prompts = append(prompts, "login")
	}
	if p.asksOffline(flow) { // which the standard grants only with this prompt
		prompts = append(prompts, "consent")
	}
	if len(prompts) > 0 {
		options = append(options, oauth2.SetAuthURLParam("prompt", strings.Join(prompts, " ")))
	}
	return a.oidcClient(p, flow).AuthCodeURL(flow.State, options...), nil
}

func (a *Authenticator) finishOIDC(ctx context.Context, flow Flow, code string) (Credential, error) {
	return a.signInOIDC(ctx, flow, func(client *oauth2.Config) (*oauth2.Token, error) {
		return client.Exchange(a.oauthContext(ctx), code, oauth2.VerifierOption(flow.Verifier))
	})
}

func (a *Authenticator) withPassword(ctx context.Context, user, password string, flow Flow) (Credential, error) {
	c, err := a.signInOIDC(ctx, flow, func(client *oauth2.Config) (*oauth2.Token, error) {
		return client.PasswordCredentialsToken(a.oauthContext(ctx), user, password)
	})
	if errors.Is(err, ErrScopeRejected) && !flow.OnlineOnly {
		return a.withPassword(ctx, user, password, Flow{OnlineOnly: true})
	}
	c.Typed = true
	return c, err
}

func (a *Authenticator) requestToken(p *provider, flow Flow, request grant) (token *oauth2.Token, err error) {
	err = p.asClient(func(style oauth2.AuthStyle) (err error) {
		client := a.oidcClient(p, flow)
		client.Endpoint.AuthStyle = style
		token, err = request(client)
		return err
	})
	return token, err
}

// signInOIDC learns who has signed in from the verified ID token. The access token is what the controller gets.
func (a *Authenticator) signInOIDC(ctx context.Context, flow Flow, request grant) (Credential, error) {
	p, err := a.discover(ctx)
	if err != nil {
		return Credential{}, err
	}
	token, err := a.requestToken(p, flow, request)
	if err != nil {
		return Credential{}, err
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := p.Verifier(&oidc.Config{ClientID: a.config.AppID}).Verify(a.oauthContext(ctx), raw)
	if err != nil { // the token came straight from the provider, so this is no fault of the person's
		return Credential{}, fmt.Errorf("%w: its ID token: %w", ErrSSODown, err)
	}
	if id.Nonce != flow.Nonce {
		return Credential{}, ErrRejected
	}
	c := Credential{Method: BVS, IDToken: raw}
	scope, _ := token.Extra("scope").(string)
	c.Offline = slices.Contains(strings.Fields(scope), oidc.ScopeOfflineAccess)
	c.User, err = claimsOf(raw).user(a.config.UsernameClaim)
	if err != nil && p.UserInfoEndpoint() != "" {
		c.User, err = a.userFromUserInfo(ctx, p, id, token)
	}
	return withOAuthToken(c, token), err
}

func (a *Authenticator) userFromUserInfo(
	ctx context.Context, p *provider, id *oidc.IDToken, token *oauth2.Token,
) (string, error) {
	var told claims
	info, err := p.UserInfo(a.oauthContext(ctx), oauth2.StaticTokenSource(token))
	if err != nil || info.Claims(&told) != nil || info.Subject != id.Subject {
		// The library's error has the reply, which may quote the token.
		return "", fmt.Errorf("%w: its UserInfo endpoint did not describe the user", ErrSSODown)
	}
	told["iss"] = id.Issuer
	return told.user(a.config.UsernameClaim)
}

func (a *Authenticator) refreshOIDC(ctx context.Context, c Credential) (Credential, error) {
	p, err := a.discover(ctx)
	if err != nil {
		return Credential{}, err
	}
	token, err := a.requestToken(p, Flow{}, func(client *oauth2.Config) (*oauth2.Token, error) {
		return client.TokenSource(a.oauthContext(ctx), &oauth2.Token{RefreshToken: c.RefreshToken}).Token()
	})
	if errors.Is(err, ErrScopeRejected) { // the user may no longer have an offline token
		err = ErrRejected
	}
	if err != nil {
		return Credential{}, err
	}
	return withOAuthToken(c, token), nil
}

func withOAuthToken(c Credential, token *oauth2.Token) Credential {
	now := time.Now()
	refreshExpiry := claimsOf(token.RefreshToken).expiry()
	if seconds, _ := token.Extra("refresh_expires_in").(float64); seconds > 0 { // which needs no agreement of clocks
		refreshExpiry = now.Add(time.Duration(seconds) * time.Second)
	}
	// A refresh moves an idle limit on by as long as it was waited for. The provider counts whole seconds.
	if waited := now.Sub(c.Obtained); !c.RefreshExpiry.IsZero() && !refreshExpiry.IsZero() && waited > 4*time.Second {
		c.Capped = refreshExpiry.Sub(c.RefreshExpiry) < waited/2
	}
	c.Token, c.Expiry, c.Obtained = token.AccessToken, token.Expiry, now
	c.RefreshToken, c.RefreshExpiry = token.RefreshToken, refreshExpiry
	return c
}
