package job

import (
	"testing"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// askedToResend is a job whose first call got no answer, and whose owner has chosen to send it again.
func askedToResend(t *testing.T) *Job {
	t.Helper()
	j := runningResize()
	j.Later = plan.Later{At: began}
	j.MarkSent(0, Before{Provable: true}, began)
	j.MarkUnknown(0, plan.Failure{})
	expect(t, "the decision's error", j.Decide(SendAgain, owner, Credential{}, began), nil)
	j.Claim()
	return j
}

func TestAScheduledJobIsNotTooLateToBeSentAgain(t *testing.T) {
	j, nextMorning := askedToResend(t), began.Add(7*time.Hour)
	j.Resend(0, Sighting{}, nextMorning)
	expect(t, "the job", summary(j), "running: pending pending pending")
	expect(t, "too late", DefaultLimits.TooLate(j, nextMorning), false)
}

func TestALateReplyOvertakesSendAgain(t *testing.T) {
	j := askedToResend(t)
	expect(t, "awaits the first reply", j.AwaitsReply(0, began), true)
	j.RecordAnswer(0, decort.Reply{}, nil, plan.Failure{}, began)
	expect(t, "is to be sent again", j.Steps[0].AwaitsResend(), false)
	j.MarkUnknown(0, plan.Failure{})
	expect(t, "the old answer holds for a new question", j.Steps[0].AwaitsResend(), false)
}
