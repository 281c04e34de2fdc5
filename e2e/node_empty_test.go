package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func emptying(s harness.Session) string { return "/api/v1" + s.Path("nodes/"+ourNode+"/empty") }

func placement(w *harness.World) map[int]string {
	nodes := map[int]string{}
	w.Sim.With(func(c *sim.Cloud) {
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
	moves, _, stays := s.BulkPreview(emptying(s), body)
	expect.Equal(t, "moves", moves, "[{warehouse-sql Migrate to dc1-cpu-03 · 16 GB · tailspin-logistics / fleet}"+
		" {cache-01 Migrate to dc1-cpu-04 · 8 GB · northwind-retail / production}"+
		" {web-01 Migrate to dc1-cpu-04 · 4 GB · northwind-retail / production}"+
		" {batch-01 Migrate to dc1-cpu-03 · not running · northwind-retail / production}]")
	expect.Contains(t, "those that stay", stays, "{db-01 northwind-retail / production · It needs 32 GB of memory",
		"{ad-01 northwind-retail / production · It is pinned", "the PCI device accelerator-1", "stuck-01")
	expect.Lacks(t, "those that stay", stays, "old-web")
	expect.Contains(t, "warnings", s.Post(emptying(s)+"?dry_run=true", body).Body, "4 VMs cannot move",
		"no room for VMs with 32 GB", "cannot close a node")
	expect.Equal(t, "writes of a preview", s.Writes(), nil)

	done := s.Run(emptying(s), body)
	expect.Equal(t, "nodes", nodesOf(s.World, "warehouse-sql", "cache-01", "web-01", "batch-01", "db-01"),
		[]string{nodeB, nodeC, nodeC, nodeB, ourNode})
	expect.Equal(t, "power", s.PowerOf("cache-01", "web-01", "batch-01"), []string{"PAUSED", "STARTED", "STOPPED"})
	expect.Contains(t, "the last listing", done.Steps[1].Note, "Still there (4)", "db-01", "gpu-01", "ad-01")
	expect.Contains(t, "a second time", s.Post(emptying(s), body).Expect(http.StatusConflict).Body,
		"None of its VMs can move")
	s.KeptToItsAPIGroup()
}

func TestEmptyingMovesOnlyThatNodesVMsWhenTheFilterIsIgnored(t *testing.T) {
	ours := []string{"web-01", "db-01", "metrics"}
	s := adminWith(t, hosting(ours...))
	s.Sim.Inject(ignoresStackFilter)
	want := placement(s.World)
	for _, name := range ours {
		want[s.VM(name).ID] = nodeB
	}
	done := s.Run(emptying(s), `{"targets": ["dc1-cpu-03"], "reason": "new disks"}`)
	expect.Equal(t, "where every VM is", placement(s.World), want)
	expect.Equal(t, "writes", s.Writes(), slices.Repeat([]string{"compute/migrate"}, 3))
	expect.Equal(t, "the reason", s.Sim.Writes()[2].Params.Get("reason"), "new disks")
	expect.Equal(t, "the last listing", done.Steps[1].Note, "Nothing is left.")
	expect.Contains(t, "a second time", s.Post(emptying(s), "{}").Expect(http.StatusConflict).Body,
		"No VM is on this node")
}

func TestEmptyingGoesAFewAtATimeAndRetriesThoseLeft(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-02", "web-03"))
	releaseFirst, releaseSecond := s.Hold("compute/migrate", true), s.Hold("compute/migrate", true)
	s.Sim.Inject(harness.Refusal("compute/migrate"))
	parent := s.Submit(emptying(s), "{}")
	expect.Eventually(t, "two migrations", func() bool { return len(s.Writes()) == 2 })
	expect.Equal(t, "two at a time", s.ChildStates(parent.ID),
		[]string{"web-01 running", "web-02 running", "web-03 scheduled"})
	releaseFirst()
	releaseSecond()
	failed := s.Await(parent.ID, "failed")
	expect.Equal(t, "outcomes", s.ChildStates(parent.ID),
		[]string{"web-01 succeeded", "web-02 succeeded", "web-03 failed"})
	expect.Equal(t, "the last listing", failed.Steps[1].Note, "Still there (1): web-03")
	expect.Contains(t, "the job's page", s.Get("/jobs/"+parent.ID).Text(), "not today")

	s.Decide(parent.ID, "retry")
	expect.Equal(t, "the listing after the retry", s.Await(parent.ID, "succeeded").Steps[1].Note, "Nothing is left.")
	expect.Equal(t, "migrations that took place", len(s.Writes()), 3)
	expect.Equal(t, "some VM is left", slices.Contains(nodesOf(s.World, "web-01", "web-02", "web-03"), ourNode), false)
}

func TestEmptyingNoticesVMsThatComeAndGoMeanwhile(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-02"))
	release := s.Hold("compute/migrate", true)
	parent := s.Submit(emptying(s), `{"at_once": 1, "targets": ["dc1-cpu-03"]}`)
	expect.Eventually(t, "the first migration", func() bool { return len(s.Writes()) == 1 })
	s.Sim.With(func(c *sim.Cloud) {
		putOn(c, nodeC, "web-02")
		putOn(c, ourNode, "bastion")
	})
	release()
	expect.Contains(t, "the failure", s.Await(parent.ID, "failed").Error.Message, "not expected to be there: bastion")
	expect.Equal(t, "outcomes", s.ChildStates(parent.ID), []string{"web-01 succeeded", "web-02 succeeded"})
	expect.Equal(t, "nodes", nodesOf(s.World, "web-01", "web-02", "bastion"), []string{nodeB, nodeC, ourNode})
}

func TestEmptyingKeepsRequiredAntiAffinity(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01")(c) // the other two stay on the node with the most room
		putOn(c, nodeB, "web-03")
		roomFor(c, nodeC, 5)
		c.VM("web-01").AntiAffinityRules[0].Policy = "REQUIRED"
	})
	expect.Contains(t, "with no node left", s.Post(emptying(s), `{"targets": ["dc1-cpu-03"]}`).
		Expect(http.StatusConflict).Body, "anti-affinity")
	s.Run(emptying(s), "{}")
	expect.Equal(t, "nodes", nodesOf(s.World, "web-01"), []string{nodeC})
}

