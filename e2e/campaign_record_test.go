//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func markOf(call sim.Call) string { return orderMark.FindString(call.Params.Encode()) }

func vmOf(call sim.Call) string {
	return cmp.Or(call.Params.Get("computeId"), call.Params.Get("computeIds"))
}

// effects are the writes that changed the cloud, by the simulator's own record.
func (c *campaign) effects() []sim.Call {
	refused := func(call sim.Call) bool { return call.Status >= http.StatusMultipleChoices }
	return slices.DeleteFunc(c.Sim.Writes(), refused)
}

// effectsOf lists the methods of those that one of an order's jobs made.
func effectsOf(effects []sim.Call, o *order, part harness.Job) (methods []string) {
	for _, call := range effects {
		if (len(o.vms) < 2 || vmOf(call) == part.ResourceID) && markOf(call) == o.mark {
			methods = append(methods, path.Base(call.Path))
		}
	}
	return methods
}

func stepsDone(j harness.Job) int {
	return len(slices.DeleteFunc(j.StepStates(), func(state string) bool { return state != "done" }))
}

func (c *campaign) verify() {
	t, effects, repeats := c.T, c.effects(), c.line.repeats()
	outcomes, met, byMark := map[string]int{}, map[string]int{}, map[string]*order{}
	jobs := 0
	for _, o := range c.orders {
		byMark[o.mark] = o
		met["sent again by the operator"] += o.sentAgain
		expect.Equal(t, "resent with nobody asking: "+o.mark, repeats[o.mark] > o.sentAgain, false)
		if o.jobID == "" {
			outcomes["refused"]++
			continue
		}
		j, parts := c.olga.Job(o.jobID), c.partsOf(o)
		outcomes[j.State]++
		jobs += len(parts)
		if len(o.vms) > 1 {
			jobs++
		}
		for _, part := range parts {
			c.checkReport(o, part, effectsOf(effects, o, part))
		}
		allSucceeded := !slices.ContainsFunc(parts, func(part harness.Job) bool { return part.State != "succeeded" })
		expect.Equal(t, "success of "+o.mark+" as a whole", j.State == "succeeded", allSucceeded)
		met[occasionOf(o, j)]++
	}
	c.checkOrder(effects, byMark)
	c.checkConsent(effects, byMark)
	for _, vm := range c.vms {
		expect.Equal(t, "power of "+vm.Name+" at the end", c.VM(vm.Name).TechStatus, "STARTED")
	}
	var stored int
	expect.NoError(t, c.Database().QueryRowContext(t.Context(), `SELECT count(*) FROM jobs`).Scan(&stored))
	expect.Equal(t, "jobs stored", stored, jobs)
	expect.Equal(t, "most jobs succeeded", outcomes["succeeded"] > len(c.orders)/2, true)

	t.Logf("%d orders: %v; %d jobs; %d effects; work resumed within %s",
		len(c.orders), outcomes, jobs, len(effects), c.slowestResumed.Round(100*time.Millisecond))
	t.Logf("%d writes dropped; a gateway answered %d writes and %d of %d reads; %v",
		c.line.dropped.Load(), c.line.strayToWrites.Load(), c.line.strayToReads.Load(), c.line.reads.Load(), met)
	if os.Getenv("CONSOLE_SOAK_JOBS") != "" { // these mean nothing in a few rounds beside other tests
		expect.Equal(t, fmt.Sprint("work resumed within ", resumeWithin), c.slowestResumed <= resumeWithin, true)
		for _, occasion := range occasionsToMeet {
			expect.Equal(t, "the campaign met: "+occasion, met[occasion] > 0, true)
		}
	}
}

// occasionsToMeet keep a long campaign from passing because its checks had nothing to look at.
var occasionsToMeet = []string{
	"sent again by the operator", "stale form succeeded", "bulk reboot succeeded", "scheduled bulk tag succeeded",
	"scheduled resize succeeded", "scheduled resize went beyond its consent", "scheduled delete succeeded",
	"scheduled delete went beyond its consent", "resize that cannot start left a VM off",
	"repeating reboot succeeded",
}

func occasionOf(o *order, j harness.Job) string {
	switch {
	case j.Alert != "":
		return o.kind + " left a VM off"
	case strings.Contains(j.Error.Message, "did not confirm"):
		return o.kind + " went beyond its consent"
	}
	return o.kind + " " + j.State
}

// checkReport compares what a job says with what it did.
func (c *campaign) checkReport(o *order, j harness.Job, effects []string) {
	t := c.T
	what := fmt.Sprintf("%s (%s %s: %s %v %q, effects %v)",
		o.mark, o.kind, j.Subject, j.State, j.StepStates(), j.Error.Message, effects)
	expect.Equal(t, "steps reported done by "+what, stepsDone(j), len(effects))
	expect.Equal(t, "an effect made twice by "+what, len(slices.Compact(slices.Sorted(slices.Values(effects)))),
		len(effects))
	leftOff := slices.Contains(effects, "stop") && !slices.Contains(effects, "start")
	expect.Equal(t, "the alert of "+what, j.Alert != "", leftOff)
	alreadySo := j.Steps[0].Note == "It was so already."
	expect.Equal(t, "success of "+what, j.State == "succeeded", alreadySo || len(effects) > 0 && !leftOff)
}

// checkOrder leaves out a scheduled job, which takes its place only at its time.
func (c *campaign) checkOrder(effects []sim.Call, byMark map[string]*order) {
	last := map[string]string{}
	for _, call := range effects {
		switch o, vm := byMark[markOf(call)], vmOf(call); {
		case bySecondActor(call):
		case o == nil:
			c.T.Errorf("no job asked for %s %v", call.Path, call.Params)
		case call.Time.Before(o.notBefore):
			c.T.Errorf("%s wrote at %s, before its time", o.mark, call.Time)
		case len(o.vms) == 0 || o.gaveUpTurn || o.later:
		case o.mark < last[vm]:
			c.T.Errorf("%s wrote to VM %s after %s", o.mark, vm, last[vm])
		default:
			last[vm] = o.mark
		}
	}
}
