package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// These tests are of the promise that jobs run in the order accepted.

func TestAChildTakesItsPlaceWhenItsParentIsAccepted(t *testing.T) {
	for _, when := range []string{"now", "later"} {
		t.Run(when, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna, snapshots := w.As(sim.Tenant), `, "match": "q=web-0", "at_once": 1, "label": "last"`
			release := w.Hold("compute/snapshotCreate", true)
			if when == "later" {
				anna.Submit(userAPI+"/vms/bulk/snapshot", runAt(time.Hour, snapshots))
				w.Skip(time.Hour)
			} else {
				anna.Submit(userAPI+"/vms/bulk/snapshot", "{"+snapshots[1:]+"}")
			}
			expect.Eventually(t, "the first snapshot", func() bool { return len(w.Writes()) == 1 })
			destroy := anna.Submit(userAPI+w.VMPath("web-03")+"/delete", `{"permanently": true, "confirm": "web-03"}`)
			expect.Equal(t, "what it waits for", anna.Job(destroy.ID).WaitsFor.State, "scheduled")
			release()
			anna.Await(destroy.ID, "succeeded")
			expect.Equal(t, "writes", w.Writes(), []string{
				"compute/snapshotCreate", "compute/snapshotCreate", "compute/snapshotCreate", "compute/stop",
				"compute/delete"})
		})
	}
}

func TestTheSecondOfTwoBulkJobsHasTheLastWord(t *testing.T) {
	const all = `"match": "q=web-0", "at_once": 1`
	for name, c := range map[string]struct {
		held, first, firstInput, second, secondInput string
		want                                         func(sim.VM) bool
	}{
		"stop and start": {"compute/stop", "stop", "", "start", "", func(vm sim.VM) bool {
			return vm.TechStatus == "STARTED" && vm.Boots > 0
		}},
		"two tags": {"compute/tagAdd", "tag", `, "tags": "v=first"`, "tag", `, "tags": "v=second"`,
			func(vm sim.VM) bool { return vm.Tags["v"] == "second" }},
		"a tag and its former value": {"compute/tagAdd", "tag", `, "tags": "role=db"`, "tag", `, "tags": "role=web"`,
			func(vm sim.VM) bool { return vm.Tags["role"] == "web" }},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := w.As(sim.Tenant)
			release := w.Hold(c.held, false)
			first := anna.Submit(userAPI+"/vms/bulk/"+c.first, "{"+all+c.firstInput+"}")
			second := anna.Submit(userAPI+"/vms/bulk/"+c.second, "{"+all+c.secondInput+"}")
			release()
			anna.Await(first.ID, "succeeded")
			anna.Await(second.ID, "succeeded")
			for _, name := range []string{"web-01", "web-02", "web-03"} {
				expect.Equal(t, name+" is as the second job asked, after two writes", c.want(w.VM(name)) &&
					len(w.WritesTo(name)) == 2, true)
			}
		})
	}
}

func TestAPreviewNamesTheJobAheadAndCanCancelIt(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.SignedIn(sim.Tenant), w.VMPath("web-01")
	release := w.Hold("compute/reboot", true)
	begun := w.As(sim.Admin).Submit(adminAPI+vm+"/reboot", "{}")
	expect.Eventually(t, "the reboot", func() bool { return len(w.Writes()) == 1 })
	unsent := anna.Submit(userAPI+vm+"/reset", "{}")

	form := anna.Get("/user" + vm + "/pause")
	expect.Contains(t, "the notice", form.Find("#form-ahead").Text(), "Another user's job", "Reset · web-01")
	expect.Lacks(t, "the page", form.Body, begun.ID, "olga")
	ahead := harness.Decode[struct{ Ahead []struct{ ID, State string } }](
		anna.Post(userAPI+vm+"/pause?dry_run=true", "{}")).Ahead
	expect.Equal(t, "a dry run", fmt.Sprint(ahead), fmt.Sprintf("[{ running} {%s queued}]", unsent.ID))

	buttons := form.Find("#form-ahead button")
	expect.Equal(t, "jobs that can be cancelled", buttons.Length(), 1)
	form = form.Submit("#form", url.Values{"_op": {buttons.AttrOr("value", "")}})
	expect.Lacks(t, "the notice afterwards", form.Find("#form-ahead").Text(), "Reset")
	pause := form.Submit("#form", nil).JobID()
	release()
	anna.Await(pause, "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/reboot", "compute/pause"})
}

