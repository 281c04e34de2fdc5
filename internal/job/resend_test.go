package job

import (
	"testing"
	"time"

	"decort-console/internal/decort"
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

func TestAStepThatAnEarlierReleaseSentSaysWhatItsCandidatesAre(t *testing.T) {
	j, disk := runningResize(), &plan.Creation{Kind: "disks", Lookup: decort.FindDisk(1, "uploads")}
	j.Work.Steps[0].Makes = disk
	j.Steps[0].State, j.Steps[0].SentAt = StepSent, began // which is all that it recorded
	expect(t, "a new one", j.NoteCandidates(0, []decort.Object{{ID: 9, Name: "uploads"}}), true)
	expect(t, "what the step makes", j.Steps[0].Makes, disk)
}
