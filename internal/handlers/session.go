package handlers

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/sessions"

	"decort-console/internal/auth"
	"decort-console/internal/job"
	"decort-console/internal/store"
)

const sessionCookie = "console_session"

// sessionState is all that a session holds. It stands in Values under stateKey.
type sessionState struct {
	User string    `json:"user,omitempty"`
	Flow auth.Flow `json:"flow,omitzero"`
	Next string    `json:"next,omitempty"`

	credential job.Credential
}

type stateKey struct{}

func stateOf(session *sessions.Session) sessionState {
	state, _ := session.Values[stateKey{}].(sessionState)
	return state
}

// A sessionStore keeps gorilla sessions in our database. The cookie holds only a random ID.
type sessionStore struct{ config *Config }

func (ss *sessionStore) Get(r *http.Request, name string) (*sessions.Session, error) {
	return sessions.GetRegistry(r).Get(ss, name)
}

// New loads the session that the request's cookie names. One that has ended comes back as new.
func (ss *sessionStore) New(r *http.Request, name string) (*sessions.Session, error) {
	session := sessions.NewSession(ss, name)
	session.Options, session.IsNew = ss.config.cookieOptions(r), true
	id := cookieValue(r, name)
	if id == "" {
		return session, nil
	}
	stored, err := ss.config.Store.Session(r.Context(), id)
	if errors.Is(err, store.ErrNotFound) {
		return session, nil
	} else if err != nil {
		return session, err
	}
	state := sessionState{credential: stored.Credential}
	if err := json.Unmarshal(stored.Values, &state); err != nil {
		return session, err
	}
	session.ID, session.IsNew, session.Values[stateKey{}] = id, false, state

	// Streams and live updates are not use. Real use is written down at most a few times in each idle period.
	idle := ss.config.SessionIdle
	if fragment(r) != liveFragment && r.URL.Path != "/api/v1/events" && time.Until(stored.IdleUntil) < idle-idle/30 {
		if err := ss.config.Store.ExtendSession(r.Context(), id, time.Now().Add(idle)); err != nil {
			ss.config.Log.Warn("extending a session", "error", err)
		}
	}
	return session, nil
}

// Save ends the stored session and, unless MaxAge is negative, makes another
// under a new ID, so that no ID outlives a sign-in.
func (ss *sessionStore) Save(r *http.Request, w http.ResponseWriter, session *sessions.Session) error {
	former := session.ID
	session.ID = ""
	if session.Options.MaxAge > 0 {
		state := stateOf(session)
		values, err := json.Marshal(state)
		if err != nil {
			return err
		}
		session.ID = rand.Text()
		if err := ss.config.Store.CreateSession(r.Context(), store.Session{
			ID: session.ID, Credential: state.credential, Values: values,
			IdleUntil: time.Now().Add(ss.config.SessionIdle),
			ExpiresAt: time.Now().Add(time.Duration(session.Options.MaxAge) * time.Second),
		}); err != nil {
			return err
		}
	}
	// This comes last, or the former token might be revoked in between, and take the new one with it.
	if former != "" {
		if err := ss.config.Store.DeleteSession(r.Context(), former); err != nil {
			return err
		}
	}
	http.SetCookie(w, sessions.NewCookie(session.Name(), session.ID, session.Options))
	return nil
}

// begin replaces the named session with one that holds state.
func (ss *sessionStore) begin(
	w http.ResponseWriter, r *http.Request, name string, state sessionState, lifetime time.Duration,
) error {
	session, err := ss.Get(r, name)
	if err != nil {
		return err
	}
	session.Values[stateKey{}], session.Options.MaxAge = state, int(lifetime.Seconds())
	return session.Save(r, w)
}

// end ends the named session and returns what it held.
func (ss *sessionStore) end(w http.ResponseWriter, r *http.Request, name string) (sessionState, error) {
	session, err := ss.Get(r, name)
	if err != nil {
		return sessionState{}, err
	}
	session.Options.MaxAge = -1
	return stateOf(session), session.Save(r, w)
}

func (c *Config) cookieOptions(r *http.Request) *sessions.Options {
	return &sessions.Options{Path: c.PublicURL.EscapedPath() + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || c.PublicURL.Scheme == "https"}
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}
