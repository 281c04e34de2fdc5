package show

import (
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

const shownVMs = 200

// VMsContent shows VMs that the VM list has no filter for.
func VMsContent(empty i18n.Key, found []decort.VM) display.Content {
	content := display.Content{Table: display.NewTable(empty, "Name", "State", "vCPUs", "Memory",
		"Resource group", "Account")}
	if len(found) > shownVMs {
		content.Note, found = i18n.M("The first %s of %s.", shownVMs, len(found)), found[:shownVMs]
	}
	for _, vm := range found {
		content.Table.Add(display.Link(kinds.VM, vm.ID, vm.Name), state.PowerBadge(vm.Status, vm.TechStatus),
			display.Count(vm.CPU), display.MB(vm.RAM), kinds.GroupLink(vm.Owner), kinds.AccountLink(vm.Owner))
	}
	return content
}

// VMAddresses lists the addresses of a VM's interfaces.
func VMAddresses(vm decort.VM) display.Value {
	return display.Each(vm.NICs, func(nic decort.NIC) display.Value { return display.Mono(nic.IP) })
}
