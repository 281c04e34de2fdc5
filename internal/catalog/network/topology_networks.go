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
)

// This file draws the networks of a topology.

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
