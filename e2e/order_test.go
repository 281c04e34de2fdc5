package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// These tests are of the promise that jobs run in the order accepted.

// writesTo lists the methods that changed one VM.
func (w *world) writesTo(name string) (methods []string) {
	id := fmt.Sprint(w.vm(name).ID)
	for _, call := range w.sim.Writes() {
		if call.Params.Get("computeId") == id || call.Params.Get("computeIds") == id {
			methods = append(methods, call.Path[strings.LastIndex(call.Path, "/")+1:])
		}
	}
	return methods
}

func TestAChildTakesItsPlaceWhenItsParentIsAccepted(t *testing.T) {
	for _, when := range []string{"now", "later"} {
		t.Run(when, func(t *testing.T) {
			w := newWorld(t)
			anna, snapshots := w.as(sim.Tenant), `, "match": "q=web-0", "at_once": 1, "label": "last"`
			release := w.hold("compute/snapshotCreate", true)
			if when == "later" {
				anna.submit(userAPI+"/vms/bulk/snapshot", runAt(time.Hour, snapshots))
				w.skip(time.Hour)
			} else {
				anna.submit(userAPI+"/vms/bulk/snapshot", "{"+snapshots[1:]+"}")
			}
			eventually(t, "the first snapshot", func() bool { return len(w.writes()) == 1 })
			destroy := anna.submit(userAPI+w.vmPath("web-03")+"/delete", `{"permanently": true, "confirm": "web-03"}`)
			equal(t, "what it waits for", anna.job(destroy.ID).WaitsFor.State, "scheduled")
			release()
			anna.await(destroy.ID, "succeeded")
			equal(t, "writes", w.writes(), []string{
				"compute/snapshotCreate", "compute/snapshotCreate", "compute/snapshotCreate", "compute/stop", "compute/delete"})
		})
	}
}

func TestTheSecondOfTwoBulkJobsHasTheLastWord(t *testing.T) {
	const all = `"match": "q=web-0", "at_once": 1`
	for name, c := range map[string]struct {
		held, first, firstInput, second, secondInput string
		want                                         func(sim.VM) bool
	}{
		"stop and start": {"compute/stop", "stop", "", "start", "", func(vm sim.VM) bool { return vm.TechStatus == "STARTED" && vm.Boots > 0 }},
		"two tags": {"compute/tagAdd", "tag", `, "tags": "v=first"`, "tag", `, "tags": "v=second"`,
			func(vm sim.VM) bool { return vm.Tags["v"] == "second" }},
		"a tag and its former value": {"compute/tagAdd", "tag", `, "tags": "role=db"`, "tag", `, "tags": "role=web"`,
			func(vm sim.VM) bool { return vm.Tags["role"] == "web" }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			anna := w.as(sim.Tenant)
			release := w.hold(c.held, false)
			first := anna.submit(userAPI+"/vms/bulk/"+c.first, "{"+all+c.firstInput+"}")
			second := anna.submit(userAPI+"/vms/bulk/"+c.second, "{"+all+c.secondInput+"}")
			release()
			anna.await(first.ID, "succeeded")
			anna.await(second.ID, "succeeded")
			for _, name := range []string{"web-01", "web-02", "web-03"} {
				equal(t, name+" is as the second job asked, after two writes", c.want(w.vm(name)) && len(w.writesTo(name)) == 2, true)
			}
		})
	}
}

func TestAPreviewNamesTheJobAheadAndCanCancelIt(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.signedIn(sim.Tenant), w.vmPath("web-01")
	release := w.hold("compute/reboot", true)
	begun := w.as(sim.Admin).submit(adminAPI+vm+"/reboot", "{}")
	eventually(t, "the reboot", func() bool { return len(w.writes()) == 1 })
	unsent := anna.submit(userAPI+vm+"/reset", "{}")

	form := anna.get("/user" + vm + "/pause")
	contains(t, "the notice", form.find("#form-ahead").Text(), "Another user's job", "Reset · web-01")
	lacks(t, "the page", form.body, begun.ID, "olga")
	ahead := decode[struct{ Ahead []struct{ ID, State string } }](anna.post(userAPI+vm+"/pause?dry_run=true", "{}")).Ahead
	equal(t, "a dry run", fmt.Sprint(ahead), fmt.Sprintf("[{ running} {%s queued}]", unsent.ID))

	buttons := form.find("#form-ahead button")
	equal(t, "jobs that can be cancelled", buttons.Length(), 1)
	form = form.submit("#form", url.Values{"_op": {buttons.AttrOr("value", "")}})
	lacks(t, "the notice afterwards", form.find("#form-ahead").Text(), "Reset")
	pause := form.submit("#form", nil).jobID()
	release()
	anna.await(pause, "succeeded")
	equal(t, "writes", w.writes(), []string{"compute/reboot", "compute/pause"})
}

