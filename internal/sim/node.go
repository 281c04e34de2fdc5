package sim

import "slices"

const (
	statusInstalling  = "INSTALLING"
	statusMaintenance = "MAINTENANCE"
	statusRestricted  = "RESTRICTED"
)

func init() {
	read(cloudbroker, "node/list", "page:int size:int", listNodes)
	read(cloudbroker, "node/get", "nid!:int", getNode)
}

// A Node is a physical server.
type Node struct {
	Record
	Grid *Grid
	// RAM is in MB, of which ReservedRAM is the host's own.
	RAM, ReservedRAM int
	// Cores are those of both sockets.
	Cores       int
	DPDK        bool
	NeedsReboot bool
	// Moves has the last move to each status.
	Moves map[string]NodeMove
}

// A NodeMove is a change of a node's status.
type NodeMove struct {
	Stamp
	Reason string
}

// Node finds the node with that name.
func (cloud *Cloud) Node(name string) *Node { return latest(&cloud.Nodes, name) }

// StackOf is nil for a node that hosts no VMs.
func (cloud *Cloud) StackOf(node *Node) *Stack {
	return cloud.Stacks.Find(func(s *Stack) bool { return s.Node == node })
}

func (*Node) rightOf(*User) Right { return RightRead }

// loadOf adds up the VMs that take a node's memory: all but those that are off.
func (cloud *Cloud) loadOf(node *Node) (load Size, vms int) {
	for _, vm := range cloud.VMs.All() {
		if vm.Stack != nil && vm.Stack.Node == node && vm.live() && !vm.off() {
			load.CPU, load.RAM, vms = load.CPU+vm.CPU, load.RAM+vm.RAM, vms+1
		}
	}
	return load, vms
}

func (n *Node) freeRAM(load Size) int { return max(n.RAM-n.ReservedRAM-load.RAM, 0) }

// routersOn counts the routers of private networks, which all run on the first stack of their grid.
func (cloud *Cloud) routersOn(node *Node) int {
	stacks := cloud.Stacks.All()
	if first := slices.IndexFunc(stacks, func(s *Stack) bool { return s.Node.Grid == node.Grid }); first < 0 ||
		stacks[first].Node != node {
		return 0
	}
	return len(cloud.Vins.Where(func(v *Vins) bool { return v.Grid == node.Grid && v.live() }))
}

func listNodes(c *call) (any, error) { return paged(c, c.Nodes.All(), c.nodeItem), nil }

func getNode(c *call) (any, error) {
	node, err := lookup(c, &c.Nodes, "node", c.int("nid"), RightRead)
	if err != nil {
		return nil, err
	}
	return c.wholeNode(node), nil
}
