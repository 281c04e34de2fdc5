package handlers

import (
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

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
