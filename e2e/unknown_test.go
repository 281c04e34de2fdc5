package e2e

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestALostReplyIsProvedFromThePlatform(t *testing.T) {
	for name, c := range map[string]struct {
		path, input string
		fault       sim.Fault
		writes      []string
	}{
		"a dropped stop":      {"/vms/101/stop", "{}", sim.Fault{Path: "compute/stop", Drop: true}, []string{"compute/stop"}},
		"a 503 after a stop":  {"/vms/101/stop", "{}", sim.Fault{Path: "compute/stop", Status: 503, Body: `"node failed"`}, []string{"compute/stop"}},
		"a page for an ID":    {"/vms", newVM(""), sim.Fault{Path: "kvmx86/create", Status: 200, Body: "<html>"}, []string{"kvmx86/create", "compute/start"}},
		"a lost ID of a task": {"/clusters", newCluster("edge", ""), sim.Fault{Path: "k8s/create", Drop: true}, []string{"k8s/create"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, console(func(c *app.Config) { c.Timing.Proof = patience }))
			c.fault.AfterEffect = true
			w.sim.Inject(c.fault)
			contains(t, "the note", w.as(sim.Tenant).run(userAPI+c.path, c.input).Steps[0].Note, "answer was lost")
			equal(t, "writes", w.writes(), c.writes)
		})
	}
}

func TestAPersonAnswersAnUnknownOutcome(t *testing.T) {
	for decision, want := range map[string]struct {
		state   string
		reboots int
	}{"happened": {"succeeded", 1}, "send-again": {"succeeded", 2}, "give-up": {"cancelled", 1}} {
		t.Run(decision, func(t *testing.T) {
			w := newWorld(t)
			anna, olga, vm := w.as(sim.Tenant), w.as(sim.Admin), w.vmPath("web-01")
			w.sim.Inject(sim.Fault{Path: "compute/reboot", Times: 1, AfterEffect: true, Status: 500, Body: "Crashed: eco-1-abc <b>"})
			reboot := anna.await(anna.submit(userAPI+vm+"/reboot", "{}").ID, "needs_attention")
			equal(t, "the admin's choices", olga.job(reboot.ID).Decisions, []string{"give-up"})

			behind := anna.submit(userAPI+vm+"/pause", "{}")
			equal(t, "why the next job waits", anna.job(behind.ID).WaitsFor.State, "needs_attention")
			page := anna.get("/jobs/" + reboot.ID)
			contains(t, "the page", page.text(), "eco-1-abc <b>", "It happened", "Send again", "Give up")
			page.submit("form[action$='/"+decision+"']", nil).expect(http.StatusOK)
			anna.await(reboot.ID, want.state)
			anna.await(behind.ID, "succeeded")
			equal(t, "reboots", w.vm("web-01").Reboots, want.reboots)
		})
	}
}

func TestACheckThatStaysFalseProvesNothing(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.sim.Inject(sim.Fault{Path: "compute/resize", Times: 1, Drop: true})
	resize := anna.await(anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`).ID, "needs_attention")
	w.as(sim.Admin).decide(resize.ID, "give-up")
	equal(t, "steps", anna.await(resize.ID, "cancelled").stepStates(), []string{"done", "abandoned", "done"})
	equal(t, "power after the clean-up", w.vm("web-01").TechStatus, "STARTED")
}

func TestACreateDoesNotAdoptAnothersVM(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	release := make(chan struct{})
	w.sim.Inject(sim.Fault{Path: "kvmx86/create", Times: 1, Drop: true, Hold: release})
	created := anna.submit(userAPI+"/vms", newVM(""))
	anna.awaitStep(created.ID, 0, "sent")
	w.sim.With(func(c *sim.Cloud) {
		other := c.VM("batch-01")
		other.Name, other.Created = "app-01", sim.Stamp{By: "olga@decs3o", At: time.Now()}
	})
	close(release)
	anna.await(created.ID, "needs_attention")
	equal(t, "writes", w.writes(), nil)
}

func TestAnAdoptedVMIsNeverDestroyed(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.Timing.Proof = patience }))
	anna := w.as(sim.Tenant)
	w.sim.Inject(sim.Fault{Path: "kvmx86/create", Drop: true, AfterEffect: true})
	w.sim.Inject(refusal("compute/diskAttach"))
	anna.await(anna.submit(userAPI+"/vms", newVM(`, "disks": [{"disk": "spare-data"}]`)).ID, "failed")
	equal(t, "status", w.vm("app-01").Status, "ENABLED")
}

func TestARefusedConnectionIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.as(sim.Tenant), w.vmPath("web-01")
	anna.get(userAPI + vm).expect(http.StatusOK) // reads go on over this connection, but a write needs a new one
	must(t, w.controller.Listener.Close())
	reboot := anna.submit(userAPI+vm+"/reboot", "{}")
	eventually(t, "a note", func() bool { return anna.job(reboot.ID).Steps[0].Note != "" })

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", w.controller.Listener.Addr().String())
	must(t, err)
	back := &http.Server{Handler: w.sim}
	go func() { _ = back.Serve(listener) }()
	defer back.Close()
	anna.await(reboot.ID, "succeeded")
	equal(t, "reboots", w.vm("web-01").Reboots, 1)
}

// Another worker takes the job while the first waits for its reply, as when a process is paused past its lease.
func TestAWorkerThatLostItsLeaseStillRecordsItsReply(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.Timing.Lease = 5 * time.Second }))
	anna := w.as(sim.Tenant)
	release := w.hold("compute/reboot", true)
	reboot := anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	eventually(t, "the reboot", func() bool { return len(w.writes()) == 1 })

	second, err := app.Start(context.Background(), w.config)
	must(t, err)
	defer func() { must(t, second.Close()) }()
	db := w.database()
	eventually(t, "a takeover", func() bool {
		_, err := db.ExecContext(t.Context(), `UPDATE jobs SET lease_until = 0`)
		must(t, err)
		return anna.job(reboot.ID).State == "needs_attention"
	})
	release()
	eventually(t, "the late reply", func() bool { return anna.job(reboot.ID).State == "succeeded" })
	equal(t, "reboots", w.vm("web-01").Reboots, 1)
}
