package handlers

import (
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/sheet"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// recentDays is how far back a chart on another page goes.
const recentDays = 30

func declareUsage(f *form.Form, month, period *history.Period, by *string, now time.Time) {
	declareMonth(f, month, now)
	declarePeriod(f, period, now.Location())
	form.OneOf(f, by, "by", "By", form.Literal("account", "group")...).Optional()
}

// parseUsage gives a month unless a day or a moment is named. With only its start named, it ends now.
func (s *Server) parseUsage(r *http.Request) (period history.Period, byGroup bool, err error) {
	var month history.Period
	var by string
	f, now := form.New(r.URL.Query()), s.Collector.Now()
	declareUsage(f, &month, &period, &by, now)
	heed(r, "from", "to", "by")
	switch {
	case fragment(r) == laterFragment:
		period = history.Period{From: history.DayOf(now.AddDate(0, 0, 1-recentDays)).From, To: now}
	case period.From.IsZero() && period.To.IsZero():
		heed(r, "month")
		period = month
	case period.From.IsZero():
		period.From = history.MonthOf(period.To.Add(-time.Millisecond)).From
	case period.To.IsZero():
		period.To = slices.MaxFunc([]time.Time{now, period.From}, time.Time.Compare)
	}
	return period, by == "group" || r.URL.Query().Get("group") != "", paramFaults(f)
}

func (s *Server) usage(w http.ResponseWriter, r *http.Request) error {
	period, byGroup, err := s.parseUsage(r)
	if err != nil {
		return err
	}
	sc, err := s.scopeOf(r)
	if err != nil {
		return err
	}
	if fragment(r) == laterFragment {
		return s.recentUsage(w, r, sc, period)
	}
	report, err := s.Store.Usage(r.Context(), period, sc.accounts)
	if err != nil {
		return err
	}
	view := views.Usage{Coverage: s.coverageOf(period, report.Hours), Items: usageItems(sc, report, byGroup)}
	view.Total = len(view.Items)
	switch {
	case wantsFile(r):
		return s.sendSheetAudited(w, r, "usage-"+period.From.Format(time.DateOnly), usageSheet(r, view))
	case isAPI(r):
		return writeJSON(w, http.StatusOK, view)
	}
	return s.usagePage(w, r, sc, view, byGroup)
}

func (s *Server) coverageOf(period history.Period, sampled float64) views.Coverage {
	return views.Coverage{From: period.From, To: period.To, TimeZone: s.Collector.Zone.String(),
		Hours: period.Until(s.Collector.Now()).Hours(), HoursSampled: sampled}
}

func usageItems(sc scope, report store.Report, byGroup bool) []views.UsageItem {
	items, accountNames := []views.UsageItem{}, map[decort.ID]string{}
	for _, h := range sc.holders {
		if h.GroupID == 0 {
			accountNames[h.AccountID] = h.Name
		}
	}
	for _, h := range sc.holders {
		amounts := report.Usage[h.AccountID].Amounts
		if h.GroupID != 0 {
			amounts = report.Usage[h.AccountID].Groups[h.GroupID]
		}
		if amounts.Hours > 0 && (h.GroupID != 0) == byGroup && (sc.group == 0 || sc.group == h.GroupID) {
			items = append(items, views.NewUsageItem(h, accountNames[h.AccountID], amounts))
		}
	}
	return items
}

func (s *Server) usagePage(w http.ResponseWriter, r *http.Request, sc scope, view views.Usage, byGroup bool) error {
	p, err := parseListParams(r.URL.Query())
	if err != nil {
		return err
	}
	page := views.UsagePage{Usage: view, ByGroup: byGroup, Accounts: sc.accountOptions(), GroupName: sc.groupName()}
	page.Items, page.Pager = pageOf(view.Items, p)
	if page.Charts, err = s.usageCharts(r, sc, history.Period{From: view.From, To: view.To}); err != nil {
		return err
	}
	if len(views.PoolsIn(page.Items)) > 0 && callerOf(r).Unchecked == nil {
		ctx, cancel := context.WithTimeout(r.Context(), storedPagePatience)
		defer cancel()
		page.SEPs = s.client(r).KnownSEPs(ctx)
	}
	return s.historyPage(w, r, http.StatusOK, views.UsageTab, views.UsageReport(page))
}

// usageSheet has a column for each pool that any row has.
func usageSheet(r *http.Request, u views.Usage) [][]sheet.Cell {
	headings := sheetHeadings(r, "ID", "Name", "Account", "From", "To", "Hours passed", "Hours sampled")
	for _, m := range history.Measures {
		headings = append(headings, sheetHeadings(r, m.Title())...)
	}
	pools := views.PoolsIn(u.Items)
	for _, pool := range pools {
		headings = append(headings, sheet.Text(i18n.M("Disk GB-hours in %s", pool).In(envOf(r).Lang)))
	}
	rows := [][]sheet.Cell{headings}
	for _, item := range u.Items {
		row := []sheet.Cell{sheet.Number(float64(item.ID)), sheet.Text(item.Name), sheet.Text(item.AccountName),
			{At: u.From, Format: sheet.DayAndTime}, {At: u.To, Format: sheet.DayAndTime},
			roundedCell(u.Hours), roundedCell(item.Amounts.Hours)}
		for _, m := range history.Measures {
			row = append(row, roundedCell(item.Amounts.Of[m]))
		}
		for _, pool := range pools {
			row = append(row, roundedCell(item.Amounts.Pools[pool]))
		}
		rows = append(rows, row)
	}
	return rows
}

func roundedCell(amount float64) sheet.Cell { return sheet.Number(math.Round(amount*1e4) / 1e4) }
