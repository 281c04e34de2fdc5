// Package groupcopy plans a copy of what a resource group holds. Each thing is made by a job of its own, with its
// domain's usual steps.
package groupcopy

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/survey"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// maxThings bounds the reads of a preview and the jobs of a copy.
const maxThings = 200

// contents are the things of a group that can be copied.
type contents struct {
	networks    []decort.RoutedVins
	disks       []decort.Disk
	vms         []decort.VM
	floatingIPs []decort.FloatingIP
	balancers   []decort.Balancer
	clusters    []decort.Cluster
}

// An original is the group that is copied.
type original struct {
	decort.Group
	contents
	graph relation.Graph
	// uncopyable is what it holds besides its contents.
	uncopyable []plan.Affected
}

func readOriginal(f *resource.Form, group decort.Group) original {
	o := original{Group: group, graph: relation.Load(f, group)}
	things := o.graph.Within(o.graph.Subject)
	for _, use := range o.graph.UsersOf(things...) {
		isNew := !slices.ContainsFunc(things, func(t relation.Thing) bool {
			return t.Kind == use.User.Kind && t.ID == use.User.ID
		})
		if use.Way == relation.Shares && isNew { // a floating IP outside the group's networks
			things = append(things, use.User)
		}
		if use.Part() != "" && !use.Used.Status.Gone() {
			o.uncopyable = append(o.uncopyable, omitted(use.User.Kind, use.User.Object,
				"is outside the group, and its %s leads only to the original %s", use.Part(), use.Used.Name))
		}
	}
	things = slices.DeleteFunc(things, func(t relation.Thing) bool {
		return t.Status.Gone() || o.graph.ManagerOf(t).ID != 0
	})
	if len(things)-1 > maxThings {
		f.Reject(form.Fault{Message: i18n.M("It holds %s resources. A group with more than %s cannot be copied.",
			len(things)-1, maxThings)})
		return o
	}
	slices.SortStableFunc(things, func(a, b relation.Thing) int { return cmp.Compare(a.ID, b.ID) })
	for _, thing := range things {
		o.sort(thing)
	}
	o.readWhole(f)
	return o
}

// sort files a thing under its kind.
func (o *original) sort(thing relation.Thing) {
	omit := func(why i18n.Key) { o.uncopyable = append(o.uncopyable, omitted(thing.Kind, thing.Object, why)) }
	if part, ok := thing.Record.(interface{ Managed() bool }); ok && part.Managed() {
		omit("is a part of a cluster or a service")
		return
	}
	if thing.Status == decort.Modeled {
		omit("was never fully created")
		return
	}
	switch record := thing.Record.(type) {
	case decort.RoutedVins:
		o.networks = append(o.networks, record)
	case decort.Vins: // whose rules and routes are among the Unread
		o.networks = append(o.networks, decort.RoutedVins{Vins: record})
	case decort.VM:
		o.vms = append(o.vms, record)
	case decort.FloatingIP:
		o.floatingIPs = append(o.floatingIPs, record)
	case decort.Balancer:
		o.balancers = append(o.balancers, record)
	case decort.Cluster:
		o.clusters = append(o.clusters, record)
	case decort.Service:
		omit("is a basic service, and those are not copied")
	}
}

// readWhole reads what the lists leave out.
func (o *original) readWhole(f *resource.Form) {
	reads := survey.For(f)
	for i, network := range o.networks {
		survey.Require(reads, &o.networks[i].Vins, (*decort.Client).VinsDetail, network.ID)
	}
	for i, vm := range o.vms {
		survey.Require(reads, &o.vms[i], (*decort.Client).VM, vm.ID)
	}
	for i, balancer := range o.balancers {
		survey.Require(reads, &o.balancers[i], (*decort.Client).Balancer, balancer.ID)
	}
	reads.Finish(f)
	for _, vm := range o.vms {
		for _, disk := range vm.DataDisks() {
			if listed, ok := relation.Find[decort.Disk](o.graph, kinds.Disk, disk.ID); ok {
				disk = listed
			}
			if !decort.HasID(o.disks, disk.ID) {
				o.disks = append(o.disks, disk)
			}
		}
	}
}

// A networkRef names a network of either type.
type networkRef struct {
	netType decort.NetType
	id      decort.ID
}

// networksInUse lists the private and external networks that the contents are connected to.
func (c contents) networksInUse() (used []networkRef) {
	add := func(netType decort.NetType, id decort.ID) {
		if ref := (networkRef{netType, id}); id > 0 && netType.Addressed() && !slices.Contains(used, ref) {
			used = append(used, ref)
		}
	}
	for _, network := range c.networks {
		add(decort.NetExtnet, network.ExtnetID)
	}
	for _, vm := range c.vms {
		for _, nic := range vm.NICs {
			add(nic.NetType, nic.NetID)
		}
	}
	for _, floating := range c.floatingIPs {
		add(floating.NetType, floating.NetID)
	}
	for _, balancer := range c.balancers {
		add(decort.NetExtnet, balancer.ExtnetID)
		add(decort.NetVins, balancer.VinsID)
	}
	for _, cluster := range c.clusters {
		add(decort.NetExtnet, cluster.ExtnetID)
		add(decort.NetVins, cluster.VinsID)
	}
	return used
}

// defaultNetwork has no ID if the group has none.
func (o original) defaultNetwork() networkRef {
	switch o.DefaultNetType {
	case decort.DefNetPrivate:
		return networkRef{decort.NetVins, max(o.DefaultNetID, 0)}
	case decort.DefNetPublic:
		return networkRef{decort.NetExtnet, max(o.DefaultNetID, 0)}
	}
	return networkRef{}
}

// outsideNetworks are those that the group does not hold, and that it or some of its contents use.
func (o original) outsideNetworks(of contents) []networkRef {
	used := of.networksInUse()
	if usual := o.defaultNetwork(); usual.id != 0 && !slices.Contains(used, usual) {
		used = append(used, usual)
	}
	return slices.DeleteFunc(used, func(ref networkRef) bool {
		return ref.netType == decort.NetVins && decort.HasID(o.networks, ref.id)
	})
}

func omitted(kind string, object decort.Object, why i18n.Key, args ...any) plan.Affected {
	return plan.Affected{Kind: kind, ID: object.Key(), Name: object.Name, Effect: i18n.M(why, args...)}
}
