package handlers

import (
	"net/http"

	"decort-console/internal/history"
	"decort-console/internal/views"
)

const capacityDays = 90

func (s *Server) capacity(w http.ResponseWriter, r *http.Request) error {
	now := s.Collector.Now()
	period := history.Period{From: history.DayOf(now.AddDate(0, 0, 1-capacityDays)).From, To: now}
	trends, err := s.Store.Trends(r.Context(), period.From)
	if err != nil {
		return err
	}
	places := []views.Place{}
	for _, trend := range trends {
		places = append(places, views.NewPlace(trend, period))
	}
	switch {
	case isAPI(r):
		return writeJSON(w, http.StatusOK, listOf[views.Place]{Items: places, Total: len(places)})
	case fragment(r) == laterFragment:
		c, err := s.collecting(r)
		if err != nil {
			return err
		}
		return render(w, r, http.StatusOK, views.CapacitySummary(places, c))
	}
	return s.historyPage(w, r, http.StatusOK, views.CapacityTab, views.Capacity(places))
}
