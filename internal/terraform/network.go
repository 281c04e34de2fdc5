package terraform

import (
	"fmt"
	"net"

	"decort-console/internal/decort"
)

func (f *file) network(n decort.RoutedVins) {
	if !f.settled("Private network", n.Object) {
		return
	}
	r := f.addObject(networkKind, n.Object)
	r.text("name", n.Name)
	r.textIfAny("desc", n.Description)
	if n.GroupID > 0 {
		r.SetAttributeRaw("rg_id", f.idOf(groupKind, n.GroupID))
	} else {
		r.id("account_id", n.AccountID)
	}
	r.text("ipcidr", n.Network)
	r.numberIfAny("ext_net_id", int(n.ExtnetID))
	if n.Status == decort.Disabled {
		r.flag("enable", false)
	}
	// A rule has its VM's address as text, since a reference would make a cycle.
	for _, rule := range n.Rules {
		nat := r.block("nat_rule")
		nat.text("proto", rule.Protocol)
		nat.number("ext_port_start", rule.PublicStart)
		nat.number("ext_port_end", rule.PublicEnd)
		nat.text("int_ip", rule.LocalIP)
		nat.number("int_port", rule.LocalPort)
	}
	r.ignore("ipcidr", "ext_net_id")
	r.lifecycle()
	for _, route := range n.Routes {
		f.route(r, n.Object, route)
	}
}

func (f *file) route(network *resource, of decort.Object, route decort.StaticRoute) {
	address, destination, err := net.ParseCIDR(route.Destination)
	if err != nil {
		f.leaveOutOf(network, fmt.Sprintf("the route to %q, which is not a network", route.Destination))
		return
	}
	r := f.add("decort_vins_static_route", of.Name+" "+route.Destination, of.Key(), route.ID.String())
	r.reference("vins_id", network.address, "id")
	r.text("destination", address.String())
	r.text("netmask", net.IP(destination.Mask).String())
	r.text("gateway", route.Gateway)
}
