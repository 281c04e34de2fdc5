package catalog

import (
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var (
	vmStorageTabs    []resource.Tab[decort.VM]
	vmStorageActions []resource.Operation[decort.VM]
)

var vmDisksPanel = tablePanel("Disks", func(vm decort.VM) *resource.Table {
	table := resource.NewTable("It has no disk.", "Name", "Role", "Size", "Used", "Pool")
	for _, disk := range vm.Disks {
		role := resource.Say("Data")
		if disk.IsBoot() {
			role = resource.Say("Boot")
		}
		table.Add(resource.Link(diskKind, disk.ID, disk.Name), role, resource.GB(disk.SizeGB), resource.GB(disk.UsedGB), resource.Text(disk.Pool))
	}
	return table
})

var unattachedDiskSource = resource.Source[decort.Disk]{
	List: (*decort.Client).UnattachedDisks, Get: resource.ByID((*decort.Client).UnattachedDisk),
	Describe: func(d decort.Disk) i18n.Message { return i18n.GB(d.SizeGB) },
}

func disksOf(account decort.ID) resource.Scope[decort.Disk] {
	return resource.Scope[decort.Disk]{Query: decort.Query{AccountID: account}, Keep: func(d decort.Disk) bool {
		return usable(d) && !d.IsBoot() && (account == 0 || d.AccountID == account)
	}}
}
