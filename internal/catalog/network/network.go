// Package network declares private networks (ViNS), external networks and floating addresses.
package network

import (
	"net/netip"
	"net/url"

	"decort-console/internal/catalog/show"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file has what private and external networks share.

const (
	shownAddresses  = 500
	smallestNetwork = 30 // bits: a gateway and one VM
)

// networkField declares the range of a new network.
func networkField(f *resource.Form, into *string) *form.Input[string] {
	return f.HostNetwork(into, "network", "Network").
		Must(func(cidr string) bool { return netip.MustParsePrefix(cidr).Bits() <= smallestNetwork },
			"This leaves no address for a VM. Use /%s or a larger network.", smallestNetwork)
}

// firstRows cuts a list of what is in a network to what a page can show, and says so.
func firstRows[T any](content *display.Content, all []T) []T {
	if len(all) <= shownAddresses {
		return all
	}
	content.Note = i18n.M("The first %s of %s.", shownAddresses, len(all))
	return all[:shownAddresses]
}

func attachedVMs(attached []decort.VM, netType decort.NetType, network decort.ID) display.Content {
	content := display.Content{Table: display.NewTable("No VM is attached to it.", "Name", "State", "Address",
		"Resource group", "Account")}
	for _, vm := range firstRows(&content, attached) {
		content.Table.Add(display.Link(kinds.VM, vm.ID, vm.Name), state.PowerBadge(vm.Status, vm.TechStatus),
			display.Each(vm.AddressesIn(netType, network), display.Mono[string]), kinds.GroupLink(vm.Owner),
			kinds.AccountLink(vm.Owner))
	}
	return content
}

// someNames lists records in a sentence.
func someNames[T decort.Record](records []T) string {
	var names []string
	for _, record := range records {
		names = append(names, record.Identity().Name)
	}
	return show.SomeNames(names)
}

// vmNames links to VMs by ID, with a name for those that are known.
type vmNames map[decort.ID]string

func namesOf(known []decort.VM) vmNames {
	names := vmNames{}
	for _, vm := range known {
		names[vm.ID] = vm.Name
	}
	return names
}

func (names vmNames) link(id decort.ID) display.Value { return display.Link(kinds.VM, id, names[id]) }

// hostOf is a check that an address can be a host's in a network. It passes if the network is not known.
func hostOf(cidr string) func(string) error {
	return func(ip string) error {
		network, err := netip.ParsePrefix(cidr)
		address, _ := netip.ParseAddr(ip)
		if err == nil && network.Contains(address) &&
			(!network.Contains(address.Prev()) || !network.Contains(address.Next())) {
			return i18n.M("%s is the first or last address of %s, which no host can have.", ip, cidr)
		}
		return form.Inside(cidr)(ip)
	}
}

// numberedPartField is partField for parts that have an ID and no name.
func numberedPartField[T any](
	f *resource.Form, into *T, name string, label i18n.Key, parts []T, describe func(T) (decort.ID, string),
) {
	choices := make([]form.Choice[int], len(parts))
	for i, part := range parts {
		id, text := describe(part)
		choices[i] = form.Choice[int]{Value: i, Key: id.String(), Label: i18n.Raw(text)}
	}
	var chosen int
	if in := form.OneOf(f.Form, &chosen, name, label, choices...); in.OK() {
		*into, in.Field.Options = parts[chosen], in.Field.Options[chosen:chosen+1]
	}
}

func fillWith(field string, id decort.ID) url.Values { return url.Values{field: {id.String()}} }
