package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/saved"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file keeps a person's SSH keys and cloud-init, for a page, for the JSON API and from inside a form.

func (s *Server) savedRoutes(r chi.Router) {
	r.Get(views.SavedPath, s.handle(s.savedPage))
	r.Post(views.SavedPath, s.handle(s.changeSavedFromPage))
	r.Get("/api/v1/saved", s.handle(s.savedJSON))
	r = r.With(s.withoutDryRun)
	r.Post("/api/v1/saved", s.handle(s.saveJSON))
	r.Post("/api/v1/saved/{saved}/delete", s.handle(s.removeSavedJSON))
}

// A saveRequest is some keys, or one cloud-init.
type saveRequest struct {
	Kind saved.Kind `json:"kind"`
	Name string     `json:"name,omitempty"`
	Text string     `json:"text"`
	// Replaces is the ID of the item that is edited.
	Replaces string `json:"replaces,omitempty"`
}

// declareSaving gives the request's form, and the texts in it.
func (s *Server) declareSaving(request saveRequest) (f *form.Form, texts []saved.Text) {
	f = form.New(url.Values{"name": {request.Name}, "text": {request.Text}})
	var name string
	var contents []string
	switch request.Kind {
	case saved.SSHKey:
		f.SSHKeys(&contents, "text", "SSH public keys").Example("ssh-ed25519 AAAA… name@host").Check(checkKeysToSave)
	case saved.CloudInit:
		contents = make([]string, 1)
		f.ExactDocument(&contents[0], "text", "Cloud-init").Example("#cloud-config").Check(s.CheckCloudInit)
	default:
		f.Reject(form.Fault{Field: "kind", Message: i18n.M("Choose one of: %s.", saved.SSHKey+", "+saved.CloudInit)})
	}
	f.Text(&name, "name", "Name").Optional().
		Must(func(name string) bool { return utf8.RuneCountInString(name) <= saved.MaxName },
			"Use at most %s characters.", saved.MaxName).
		Must(func(string) bool { return len(contents) <= 1 }, "Several keys cannot share a name. Leave it empty.")
	for _, content := range contents {
		texts = append(texts, saved.Text{Kind: request.Kind, Name: name, Content: content})
	}
	return f, texts
}

func checkKeysToSave(keys []string) error {
	if len(keys) == 0 {
		return i18n.M("There is no key here, only comments.")
	}
	for _, key := range keys {
		if len(key) > saved.MaxKey {
			return i18n.M("Use at most %s KB of text.", saved.MaxKey>>10)
		}
	}
	return nil
}

// save returns the request's form in any case. If that is not valid, nothing is saved.
func (s *Server) save(r *http.Request, request saveRequest) (f *form.Form, items []saved.Item, err error) {
	f, texts := s.declareSaving(request)
	if !f.Valid() {
		return f, nil, nil
	}
	items, err = s.Store.Save(r.Context(), callerOf(r).actor, request.Replaces, texts...)
	already, isSavedAlready := errors.AsType[store.SavedAlready](err)
	switch {
	case isSavedAlready:
		f.Reject(form.Fault{Field: "text", Message: i18n.M("This is saved already, as %s.", already.Name)})
	case errors.Is(err, store.ErrNameTaken):
		f.Reject(form.Fault{Field: "name", Message: i18n.M("This name is taken.")})
	case errors.Is(err, store.ErrTooManySaved):
		f.Reject(form.Fault{Field: "text",
			Message: i18n.M("You may save %s of these. Remove one first.", saved.MaxOfKind)})
	case errors.Is(err, store.ErrNotFound):
		f.Reject(form.Fault{Field: "replaces",
			Message: i18n.M("What you were editing has been changed or removed meanwhile. Save this as a new one.")})
	default:
		return f, items, err
	}
	return f, nil, nil
}

// saveField moves what was typed in a field of an action's form to the saved ones, and chooses it among those.
// If it cannot be saved it stays where it is, and the notice says why.
func (s *Server) saveField(r *http.Request, sub *submission, name string) (notice i18n.Message, err error) {
	p, err := s.preview(r, sub)
	if err != nil {
		return notice, err
	}
	field := p.Form.Field(name)
	if field == nil || field.Saving.Kind == "" || field.Value() == "" {
		return notice, nil
	}
	f, items, err := s.save(r, saveRequest{Kind: saved.Kind(field.Saving.Kind), Text: field.Value()})
	if err != nil {
		return notice, err
	}
	if !f.Valid() {
		return i18n.M("It was not saved. %s", f.Faults()[0].Message), nil
	}
	chooser := p.Form.Field(field.Saving.Chooser)
	var chosen []string
	if chooser.Control == form.Checkboxes {
		chosen = chooser.Values
	}
	for _, item := range items {
		chosen = append(chosen, item.ID)
	}
	sub.Input[chooser.Name] = chosen
	sub.Input.Set(name, "")
	return notice, nil
}

func (s *Server) savedJSON(w http.ResponseWriter, r *http.Request) error {
	items, err := s.Store.Saved(r.Context(), callerOf(r).User)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, listOf[saved.Item]{Items: append([]saved.Item{}, items...), Total: len(items)})
}

func (s *Server) saveJSON(w http.ResponseWriter, r *http.Request) error {
	request, err := decodeLike[saveRequest](r, `{"kind": "ssh_key", "text": "ssh-ed25519 AAAA…"}`)
	if err != nil {
		return err
	}
	f, items, err := s.save(r, request)
	if err != nil {
		return err
	}
	if !f.Valid() {
		return f.Faults()[0]
	}
	return writeJSON(w, http.StatusCreated, listOf[saved.Item]{Items: items, Total: len(items)})
}

func (s *Server) removeSavedJSON(w http.ResponseWriter, r *http.Request) error {
	if err := s.Store.RemoveSaved(r.Context(), callerOf(r).actor, chi.URLParam(r, "saved")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
