package handlers

import (
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/views"
)

func (s *Server) historyRoutes(r chi.Router, mode decort.Mode) {
	for _, root := range []string{"/" + string(mode), "/api/v1/" + string(mode)} {
		r.Get(root+"/usage", s.handle(s.usage))
		r.Get(root+"/bills", s.handle(s.bills))
		r.Get(root+"/changes", s.handle(s.markingFaults(s.changes)))
		if mode == decort.Admin {
			r.Get(root+"/capacity", s.handle(s.capacity))
			r.Post(root+"/history/start", s.handle(s.startHistory))
			r.Post(root+"/history/stop", s.handle(s.stopHistory))
			r.Get(root+"/prices", s.handle(s.prices))
			r.Post(root+"/prices", s.handle(s.setPrices))
			r.Post(root+"/prices/delete", s.handle(s.deletePrices))
		}
	}
	if mode == decort.Admin {
		r.Get("/api/v1/admin/history", s.handle(s.historyJSON))
	}
}

// collecting tells a tenant neither who collects nor why it fails.
func (s *Server) collecting(r *http.Request) (views.Collecting, error) {
	state, err := s.Store.History(r.Context())
	c := views.Collecting{On: state.Owner != "", Since: state.Since, SimulatedUntil: state.SimulatedUntil,
		Failing:  !state.Problem.IsZero(),
		LastPass: state.EndedAt, Every: shortDuration(s.Collector.Every), TimeZone: s.Collector.Zone.String()}
	if envOf(r).Mode == decort.Admin {
		c.Owner, c.Problem = state.Owner, state.Problem.In(envOf(r).Lang)
	}
	return c, err
}

// hasHistory reports whether a page is to fetch its parts of it. It does without them if that cannot be told.
func (s *Server) hasHistory(r *http.Request) bool {
	state, err := s.Store.History(r.Context())
	return err == nil && !state.Since.IsZero()
}

func (s *Server) historyJSON(w http.ResponseWriter, r *http.Request) error {
	c, err := s.collecting(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, c)
}

var errNoPreview = refuse(http.StatusBadRequest, "This has no preview.")

// startHistory grants standing access too if it comes from the button, which says so.
func (s *Server) startHistory(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Query().Has("dry_run") {
		return errNoPreview
	}
	c := callerOf(r)
	hasAccess, err := s.Scheduler.HasAccess(r.Context(), c.User)
	if err == nil && !hasAccess {
		if isAPI(r) {
			return i18n.M("Collecting history needs standing access, which you have not granted.")
		}
		err = s.Store.GrantAccess(r.Context(), c.actor, c.credential, s.Scheduler.Now())
	}
	if err == nil {
		err = s.Store.StartHistory(r.Context(), c.actor)
	}
	return s.historySwitched(w, r, err)
}

func (s *Server) stopHistory(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Query().Has("dry_run") {
		return errNoPreview
	}
	return s.historySwitched(w, r, s.Store.StopHistory(r.Context(), callerOf(r).actor))
}

func (s *Server) historySwitched(w http.ResponseWriter, r *http.Request, err error) error {
	switch {
	case err != nil:
		return err
	case isAPI(r):
		return s.historyJSON(w, r)
	}
	return s.redirect(w, r, "/admin/usage")
}

// historyPage puts a page among the others of history, under what is to be said of collecting.
func (s *Server) historyPage(
	w http.ResponseWriter, r *http.Request, status int, tab views.HistoryTab, content templ.Component,
) error {
	c, err := s.collecting(r)
	if err != nil {
		return err
	}
	return s.page(w, r, status, views.Frame{Title: i18n.M(tab.Title), Section: views.HistorySection},
		views.HistoryPage(tab, c, content))
}

// shortDuration gives 15m for 15m0s.
func shortDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
