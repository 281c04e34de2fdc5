package job

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

var update = flag.Bool("update", false, "rewrite the table of transitions in docs/jobs.md")

const owner = "anna@decs3o"

var began = time.Date(2026, 1, 10, 2, 0, 0, 0, time.UTC)

// runningResize is a job that stops a VM, resizes it and starts it again, in the hands of a worker.
func runningResize() *Job {
	vm := decort.VM{Object: decort.Object{ID: 7}, CPU: 2}
	size := decort.VMSize{CPU: 1}
	p := plan.Plan{Resources: []string{"vms/7"}}
	p.Add(
		plan.Do(i18n.Raw("stop"), decort.StopVM(7, false), decort.VMPower(7, decort.Stopped)).With(plan.Downtime),
		plan.Do(i18n.Raw("resize"), decort.ResizeVM(vm, vm, size), decort.VMSized(7, size)),
		plan.Do(i18n.Raw("start"), decort.StartVM(7), decort.VMPower(7, decort.Started)).Run(plan.Always))
	j := New(owner, plan.Request{Mode: decort.User, Kind: "vms", ID: "7", Action: "resize"}, p, p.Consent(nil))
	j.Accept("id", began)
	j.Claim()
	return j
}

func accept(j *Job, i int, reply decort.Reply) {
	j.MarkSent(i, Before{}, began)
	j.RecordAnswer(i, reply, nil, plan.Failure{}, began)
}

func complete(j *Job, i int) {
	accept(j, i, decort.Reply{})
	j.CompleteStep(i, began)
	j.Settle(began)
}

func refuse(j *Job, i int) {
	j.MarkSent(i, Before{}, began)
	j.RecordAnswer(i, decort.Reply{}, decort.ErrRefused, plan.Failure{Message: i18n.Raw("no")}, began)
	j.Settle(began)
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

func summary(j *Job) string {
	words := []string{string(j.State) + ":"}
	for _, step := range j.Steps {
		words = append(words, string(step.State))
	}
	return strings.Join(words, " ")
}

func TestAFailureLeavesOnlyCleanUpToRun(t *testing.T) {
	j := runningResize()
	refuse(j, 0)
	expect(t, "with nothing changed", summary(j), "failed: failed skipped skipped")

	j = runningResize()
	complete(j, 0)
	refuse(j, 1)
	expect(t, "after a stop", summary(j), "running: done failed pending")
	complete(j, 2)
	expect(t, "at the end", summary(j), "failed: done failed done")
	expect(t, "left stopped", j.LeftStopped(), false)
}

func TestAJobKnowsThatItLeftSomethingStopped(t *testing.T) {
	for name, after := range map[string]func(*Job){
		"its start was refused": func(j *Job) { complete(j, 1); refuse(j, 2) },
		"it waits for a person": func(j *Job) {
			j.MarkSent(1, Before{}, began)
			j.MarkUnknown(1, plan.Failure{})
		},
		"it ended with no token":      func(j *Job) { j.WaitForSignIn(); j.Cancel(began) },
		"the console could not go on": func(j *Job) { j.Crash(plan.Failure{}, began) },
	} {
		j := runningResize()
		complete(j, 0)
		expect(t, "while it runs", j.LeftStopped(), false)
		after(j)
		expect(t, name, j.LeftStopped(), true)
	}
}

func TestAWriteThatWasTurnedAwayMayBePlannedAndSentAgain(t *testing.T) {
	for _, err := range []error{decort.ErrThrottled, decort.ErrUnreachable, decort.ErrUnauthorized} {
		j := runningResize()
		j.MarkSent(0, Before{}, began)
		j.RecordAnswer(0, decort.Reply{}, err, plan.Failure{}, began)
		expect(t, err.Error(), j.Steps[0].State == StepPending && j.Replannable(), true)
	}
	for _, err := range []error{decort.ErrGarbled, decort.ErrBroken, decort.ErrTimeout} {
		j := runningResize()
		j.MarkSent(0, Before{}, began)
		j.RecordAnswer(0, decort.Reply{}, err, plan.Failure{Message: i18n.Raw("lost")}, began)
		expect(t, err.Error(), j.Steps[0].State == StepSent && j.InDoubt() && !j.Replannable(), true)
	}
}

func TestLimitsCountFromWhatIsStored(t *testing.T) {
	j := runningResize()
	accept(j, 0, decort.Reply{Task: "task"})
	j.Claim()
	expect(t, "for a task", DefaultLimits.Deadline(j.Steps[0]), began.Add(12*time.Hour))
	j.RecordTask(0, decort.Task{Completed: true}, began.Add(time.Hour))
	expect(t, "for its effect", DefaultLimits.Deadline(j.Steps[0]), began.Add(time.Hour+20*time.Minute))
}

func TestACancelEndsAWaitButGivesAShutdownTime(t *testing.T) {
	endsAfter := func(j *Job, d time.Duration) bool { return DefaultLimits.CancelEndsWait(j, began.Add(d)) }
	j := runningResize()
	accept(j, 0, decort.Reply{})
	expect(t, "with no cancel", endsAfter(j, time.Hour), false)
	j.Cancel(began)
	expect(t, "a shutdown after 30 s", endsAfter(j, 30*time.Second), false)
	expect(t, "a shutdown after a minute", endsAfter(j, time.Minute), true)

	j = runningResize()
	complete(j, 0)
	accept(j, 1, decort.Reply{})
	j.Cancel(began)
	expect(t, "a resize after 5 s", endsAfter(j, 5*time.Second), true)
	j.StopWaiting(began)
	accept(j, 2, decort.Reply{})
	expect(t, "the clean-up", endsAfter(j, time.Hour), false)
}

func TestOnlyWhatIsNewAndTheOwnersProvesACreate(t *testing.T) {
	j := runningResize()
	j.MarkSent(0, Before{Namesakes: []decort.ID{1}}, began)
	object := func(id decort.ID, by string, after time.Duration) decort.Object {
		return decort.Object{ID: id, CreatedBy: by, CreatedAt: decort.Unix(began.Add(after).Unix())}
	}
	for name, c := range map[string]struct {
		found []decort.Object
		want  decort.ID
	}{
		"a new one beside an old namesake": {[]decort.Object{object(1, owner, 0), object(2, owner, 0)}, 2},
		"the namesake alone":               {[]decort.Object{object(1, owner, 0)}, 0},
		"another's":                        {[]decort.Object{object(2, "olga@decs3o", 0)}, 0},
		"one from before the call":         {[]decort.Object{object(2, owner, -2*time.Second)}, 0},
		"two new ones":                     {[]decort.Object{object(2, owner, 0), object(3, owner, 0)}, 0},
	} {
		expect(t, name, j.ProvenMade(0, c.found), c.want)
	}
}

func TestAChildFromABackupThatHadBegunIsNotRunAgainWithItsParent(t *testing.T) {
	parent, begun, waiting := &Job{Children: 2, Restored: true}, runningResize(), runningResize()
	accept(begun, 0, decort.Reply{})
	begun.HoldRestored()
	waiting.HoldRestored()
	expect(t, "the one that had begun", parent.Rerun(begun).Possible, false)
	expect(t, "the one that waited", parent.Rerun(waiting).Usual, true)
}

// Whatever happens to a job, and in whichever order, each change that is committed is one that the store takes.
func TestEveryRuleKeepsToTheTransitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := runningResize()
		for range 40 {
			from := j.State
			event := happen(t, j)
			if from == Running && j.State == Running { // as a worker does
				j.Settle(began)
			}
			if err := CheckTransition(from, j.State); err != nil {
				t.Fatalf("%s: %v", event, err)
			}
			if j.State.Ended() && j.Current() >= 0 {
				t.Fatalf("%s left an open step in %s", event, summary(j))
			}
			if j.State.WaitsForPerson() && len(j.Decisions(owner)) == 0 {
				t.Fatalf("%s left no way on from %s", event, summary(j))
			}
		}
	})
}

