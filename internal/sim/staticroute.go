package sim

import (
	"encoding/json"
	"net"
	"net/netip"
	"slices"
)

func init() {
	read(both, "vins/staticRouteList", "vinsId!:int", listStaticRoutes(routedVins))
	writeStaticRoutes(both, "vins", "vinsId", routedVins)
}

// Routing is the static routes of a ViNS or an external network.
type Routing struct {
	Routes []StaticRoute

	lastRouteID int
}

// A StaticRoute is given by DHCP to the VMs of a network.
type StaticRoute struct {
	ID          int
	Destination netip.Prefix
	Gateway     netip.Addr
	// VMs are those that were granted it, which ended with 4.2.
	VMs []*VM
}

// A routed finds the network that a call names, with its routes.
type routed func(c *call, need Right) (*Network, *Routing, error)

func routedVins(c *call, need Right) (*Network, *Routing, error) {
	v, err := c.vins(need)
	if err != nil {
		return nil, nil, err
	}
	return &v.Network, &v.Routing, nil
}

// writeStaticRoutes declares the calls that change the routes of one kind of network.
func writeStaticRoutes(groups api, group, idParam string, find routed) {
	declare := func(method, params string, change func(*call, *Network, *Routing) error) {
		write(groups, group+"/staticRoute"+method, idParam+"!:int "+params, func(c *call) (any, error) {
			n, routing, err := find(c, RightWrite)
			if err == nil {
				err = n.checkStatus()
			}
			if err != nil {
				return nil, err
			}
			return true, change(c, n, routing)
		})
	}
	declare("Add", "destination! netmask! gateway! computeIds:[]int", addStaticRoute)
	declare("Del", "routeId!:int", deleteStaticRoute)
	declare("AccessGrant", "routeId!:int computeIds:[]int", changeRouteAccess(true))
	declare("AccessRevoke", "routeId!:int computeIds:[]int", changeRouteAccess(false))
}

func listStaticRoutes(find routed) handler {
	return func(c *call) (any, error) {
		_, routing, err := find(c, RightRead)
		if err != nil {
			return nil, err
		}
		return whole(each(routing.Routes, StaticRoute.wire)), nil
	}
}

// A routeSpec is a route as calls spell it, with a dotted netmask.
type routeSpec struct {
	Destination string `json:"destination"`
	Netmask     string `json:"netmask"`
	Gateway     string `json:"gateway"`
}

func (r *Routing) addRoute(n *Network, spec routeSpec, vms []*VM) error {
	destination, _ := netip.ParseAddr(spec.Destination)
	gateway, _ := netip.ParseAddr(spec.Gateway)
	bits, size := net.IPMask(net.ParseIP(spec.Netmask).To4()).Size()
	prefix := netip.PrefixFrom(destination, bits)
	switch {
	case size == 0:
		return badRequest("netmask should be like 255.255.255.0")
	case !destination.Is4() || prefix != prefix.Masked():
		return badRequest("destination is not the address of a network with this netmask")
	case !n.Prefix.Contains(gateway):
		return badRequest("gateway is not in network %s (%s)", n.Name, n.Prefix)
	case slices.ContainsFunc(r.Routes, func(other StaticRoute) bool {
		return other.Destination == prefix && other.Gateway == gateway
	}):
		return conflict("Network %s already has this route", n.Name)
	}
	r.lastRouteID++
	r.Routes = append(r.Routes, StaticRoute{r.lastRouteID, prefix, gateway, vms})
	return nil
}

// addRoutesFrom takes the JSON objects of a create call.
// A refusal leaves some added, so the network must not be stored yet.
func (r *Routing) addRoutesFrom(n *Network, objects []string) error {
	for _, object := range objects {
		var spec routeSpec
		if json.Unmarshal([]byte(object), &spec) != nil {
			return badRequest("A route should be an object with destination, netmask and gateway")
		}
		if err := r.addRoute(n, spec, nil); err != nil {
			return err
		}
	}
	return nil
}

func addStaticRoute(c *call, n *Network, r *Routing) error {
	vms, err := c.routeVMs(n)
	if err != nil {
		return err
	}
	return r.addRoute(n, routeSpec{c.str("destination"), c.str("netmask"), c.str("gateway")}, vms)
}

// routeVMs finds the VMs that the call names, all of which must be in the network.
func (c *call) routeVMs(n *Network) (vms []*VM, err error) {
	if c.has("computeIds") && c.version >= V42 {
		return nil, badRequest("The computes of a static route are read-only")
	}
	attached := c.vmsIn(n)
	for _, id := range c.ints("computeIds") {
		if !slices.Contains(attached, c.VMs.Get(id)) {
			return nil, badRequest("Compute %d is not attached to network %s", id, n.Name)
		}
		vms = append(vms, c.VMs.Get(id))
	}
	return vms, nil
}

func (r *Routing) routeIndex(id int) (int, error) {
	if i := slices.IndexFunc(r.Routes, func(route StaticRoute) bool { return route.ID == id }); i >= 0 {
		return i, nil
	}
	return 0, missing("static route", id)
}

func deleteStaticRoute(c *call, _ *Network, r *Routing) error {
	i, err := r.routeIndex(c.int("routeId"))
	if err == nil {
		r.Routes = slices.Delete(r.Routes, i, i+1)
	}
	return err
}

func changeRouteAccess(grant bool) func(*call, *Network, *Routing) error {
	return func(c *call, n *Network, r *Routing) error {
		i, err := r.routeIndex(c.int("routeId"))
		if err != nil {
			return err
		}
		vms, err := c.routeVMs(n)
		if err != nil {
			return err
		}
		route := &r.Routes[i]
		route.VMs = slices.DeleteFunc(route.VMs, func(vm *VM) bool { return slices.Contains(vms, vm) })
		if grant {
			route.VMs = append(route.VMs, vms...)
		}
		return nil
	}
}

type staticRouteWire struct {
	routeSpec
	ComputeIDs []int  `json:"computeIds"`
	GUID       string `json:"guid"`
	ID         int    `json:"id"`
}

func (r StaticRoute) wire() staticRouteWire {
	netmask := net.IP(net.CIDRMask(r.Destination.Bits(), 32)).String()
	return staticRouteWire{routeSpec{r.Destination.Addr().String(), netmask, r.Gateway.String()}, ids(r.VMs),
		guidOf("route", r.ID), r.ID}
}
