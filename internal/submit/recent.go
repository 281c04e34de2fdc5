package submit

import (
	"context"
	"time"

	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// recentJobs is how many of a kind's newest jobs are looked through.
const recentJobs = 1000

// recent answers resource.Form.Recent for a request's action.
func (s *Service) recent(ctx context.Context, r plan.Request, within time.Duration) (map[string]time.Time, error) {
	jobs, err := s.Store.Jobs(ctx, store.JobFilter{Kind: r.Kind}, recentJobs, 0)
	ended := map[string]time.Time{}
	for _, j := range jobs {
		if j.Action != r.Action || j.State == job.Cancelled {
			continue
		}
		last, seen := ended[j.ResourceID]
		switch {
		case !j.State.Ended():
			ended[j.ResourceID] = time.Time{}
		case s.Now().Sub(j.EndedAt) < within && (!seen || !last.IsZero() && j.EndedAt.After(last)):
			ended[j.ResourceID] = j.EndedAt
		}
	}
	return ended, err
}
