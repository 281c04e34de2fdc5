package handlers

import (
	"net/http"
	"time"

	"decort-console/internal/collector"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/sheet"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	recentChanges   = 8
	exportedChanges = 100_000
	// resourcesInFilter is more than a path check has.
	resourcesInFilter = 100
)

func (s *Server) changeFilter(r *http.Request) (filter store.ChangeFilter, err error) {
	f := form.New(r.URL.Query())
	declareChangeFilter(f, &filter, s.Collector.Zone)
	heedFields(r, f)
	return filter, paramFaults(f)
}

func declareChangeFilter(f *form.Form, filter *store.ChangeFilter, zone *time.Location) {
	var period history.Period
	declarePeriod(f, &period, zone)
	f.Search(&filter.Text)
	f.Text(&filter.Person, "person", "Who").Optional()
	form.OneOf(f, &filter.Kind, "kind", "Kind", form.Literal(collector.Kinds...)...).Optional()
	f.Words(&filter.Resources, "resource", "Resource").Optional().
		Must(func(all []string) bool { return len(all) <= resourcesInFilter }, "Give at most %s.", resourcesInFilter)
	filter.From, filter.Before = period.From, period.To
}

func (s *Server) changes(w http.ResponseWriter, r *http.Request) error {
	filter, err := s.changeFilter(r)
	if err != nil {
		return err
	}
	sc, err := s.scopeOf(r)
	if err != nil {
		return err
	}
	filter.Accounts, filter.GroupID = sc.accounts, sc.group
	switch {
	case wantsFile(r):
		return s.exportChanges(w, r, filter)
	case fragment(r) == laterFragment:
		return s.recentChanges(w, r, filter)
	}
	p, err := pagedParams(r)
	if err != nil {
		return err
	}
	var list listOf[views.TimelineEntry]
	if list.Items, err = s.readChanges(r, filter, p.size, p.offset()); err != nil {
		return err
	}
	list.Total, err = p.total(r, len(list.Items), func(most int) (int, error) {
		return s.Store.CountChanges(r.Context(), filter, most)
	})
	switch {
	case err != nil:
		return err
	case isAPI(r):
		return writeJSON(w, http.StatusOK, list)
	}
	return s.historyPage(w, r, http.StatusOK, views.ChangesTab, views.Timeline(views.ChangesPage{Items: list.Items,
		Pager: p.countedPager(len(list.Items), list.Total), Accounts: sc.accountOptions(), GroupName: sc.groupName(),
		Kinds: collector.Kinds}))
}

// readChanges names a job only to those who may open it.
func (s *Server) readChanges(
	r *http.Request, filter store.ChangeFilter, limit, offset int,
) ([]views.TimelineEntry, error) {
	state, err := s.Store.History(r.Context())
	if err != nil {
		return nil, err
	}
	stored, err := s.Store.Changes(r.Context(), filter, limit, offset)
	shown, lang := []views.TimelineEntry{}, envOf(r).Lang
	for _, c := range stored {
		one := views.TimelineEntry{Kind: c.Kind, ID: c.ID, Name: c.Name, AccountID: c.AccountID, GroupID: c.GroupID,
			At: c.At.In(s.Collector.Zone), Changes: c.Differences, By: c.By, Source: c.Source,
			Simulated: c.At.Before(state.SimulatedUntil), What: c.Words().In(lang), Who: c.Author.Words().In(lang)}
		one.Text = i18n.M("%s: %s, %s", one.Name, one.What, one.Who).In(lang)
		if callerOf(r).Admin || c.By == callerOf(r).User {
			one.Job = c.JobID
		}
		shown = append(shown, one)
	}
	return shown, err
}

// recentChanges is the part of another page.
func (s *Server) recentChanges(w http.ResponseWriter, r *http.Request, filter store.ChangeFilter) error {
	changes, err := s.readChanges(r, filter, recentChanges, 0)
	if err != nil {
		return err
	}
	c, err := s.collecting(r)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.RecentChanges(changes, c))
}

// exportChanges gives each difference a row.
func (s *Server) exportChanges(w http.ResponseWriter, r *http.Request, filter store.ChangeFilter) error {
	total, err := s.Store.CountChanges(r.Context(), filter, exportedChanges+1)
	if err != nil {
		return err
	}
	if total > exportedChanges {
		return refuse(http.StatusUnprocessableEntity, "That is more than %s changes. Choose a shorter period.",
			exportedChanges)
	}
	changes, err := s.readChanges(r, filter, exportedChanges, 0)
	if err != nil {
		return err
	}
	rows := [][]sheet.Cell{
		sheetHeadings(r, "When", "Kind", "ID", "Name", "Field", "Before", "After", "Who", "Made in", "Job",
			"Account", "Resource group", "Details")}
	for _, c := range changes {
		for _, d := range c.Changes {
			rows = append(rows, []sheet.Cell{{At: c.At, Format: sheet.DayAndTime}, sheet.Text(c.Kind),
				sheet.Number(float64(c.ID)), sheet.Text(c.Name), sheet.Text(d.Field), sheet.Text(d.Before),
				sheet.Text(d.After), sheet.Text(c.By), sheet.Text(string(c.Source)), sheet.Text(c.Job),
				sheet.Number(float64(c.AccountID)), sheet.Number(float64(c.GroupID)), sheet.Text(c.Text)})
		}
	}
	return s.sendSheetAudited(w, r, "changes", rows)
}
