package network

import (
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// Vins is the kind for private networks.
var Vins = &resource.Kind[decort.Vins]{
	Info: resource.Info{Slug: kinds.Vins, Title: "Private networks", Section: kinds.NetworkSection,
		Icon: "network", ByIP: true,
		Filters: []resource.Filter{kinds.ByState("DELETED"), kinds.ByAccount, kinds.ByGroup}},
	Source: resource.Source[decort.Vins]{List: kinds.VinsSource.List, Get: resource.ByID((*decort.Client).VinsDetail),
		Describe: kinds.VinsSource.Describe},
	State:    state.StatusBadge[decort.Vins],
	Place:    relation.PlaceOf[decort.Vins],
	Standing: kinds.StandingOf[decort.Vins],
	Columns: []resource.Column[decort.Vins]{
		{Key: "network", Title: "Network", Value: func(v decort.Vins) display.Value { return display.Mono(v.Network) }},
		{Key: "ip", Title: "External address", Value: func(v decort.Vins) display.Value {
			return display.Mono(v.ExternalIP)
		}},
		show.GroupColumn[decort.Vins](), show.AccountColumn[decort.Vins](""), show.CreatedColumn[decort.Vins](),
	},
	Facts: vinsFacts,
	Tabs: []resource.Tab[decort.Vins]{
		{Slug: "overview", Title: "Overview",
			Panels: []resource.Panel[decort.Vins]{uplinkPanel, routerPanel, vinsVMsPanel}},
		{Slug: "addresses", Title: "Addresses", Panels: []resource.Panel[decort.Vins]{reservationsPanel}},
		{Slug: "nat", Title: "NAT rules", Panels: []resource.Panel[decort.Vins]{natPanel}},
		vinsRouting.tab(),
		show.AuditTab[decort.Vins](kinds.Vins, (*decort.Client).VinsAudit),
	},
	SecretAccesses: []resource.SecretAccess[decort.Vins]{export.Vins},
	Creates:        []resource.Operation[resource.New]{createVins, raiseRouters},
	Actions: slices.Concat(uplinkActions, reservationActions, natActions, vinsRouting.actions(), routerActions,
		[]resource.Operation[decort.Vins]{
			actions.Enable[decort.Vins](decort.VinsStatus, decort.EnableVins),
			actions.Stopping(actions.Disable[decort.Vins](decort.VinsStatus, decort.DisableVins)),
			actions.PuttingBack(actions.Restore[decort.Vins](decort.VinsStatus, decort.RestoreVins, nil)),
			deleteVins,
		}),
	Bulk: actions.BinInBulk[decort.Vins](),
}

var vinsRouting = routing[decort.Vins]{
	table: decort.VinsRoutes, cidr: func(v decort.Vins) string { return v.Network }, vms: (*decort.Client).VinsVMs,
}

func vinsFacts(_ context.Context, _ *decort.Client, v decort.Vins) []display.Fact {
	return show.WithOrigin(v,
		display.Is("Network", display.Mono(v.Network)),
		display.Is("Gateway", display.Mono(v.Gateway)),
		display.Is("External address", display.Mono(v.ExternalIP)),
		display.Is("Description", display.Text(v.Description)))
}

var vinsVMsPanel = resource.Panel[decort.Vins]{Title: "Virtual machines",
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (display.Content, error) {
		attached, err := c.VinsVMs(ctx, v)
		return attachedVMs(attached, decort.NetVins, v.ID), err
	}}
