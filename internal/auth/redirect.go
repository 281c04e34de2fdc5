package auth

import (
	"context"
	"crypto/rand"

	"golang.org/x/oauth2"
)

// A Flow is a browser sign-in under way. The server keeps it until the SSO sends the browser back.
type Flow struct {
	Method      Method
	RedirectURL string
	State       string
	Nonce       string
	Verifier    string
}

// Begin starts a browser sign-in and returns the SSO's address for it.
func (a *Authenticator) Begin(ctx context.Context, m Method, redirectURL string) (Flow, string, error) {
	flow := Flow{Method: m, RedirectURL: redirectURL, State: rand.Text(), Nonce: rand.Text(),
		Verifier: oauth2.GenerateVerifier()}
	if m == DECS3O {
		return flow, a.decs3oClient(redirectURL).AuthCodeURL(flow.State), nil
	}
	address, err := a.beginOIDC(ctx, flow)
	return flow, address, err
}

// Finish trades the code that the SSO gave the browser for a credential. The caller has compared the state.
func (a *Authenticator) Finish(ctx context.Context, flow Flow, code string) (Credential, error) {
	if flow.Method == DECS3O {
		return a.finishDECS3O(ctx, flow, code)
	}
	return a.finishOIDC(ctx, flow, code)
}
