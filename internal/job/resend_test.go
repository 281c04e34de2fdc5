package job

import (
	"testing"
	"time"

	"decort-console/internal/plan"
)

func TestAScheduledJobIsNotTooLateToBeSentAgain(t *testing.T) {
	j, nextMorning := runningResize(), began.Add(7*time.Hour)
	j.Later = plan.Later{At: began}
	j.MarkSent(0, Before{Provable: true}, began)
	j.MarkUnknown(0, plan.Failure{})
	expect(t, "the decision's error", j.Decide(SendAgain, owner, Credential{}, nextMorning), nil)
	expect(t, "the job", summary(j), "queued: pending pending pending")
	expect(t, "too late", DefaultLimits.TooLate(j, nextMorning), false)
}
