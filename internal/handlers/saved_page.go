package handlers

import (
	"errors"
	"net/http"
	"slices"

	"decort-console/internal/i18n"
	"decort-console/internal/saved"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// savedPage lists what the person has saved. The query may open the form that adds one, or that edits one.
func (s *Server) savedPage(w http.ResponseWriter, r *http.Request) error {
	items, err := s.Store.Saved(r.Context(), callerOf(r).User)
	if err != nil {
		return err
	}
	request := saveRequest{Kind: saved.Kind(r.URL.Query().Get("add")), Replaces: r.URL.Query().Get("edit")}
	if i := slices.IndexFunc(items, func(item saved.Item) bool { return item.ID == request.Replaces }); i >= 0 {
		request.Kind, request.Name = items[i].Kind, items[i].Name
		if request.Text, err = s.Store.SavedContent(r.Context(), callerOf(r).User, request.Replaces); err != nil {
			return err
		}
	}
	if request.Kind != saved.SSHKey && request.Kind != saved.CloudInit {
		return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M(views.SavedTitle)}, views.SavedPage(items))
	}
	f, _ := s.declareSaving(request)
	return s.showSaving(w, r, http.StatusOK,
		views.Saving{Form: f, Kind: request.Kind, Replaces: request.Replaces, Quiet: true})
}

func (s *Server) showSaving(w http.ResponseWriter, r *http.Request, status int, view views.Saving) error {
	frame := views.Frame{Title: i18n.M(view.Title()),
		Crumbs: []views.Crumb{{Title: i18n.M(views.SavedTitle), URL: envOf(r).SavedURL(nil)}}}
	return s.page(w, r, status, frame, views.SavingPage(view))
}

// changeSavedFromPage takes what has been removed meanwhile, as by a double click, for done.
func (s *Server) changeSavedFromPage(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	input := r.PostForm
	if input.Has("remove") {
		err := s.Store.RemoveSaved(r.Context(), callerOf(r).actor, input.Get("remove"))
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return s.redirect(w, r, envOf(r).SavedPath(nil))
	}
	request := saveRequest{Kind: saved.Kind(input.Get("kind")), Name: input.Get("name"), Text: input.Get("text"),
		Replaces: input.Get("replaces")}
	f, _, err := s.save(r, request)
	if err != nil {
		return err
	}
	if f.Valid() {
		return s.redirect(w, r, envOf(r).SavedPath(nil))
	}
	view := views.Saving{Form: f, Kind: request.Kind, Replaces: request.Replaces}
	for _, fault := range f.Faults() {
		if f.Field(fault.Field) == nil { // so there is nothing left to replace
			view.Notice, view.Replaces = fault.Message, ""
		}
	}
	return s.showSaving(w, r, http.StatusUnprocessableEntity, view)
}