func TestEmptyingWithNoRightToListDevices(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01", "web-02")(c)
		c.PCIDevice("accelerator-2").VM = c.VM("web-02")
		c.User(sim.Admin).Denied = []string{"pcidevice/list"}
	})
	expect.Contains(t, "the preview", s.Post(emptying(s)+"?dry_run=true", "{}").Body, "PCI devices could not be read")
	parent := s.Await(s.Submit(emptying(s), "{}").ID, "failed")
	expect.Equal(t, "outcomes", s.ChildStates(parent.ID), []string{"web-01 succeeded", "web-02 failed"})
	expect.Equal(t, "migrations sent", len(s.Sim.Calls("compute/migrate")), 1)
}

func TestEmptyingTakesOnlyNodesInServiceOfItsGrid(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01")(c)
		c.Node(nodeC).Status = "RESTRICTED"
	})
	for _, target := range []string{ourNode, nodeC, "dc1-cpu-05", "dc1-ctrl-01", "dc2-cpu-01"} {
		refused := s.Post(emptying(s), fmt.Sprintf(`{"targets": [%q]}`, target)).Expect(http.StatusUnprocessableEntity)
		expect.Contains(t, target, refused.Body, "Choose one of: dc1-cpu-01, dc1-cpu-03.")
	}
	expect.Contains(t, "a node with no stack", s.Post("/api/v1"+s.Path("nodes/dc1-ctrl-01/empty"), "{}").
		Expect(http.StatusConflict).Body, "hosts no VMs")
}

