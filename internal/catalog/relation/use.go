// Package relation knows what uses what. Each kind declares what its record uses, and previews, "Used by", the topology
// and the path check read those facts backwards.
package relation

import (
	"cmp"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Way is how one resource uses another.
type Way int

// The ways. The first three lead to an address, and so to whatever has it.
const (
	// Serves is a balancer's server, Forwards a network's NAT rule, and Routes the gateway of its static route.
	Serves Way = iota
	Forwards
	Routes
	// Shares is a floating IP's member.
	Shares
	// Owns is a cluster's or a service's part.
	Owns
	// Joins is an address in a network, and DefaultsTo a resource group's default network.
	Joins
	DefaultsTo
	// Holds is a VM's disk or device.
	Holds
	// MadeFrom is an image or a template.
	MadeFrom
	// LiesIn is an account or a resource group, and RestsOn a grid, a stack or a storage endpoint.
	LiesIn
	RestsOn
)

// A Thing is a resource of any kind. Its Record is nil if it was only referred to, and not read.
type Thing struct {
	Kind string
	decort.Object
	Record decort.Record
}

type key struct {
	kind string
	id   decort.ID
}

func (t Thing) key() key { return key{t.Kind, t.ID} }

// Link leads to its page.
func (t Thing) Link() display.Value { return display.Link(t.Kind, t.ID, t.Name) }

// AsManager words a cluster or a service for a sentence about its part. The zero Thing stands for one that is not
// known.
func (t Thing) AsManager() display.Value {
	link := t.Link()
	switch t.Kind {
	case kinds.Cluster:
		link.Text = i18n.M("the cluster %s", t.Name)
	case kinds.Service:
		link.Text = i18n.M("the service %s", t.Name)
	default:
		link.Text = i18n.M("a cluster or a service")
	}
	return link
}

// Named is a thing of which only the kind, the ID and maybe the name are known.
func Named(kind string, id decort.ID, name string) Thing {
	return Thing{Kind: kind, Object: decort.Object{ID: id, Name: cmp.Or(name, "#"+id.String())}}
}

// An Address is a place in a network. Its IP is empty for a cluster, whose nodes have the addresses.
type Address struct {
	NetType decort.NetType
	NetID   decort.ID
	IP      string
}

// AddressOf is where an interface is.
func AddressOf(nic decort.NIC) Address { return Address{nic.NetType, nic.NetID, nic.IP} }

// A Use says that one resource rests on another.
type Use struct {
	Way Way
	// Used has no ID if the use leads to an address that nothing is known to have.
	User, Used Thing
	// Address is where the use leads or, for Joins, where the user is.
	Address Address
	// These are the user's part, for the ways that have one.
	Rule   *decort.NATRule
	Server *plan.BackendServer
	Route  *decort.Route
}

// Part names the rule, server or route, or is "".
func (u Use) Part() string {
	switch {
	case u.Rule != nil:
		return u.Rule.String()
	case u.Server != nil:
		return u.Server.Backend + "/" + u.Server.Name
	case u.Route != nil:
		return u.Route.String()
	}
	return ""
}
