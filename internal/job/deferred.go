package job

import (
	"slices"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Deferred change has been saved by the platform, and takes effect at the resource's next start.
type Deferred struct {
	plan.Change
	TakeBack *plan.TakeBack
	SentAt   time.Time
}

// DeferredChanges finds, in one resource's jobs from the newest on, each value whose latest change was deferred.
// Only the resource itself can tell whether it has been started since.
func DeferredChanges(jobs []*Job) []Deferred {
	var deferred []Deferred
	settled := map[i18n.Key]bool{}
	for _, j := range jobs {
		for _, step := range slices.Backward(j.Steps) {
			if step.State != StepDone {
				continue
			}
			for _, change := range step.Changes {
				if step.Reply.Deferred && !settled[change.Label] {
					deferred = append(deferred, Deferred{change, step.TakeBack, step.SentAt})
				}
				settled[change.Label] = true
			}
		}
	}
	return deferred
}
