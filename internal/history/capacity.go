package history

import (
	"math"
	"time"
)

const (
	// The recent rate is that of the last rateDays, of which at least LeastDays must have been sampled.
	rateDays  = 30
	LeastDays = 7
	// SoonDays is how near its end a place asks for attention.
	SoonDays = 30
	// horizonDays is as far as a forecast goes.
	horizonDays = 3 * 365
)

// A Level is how full a grid's memory or a storage pool is, in GB. It is stored as JSON, which must stay readable.
type Level struct {
	At time.Time `json:"at"`
	// Kind and ID are those of the grid or the SEP. Pool is empty for all of it.
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	Pool string `json:"pool,omitempty"`

	Used float64 `json:"used"`
	// Limit is negative if none is known.
	Limit float64 `json:"limit"`
	// LargestNode is set for a grid. Spare is what would be free with its VMs on the other nodes, and may be negative.
	LargestNode string  `json:"largestNode,omitempty"`
	Spare       float64 `json:"spare,omitempty"`
}

// Place tells one grid or pool from another.
func (l Level) Place() string { return l.Kind + "/" + l.ID + "/" + l.Pool }

// Title is its name with its pool's.
func (l Level) Title() string {
	if l.Pool == "" {
		return l.Name
	}
	return l.Name + " / " + l.Pool
}

// A Trend is one place's last Level of each day, oldest first. It is never empty.
type Trend []Level

// Latest is its last Level.
func (t Trend) Latest() Level { return t[len(t)-1] }

// An Outlook is what a forecast can say.
type Outlook string

// The outlooks.
const (
	Full          Outlook = "full"
	Filling       Outlook = "filling"
	NotFilling    Outlook = "not_filling"
	NoLimit       Outlook = "no_limit"
	TooFewSamples Outlook = "too_little_data"
)

// Forecast gives, for a place that is Filling, the days until it is full at the recent rate.
func (t Trend) Forecast() (outlook Outlook, days int) {
	latest := t.Latest()
	for t[0].At.Before(latest.At.AddDate(0, 0, -rateDays)) {
		t = t[1:]
	}
	switch {
	case latest.Limit < 0:
		return NoLimit, 0
	case latest.Used >= latest.Limit:
		return Full, 0
	case len(t) < LeastDays:
		return TooFewSamples, 0
	}
	room, rate := latest.Limit-latest.Used, t.dailyRate()
	if rate*horizonDays < room {
		return NotFilling, 0
	}
	return Filling, max(int(math.Round(room/rate)), 1)
}

// dailyRate is the slope of the line of least squares.
func (t Trend) dailyRate() float64 {
	var sumX, sumY, sumXY, sumXX float64
	for _, level := range t {
		day := level.At.Sub(t[0].At).Hours() / 24
		sumX += day
		sumY += level.Used
		sumXY += day * level.Used
		sumXX += day * day
	}
	n := float64(len(t))
	return (n*sumXY - sumX*sumY) / (n*sumXX - sumX*sumX)
}
