package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"

	"golang.org/x/oauth2"
)

// A Flow is a browser sign-in under way. The server keeps it until the SSO sends the browser back.
type Flow struct {
	Method      Method
	RedirectURL string
	// AskCredentials keeps the provider from going on with a session that it has.
	AskCredentials bool
	// OnlineOnly asks for no offline token.
	OnlineOnly bool

	State    string
	Nonce    string
	Verifier string
}

// Begin gives a browser sign-in its secrets, and returns it with the SSO's address for it.
func (a *Authenticator) Begin(ctx context.Context, flow Flow) (Flow, string, error) {
	flow.State, flow.Nonce, flow.Verifier = rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	if flow.Method == DECS3O {
		return flow, a.decs3oClient(flow.RedirectURL).AuthCodeURL(flow.State), nil
	}
	address, err := a.beginOIDC(ctx, flow)
	return flow, address, err
}

// Finish turns the query with which the SSO sent the browser back into a credential. The caller has compared the state.
func (a *Authenticator) Finish(ctx context.Context, flow Flow, reply url.Values) (Credential, error) {
	code := reply.Get("code")
	switch {
	case code == "":
		return Credential{}, codeError(reply.Get("error"), ErrRejected)
	case flow.Method == BVS:
		return a.finishOIDC(ctx, flow, code)
	}
	c, err := a.finishDECS3O(ctx, flow, code)
	if errors.Is(err, ErrRejected) {
		err = ErrCodeRejected
	}
	return c, err
}
