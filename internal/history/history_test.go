package history

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestDaysMeetWhereMidnightIsSkipped(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	days := MonthOf(time.Date(2025, time.September, 15, 0, 0, 0, 0, zone)).Split(DayOf)
	if len(days) != 30 || days[5].Hours() != 24 || days[6].Hours() != 23 {
		t.Errorf("September has %d days, the 6th and 7th being %v", len(days), days[5:7])
	}
}

func TestAFallOfTheTrafficCounterIsAReset(t *testing.T) {
	for reading, want := range map[float64]float64{130: 30, 100: 0, 7: 7} {
		if got := (Holder{Traffic: reading}).TrafficSince(Holder{Traffic: 100}); got != want {
			t.Errorf("from 100 to %v: got %v, want %v", reading, got, want)
		}
	}
}

func TestAForecastGoesByTheRecentRate(t *testing.T) {
	trend := func(limit float64, used func(day int) float64) (all Trend) {
		for day := range 90 {
			all = append(all, Level{At: time.Unix(0, 0).AddDate(0, 0, day), Used: used(day), Limit: limit})
		}
		return all
	}
	for name, c := range map[string]struct {
		trend   Trend
		outlook Outlook
		days    int
	}{
		"growth that began lately": {trend(100, func(day int) float64 { return max(float64(day-49), 0) }), Filling, 60},
		"growth that has ended":    {trend(100, func(day int) float64 { return min(float64(day), 50) }), NotFilling, 0},
		"shrinking":                {trend(100, func(day int) float64 { return float64(95 - day) }), NotFilling, 0},
		"past its limit":           {trend(50, func(day int) float64 { return float64(day) }), Full, 0},
		"with no limit":            {trend(-1, func(day int) float64 { return float64(day) }), NoLimit, 0},
	} {
		if outlook, days := c.trend.Forecast(); outlook != c.outlook || days != c.days {
			t.Errorf("%s: got %s in %d days", name, outlook, days)
		}
	}
}
