package handlers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"time"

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
	// Unchecked is why the controller could not be asked about a caller whom it has accepted before.
	// They may then see and cancel their own jobs, and nothing more.
	Unchecked error
}

// outageWait is how long a request about jobs waits for the controller's word on a caller whom it has accepted before.
const outageWait = 2 * time.Second

type callerKey struct{}

func callerOf(r *http.Request) caller { return r.Context().Value(callerKey{}).(caller) }

// identify finds the caller by bearer token or by session. A stream calls it again and again.
func (s *Server) identify(r *http.Request) (c caller, err error) {
	c, bySession, err := s.presented(r)
	if err != nil {
		return c, err
	}
	ask := func(ctx context.Context) (err error) {
		if bySession {
			c.Identity, c.signIn, err = s.Keyring.Identify(ctx, c.credential.ID)
		} else {
			c.Identity, err = s.Auth.Identify(ctx, c.signIn)
		}
		return err
	}
	brief, cancel := context.WithTimeout(r.Context(), outageWait)
	defer cancel()
	err = ask(brief)
	if controllerAway(err) && brief.Err() != nil && (!aboutJobs(r) || !s.acceptedBefore(r, c, bySession)) {
		err = ask(r.Context())
	}
	if err == nil && !c.Admin && wantsAdminMode(r) {
		s.Auth.NoteAdminWish(c.User)
		fresh := c.Fresh
		err = ask(r.Context())
		c.Fresh = c.Fresh || fresh
	}
	if bySession && errors.Is(err, auth.ErrUnknownUser) {
		user, _ := s.Auth.UserOf(c.signIn) // it had a name when the session began
		return c, s.signOutUnknown(r, user)
	}
	if controllerAway(err) && s.acceptedBefore(r, c, bySession) {
		c.Identity, c.Unchecked = auth.Identity{}, err
		c.User, err = s.Auth.UserOf(c.signIn)
	}
	c.credential.Secret, c.actor = c.signIn.Encode(), store.Actor{User: c.User, Address: s.clientAddress(r)}
	if err == nil && c.Fresh {
		s.resumeJobs(r.Context(), c.User, c.credential)
	}
	return c, err
}

// presented reads the request's token or session, and does not yet say whose it is.
func (s *Server) presented(r *http.Request) (c caller, bySession bool, err error) {
	if header := r.Header.Get("Authorization"); strings.HasPrefix(strings.ToLower(header), "bearer") {
		c.signIn = auth.FromJWT(header)
		digest := sha256.Sum256([]byte(c.signIn.Token))
		c.credential.ID, c.tokens = hex.EncodeToString(digest[:]), c.signIn.Bearer()
		return c, false, nil
	}
	session, err := s.sessions.New(r, sessionCookie)
	if err != nil {
		return c, true, err
	}
	c.credential = stateOf(session).credential
	if c.credential.ID == "" {
		return c, true, errSignedOut
	}
	c.tokens = s.Keyring.Source(c.credential.ID)
	return c, true, nil
}

func controllerAway(err error) bool { return decort.Passing(err) && !errors.Is(err, store.ErrAway) }

// wantsAdminMode leaves out live updates, or a former admin's open tab would be probed for ever.
func wantsAdminMode(r *http.Request) bool {
	return fragment(r) == "" && strings.HasPrefix(strings.TrimPrefix(r.URL.Path, "/api/v1")+"/", "/admin/")
}

// aboutJobs reports whether a request needs nothing but the console's own database.
func aboutJobs(r *http.Request) bool {
	path := strings.TrimPrefix(r.URL.Path, "/api/v1")
	return path == "/events" || path == "/jobs" || strings.HasPrefix(path, "/jobs/") ||
		strings.HasPrefix(strings.TrimPrefix(path, "/settings"), "/notifications")
}

// acceptedBefore is true of a session, and of an unexpired token that the controller has accepted here or that
// a stored job acts with, unless the controller has rejected it since.
func (s *Server) acceptedBefore(r *http.Request, c caller, bySession bool) bool {
	accepted, rejected := s.Auth.LastAnswer(c.signIn)
	expired := !c.signIn.Expiry.IsZero() && time.Now().After(c.signIn.Expiry)
	switch {
	case rejected || c.signIn.Token == "":
		return false
	case accepted || bySession:
		return true
	}
	stored, err := s.Store.LoadCredential(r.Context(), c.credential.ID)
	return err == nil && stored != nil && !expired
}

// resumeJobs goes on if the request is abandoned, as the sign-in holds and will not be made again.
func (s *Server) resumeJobs(ctx context.Context, user string, credential job.Credential) {
	if err := s.Jobs.Resume(context.WithoutCancel(ctx), user, credential); err != nil {
		s.Log.Error("resuming jobs after a sign-in", "error", err)
	}
}

func (s *Server) authenticate(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.identify(r)
		if err != nil {
			return err
		}
		c.tokens = &watchedTokens{TokenSource: c.tokens, auth: s.Auth, user: c.User}
		if err := s.describeCaller(r, c); err != nil {
			return err
		}
		if err := checkPageUser(r, r.Header.Get(pageUserHeader)); err != nil {
			return err
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
		return nil
	})
}

// describeCaller tells the views who is asking.
func (s *Server) describeCaller(r *http.Request, c caller) (err error) {
	env := envOf(r)
	env.User, env.Admin, traceOf(r).user = c.User, c.Admin, c.User
	env.ControllerAway, env.OnlyReads = c.Unchecked != nil, c.OnlyReads
	if c.Admin && r.URL.Query().Get("mode") == string(decort.Admin) {
		env.Mode = decort.Admin // the job pages belong to no mode, and keep the frame that they were reached from
	}
	if r.Method == http.MethodGet && fragment(r) == "" && !isAPI(r) {
		// Taken before the page is read, so that its stream misses nothing.
		env.LastEvent, err = s.Store.LastEventID(r.Context(), "")
	}
	return err
}

func (s *Server) inMode(mode decort.Mode) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return s.handle(func(w http.ResponseWriter, r *http.Request) error {
			if err := callerOf(r).Unchecked; err != nil {
				return err
			}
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
	return s.Controller.Client(envOf(r).Mode, callerOf(r).tokens).As(callerOf(r).User)
}

// withKind adapts a handler for the kind that the URL names.
func (s *Server) withKind(h func(http.ResponseWriter, *http.Request, resource.AnyKind) error) http.HandlerFunc {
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
