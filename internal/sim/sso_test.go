package sim_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"decort-console/internal/sim"
)

const callback = "http://console.test/callback"

// signIn picks a user on the sign-in page and returns the code.
func (b *bench) signIn(page, login string) string {
	b.t.Helper()
	b.send(http.MethodGet, page, "").is(200, "Simulated SSO", `name="username" value="`+login+`"`)
	back, err := url.Parse(b.send(http.MethodPost, page, "username="+login).is(302).header.Get("Location"))
	if err != nil {
		b.t.Fatal(err)
	}
	equal(b.t, "the state", back.Query().Get("state"), "xyz")
	return back.Query().Get("code")
}

func (b *bench) refresh(token string) reply {
	b.t.Helper()
	return b.send(http.MethodGet, "/v1/oauth/jwt/refresh", "", "Authorization", "bearer "+token)
}

func (b *bench) accounts(token string) reply {
	b.t.Helper()
	return b.bearing(token).call("account/list", "")
}

type tokenReply struct {
	AccessToken string `json:"access_token"`
}

func TestDecs3oInTheBrowser(t *testing.T) {
	b := start(t, sim.Config{})
	client := "client_id=" + sim.AppID + "&redirect_uri=" + callback
	page := "/v1/oauth/authorize?response_type=code&state=xyz&" + client
	b.send(http.MethodGet, page+"&scope=user:name+user:email", "").is(400, "commas")

	exchange := client + "&client_secret=" + sim.AppSecret + "&code=" +
		b.signIn(page+"&scope=user:name,user:email", sim.Tenant)
	opaque := decode[tokenReply](b.send(http.MethodPost, "/v1/oauth/access_token", exchange)).AccessToken
	b.send(http.MethodPost, "/v1/oauth/access_token", exchange).is(400)
	b.accounts(opaque).is(401)

	token := b.send(http.MethodGet, "/v1/oauth/jwt?scope=offline_access", "", "Authorization", "token "+opaque).
		is(200).body
	b.accounts(token).is(200, "northwind-retail")
	b.refresh(token).is(200)
	b.refresh(b.send(http.MethodGet, "/v1/oauth/jwt", "", "Authorization", "token "+opaque).is(200).body).is(401)
}

func TestDecs3oApplicationKey(t *testing.T) {
	b := start(t, sim.Config{})
	id, secret := sim.AppKey(sim.Neighbour)
	form := "grant_type=client_credentials&response_type=id_token&validity=3600&client_id=" + id + "&client_secret="
	b.send(http.MethodPost, "/v1/oauth/access_token", form+"wrong").is(400)
	b.accounts(b.send(http.MethodPost, "/v1/oauth/access_token", form+secret).is(200).body).is(200, "tailspin")
	b.send(http.MethodPost, "/v1/oauth/access_token", form+secret, "Accept", "application/json").
		is(200, `{"access_token":`)
}

func TestExpiryAndRevocation(t *testing.T) {
	b := start(t, sim.Config{})
	b.accounts("").is(401, "Unauthorized")
	b.accounts(start(t, sim.Config{}).Token(sim.Tenant)).is(401, "<html>")
	b.accounts(b.TokenWith(sim.Tenant, sim.TokenOptions{Padding: 12 << 10})).is(200)
	b.refresh(b.TokenWith(sim.Tenant, sim.TokenOptions{NoRefresh: true})).is(401)

	token := b.TokenWith(sim.Tenant, sim.TokenOptions{Lifetime: -time.Minute})
	b.accounts(token).is(401)
	token = b.refresh(token).is(200).body
	b.accounts(token).is(200)

	b.ExpireTokens()
	b.accounts(token).is(401)
	token = b.refresh(token).is(200).body
	b.accounts(token).is(200)

	b.RevokeTokens()
	b.accounts(token).is(401)
	b.refresh(token).is(401)
	b.accounts(b.Token(sim.Tenant)).is(200)

	b.SetTokenLifetime(-time.Second)
	b.accounts(b.Token(sim.Tenant)).is(401)
}

func TestBVS(t *testing.T) {
	b, ctx := start(t, sim.Config{}), t.Context()
	provider, err := oidc.NewProvider(ctx, b.url+"/realms/"+sim.Domain)
	if err != nil {
		t.Fatal(err)
	}
	client := oauth2.Config{ClientID: sim.AppID, ClientSecret: sim.AppSecret, Endpoint: provider.Endpoint(),
		RedirectURL: callback, Scopes: []string{"openid"}}
	b.send(http.MethodGet, client.AuthCodeURL("xyz"), "").is(400, "PKCE")
	verifier := oauth2.GenerateVerifier()
	page := client.AuthCodeURL("xyz", oauth2.S256ChallengeOption(verifier), oidc.Nonce("once"))
	if _, err := client.Exchange(ctx, b.signIn(page, sim.Tenant), oauth2.VerifierOption("wrong")); err == nil {
		t.Error("a wrong verifier was accepted")
	}
	token, err := client.Exchange(ctx, b.signIn(page, sim.Tenant), oauth2.VerifierOption(verifier))
	if err != nil {
		t.Fatal(err)
	}
	rawID, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: sim.AppID}).Verify(ctx, rawID)
	if err != nil {
		t.Fatal(err)
	}
	var claims struct {
		Name  string `json:"preferred_username"`
		Nonce string
	}
	if err := id.Claims(&claims); err != nil {
		t.Fatal(err)
	}
	equal(t, "the name and the nonce", claims.Name+" "+claims.Nonce, "anna once")
	b.accounts(token.AccessToken).is(200, "northwind-retail")
	b.accounts(rawID).is(401)

	grant := func(form string) reply {
		return b.send(http.MethodPost, provider.Endpoint().TokenURL,
			"client_id="+sim.AppID+"&client_secret="+sim.AppSecret+"&grant_type="+form)
	}
	b.ExpireTokens()
	b.accounts(decode[tokenReply](grant("refresh_token&refresh_token=" + token.RefreshToken)).AccessToken).is(200)
	b.RevokeTokens()
	grant("refresh_token&refresh_token="+token.RefreshToken).is(400, "invalid_grant")
	grant("password&username=anna&password=wrong").is(400)
	b.accounts(decode[tokenReply](grant("password&username=anna&password=" + sim.Password("anna"))).AccessToken).is(200)
}

func TestLegacyKey(t *testing.T) {
	b := start(t, sim.Config{})
	anyone := b.bearing("")
	anyone.call("user/authenticate", "username=anna&password=wrong").is(401)
	key := decode[string](anyone.call("user/authenticate", "username=anna&password=%s", sim.Password("anna")))
	anyone.call("account/list", "authkey=%s", key).is(200, "northwind-retail")
	b.ExpireTokens()
	anyone.call("account/list", "authkey=%s", key).is(419)
}
