package handlers

import (
	"net/http"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	// A longer period is charted by month, and then no further back than chartedYears.
	chartedDays  = 93
	chartedYears = 5
)

// recentUsage is the part of another page. It is empty for one who may read no whole account.
func (s *Server) recentUsage(w http.ResponseWriter, r *http.Request, sc scope, period history.Period) error {
	charts, err := s.usageCharts(r, sc, period)
	if err != nil {
		return err
	}
	c, err := s.collecting(r)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.RecentUsage(charts, c, period.From))
}

// usageCharts has none if nothing was sampled.
func (s *Server) usageCharts(r *http.Request, sc scope, period history.Period) ([]display.Chart, error) {
	period = period.Until(s.Collector.Now())
	period = period.Within(history.Period{From: period.To.AddDate(-chartedYears, 0, 0), To: period.To})
	unit, layout := history.DayOf, time.DateOnly
	if period.Hours() > chartedDays*24 {
		unit, layout = history.MonthOf, "2006-01"
	}
	limits := s.limitsOf(r, sc)
	charts := []display.Chart{
		{Title: i18n.M("vCPUs"), Show: display.Count[float64], Limit: limits.CPU,
			Whole: "Reserved", Part: "Running"},
		{Title: i18n.M("Memory"), Show: display.GB[float64], Limit: limits.RAM / 1024,
			Whole: "Reserved", Part: "Running"},
		{Title: i18n.M("Disks"), Show: display.GB[float64], Limit: limits.DiskUsed,
			Whole: "Full size", Part: "Space used"},
	}
	measures := [][2]history.Measure{{history.CPUReserved, history.CPU}, {history.RAMReserved, history.RAM},
		{history.Disk, history.DiskUsed}}
	sampled := false
	for _, part := range period.Split(unit) {
		levels, err := s.meanLevels(r, sc, part)
		if err != nil {
			return nil, err
		}
		sampled = sampled || levels.Hours > 0
		for i, m := range measures {
			charts[i].Bars = append(charts[i].Bars, display.Bar{Label: part.From.Format(layout),
				Gap: levels.Hours == 0, Whole: levels.Of[m[0]], Part: levels.Of[m[1]]})
		}
	}
	if !sampled {
		return nil, nil
	}
	return charts, nil
}

// meanLevels is the scope's use in an hour, on average over the part of a period that was sampled.
func (s *Server) meanLevels(r *http.Request, sc scope, period history.Period) (mean history.Amounts, err error) {
	accounts := sc.accounts
	if accounts == nil {
		accounts = store.Accounts{history.Platform}
	}
	report, err := s.Store.Usage(r.Context(), period, accounts)
	for _, use := range report.Usage {
		if sc.group != 0 {
			use.Amounts = use.Groups[sc.group]
		}
		mean.Add(use.Amounts, 1/report.Hours)
	}
	return mean, err
}

// limitsOf gives today's quotas, added up. The one on disks is in DiskUsed. What cannot be read has no limit.
func (s *Server) limitsOf(r *http.Request, sc scope) decort.Limits {
	var all []*decort.Limits
	switch {
	case sc.group != 0:
		group, _ := s.client(r).Group(r.Context(), sc.group)
		all = append(all, group.Limits)
	case envOf(r).Mode == decort.Admin && sc.accounts != nil:
		account, _ := s.client(r).Account(r.Context(), sc.accounts[0])
		all = append(all, account.Limits)
	default:
		for _, account := range sc.readable {
			if sc.has(account.ID) {
				all = append(all, account.Limits)
			}
		}
	}
	sum := func(of func(decort.Limits) float64) (total float64) {
		for _, limits := range all {
			if limits == nil || of(*limits) < 0 {
				return decort.Unlimited
			}
			total += of(*limits)
		}
		return total
	}
	return decort.Limits{CPU: sum(func(l decort.Limits) float64 { return l.CPU }),
		RAM: sum(func(l decort.Limits) float64 { return l.RAM }), DiskUsed: sum(decort.Limits.Disk)}
}
