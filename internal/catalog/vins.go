package catalog

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var vinsSource = resource.Source[decort.Vins]{
	List: (*decort.Client).VinsList, Get: resource.ByID((*decort.Client).Vins),
	Describe: func(v decort.Vins) i18n.Message { return i18n.Raw(v.Network) },
}

var vinsNetworks = &resource.Kind[decort.Vins]{
	Info: resource.Info{Slug: vinsKind, Title: "Private networks", Section: networkSection, Icon: "network", ByIP: true,
		Filters: []resource.Filter{byState("DELETED"), byAccount, byGroup}},
	Source: resource.Source[decort.Vins]{List: vinsSource.List, Get: resource.ByID((*decort.Client).VinsDetail), Describe: vinsSource.Describe},
	State:  statusBadge[decort.Vins],
	Columns: []resource.Column[decort.Vins]{
		{Key: "network", Title: "Network", Value: func(v decort.Vins) resource.Value { return resource.Mono(v.Network) }},
		{Key: "ip", Title: "External address", Value: func(v decort.Vins) resource.Value { return resource.Mono(v.ExternalIP) }},
		groupColumn[decort.Vins](), accountColumn[decort.Vins](""), createdColumn[decort.Vins](),
	},
	Facts: vinsFacts,
	Tabs: []resource.Tab[decort.Vins]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Vins]{uplinkPanel, routerPanel, vinsVMsPanel}},
		{Slug: "addresses", Title: "Addresses", Panels: []resource.Panel[decort.Vins]{reservationsPanel}},
		{Slug: "nat", Title: "NAT rules", Panels: []resource.Panel[decort.Vins]{natPanel}},
		vinsRouting.tab(),
		auditTab[decort.Vins]((*decort.Client).VinsAudit),
	},
	Creates: []resource.Operation[resource.New]{createVins, raiseRouters},
	Actions: slices.Concat(uplinkActions, reservationActions, natActions, vinsRouting.actions(), routerActions, []resource.Operation[decort.Vins]{
		enableAction[decort.Vins](decort.VinsStatus, decort.EnableVins),
		disableAction[decort.Vins](decort.VinsStatus, decort.DisableVins),
		restoreAction[decort.Vins](decort.VinsStatus, decort.RestoreVins, nil),
		deleteVins,
	}),
	Bulk: binInBulk[decort.Vins](),
}

var vinsRouting = routing[decort.Vins]{
	table: decort.VinsRoutes, cidr: func(v decort.Vins) string { return v.Network }, vms: (*decort.Client).VinsVMs,
}

func vinsFacts(_ context.Context, _ *decort.Client, v decort.Vins) []resource.Fact {
	return withOrigin(v,
		resource.Is("Network", resource.Mono(v.Network)),
		resource.Is("Gateway", resource.Mono(v.Gateway)),
		resource.Is("External address", resource.Mono(v.ExternalIP)),
		resource.Is("Description", resource.Text(v.Description)))
}

var vinsVMsPanel = resource.Panel[decort.Vins]{Title: "Virtual machines",
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (resource.Content, error) {
		attached, err := c.VinsVMs(ctx, v)
		return attachedVMs(attached, decort.NetVins, v.ID), err
	}}

// vinsFor are the private networks that something of this owner can join: its group's, and its account's own.
func vinsFor(owner decort.Owner) resource.Scope[decort.Vins] {
	return resource.Scope[decort.Vins]{Query: decort.Query{AccountID: owner.AccountID}, Keep: func(v decort.Vins) bool {
		return usable(v) && (owner.AccountID == 0 || v.AccountID == owner.AccountID && (v.GroupID == 0 || v.GroupID == owner.GroupID))
	}}
}
