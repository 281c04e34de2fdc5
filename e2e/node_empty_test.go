package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"decort-console/internal/sim"
)

func (s session) emptying() string { return "/api/v1" + s.path("nodes/"+ourNode+"/empty") }

func (w *world) placement() map[int]string {
	nodes := map[int]string{}
	w.sim.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.All() {
			nodes[vm.ID] = vm.Stack.Name
		}
	})
	return nodes
}

func TestEmptyingPreviewsWhatMovesWhereAndWhatCannot(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01", "db-01", "cache-01", "batch-01", "warehouse-sql", "ad-01", "gpu-01", "stuck-01", "old-web")(c)
		c.VM("ad-01").Pinned = true
		roomFor(c, nodeB, 18)
		roomFor(c, nodeC, 13)
	})
	body := `{"targets": ["dc1-cpu-03", "DC1-CPU-04"]}`
	moves, _, stays := s.bulkPreview(s.emptying(), body)
	equal(t, "moves", moves, "[{warehouse-sql Migrate to dc1-cpu-03 · 16 GB · tailspin-logistics / fleet}"+
		" {cache-01 Migrate to dc1-cpu-04 · 8 GB · northwind-retail / production}"+
		" {web-01 Migrate to dc1-cpu-04 · 4 GB · northwind-retail / production}"+
		" {batch-01 Migrate to dc1-cpu-03 · not running · northwind-retail / production}]")
	contains(t, "those that stay", stays, "{db-01 northwind-retail / production · It needs 32 GB of memory",
		"{ad-01 northwind-retail / production · It is pinned", "the PCI device accelerator-1", "stuck-01")
	lacks(t, "those that stay", stays, "old-web")
	contains(t, "warnings", s.post(s.emptying()+"?dry_run=true", body).body, "4 VMs cannot move", "no room for VMs with 32 GB", "cannot close a node")
	equal(t, "writes of a preview", s.writes(), nil)

	done := s.run(s.emptying(), body)
	equal(t, "nodes", s.nodesOf("warehouse-sql", "cache-01", "web-01", "batch-01", "db-01"), []string{nodeB, nodeC, nodeC, nodeB, ourNode})
	equal(t, "power", s.powerOf("cache-01", "web-01", "batch-01"), []string{"PAUSED", "STARTED", "STOPPED"})
	contains(t, "the last listing", done.Steps[1].Note, "Still there (4)", "db-01", "gpu-01", "ad-01")
	contains(t, "a second time", s.post(s.emptying(), body).expect(http.StatusConflict).body, "None of its VMs can move")
	s.keptToItsAPIGroup()
}

func TestEmptyingMovesOnlyThatNodesVMsWhenTheFilterIsIgnored(t *testing.T) {
	ours := []string{"web-01", "db-01", "metrics"}
	s := adminWith(t, hosting(ours...))
	s.sim.Inject(ignoresStackFilter)
	want := s.placement()
	for _, name := range ours {
		want[s.vm(name).ID] = nodeB
	}
	done := s.run(s.emptying(), `{"targets": ["dc1-cpu-03"], "reason": "new disks"}`)
	equal(t, "where every VM is", s.placement(), want)
	equal(t, "writes", s.writes(), slices.Repeat([]string{"compute/migrate"}, 3))
	equal(t, "the reason", s.sim.Writes()[2].Params.Get("reason"), "new disks")
	equal(t, "the last listing", done.Steps[1].Note, "Nothing is left.")
	contains(t, "a second time", s.post(s.emptying(), "{}").expect(http.StatusConflict).body, "No VM is on this node")
}

func TestEmptyingGoesAFewAtATimeAndRetriesThoseLeft(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-02", "web-03"))
	releaseFirst, releaseSecond := s.hold("compute/migrate", true), s.hold("compute/migrate", true)
	s.sim.Inject(refusal("compute/migrate"))
	parent := s.submit(s.emptying(), "{}")
	eventually(t, "two migrations", func() bool { return len(s.writes()) == 2 })
	equal(t, "two at a time", s.childStates(parent.ID), []string{"web-01 running", "web-02 running", "web-03 scheduled"})
	releaseFirst()
	releaseSecond()
	failed := s.await(parent.ID, "failed")
	equal(t, "outcomes", s.childStates(parent.ID), []string{"web-01 succeeded", "web-02 succeeded", "web-03 failed"})
	equal(t, "the last listing", failed.Steps[1].Note, "Still there (1): web-03")
	contains(t, "the job's page", s.get("/jobs/"+parent.ID).text(), "not today")

	s.decide(parent.ID, "retry")
	equal(t, "the listing after the retry", s.await(parent.ID, "succeeded").Steps[1].Note, "Nothing is left.")
	equal(t, "migrations that took place", len(s.writes()), 3)
	equal(t, "some VM is left", slices.Contains(s.nodesOf("web-01", "web-02", "web-03"), ourNode), false)
}