func TestAChildThatAnotherJobHeldUpIsNotMadeLate(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	bulk := anna.submit(userAPI+"/vms/bulk/stop", runAt(time.Hour, `, "match": "q=web-0"`))
	release := w.hold("compute/reboot", true)
	reboot := anna.submit(userAPI+w.vmPath("web-02")+"/reboot", "{}")
	anna.awaitStep(reboot.ID, 0, "sent")
	w.skip(time.Hour)
	eventually(t, "the others", func() bool {
		return fmt.Sprint(anna.childStates(bulk.ID)) == "[web-01 succeeded web-02 queued web-03 succeeded]"
	})
	w.skip(11 * time.Minute)
	anna.await(bulk.ID, "failed")
	contains(t, "the child", anna.children(bulk.ID)[1].Error.Message, "could not start on time")
	release()
	anna.await(reboot.ID, "succeeded")
	equal(t, "power", w.powerOf("web-01", "web-02", "web-03"), []string{"STOPPED", "STARTED", "STOPPED"})
}

func TestAChildThatItsOwnBatchHeldUpIsNotLate(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	bulk := anna.submit(userAPI+"/vms/bulk/reboot", runAt(time.Hour, `, "match": "q=web-0", "at_once": 1`))
	release := w.hold("compute/reboot", true)
	w.skip(time.Hour)
	eventually(t, "the first reboot", func() bool { return len(w.writes()) == 1 })
	w.skip(11 * time.Minute)
	release()
	anna.await(bulk.ID, "succeeded")
	equal(t, "reboots", len(w.writes()), 3)
}

func TestAnUnknownOutcomeHoldsABatchThatStopsAtAFailure(t *testing.T) {
	for answer, want := range map[string]string{
		"happened": "succeeded [web-01 succeeded web-02 succeeded web-03 succeeded]",
		"give-up":  "failed [web-01 cancelled web-02 succeeded web-03 cancelled]",
	} {
		t.Run(answer, func(t *testing.T) {
			w := newWorld(t, behindGateway)
			anna := w.as(sim.Tenant)
			release := w.hold("compute/reboot", true)
			firstVM := w.hold("compute/reset", true) // so that the second child is the one that is held
			anna.submit(userAPI+w.vmPath("web-01")+"/reset", "{}")
			bulk := anna.submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 2, "stop_at_failure": true}`)
			children := anna.children(bulk.ID)
			eventually(t, "its call", func() bool { return w.vm("web-02").Reboots == 1 })
			w.gateway.answer(gatewayReply{path: "compute/reboot", times: 1, status: http.StatusInternalServerError})
			firstVM()
			anna.reach(children[0].ID, "needs_attention")
			release()

			anna.await(bulk.ID, "needs_attention")
			contains(t, "the parent's page", anna.get("/jobs/"+bulk.ID).text(), "One of its changes needs a person")
			equal(t, "meanwhile", anna.childStates(bulk.ID), []string{"web-01 needs_attention", "web-02 succeeded", "web-03 scheduled"})
			anna.decide(children[0].ID, answer)
			equal(t, "the end", fmt.Sprint(anna.settled(bulk.ID).State, " ", anna.childStates(bulk.ID)), want)
		})
	}
}

func TestOnePersonSignedInTwoWaysHasOneShareOfSlots(t *testing.T) {
	w := newWorld(t, vms(200))
	gate := make(chan struct{})
	w.sim.Inject(sim.Fault{Path: "compute/reboot", Hold: gate})
	release := sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	byToken, byPassword := w.as(sim.Tenant), stranger(t, w.url)
	byPassword.postForm("/auth/legacy", url.Values{"name": {sim.Tenant}, "secret": {sim.Password(sim.Tenant)}}).expect(http.StatusOK)
	reboot := func(p *person, n int) job {
		return p.submit(userAPI+w.vmPath(fmt.Sprintf("calc-%06d", n))+"/reboot", "{}")
	}
	for n := range 32 {
		byToken.awaitStep(reboot(byToken, n+1).ID, 0, "sent")
	}
	extra := reboot(byPassword, 33)
	w.as(sim.Neighbour).run(userAPI+w.vmPath("tracker-01")+"/stop", "{}")
	waiting := byPassword.job(extra.ID)
	equal(t, "her next job", fmt.Sprint(waiting.State, " ", waiting.WaitsForSlot), "queued true")
	contains(t, "its page", byPassword.get("/jobs/"+extra.ID).text(), "Waiting for a slot")
	release()
	byPassword.await(extra.ID, "succeeded")
}
