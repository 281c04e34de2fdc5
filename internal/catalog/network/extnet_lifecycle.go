package network

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/relation"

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

var extnetEquipmentPanel = resource.Panel[decort.Extnet]{Title: "Routers and other equipment",
	Load: func(ctx context.Context, c *decort.Client, e decort.Extnet) (display.Content, error) {
		around, err := relation.Around(c, ctx, e)
		equipment := slices.DeleteFunc(around.Members(), func(t relation.Thing) bool { return t.Kind == kinds.VM })
		content := display.Content{Table: display.NewTable("No router, load balancer or floating IP is in it.", "Name",
			"Type", "Address")}
		for _, thing := range firstRows(&content, equipment) {
			addresses := slices.DeleteFunc(relation.AddressesOf(thing.Record), func(at relation.Address) bool {
				return at.NetType != decort.NetExtnet
			})
			content.Table.Add(thing.Link(), display.Say(thing.Noun()),
				display.Each(addresses, func(at relation.Address) display.Value { return display.Mono(at.IP) }))
		}
		return content, err
	}}

func loadAroundExtnet(f *resource.Form, e decort.Extnet, around *relation.Graph) {
	*around = relation.Load(f, e)
}

func warnIfDefault(p *plan.Plan, e decort.Extnet) {
	if e.Default {
		p.Warn("It is the default external network. Make another one the default first, or what asks for the default may fail.")
	}
}

var disableExtnet = resource.Action[decort.Extnet, relation.Graph]{
	Slug: "disable", Title: "Disable", Form: loadAroundExtnet,
	Blocked: func(e decort.Extnet) i18n.Key {
		return cmp.Or(state.OnlyIf(e.Status != decort.Disabled, "It is disabled already."), state.Unusable(e))
	},
	Plan: func(p *plan.Plan, e decort.Extnet, around relation.Graph) error {
		warnIfDefault(p, e)
		p.Add(plan.Do(i18n.M("Disable %s", e.Name), decort.DisableExtnet(e.ID),
			decort.ExtnetStatus(e.ID, decort.Disabled)).With(plan.Downtime))
		around.LosingAll().Plan(p)
		return nil
	},
}

// destroyExtnet has no recycle bin, and is never sent for a network that something is known to be in.
var destroyExtnet = resource.Action[decort.Extnet, relation.Graph]{
	Slug: "delete", Title: "Destroy", Danger: true, Blocked: state.Unsettled[decort.Extnet], Form: loadAroundExtnet,
	Plan: func(p *plan.Plan, e decort.Extnet, around relation.Graph) error {
		if members := around.Members(); len(members) > 0 {
			return i18n.M("It is in use by %s. Take them out of it first.", someNames(members))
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
		p.Add(actions.DeleteStep(p, true, decort.DestroyExtnet(e.ID), decort.ExtnetStatus, e.ID))
		around.LosingAll().Plan(p)
		return nil
	},
}
