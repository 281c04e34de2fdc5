package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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

func adminWith(t *testing.T, arrange func(*sim.Cloud), options ...harness.Option) harness.Session {
	w := harness.NewWorld(t, options...)
	w.Sim.With(arrange)
	return w.Session(w.As(sim.Admin), "admin")
}

func nodeID(w *harness.World, name string) int {
	return harness.Peek(w, func(c *sim.Cloud) int { return c.Node(name).ID })
}

func nodesOf(w *harness.World, vms ...string) (nodes []string) {
	for _, name := range vms {
		nodes = append(nodes, w.VM(name).Stack.Name)
	}
	return nodes
}

func TestANodeShowsItsUseHardwareAndHistory(t *testing.T) {
	s := adminWith(t, hosting("web-01", "cache-01", "batch-01"))
	page := s.Get(s.Path("nodes/" + ourNode)).Text()
	expect.Contains(t, "the node", page, "Central", "28 GB / 256 GB", "4 / 192", "228 GB", "web-01", "batch-01",
		"northwind-retail")
	expect.Lacks(t, "the node", page, "web-02")

	hardware := s.Get(s.Path("nodes/"+nodeA) + "?tab=hardware").Text()
	expect.Contains(t, "its hardware", hardware, "MHz", "24-47", "ens2f0", "8 of 16", "backplane1")
	expect.Contains(t, "CPU lists of numbers and strings", hardware, "Reserved CPUs0-1", "Isolated CPUs2-3, 4-7")

	repaired := s.Get(s.Path("nodes/dc1-cpu-05") + "?tab=history")
	expect.Contains(t, "the latest change", repaired.Find("tbody tr").First().Text(), "Maintenance", "olga@decs3o",
		"Replace a memory module")
	expect.Equal(t, "changes", repaired.Find("tbody tr").Length(), 3)
	expect.Contains(t, "its state", repaired.Text(), "Needs a reboot")
}

func TestANodeOfAnUnknownFormStaysReadable(t *testing.T) {
	s := adminWith(t, hosting())
	s.Sim.Inject(sim.Fault{Path: "node/get", Status: http.StatusOK,
		Body: `{"id": 7, "name": "odd", "cpuInfo": ["Xeon 6338"], "nicInfo": {"eth7": "up"}, "numaTopology": null, "netaddr": 5}`})
	expect.Contains(t, "its hardware", s.Get("/admin/nodes/7?tab=hardware").Expect(http.StatusOK).Text(), "Xeon 6338",
		"eth7", "reports nothing")
}

func TestAnOldPlatformHasNoNodeHistory(t *testing.T) {
	s := adminWith(t, hosting(), harness.WithVersion(sim.V388))
	expect.Contains(t, "the history", s.Get(s.Path("nodes/"+nodeA)+"?tab=history").Text(), "needs platform API 4.2")
}

func TestNodesAreNarrowedByTheConsole(t *testing.T) {
	s := adminWith(t, hosting())
	for query, want := range map[string][]string{
		"state=maintenance": {"dc1-cpu-05"},
		"q=CTRL":            {"dc1-ctrl-01"},
		"q=10.250.1.12":     {ourNode},
		"size=2&page=2":     {nodeB, nodeC},
		"size=2&page=9":     nil,
		fmt.Sprint("grid=", s.VM("edge-01").Group.Grid.ID): {"dc2-cpu-01", "dc2-cpu-02"},
	} {
		expect.Equal(t, query, s.Names(adminAPI+"/nodes?"+query), want)
	}
}

// A node and its stack have different IDs.
func TestAVMItsNodeAndItsStackAreLinked(t *testing.T) {
	s := adminWith(t, hosting("web-01"))
	follow := func(from harness.Reply, kind string) harness.Reply {
		return s.Get(from.Find("main a[href^='/admin/"+kind+"/']:contains('"+ourNode+"')").AttrOr("href", "/none")).
			Expect(http.StatusOK)
	}
	node := follow(s.Get("/admin/vms?q=web-01"), "nodes")
	expect.Contains(t, "the VM's node", node.Text(), "Empty the node", "web-01")
	stack := follow(node, "stacks")
	expect.Equal(t, "the node's stack", stack.At.Path, fmt.Sprint("/admin/stacks/", s.VM("web-01").Stack.ID))
	expect.Equal(t, "the stack's node", follow(stack, "nodes").At.Path,
		fmt.Sprint("/admin/nodes/", nodeID(s.World, ourNode)))
}

