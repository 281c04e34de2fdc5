package auth

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

func newAuthenticator(t *testing.T, trust time.Duration) (*Authenticator, *sim.Sim) {
	t.Parallel()
	cloud, err := sim.New(sim.Config{})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(cloud)
	t.Cleanup(server.Close)
	controller := decort.NewController(decort.Config{URL: server.URL, ReadTimeout: time.Minute})
	return New(Config{Trust: trust}, controller), cloud
}

func TestTheControllerSaysWhoATokenIsAndIsBelievedForAWhile(t *testing.T) {
	a, cloud := newAuthenticator(t, time.Hour)
	for login, admin := range map[string]bool{sim.Tenant: false, sim.Admin: true} {
		credential := FromJWT("Bearer " + cloud.Token(login) + "\r\n")
		for _, fresh := range []bool{true, false} {
			got, err := a.Identify(t.Context(), credential)
			if want := (Identity{User: login + "@decs3o", Admin: admin, Fresh: fresh}); err != nil || got != want {
				t.Errorf("%+v, %v; want %+v", got, err, want)
			}
		}
	}
	if _, err := a.Identify(t.Context(), FromJWT("not a token")); !errors.Is(err, decort.ErrUnauthorized) {
		t.Errorf("text that is no token: %v", err)
	}
}

func TestAnOutageKeepsTheLastAnswerAndARejectionEndsIt(t *testing.T) {
	a, cloud := newAuthenticator(t, 0)
	credential := FromJWT(cloud.Token(sim.Tenant))
	expect := func(when string, wantErr error, wantAccepted, wantRejected bool) {
		t.Helper()
		_, err := a.Identify(t.Context(), credential)
		accepted, rejected := a.LastAnswer(credential)
		if !errors.Is(err, wantErr) || accepted != wantAccepted || rejected != wantRejected {
			t.Errorf("%s: %v, accepted %t, rejected %t", when, err, accepted, rejected)
		}
	}
	outage := sim.Fault{Path: "/list", Times: 1, Status: http.StatusBadGateway}
	cloud.Inject(outage)
	expect("never asked", decort.ErrBroken, false, false)
	expect("accepted", nil, true, false)
	cloud.Inject(outage)
	expect("in an outage", decort.ErrBroken, true, false)
	cloud.RevokeTokens()
	expect("revoked", decort.ErrUnauthorized, false, true)
}
