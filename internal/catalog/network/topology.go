package network

import (
	"context"
	"slices"

	"decort-console/internal/catalog/relation"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	drawnVMs       = 500
	networksAtOnce = 8
)

// TopologyTab draws a resource group's networks and what is in them.
var TopologyTab = resource.Tab[decort.Group]{Slug: "topology", Title: "Topology",
	Panels: []resource.Panel[decort.Group]{{Title: "Topology", Load: loadTopology}}}

// A network is one of any type. The zero network is where things with none are drawn.
type network struct {
	kind decort.NetType
	id   decort.ID
}

// A wiring says what of a group has an address in which network.
type wiring map[network][]display.TopologyItem

// A groupPicture is what a group has that is drawn.
type groupPicture struct {
	vms       decort.Page[decort.VM]
	networks  []decort.Vins
	balancers []decort.Balancer
	clusters  []decort.Cluster
	floating  []decort.FloatingIP
	// services have their VMs. Those that hold a cluster's nodes are left out.
	services []decort.Service
}

func readPicture(ctx context.Context, c *decort.Client, g decort.Group) (p groupPicture, err error) {
	var reading errgroup.Group
	reading.Go(func() (err error) {
		p.vms, err = c.VMs(ctx, decort.Query{GroupID: g.ID, Page: 1, Size: drawnVMs})
		return err
	})
	reading.Go(func() (err error) { p.networks, err = liveIn(ctx, c, (*decort.Client).VinsList, g); return })
	reading.Go(func() (err error) { p.balancers, err = liveIn(ctx, c, (*decort.Client).Balancers, g); return })
	reading.Go(func() (err error) { p.clusters, err = liveIn(ctx, c, (*decort.Client).Clusters, g); return })
	reading.Go(func() (err error) {
		p.floating, err = decort.All(ctx, c, (*decort.Client).FloatingIPs, decort.Query{AccountID: g.AccountID},
			state.Usable)
		return decort.UnlessHidden(err)
	})
	if c.Mode() == decort.User {
		reading.Go(func() (err error) {
			p.services, err = liveIn(ctx, c, (*decort.Client).Services, g)
			return decort.UnlessHidden(err)
		})
	}
	if err := reading.Wait(); err != nil {
		return p, err
	}
	p.services = slices.DeleteFunc(p.services, func(s decort.Service) bool {
		return slices.ContainsFunc(p.clusters, func(k decort.Cluster) bool { return k.ServiceID == s.ID })
	})
	reading.SetLimit(networksAtOnce)
	for i, s := range p.services {
		reading.Go(func() (err error) { p.services[i], err = c.Service(ctx, s.ID); return })
	}
	return p, reading.Wait()
}

// wiring draws a service in the networks of its VMs, and a floating IP if it is in a network or has a VM of the group.
func (p groupPicture) wiring(g decort.Group) wiring {
	wires := wiring{}
	for _, v := range p.networks {
		wires[network{decort.NetVins, v.ID}] = nil
	}
	for _, b := range p.balancers {
		serving := slices.CompactFunc(relation.AddressesOf(b), func(a, b relation.Address) bool {
			return a.NetType == b.NetType
		})
		wires.join(spotOf(kinds.Balancer, "split", b.Object, state.PowerBadge(b.Status, b.TechStatus)), serving)
	}
	for _, f := range p.floating {
		_, inOwnNetwork := wires[network{f.NetType, f.NetID}]
		hasVM := slices.ContainsFunc(f.MemberIDs, func(id decort.ID) bool { return slices.Contains(g.VMIDs, id) })
		if inOwnNetwork && f.NetType == decort.NetVins || hasVM {
			wires.join(spotOf(kinds.FloatingIP, "anchor", f.Object, state.StatusBadge(f)), relation.AddressesOf(f))
		}
	}
	for _, k := range p.clusters {
		wires.join(spotOf(kinds.Cluster, "ship-wheel", k.Object, state.PowerBadge(k.Status, k.TechStatus)),
			relation.AddressesOf(k))
	}
	for _, s := range p.services {
		wires.join(spotOf(kinds.Service, "boxes", s.Object, state.PowerBadge(s.Status, s.TechStatus)), p.networksOf(s))
	}
	i18n.SortByText(p.vms.Items, func(vm decort.VM) string { return vm.Name })
	for _, vm := range p.vms.Items {
		if vm.GroupID == g.ID {
			wires.join(spotOf(kinds.VM, "monitor", vm.Object, state.PowerBadge(vm.Status, vm.TechStatus)),
				relation.AddressesOf(vm))
		}
	}
	return wires
}

func (p groupPicture) networksOf(s decort.Service) (networks []relation.Address) {
	for _, vm := range p.vms.Items {
		for _, at := range relation.AddressesOf(vm) {
			at.IP = ""
			if decort.HasID(s.VMs, vm.ID) && !slices.Contains(networks, at) {
				networks = append(networks, at)
			}
		}
	}
	return networks
}

func loadTopology(ctx context.Context, c *decort.Client, g decort.Group) (content display.Content, err error) {
	picture, err := readPicture(ctx, c, g)
	if err != nil {
		return content, err
	}
	wires := picture.wiring(g)
	switch {
	case len(wires) == 0:
		content.Note = i18n.M("Nothing here yet.")
	case picture.vms.Total > drawnVMs:
		content.Note = i18n.M("The picture has the first %s VMs of %s.", drawnVMs, picture.vms.Total)
	}
	content.Topology, err = wires.segments(ctx, c)
	return content, err
}

func liveIn[T kinds.Owned](ctx context.Context, c *decort.Client, list decort.Lister[T], g decort.Group) ([]T, error) {
	return decort.All(ctx, c, list, kinds.InGroup(g),
		func(r T) bool { return r.OwnedBy().GroupID == g.ID && !r.Identity().Status.Gone() })
}

func spotOf(kind, icon string, o decort.Object, badge display.Value) display.TopologyItem {
	return display.TopologyItem{Icon: icon, Name: display.Link(kind, o.ID, o.Name), State: badge}
}

func (w wiring) join(spot display.TopologyItem, addresses []relation.Address) {
	if len(addresses) == 0 {
		addresses = []relation.Address{{}}
	}
	for _, at := range addresses {
		spot.Address = at.IP
		in := network{at.NetType, at.NetID}
		w[in] = append(w[in], spot)
	}
}
