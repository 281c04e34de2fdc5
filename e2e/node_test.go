package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

// The node that the tests empty, and the others of its grid that take VMs.
const (
	ourNode = "dc1-cpu-02"
	nodeA   = "dc1-cpu-01"
	nodeB   = "dc1-cpu-03"
	nodeC   = "dc1-cpu-04"
)

var ignoresStackFilter = sim.Fault{Path: "compute/list", Ignore: []string{"stackId"}}

func putOn(c *sim.Cloud, node string, vms ...string) {
	for _, name := range vms {
		c.VM(name).Stack = c.StackOf(c.Node(node))
	}
}

// hosting leaves only these VMs on ourNode, and none on nodeB and nodeC.
func hosting(vms ...string) func(*sim.Cloud) {
	return func(c *sim.Cloud) {
		rest := c.Node(nodeA)
		rest.RAM = 2 << 20
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Grid == rest.Grid }) {
			vm.Stack = c.StackOf(rest)
		}
		putOn(c, ourNode, vms...)
	}
}

// roomFor sizes a node that has no VMs.
func roomFor(c *sim.Cloud, node string, gb int) { c.Node(node).RAM = c.Node(node).ReservedRAM + gb<<10 }

func adminWith(t *testing.T, arrange func(*sim.Cloud), options ...option) session {
	w := newWorld(t, options...)
	w.sim.With(arrange)
	return session{w, w.as(sim.Admin), "admin"}
}

func (w *world) nodeID(name string) int {
	return peek(w, func(c *sim.Cloud) int { return c.Node(name).ID })
}

func (w *world) nodesOf(vms ...string) (nodes []string) {
	for _, name := range vms {
		nodes = append(nodes, w.vm(name).Stack.Name)
	}
	return nodes
}

func TestANodeShowsItsUseHardwareAndHistory(t *testing.T) {
	s := adminWith(t, hosting("web-01", "cache-01", "batch-01"))
	page := s.get(s.path("nodes/" + ourNode)).text()
	contains(t, "the node", page, "Central", "28 GB / 256 GB", "4 / 192", "228 GB", "web-01", "batch-01", "northwind-retail")
	lacks(t, "the node", page, "web-02")

	hardware := s.get(s.path("nodes/"+nodeA) + "?tab=hardware").text()
	contains(t, "its hardware", hardware, "MHz", "24-47", "ens2f0", "8 of 16", "backplane1")
	contains(t, "CPU lists of numbers and strings (NOD-2)", hardware, "Reserved CPUs0-1", "Isolated CPUs2-3, 4-7")

	repaired := s.get(s.path("nodes/dc1-cpu-05") + "?tab=history")
	contains(t, "the latest change", repaired.find("tbody tr").First().Text(), "Maintenance", "olga@decs3o", "Replace a memory module")
	equal(t, "changes", repaired.find("tbody tr").Length(), 3)
	contains(t, "its state", repaired.text(), "Needs a reboot")
}

func TestANodeOfAnUnknownFormStaysReadable(t *testing.T) {
	s := adminWith(t, hosting())
	s.sim.Inject(sim.Fault{Path: "node/get", Status: http.StatusOK,
		Body: `{"id": 7, "name": "odd", "cpuInfo": ["Xeon 6338"], "nicInfo": {"eth7": "up"}, "numaTopology": null, "netaddr": 5}`})
	contains(t, "its hardware", s.get("/admin/nodes/7?tab=hardware").expect(http.StatusOK).text(), "Xeon 6338", "eth7", "reports nothing")
}

func TestAnOldPlatformHasNoNodeHistory(t *testing.T) {
	s := adminWith(t, hosting(), version(sim.V388))
	contains(t, "the history", s.get(s.path("nodes/"+nodeA)+"?tab=history").text(), "needs platform API 4.2")
}

func TestNodesAreNarrowedByTheConsole(t *testing.T) {
	s := adminWith(t, hosting())
	for query, want := range map[string][]string{
		"state=maintenance": {"dc1-cpu-05"},
		"q=CTRL":            {"dc1-ctrl-01"},
		"q=10.250.1.12":     {ourNode},
		"size=2&page=2":     {nodeB, nodeC},
		"size=2&page=9":     nil,
		fmt.Sprint("grid=", s.vm("edge-01").Group.Grid.ID): {"dc2-cpu-01", "dc2-cpu-02"},
	} {
		equal(t, query, s.names(adminAPI+"/nodes?"+query), want)
	}
}

