package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/sim"
)

// Every run tries the same cases. RAPID_SEED=0 and RAPID_CHECKS ask for others, and for more.
func init() {
	for name, value := range map[string]string{"seed": "1", "checks": "8", "nofailfile": "true"} {
		if os.Getenv("RAPID_"+strings.ToUpper(name)) == "" {
			_ = flag.Set("rapid."+name, value) // rapid has declared it
		}
	}
}

// mayStopVMs lists the actions that stop a VM on their way to something else.
// The walk of all forms notices one that is missing.
var mayStopVMs = []string{
	"vms/edit", "vms/resize", "vms/move", "vms/rollback", "vms/redeploy", "vms/start-from-cd", "vms/repair-boot",
	"vms/delete", "vms/clone", "vms/make-template",
	"vms/detach-disk", "vms/delete-disk", "vms/attach-nic", "vms/detach-nic", "vms/detach-all-nics",
	"vms/change-mtu", "vms/tune-nic",
	"vms/attach-device", "vms/detach-device", "vms/attach-vgpu", "vms/detach-vgpu",
	"disks/detach", "disks/delete", "disks/rollback", "pci-devices/disable", "pci-devices/delete",
	"vgpus/deallocate", "vgpus/delete",
	"services/edit-group", "services/rollback", "images/from-vm",
}

var (
	stopCalls  = []string{"compute/stop", "bservice/stop", "bservice/groupStop"}
	startCalls = []string{"compute/start", "bservice/start", "bservice/groupStart"}
)

func hasCall(p plan.Plan, paths []string) bool {
	return slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return slices.Contains(paths, s.Call.Path) })
}

func restartsVMs(p plan.Plan) bool { return hasCall(p, stopCalls) && hasCall(p, startCalls) }

// TestNoJobChangesAVMsPowerUnasked runs generated requests as real jobs,
// each on a new cloud and with at most one mishap.
func TestNoJobChangesAVMsPowerUnasked(t *testing.T) {
	t.Parallel()
	for _, name := range mayStopVMs {
		t.Run(name, func(t *testing.T) {
			var cloud atomic.Pointer[sim.Sim]
			w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Proof = time.Millisecond }),
				func(s *harness.Setup) {
					s.Proxy = func(http.Handler) http.Handler {
						return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
							cloud.Load().ServeHTTP(w, r)
						})
					}
				})
			slug, action, _ := strings.Cut(name, "/")
			mode := decort.Admin
			kind, err := catalog.Kinds.Find(mode, slug)
			if err != nil {
				mode = decort.User
				kind, err = catalog.Kinds.Find(mode, slug)
			}
			expect.NoError(t, err)
			stopped := false
			try := func(rt *rapid.T, usualPower string) {
				w.Sim = harness.StartSim(t, sim.Config{})
				cloud.Store(w.Sim)
				s := w.Session(w.As(harness.ModeUsers[string(mode)]), string(mode))
				w.Sim.With(func(c *sim.Cloud) { drawVMs(rt, c, usualPower) })
				f := drawRequest(s, rt, kind, action, usualPower == "STARTED")
				before := powers(w)
				j := runWithMishap(s, rt, f)
				rt.Logf("%s %v: %s %v", f.Path(), f.Input, j.State, j.StepStates())
				checkPowers(w, rt, f, before)
				stopped = stopped || hasCall(f.Plan, stopCalls)
			}
			rapid.Check(t, func(rt *rapid.T) { try(rt, "STARTED") })
			rapid.Check(t, func(rt *rapid.T) { try(rt, "STOPPED") })
			expect.Equal(t, "some plan stopped a VM", stopped, true)
		})
	}
}

