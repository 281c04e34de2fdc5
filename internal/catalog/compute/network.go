package compute

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"decort-console/internal/form"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var (
	vmNetworkPanels  = []resource.Panel[decort.VM]{vmNICsPanel, vmForwardsPanel}
	vmNetworkActions = []resource.Operation[decort.VM]{
		attachNIC, detachNIC, detachAllNICs, changeNICAddress, changeNICMTU, linkUp, linkDown,
		addForward, deleteForward,
		attachDevice, detachDevice, attachVGPU, detachVGPU,
	}
)

var vmNICsPanel = resource.Panel[decort.VM]{Title: "Network interfaces",
	Actions: []string{attachNIC.Slug, detachAllNICs.Slug},
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
		networks, floating := make([]display.Value, len(vm.NICs)), make([]display.Value, len(vm.NICs))
		var naming sync.WaitGroup
		for i, nic := range vm.NICs {
			naming.Go(func() { networks[i] = kinds.NetworkLink(ctx, c, nic.NetType, nic.NetID) })
			naming.Go(func() {
				floating[i] = kinds.NamedLink(ctx, c, kinds.FloatingIP, (*decort.Client).FloatingIP, nic.FloatingIPID)
			})
		}
		naming.Wait()

		table := display.NewTable("It has no network interface.", "Network", "Type", "Address", "MAC")
		told := slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.LinkUp != nil })
		if told {
			table.Headings = append(table.Headings, display.Heading{Title: "Link state"})
		}
		limited := slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.QoS != decort.QoS{} })
		if limited {
			table.Headings = append(table.Headings, display.Heading{Title: "Traffic limits"})
		}
		for i, nic := range vm.NICs {
			row := table.Add(networks[i], nicType(nic), display.Join(display.Mono(nic.IP), floating[i]),
				display.Mono(nic.MAC))
			row.Offer(url.Values{"nic": {nic.MAC}}, nicOffers(nic)...)
			if told {
				row.Cells = append(row.Cells, linkBadge(nic.LinkUp))
			}
			if limited {
				row.Cells = append(row.Cells, network.QoSValue(nic.QoS))
			}
		}
		return display.Content{Table: table}, nil
	}}

func nicType(nic decort.NIC) display.Value {
	if nic.NetType == decort.NetDPDK && nic.MTU != 0 {
		return display.Say("%s, MTU %s", show.NetTypeName(nic.NetType), i18n.Raw(nic.MTU))
	}
	return display.Value{Text: show.NetTypeName(nic.NetType)}
}

func linkBadge(up *bool) display.Value {
	switch {
	case up == nil:
		return display.Value{}
	case *up:
		return display.Badge(display.Good, "Link is up")
	}
	return display.Badge(display.Caution, "Link is down")
}

// nicOffers has both link actions where the link's state is not told.
func nicOffers(nic decort.NIC) (slugs []string) {
	if nic.NetType.Addressed() {
		slugs = append(slugs, changeNICAddress.Slug, limitVMTraffic.Slug)
	} else if nic.NetType == decort.NetDPDK {
		slugs = append(slugs, changeNICMTU.Slug)
	}
	if tunable(nic) {
		slugs = append(slugs, tuneNIC.Slug)
	}
	if nic.LinkUp == nil || !*nic.LinkUp {
		slugs = append(slugs, linkUp.Slug)
	}
	if nic.LinkUp == nil || *nic.LinkUp {
		slugs = append(slugs, linkDown.Slug)
	}
	return append(slugs, detachNIC.Slug)
}

// withNoLink is for users alone, as an admin is not told the state of links.
var withNoLink = resource.Filter{Name: "links", Label: "Links", Modes: resource.UserOnly, Local: true,
	Options: []form.Option{{Value: "down", Label: i18n.M("Running with no link")}},
	Set: func(q *decort.Query, value string) error {
		q.Unlinked = strings.EqualFold(value, "down")
		if !q.Unlinked {
			return i18n.M("Choose one of: %s.", "down")
		}
		return nil
	},
	Get: func(q decort.Query) string {
		if q.Unlinked {
			return "down"
		}
		return ""
	},
	Keep: func(item resource.Item, _ decort.Query) bool { return item.Record.(decort.VM).RunsUnlinked() }}
