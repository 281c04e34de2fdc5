package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/auth"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

func (s *Server) accessRoutes(r chi.Router) {
	r.Get(views.AccessPath, s.handle(s.accessPage))
	r.Post(views.AccessPath, s.handle(s.grantFromPage))
	r.Get(views.AccessPath+"/revoke", s.handle(s.confirmRevoke))
	r.Post(views.AccessPath+"/revoke", s.handle(s.revokeAccess))
	r.Get("/api/v1/standing-access", s.handle(s.accessJSON))
	r = r.With(s.withoutDryRun)
	r.Post("/api/v1/standing-access", s.handle(s.grantJSON))
	r.Post("/api/v1/standing-access/revoke", s.handle(s.revokeAccess))
}

func (s *Server) readAccess(r *http.Request) (views.StandingAccess, error) {
	user := callerOf(r).User
	access, err := s.Scheduler.Access(r.Context(), user)
	if err != nil {
		return views.StandingAccess{}, err
	}
	view := views.StandingAccess{Granted: access.Owner != "", Schedules: []views.ScheduleSummary{}}
	if view.Granted {
		view.Method, view.Lapsed = string(access.Method), access.Lapsed
		view.Kept = access.Kept
		view.GrantedAt, view.GoodAt = access.GrantedAt, access.GoodAt
		view.Lifetime = views.Lifetime{Ends: access.Ends, EndKnown: access.EndKnown}
	}
	collecting, err := s.Store.History(r.Context())
	if err != nil {
		return view, err
	}
	view.CollectsHistory = collecting.Owner == user
	schedules, err := s.Store.Schedules(r.Context(), store.ScheduleFilter{Owner: user})
	for _, one := range schedules {
		view.Schedules = append(view.Schedules, s.summaryOf(r, one))
	}
	return view, err
}

func (s *Server) accessJSON(w http.ResponseWriter, r *http.Request) error {
	view, err := s.readAccess(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, view)
}

func (s *Server) accessPage(w http.ResponseWriter, r *http.Request) error {
	return s.showAccess(w, r, http.StatusOK, views.AccessOffer{Next: r.URL.Query().Get("next")})
}

func (s *Server) showAccess(w http.ResponseWriter, r *http.Request, status int, offer views.AccessOffer) error {
	view, err := s.readAccess(r)
	if err != nil {
		return err
	}
	offer.Ends, offer.EndKnown = s.Auth.Lasts(callerOf(r).signIn)
	offer.TakesKey, offer.TakesPassword = s.takesKey(r), callerOf(r).signIn.Method == auth.Legacy
	return s.page(w, r, status, views.Frame{Title: i18n.M("Standing access")}, views.StandingAccessPage(view, offer))
}

func (s *Server) takesKey(r *http.Request) bool {
	return s.Auth.Offers(auth.DECS3O) && strings.HasSuffix(callerOf(r).User, "@"+string(auth.DECS3O))
}

func declareKey(f *form.Form, id, secret *string) {
	field := f.Text(id, "app_id", "Application ID").Optional().Field
	f.Password(secret, "app_secret", "Application secret").Optional()
	if (*id == "") != (*secret == "") {
		f.Reject(form.Fault{Field: field.Name, Message: i18n.M("Give both the application's ID and its secret.")})
	}
}

func declarePassword(f *form.Form, into *string) { f.Password(into, "password", "Password").Optional() }

// grantAccess keeps the caller's present sign-in, unless the input has an application key or a password.
func (s *Server) grantAccess(r *http.Request, f *form.Form) error {
	c := callerOf(r)
	var keyID, keySecret, password string
	if s.takesKey(r) {
		declareKey(f, &keyID, &keySecret)
	}
	if c.signIn.Method == auth.Legacy {
		declarePassword(f, &password)
	}
	f.RejectUnknown()
	var kept auth.Credential
	var err error
	switch {
	case c.Unchecked != nil:
		return c.Unchecked
	case !f.Valid():
		return invalid(f.Faults()...)
	case keyID == "" && password == "":
		return s.Store.GrantAccess(r.Context(), c.actor, c.credential, s.Scheduler.Now())
	case !s.attempts.allow(s.clientAddress(r)):
		return refuse(http.StatusTooManyRequests, "Too many sign-in attempts. Wait a minute and try again.")
	case keyID != "":
		kept, err = s.Auth.WithSecret(r.Context(), auth.DECS3O, keyID, keySecret)
	default:
		kept, err = s.Auth.KeepingPassword(r.Context(), c.User, password)
	}
	if errors.Is(err, auth.ErrRejected) { // a 401 would be taken for the end of the caller's own sign-in
		return refuse(http.StatusUnprocessableEntity, "Those credentials were not accepted.")
	} else if err != nil {
		return err
	}
	return s.Scheduler.GrantAnew(r.Context(), c.actor, kept)
}

func (s *Server) grantJSON(w http.ResponseWriter, r *http.Request) error {
	input, err := jsonInput(r)
	if err == nil {
		err = s.grantAccess(r, form.New(input))
	}
	if err != nil {
		return err
	}
	return s.accessJSON(w, r)
}

func (s *Server) grantFromPage(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	next := r.PostForm.Get("next")
	r.PostForm.Del("next")
	if err := s.grantAccess(r, form.New(r.PostForm)); err != nil {
		refused := s.refusalFor(r, err)
		return s.showAccess(w, r, refused.status, views.AccessOffer{Next: next, Failure: refused.Failure})
	}
	return s.redirect(w, r, localPath(cmp.Or(next, views.AccessPath)))
}

func (s *Server) confirmRevoke(w http.ResponseWriter, r *http.Request) error {
	view, err := s.readAccess(r)
	if err != nil {
		return err
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Standing access")}, views.RevokeAccessPage(view))
}

func (s *Server) revokeAccess(w http.ResponseWriter, r *http.Request) error {
	if err := s.Store.RevokeAccess(r.Context(), callerOf(r).actor); err != nil {
		return err
	}
	if isAPI(r) {
		return s.accessJSON(w, r)
	}
	return s.redirect(w, r, views.AccessPath)
}