// drawVMs varies what planners decide on. Most VMs share one power state, as a service needs.
func drawVMs(t *rapid.T, c *sim.Cloud, usual string) {
	power := rapid.SampledFrom([]string{"STARTED", "STOPPED", "STARTED", "DOWN", "STARTED", "PAUSED"})
	vms := c.VMs.Where(func(vm *sim.VM) bool { return vm.Status == "ENABLED" })
	for _, vm := range vms {
		vm.TechStatus = usual
		if rapid.IntRange(0, 4).Draw(t, vm.Name+" is unusual") == 4 {
			vm.TechStatus, vm.HugePages = power.Draw(t, "power"), rapid.Bool().Draw(t, "huge pages")
		}
	}
	c.VM("web-02").NICs, c.VM("web-02").Image = nil, nil
	db, dpdk := c.VM("db-01"), c.DirectNets.Find(func(n *sim.Network) bool { return n.Name == "dpdk-fabric" })
	db.NICs = append(db.NICs, &sim.NIC{Network: dpdk, MAC: "52:54:00:ff:00:01", MTU: 9000})
	c.VM("web-01").Image.HotResize = rapid.Bool().Draw(t, "hot resize")
}

// drawRequest takes the first resource, from a random one on, for which random input gives a plan.
// With wantStop it mostly holds out for one that stops a VM, which is the rarer kind.
func drawRequest(
	s harness.Session, t *rapid.T, kind resource.AnyKind, action string, wantStop bool,
) (found harness.FilledForm) {
	ctx, c := s.World.T.Context(), s.Client()
	ids := subjects(s, c, kind, action)
	how := harness.Filler{
		Changes: func(field *form.Field) bool { return rapid.Bool().Draw(t, "change "+field.Name) },
		First:   func(field string, n int) int { return rapid.IntRange(0, n-1).Draw(t, field) },
	}
	first, holdOut := rapid.IntRange(0, len(ids)-1).Draw(t, "resource"), wantStop && rapid.IntRange(0, 3).
		Draw(t, "hold out") < 3
	for i := range max(len(ids), 12) { // a kind may have just one
		if f := how.Fill(ctx, c, kind, ids[(first+i)%len(ids)], action); f.Planned() {
			found = f
			if !holdOut || hasCall(f.Plan, stopCalls) {
				break
			}
		}
	}
	if !found.Planned() {
		t.Skip("nothing can be planned")
	}
	return found
}

// subjects keeps to the VMs of one group, which has all the awkward ones. A create has the one empty ID.
func subjects(s harness.Session, c *decort.Client, kind resource.AnyKind, action string) (ids []string) {
	t := s.World.T
	creates, err := kind.Offers(t.Context(), c, resource.NewID)
	expect.NoError(t, err)
	if slices.ContainsFunc(creates, func(o display.Offer) bool { return o.Slug == action }) {
		return []string{""}
	}
	listing, err := kind.List(t.Context(), c, decort.Query{Page: 1, Size: 100}, "")
	expect.NoError(t, err)
	for _, item := range listing.Items {
		if vm, isVM := item.Record.(decort.VM); !isVM || vm.GroupName == "production" {
			ids = append(ids, item.Record.Key())
		}
	}
	return ids
}