// A node and its stack have different IDs (NOD-1).
func TestAVMItsNodeAndItsStackAreLinked(t *testing.T) {
	s := adminWith(t, hosting("web-01"))
	follow := func(from reply, kind string) reply {
		return s.get(from.find("main a[href^='/admin/"+kind+"/']:contains('"+ourNode+"')").AttrOr("href", "/none")).expect(http.StatusOK)
	}
	node := follow(s.get("/admin/vms?q=web-01"), "nodes")
	contains(t, "the VM's node", node.text(), "Empty the node", "web-01")
	stack := follow(node, "stacks")
	equal(t, "the node's stack", stack.at.Path, fmt.Sprint("/admin/stacks/", s.vm("web-01").Stack.ID))
	equal(t, "the stack's node", follow(stack, "nodes").at.Path, fmt.Sprint("/admin/nodes/", s.nodeID(ourNode)))
}

func TestTheNodeFilterHoldsWhenTheControllerIgnoresIt(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-03", "old-web"))
	s.sim.Inject(ignoresStackFilter)
	filter := fmt.Sprint("node=", s.nodeID(ourNode))
	equal(t, "the list", s.names(adminAPI+"/vms?"+filter), []string{"web-01", "web-03"})
	equal(t, "its second page", s.names(adminAPI+"/vms?size=1&page=2&nodes=hide&"+filter), []string{"web-03"})
	equal(t, "its recycle bin", s.names(adminAPI+"/vms?state=deleted&"+filter), []string{"old-web"})
	equal(t, "a node with no stack", s.names(fmt.Sprint(adminAPI, "/vms?node=", s.nodeID("dc1-ctrl-01"))), nil)

	stop := `{"match": "` + filter + `"}`
	s.as(sim.Tenant).post(userAPI+"/vms/bulk/stop", stop).expect(http.StatusUnprocessableEntity)
	equal(t, "stopped", s.childStates(s.run(adminAPI+"/vms/bulk/stop", stop).ID), []string{"web-01 succeeded", "web-03 succeeded"})
	equal(t, "power", s.powerOf("web-01", "web-02", "web-03"), []string{"STOPPED", "STARTED", "STOPPED"})
}

func TestMigratingAVM(t *testing.T) {
	toB := `{"stack": "` + nodeB + `"}`
	arrived := func(name, power string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			equal(t, "node and power", c.VM(name).Stack.Name+" "+c.VM(name).TechStatus, nodeB+" "+power)
		}
	}
	cases := []actionCase{
		{name: "running", do: "vms/web-01/migrate", input: toB, writes: []string{"compute/migrate"}, then: arrived("web-01", "STARTED")},
		{name: "stopped, to a full node", do: "vms/batch-01/migrate", input: toB, arrange: func(c *sim.Cloud) { roomFor(c, nodeB, 0) }, then: arrived("batch-01", "STOPPED")},
		{name: "with no right to nodes", do: "vms/web-01/migrate", input: toB,
			arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"node/list"} }, then: arrived("web-01", "STARTED")},
		{name: "a lost reply", do: "vms/web-01/migrate", input: toB, faults: []sim.Fault{{Path: "compute/migrate", Times: 1, Drop: true, AfterEffect: true}},
			writes: []string{"compute/migrate"}, then: arrived("web-01", "STARTED")},
		{name: "no room", do: "vms/web-01/migrate", input: toB, arrange: func(c *sim.Cloud) { roomFor(c, nodeB, 3) },
			refused: "stack: dc1-cpu-03 has 3 GB of memory free, and the VM needs 4 GB."},
		{name: "pinned", do: "vms/ledger-sql/migrate", input: toB, refused: "It is pinned"},
		{name: "a vGPU", do: "vms/gpu-01/migrate", input: toB, refused: "It holds a vGPU"},
		{name: "a PCI device", do: "vms/web-01/migrate", input: toB, arrange: func(c *sim.Cloud) { c.PCIDevice("accelerator-2").VM = c.VM("web-01") },
			refused: "the PCI device accelerator-2"},
		{name: "its own node", do: "vms/web-01/migrate", input: `{"stack": "dc1-cpu-01"}`, refused: "stack: "},
		{name: "another grid", do: "vms/web-01/migrate", input: `{"stack": "dc2-cpu-01"}`, refused: "stack: "},
		{name: "a restricted node", do: "vms/web-01/migrate", input: toB, arrange: func(c *sim.Cloud) { c.Node(nodeB).Status = "RESTRICTED" }, refused: "stack: "},
	}
	for i, c := range cases {
		cases[i].only, cases[i].arrange = "admin", func(cloud *sim.Cloud) {
			if hosting()(cloud); c.arrange != nil {
				c.arrange(cloud)
			}
		}
	}
	runActions(t, cases)
}
