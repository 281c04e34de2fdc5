package handlers

import (
	"net/http"
	"net/url"
	"slices"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file shows whoever may read a resource what anybody has done to it, and has scheduled for it.

const shownActivity = 100

// activityOn is for a resource that the caller has just read. Of others' jobs it tells only who, what, when and how
// they ended.
func (s *Server) activityOn(r *http.Request, ref display.Ref, most int) (views.Activity, error) {
	activity := views.Activity{Jobs: []views.Job{}, Schedules: []views.ScheduleSummary{}}
	jobs, err := s.Store.JobsTouching(r.Context(), ref.Kind, ref.ID, most)
	if err != nil {
		return activity, err
	}
	for _, j := range jobs {
		shown := jobOf(r, j)
		if !callerOf(r).maySee(j) {
			shown = shown.Outline()
			if j.Kind != ref.Kind || j.ResourceID != ref.ID {
				shown.Subject = "" // which the caller may have no right to read
			}
		}
		activity.Jobs = append(activity.Jobs, shown)
	}
	schedules, err := s.Store.Schedules(r.Context(), store.ScheduleFilter{Covering: plan.Resource(ref.Kind, ref.ID)})
	for _, one := range schedules {
		activity.Schedules = append(activity.Schedules, s.summaryOf(r, one))
	}
	return activity, err
}

func (s *Server) activity(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	item, err := kind.Get(r.Context(), s.client(r), idOf(r))
	if err != nil {
		return err
	}
	activity, err := s.activityOn(r, item.Row.Ref, shownActivity)
	if err != nil {
		return err
	}
	if isAPI(r) {
		return writeJSON(w, http.StatusOK, activity)
	}
	info, name := kind.About(), item.Record.Identity().Name
	frame := views.Frame{Title: i18n.M("Jobs"), Section: info.Slug,
		Crumbs: []views.Crumb{envOf(r).KindCrumb(info), {Title: i18n.Raw(name), URL: envOf(r).RefURL(item.Row.Ref)}}}
	return s.page(w, r, http.StatusOK, frame, views.ActivityPage(name, activity))
}

// readyMadeOn offers schedules for a resource or, if it has no such action, for the first kind that can be chosen by
// it.
func (s *Server) readyMadeOn(r *http.Request, ref display.Ref) []views.ReadyMade {
	if envOf(r).OnlyReads {
		return nil
	}
	var within []views.ReadyMade
	for _, kind := range s.Kinds.In(envOf(r).Mode) {
		info, offers := kind.About(), kind.BulkOffers(s.client(r))
		if info.Slug == ref.Kind && len(offers) > 0 {
			return views.ReadyMadeFor(info.Slug, offers, url.Values{"ids": {ref.ID}})
		}
		i := slices.IndexFunc(info.Filters, func(f resource.Filter) bool {
			return f.Kind == ref.Kind && f.Keep != nil && f.Modes.Has(envOf(r).Mode)
		})
		if i >= 0 && within == nil {
			within = views.ReadyMadeFor(info.Slug, offers, url.Values{"match": {info.Filters[i].Name + "=" + ref.ID}})
		}
	}
	return within
}
