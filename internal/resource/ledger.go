package resource

import (
	"context"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// A Ledger tells what the console's own jobs know and the controller does not.
type Ledger interface {
	// Claims lists what unfinished jobs are still to take of the quotas of an account and its groups.
	Claims(ctx context.Context, account decort.ID) ([]plan.Claim, error)
	// Latest recalls the last job of an action on a resource, unless one of its inverses has come after it.
	// The grants are those of all its jobs since an inverse, as a second one finds them changed already.
	Latest(ctx context.Context, kind, id, action string, inverses []string) (Memory, error)
	// Recent answers Form.Recent.
	Recent(ctx context.Context, kind, action string, within time.Duration) (map[string]time.Time, error)
	// Protection is the resource's own, or zero.
	Protection(ctx context.Context, resource string) (plan.Protection, error)
	// Guards finds the protections in the way of some losses.
	Guards(ctx context.Context, c *decort.Client, losses []plan.Loss) (plan.Guards, error)
}

// A Memory is what is kept of a job that took effect. At is when it ended, and is zero if there was none.
type Memory struct {
	plan.Undone
	At time.Time
}

// Recall is the Ledger's Latest for the form's resource.
func (f *Form) Recall(action string, inverses ...string) (memory Memory) {
	if request := f.request; request.Ledger != nil && f.err == nil {
		memory, f.err = request.Ledger.Latest(f.ctx, request.Kind, request.ID, action, inverses)
	}
	return memory
}

// Recent tells on which resources anyone has had this form's action done within that time, or has it under way.
// It maps each one's ID to when its last job ended, or to zero if one has not. Cancelled jobs do not count.
// It is empty at a job's own turn, so it suits only a plan that is never made again, such as a parent's.
func (f *Form) Recent(within time.Duration) (ended map[string]time.Time) {
	if request := f.request; request.Ledger != nil && f.err == nil {
		ended, f.err = request.Ledger.Recent(f.ctx, request.Kind, request.Action, within)
	}
	return ended
}

// Claims asks the Ledger. Unlike the form's other methods, it may be called from a Prefetch.
func (f *Form) Claims(ctx context.Context, account decort.ID) ([]plan.Claim, error) {
	if f.request.Ledger == nil {
		return nil, nil
	}
	return f.request.Ledger.Claims(ctx, account)
}

// Claim adds to what the plan takes of a quota, and returns what it takes of that limit in all.
func (f *Form) Claim(claim plan.Claim) float64 {
	if claim.Amount > 0 {
		f.claims = append(f.claims, claim)
	}
	return plan.Claimed(f.claims, claim.Limit)
}
