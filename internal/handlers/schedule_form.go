package handlers

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"strconv"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/schedule"
	"decort-console/internal/scheduler"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file makes and edits schedules, from a page and from a script.

func newSchedule(r *http.Request) schedule.Schedule {
	return schedule.Schedule{Owner: callerOf(r).User, Mode: envOf(r).Mode}
}

// saveSchedule takes for an edit the revision that the person saw, if they say.
func (s *Server) saveSchedule(
	r *http.Request, was schedule.Schedule, d *scheduler.Draft, revision string,
) (schedule.Schedule, error) {
	switch {
	case revision != "" && revision != strconv.Itoa(was.Revision):
		return was, store.ErrEditedMeanwhile
	case was.ID == "":
		return s.Scheduler.Create(r.Context(), callerOf(r).actor, was.Mode, d)
	}
	return s.Scheduler.Edit(r.Context(), callerOf(r).actor, was, d)
}

func (s *Server) draftSchedule(r *http.Request, was schedule.Schedule, in scheduler.Input) (*scheduler.Draft, error) {
	if was.Owner != callerOf(r).User {
		return nil, errNotYourSchedule
	}
	return s.Scheduler.Draft(r.Context(), s.actorOf(r), was, in)
}

func (s *Server) createScheduleJSON(w http.ResponseWriter, r *http.Request) error {
	return s.editScheduleJSON(w, r, newSchedule(r))
}

func (s *Server) editScheduleJSON(w http.ResponseWriter, r *http.Request, was schedule.Schedule) error {
	input, err := jsonInput(r)
	if err != nil {
		return err
	}
	dryRun, err := isDryRun(r)
	if err != nil {
		return err
	}
	revision := input.Get("revision")
	input.Del("revision")
	if revision != "" && dryRun {
		ignoreInBody(r, "revision")
	}
	d, err := s.draftSchedule(r, was, scheduler.Input{Values: input, Key: r.Header.Get("Idempotency-Key")})
	if err != nil {
		return err
	}
	if d.Ready() {
		d.Form.RejectUnknown()
	}
	switch {
	case d.Forbidden:
		return refuse(http.StatusForbidden, "%s", d.Refusal)
	case !d.Form.Valid():
		return invalid(d.Form.Faults()...)
	case !d.Ready():
		return refuse(http.StatusUnprocessableEntity, "%s", d.Refusal)
	case dryRun:
		was.Definition, was.NextRun = d.Definition, d.Next(s.Scheduler.Now()).At
		return s.sendSchedule(w, r, http.StatusOK, was)
	}
	saved, err := s.saveSchedule(r, was, d, revision)
	if err != nil {
		return err
	}
	if was.ID != "" {
		return s.sendSchedule(w, r, http.StatusOK, saved)
	}
	w.Header().Set("Location", envOf(r).Base+"/api/v1"+envOf(r).SchedulePath(saved.ID))
	return s.sendSchedule(w, r, http.StatusCreated, saved)
}

func (s *Server) newScheduleForm(w http.ResponseWriter, r *http.Request) error {
	return s.editScheduleForm(w, r, newSchedule(r))
}

// editScheduleForm saves only the very definition whose summary the person has seen.
func (s *Server) editScheduleForm(w http.ResponseWriter, r *http.Request, was schedule.Schedule) error {
	if err := parseForm(r); err != nil {
		return err
	}
	input, status := r.Form, http.StatusOK
	take := func(name string) string { defer input.Del(name); return input.Get(name) }
	op, shown, seen := take("_op"), take("_shown"), form.ParseSeen(take("_seen"))
	view := views.ScheduleForm{ID: was.ID, Key: cmp.Or(take("_key"), rand.Text()),
		Revision: cmp.Or(take("_revision"), strconv.Itoa(was.Revision)), Quiet: op != "submit"}
	d, err := s.draftSchedule(r, was, scheduler.Input{Values: input, Seen: seen, Key: view.Key})
	if err != nil {
		return err
	}
	switch {
	case view.Quiet || r.Method != http.MethodPost:
	case !d.Ready():
		status = http.StatusUnprocessableEntity
	case shown != d.Digest() && view.Revision == strconv.Itoa(was.Revision): // else saveSchedule tells why it differs
		view.Notice = i18n.M("Read what it will do, and then save it.")
	default:
		saved, err := s.saveSchedule(r, was, d, view.Revision)
		if err == nil {
			return s.leadTo(w, r, envOf(r).SchedulePath(saved.ID))
		}
		refused := s.refusalFor(r, err)
		status, view.Notice = refused.status, refused.Message
		view.Key, view.Revision = rand.Text(), strconv.Itoa(was.Revision)
		view.Stale = errors.Is(err, store.ErrEditedMeanwhile)
	}
	return s.showScheduleForm(w, r, status, was, d, view)
}

// leadTo is redirect for a form that our script may have sent.
func (s *Server) leadTo(w http.ResponseWriter, r *http.Request, path string) error {
	if fragment(r) == "" {
		return s.redirect(w, r, path)
	}
	return writeJSON(w, http.StatusAccepted, struct {
		Page string `json:"page"`
	}{envOf(r).Base + path})
}

func (s *Server) showScheduleForm(
	w http.ResponseWriter, r *http.Request, status int,
	was schedule.Schedule, d *scheduler.Draft, view views.ScheduleForm,
) error {
	hasAccess, err := s.Scheduler.HasAccess(r.Context(), was.Owner)
	if err != nil {
		return err
	}
	view.Form, view.Definition, view.Title, view.Today = d.Form, d.Definition, d.Title, d.Today
	view.Refusal, view.Ready, view.HasAccess = d.Refusal, d.Ready(), hasAccess
	was.Definition = d.Definition
	for _, next := range d.Following(s.Scheduler.Now(), shownComing) {
		view.Coming = append(view.Coming, views.Coming{At: next.At, Title: s.actionTitle(was, next.Action)})
	}
	if kind, err := s.Kinds.Find(was.Mode, d.Kind); err == nil && was.ID == "" {
		view.ReadyMade = views.ReadyMadeFor(d.Kind, kind.BulkOffers(s.client(r)), d.Target())
	}
	return s.page(w, r, status, scheduleFrame(r, view.Heading()), views.ScheduleFormPage(view))
}
