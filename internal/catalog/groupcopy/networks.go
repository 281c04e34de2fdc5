package groupcopy

import (
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

const networkNotCopied i18n.Key = "is in a network that the copy goes without"

// addressIn is the key of one of the original's addresses.
func addressIn(ref networkRef, ip string) relation.Address {
	return relation.Address{NetType: ref.netType, NetID: ref.id, IP: ip}.Anywhere()
}

// A newAddress is what stands for an address in the copy, and the part that makes its holder.
type newAddress struct {
	decort.PlannedAddress
	part int
}

// isCopied tells a network that the copy makes, with the same range, from one that it only joins.
func (n newThing) isCopied() bool { return n.ID.IsPending() }

// join is an interface like the original's. It keeps its address in a network that is copied.
func (c *Copy) join(ref networkRef, ip string) (nic network.NICInput, part int, ok bool) {
	joined, ok := c.networks[ref]
	nic = network.NICInput{NewNIC: decort.NewNIC{NetType: ref.netType, NetID: joined.ID}, NetworkName: joined.Name}
	if joined.isCopied() {
		nic.IP = ip
	}
	return nic, joined.part, ok
}

// noteAddress records where a reference to one of the original's addresses is to lead.
func (c *Copy) noteAddress(ref networkRef, ip string, holder decort.AddressHolder, made newThing) {
	joined := c.networks[ref]
	planned := decort.PlannedAddress{Shown: made.Name,
		Pending: &decort.PendingAddress{Holder: holder, ID: made.ID, NetType: ref.netType, NetID: joined.ID}}
	if joined.isCopied() && !slices.Contains(decort.BalancerHolders, holder) {
		planned.Shown = ip // which is read all the same, as its holder may have gone by a retry
		c.keepers[ref] = append(c.keepers[ref], made.part)
	}
	if _, known := c.addresses[addressIn(ref, ip)]; !known && ip != "" {
		c.addresses[addressIn(ref, ip)] = newAddress{planned, made.part}
	}
}

func (c *Copy) planGroup(p plan.Plan) {
	c.setDefaultNetwork(&p, c.original.defaultNetwork())
	c.add(kinds.Group, p, nil)
}

// setDefaultNetwork adds a step if the network is the original's default one, and the copy has its like.
func (c *Copy) setDefaultNetwork(p *plan.Plan, ref networkRef) {
	if usual, ok := c.networks[ref]; ok && ref == c.original.defaultNetwork() {
		to := decort.DefaultNet{Type: c.original.DefaultNetType, ID: usual.ID}
		p.Add(relation.DefaultNetStep(c.group.Object, to).Set("Default network", i18n.Raw(usual.Name)))
	}
}

func (c *Copy) planNetwork(n decort.RoutedVins) error {
	p, ref := c.next("Create network"), networkRef{decort.NetVins, n.ID}
	made := decort.Object{ID: p.NextID(), Name: n.Name}
	uplink, connected := c.networks[networkRef{decort.NetExtnet, n.ExtnetID}]
	var demands []quota.Demand
	if connected {
		demands = append(demands, quota.PublicIPs.Demand(1, ""))
	} else if n.ExtnetID != 0 {
		c.omit(kinds.Vins, n.Object, "is copied without its uplink")
	}
	var routes []decort.Route
	for _, route := range n.Routes {
		if !c.copiesGateway(n, route) {
			c.omit(kinds.Vins, n.Object, "is copied without its route %s, which leads to nothing that is copied",
				route.String())
		} else if !c.isGranted(route) {
			routes = append(routes, route.Route)
		}
	}
	err := network.PlanVinsCopy(&p, n.Vins, c.group, uplink.Object, routes)
	c.networks[ref] = newThing{made, len(c.parts)}
	c.setDefaultNetwork(&p, ref)
	c.add(kinds.Vins, p, nil, demands...)
	return err
}

// copiesGateway holds for a gateway that keeps its address in the copy, and for one that is nothing's address.
func (c *Copy) copiesGateway(n decort.RoutedVins, route decort.StaticRoute) bool {
	holder := c.original.graph.HolderOf(relation.Address{NetType: decort.NetVins, NetID: n.ID, IP: route.Gateway})
	switch holder.Kind {
	case kinds.VM:
		return decort.HasID(c.chosen.vms, holder.ID)
	case kinds.FloatingIP:
		return decort.HasID(c.chosen.floatingIPs, holder.ID)
	default:
		return holder.ID == 0
	}
}

// isGranted reports whether a route is for some VMs, and so has to wait for them.
func (c *Copy) isGranted(route decort.StaticRoute) bool {
	return c.grantsRoutes && len(route.VMIDs) > 0
}

// planRules gives a network what leads to the things in it. One part does so, as they all change one router.
func (c *Copy) planRules(n decort.RoutedVins) error {
	p, made := c.next("Add rules"), c.networks[networkRef{decort.NetVins, n.ID}]
	after := []int{made.part}
	_, connected := c.networks[networkRef{decort.NetExtnet, n.ExtnetID}]
	for _, rule := range n.Rules {
		target, ok := c.addresses[addressIn(networkRef{decort.NetVins, n.ID}, rule.LocalIP)]
		switch {
		case !c.withRules || !connected:
			c.omit(kinds.Vins, n.Object, "is copied without its NAT rule %s", rule.String())
		case !ok:
			c.omit(kinds.Vins, n.Object, "is copied without its NAT rule %s, which leads to nothing that is copied",
				rule.String())
		default:
			p.Add(addRuleStep(made.ID, rule.NATSpec, target.PlannedAddress))
			after = append(after, target.part)
		}
	}
	for _, route := range n.Routes {
		if c.isGranted(route) && c.copiesGateway(n, route) {
			var ids []decort.ID
			for _, vm := range c.vmsIn(networkRef{decort.NetVins, n.ID}, route.VMIDs) {
				ids, after = append(ids, vm.ID), append(after, vm.part)
			}
			p.Add(relation.AddRouteStep(decort.VinsRoutes, made.ID, route.Route, ids))
		}
	}
	if len(p.Steps) > 0 {
		p.Subject = n.Name
		c.add(kinds.Vins, p, after)
	}
	return nil
}

func addRuleStep(vins decort.ID, rule decort.NATSpec, to decort.PlannedAddress) plan.Step {
	rule.LocalIP = to.Shown
	step := relation.AddRuleStep(vins, rule)
	step.Call, step.Until = step.Call.At(to), decort.VinsForwardsPorts(vins, rule)
	return step
}

// vmsIn lists the copies of those among some VMs that have an address in a network.
func (c *Copy) vmsIn(ref networkRef, ids []decort.ID) (vms []newThing) {
	for _, vm := range c.chosen.vms {
		made, ok := c.vms[vm.ID]
		if ok && slices.Contains(ids, vm.ID) && len(vm.AddressesIn(ref.netType, ref.id)) > 0 {
			vms = append(vms, made)
		}
	}
	return vms
}

func (c *Copy) planFloatingIP(floating decort.FloatingIP) error {
	ref := networkRef{floating.NetType, floating.NetID}
	at, networkPart, ok := c.join(ref, floating.IP)
	if !ok {
		c.omit(kinds.FloatingIP, floating.Object, networkNotCopied)
		return nil
	}
	p, after := c.next("Create floating IP"), []int{networkPart}
	made := decort.Object{ID: p.NextID(), Name: c.ipNames.take(floating.Name, c.group.Name)}
	label := decort.FloatingIPLabel{Name: made.Name, Description: floating.Description}
	err := network.PlanFloatingIP(&p, c.account(), label, at)
	members := c.vmsIn(ref, floating.MemberIDs)
	for _, vm := range members {
		p.Add(relation.AddMemberStep(made, vm.Object))
		after = append(after, vm.part)
	}
	if len(members) < len(floating.MemberIDs) {
		c.omit(kinds.FloatingIP, floating.Object, "is copied without those of its members that are not copied")
	}
	part := c.add(kinds.FloatingIP, p, after, publicAddresses(at)...)
	c.noteAddress(ref, floating.IP, decort.HeldByFloatingIP, newThing{made, part})
	return err
}

func (c *Copy) account() decort.Account {
	return decort.Account{Object: decort.Object{ID: c.group.AccountID, Name: c.group.AccountName}}
}

func publicAddresses(nics ...network.NICInput) (demands []quota.Demand) {
	for _, nic := range nics {
		if nic.NetType == decort.NetExtnet {
			demands = append(demands, quota.PublicIPs.Demand(1, ""))
		}
	}
	return demands
}