func TestEmptyingNoticesVMsThatComeAndGoMeanwhile(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-02"))
	release := s.hold("compute/migrate", true)
	parent := s.submit(s.emptying(), `{"at_once": 1, "targets": ["dc1-cpu-03"]}`)
	eventually(t, "the first migration", func() bool { return len(s.writes()) == 1 })
	s.sim.With(func(c *sim.Cloud) {
		putOn(c, nodeC, "web-02")
		putOn(c, ourNode, "bastion")
	})
	release()
	contains(t, "the failure", s.await(parent.ID, "failed").Error.Message, "not expected to be there: bastion")
	equal(t, "outcomes", s.childStates(parent.ID), []string{"web-01 succeeded", "web-02 succeeded"})
	equal(t, "nodes", s.nodesOf("web-01", "web-02", "bastion"), []string{nodeB, nodeC, ourNode})
}

func TestEmptyingKeepsRequiredAntiAffinity(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01")(c) // the other two stay on the node with the most room
		putOn(c, nodeB, "web-03")
		roomFor(c, nodeC, 5)
		c.VM("web-01").AntiAffinityRules[0].Policy = "REQUIRED"
	})
	contains(t, "with no node left", s.post(s.emptying(), `{"targets": ["dc1-cpu-03"]}`).expect(http.StatusConflict).body, "anti-affinity")
	s.run(s.emptying(), "{}")
	equal(t, "nodes", s.nodesOf("web-01"), []string{nodeC})
}

func TestEmptyingWithNoRightToListDevices(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01", "web-02")(c)
		c.PCIDevice("accelerator-2").VM = c.VM("web-02")
		c.User(sim.Admin).Denied = []string{"pcidevice/list"}
	})
	contains(t, "the preview", s.post(s.emptying()+"?dry_run=true", "{}").body, "PCI devices could not be read")
	parent := s.await(s.submit(s.emptying(), "{}").ID, "failed")
	equal(t, "outcomes", s.childStates(parent.ID), []string{"web-01 succeeded", "web-02 failed"})
	equal(t, "migrations sent", len(s.sim.Calls("compute/migrate")), 1)
}

func TestEmptyingTakesOnlyNodesInServiceOfItsGrid(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01")(c)
		c.Node(nodeC).Status = "RESTRICTED"
	})
	for _, target := range []string{ourNode, nodeC, "dc1-cpu-05", "dc1-ctrl-01", "dc2-cpu-01"} {
		refused := s.post(s.emptying(), fmt.Sprintf(`{"targets": [%q]}`, target)).expect(http.StatusUnprocessableEntity)
		contains(t, target, refused.body, "Choose one of: dc1-cpu-01, dc1-cpu-03.")
	}
	contains(t, "a node with no stack", s.post("/api/v1"+s.path("nodes/dc1-ctrl-01/empty"), "{}").expect(http.StatusConflict).body, "hosts no VMs")
}

func TestBrowserEmptiesANode(t *testing.T) {
	w := newWorld(t)
	w.sim.With(hosting("web-01", "metrics", "ad-01", "gpu-01"))
	w.sim.With(func(c *sim.Cloud) { c.VM("ad-01").Pinned = true })
	b := w.inBrowser(sim.Admin)
	b.visit("/admin")
	b.clickOn(`control("Nodes", document.querySelector("#sidebar"))`)
	b.click(ourNode)
	b.until(`row("metrics")?.innerText.includes("platform-ops")`)
	b.click("Empty the node")
	b.see("Will change (2)", "8 GB · platform-ops / monitoring", "Cannot be changed (2)", "It is pinned", "accelerator-1", "cannot close a node")
	b.click(nodeB + ": 240 GB of memory free")
	b.see("Migrate to "+nodeB, "+ 12 GB")
	equal(t, "writes before the confirmation", w.writes(), nil)

	b.confirm("Empty the node")
	b.see("Empty the node · " + ourNode + ": succeeded")
	equal(t, "nodes", w.nodesOf("web-01", "metrics", "ad-01", "gpu-01"), []string{nodeB, nodeB, ourNode, ourNode})
	b.until(`row("gpu-01") && !row("metrics")`)
}
