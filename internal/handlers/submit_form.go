package handlers

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// formPage shows an action's form. The query may fill in fields, as a row's button does.
func (s *Server) formPage(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	sub := newSubmission(r, kind, r.URL.Query())
	sub.key, sub.Suggest = rand.Text(), true
	sub.takeLater(ownPrefix)
	draft, err := s.draft(r, sub)
	if err != nil {
		return err
	}
	view := views.Form{Draft: draft, Quiet: true}
	view.Confirming = draft.Instant && draft.Err() == nil
	return s.showForm(w, r, http.StatusOK, sub, view)
}

// postForm serves every button of a form. Its "_op" says which was pressed.
func (s *Server) postForm(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	if err := parseForm(r); err != nil {
		return err
	}
	sub := newSubmission(r, kind, r.PostForm)
	sub.key, sub.typedName, sub.reason = sub.take("_key"), sub.take("_confirm"), sub.take("_reason")
	op, target, _ := strings.Cut(sub.take("_op"), ":")
	previewed, searched := sub.take("_plan"), sub.take("_q")
	sub.takeLater(ownPrefix)
	switch op {
	case "", "submit", "confirm":
		return s.submitForm(w, r, sub, op == "confirm", previewed)
	case "add":
		form.AddRow(sub.Input, target)
	case "remove":
		form.RemoveRow(sub.Input, target)
	}
	draft, err := s.draft(r, sub)
	if err != nil {
		return err
	}
	if op != "options" {
		return s.showForm(w, r, http.StatusOK, sub, views.Form{Draft: draft, Quiet: true, Confirming: op == "refresh" && previewed != "" && draft.Err() == nil})
	}
	field := draft.Form.Field(target)
	if field == nil || field.Search == nil {
		return errNoPage
	}
	options, more, err := field.Search(searched)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.PickerOptions(field.Name, options, more))
}

// submitForm makes a job only of a plan that is harmless, or that the person has just seen exactly as it is.
func (s *Server) submitForm(w http.ResponseWriter, r *http.Request, sub *submission, confirmed bool, previewed string) error {
	var view views.Form
	draft, j, err := s.draftOnce(r, sub)
	if errors.Is(err, store.ErrKeyReused) {
		view.Notice = i18n.M("This form has already been sent once, with other values. Confirm only if you want a second change.")
		sub.key, confirmed = rand.Text(), false
		draft, err = s.draft(r, sub)
	}
	if err != nil {
		return err
	}
	if j != nil {
		return s.queued(w, r, j)
	}
	if view.Draft = draft; draft.Err() != nil {
		return s.showForm(w, r, http.StatusUnprocessableEntity, sub, view)
	}

	view.Confirming = true
	if confirmed && previewed != draft.Plan.Digest() {
		view.Notice, confirmed = i18n.M("The resource has changed since the preview. These are the steps now."), false
	}
	if !confirmed && sub.timing.Valid() && (!draft.Plan.Harmless() || !sub.Later.IsZero() || !view.Notice.IsZero()) {
		return s.showForm(w, r, http.StatusOK, sub, view)
	}
	if fault, ok := errors.AsType[form.Fault](sub.checkConfirmation(draft.Plan)); ok {
		view.ConfirmFault = fault
		return s.showForm(w, r, http.StatusUnprocessableEntity, sub, view)
	}
	if j, err = s.Jobs.Submit(r.Context(), sub.forEngine(r, draft)); err != nil {
		return err
	}
	return s.queued(w, r, j)
}

func (s *Server) queued(w http.ResponseWriter, r *http.Request, j *job.Job) error {
	if fragment(r) != "" {
		return accepted(w, r, j)
	}
	traceOf(r).job = j.ID
	return s.redirect(w, r, envOf(r).JobPath(j.ID))
}

func (s *Server) showForm(w http.ResponseWriter, r *http.Request, status int, sub *submission, view views.Form) error {
	env, info := envOf(r), sub.kind.About()
	view.Ref, view.Key, view.Reason, view.TypedName = sub.ref(), sub.key, sub.reason, sub.typedName
	view.InPanel, view.Timing, view.Later = fragment(r) == panelFragment, sub.timing.Fields(), sub.Later
	if view.Behind = sub.Behind && len(view.Timing) == 1; view.Err() == nil {
		view.Curl = s.curlOf(r, sub, view.Draft)
	}
	frame := views.Frame{Title: i18n.M(view.Title), Section: info.Slug, Crumbs: []views.Crumb{env.KindCrumb(info)}}
	if sub.ID != "" {
		frame.Crumbs = append(frame.Crumbs, views.Crumb{Title: i18n.Raw(view.Plan.Subject), URL: env.RefURL(view.Ref)})
	}
	return s.page(w, r, status, frame, views.FormPage(view))
}
