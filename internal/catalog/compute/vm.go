package compute

import (
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// VMs is the kind for virtual machines.
var VMs = &resource.Kind[decort.VM]{
	Info: resource.Info{Slug: kinds.VM, Title: "Virtual machines", Section: kinds.ComputeSection,
		Icon: "monitor", ByIP: true, Managers: vmManagers,
		Filters: []resource.Filter{kinds.ByState("STARTED", "STOPPED", "PAUSED", "DOWN", "DISABLED", "MODELED",
			"DELETED"), withoutClusterNodes, kinds.ByAccount, kinds.ByGroup, kinds.ByNode, byTag, withNoLink}},
	Source:   kinds.VMSource,
	State:    vmState,
	Place:    relation.PlaceOf[decort.VM],
	Standing: vmStanding,
	Columns: []resource.Column[decort.VM]{
		{Key: "ip", Title: "Addresses", Value: show.VMAddresses},
		{Key: "cpu", Title: "vCPUs", Numeric: true, Value: func(vm decort.VM) display.Value {
			return display.Count(vm.CPU)
		}},
		{Key: "ram", Title: "Memory", Numeric: true, Value: func(vm decort.VM) display.Value {
			return display.MB(vm.RAM)
		}},
		{Key: "disk", Title: "Disks", Numeric: true, Value: func(vm decort.VM) display.Value {
			return display.GB(vm.AllDisksGB())
		}},
		show.GroupColumn[decort.VM](),
		show.AccountColumn[decort.VM](resource.AdminOnly),
		{Key: "node", Title: "Node", Modes: resource.AdminOnly, Value: vmNode},
		{Key: "tags", Title: "Tags", Value: vmTags},
		show.CreatedColumn[decort.VM](),
	},
	MACs:  vmMACs,
	Tags:  func(vm decort.VM) map[string]string { return vm.Tags },
	Facts: vmFacts,
	Tabs: slices.Concat(
		[]resource.Tab[decort.VM]{
			{Slug: "overview", Title: "Overview",
				Panels: slices.Concat(vmNetworkPanels, []resource.Panel[decort.VM]{vmDisksPanel, vmChangesPanel})},
			vmReachTab,
			{Slug: "settings", Title: "Settings",
				Panels: []resource.Panel[decort.VM]{vmHardwarePanel, vmTagsPanel, vmCustomFieldsPanel}},
			{Slug: "placement", Title: "Placement",
				Panels: []resource.Panel[decort.VM]{vmPlacementPanel, vmAffinityPanel, vmRulesPanel}},
		},
		vmStorageTabs, vmDeviceTabs, vmAccessTabs,
		[]resource.Tab[decort.VM]{vmAdminTab, vmAuditTab()}),
	Welcome:   sshLine,
	LastStart: lastStartOfVM,
	Creates:   []resource.Operation[resource.New]{createVM},
	Similar:   similarVM,
	Actions: slices.Concat(
		resource.Grouped[decort.VM]("Power", startVM, stopVM, rebootVM, resetVM, powerOffVM, powerCycleVM, pauseVM,
			resumeVM, enableVM, disableVM),
		resource.Grouped[decort.VM]("Settings", editVM, resizeVM, renameVM),
		resource.Grouped("Settings", vmTagActions...),
		resource.Grouped("Placement", vmPlacementActions...),
		resource.Grouped("Storage", vmStorageActions...),
		resource.Grouped("Network", vmNetworkActions...),
		vmAccessActions,
		resource.Grouped("Maintenance", vmAdminActions...),
		[]resource.Operation[decort.VM]{resource.LeftToManager(restoreVM), resource.LeftToManager(deleteVM)}),
	SecretAccesses: []resource.SecretAccess[decort.VM]{vmConsole, vmPassword, vmGuestLog, storageMigrationReport,
		export.VM},
	WarnOfAnyAction: warnOfManager,
	Bulk: slices.Concat(actions.PowerInBulk(func(vm decort.VM) decort.TechStatus { return vm.TechStatus }),
		[]resource.Bulk[decort.VM]{{Slug: "reboot"}, {Slug: "snapshot", OfferFirst: "Take a snapshot of each first"},
			{Slug: "tag"}, resizeInBulk, addDiskInBulk, deleteSnapshotInBulk}, actions.BinInBulk[decort.VM]()),
}

func vmMACs(vm decort.VM) (macs []string) {
	for _, nic := range vm.NICs {
		macs = append(macs, nic.MAC)
	}
	return macs
}

func vmNode(vm decort.VM) display.Value { return kinds.NodeOfStack(vm.StackID, vm.StackName) }

func vmFacts(ctx context.Context, c *decort.Client, vm decort.VM) []display.Fact {
	image := display.Is("Image", display.Link(kinds.Image, vm.ImageID, vm.ImageName))
	if vm.ImageName == "" {
		image = kinds.NamedFact(ctx, c, "Image", kinds.Image, (*decort.Client).Image, vm.ImageID)
	}
	var bootDisk display.Value
	if disk, ok := vm.BootDisk(); ok {
		bootDisk = display.GB(disk.SizeGB)
	}
	return show.WithOrigin(vm, vmManager(ctx, c, vm),
		display.Is("Addresses", show.VMAddresses(vm)),
		display.Is("vCPUs", display.Count(vm.CPU)),
		display.Is("Memory", display.MB(vm.RAM)),
		display.Is("Boot disk", bootDisk),
		image,
		display.Is("Node", vmNode(vm)),
		display.Is("Description", display.Text(vm.Description)),
		display.Is("Tags", vmTags(vm)))
}

var vmConsole = resource.SecretAccess[decort.VM]{
	Slug: "console", Title: "Open console", Form: display.Open, Place: display.Primary, Blocked: unlessRunning,
	Fetch: func(ctx context.Context, c *decort.Client, vm decort.VM) (resource.Secret, error) {
		link, err := c.ConsoleURL(ctx, vm.ID)
		return resource.Secret{URL: link}, err
	},
}

var vmPassword = resource.SecretAccess[decort.VM]{
	Slug: "password", Title: "Reveal OS password", Form: display.Reveal,
	Fetch: func(ctx context.Context, c *decort.Client, vm decort.VM) (resource.Secret, error) {
		users, err := c.OSUsers(ctx, vm.ID)
		table := display.NewTable("The platform holds no password for it.", "User name", "Password")
		for _, user := range users {
			table.Add(display.Mono(user.Login), display.Mono(user.Password))
		}
		return resource.Secret{Secrets: table}, err
	},
}
