package network

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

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

func loadTopology(ctx context.Context, c *decort.Client, g decort.Group) (content display.Content, err error) {
	var (
		machines  decort.Page[decort.VM]
		own       []decort.Vins
		balancing []decort.Balancer
		clustered []decort.Cluster
		reading   errgroup.Group
	)
	reading.Go(func() (err error) {
		machines, err = c.VMs(ctx, decort.Query{GroupID: g.ID, Page: 1, Size: drawnVMs})
		return err
	})
	reading.Go(func() (err error) { own, err = liveIn(ctx, c, (*decort.Client).VinsList, g); return })
	reading.Go(func() (err error) { balancing, err = liveIn(ctx, c, (*decort.Client).Balancers, g); return })
	reading.Go(func() (err error) { clustered, err = liveIn(ctx, c, (*decort.Client).Clusters, g); return })
	if err := reading.Wait(); err != nil {
		return content, err
	}

	wires := wiring{}
	for _, v := range own {
		wires[network{decort.NetVins, v.ID}] = nil
	}
	for _, b := range balancing {
		spot := spotOf(kinds.Balancer, "split", b.Object, state.PowerBadge(b.Status, b.TechStatus))
		wires.join(spot, decort.NIC{NetType: decort.NetExtnet, NetID: b.ExtnetID, IP: b.FrontAddress()},
			decort.NIC{NetType: decort.NetVins, NetID: b.VinsID, IP: b.BackAddress()})
	}
	for _, k := range clustered {
		nic := decort.NIC{NetType: decort.NetVins, NetID: k.VinsID}
		if k.VinsID <= 0 {
			nic = decort.NIC{NetType: decort.NetExtnet, NetID: k.ExtnetID}
		}
		wires.join(spotOf(kinds.Cluster, "ship-wheel", k.Object, state.PowerBadge(k.Status, k.TechStatus)), nic)
	}
	slices.SortFunc(machines.Items, func(a, b decort.VM) int { return cmp.Compare(a.Name, b.Name) })
	for _, vm := range machines.Items {
		if vm.GroupID == g.ID {
			wires.join(spotOf(kinds.VM, "monitor", vm.Object, state.PowerBadge(vm.Status, vm.TechStatus)), vm.NICs...)
		}
	}

	switch {
	case len(wires) == 0:
		content.Note = i18n.M("Nothing here yet.")
	case machines.Total > drawnVMs:
		content.Note = i18n.M("The picture has the first %s VMs of %s.", drawnVMs, machines.Total)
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

func (w wiring) join(spot display.TopologyItem, nics ...decort.NIC) {
	nics = slices.DeleteFunc(slices.Clone(nics), func(nic decort.NIC) bool { return nic.NetID <= 0 })
	if len(nics) == 0 {
		nics = []decort.NIC{{}}
	}
	for _, nic := range nics {
		spot.Address = nic.IP
		in := network{nic.NetType, nic.NetID}
		w[in] = append(w[in], spot)
	}
}

// segments reads the networks, and hangs each private one below its uplink.
func (w wiring) segments(ctx context.Context, c *decort.Client) ([]display.TopologyNetwork, error) {
	places := &placeBook{found: map[network]place{}}
	if err := places.read(ctx, c, slices.Collect(maps.Keys(w))); err != nil {
		return nil, err
	}
	var uplinks []network
	for _, p := range places.found {
		if _, known := places.found[p.uplink]; p.uplink.id > 0 && !known && !slices.Contains(uplinks, p.uplink) {
			uplinks = append(uplinks, p.uplink)
		}
	}
	if err := places.read(ctx, c, uplinks); err != nil {
		return nil, err
	}

	order := []decort.NetType{decort.NetExtnet, decort.NetVins, decort.NetVFNIC, decort.NetDPDK, ""}
	networks := slices.SortedFunc(maps.Keys(places.found), func(a, b network) int {
		return cmp.Or(slices.Index(order, a.kind)-slices.Index(order, b.kind), cmp.Compare(a.id, b.id))
	})
	var top []display.TopologyNetwork
	for _, n := range networks {
		if places.found[n].uplink.id > 0 {
			continue
		}
		segment := display.TopologyNetwork{Place: places.found[n].TopologyItem, Members: w[n]}
		for _, below := range networks {
			if n.id > 0 && places.found[below].uplink == n {
				segment.Below = append(segment.Below,
					display.TopologyNetwork{Place: places.found[below].TopologyItem, Members: w[below]})
			}
		}
		top = append(top, segment)
	}
	return top, nil
}

// A place is a network as it is drawn.
type place struct {
	display.TopologyItem
	uplink network
}

type placeBook struct {
	mu    sync.Mutex
	found map[network]place
}

func (b *placeBook) read(ctx context.Context, c *decort.Client, networks []network) error {
	var reading errgroup.Group
	reading.SetLimit(networksAtOnce)
	for _, n := range networks {
		reading.Go(func() error {
			p, err := placeOf(ctx, c, n)
			if errors.Is(err, decort.ErrNotFound) || errors.Is(err, decort.ErrForbidden) {
				// a group's members may be in a network of the account, which its users cannot read
				p, err = bareNetwork(n), nil
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			b.found[n] = p
			return err
		})
	}
	return reading.Wait()
}

func placeOf(ctx context.Context, c *decort.Client, n network) (p place, err error) {
	switch n.kind {
	case decort.NetExtnet:
		e, err := c.Extnet(ctx, n.id)
		p.TopologyItem = spotOf(kinds.Extnet, "globe", e.Object, state.StatusBadge(e))
		p.Address = e.CIDR
		return p, err
	case decort.NetVins:
		v, err := c.VinsDetail(ctx, n.id)
		p.TopologyItem, p.uplink = spotOf(kinds.Vins, "network", v.Object, state.StatusBadge(v)),
			network{decort.NetExtnet, v.ExtnetID}
		p.Address = v.Network
		if v.ExternalIP != "" {
			p.Address += " → " + v.ExternalIP
		}
		return p, err
	}
	return bareNetwork(n), nil
}

func bareNetwork(n network) place {
	name := display.Text(string(n.kind) + " #" + n.id.String())
	if n.id == 0 {
		name = display.Say("No network")
	}
	return place{TopologyItem: display.TopologyItem{Icon: "network", Name: name}}
}
