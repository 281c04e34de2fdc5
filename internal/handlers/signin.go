package handlers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const homePath = "/user"

// localPath returns next if it is one of our own paths, so that nobody can be sent on to another site.
func localPath(next string) string {
	address, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") ||
		strings.Contains(address.Path, `\`) || strings.Contains(address.Path, "..") {
		return homePath
	}
	return next
}

func (s *Server) loginPage(w http.ResponseWriter, r *http.Request) error {
	state := r.URL.Query().Get("state")
	login := views.Login{Next: r.URL.Query().Get("next"), SignedOut: views.SignOutNoticeOf(state)}
	if state == views.UserGoneState {
		login.Failure = errUserGone.Failure
	}
	return s.showLogin(w, r, http.StatusOK, login)
}

func loginURL(next string) *url.URL {
	return &url.URL{Path: "/login", RawQuery: url.Values{"next": {next}}.Encode()}
}

func (s *Server) showLogin(w http.ResponseWriter, r *http.Request, status int, login views.Login) error {
	login.Next = localPath(login.Next)
	envOf(r).Here = loginURL(login.Next)
	for _, m := range []auth.Method{auth.DECS3O, auth.BVS, auth.Legacy, auth.JWT} {
		if s.Auth.Redirects(m) {
			login.Redirects = append(login.Redirects, string(m))
		}
		if s.Auth.Offers(m) {
			login.Forms = append(login.Forms, string(m))
		}
	}
	return s.page(w, r, status, views.Frame{Title: i18n.M("Sign in")}, views.LoginPage(login))
}

// method returns the authenticator that the URL names, and counts the request against its sender's limit.
func (s *Server) method(w http.ResponseWriter, r *http.Request, enabled func(auth.Method) bool) (auth.Method, error) {
	m := auth.Method(chi.URLParam(r, "authenticator"))
	if !enabled(m) {
		return m, errNoPage
	}
	if !s.attempts.allow(s.clientAddress(r)) {
		w.Header().Set("Retry-After", "60")
		return m, refuse(http.StatusTooManyRequests, "Too many sign-in attempts. Wait a minute and try again.")
	}
	return m, nil
}

// absolute is a path as browsers reach it.
func (s *Server) absolute(r *http.Request, path string) string {
	address := s.PublicURL
	if address.Host == "" {
		address.Scheme, address.Host = "http", r.Host
		if r.TLS != nil {
			address.Scheme = "https"
		}
	}
	return address.String() + path
}

func (s *Server) signInWithSecret(w http.ResponseWriter, r *http.Request) error {
	m, err := s.method(w, r, s.Auth.Offers)
	if err != nil {
		return err
	}
	if err := parseForm(r); err != nil {
		return err
	}
	login := views.Login{Next: r.PostForm.Get("next"), Method: string(m), Name: r.PostForm.Get("name"), Typed: true}
	credential, err := s.Auth.WithSecret(r.Context(), m, login.Name, r.PostForm.Get("secret"))
	if err != nil {
		return s.signInFailed(w, r, login, err)
	}
	return s.signIn(w, r, login, credential)
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request, login views.Login, credential auth.Credential) error {
	identity, err := s.Auth.IdentifyAnew(r.Context(), credential)
	if errors.Is(err, decort.ErrUnauthorized) {
		err = refuse(http.StatusUnauthorized, "The controller did not accept the token. It may have expired.")
	}
	if err != nil {
		if err := s.Keyring.Discard(r.Context(), credential); err != nil {
			s.log(r).Warn("revoking the token of a sign-in that failed", "error", err)
		}
		return s.signInFailed(w, r, login, err)
	}
	stored := job.Credential{ID: rand.Text(), Secret: credential.Encode()}
	if credential.Revocable() {
		stored.RevokeFor = identity.User
	}
	if err := s.Store.Audit(r.Context(), store.AuditEntry{
		Actor: store.Actor{User: identity.User, Address: s.clientAddress(r)}, Event: store.SignedIn,
		Detail: login.Method,
	}); err != nil {
		return err
	}
	if err := s.sessions.begin(w, r, sessionCookie, sessionState{User: identity.User, credential: stored},
		s.SessionMax); err != nil {
		return err
	}
	s.resumeJobs(r.Context(), identity.User, stored)
	err = s.Keyring.TakeOverJobs(context.WithoutCancel(r.Context()), identity.User, stored.ID, credential)
	if err != nil {
		s.log(r).Error("handing a sign-in to waiting jobs", "error", err)
	}
	return s.redirect(w, r, localPath(login.Next))
}

// signInFailed does not audit the name that was typed, as people type passwords there by mistake.
func (s *Server) signInFailed(w http.ResponseWriter, r *http.Request, login views.Login, cause error) error {
	refused := s.refusalFor(r, cause)
	login.Failure = refused.Failure
	if err := s.Store.Audit(r.Context(), store.AuditEntry{
		Actor: store.Actor{Address: s.clientAddress(r)}, Event: store.SignInFailed, Detail: login.Method,
	}); err != nil {
		return err
	}
	return s.showLogin(w, r, refused.status, login)
}

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if err != nil && !errors.As(err, new(*http.MaxBytesError)) {
		return errBadForm
	}
	defer r.PostForm.Del(pageUserField)
	return cmp.Or(err, checkPageUser(r, r.PostForm.Get(pageUserField)))
}
