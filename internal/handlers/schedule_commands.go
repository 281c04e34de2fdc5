package handlers

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/i18n"
	"decort-console/internal/schedule"
	"decort-console/internal/scheduler"
	"decort-console/internal/submit"
	"decort-console/internal/views"
)

// This file runs, pauses, skips and deletes schedules, from a page and from a script.

// runByHand reports whether a command makes a run, and which.
func runByHand(one schedule.Schedule, command string) (scheduler.RunByHand, bool) {
	start := command == schedule.Start && one.StartCron != ""
	return scheduler.RunByHand{Start: start}, start || command == "run"
}

// confirmCommand is the page that comes before a run by hand, or a delete.
func (s *Server) confirmCommand(w http.ResponseWriter, r *http.Request, one schedule.Schedule) error {
	return s.askAboutCommand(w, r, http.StatusOK, one, i18n.Message{})
}

func (s *Server) askAboutCommand(
	w http.ResponseWriter, r *http.Request, status int, one schedule.Schedule, notice i18n.Message,
) error {
	q := views.ScheduleQuestion{Schedule: s.summaryOf(r, one), Command: chi.URLParam(r, "command"), Key: rand.Text(),
		StartsAgain: one.StartCron != "", Notice: notice, At: s.Scheduler.Now()}
	switch run, runs := runByHand(one, q.Command); {
	case q.Command == "delete":
	case !runs:
		return s.redirect(w, r, envOf(r).SchedulePath(one.ID))
	case one.Owner != callerOf(r).User:
		return errNotYourSchedule
	default:
		hasAccess, err := s.Scheduler.HasAccess(r.Context(), one.Owner)
		if err != nil {
			return err
		}
		run.ShownAt, q.LacksAccess = q.At, !hasAccess
		if q.Plan, q.Refusal, err = s.Scheduler.PreviewNow(r.Context(), s.actorOf(r), one, run); err != nil {
			return err
		}
	}
	return s.page(w, r, status, scheduleFrame(r, i18n.Raw(one.Name)), views.ScheduleQuestionPage(q))
}

// commandSchedule lets an administrator stop another's schedule, but never make it act.
func (s *Server) commandSchedule(w http.ResponseWriter, r *http.Request, one schedule.Schedule) (err error) {
	ctx, by, command := r.Context(), callerOf(r).actor, chi.URLParam(r, "command")
	if r.URL.Query().Has("dry_run") {
		return errNoPreview
	}
	run, runs := runByHand(one, command)
	if one.Owner != by.User && (runs || command == "resume") {
		return errNotYourSchedule
	}
	if runs {
		return s.runSchedule(w, r, one, run)
	}
	switch command {
	case "delete":
		return s.deleteSchedule(w, r, one)
	case "pause":
		err = s.Store.PauseSchedule(ctx, by, one)
	case "resume":
		err = s.Store.ResumeSchedule(ctx, by, one, one.Next(s.Scheduler.Now()).At)
	case "skip":
		err = s.skipNextRun(r, one)
	default:
		return errNoPage
	}
	if err == nil {
		one, err = s.Store.Schedule(ctx, one.ID)
	}
	switch {
	case err != nil:
		return err
	case isAPI(r):
		return s.scheduleJSON(w, r, one)
	}
	return s.redirect(w, r, envOf(r).SchedulePath(one.ID))
}

// skipNextRun refuses a page that showed an earlier run as the next.
func (s *Server) skipNextRun(r *http.Request, one schedule.Schedule) error {
	if one.Paused {
		return refuse(http.StatusConflict, "It is paused, so it has no next run to skip.")
	}
	if shown := r.PostFormValue("at"); shown != "" && shown != strconv.FormatInt(one.NextRun.Unix(), 10) {
		return refuse(http.StatusConflict, "That run is no longer the next one.")
	}
	return s.Store.SkipNextRun(r.Context(), callerOf(r).actor, one)
}

// runSchedule holds a page's run to the plan that it showed.
func (s *Server) runSchedule(
	w http.ResponseWriter, r *http.Request, one schedule.Schedule, run scheduler.RunByHand,
) error {
	run.Key = cmp.Or(r.Header.Get("Idempotency-Key"), r.PostFormValue("_key"))
	if !isAPI(r) {
		if run.Shown = r.PostFormValue("_plan"); run.Shown == "" {
			return s.confirmCommand(w, r, one)
		}
		run.ShownAt, _ = time.Parse(time.RFC3339, r.PostFormValue("_at")) // without it, the plan is held to the present
	}
	j, err := s.Scheduler.RunNow(r.Context(), callerOf(r).actor, one.ID, run)
	switch {
	case errors.Is(err, submit.ErrOutdated):
		return s.askAboutCommand(w, r, http.StatusConflict, one,
			i18n.M("Nothing was sent, as it would no longer do what was shown. This is what it would do now."))
	case err != nil:
		return err
	case isAPI(r):
		return accepted(w, r, j)
	}
	return s.redirect(w, r, envOf(r).JobPath(j.ID))
}

func (s *Server) deleteSchedule(w http.ResponseWriter, r *http.Request, one schedule.Schedule) error {
	if err := s.Store.DeleteSchedule(r.Context(), callerOf(r).actor, one); err != nil {
		return err
	}
	if isAPI(r) {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return s.redirect(w, r, envOf(r).SchedulePath(""))
}
