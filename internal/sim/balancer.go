package sim

import "cmp"

func init() {
	read(both, "lb/get", "lbId!:int", getBalancer)
}

// A Balancer is a load balancer. The VMs that would run it are not simulated.
type Balancer struct {
	Record
	TechStatus string
	Group      *Group
	Extnet     *Network
	Vins       *Vins // may be nil
	Image      *Image
	ForCluster bool
	Sysctl     string
	// Secondary and Floating are set if the balancer is highly available.
	Primary, Secondary, Floating BalancerNode

	Backends  []Backend
	Frontends []Frontend
}

// A BalancerNode has an address on each side of a balancer. Back is nil with no ViNS.
type BalancerNode struct{ Front, Back *NIC }

// A Backend is servers among which connections are shared.
type Backend struct {
	Name      string
	Algorithm string
	Servers   []Endpoint
}

// A Frontend is addresses on which connections for a backend are taken.
type Frontend struct {
	Name     string
	Backend  string
	Bindings []Endpoint
}

// An Endpoint is a server of a backend or a binding of a frontend.
type Endpoint struct {
	Name    string
	Address string
	Port    int
}

func (lb *Balancer) rightOf(user *User) Right { return lb.Group.rightOf(user) }

func (lb *Balancer) address() string { return cmp.Or(lb.Floating.Front, lb.Primary.Front).address() }

// nics has nil for each address that the balancer lacks.
func (lb *Balancer) nics() []*NIC {
	return []*NIC{lb.Primary.Front, lb.Primary.Back, lb.Secondary.Front, lb.Secondary.Back, lb.Floating.Front, lb.Floating.Back}
}

// balancerAddresses is how many addresses that many nodes take in each network. A pair has a floating one too.
func balancerAddresses(nodes int) int {
	if nodes > 1 {
		return nodes + 1
	}
	return nodes
}

// addBalancer makes a running balancer of one or two nodes, in networks that have room.
func (c *call) addBalancer(group *Group, name string, extnet *Network, vins *Vins, nodes int) *Balancer {
	lb := &Balancer{Record: c.newRecord(name, statusEnabled), TechStatus: techStarted, Group: group, Extnet: extnet, Vins: vins}
	for _, node := range []*BalancerNode{&lb.Primary, &lb.Secondary, &lb.Floating}[:balancerAddresses(nodes)] {
		node.Front = c.plugInto(extnet)
		if vins != nil {
			node.Back = c.plugInto(&vins.Network)
		}
	}
	return insert(c, &c.Balancers, lb)
}

func (c *call) discardBalancer(lb *Balancer, permanently bool) {
	c.discard(&lb.Record, permanently)
	lb.TechStatus = techStopped
	if permanently {
		unplug(lb.nics()...)
		lb.Primary, lb.Secondary, lb.Floating = BalancerNode{}, BalancerNode{}, BalancerNode{}
	}
}

func getBalancer(c *call) (any, error) {
	lb, err := lookup(c, &c.Balancers, "load balancer", c.int("lbId"), RightRead)
	if err != nil {
		return nil, err
	}
	return shaped(c, lb, (*Balancer).userWire, (*Balancer).adminWire), nil
}
