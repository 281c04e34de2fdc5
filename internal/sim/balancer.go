package sim

import (
	"cmp"
	"slices"
)

func init() {
	read(both, "lb/get", "lbId!:int", getBalancer)
	const filters = "accountID:int by_id:int name rgId:int techStatus frontIp backIp page:int size:int"
	read(both, "lb/list", filters+" status includedeleted:bool", listBalancers)
	read(both, "lb/listDeleted", filters, listBalancers)
}

// A Balancer is a load balancer. The VMs that would run it are not simulated.
type Balancer struct {
	Record
	TechStatus string
	Group      *Group
	// It is in one of these networks, or in both.
	Extnet     *Network
	Vins       *Vins
	Image      *Image
	ForCluster bool
	// Sysctl is a JSON object.
	Sysctl   string
	Restarts int
	// Secondary and Floating are set if the balancer is highly available.
	Primary, Secondary, Floating BalancerNode

	Backends  []Backend
	Frontends []Frontend
}

// A BalancerNode has an address on each side of a balancer. One is nil if the balancer lacks that network.
type BalancerNode struct{ Front, Back *NIC }

// Balancer finds the latest load balancer with that name.
func (cloud *Cloud) Balancer(name string) *Balancer { return latest(&cloud.Balancers, name) }

func (lb *Balancer) rightOf(user *User) Right { return lb.Group.rightOf(user) }

func (lb *Balancer) address() string { return cmp.Or(lb.Floating.Front, lb.Primary.Front).address() }

// nics has nil for each address that the balancer lacks.
func (lb *Balancer) nics() []*NIC {
	return []*NIC{lb.Primary.Front, lb.Primary.Back, lb.Secondary.Front, lb.Secondary.Back, lb.Floating.Front,
		lb.Floating.Back}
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
	lb := &Balancer{Record: c.newRecord(name, statusEnabled), TechStatus: techStarted, Group: group,
		Extnet: extnet, Vins: vins}
	c.plugBalancer(lb, []*BalancerNode{&lb.Primary, &lb.Secondary, &lb.Floating}[:balancerAddresses(nodes)]...)
	return insert(c, &c.Balancers, lb)
}

func (c *call) plugBalancer(lb *Balancer, nodes ...*BalancerNode) {
	for _, node := range nodes {
		if lb.Extnet != nil {
			node.Front = c.plugInto(lb.Extnet)
		}
		if lb.Vins != nil {
			node.Back = c.plugInto(&lb.Vins.Network)
		}
	}
}

func (lb *Balancer) networks() []*Network {
	var networks []*Network
	if lb.Extnet != nil {
		networks = append(networks, lb.Extnet)
	}
	if lb.Vins != nil {
		networks = append(networks, &lb.Vins.Network)
	}
	return networks
}

// HighlyAvailable reports whether the balancer has a second node.
func (lb *Balancer) HighlyAvailable() bool { return lb.Secondary != BalancerNode{} }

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

func listBalancers(c *call) (any, error) {
	wantsAddress := func(name string, nics ...*NIC) bool {
		return slices.ContainsFunc(nics, func(nic *NIC) bool { return c.wantsExactly(name, nic.address()) })
	}
	return pagedShaped(c, c.Balancers.Where(func(lb *Balancer) bool {
		return c.sees(lb) && c.wantsStatus(lb.Status, "includedeleted") && c.wantsID("by_id", lb.ID) &&
			c.wantsPart("name", lb.Name) &&
			c.wantsID("accountID", lb.Group.Account.ID) && c.wantsID("rgId", lb.Group.ID) &&
			c.wantsExactly("techStatus", lb.TechStatus) &&
			wantsAddress("frontIp", lb.Primary.Front, lb.Secondary.Front, lb.Floating.Front) &&
			wantsAddress("backIp", lb.Primary.Back, lb.Secondary.Back, lb.Floating.Back)
	}), (*Balancer).userItem, (*Balancer).adminItem), nil
}

// balancerToChange finds the call's balancer, in a status that allows changes or in one of those given.
func (c *call) balancerToChange(allowed ...string) (*Balancer, error) {
	lb, err := lookup(c, &c.Balancers, "load balancer", c.int("lbId"), RightWrite)
	if err != nil {
		return nil, err
	}
	return lb, lb.checkStatus(allowed...)
}

// onBalancer makes a handler of a change that answers true.
func onBalancer(change func(*call, *Balancer) error, allowed ...string) handler {
	return func(c *call) (any, error) {
		lb, err := c.balancerToChange(allowed...)
		if err != nil {
			return nil, err
		}
		return true, change(c, lb)
	}
}
