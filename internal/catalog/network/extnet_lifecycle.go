package network

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var extnetLifecycle = []resource.Operation[decort.Extnet]{actions.Enable[decort.Extnet](decort.ExtnetStatus,
	decort.EnableExtnet), disableExtnet, destroyExtnet}

// An occupant is something that has addresses in an external network.
type occupant struct {
	decort.Object
	kind string
	noun i18n.Key
	ips  []string
}

// equipmentIn lists the occupants other than VMs, of the kinds that the caller may list.
func equipmentIn(c *decort.Client, ctx context.Context, e decort.Extnet) ([]occupant, error) {
	var routers, balancers, floating []occupant
	var reads errgroup.Group
	reads.Go(func() error {
		// A list of private networks tells only the address of an uplink.
		taken := map[string]bool{}
		for _, r := range e.Reservations {
			taken[r.IP] = r.IP != ""
		}
		found, err := decort.All(ctx, c, (*decort.Client).VinsList, decort.Query{}, func(v decort.Vins) bool {
			return taken[v.ExternalIP] && (v.GID == 0 || v.GID == e.GID)
		})
		for _, v := range found {
			routers = append(routers, occupant{v.Object, kinds.Vins, "Private network", []string{v.ExternalIP}})
		}
		return unlessHidden(err)
	})
	reads.Go(func() error {
		found, err := decort.All(ctx, c, (*decort.Client).Balancers, decort.Query{}, func(b decort.Balancer) bool {
			return b.ExtnetID == e.ID
		})
		for _, b := range found {
			balancers = append(balancers, occupant{b.Object, kinds.Balancer, "Load balancer",
				[]string{b.FloatingFrontIP, b.Primary.FrontIP, b.Secondary.FrontIP}})
		}
		return unlessHidden(err)
	})
	reads.Go(func() error {
		found, err := decort.All(ctx, c, (*decort.Client).FloatingIPs, decort.Query{ExtnetID: e.ID},
			func(f decort.FloatingIP) bool {
				return f.NetType == decort.NetExtnet && f.NetID == e.ID
			})
		for _, f := range found {
			floating = append(floating, occupant{f.Object, kinds.FloatingIP, "Floating IP", []string{f.IP}})
		}
		return unlessHidden(err)
	})
	err := reads.Wait()
	return slices.Concat(routers, balancers, floating), err
}

var extnetEquipmentPanel = resource.Panel[decort.Extnet]{Title: "Routers and other equipment",
	Load: func(ctx context.Context, c *decort.Client, e decort.Extnet) (display.Content, error) {
		found, err := equipmentIn(c, ctx, e)
		content := display.Content{Table: display.NewTable("No router, load balancer or floating IP is in it.", "Name",
			"Type", "Address")}
		for _, o := range firstRows(&content, found) {
			content.Table.Add(display.Link(o.kind, o.ID, o.Name), display.Say(o.noun),
				display.Each(o.ips, display.Mono[string]))
		}
		return content, err
	}}

// extnetDependants are what rests on an external network.
type extnetDependants struct {
	occupants []occupant
	// defaultOf are the groups whose new VMs join it.
	defaultOf []decort.Group
}

func loadExtnetDependants(f *resource.Form, e decort.Extnet, d *extnetDependants) {
	attached, _ := resource.LoadIfAllowed(f, (*decort.Client).ExtnetVMs, e)
	for _, vm := range attached {
		d.occupants = append(d.occupants, occupant{Object: vm.Object, kind: kinds.VM})
	}
	d.occupants = append(d.occupants, resource.Load(f, equipmentIn, e)...)
	d.defaultOf, _ = resource.LoadIfAllowed(f,
		func(c *decort.Client, ctx context.Context, id decort.ID) ([]decort.Group, error) {
			return decort.All(ctx, c, (*decort.Client).Groups, decort.Query{}, func(g decort.Group) bool {
				return g.DefaultNetType == decort.DefNetPublic && g.DefaultNetID == id
			})
		}, e.ID)
}

func warnIfDefault(p *plan.Plan, e decort.Extnet) {
	if e.Default {
		p.Warn("It is the default external network. Make another one the default first, or what asks for the default may fail.")
	}
}

var disableExtnet = resource.Action[decort.Extnet, extnetDependants]{
	Slug: "disable", Title: "Disable", Form: loadExtnetDependants,
	Blocked: func(e decort.Extnet) i18n.Key {
		return cmp.Or(state.OnlyIf(e.Status != decort.Disabled, "It is disabled already."), state.Unusable(e))
	},
	Plan: func(p *plan.Plan, e decort.Extnet, d extnetDependants) error {
		warnIfDefault(p, e)
		for _, o := range d.occupants {
			p.Affect(o.kind, o.Object, "may lose its connection")
		}
		p.Add(plan.Do(i18n.M("Disable %s", e.Name), decort.DisableExtnet(e.ID),
			decort.ExtnetStatus(e.ID, decort.Disabled)).With(plan.Downtime))
		return nil
	},
}

// destroyExtnet has no recycle bin, and is never sent for a network that something is known to be in.
var destroyExtnet = resource.Action[decort.Extnet, extnetDependants]{
	Slug: "delete", Title: "Destroy", Danger: true, Blocked: state.Unsettled[decort.Extnet], Form: loadExtnetDependants,
	Plan: func(p *plan.Plan, e decort.Extnet, d extnetDependants) error {
		if len(d.occupants) > 0 {
			return i18n.M("It is in use by %s. Take them out of it first.", someNames(d.occupants))
		}
		if i := slices.IndexFunc(e.Reservations, func(r decort.Reservation) bool { return r.VMID > 0 }); i >= 0 {
			return i18n.M("%s is held by VM #%s, which may be in the recycle bin. Destroy or detach that VM first.",
				e.Reservations[i].IP, e.Reservations[i].VMID.String())
		}
		warnIfDefault(p, e)
		if m := addressesOf(e); m.Tally(m.Network)[display.KeptForAccount] > 0 {
			p.Warn("Accounts lose %s {address that is|addresses that are} kept for them.",
				m.Tally(m.Network)[display.KeptForAccount])
		}
		for _, group := range d.defaultOf {
			p.Affect(kinds.Group, group.Object, "loses its default network")
		}
		p.Add(actions.DeleteStep(p, true, decort.DestroyExtnet(e.ID), decort.ExtnetStatus, e.ID))
		return nil
	},
}
