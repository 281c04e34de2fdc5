package sim

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const bvsCookie = "bvs_session"

// An OfflinePolicy says who may have offline tokens.
type OfflinePolicy int

// Keycloak refuses a client that lacks the scope before the sign-in, and a user who lacks the role after it.
const (
	OfflineForAll OfflinePolicy = iota
	OfflineNotForClient
	OfflineNotForUser
)

// BVSOptions are the settings of the bvs realm. The zero value is Keycloak as it is installed.
type BVSOptions struct {
	// A refresh token that is not offline ends after SessionIdle, and SessionMax after the sign-in at the latest.
	SessionIdle, SessionMax time.Duration
	Offline                 OfflinePolicy
	// With SingleUse, a refresh token that comes a second time revokes all the tokens of its session.
	SingleUse           bool
	NamesOnlyAtUserInfo bool
}

// A realm is what bvs remembers. Sessions themselves are in their tokens.
type realm struct {
	options BVSOptions
	// These are sessions. One that has ended keeps its offline tokens, and one that is revoked has none left.
	ended, revoked map[string]bool
	// used has the serials of single-use refresh tokens.
	used map[int64]bool
}

// SetBVS changes the realm's settings.
func (s *Sim) SetBVS(options BVSOptions) {
	s.sso.mu.Lock()
	defer s.sso.mu.Unlock()
	s.sso.realm.options = options
}

// BVSSignOuts counts the sessions that a browser has ended, and those whose tokens were revoked.
func (s *Sim) BVSSignOuts() (ended, revoked int) {
	s.sso.mu.Lock()
	defer s.sso.mu.Unlock()
	return len(s.sso.realm.ended), len(s.sso.realm.revoked)
}

func (o *sso) bvsOptions() BVSOptions {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.realm.options
}

func newSession(login string) claims {
	session := claims{Session: rand.Text(), SignedInAt: time.Now().Unix()}
	session.Subject = login
	return session
}

// browserSession is the session that a request to authorize begins or goes on with. It is zero if a user must be
// picked.
func (o *sso) browserSession(w http.ResponseWriter, r *http.Request) claims {
	session := o.cookieSession(r)
	login := r.PostFormValue("username")
	if login == "" && slices.Contains(strings.Fields(r.FormValue("prompt")), "login") {
		return claims{}
	}
	if login != "" && login != session.Subject {
		session = newSession(login)
		http.SetCookie(w, &http.Cookie{Name: bvsCookie, Value: o.sign(login, useCookie, bvsSessionMax, session),
			Path: realmPath, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	return session
}

func (o *sso) cookieSession(r *http.Request) claims {
	cookie, err := r.Cookie(bvsCookie)
	if err != nil {
		return claims{}
	}
	session, ok := o.parse(cookie.Value, useCookie)
	o.mu.Lock()
	defer o.mu.Unlock()
	over := o.realm.ended[session.Session] || o.realm.revoked[session.Session]
	if !ok || over || time.Now().After(session.ExpiresAt.Time) {
		return claims{}
	}
	return session
}

// spend reports whether a refresh token may be used now.
func (o *sso) spend(token claims) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.realm.used[token.Serial] {
		o.realm.revoked[token.Session] = true
	}
	if o.realm.options.SingleUse {
		o.realm.used[token.Serial] = true
	}
	return !o.realm.revoked[token.Session] && (token.Offline || !o.realm.ended[token.Session])
}

// bvsRevoke takes with a refresh token all the others of its session, as Keycloak does.
func (o *sso) bvsRevoke(w http.ResponseWriter, r *http.Request) {
	if !isConsole(r) {
		sendJSON(w, http.StatusUnauthorized, oauthError{"invalid_client"})
		return
	}
	if token, ok := o.parse(r.FormValue("token"), useRefresh); ok {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.realm.revoked[token.Session] = true
	}
}

func (o *sso) bvsLogout(w http.ResponseWriter, r *http.Request) {
	if hint, ok := o.parse(r.FormValue("id_token_hint"), useID); ok {
		o.mu.Lock()
		o.realm.ended[hint.Session] = true
		o.mu.Unlock()
	}
	back := r.FormValue("post_logout_redirect_uri")
	if back == "" {
		_, _ = io.WriteString(w, "You are signed out") // the client may be gone
		return
	}
	http.Redirect(w, r, back+"?"+url.Values{"state": {r.FormValue("state")}}.Encode(), http.StatusFound)
}
