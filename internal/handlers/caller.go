package handlers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// A caller is the person behind a request.
type caller struct {
	auth.Identity
	actor  store.Actor
	tokens decort.TokenSource
	// credential is what their jobs act with.
	credential job.Credential
	signIn     auth.Credential
}

type callerKey struct{}

func callerOf(r *http.Request) caller { return r.Context().Value(callerKey{}).(caller) }

// identify finds the caller by bearer token or by session. A stream calls it again and again.
func (s *Server) identify(r *http.Request) (c caller, err error) {
	if header := r.Header.Get("Authorization"); strings.HasPrefix(strings.ToLower(header), "bearer") {
		c.signIn = auth.FromJWT(header)
		digest := sha256.Sum256([]byte(c.signIn.Token))
		c.credential.ID, c.tokens = hex.EncodeToString(digest[:]), c.signIn.Bearer()
		c.Identity, err = s.Auth.Identify(r.Context(), c.signIn)
	} else {
		session, loadErr := s.sessions.New(r, sessionCookie)
		if loadErr != nil {
			return c, loadErr
		}
		if c.credential = stateOf(session).credential; c.credential.ID == "" {
			return c, errSignedOut
		}
		c.tokens = s.Keyring.Source(c.credential.ID)
		c.Identity, c.signIn, err = s.Keyring.Identify(r.Context(), c.credential.ID)
	}
	c.credential.Secret, c.actor = c.signIn.Encode(), store.Actor{User: c.User, Address: s.clientAddress(r)}
	if err == nil && c.Fresh {
		s.resumeJobs(r.Context(), c.User, c.credential)
	}
	return c, err
}

func (s *Server) resumeJobs(ctx context.Context, user string, credential job.Credential) {
	if err := s.Jobs.Resume(ctx, user, credential); err != nil {
		s.Log.Error("resuming jobs after a sign-in", "error", err)
	}
}

func (s *Server) authenticate(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.identify(r)
		if err != nil {
			return err
		}
		env := envOf(r)
		env.User, env.Admin, traceOf(r).user = c.User, c.Admin, c.User
		if c.Admin && r.URL.Query().Get("mode") == string(decort.Admin) {
			env.Mode = decort.Admin // the job pages belong to no mode, and keep the frame that they were reached from
		}
		if r.Method == http.MethodGet && fragment(r) == "" && !isAPI(r) {
			// Taken before the page is read, so that its stream misses nothing.
			if env.LastEvent, err = s.Store.LastEventID(r.Context(), ""); err != nil {
				return err
			}
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
		return nil
	})
}

func (s *Server) inMode(mode decort.Mode) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return s.handle(func(w http.ResponseWriter, r *http.Request) error {
			if mode == decort.Admin && !callerOf(r).Admin {
				return errNotAdmin
			}
			envOf(r).Mode = mode
			next.ServeHTTP(w, r)
			return nil
		})
	}
}

// client calls the controller as the caller, in the request's mode.
func (s *Server) client(r *http.Request) *decort.Client {
	return s.Controller.Client(envOf(r).Mode, callerOf(r).tokens)
}

// withKind adapts a handler for the kind that the URL names.
func (s *Server) withKind(h func(http.ResponseWriter, *http.Request, resource.Handle) error) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		kind, err := s.Kinds.Find(envOf(r).Mode, chi.URLParam(r, "kind"))
		if err != nil {
			return errNoPage
		}
		return h(w, r, kind)
	})
}

// visibleOwner is whose jobs the caller may see: their own or, for an admin, everyone's ("").
func (c caller) visibleOwner() string {
	if c.Admin {
		return ""
	}
	return c.User
}

func (c caller) maySee(j *job.Job) bool { return c.Admin || j.Owner == c.User }
