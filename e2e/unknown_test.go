package e2e

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestALostReplyIsProvedFromThePlatform(t *testing.T) {
	for name, c := range map[string]struct {
		path, input string
		fault       sim.Fault
		writes      []string
	}{
		"a dropped stop": {"/vms/101/stop", "{}", sim.Fault{Path: "compute/stop", Drop: true},
			[]string{"compute/stop"}},
		"a 503 after a stop": {"/vms/101/stop", "{}",
			sim.Fault{Path: "compute/stop", Status: 503, Body: `"node failed"`}, []string{"compute/stop"}},
		"a page for an ID": {"/vms", newVM(""), sim.Fault{Path: "kvmx86/create", Status: 200, Body: "<html>"},
			[]string{"kvmx86/create", "compute/start"}},
		"a lost ID of a task": {"/clusters", newCluster("edge", ""), sim.Fault{Path: "k8s/create", Drop: true},
			[]string{"k8s/create"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Proof = expect.Patience }))
			c.fault.AfterEffect = true
			w.Sim.Inject(c.fault)
			expect.Contains(t, "the note", w.As(sim.Tenant).Run(userAPI+c.path, c.input).Steps[0].Note,
				"answer was lost")
			expect.Equal(t, "writes", w.Writes(), c.writes)
		})
	}
}

func TestAPersonAnswersAnUnknownOutcome(t *testing.T) {
	for decision, want := range map[string]struct {
		state   string
		reboots int
	}{"happened": {"succeeded", 1}, "send-again": {"succeeded", 2}, "give-up": {"cancelled", 1}} {
		t.Run(decision, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna, olga, vm := w.As(sim.Tenant), w.As(sim.Admin), w.VMPath("web-01")
			w.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 1, AfterEffect: true, Status: 500,
				Body: "Crashed: eco-1-abc <b>"})
			reboot := anna.Await(anna.Submit(userAPI+vm+"/reboot", "{}").ID, "needs_attention")
			expect.Equal(t, "the admin's choices", olga.Job(reboot.ID).Decisions, []string{"give-up"})

			behind := anna.Submit(userAPI+vm+"/pause", "{}")
			expect.Equal(t, "why the next job waits", anna.Job(behind.ID).WaitsFor.State, "needs_attention")
			page := anna.Get("/jobs/" + reboot.ID)
			expect.Contains(t, "the page", page.Text(), "eco-1-abc <b>", "It happened", "Send again", "Give up")
			page.Submit("form[action$='/"+decision+"']", nil).Expect(http.StatusOK)
			anna.Await(reboot.ID, want.state)
			anna.Await(behind.ID, "succeeded")
			expect.Equal(t, "reboots", w.VM("web-01").Reboots, want.reboots)
		})
	}
}

func TestACheckThatStaysFalseProvesNothing(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/resize", Times: 1, Drop: true})
	resize := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`).ID, "needs_attention")
	w.As(sim.Admin).Decide(resize.ID, "give-up")
	expect.Equal(t, "steps", anna.Await(resize.ID, "cancelled").StepStates(), []string{"done", "abandoned", "done"})
	expect.Equal(t, "power after the clean-up", w.VM("web-01").TechStatus, "STARTED")
}

func TestACreateDoesNotAdoptAnothersVM(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	release := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "kvmx86/create", Times: 1, Drop: true, Hold: release})
	created := anna.Submit(userAPI+"/vms", newVM(""))
	anna.AwaitStep(created.ID, 0, "sent")
	w.Sim.With(func(c *sim.Cloud) {
		other := c.VM("batch-01")
		other.Name, other.Created = "app-01", sim.Stamp{By: "olga@decs3o", At: time.Now()}
	})
	close(release)
	anna.Await(created.ID, "needs_attention")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestAnAdoptedVMIsNeverDestroyed(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Proof = expect.Patience }))
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "kvmx86/create", Drop: true, AfterEffect: true})
	w.Sim.Inject(harness.Refusal("compute/diskAttach"))
	anna.Await(anna.Submit(userAPI+"/vms", newVM(`, "disks": [{"disk": "spare-data"}]`)).ID, "failed")
	expect.Equal(t, "status", w.VM("app-01").Status, "ENABLED")
}

func TestARefusedConnectionIsTriedAgain(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VMPath("web-01")
	anna.Get(userAPI + vm).Expect(http.StatusOK) // reads go on over this connection, but a write needs a new one
	expect.NoError(t, w.Controller.Listener.Close())
	reboot := anna.Submit(userAPI+vm+"/reboot", "{}")
	expect.Eventually(t, "a note", func() bool { return anna.Job(reboot.ID).Steps[0].Note != "" })

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", w.Controller.Listener.Addr().String())
	expect.NoError(t, err)
	back := &http.Server{Handler: w.Sim}
	go func() { _ = back.Serve(listener) }()
	defer back.Close()
	anna.Await(reboot.ID, "succeeded")
	expect.Equal(t, "reboots", w.VM("web-01").Reboots, 1)
}

// Another worker takes the job while the first waits for its reply, as when a process is paused past its lease.
func TestAWorkerThatLostItsLeaseStillRecordsItsReply(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Lease = 5 * time.Second }))
	anna := w.As(sim.Tenant)
	release := w.Hold("compute/reboot", true)
	reboot := anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	expect.Eventually(t, "the reboot", func() bool { return len(w.Writes()) == 1 })

	second, err := app.Start(context.Background(), w.Config)
	expect.NoError(t, err)
	defer func() { expect.NoError(t, second.Close()) }()
	db := w.Database()
	expect.Eventually(t, "a takeover", func() bool {
		_, err := db.ExecContext(t.Context(), `UPDATE jobs SET lease_until = 0`)
		expect.NoError(t, err)
		return anna.Job(reboot.ID).State == "needs_attention"
	})
	release()
	expect.Eventually(t, "the late reply", func() bool { return anna.Job(reboot.ID).State == "succeeded" })
	expect.Equal(t, "reboots", w.VM("web-01").Reboots, 1)
}

func TestItHappenedAsksAgainIfWhatWasMadeCannotBeLookedFor(t *testing.T) {
	w := harness.NewWorld(t)
	anna, release := w.As(sim.Tenant), make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "kvmx86/create", Times: 1, Drop: true, AfterEffect: true, Hold: release})
	create := anna.Submit(userAPI+"/vms", newVM(""))
	anna.AwaitStep(create.ID, 0, "sent")
	mend := w.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusServiceUnavailable})
	close(release)
	anna.Await(create.ID, "needs_attention")
	anna.Decide(create.ID, "happened")
	anna.Await(create.ID, "needs_attention")

	mend()
	anna.Decide(create.ID, "happened")
	anna.Await(create.ID, "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"kvmx86/create", "compute/start"})
}
