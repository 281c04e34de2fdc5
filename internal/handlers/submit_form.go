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
	"decort-console/internal/submit"
	"decort-console/internal/views"
)

// formPage shows an action's form.
// The query may fill in fields, as a row's button does, or name a job or a resource that does.
func (s *Server) formPage(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	sub := newSubmission(r, kind, r.URL.Query())
	sub.Key, sub.Suggest = rand.Text(), true
	sub.takeLater(ownPrefix)
	view := views.Form{Quiet: true}
	var err error
	if jobID := sub.take(views.FromJobParam); jobID != "" {
		if view.Notice, err = s.fillFromJob(r, sub, jobID); err != nil {
			return err
		}
	}
	if id := sub.take(resource.SimilarParam); id != "" {
		if view.Notice, err = s.fillFromResource(r, sub, id); err != nil {
			return err
		}
	}
	p, err := s.preview(r, sub)
	if err != nil {
		return err
	}
	if len(p.Form.Fields()) == 0 { // so nothing could have been filled in
		view.Notice = i18n.Message{}
	}
	view.Confirming = len(p.Form.Fields()) == 0 && p.Err() == nil
	return s.showForm(w, r, http.StatusOK, sub, p, view)
}

func (s *Server) postForm(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	if err := parseForm(r); err != nil {
		return err
	}
	return s.pressButton(w, r, newSubmission(r, kind, r.PostForm))
}

// pressButton serves every button of a form. Its "_op" says which was pressed.
func (s *Server) pressButton(w http.ResponseWriter, r *http.Request, sub *submission) error {
	sub.Key, sub.TypedName, sub.Reason = sub.take("_key"), sub.take("_confirm"), sub.take("_reason")
	sub.Seen, sub.MustBeShown = form.ParseSeen(sub.take("_seen")), true
	op, target, _ := strings.Cut(sub.take("_op"), ":")
	shown, searched := sub.take("_plan"), sub.take("_q")
	sub.takeLater(ownPrefix)
	notice := s.unsealInput(r, sub)
	var err error
	switch op {
	case "confirm":
		if target == "later" && !sub.ForLater { // the box was unticked, and the button has yet to say so
			op = "refresh"
			break
		}
		sub.Shown = shown
		return s.submitForm(w, r, sub)
	case "accept":
		sub.Shown, sub.shownBeside = target, true
		return s.submitForm(w, r, sub)
	case "", "submit":
		return s.submitForm(w, r, sub)
	case "options":
		return s.pickerOptions(w, r, sub, target, searched)
	case "add":
		form.AddRow(sub.Input, target)
	case "remove":
		form.RemoveRow(sub.Input, target)
	case "fill":
		form.Fill(sub.Input, sub.Seen, target)
	case "save":
		notice, err = s.saveField(r, sub, target)
	case "cancel-job":
		err = s.cancelIfUnsent(r, target)
	}
	if err != nil {
		return err
	}
	p, err := s.preview(r, sub)
	if err != nil {
		return err
	}
	stays := op == "refresh" || op == "cancel-job"
	return s.showForm(w, r, http.StatusOK, sub, p,
		views.Form{Quiet: true, Notice: notice, Confirming: stays && shown != "" && p.Err() == nil})
}

func (s *Server) pickerOptions(w http.ResponseWriter, r *http.Request, sub *submission, name, searched string) error {
	p, err := s.preview(r, sub)
	if err != nil {
		return err
	}
	field := p.Form.Field(name)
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
func (s *Server) submitForm(w http.ResponseWriter, r *http.Request, sub *submission) error {
	j, p, err := s.submit(r, sub)
	status, view := http.StatusOK, views.Form{}
	fault, isFault := errors.AsType[form.Fault](err)
	switch {
	case err == nil:
		return s.queued(w, r, j)
	case errors.Is(err, store.ErrKeyReused):
		view.Notice = i18n.M(
			"This form has already been sent once, with other values. Confirm only if you want a second change.")
		sub.Key = rand.Text()
		if p, err = s.preview(r, sub); err != nil {
			return err
		}
	case errors.Is(err, submit.ErrOutdated) && sub.shownBeside: // most likely the input was ahead of its summary
	case errors.Is(err, submit.ErrOutdated):
		view.Notice = i18n.M("The resource has changed since the preview. These are the steps now.")
	case isFault && p != nil:
		status, view.ConfirmFault = http.StatusUnprocessableEntity, fault
	case !errors.Is(err, submit.ErrInvalid) && !errors.Is(err, submit.ErrNotShown):
		return err
	}
	if p.Forbidden {
		status = http.StatusForbidden
	} else if p.Err() != nil || !sub.timing.Valid() {
		status = http.StatusUnprocessableEntity
	}
	view.Confirming = p.Err() == nil
	return s.showForm(w, r, status, sub, p, view)
}

func (s *Server) queued(w http.ResponseWriter, r *http.Request, j *job.Job) error {
	if fragment(r) != "" {
		return accepted(w, r, j)
	}
	traceOf(r).job = j.ID
	return s.redirect(w, r, envOf(r).JobPath(j.ID))
}

func (s *Server) showForm(
	w http.ResponseWriter, r *http.Request, status int, sub *submission, p *submit.Preview, view views.Form,
) error {
	env, info := envOf(r), sub.kind.About()
	view.Draft, view.Ahead, view.Reverted = p.Draft, jobsAhead(r, p.Ahead), sub.reverted
	view.Estimate = s.estimateOf(r, p.Growth)
	view.Ref, view.Key, view.Reason, view.TypedName = sub.ref(), sub.Key, sub.Reason, sub.TypedName
	view.Sealed = s.sealInput(r, sub, p.Form)
	view.InPanel, view.Timing, view.ForLater = fragment(r) == panelFragment, sub.timing.Fields(), sub.ForLater
	if view.Err() == nil {
		view.Curl = s.curlOf(r, sub, view.Draft)
	}
	frame := views.Frame{Title: i18n.M(view.Title), Section: info.Slug, Crumbs: []views.Crumb{env.KindCrumb(info)}}
	if sub.ID != "" {
		frame.Crumbs = append(frame.Crumbs, views.Crumb{Title: i18n.Raw(view.Plan.Subject), URL: env.RefURL(view.Ref)})
	}
	return s.page(w, r, status, frame, views.FormPage(view))
}

// jobsAhead describes the jobs that a request would wait for, as far as the caller may see them.
func jobsAhead(r *http.Request, ahead []*job.Job) []views.Blocker {
	var shown []views.Blocker
	for _, j := range ahead {
		blocker := blockerOf(r, j)
		blocker.Cancellable = blocker.ID != "" && !j.SentAnything() && mayDecide(j, answerOf(r, job.Cancel))
		shown = append(shown, blocker)
	}
	return shown
}
