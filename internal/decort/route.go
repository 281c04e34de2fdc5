package decort

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// A Route sends traffic for a network, such as 10.50.0.0/16, to a gateway.
type Route struct{ Destination, Gateway string }

func (r Route) String() string { return r.Destination + " → " + r.Gateway }

// A StaticRoute is a Route that a network gives to its VMs.
type StaticRoute struct {
	ID ID
	Route
	// VMIDs are those that were granted it. They can be changed only before API 4.2.
	VMIDs []ID
}

// routeSpec is a Route as the controller spells it, with a dotted netmask.
type routeSpec struct {
	Destination string `json:"destination"`
	Netmask     string `json:"netmask"`
	Gateway     string `json:"gateway"`
}

func (r Route) spec() routeSpec {
	network, _ := netip.ParsePrefix(r.Destination) // the form has checked it
	return routeSpec{network.Addr().String(), net.IP(net.CIDRMask(network.Bits(), 32)).String(), r.Gateway}
}

// routesParam is the routes of a network that is being created.
func routesParam(routes []Route) Param {
	specs := make([]routeSpec, len(routes))
	for i, route := range routes {
		specs[i] = route.spec()
	}
	return objects("routes", specs).when(len(specs) > 0)
}

func (s routeSpec) route() Route {
	if bits, size := net.IPMask(net.ParseIP(s.Netmask).To4()).Size(); size > 0 {
		return Route{fmt.Sprintf("%s/%d", s.Destination, bits), s.Gateway}
	}
	return Route{s.Destination + "/" + s.Netmask, s.Gateway}
}

// A RouteTable is the calls and checks for the static routes of one kind of network.
type RouteTable struct {
	group, idParam string

	Has      func(network ID, route Route) *Check
	Lacks    func(network, route ID) *Check
	IsForVMs func(network ID, access RouteAccess) *Check
}

// RouteAccess says that some VMs have a route, or that none of them has.
type RouteAccess struct {
	Route   Route
	VMIDs   []ID
	Granted bool
}

// The route tables. An external network's is for admins, and has its own name for the ID.
var (
	VinsRoutes   = newRouteTable("vins", "vinsId")
	ExtnetRoutes = newRouteTable("extnet", "extnetId")
)

func newRouteTable(group, idParam string) RouteTable {
	t := RouteTable{group: group, idParam: idParam}
	// Adding answers only true, so a new route is known by its fields.
	t.Has = check(group+".route", t.List, func(routes []StaticRoute, want Route) bool {
		return slices.ContainsFunc(routes, func(r StaticRoute) bool { return r.Route == want })
	})
	t.Lacks = check(group+".noroute", t.List, func(routes []StaticRoute, id ID) bool {
		return !slices.ContainsFunc(routes, func(r StaticRoute) bool { return r.ID == id })
	})
	t.IsForVMs = check(group+".routeaccess", t.List, func(routes []StaticRoute, want RouteAccess) bool {
		return slices.ContainsFunc(routes, func(r StaticRoute) bool {
			return r.Route == want.Route && !slices.ContainsFunc(want.VMIDs, func(vm ID) bool {
				return slices.Contains(r.VMIDs, vm) != want.Granted
			})
		})
	})
	return t
}

func (t RouteTable) on(method string, network ID) Call {
	return call(t.group + "/staticRoute" + method).with(arg(t.idParam, network))
}

// List reads a network's routes.
func (t RouteTable) List(c *Client, ctx context.Context, network ID) ([]StaticRoute, error) {
	listed, err := items[struct {
		routeSpec
		ID         ID
		ComputeIDs []ID
	}](ctx, c, t.on("List", network))
	routes := make([]StaticRoute, len(listed))
	for i, r := range listed {
		routes[i] = StaticRoute{r.ID, r.route(), r.ComputeIDs}
	}
	return routes, err
}

// Add makes a route, for some VMs if the platform is older than 4.2.
func (t RouteTable) Add(network ID, route Route, vms []ID) Call {
	s := route.spec()
	return t.on("Add", network).with(arg("destination", s.Destination), arg("netmask", s.Netmask),
		arg("gateway", s.Gateway), opts("computeIds", vms))
}

// Delete removes a route.
func (t RouteTable) Delete(network, route ID) Call {
	return t.on("Del", network).with(arg("routeId", route))
}

// SetAccess grants a route to some VMs, or revokes it from them.
func (t RouteTable) SetAccess(network, route ID, vms []ID, granted bool) Call {
	method := "AccessRevoke"
	if granted {
		method = "AccessGrant"
	}
	return t.on(method, network).with(arg("routeId", route), args("computeIds", vms))
}
