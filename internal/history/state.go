package history

import (
	"time"

	"decort-console/internal/i18n"
)

// State is what one pass of the collector leaves for the next. It is stored as JSON, which must stay readable.
type State struct {
	// Owner is the admin whose standing access it reads with. It is empty while collecting is off.
	Owner string `json:"-"`
	// Since is when it first collected. What lies before SimulatedUntil was made up for the demo.
	Since          time.Time `json:"since,omitzero"`
	SimulatedUntil time.Time `json:"simulatedUntil,omitzero"`
	// SampledAt is zero unless the last pass sampled use.
	SampledAt time.Time    `json:"sampledAt,omitzero"`
	EndedAt   time.Time    `json:"endedAt,omitzero"`
	Problem   i18n.Message `json:"problem,omitzero"`
	// ListedAt is, for each kind, when the last whole reading of its list began.
	ListedAt map[string]time.Time `json:"listedAt,omitempty"`
	// NextRules is the place, in the list of private networks, of the next whose turn it is to have its rules read.
	NextRules int `json:"nextRules,omitempty"`
	// Alarms name the thresholds that were passed at the last look, for capacity and for quotas.
	CapacityAlarms []string `json:"capacityAlarms,omitempty"`
	QuotaAlarms    []string `json:"quotaAlarms,omitempty"`
}

// leastGrace is how late any pass may be, however short the interval.
const leastGrace = 2 * time.Second

// SampledBy is the time that a sample stands for: that since the last one, unless a whole pass was missed in between.
func (s State) SampledBy(at time.Time, every time.Duration) (sampled Period, ok bool) {
	due := s.SampledAt.Add(every)
	if s.EndedAt.After(due) {
		due = s.EndedAt
	}
	sampled = Period{s.SampledAt.In(at.Location()), at}
	return sampled, !s.SampledAt.IsZero() && sampled.Hours() > 0 && at.Sub(due) <= max(every, leastGrace)
}
