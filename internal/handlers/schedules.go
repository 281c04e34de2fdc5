package handlers

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	shownComing = 5
	shownRuns   = 50
)

func (s *Server) scheduleRoutes(r chi.Router, mode string) {
	pages, api := mode+"/"+views.SchedulesSection, "/api/v1"+mode+"/"+views.SchedulesSection
	r.Get(pages, s.handle(s.schedulesPage))
	r.Get(pages+"/new", s.handle(s.newScheduleForm))
	r.Post(pages+"/new", s.handle(s.newScheduleForm))
	r.Get(pages+"/{schedule}", s.withSchedule(s.schedulePage))
	r.Get(pages+"/{schedule}/edit", s.withSchedule(s.editScheduleForm))
	r.Post(pages+"/{schedule}/edit", s.withSchedule(s.editScheduleForm))
	r.Get(pages+"/{schedule}/{command}", s.withSchedule(s.confirmCommand))
	r.Post(pages+"/{schedule}/{command}", s.withSchedule(s.commandSchedule))
	r.Get(api, s.handle(s.schedulesJSON))
	r.Post(api, s.handle(s.createScheduleJSON))
	r.Get(api+"/{schedule}", s.withSchedule(s.scheduleJSON))
	r.Post(api+"/{schedule}/edit", s.withSchedule(s.editScheduleJSON))
	r.Post(api+"/{schedule}/{command}", s.withSchedule(s.commandSchedule))
}

// mayOpen is true for its owner, and for the platform's administrators.
func (c caller) mayOpen(one schedule.Schedule) bool { return c.Admin || one.Owner == c.User }

// withSchedule answers for another user's schedule exactly as for one that does not exist.
func (s *Server) withSchedule(h func(http.ResponseWriter, *http.Request, schedule.Schedule) error) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		one, err := s.Store.Schedule(r.Context(), chi.URLParam(r, "schedule"))
		if err != nil {
			return err
		}
		if !callerOf(r).mayOpen(one) {
			return errNoPage
		}
		return h(w, r, one)
	})
}

var errNotYourSchedule = refuse(http.StatusForbidden, "A schedule acts as its owner, so only they can do that.")

// summaryOf has no ID for one who may not open it.
func (s *Server) summaryOf(r *http.Request, one schedule.Schedule) views.ScheduleSummary {
	lang := envOf(r).Lang
	summary := views.ScheduleSummary{Name: one.Name, Owner: one.Owner, Mode: one.Mode, Kind: one.Kind,
		Action: one.Action,
		Title:  s.actionTitle(one, one.Action).In(lang), When: views.WhenItRuns(one.Definition).
			In(lang), Paused: one.Paused,
		NextRuns: []time.Time{}}
	for _, next := range one.Coming(shownComing) {
		summary.NextRuns = append(summary.NextRuns, next.At)
	}
	if callerOf(r).mayOpen(one) {
		summary.ID = one.ID
	}
	return summary
}

func (s *Server) actionTitle(one schedule.Schedule, action string) i18n.Message {
	if kind, err := s.Kinds.Find(one.Mode, one.Kind); err == nil {
		for _, offer := range kind.BulkOffers(s.Controller.Client(one.Mode, decort.Token{})) {
			if offer.Slug == action {
				return i18n.M(offer.Title)
			}
		}
	}
	return i18n.Raw(action)
}

func (s *Server) scheduleOf(r *http.Request, one schedule.Schedule, runs int) (views.Schedule, error) {
	view := views.Schedule{ScheduleSummary: s.summaryOf(r, one), IDs: one.IDs, Input: map[string]string{},
		Cron:      one.Cron,
		StartCron: one.StartCron, TimeZone: one.Zone, Keep: one.Keep, Ceiling: one.Ceiling, SkipNext: one.SkipNext,
		Revision: one.Revision, Runs: []views.Run{}, Wording: one.Wording}
	var err error
	if view.HasAccess, err = s.Scheduler.HasAccess(r.Context(), one.Owner); err != nil {
		return view, err
	}
	if len(one.IDs) == 0 {
		view.Match = &one.Match
	}
	for name, values := range one.Input {
		view.Input[name] = strings.TrimSpace(strings.Join(values, "\n"))
	}
	for _, next := range one.Coming(shownComing) {
		view.Coming = append(view.Coming, views.Coming{At: next.At, Title: s.actionTitle(one, next.Action)})
	}
	history, err := s.Store.Runs(r.Context(), one.ID, runs)
	for _, run := range history {
		shown := views.Run{At: run.At.In(one.Location()), Action: run.Action, Title: s.actionTitle(one, run.Action),
			Outcome: run.Outcome,
			Note:    run.Note.In(envOf(r).Lang), JobID: run.JobID, ByHand: run.ByHand}
		if run.JobID != "" {
			if j, err := s.Store.Job(r.Context(), run.JobID); err == nil { // it may be past its keeping
				shown.JobState = string(j.State)
			}
		}
		view.Runs = append(view.Runs, shown)
	}
	return view, err
}

// readSchedules lists the caller's own of this mode or, in admin mode, everybody's. Each has its last run.
func (s *Server) readSchedules(r *http.Request) (list listOf[views.Schedule], pager views.Pager, err error) {
	filter := store.ScheduleFilter{Owner: callerOf(r).User, Mode: decort.User}
	if envOf(r).Mode == decort.Admin {
		filter = store.ScheduleFilter{}
	}
	p, err := pagedParams(r, "q")
	if err != nil {
		return list, pager, err
	}
	all, err := s.Store.Schedules(r.Context(), filter)
	all = slices.DeleteFunc(all, func(one schedule.Schedule) bool {
		return !strings.Contains(strings.ToLower(one.Name), strings.ToLower(p.text))
	})
	list = listOf[views.Schedule]{Items: []views.Schedule{}, Total: len(all)}
	shown, pager := pageOf(all, p)
	for _, one := range shown {
		view, err := s.scheduleOf(r, one, 1)
		if err != nil {
			return list, pager, err
		}
		list.Items = append(list.Items, view)
	}
	return list, pager, err
}

func (s *Server) schedulesJSON(w http.ResponseWriter, r *http.Request) error {
	list, _, err := s.readSchedules(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, list)
}

func (s *Server) schedulesPage(w http.ResponseWriter, r *http.Request) error {
	list, pager, err := s.readSchedules(r)
	if err != nil {
		return err
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Schedules"), Section: views.SchedulesSection},
		views.SchedulesPage(list.Items, pager))
}

func (s *Server) scheduleJSON(w http.ResponseWriter, r *http.Request, one schedule.Schedule) error {
	return s.sendSchedule(w, r, http.StatusOK, one)
}

func (s *Server) sendSchedule(w http.ResponseWriter, r *http.Request, status int, one schedule.Schedule) error {
	view, err := s.scheduleOf(r, one, shownRuns)
	if err != nil {
		return err
	}
	return writeJSON(w, status, view)
}

func scheduleFrame(r *http.Request, title i18n.Message) views.Frame {
	return views.Frame{Title: title, Section: views.SchedulesSection,
		Crumbs: []views.Crumb{{Title: i18n.M("Schedules"), URL: envOf(r).Base + envOf(r).SchedulePath("")}}}
}

func (s *Server) schedulePage(w http.ResponseWriter, r *http.Request, one schedule.Schedule) error {
	view, err := s.scheduleOf(r, one, shownRuns)
	if err != nil {
		return err
	}
	return s.page(w, r, http.StatusOK, scheduleFrame(r, i18n.Raw(one.Name)), views.SchedulePage(view))
}
