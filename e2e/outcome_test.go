package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// These tests are of the promise that a job reports only what is known. How replies are read is in replies_test.go.

func longProof(c *app.Config) { c.Timing.Proof = patience }

func TestAWriteThatIsToldToSlowDownWaitsAndGoesOn(t *testing.T) {
	w := newWorld(t, behindGateway)
	w.gateway.answer(tooManyRequests("compute/stop", 2, ""))
	w.gateway.answer(tooManyRequests("compute/start", 1, "1"))
	w.as(sim.Tenant).run(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start"})
	calls := w.sim.Writes()
	equal(t, "it waited as long as it was told to", calls[2].Time.Sub(calls[1].Time) >= time.Second, true)
}

func TestReadsThatLagFailNothing(t *testing.T) {
	for name, c := range map[string]struct {
		path, input string
		writes      []string
	}{
		"a rename":  {"/vms/101/rename", `{"name": "shop-01"}`, []string{"compute/update"}},
		"a create":  {"/vms", newVM(`, "tags": "a=b"`), []string{"kvmx86/create", "compute/start", "compute/tagAdd"}},
		"a cluster": {"/clusters", newCluster("edge", ""), []string{"k8s/create"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, console(longProof))
			w.sim.LagReads(700 * time.Millisecond)
			w.as(sim.Tenant).run(userAPI+c.path, c.input)
			equal(t, "writes", w.writes(), c.writes)
		})
	}
}

func TestADiskThatHadTheNameBeforeIsNotAdopted(t *testing.T) {
	for name, status := range map[string]int{"after a 204": http.StatusNoContent, "on a person's word": http.StatusBadGateway} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, behindGateway)
			anna := w.as(sim.Tenant)
			const disk = `{"name": "twin", "account": "northwind-retail", "size": "1 GB", "location": "Central", "shared": %t}`
			anna.run(userAPI+"/disks", fmt.Sprintf(disk, false))
			w.gateway.answer(gatewayReply{path: "disks/create", status: status})
			created := anna.submit(userAPI+"/disks", fmt.Sprintf(disk, true))
			if status == http.StatusBadGateway {
				anna.await(created.ID, "needs_attention")
				anna.decide(created.ID, "happened")
			}
			equal(t, "what it made", anna.await(created.ID, "failed").ResourceID, "")
			equal(t, "writes", w.writes(), []string{"disks/create"})
		})
	}
}

func TestACreateThatIsAnsweredWithNoIDFindsWhatItMade(t *testing.T) {
	w := newWorld(t, behindGateway)
	w.gateway.answer(gatewayReply{path: "kvmx86/create", status: http.StatusNoContent, afterEffect: true})
	created := w.as(sim.Tenant).run(userAPI+"/vms", newVM(""))
	equal(t, "the VM", fmt.Sprint(w.vm("app-01").ID, " ", w.vm("app-01").TechStatus), created.ResourceID+" STARTED")
}

func TestAPendingSizeShowsAndCanBeTakenBack(t *testing.T) {
	w := newWorld(t)
	w.sim.With(func(c *sim.Cloud) { c.VM("web-02").Image = nil }) // as a VM that began with an empty disk
	anna, vm := w.signedIn(sim.Tenant), w.vmPath("web-02")
	resize := w.as(sim.Admin).submit(adminAPI+vm+"/resize", `{"cpu": 4}`)
	contains(t, "the warning", fmt.Sprint(resize.Warnings), "when you next stop and start it")
	w.as(sim.Admin).await(resize.ID, "succeeded")
	notice := anna.get("/user" + vm).find("#deferred")
	contains(t, "the page", notice.Text(), "vCPUs 2 → 4")

	anna.await(anna.get(notice.Find("a").AttrOr("href", "")).send(nil), "succeeded")
	equal(t, "notices once it is taken back", anna.get("/user"+vm).find("#deferred").Length(), 0)
	anna.run(userAPI+vm+"/power-cycle", "{}")
	equal(t, "the size after a start", w.sizeOf("web-02"), "2 4096")

	anna.run(userAPI+vm+"/resize", `{"cpu": 4}`)
	anna.run(userAPI+vm+"/power-cycle", "{}")
	equal(t, "notices once it has taken effect", anna.get("/user"+vm).find("#deferred").Length(), 0)
}

func TestAResizeWithARestartDoesNotWaitForAnOlderSize(t *testing.T) {
	w := newWorld(t)
	anna, resize := w.signedIn(sim.Tenant), w.vmPath("ad-01")+"/resize"
	anna.run(userAPI+resize, `{"cpu": 6}`)
	anna.await(anna.get("/user"+resize).send(url.Values{"ram": {"12 GB"}, "restart": {"true"}}), "succeeded")
	equal(t, "the VM", w.sizeOf("ad-01")+" "+w.vm("ad-01").TechStatus, "6 12288 STARTED")
}

func TestAJobSaysLoudlyThatItLeftAVMOff(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.sim.Inject(refusal("compute/resize"))
	restarted := anna.await(anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`).ID, "failed")
	equal(t, "the alert of a job that started it again", restarted.Alert, "")

	w.sim.Inject(refusal("compute/start"))
	leftOff := anna.await(anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`).ID, "failed")
	equal(t, "power", w.powerOf("web-01"), []string{"STOPPED"})
	contains(t, "its page", anna.get("/jobs/"+leftOff.ID).text(), "It may be off")
	contains(t, "the list of jobs", anna.get("/jobs").text(), "It may be off")
}