// runWithMishap runs a job to its end.
// Its owner gives up on a lost answer, but asks again for a start that did
// not happen.
func runWithMishap(s harness.Session, t *rapid.T, f harness.FilledForm) (j harness.Job) {
	mishap := rapid.SampledFrom([]string{"refused", "cancelled", "none", "lost before its effect",
		"lost after its effect"}).Draw(t, "mishap")
	var steps []int
	for i, step := range f.Plan.Steps {
		if step.When != plan.OnFailure && step.Call.Path != "" {
			steps = append(steps, i)
		}
	}
	at := rapid.SampledFrom(steps).Draw(t, "at step")
	call := f.Plan.Steps[at].Call
	fault := sim.Fault{Path: call.Endpoint(f.Mode), Times: 1}
	for _, earlier := range f.Plan.Steps[:at] {
		if earlier.Call.Path == call.Path {
			s.Sim.Inject(fault) // which lets that one through
		}
	}
	gate := make(chan struct{})
	release := sync.OnceFunc(func() { close(gate) })
	defer release()
	switch mishap {
	case "refused":
		fault.Status = http.StatusConflict
	case "cancelled":
		fault.Hold = gate
	case "lost before its effect":
		fault.Drop = true
	case "lost after its effect":
		fault.Drop, fault.AfterEffect = true, true
	}
	s.Sim.Inject(fault)

	id := s.Confirm(f)
	if mishap == "cancelled" {
		expect.Eventually(s.World.T, "the step to be held", func() bool {
			j = s.Job(id)
			return j.Steps[at].State == "sent" || j.State == "failed"
		})
		s.Post("/api/v1/jobs/"+id+"/cancel", "")
		release()
	}
	j = s.Settled(id)
	switch putsBack := f.Plan.Steps[at].When == plan.Always; {
	case j.State == "needs_attention" && putsBack:
		s.Decide(id, "send-again")
	case j.State == "needs_attention":
		s.Decide(id, "give-up")
	case j.Steps[at].State == "failed" && putsBack:
		s.Decide(id, "retry")
	}
	return s.Settled(id)
}

type power struct {
	state string
	boots int
}

// powers has each VM that is in use. DOWN is a way of being stopped.
func powers(w *harness.World) map[string]power {
	return harness.Peek(w, func(c *sim.Cloud) map[string]power {
		powers := map[string]power{}
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Status == "ENABLED" }) {
			powers[fmt.Sprint(vm.ID)] = power{strings.Replace(vm.TechStatus, "DOWN", "STOPPED", 1), vm.Boots}
		}
		return powers
	})
}

func checkPowers(w *harness.World, t *rapid.T, f harness.FilledForm, before map[string]power) {
	stops := map[string]int{}
	for _, step := range f.Plan.Steps {
		if step.Call.Path == "compute/start" && f.Action != "start-from-cd" &&
			before[step.Until.ID.String()].state != "STARTED" {
			t.Errorf("the plan starts VM %s, which is not running", step.Until.ID)
		}
		if slices.Contains(stopCalls, step.Call.Path) {
			stops[step.Until.ID.String()]++
			if stops[step.Until.ID.String()] > 1 {
				t.Errorf("the plan stops %s twice", step.Until.ID)
			}
		}
	}
	after := powers(w)
	for id, was := range before {
		now, exists := after[id]
		subject := f.Kind == "vms" && id == f.ID
		switch {
		case subject && f.Action == "delete" && !exists:
		case subject && f.Action == "start-from-cd" && now == power{"STARTED", was.boots + 1}:
		case now.state != was.state:
			t.Errorf("VM %s was %s and is %q", id, was.state, now.state)
		case was.state != "STARTED" && now.boots != was.boots, now.boots > was.boots+1:
			t.Errorf("VM %s was %s and has booted %d times", id, was.state, now.boots-was.boots)
		case now.boots != was.boots && !f.Plan.Downtime():
			t.Errorf("VM %s was restarted, and the preview showed no downtime", id)
		}
	}
}

func TestARetryStartsTheVMThatFailedToStartAfterOthersDid(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	w.Sim.Inject(harness.Refusal("compute/start"))
	failed := s.Await(s.Submit("/api/v1"+s.Path("disks/ledger-exchange/delete"), "{}").ID, "failed")
	expect.Equal(t, "power after the failure", w.PowerOf("ledger-app", "ledger-sql"), []string{"STOPPED", "STARTED"})
	earlier := len(w.Writes())
	s.Decide(failed.ID, "retry")
	s.Await(failed.ID, "succeeded")
	expect.Equal(t, "writes of the retry", w.Writes()[earlier:], []string{"compute/start"})
	expect.Equal(t, "power", w.PowerOf("ledger-app", "ledger-sql"), []string{"STARTED", "STARTED"})
}
