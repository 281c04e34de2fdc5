package handlers

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/views"
)

const (
	// Each sign-in under way has a cookie of its own, so that starting one ends neither a session nor another tab's.
	signInCookiePrefix = "console_sign_in"
	signInsAtOnce      = 10
	signInTime         = 10 * time.Minute
)

var errStaleSignIn = refuse(http.StatusBadRequest,
	"This sign-in has expired or was started in another browser. Start again.")

func signInCookie(state string) string {
	digest := sha256.Sum256([]byte(state))
	return fmt.Sprintf("%s_%x", signInCookiePrefix, digest[:6])
}

func (s *Server) startSignIn(w http.ResponseWriter, r *http.Request) error {
	m, err := s.method(w, r, s.Auth.Redirects)
	if err != nil {
		return err
	}
	flow := auth.Flow{Method: m, RedirectURL: s.absolute(r, "/auth/"+string(m)+"/callback"),
		AskCredentials: cookieValue(r, signedOutCookie) != ""}
	return s.sendToSSO(w, r, flow, r.URL.Query().Get("next"))
}

func (s *Server) sendToSSO(w http.ResponseWriter, r *http.Request, wanted auth.Flow, next string) error {
	flow, address, err := s.Auth.Begin(r.Context(), wanted)
	if err != nil {
		return s.signInFailed(w, r, views.Login{Next: next, Method: string(wanted.Method)}, err)
	}
	s.dropOldSignIns(w, r)
	err = s.sessions.begin(w, r, signInCookie(flow.State), sessionState{Flow: flow, Next: next}, signInTime)
	if err != nil {
		return err
	}
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// dropOldSignIns keeps abandoned sign-ins from filling the header. Browsers send older cookies first.
func (s *Server) dropOldSignIns(w http.ResponseWriter, r *http.Request) {
	begun := slices.DeleteFunc(r.Cookies(), func(c *http.Cookie) bool {
		return !strings.HasPrefix(c.Name, signInCookiePrefix)
	})
	for _, old := range begun[:max(len(begun)+1-signInsAtOnce, 0)] {
		s.setCookie(w, r, old.Name, "", -1)
	}
}

func (s *Server) finishSignIn(w http.ResponseWriter, r *http.Request) error {
	m, err := s.method(w, r, s.Auth.Redirects)
	if err != nil {
		return err
	}
	state := r.URL.Query().Get("state")
	cookie := signInCookie(state)
	if cookieValue(r, cookie) == "" {
		cookie = signInCookiePrefix // the one cookie of an earlier release
	}
	begun, err := s.sessions.end(w, r, cookie)
	if err != nil {
		return err
	}
	login, flow := views.Login{Next: begun.Next, Method: string(m)}, begun.Flow
	if flow.Method != m || subtle.ConstantTimeCompare([]byte(flow.State), []byte(state)) != 1 {
		return s.signInFailed(w, r, login, errStaleSignIn)
	}
	credential, err := s.Auth.Finish(r.Context(), flow, r.URL.Query())
	if errors.Is(err, auth.ErrScopeRejected) && m == auth.BVS && !flow.OnlineOnly {
		flow.OnlineOnly = true
		flow.AskCredentials = flow.AskCredentials && !r.URL.Query().Has("code") // a code shows that they were given
		return s.sendToSSO(w, r, flow, begun.Next)
	}
	if err != nil {
		return s.signInFailed(w, r, login, err)
	}
	if m == auth.BVS && flow.AskCredentials {
		s.setCookie(w, r, signedOutCookie, "", -1)
	}
	return s.signIn(w, r, login, credential)
}
