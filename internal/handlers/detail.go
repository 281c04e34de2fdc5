package handlers

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"decort-console/internal/collector"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	recentJobs = 5
	// jobsSearchedForDeferred is how far back a page looks for a change that waits for the next start.
	jobsSearchedForDeferred = 20
)

// idOf is the resource ID in the URL. chi leaves it escaped when the path has an unusual escape.
func idOf(r *http.Request) string {
	id := chi.URLParam(r, "id")
	if plain, err := url.PathUnescape(id); err == nil && r.URL.RawPath != "" {
		return plain
	}
	return id
}

func (s *Server) detailPage(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	client, info := s.client(r).Remembering(), kind.About()
	head, err := kind.Head(r.Context(), client, idOf(r))
	if err != nil {
		return err
	}
	frame := views.Frame{Title: i18n.Raw(head.Name), Section: info.Slug,
		Crumbs: []views.Crumb{envOf(r).KindCrumb(info)}}
	return s.pageInTwoParts(w, r, frame, views.DetailHead(head, s.outsideLink(head)),
		func() (templ.Component, error) { return s.wholeDetail(r, client, kind) })
}

func (s *Server) wholeDetail(r *http.Request, client *decort.Client, kind resource.AnyKind) (templ.Component, error) {
	detail, err := kind.Detail(r.Context(), client, idOf(r), r.URL.Query().Get("tab"))
	if err != nil {
		return nil, err
	}
	detail.Blocks = s.Kinds.LoadRelated(r.Context(), client, detail.Blocks, display.OnPages)
	activity, err := s.activityOn(r, detail.Ref, recentJobs)
	if err != nil {
		return nil, err
	}
	deferred, err := s.deferredChanges(r, kind, detail)
	if err != nil {
		return nil, err
	}
	view := views.Detail{Detail: detail, Activity: activity, Deferred: deferred, Outside: s.outsideLink(detail.Head),
		ReadyMade: s.readyMadeOn(r, detail.Ref), HasUsers: s.Users.Has(detail.Record)}
	view.HasHistory = slices.Contains(collector.Kinds, detail.Ref.Kind) && s.hasHistory(r)
	s.addProtection(r, client, kind, &view)
	return views.DetailPage(view), nil
}

// outsideLink is zero unless the operator has set one for the kind.
func (s *Server) outsideLink(head resource.Head) display.Value {
	if s.Graphs.Template == "" || s.Graphs.Kind != head.Ref.Kind {
		return display.Value{}
	}
	return display.Value{Text: i18n.M(s.Graphs.Title), URL: s.Graphs.URLFor(head)}
}

// usedBy is the part of a detail page that follows the rest. With no script, it is a page of its own.
func (s *Server) usedBy(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	client, info := s.client(r).Remembering(), kind.About()
	item, err := kind.Get(r.Context(), client, idOf(r))
	if err != nil {
		return err
	}
	block := s.Users.Load(r.Context(), client, item.Record)
	if fragment(r) != "" {
		return render(w, r, http.StatusOK, views.UsedBy(item.Row.Ref, block))
	}
	name := item.Record.Identity().Name
	frame := views.Frame{Title: i18n.M(block.Title), Section: info.Slug,
		Crumbs: []views.Crumb{envOf(r).KindCrumb(info), {Title: i18n.Raw(name), URL: envOf(r).RefURL(item.Row.Ref)}}}
	return s.page(w, r, http.StatusOK, frame, views.UsedByPage(name, item.Row.Ref, block))
}

// deferredChanges finds what anybody's jobs have saved for the resource's next start. A platform may show the former
// value until then, or the saved one at once. In that case only its record of starts tells that the change still waits.
func (s *Server) deferredChanges(
	r *http.Request, kind resource.AnyKind, detail resource.Detail,
) (waiting views.Deferred, err error) {
	jobs, err := s.Store.Jobs(r.Context(), store.JobFilter{Kind: detail.Ref.Kind, ResourceID: detail.Ref.ID},
		jobsSearchedForDeferred, 0)
	client := s.client(r).Remembering()
	for _, d := range job.DeferredChanges(jobs) {
		shows := func(value i18n.Message) bool {
			return slices.ContainsFunc(detail.Facts, func(f display.Fact) bool {
				return f.Label == d.Label && f.Value.Message().Error() == value.Error()
			})
		}
		if shows(d.Before) || shows(d.After) && kind.NotStartedSince(r.Context(), client, detail.Ref.ID, d.SentAt) {
			waiting.Changes = append(waiting.Changes, d.Change)
			waiting.TakeBack = cmp.Or(waiting.TakeBack, d.TakeBack)
		}
	}
	return waiting, err
}

func (s *Server) itemJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	item, err := kind.Get(r.Context(), s.client(r), idOf(r))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, item.Record)
}

// menu is a row's actions. It is fetched when it is opened, so that a list stays light and the menu is current.
func (s *Server) menu(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	offers, err := s.menuOffers(r, kind)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.MenuItems(display.Ref{Kind: kind.About().Slug, ID: idOf(r)}, offers))
}