// happen applies one of the things that can happen to the job as it is, and names it.
func happen(t *rapid.T, j *Job) string {
	possible := map[string]func(){"nothing": func() {}}
	for _, decision := range j.Decisions(owner) {
		possible[string(decision)] = func() { _ = j.Decide(decision, owner, Credential{}, began) } // it is among them
	}
	if !j.State.Ended() {
		possible["restore"] = j.HoldRestored
	}
	switch i := j.Current(); {
	case j.State == Queued:
		possible["claim"] = j.Claim
	case j.State == NeedsSignIn:
		possible["sign in"] = func() { j.Resume(Credential{}) }
	case j.State == Running && i >= 0:
		possible["dead token"] = j.WaitForSignIn
		possible["done"] = func() { complete(j, i) }
		possible["refused"] = func() { refuse(j, i) }
		possible["accepted"] = func() { accept(j, i, decort.Reply{}) }
		possible["unknown"] = func() { j.MarkUnknown(i, plan.Failure{}) }
	}
	var names []string
	for name := range possible {
		names = append(names, name)
	}
	slices.Sort(names)
	name := rapid.SampledFrom(names).Draw(t, "event")
	possible[name]()
	return name
}

func TestTheManualDrawsTheTransitions(t *testing.T) {
	const file, begin, end = "../../docs/jobs.md", "<!-- transitions -->\n", "<!-- end of transitions -->"
	diagram := "```mermaid\nstateDiagram-v2\n"
	table := "| From | To | When |\n|---|---|---|\n"
	for _, transition := range Transitions {
		node, cell := string(transition.From), "`"+string(transition.From)+"`"
		if transition.From == NotStored {
			node, cell = "[*]", "(new)"
		}
		diagram += fmt.Sprintf("    %s --> %s\n", node, transition.To)
		table += fmt.Sprintf("| %s | `%s` | %s |\n", cell, transition.To, transition.When)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(content), begin)
	_, after, _ := strings.Cut(rest, end)
	want := before + begin + diagram + "```\n\n" + table + end + after
	if *update {
		expect(t, "writing it", os.WriteFile(file, []byte(want), 0o644), nil)
	} else if want != string(content) {
		t.Error("docs/jobs.md is out of date: run go test ./internal/job -update")
	}
}
