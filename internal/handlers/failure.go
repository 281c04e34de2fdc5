package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// A refusal is an error that knows its HTTP status.
type refusal struct {
	status int
	plan.Failure
	faults []form.Fault
}

func (r *refusal) Error() string { return r.Message.Error() }

func refuse(status int, key i18n.Key, args ...any) *refusal {
	return &refusal{status: status, Failure: plan.Failure{Message: i18n.M(key, args...)}}
}

func invalid(faults ...form.Fault) *refusal {
	return &refusal{status: http.StatusUnprocessableEntity, Failure: plan.Failure{Message: faults[0].Message},
		faults: faults}
}

var (
	errNoPage    = refuse(http.StatusNotFound, "There is no such page.")
	errWrongVerb = refuse(http.StatusMethodNotAllowed, "This address does not take that HTTP method.")
	errTooLarge  = refuse(http.StatusRequestEntityTooLarge, "The request is larger than 1 MB.")
	errCrossSite = refuse(http.StatusForbidden, "The request came from another site, so it was refused.")
	errNotAdmin  = refuse(http.StatusForbidden, "Admin mode is for the platform's administrators.")
	errSignedOut = refuse(http.StatusUnauthorized, "Sign in to go on.")
	errNotReady  = refuse(http.StatusServiceUnavailable, "The console is not ready.")
	errBadForm   = refuse(http.StatusBadRequest, "The form could not be read.")
)

// ownErrors words the errors of our other packages.
var ownErrors = []struct {
	err     error
	refusal *refusal
}{
	{store.ErrNotFound, errNoPage},
	{job.ErrNotPossible, refuse(http.StatusConflict, "That is not possible for this job now.")},
	{store.ErrKeyReused,
		refuse(http.StatusUnprocessableEntity, "This idempotency key was already used for a different request.")},
	{store.ErrEditedMeanwhile, refuse(http.StatusConflict,
		"It has been edited since you opened it. Read it again: saving then changes only what you changed.")},
	{store.ErrTooManySchedules, refuse(http.StatusTooManyRequests, "You may have %s {schedule|schedules}.",
		store.MaxSchedules)},
	{store.ErrFull, refuse(http.StatusInsufficientStorage,
		"The console's disk is full, so it accepts no change. Tell its administrator.")},
	{store.ErrAway,
		refuse(http.StatusServiceUnavailable, "The console's database does not answer. Try again in a moment.")},
	{auth.ErrRejected, refuse(http.StatusUnauthorized, "Those credentials were not accepted.")},
	{auth.ErrSSODown,
		refuse(http.StatusBadGateway, "The sign-in service did not answer properly. Try again in a moment.")},
	{auth.ErrClientRejected, refuse(http.StatusBadGateway,
		"The sign-in service refused the console itself, not you. "+
			"Ask the console's administrator to check its application ID, secret and permissions.")},
	{auth.ErrCodeRejected, refuse(http.StatusUnauthorized,
		"The sign-in service did not accept its own code. Start again. "+
			"If that fails too, ask the console's administrator to check its application secret.")},
	{auth.ErrNoName,
		refuse(http.StatusUnauthorized, "The token does not say whose it is. Check the console's --username-claim.")},
	{auth.ErrUnknownUser,
		refuse(http.StatusForbidden,
			"The controller does not know you yet. Sign in once to the platform's own portal, or ask an administrator, and then try again.")},
}

var controllerStatuses = []struct {
	err    error
	status int
}{
	{decort.ErrUnauthorized, http.StatusUnauthorized},
	{decort.ErrForbidden, http.StatusForbidden},
	{decort.ErrNotFound, http.StatusNotFound},
	{decort.ErrNoRoute, http.StatusNotImplemented},
	{decort.ErrRefused, http.StatusConflict},
	{decort.ErrTimeout, http.StatusGatewayTimeout},
}