func TestEmptyingDoesNotRefillANodeThatWasEmptied(t *testing.T) {
	s := adminWith(t, func(c *sim.Cloud) {
		hosting("web-01", "ad-01")(c)
		c.VM("ad-01").Pinned = true // so that the node is not known by its having no VMs
		c.Node(ourNode).RAM = 4 << 20
	})
	next := "/api/v1" + s.Path("nodes/"+nodeB+"/empty")
	movesOf := func(body string) string {
		moves, _, _ := s.BulkPreview(next, body)
		return moves
	}
	s.Run(emptying(s), `{"targets": ["dc1-cpu-03"]}`)

	expect.Lacks(t, "the moves", movesOf("{}"), ourNode)
	expect.Contains(t, "the preview", s.Post(next+"?dry_run=true", "{}").Body, "emptied lately get no VMs: "+ourNode)
	expect.Contains(t, "the form", s.Get(s.Path("nodes/"+nodeB+"/empty")).Text(), "free · emptied lately")
	expect.Contains(t, "the preview if it is ticked", s.Post(next+"?dry_run=true", `{"targets": ["dc1-cpu-02"]}`).Body,
		"Migrate to "+ourNode, ourNode+" was emptied lately, and gets VMs again")
	s.Run(next, "{}")
	expect.Equal(t, "web-01 is back", nodesOf(s.World, "web-01")[0] == ourNode, false)
}

func TestAnEmptiedNodeBecomesATargetAgain(t *testing.T) {
	for name, pass := range map[string]func(harness.Session, string){
		"when its job is cancelled": func(s harness.Session, id string) {
			s.Decide(id, "cancel")
			s.Await(id, "cancelled")
		},
		"after a week": func(s harness.Session, id string) {
			s.Skip(time.Hour)
			s.AwaitPast(id, "succeeded")
			s.Skip(7 * 24 * time.Hour)
		},
		"when it is back from maintenance": func(s harness.Session, id string) {
			s.Skip(time.Hour)
			s.AwaitPast(id, "succeeded")
			s.Sim.With(func(c *sim.Cloud) {
				c.Node(ourNode).Moves["ENABLED"] = sim.NodeMove{Stamp: sim.Stamp{At: time.Now().Add(2 * time.Hour)}}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := adminWith(t, func(c *sim.Cloud) {
				hosting("web-01")(c)
				putOn(c, nodeB, "bastion")
				c.Node(ourNode).RAM = 4 << 20
			})
			moves := func() string {
				moves, _, _ := s.BulkPreview("/api/v1"+s.Path("nodes/"+nodeB+"/empty"), "{}")
				return moves
			}
			first := s.Submit(emptying(s), runAt(time.Hour, `, "targets": ["dc1-cpu-04"]`))
			expect.Lacks(t, "the moves while it is still to be emptied", moves(), ourNode)
			pass(s, first.ID)
			expect.Contains(t, "the moves", moves(), ourNode)
		})
	}
}

func TestBrowserEmptiesANode(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(hosting("web-01", "metrics", "ad-01", "gpu-01"))
	w.Sim.With(func(c *sim.Cloud) { c.VM("ad-01").Pinned = true })
	b := w.InBrowser(sim.Admin)
	b.Visit("/admin")
	b.ClickOn(`control("Nodes", document.querySelector("#sidebar"))`)
	b.Click(ourNode)
	b.Until(`row("metrics")?.innerText.includes("platform-ops")`)
	b.Click("Empty the node")
	b.See("Will change (2)", "8 GB · platform-ops / monitoring", "Cannot be changed (2)", "It is pinned",
		"accelerator-1", "cannot close a node")
	b.Click(nodeB + ": 240 GB of memory free")
	b.See("Migrate to "+nodeB, "+ 12 GB")
	expect.Equal(t, "writes before the confirmation", w.Writes(), nil)

	b.Confirm("Empty the node")
	b.See("Empty the node · " + ourNode + ": succeeded")
	expect.Equal(t, "nodes", nodesOf(w, "web-01", "metrics", "ad-01", "gpu-01"),
		[]string{nodeB, nodeB, ourNode, ourNode})
	b.Until(`row("gpu-01") && !row("metrics")`)
}
