package submit

import (
	"context"
	"slices"
	"sync"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// jobsSearched is how far back among a resource's jobs its delete or disable is looked for.
const jobsSearched = 100

// recentJobs is how many of a kind's newest jobs are looked through.
const recentJobs = 1000

// A ledger tells one draft what the stored jobs know.
type ledger struct {
	store *store.Store
	kinds resource.Registry
	now   time.Time
	// atTurn is set for a job that has been accepted. It counts no claims: all that came later left it room.
	atTurn bool

	mu     sync.Mutex
	claims map[decort.ID][]plan.Claim
}

func (s *Service) newLedger() *ledger {
	return &ledger{store: s.Store, kinds: s.Kinds, now: s.Now(), claims: map[decort.ID][]plan.Claim{}}
}

// Claims reads each account's once, so that all the drafts of a bulk action count the same.
func (l *ledger) Claims(ctx context.Context, account decort.ID) ([]plan.Claim, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if claims, known := l.claims[account]; known || l.atTurn {
		return claims, nil
	}
	claims, err := l.store.Claims(ctx, account)
	if err == nil {
		l.claims[account] = claims
	}
	return claims, err
}

func (l *ledger) Latest(
	ctx context.Context, kind, id, action string, inverses []string,
) (memory resource.Memory, err error) {
	jobs, err := l.store.Jobs(ctx, store.JobFilter{Kind: kind, ResourceID: id}, jobsSearched, 0)
	slices.Reverse(jobs)
	slices.SortStableFunc(jobs, func(a, b *job.Job) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	for _, j := range jobs {
		switch tookEffect := j.SentAnything() && (j.State == job.Succeeded || !j.Undone.IsZero()); {
		case slices.Contains(inverses, j.Action) && j.Steps[0].State == job.StepDone:
			memory = resource.Memory{}
		case j.Action == action && tookEffect:
			grants := slices.Concat(memory.Grants, j.Undone.Grants)
			memory = resource.Memory{Undone: j.Undone, At: j.UpdatedAt}
			memory.Grants = grants
		}
	}
	return memory, err
}

func (l *ledger) Recent(ctx context.Context, kind, action string, within time.Duration) (map[string]time.Time, error) {
	if l.atTurn {
		return nil, nil
	}
	jobs, err := l.store.Jobs(ctx, store.JobFilter{Kind: kind}, recentJobs, 0)
	ended := map[string]time.Time{}
	for _, j := range jobs {
		if j.Action != action || j.State == job.Cancelled {
			continue
		}
		last, seen := ended[j.ResourceID]
		switch {
		case !j.State.Ended():
			ended[j.ResourceID] = time.Time{}
		case l.now.Sub(j.EndedAt) < within && (!seen || !last.IsZero() && j.EndedAt.After(last)):
			ended[j.ResourceID] = j.EndedAt
		}
	}
	return ended, err
}

// A Planner plans a job's request again at its turn.
type Planner struct {
	Store *store.Store
	Kinds resource.Registry
}

// Plan plans from the live resource.
func (p Planner) Plan(ctx context.Context, c *decort.Client, request plan.Request) (plan.Plan, error) {
	atTurn := &ledger{store: p.Store, kinds: p.Kinds, atTurn: true}
	return p.Kinds.Plan(ctx, c, resource.DraftRequest{Request: request, Ledger: atTurn, AtTurn: true})
}
