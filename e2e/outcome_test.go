package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// These tests are of the promise that a job reports only what is known. How replies are read is in replies_test.go.

func longProof(c *app.Config) { c.Timing.Proof = expect.Patience }

func TestAWriteThatIsToldToSlowDownWaitsAndGoesOn(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	w.Gateway.Answer(harness.TooManyRequests("compute/stop", 2, ""))
	w.Gateway.Answer(harness.TooManyRequests("compute/start", 1, "1"))
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/resize", "compute/start"})
	calls := w.Sim.Writes()
	expect.Equal(t, "it waited as long as it was told to", calls[2].Time.Sub(calls[1].Time) >= time.Second, true)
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
			w := harness.NewWorld(t, harness.WithConfig(longProof))
			w.Sim.LagReads(700 * time.Millisecond)
			w.As(sim.Tenant).Run(userAPI+c.path, c.input)
			expect.Equal(t, "writes", w.Writes(), c.writes)
		})
	}
}

func TestADiskThatHadTheNameBeforeIsNotAdopted(t *testing.T) {
	for name, status := range map[string]int{"after a 204": http.StatusNoContent,
		"on a person's word": http.StatusBadGateway} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t, harness.BehindGateway)
			anna := w.As(sim.Tenant)
			const disk = `{"name": "twin", "account": "northwind-retail", "size": "1 GB", "location": "Central", "shared": %t}`
			anna.Run(userAPI+"/disks", fmt.Sprintf(disk, false))
			w.Gateway.Answer(harness.GatewayReply{Path: "disks/create", Status: status})
			created := anna.Submit(userAPI+"/disks", fmt.Sprintf(disk, true))
			if status == http.StatusBadGateway {
				anna.Await(created.ID, "needs_attention")
				anna.Decide(created.ID, "happened")
			}
			expect.Equal(t, "what it made", anna.Await(created.ID, "failed").ResourceID, "")
			expect.Equal(t, "writes", w.Writes(), []string{"disks/create"})
		})
	}
}

func TestACreateThatIsAnsweredWithNoIDFindsWhatItMade(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	w.Gateway.Answer(harness.GatewayReply{Path: "kvmx86/create", Status: http.StatusNoContent, AfterEffect: true})
	created := w.As(sim.Tenant).Run(userAPI+"/vms", newVM(""))
	expect.Equal(t, "the VM", fmt.Sprint(w.VM("app-01").ID, " ", w.VM("app-01").TechStatus),
		created.ResourceID+" STARTED")
}

func TestAPendingSizeShowsAndCanBeTakenBack(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-02").Image = nil }) // as a VM that began with an empty disk
	anna, vm := w.SignedIn(sim.Tenant), w.VMPath("web-02")
	resize := w.As(sim.Admin).Submit(adminAPI+vm+"/resize", `{"cpu": 4}`)
	expect.Contains(t, "the warning", fmt.Sprint(resize.Warnings), "when you next stop and start it")
	w.As(sim.Admin).Await(resize.ID, "succeeded")
	notice := anna.Get("/user" + vm).Find("#deferred")
	expect.Contains(t, "the page", notice.Text(), "vCPUs 2 → 4")

	anna.Await(anna.Get(notice.Find("a").AttrOr("href", "")).Send(nil), "succeeded")
	expect.Equal(t, "notices once it is taken back", anna.Get("/user"+vm).Find("#deferred").Length(), 0)
	anna.Run(userAPI+vm+"/power-cycle", "{}")
	expect.Equal(t, "the size after a start", w.SizeOf("web-02"), "2 4096")

	anna.Run(userAPI+vm+"/resize", `{"cpu": 4}`)
	anna.Run(userAPI+vm+"/power-cycle", "{}")
	expect.Equal(t, "notices once it has taken effect", anna.Get("/user"+vm).Find("#deferred").Length(), 0)
}

func TestAResizeWithARestartDoesNotWaitForAnOlderSize(t *testing.T) {
	w := harness.NewWorld(t)
	anna, resize := w.SignedIn(sim.Tenant), w.VMPath("ad-01")+"/resize"
	anna.Run(userAPI+resize, `{"cpu": 6}`)
	anna.Await(anna.Get("/user"+resize).Send(url.Values{"ram": {"12 GB"}, "restart": {"true"}}), "succeeded")
	expect.Equal(t, "the VM", w.SizeOf("ad-01")+" "+w.VM("ad-01").TechStatus, "6 12288 STARTED")
}

func TestAJobSaysLoudlyThatItLeftAVMOff(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(harness.Refusal("compute/resize"))
	restarted := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`).ID, "failed")
	expect.Equal(t, "the alert of a job that started it again", restarted.Alert, "")

	w.Sim.Inject(harness.Refusal("compute/start"))
	leftOff := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`).ID, "failed")
	expect.Equal(t, "power", w.PowerOf("web-01"), []string{"STOPPED"})
	expect.Contains(t, "its page", anna.Get("/jobs/"+leftOff.ID).Text(), "It may be off")
	expect.Contains(t, "the list of jobs", anna.Get("/jobs").Text(), "It may be off")
}
