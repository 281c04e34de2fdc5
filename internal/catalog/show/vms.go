package show

import (
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const shownVMs = 200

// VMsContent shows VMs that the VM list has no filter for.
func VMsContent(empty i18n.Key, found []decort.VM) resource.Content {
	content := resource.Content{Table: resource.NewTable(empty, "Name", "State", "vCPUs", "Memory", "Resource group", "Account")}
	if len(found) > shownVMs {
		content.Note, found = i18n.M("The first %s of %s.", shownVMs, len(found)), found[:shownVMs]
	}
	for _, vm := range found {
		content.Table.Add(resource.Link(kinds.VM, vm.ID, vm.Name), state.PowerBadge(vm.Status, vm.TechStatus),
			resource.Count(vm.CPU), resource.MB(vm.RAM), kinds.GroupLink(vm.Owner), kinds.AccountLink(vm.Owner))
	}
	return content
}

// VMAddresses lists the addresses of a VM's interfaces.
func VMAddresses(vm decort.VM) resource.Value {
	return resource.Each(vm.NICs, func(nic decort.NIC) resource.Value { return resource.Mono(nic.IP) })
}