// refusalFor is the one place that turns an error into a status and words.
func (s *Server) refusalFor(r *http.Request, err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if fault, ok := errors.AsType[form.Fault](err); ok {
		return invalid(fault)
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return errTooLarge
	}
	if errors.Is(err, store.ErrTooManyJobs) {
		return refuse(http.StatusTooManyRequests,
			"You may have %s unfinished {job|jobs}, counting each item of a bulk job. Wait for some to end, or cancel them.", s.Changes.MaxUnfinished)
	}
	if errors.Is(err, auth.ErrSSODown) || errors.Is(err, auth.ErrClientRejected) ||
		errors.Is(err, store.ErrFull) || errors.Is(err, store.ErrAway) {
		s.log(r).Warn("something that the console needs is failing", "error", err)
	}
	for _, own := range ownErrors {
		if errors.Is(err, own.err) {
			return own.refusal
		}
	}
	failure, known := plan.Explain(err)
	result := &refusal{status: http.StatusBadGateway, Failure: failure}
	if errors.As(err, new(i18n.Message)) {
		result.status = http.StatusConflict
	} else if !known {
		result.status = http.StatusInternalServerError
		if r.Context().Err() == nil {
			s.log(r).Error("serving a request", "error", err)
		}
	}
	for _, c := range controllerStatuses {
		if errors.Is(err, c.err) {
			result.status = c.status
		}
	}
	return result
}

// handle adapts a handler that returns its error.
func (s *Server) handle(h func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := h(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

// A problem is an error of the JSON API, as RFC 9457 has it.
type problem struct {
	Type       string         `json:"type"`
	Title      string         `json:"title"`
	Status     int            `json:"status"`
	Code       errorCode      `json:"code"`
	Detail     string         `json:"detail"`
	Controller string         `json:"controller,omitempty"`
	Errors     []problemField `json:"errors,omitempty"`
}

type problemField struct {
	Field  string `json:"field"`
	Detail string `json:"detail"`
}

func problemOf(r *http.Request, refused *refusal, cause error) problem {
	lang := envOf(r).Lang
	p := problem{Type: "about:blank", Title: http.StatusText(refused.status), Status: refused.status,
		Code: codeOf(refused.status, cause), Detail: refused.Message.In(lang), Controller: refused.Words}
	var details []string
	for _, fault := range refused.faults {
		p.Errors = append(p.Errors, problemField{fault.Field, fault.Message.In(lang)})
		details = append(details, strings.TrimPrefix(fault.Field+": "+fault.Message.In(lang), ": "))
		p.Detail = strings.Join(details, " ")
	}
	return p
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	err = cmp.Or(s.userGone(r), err)
	refused := s.refusalFor(r, err)
	w.Header().Del(ignoredHeader) // the handler may not have come to them
	forScript := fragment(r) != "" || isAPI(r) || r.Header.Get("Authorization") != "" &&
		refused.status == http.StatusUnauthorized
	switch {
	case forScript:
		if refused.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.Header().Set("Content-Type", "application/problem+json")
		err = writeJSON(w, refused.status, problemOf(r, refused, err))
	case errors.Is(err, errUserGone):
		err = s.redirect(w, r, "/login?state="+views.UserGoneState)
	case refused.status == http.StatusUnauthorized:
		err = s.redirect(w, r, loginURL(r.URL.RequestURI()).String())
	default:
		// Only a page that merely reads is asked for again with nobody looking.
		content := views.ErrorPage(refused.status, refused.Failure, r.Method == http.MethodGet && !s.isSecretAccess(r))
		err = s.page(w, r, refused.status, views.Frame{Title: views.ErrorTitle(refused.status)}, content)
	}
	if err != nil && r.Context().Err() == nil {
		s.log(r).Error("sending an error", "error", err)
	}
}

// isSecretAccess reports whether the request is for something secret, each fetch of which is audited.
func (s *Server) isSecretAccess(r *http.Request) bool {
	mode := envOf(r).Mode
	kind, err := s.Kinds.Find(mode, chi.URLParam(r, "kind"))
	return err == nil && kind.HasSecretAccess(mode, chi.URLParam(r, "action"))
}

// unrouted refuses a request that no route takes. Someone who is signed in gets the frame of the address's mode.
func (s *Server) unrouted(refused *refusal) http.HandlerFunc {
	return s.handle(func(_ http.ResponseWriter, r *http.Request) error {
		if c, err := s.identify(r); err == nil {
			if c.Admin && wantsAdminMode(r) {
				envOf(r).Mode = decort.Admin
			}
			return cmp.Or(s.describeCaller(r, c), error(refused))
		}
		return refused
	})
}
