package sim

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	realmPath    = "/realms/" + Domain
	bvsAuthorize = realmPath + "/protocol/openid-connect/auth"
	bvsToken     = realmPath + "/protocol/openid-connect/token"
	bvsKeys      = realmPath + "/protocol/openid-connect/certs"

	bvsCodeLifetime    = time.Minute
	bvsRefreshLifetime = 30 * day
)

func (o *sso) routeBVS(mux *http.ServeMux) {
	mux.HandleFunc("GET "+realmPath+"/.well-known/openid-configuration", bvsDiscovery)
	mux.HandleFunc("GET "+bvsKeys, o.bvsKeys)
	mux.HandleFunc(bvsAuthorize, o.bvsAuthorize)
	mux.HandleFunc("POST "+bvsToken, o.bvsToken)
}

func bvsDiscovery(w http.ResponseWriter, r *http.Request) {
	sendJSON(w, http.StatusOK, struct {
		Issuer     string   `json:"issuer"`
		Authorize  string   `json:"authorization_endpoint"`
		Token      string   `json:"token_endpoint"`
		Keys       string   `json:"jwks_uri"`
		Grants     []string `json:"grant_types_supported"`
		Responses  []string `json:"response_types_supported"`
		Subjects   []string `json:"subject_types_supported"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
		Challenges []string `json:"code_challenge_methods_supported"`
	}{
		Issuer: origin(r) + realmPath, Authorize: origin(r) + bvsAuthorize, Token: origin(r) + bvsToken,
		Keys:   origin(r) + bvsKeys,
		Grants: []string{"authorization_code", "password", "refresh_token"}, Responses: []string{"code"},
		Subjects: []string{"public"}, Algorithms: []string{"ES384"}, Challenges: []string{"S256"},
	})
}

func (o *sso) bvsKeys(w http.ResponseWriter, _ *http.Request) {
	point, err := o.key.PublicKey.Bytes()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	type jwk struct {
		Type      string `json:"kty"`
		Curve     string `json:"crv"`
		Algorithm string `json:"alg"`
		Use       string `json:"use"`
		ID        string `json:"kid"`
		X         string `json:"x"`
		Y         string `json:"y"`
	}
	x, y := point[1:1+len(point)/2], point[1+len(point)/2:] // after a byte that gives the format
	sendJSON(w, http.StatusOK, struct {
		Keys []jwk `json:"keys"`
	}{[]jwk{{"EC", "P-384", "ES384", "sig", keyID, base64.RawURLEncoding.EncodeToString(x),
		base64.RawURLEncoding.EncodeToString(y)}}})
}

func (o *sso) bvsAuthorize(w http.ResponseWriter, r *http.Request) {
	switch request := r.URL.Query(); {
	case request.Get("code_challenge") == "" || request.Get("code_challenge_method") != "S256":
		http.Error(w, "PKCE with S256 is required", http.StatusBadRequest)
	case !slices.Contains(strings.Fields(request.Get("scope")), "openid"):
		http.Error(w, "The scope should include openid", http.StatusBadRequest)
	default:
		o.authorize(w, r, "bvs", bvsCodeLifetime)
	}
}

type oauthError struct {
	Error string `json:"error"`
}

func (o *sso) bvsToken(w http.ResponseWriter, r *http.Request) {
	if !isConsole(r) {
		sendJSON(w, http.StatusUnauthorized, oauthError{"invalid_client"})
		return
	}
	login, nonce, ok := o.bvsGrant(r)
	if !ok {
		sendJSON(w, http.StatusBadRequest, oauthError{"invalid_grant"})
		return
	}
	c := claims{PreferredUsername: login, Client: AppID, Nonce: nonce}
	c.Issuer, c.Audience = origin(r)+realmPath, jwt.ClaimStrings{AppID}
	sendJSON(w, http.StatusOK, struct {
		AccessToken  string `json:"access_token"`
		IDToken      string `json:"id_token"`
		RefreshToken string `json:"refresh_token"`
		TokenType    string `json:"token_type"`
		ExpiresIn    int    `json:"expires_in"`
	}{
		o.sign(login, useAccess, 0, c), o.sign(login, useID, 0, c), o.sign(login, useRefresh, bvsRefreshLifetime, c),
		"Bearer", int(o.usualLifetime().Seconds()),
	})
}

// bvsGrant checks the grant of a token request and says whose it is.
func (o *sso) bvsGrant(r *http.Request) (login, nonce string, ok bool) {
	switch r.FormValue("grant_type") {
	case "authorization_code":
		signIn, ok := o.redeem(r, bvsAuthorize)
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		proven := base64.RawURLEncoding.EncodeToString(proof[:]) == signIn.request.Get("code_challenge")
		return signIn.login, signIn.request.Get("nonce"), ok && proven
	case "password":
		return r.FormValue("username"), "", isPassword(r.FormValue("username"), r.FormValue("password"))
	case "refresh_token":
		token, ok := o.parse(r.FormValue("refresh_token"), useRefresh)
		return token.Subject, "", ok && !o.revoked(token) && time.Now().Before(token.ExpiresAt.Time)
	}
	return "", "", false
}
