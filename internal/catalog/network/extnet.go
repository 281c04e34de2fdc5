package network

import (
	"context"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Extnets is the kind for external networks.
var Extnets = &resource.Kind[decort.Extnet]{
	Info: resource.Info{Slug: kinds.Extnet, Title: "External networks", Section: kinds.NetworkSection, Icon: "globe",
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED"), kinds.ByAccount, kinds.ByGrid}},
	Source: resource.Source[decort.Extnet]{List: extnetsWithDefault, Get: kinds.WholeExtnetSource.Get,
		Describe: kinds.ExtnetSource.Describe},
	State: state.StatusBadge[decort.Extnet],
	Columns: []resource.Column[decort.Extnet]{
		{Key: "network", Title: "Network", Value: func(e decort.Extnet) display.Value { return display.Mono(e.CIDR) }},
		{Key: "default", Title: "Default", Value: func(e decort.Extnet) display.Value {
			return display.Flag(e.Default)
		}},
		{Key: "access", Title: "Open to", Modes: resource.AdminOnly, Value: extnetAudience},
		{Key: "vlan", Title: "VLAN", Modes: resource.AdminOnly, Numeric: true, Value: extnetVLAN},
		{Key: "free", Title: "Free addresses", Modes: resource.AdminOnly, Numeric: true, Value: freeAddresses},
	},
	Facts: extnetFacts,
	Tabs: []resource.Tab[decort.Extnet]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Extnet]{
			{Title: "Use of addresses", Load: extnetUse},
			{Title: "Virtual machines",
				Load: func(ctx context.Context, c *decort.Client, e decort.Extnet) (display.Content, error) {
					attached, err := c.ExtnetVMs(ctx, e)
					return attachedVMs(attached, decort.NetExtnet, e.ID), err
				}},
			extnetEquipmentPanel,
		}},
		{Slug: "addresses", Title: "Addresses",
			Panels: []resource.Panel[decort.Extnet]{keptPanel, excludedPanel, freePanel}},
		extnetRouting.tab(),
		{Slug: "access", Title: "Access", Modes: resource.AdminOnly,
			Panels: []resource.Panel[decort.Extnet]{extnetAccessPanel}},
		{Slug: "device", Title: "Device", Modes: resource.AdminOnly,
			Panels: []resource.Panel[decort.Extnet]{extnetDevicePanel}},
	},
	Creates: []resource.Operation[resource.New]{createExtnet, raiseExtnetDevices},
	Actions: forAdmins(slices.Concat(extnetSettings, exclusionActions, keptActions, extnetRouting.actions(),
		extnetAccessActions, extnetDeviceActions, extnetLifecycle)),
}

func forAdmins(operations []resource.Operation[decort.Extnet]) []resource.Operation[decort.Extnet] {
	for i, operation := range operations {
		operations[i] = resource.Limited(resource.AdminOnly, operation)
	}
	return operations
}

// extnetsWithDefault asks which is the default one, as a user's list does not say.
func extnetsWithDefault(c *decort.Client, ctx context.Context, q decort.Query) (decort.Page[decort.Extnet], error) {
	page, err := c.Extnets(ctx, q)
	if err != nil || c.Mode() == decort.Admin || len(page.Items) == 0 {
		return page, err
	}
	id, err := c.DefaultExtnetID(ctx)
	for i := range page.Items {
		page.Items[i].Default = page.Items[i].ID == id
	}
	return page, decort.UnlessHidden(err)
}

var extnetRouting = routing[decort.Extnet]{
	table: decort.ExtnetRoutes, modes: resource.AdminOnly, cidr: func(e decort.Extnet) string { return e.CIDR },
	vms: (*decort.Client).ExtnetVMs,
}

func extnetVLAN(e decort.Extnet) display.Value {
	return display.Value{Text: i18n.Raw(e.VLAN), Number: float64(e.VLAN)}
}

func freeAddresses(e decort.Extnet) display.Value {
	if e.FreeIPs == nil {
		return display.Value{}
	}
	return display.Count(*e.FreeIPs)
}

func extnetFacts(ctx context.Context, c *decort.Client, e decort.Extnet) []display.Fact {
	var grid display.Fact
	if c.Mode() == decort.Admin {
		grid = kinds.NamedFact(ctx, c, "Grid", kinds.Grid, (*decort.Client).Grid, e.GID)
	}
	return show.WithOrigin(e,
		display.Is("Network", display.Mono(e.CIDR)),
		display.Is("Gateway", display.Mono(e.Gateway)),
		display.Is("DNS servers", display.Each(e.DNS, display.Mono[string])),
		display.Is("Free addresses", freeAddresses(e)),
		display.Is("Default", display.Flag(e.Default)),
		display.Is("VLAN", extnetVLAN(e)),
		grid,
		display.Is("Limits for new interfaces", QoSValue(e.DefaultQoS)),
		display.Is("Description", display.Text(e.Description)))
}
