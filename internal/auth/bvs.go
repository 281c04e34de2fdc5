package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

func (a *Authenticator) oauthContext(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, a.http)
}

// oidcClient discovers the provider the first time that it is needed and answers.
func (a *Authenticator) oidcClient(
	ctx context.Context, redirectURL string,
) (*oauth2.Config, *oidc.IDTokenVerifier, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.provider == nil {
		provider, err := oidc.NewProvider(a.oauthContext(ctx), a.config.Issuer)
		if bare := strings.TrimRight(a.config.Issuer, "/"); err != nil && bare != a.config.Issuer {
			provider, err = oidc.NewProvider(a.oauthContext(ctx), bare) // an issuer must match exactly, and few end in a slash
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrSSODown, err)
		}
		a.provider = provider
	}
	return &oauth2.Config{
		ClientID: a.config.AppID, ClientSecret: a.config.AppSecret, RedirectURL: redirectURL,
		Endpoint: a.provider.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "profile"},
	}, a.provider.Verifier(&oidc.Config{ClientID: a.config.AppID}), nil
}

func (a *Authenticator) beginOIDC(ctx context.Context, flow Flow) (string, error) {
	client, _, err := a.oidcClient(ctx, flow.RedirectURL)
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), nil
}

func (a *Authenticator) finishOIDC(ctx context.Context, flow Flow, code string) (Credential, error) {
	return a.grantOIDC(ctx, flow, func(client *oauth2.Config) (*oauth2.Token, error) {
		return client.Exchange(a.oauthContext(ctx), code, oauth2.VerifierOption(flow.Verifier))
	})
}

func (a *Authenticator) withPassword(ctx context.Context, user, password string) (Credential, error) {
	return a.grantOIDC(ctx, Flow{}, func(client *oauth2.Config) (*oauth2.Token, error) {
		return client.PasswordCredentialsToken(a.oauthContext(ctx), user, password)
	})
}

// grantOIDC takes the user's name from the verified ID token. The access token is what the controller gets.
func (a *Authenticator) grantOIDC(
	ctx context.Context, flow Flow, grant func(*oauth2.Config) (*oauth2.Token, error),
) (Credential, error) {
	client, verifier, err := a.oidcClient(ctx, flow.RedirectURL)
	if err != nil {
		return Credential{}, err
	}
	token, err := grant(client)
	if err != nil {
		return Credential{}, oauthError(err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := verifier.Verify(a.oauthContext(ctx), raw)
	if err != nil || id.Nonce != flow.Nonce {
		return Credential{}, ErrRejected
	}
	user, err := claimsOf(raw).user(a.config.UsernameClaim)
	return withOAuthToken(Credential{Method: BVS, User: user}, token), err
}

func (a *Authenticator) refreshOIDC(ctx context.Context, c Credential) (Credential, error) {
	client, _, err := a.oidcClient(ctx, "")
	if err != nil {
		return Credential{}, err
	}
	token, err := client.TokenSource(a.oauthContext(ctx), &oauth2.Token{RefreshToken: c.RefreshToken}).Token()
	if err != nil {
		return Credential{}, oauthError(err)
	}
	return withOAuthToken(c, token), nil
}

func withOAuthToken(c Credential, token *oauth2.Token) Credential {
	c.Token, c.RefreshToken, c.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
	return c
}

// oauthError drops the SSO's reply, which may quote what was sent.
func oauthError(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return statusError(refusal.Response.StatusCode)
	}
	return fmt.Errorf("%w: %w", ErrSSODown, err)
}
