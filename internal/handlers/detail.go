package handlers

import (
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const recentJobs = 5

// idOf is the resource ID in the URL. chi leaves it escaped when the path has an unusual escape.
func idOf(r *http.Request) string {
	id := chi.URLParam(r, "id")
	if plain, err := url.PathUnescape(id); err == nil && r.URL.RawPath != "" {
		return plain
	}
	return id
}

func (s *Server) detailPage(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	client, info := s.client(r), kind.About()
	detail, err := kind.Detail(r.Context(), client, idOf(r), r.URL.Query().Get("tab"))
	if err != nil {
		return err
	}
	detail.Blocks = s.Kinds.LoadRelated(r.Context(), client, detail.Blocks)
	jobs, err := s.Store.Jobs(r.Context(), store.JobFilter{Owner: callerOf(r).visibleOwner(), Kind: info.Slug, ResourceID: detail.Ref.ID}, recentJobs, 0)
	if err != nil {
		return err
	}
	frame := views.Frame{Title: i18n.Raw(detail.Name), Section: info.Slug, Crumbs: []views.Crumb{envOf(r).KindCrumb(info)}}
	return s.page(w, r, http.StatusOK, frame, views.DetailPage(detail, jobsOf(r, jobs)))
}

func (s *Server) itemJSON(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	item, err := kind.Get(r.Context(), s.client(r), idOf(r))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, item.Record)
}

// menu is a row's actions. It is fetched when it is opened, so that a list stays light and the menu is current.
func (s *Server) menu(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	offers, err := kind.Offers(r.Context(), s.client(r), idOf(r))
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.MenuItems(resource.Ref{Kind: kind.About().Slug, ID: idOf(r)}, offers))
}

func (s *Server) overviewPage(w http.ResponseWriter, r *http.Request) error {
	client := s.client(r)
	blocks := s.Kinds.LoadRelated(r.Context(), client, s.Overview.Load(r.Context(), client))
	jobs, err := s.Store.Jobs(r.Context(), store.JobFilter{Owner: callerOf(r).User, NoChildren: true}, recentJobs, 0)
	if err != nil {
		return err
	}
	if envOf(r).Mode == decort.Admin {
		troubled, err := s.troubledJobs(r)
		if err != nil {
			return err
		}
		blocks = append(blocks, troubled)
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Overview"), Section: views.OverviewSection}, views.OverviewPage(blocks, jobsOf(r, jobs)))
}

// troubledJobs counts everyone's failed and waiting jobs.
func (s *Server) troubledJobs(r *http.Request) (resource.Block, error) {
	block := resource.Block{Title: "Everyone's jobs"}
	for _, state := range []store.State{store.NeedsAttention, store.NeedsSignIn, store.Queued, store.Running, store.Failed} {
		n, err := s.Store.CountJobs(r.Context(), store.JobFilter{States: []store.State{state}, NoChildren: !state.WaitsForPerson()}, maxCounted)
		if err != nil {
			return block, err
		}
		count := resource.Count(n)
		count.URL = envOf(r).JobsURL(url.Values{"state": {string(state)}, "owner": {ownerAnybody}})
		block.Facts = append(block.Facts, resource.Is(views.JobBadge(string(state)).Text.Key, count))
	}
	return block, nil
}
