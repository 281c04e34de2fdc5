package sim

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	decs3oIssuer       = "decs3o"
	decs3oAuthorize    = "/v1/oauth/authorize"
	decs3oCodeLifetime = 10 * time.Second
)

func (o *sso) routeDecs3o(mux *http.ServeMux) {
	mux.HandleFunc(decs3oAuthorize, o.decs3oAuthorize)
	mux.HandleFunc("POST /v1/oauth/access_token", o.decs3oAccessToken)
	mux.HandleFunc("GET /v1/oauth/jwt", o.decs3oJWT)
	mux.HandleFunc("/v1/oauth/jwt/refresh", o.decs3oRefresh)
}

func (o *sso) decs3oAuthorize(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.URL.Query().Get("scope"), " ") {
		http.Error(w, "Scopes are separated by commas", http.StatusBadRequest)
		return
	}
	o.authorize(w, r, decs3oIssuer, decs3oCodeLifetime, newSession(r.PostFormValue("username")))
}

func (o *sso) decs3oAccessToken(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("grant_type") == "client_credentials" {
		o.decs3oAppKey(w, r)
		return
	}
	if !isConsole(r) {
		http.Error(w, "Bad Request", http.StatusBadRequest)
		return
	}
	signIn, ok := o.redeem(r, decs3oAuthorize)
	if !ok {
		http.Error(w, "Bad Request", http.StatusBadRequest)
		return
	}
	type info struct {
		Username string `json:"username"`
	}
	sendJSON(w, http.StatusOK, struct {
		AccessToken string `json:"access_token"`
		TokenType   string `json:"token_type"`
		Scope       string `json:"scope"`
		ExpiresIn   int    `json:"expires_in"`
		Info        info   `json:"info"`
	}{o.signOpaque(signIn.session.Subject, useExchange), "bearer", signIn.request.Get("scope"), int(o.usualLifetime().
		Seconds()),
		info{signIn.session.Subject}})
}

func (o *sso) decs3oAppKey(w http.ResponseWriter, r *http.Request) {
	id, secret := client(r)
	owner := slices.IndexFunc(people, func(p person) bool {
		ownID, ownSecret := AppKey(p.Login)
		return id == ownID && secret == ownSecret
	})
	if owner < 0 || r.FormValue("response_type") != "id_token" {
		http.Error(w, "Bad Request", http.StatusBadRequest)
		return
	}
	sendJWT(w, r, o.decs3oToken(people[owner].Login, id, TokenOptions{Lifetime: o.validity(r)}))
}

// validity is the lifetime that the request asks for, which cannot be more than the usual one.
func (o *sso) validity(r *http.Request) time.Duration {
	seconds, err := strconv.ParseInt(r.FormValue("validity"), 10, 32)
	if err != nil || seconds <= 0 {
		return o.usualLifetime()
	}
	return min(time.Duration(seconds)*time.Second, o.usualLifetime())
}

func (o *sso) decs3oJWT(w http.ResponseWriter, r *http.Request) {
	token, ok := o.parseOpaque(credential(r, "token"), useExchange)
	if !ok || o.expired(token) {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
		return
	}
	offline := slices.Contains(strings.Split(r.FormValue("scope"), ","), "offline_access")
	sendJWT(w, r, o.decs3oToken(token.Subject, AppID, TokenOptions{Lifetime: o.validity(r), NoRefresh: !offline}))
}

// decs3oRefresh takes an expired token too.
func (o *sso) decs3oRefresh(w http.ResponseWriter, r *http.Request) {
	token, ok := o.parse(credential(r, "bearer"), useAccess)
	if !ok || token.RefreshToken == "" || o.revoked(token) {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
		return
	}
	sendJWT(w, r, o.sign(token.Subject, useAccess, o.validity(r), token))
}

// sendJWT sends the bare token, unless JSON was asked for.
func sendJWT(w http.ResponseWriter, r *http.Request, token string) {
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		sendJSON(w, http.StatusOK, struct {
			AccessToken string `json:"access_token"`
		}{token})
		return
	}
	w.Header().Set("Content-Type", "application/jwt")
	_, _ = io.WriteString(w, token) // the client may be gone
}