func TestTheNodeFilterHoldsWhenTheControllerIgnoresIt(t *testing.T) {
	s := adminWith(t, hosting("web-01", "web-03", "old-web"))
	s.Sim.Inject(ignoresStackFilter)
	filter := fmt.Sprint("node=", nodeID(s.World, ourNode))
	expect.Equal(t, "the list", s.Names(adminAPI+"/vms?"+filter), []string{"web-01", "web-03"})
	expect.Equal(t, "its second page", s.Names(adminAPI+"/vms?size=1&page=2&nodes=hide&"+filter), []string{"web-03"})
	expect.Equal(t, "its recycle bin", s.Names(adminAPI+"/vms?state=deleted&"+filter), []string{"old-web"})
	expect.Equal(t, "a node with no stack", s.Names(fmt.Sprint(adminAPI, "/vms?node=", nodeID(s.World, "dc1-ctrl-01"))),
		nil)

	stop := `{"match": "` + filter + `"}`
	s.As(sim.Tenant).Post(userAPI+"/vms/bulk/stop", stop).Expect(http.StatusUnprocessableEntity)
	expect.Equal(t, "stopped", s.ChildStates(s.Run(adminAPI+"/vms/bulk/stop", stop).ID),
		[]string{"web-01 succeeded", "web-03 succeeded"})
	expect.Equal(t, "power", s.PowerOf("web-01", "web-02", "web-03"), []string{"STOPPED", "STARTED", "STOPPED"})
}

func TestMigratingAVM(t *testing.T) {
	toB := `{"stack": "` + nodeB + `"}`
	arrived := func(name, power string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "node and power", c.VM(name).Stack.Name+" "+c.VM(name).TechStatus, nodeB+" "+power)
		}
	}
	cases := []harness.ActionCase{
		{Name: "running", Do: "vms/web-01/migrate", Input: toB, Writes: []string{"compute/migrate"},
			Then: arrived("web-01", "STARTED")},
		{Name: "stopped, to a full node", Do: "vms/batch-01/migrate", Input: toB, Arrange: func(c *sim.Cloud) {
			roomFor(c, nodeB, 0)
		}, Then: arrived("batch-01", "STOPPED")},
		{Name: "with no right to nodes", Do: "vms/web-01/migrate", Input: toB,
			Arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"node/list"} },
			Then:    arrived("web-01", "STARTED")},
		{Name: "a lost reply", Do: "vms/web-01/migrate", Input: toB,
			Faults: []sim.Fault{{Path: "compute/migrate", Times: 1, Drop: true, AfterEffect: true}},
			Writes: []string{"compute/migrate"}, Then: arrived("web-01", "STARTED")},
		{Name: "no room", Do: "vms/web-01/migrate", Input: toB, Arrange: func(c *sim.Cloud) { roomFor(c, nodeB, 3) },
			Refused: "stack: dc1-cpu-03 has 3 GB of memory free, and the VM needs 4 GB."},
		{Name: "pinned", Do: "vms/ledger-sql/migrate", Input: toB, Refused: "It is pinned"},
		{Name: "a vGPU", Do: "vms/gpu-01/migrate", Input: toB, Refused: "It holds a vGPU"},
		{Name: "a PCI device", Do: "vms/web-01/migrate", Input: toB, Arrange: func(c *sim.Cloud) {
			c.PCIDevice("accelerator-2").VM = c.VM("web-01")
		},
			Refused: "the PCI device accelerator-2"},
		{Name: "its own node", Do: "vms/web-01/migrate", Input: `{"stack": "dc1-cpu-01"}`, Refused: "stack: "},
		{Name: "another grid", Do: "vms/web-01/migrate", Input: `{"stack": "dc2-cpu-01"}`, Refused: "stack: "},
		{Name: "a restricted node", Do: "vms/web-01/migrate", Input: toB, Arrange: func(c *sim.Cloud) {
			c.Node(nodeB).Status = "RESTRICTED"
		}, Refused: "stack: "},
	}
	for i, c := range cases {
		cases[i].Only, cases[i].Arrange = "admin", func(cloud *sim.Cloud) {
			hosting()(cloud)
			if c.Arrange != nil {
				c.Arrange(cloud)
			}
		}
	}
	harness.RunActions(t, cases)
}
