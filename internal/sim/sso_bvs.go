package sim

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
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
	bvsUserInfo  = realmPath + "/protocol/openid-connect/userinfo"
	bvsRevoke    = realmPath + "/protocol/openid-connect/revoke"
	bvsLogout    = realmPath + "/protocol/openid-connect/logout"

	bvsCodeLifetime = time.Minute
	// These three are Keycloak's defaults.
	bvsSessionIdle     = 30 * time.Minute
	bvsSessionMax      = 10 * time.Hour
	bvsOfflineLifetime = 30 * day

	offlineScope = "offline_access"
)

func (o *sso) routeBVS(mux *http.ServeMux) {
	mux.HandleFunc("GET "+realmPath+"/.well-known/openid-configuration", bvsDiscovery)
	mux.HandleFunc("GET "+bvsKeys, o.bvsKeys)
	mux.HandleFunc(bvsAuthorize, o.bvsAuthorize)
	mux.HandleFunc("POST "+bvsToken, o.bvsToken)
	mux.HandleFunc("GET "+bvsUserInfo, o.bvsUserInfo)
	mux.HandleFunc("POST "+bvsRevoke, o.bvsRevoke)
	mux.HandleFunc("GET "+bvsLogout, o.bvsLogout)
}

func bvsDiscovery(w http.ResponseWriter, r *http.Request) {
	sendJSON(w, http.StatusOK, struct {
		Issuer     string   `json:"issuer"`
		Authorize  string   `json:"authorization_endpoint"`
		Token      string   `json:"token_endpoint"`
		Keys       string   `json:"jwks_uri"`
		UserInfo   string   `json:"userinfo_endpoint"`
		Revoke     string   `json:"revocation_endpoint"`
		Logout     string   `json:"end_session_endpoint"`
		Scopes     []string `json:"scopes_supported"`
		Grants     []string `json:"grant_types_supported"`
		Responses  []string `json:"response_types_supported"`
		Subjects   []string `json:"subject_types_supported"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
		Challenges []string `json:"code_challenge_methods_supported"`
	}{
		Issuer: origin(r) + realmPath, Authorize: origin(r) + bvsAuthorize, Token: origin(r) + bvsToken,
		Keys: origin(r) + bvsKeys, UserInfo: origin(r) + bvsUserInfo, Revoke: origin(r) + bvsRevoke,
		Logout: origin(r) + bvsLogout, Scopes: []string{"openid", "profile", offlineScope},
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
	request := r.URL.Query()
	scopes := strings.Fields(request.Get("scope"))
	switch {
	case request.Get("code_challenge") == "" || request.Get("code_challenge_method") != "S256":
		http.Error(w, "PKCE with S256 is required", http.StatusBadRequest)
	case !slices.Contains(scopes, "openid"):
		http.Error(w, "The scope should include openid", http.StatusBadRequest)
	case slices.Contains(scopes, offlineScope) && o.bvsOptions().Offline == OfflineNotForClient:
		refusal := url.Values{"error": {"invalid_scope"}, "state": {request.Get("state")}}
		http.Redirect(w, r, request.Get("redirect_uri")+"?"+refusal.Encode(), http.StatusFound)
	default:
		o.authorize(w, r, "bvs", bvsCodeLifetime, o.browserSession(w, r))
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
	options := o.bvsOptions()
	c, ok := o.bvsGrant(r)
	switch {
	case c.Offline && options.Offline == OfflineNotForClient:
		sendJSON(w, http.StatusBadRequest, oauthError{"invalid_scope"})
	case !ok:
		sendJSON(w, http.StatusBadRequest, oauthError{"invalid_grant"})
	case c.Offline && options.Offline == OfflineNotForUser:
		sendJSON(w, http.StatusBadRequest, oauthError{"not_allowed"})
	default:
		o.sendBVSTokens(w, r, c, options)
	}
}

func (o *sso) sendBVSTokens(w http.ResponseWriter, r *http.Request, c claims, options BVSOptions) {
	c.Client, c.Issuer, c.Audience = AppID, origin(r)+realmPath, jwt.ClaimStrings{AppID}
	if !options.NamesOnlyAtUserInfo {
		c.PreferredUsername = c.Subject
	}
	scope, refreshLifetime := "openid profile "+offlineScope, bvsOfflineLifetime
	accessLifetime := o.usualLifetime()
	if !c.Offline {
		left := time.Until(time.Unix(c.SignedInAt, 0).Add(cmp.Or(options.SessionMax, bvsSessionMax)))
		scope, refreshLifetime = "openid profile", min(cmp.Or(options.SessionIdle, bvsSessionIdle), left)
		accessLifetime = min(accessLifetime, left)
	}
	sendJSON(w, http.StatusOK, struct {
		AccessToken      string `json:"access_token"`
		IDToken          string `json:"id_token"`
		RefreshToken     string `json:"refresh_token"`
		TokenType        string `json:"token_type"`
		Scope            string `json:"scope"`
		ExpiresIn        int    `json:"expires_in"`
		RefreshExpiresIn int    `json:"refresh_expires_in"`
	}{
		o.sign(c.Subject, useAccess, accessLifetime, c), o.sign(c.Subject, useID, 0, c),
		o.sign(c.Subject, useRefresh, refreshLifetime, c),
		"Bearer", scope, int(accessLifetime.Seconds()), int(refreshLifetime.Seconds()),
	})
}

// bvsGrant checks the grant of a token request and returns its session.
func (o *sso) bvsGrant(r *http.Request) (session claims, ok bool) {
	switch r.FormValue("grant_type") {
	case "authorization_code":
		signIn, ok := o.redeem(r, bvsAuthorize)
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		proven := base64.RawURLEncoding.EncodeToString(proof[:]) == signIn.request.Get("code_challenge")
		session = signIn.session
		session.Nonce = signIn.request.Get("nonce")
		session.Offline = strings.Contains(signIn.request.Get("scope"), offlineScope)
		return session, ok && proven
	case "password":
		session = newSession(r.FormValue("username"))
		session.Offline = strings.Contains(r.FormValue("scope"), offlineScope)
		return session, isPassword(session.Subject, r.FormValue("password"))
	case "refresh_token":
		token, ok := o.parse(r.FormValue("refresh_token"), useRefresh)
		token.Nonce = ""
		return token, ok && !o.revoked(token) && time.Now().Before(token.ExpiresAt.Time) && o.spend(token)
	}
	return claims{}, false
}

func (o *sso) bvsUserInfo(w http.ResponseWriter, r *http.Request) {
	token, ok := o.parse(credential(r, "bearer"), useAccess)
	if !ok || o.expired(token) {
		sendJSON(w, http.StatusUnauthorized, oauthError{"invalid_token"})
		return
	}
	sendJSON(w, http.StatusOK, map[string]string{"sub": token.Subject, "preferred_username": token.Subject})
}
