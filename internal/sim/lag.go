package sim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// A replica is a second cloud that takes each write late, as the copy of a database does.
type replica struct {
	cloud *Cloud
	lag   time.Duration
	// unseen are the writes that it has yet to take, oldest first.
	unseen []Call
}

// LagReads hides each later write from reads for that long: they give the state from before it, and 404 for what
// it made. Zero ends the lag. A lagging read does not show what was changed through With, or before a restart.
func (s *Sim) LagReads(lag time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lag == 0 {
		s.replica = nil
		return
	}
	cloud := newCloud(s.config, s.journal.born)
	cloud.seed(s.config.VMs)
	for _, c := range s.calls {
		if c.changedCloud() {
			cloud.replay(c)
		}
	}
	s.replica = &replica{cloud: cloud, lag: lag}
}

// cloudFor picks the cloud that answers a call. Signing in and following a task never lag.
func (s *Sim) cloudFor(route *route, c Call) *Cloud {
	r := s.replica
	if r == nil || route.writes || route.public || strings.Contains(c.Path, "/tasks/") {
		return s.cloud
	}
	for len(r.unseen) > 0 && c.Time.Sub(r.unseen[0].Time) >= r.lag {
		r.cloud.replay(r.unseen[0])
		r.unseen = slices.Delete(r.unseen, 0, 1)
	}
	if len(r.unseen) == 0 {
		return s.cloud
	}
	r.cloud.advance(r.unseen[0].Time)
	return r.cloud
}

func (c Call) changedCloud() bool { return c.Write && c.Status < http.StatusMultipleChoices }
