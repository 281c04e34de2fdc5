package catalog

import (
	"context"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const reservationReadsAtOnce = 8

var extnetSource = resource.Source[decort.Extnet]{
	List: (*decort.Client).Extnets, Get: resource.ByID((*decort.Client).Extnet),
	Describe: func(e decort.Extnet) i18n.Message { return i18n.Raw(e.CIDR) },
}

// wholeExtnetSource is extnetSource with the network's addresses.
var wholeExtnetSource = resource.Source[decort.Extnet]{
	List: extnetSource.List, Get: resource.ByID((*decort.Client).ExtnetDetail), Describe: extnetSource.Describe,
}

var extnets = &resource.Kind[decort.Extnet]{
	Info:   resource.Info{Slug: extnetKind, Title: "External networks", Section: networkSection, Icon: "globe", Filters: []resource.Filter{byAccount}},
	Source: wholeExtnetSource,
	State:  statusBadge[decort.Extnet],
	Columns: []resource.Column[decort.Extnet]{
		{Key: "network", Title: "Network", Value: func(e decort.Extnet) resource.Value { return resource.Mono(e.CIDR) }},
		{Key: "default", Title: "Default", Modes: resource.AdminOnly, Value: func(e decort.Extnet) resource.Value { return resource.Flag(e.Default) }},
		{Key: "vlan", Title: "VLAN", Modes: resource.AdminOnly, Numeric: true, Value: extnetVLAN},
		{Key: "free", Title: "Free addresses", Modes: resource.AdminOnly, Numeric: true, Value: freeAddresses},
	},
	Facts: extnetFacts,
	Tabs: []resource.Tab[decort.Extnet]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Extnet]{
			{Title: "Use of addresses", Load: extnetUse},
			{Title: "Virtual machines", Load: func(ctx context.Context, c *decort.Client, e decort.Extnet) (resource.Content, error) {
				attached, err := c.ExtnetVMs(ctx, e)
				return attachedVMs(attached, decort.NetExtnet, e.ID), err
			}},
		}},
		{Slug: "addresses", Title: "Reserved addresses", Panels: []resource.Panel[decort.Extnet]{
			{Title: "Kept for an account", Load: extnetReserved},
			{Title: "Never given out", Load: extnetExcluded},
		}},
		extnetRouting.tab(),
	},
}

var extnetRouting = routing[decort.Extnet]{
	table: decort.ExtnetRoutes, modes: resource.AdminOnly, cidr: func(e decort.Extnet) string { return e.CIDR }, vms: (*decort.Client).ExtnetVMs,
}

func extnetVLAN(e decort.Extnet) resource.Value {
	return resource.Value{Text: i18n.Raw(e.VLAN), Number: float64(e.VLAN)}
}

func freeAddresses(e decort.Extnet) resource.Value {
	if e.FreeIPs == nil {
		return resource.Value{}
	}
	return resource.Count(*e.FreeIPs)
}

func extnetFacts(_ context.Context, _ *decort.Client, e decort.Extnet) []resource.Fact {
	return withOrigin(e,
		resource.Is("Network", resource.Mono(e.CIDR)),
		resource.Is("Gateway", resource.Mono(e.Gateway)),
		resource.Is("DNS servers", resource.Each(e.DNS, resource.Mono[string])),
		resource.Is("Free addresses", freeAddresses(e)),
		resource.Is("Default", resource.Flag(e.Default)),
		resource.Is("VLAN", extnetVLAN(e)),
		resource.Is("Limits for new interfaces", qosValue(e.DefaultQoS)),
		resource.Is("Description", resource.Text(e.Description)))
}

func extnetUse(_ context.Context, _ *decort.Client, e decort.Extnet) (resource.Content, error) {
	network, _ := netip.ParsePrefix(e.CIDR)
	if !network.Addr().Is4() || e.FreeIPs == nil {
		return resource.Content{Note: i18n.M("The platform does not say how many addresses are free.")}, nil
	}
	hosts := float64(max(1<<(32-network.Bits())-2, *e.FreeIPs))
	return resource.Content{Meters: []resource.Meter{
		{Label: i18n.M("Taken addresses"), Used: hosts - float64(*e.FreeIPs), Limit: hosts, Show: resource.Count[float64]},
	}}, nil
}

func extnetExcluded(_ context.Context, _ *decort.Client, e decort.Extnet) (resource.Content, error) {
	content := resource.Content{Table: resource.NewTable("No address is excluded.", "Address")}
	for _, r := range firstRows(&content, e.Excluded) {
		content.Table.Add(resource.Mono(r.IP))
	}
	return content, nil
}

// extnetReserved has to ask for each account by itself (EXT-6). An admin sees them all, so only those that the network names are asked.
func extnetReserved(ctx context.Context, c *decort.Client, e decort.Extnet) (resource.Content, error) {
	if c.Version() < decort.V42 {
		return resource.Content{Note: i18n.M("This needs platform API %s or later.", decort.V42)}, nil
	}
	present := map[decort.ID]bool{}
	for _, r := range slices.Concat(e.Reservations, e.Excluded) {
		present[r.AccountID] = true
	}
	holders, err := decort.All(ctx, c, (*decort.Client).Accounts, decort.Query{}, func(a decort.Account) bool { return c.Mode() == decort.User || present[a.ID] })
	if err != nil {
		return resource.Content{}, err
	}
	reserved := make([][]decort.Reservation, len(holders))
	var reads errgroup.Group
	reads.SetLimit(reservationReadsAtOnce)
	var names vmNames
	reads.Go(func() error {
		attached, err := c.ExtnetVMs(ctx, e)
		names = namesOf(attached)
		return err
	})
	for i, account := range holders {
		reads.Go(func() (err error) { reserved[i], err = c.ReservedIPs(ctx, e.ID, account.ID); return })
	}
	err = reads.Wait()
	table := resource.NewTable("No address is kept for an account.", "Address", "Account", "VM")
	for i, account := range holders {
		for _, r := range reserved[i] {
			table.Add(resource.Mono(r.IP), resource.Link(accountKind, account.ID, account.Name), names.link(r.VMID))
		}
	}
	return resource.Content{Table: table}, err
}

// extnetsFor are the external networks that an account can use.
func extnetsFor(account decort.ID) resource.Scope[decort.Extnet] {
	return resource.Scope[decort.Extnet]{Query: decort.Query{AccountID: account}, Keep: usable[decort.Extnet]}
}