func TestAChildThatAnotherJobHeldUpIsNotMadeLate(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	bulk := anna.Submit(userAPI+"/vms/bulk/stop", runAt(time.Hour, `, "match": "q=web-0"`))
	release := w.Hold("compute/reboot", true)
	reboot := anna.Submit(userAPI+w.VMPath("web-02")+"/reboot", "{}")
	anna.AwaitStep(reboot.ID, 0, "sent")
	w.Skip(time.Hour)
	expect.Eventually(t, "the others", func() bool {
		return fmt.Sprint(anna.ChildStates(bulk.ID)) == "[web-01 succeeded web-02 queued web-03 succeeded]"
	})
	w.Skip(11 * time.Minute)
	anna.Await(bulk.ID, "failed")
	expect.Contains(t, "the child", anna.Children(bulk.ID)[1].Error.Message, "could not start on time")
	release()
	anna.Await(reboot.ID, "succeeded")
	expect.Equal(t, "power", w.PowerOf("web-01", "web-02", "web-03"), []string{"STOPPED", "STARTED", "STOPPED"})
}

func TestAChildThatItsOwnBatchHeldUpIsNotLate(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	bulk := anna.Submit(userAPI+"/vms/bulk/reboot", runAt(time.Hour, `, "match": "q=web-0", "at_once": 1`))
	release := w.Hold("compute/reboot", true)
	w.Skip(time.Hour)
	expect.Eventually(t, "the first reboot", func() bool { return len(w.Writes()) == 1 })
	w.Skip(11 * time.Minute)
	release()
	anna.Await(bulk.ID, "succeeded")
	expect.Equal(t, "reboots", len(w.Writes()), 3)
}

func TestAnUnknownOutcomeHoldsABatchThatStopsAtAFailure(t *testing.T) {
	for answer, want := range map[string]string{
		"happened": "succeeded [web-01 succeeded web-02 succeeded web-03 succeeded]",
		"give-up":  "failed [web-01 cancelled web-02 succeeded web-03 cancelled]",
	} {
		t.Run(answer, func(t *testing.T) {
			w := harness.NewWorld(t, harness.BehindGateway)
			anna := w.As(sim.Tenant)
			release := w.Hold("compute/reboot", true)
			firstVM := w.Hold("compute/reset", true) // so that the second child is the one that is held
			anna.Submit(userAPI+w.VMPath("web-01")+"/reset", "{}")
			bulk := anna.Submit(userAPI+"/vms/bulk/reboot",
				`{"match": "q=web-0", "at_once": 2, "stop_at_failure": true}`)
			children := anna.Children(bulk.ID)
			expect.Eventually(t, "its call", func() bool { return w.VM("web-02").Reboots == 1 })
			w.Gateway.Answer(harness.GatewayReply{Path: "compute/reboot", Times: 1,
				Status: http.StatusInternalServerError})
			firstVM()
			anna.Reach(children[0].ID, "needs_attention")
			release()

			anna.Await(bulk.ID, "needs_attention")
			expect.Contains(t, "the parent's page", anna.Get("/jobs/"+bulk.ID).Text(),
				"One of its changes needs a person")
			expect.Equal(t, "meanwhile", anna.ChildStates(bulk.ID),
				[]string{"web-01 needs_attention", "web-02 succeeded", "web-03 scheduled"})
			anna.Decide(children[0].ID, answer)
			expect.Equal(t, "the end", fmt.Sprint(anna.Settled(bulk.ID).State, " ", anna.ChildStates(bulk.ID)), want)
		})
	}
}

func TestOnePersonSignedInTwoWaysHasOneShareOfSlots(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(200))
	gate := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "compute/reboot", Hold: gate})
	release := sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	byToken, byPassword := w.As(sim.Tenant), harness.Stranger(t, w.URL)
	byPassword.PostForm("/auth/legacy", url.Values{"name": {sim.Tenant}, "secret": {sim.Password(sim.Tenant)}}).
		Expect(http.StatusOK)
	reboot := func(p *harness.Person, n int) harness.Job {
		return p.Submit(userAPI+w.VMPath(fmt.Sprintf("calc-%06d", n))+"/reboot", "{}")
	}
	for n := range 32 {
		byToken.AwaitStep(reboot(byToken, n+1).ID, 0, "sent")
	}
	extra := reboot(byPassword, 33)
	w.As(sim.Neighbour).Run(userAPI+w.VMPath("tracker-01")+"/stop", "{}")
	waiting := byPassword.Job(extra.ID)
	expect.Equal(t, "her next job", fmt.Sprint(waiting.State, " ", waiting.WaitsForSlot), "queued true")
	expect.Contains(t, "its page", byPassword.Get("/jobs/"+extra.ID).Text(), "Waiting for a slot")
	release()
	byPassword.Await(extra.ID, "succeeded")
}
