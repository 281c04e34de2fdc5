package handlers

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/gorilla/sessions"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	// signedOutCookie makes the next sign-in through bvs ask for credentials. It is set even if the browser is sent to
	// end the provider's session, as nothing tells whether that was done.
	signedOutCookie = "console_signed_out"
	// readingTime is how many seconds a notice is shown if the browser will not come back to it.
	readingTime = 8
)

var errUserGone = refuse(http.StatusUnauthorized,
	"The controller no longer knows you, so you have been signed out. Ask an administrator.")

// signOut needs no word from the controller or the SSO, so it works while they are down.
func (s *Server) signOut(w http.ResponseWriter, r *http.Request) error {
	session, err := s.sessions.Get(r, sessionCookie)
	if err != nil {
		return err
	}
	ended := stateOf(session)
	credential, err := s.Keyring.Load(r.Context(), ended.credential.ID) // which may go with the session
	if err != nil && !errors.Is(err, decort.ErrUnauthorized) {
		return err
	}
	if _, err := s.sessions.end(w, r, sessionCookie); err != nil {
		return err
	}
	if ended.User == "" { // it has timed out, while the provider's session may live on
		if s.Auth.Redirects(auth.BVS) {
			s.setCookie(w, r, signedOutCookie, "1", aYear)
		}
		return s.redirect(w, r, "/login")
	}
	if err := s.noteSignOut(r, ended.User, ""); err != nil {
		return err
	}
	out, err := s.Keyring.SignOut(context.WithoutCancel(r.Context()), ended.User, ended.credential.ID, credential,
		s.absolute(r, "/login"))
	if err != nil {
		s.log(r).Warn("signing out at the SSO", "error", err)
	}
	return s.showSignOut(w, r, credential.Method, out)
}

func (s *Server) noteSignOut(r *http.Request, user, detail string) error {
	s.Jobs.Publish(user) // so that the session's streams notice
	return s.Store.Audit(r.Context(), store.AuditEntry{Actor: store.Actor{User: user, Address: s.clientAddress(r)},
		Event: store.SignedOut, Detail: detail})
}

func (s *Server) showSignOut(w http.ResponseWriter, r *http.Request, m auth.Method, out auth.SignOut) error {
	notice := views.SignOutNotice{JobsHoldToken: out.JobsHoldToken}
	if out.AtSSO && out.EndSession == nil {
		notice.StillAt = string(m)
	}
	if out.AtSSO && m == auth.BVS {
		s.setCookie(w, r, signedOutCookie, "1", aYear)
	}
	if out.EndSession == nil {
		return s.redirect(w, r, "/login?state="+notice.State())
	}
	query, delay := out.EndSession.Query(), 0
	if out.Returns {
		query.Set("state", notice.State())
	} else if out.JobsHoldToken {
		delay = readingTime
	}
	out.EndSession.RawQuery = query.Encode()
	// The content policy lets no form's redirect leave the console, so a page leads on.
	w.Header().Set("Refresh", fmt.Sprintf("%d; url=%s", delay, out.EndSession))
	envOf(r).Here = loginURL(homePath)
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Sign out")},
		views.SignOutPage(notice, out.EndSession.String()))
}

// signOutUnknown ends the session of a user whom the controller has deleted or disabled.
func (s *Server) signOutUnknown(r *http.Request, user string) error {
	if err := s.Store.DeleteSession(r.Context(), cookieValue(r, sessionCookie)); err != nil {
		return err
	}
	if err := s.noteSignOut(r, user, "unknown to the controller"); err != nil {
		return err
	}
	return errUserGone
}

// setCookie removes the cookie if maxAge is negative.
func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, name, value string, maxAge int) {
	options := s.cookieOptions(r)
	options.MaxAge = maxAge
	http.SetCookie(w, sessions.NewCookie(name, value, options))
}
