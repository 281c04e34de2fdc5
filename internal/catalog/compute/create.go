package compute

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// The ways to connect a new VM.
const (
	defaultNetwork = "default"
	chosenNetworks = "custom"
	noNetwork      = "none"
)

var vmDrivers = []form.Choice[string]{
	form.Named(decort.DriverX86, "x86-64"), form.Named(decort.DriverStateless, "x86-64, stateless"),
	form.Named(decort.DriverPPC, "POWER (PPC)"),
}

type createVMInput struct {
	decort.NewVM
	group   decort.Group
	image   decort.Image
	policy  decort.StoragePolicy
	network string
	nics    []network.NICInput
	// disks exist already.
	disks    []decort.Disk
	newDisks []decort.NewDisk
	guest    Guest
	tags     []decort.Tag
	stack    decort.Stack
	start    bool
	several
}

var createVM = resource.Action[resource.New, createVMInput]{Slug: "create", Title: "Create VM", Form: createVMForm,
	Plan: planCreateVMs}

func createVMForm(f *resource.Form, _ resource.New, in *createVMInput) {
	name := fields.Name(f, &in.Name)
	fields.Group(f, &in.group)
	owner := quota.OwnerIn(in.group)
	quota.Prefetch(f, owner)
	in.declare(f, name, in.Name, in.group.ID)

	f.Section("Image")
	bootDiskFields(f, in)

	f.Section("Size")
	offerSizes(f)
	CPUField(f, &in.CPU, "cpu").Default(2).Hint("Or type any other size.")
	RAMField(f, &in.RAM, "ram").Default(2048).Hint("Such as 512 MB or 4 GB.")

	f.Section("Network")
	form.OneOf(f.Form, &in.network, "network", "Connect to", form.Named(defaultNetwork, "The group's default network"),
		form.Named(chosenNetworks, "Networks that I choose"), form.Named(noNetwork, "No network")).
		Default(defaultNetwork)
	if in.network == chosenNetworks {
		form.Rows(f.Form, &in.nics, "nics", "Network interfaces", 1, MaxNICs, func(nic *network.NICInput) {
			nicFields(f, nic, owner, in.group.GID)
		})
	}

	if in.fromImage() {
		f.Section("Access")
		in.guest.Declare(f, in.image)
	} else {
		carryGuestFields(f)
	}

	f.Section("Disks")
	if in.image.Architecture != decort.ArchPPC {
		fields.StoragePolicy(f, &in.policy, owner.AccountID)
	}
	if !in.Diskless {
		fields.OfferPools(f, owner, in.group.GID, !in.Blank)
	}
	if in.Blank {
		poolFields(f, in)
	}
	dataDiskFields(f, in)

	f.Folded("More options")
	if in.fromImage() {
		f.Bool(&in.start, "start", "Start it when it is ready").Default(true)
	}
	tagsField(f, &in.tags, nil).Optional()
	fields.Description(f, &in.Description, "")
	form.Rows(f.Form, &in.disks, "disks", "Existing disks to attach", 0, storage.MaxDataDisks, func(disk *decort.Disk) {
		resource.Pick(f, disk, "disk", "Disk", kinds.UnattachedDiskSource,
			kinds.DisksOf(owner.AccountID, in.group.GID))
	})

	driverField(f, in)
	if f.Admin() && !in.Blank {
		NodeField(f, &in.stack, in.group.GID).Optional().Hint("Empty lets the platform choose.")
	}
	if in.fromImage() {
		poolFields(f, in)
	}
	if f.Has(decort.V42) && in.Tunable() {
		f.Folded("Hardware")
		hardwareFields(f, &in.Tuning, in.CPU)
	}

	quota.Need(f, owner, in.demands()...)
	in.input = f.Values()
}

func (in createVMInput) demands() []quota.Demand {
	demands := []quota.Demand{quota.CPU.Demand(in.CPU, "cpu"), quota.RAM.Demand(in.RAM, "ram"),
		quota.DiskMax.Demand(cmp.Or(in.BootDiskGB, in.image.SizeGB), "boot_disk")}
	if public := in.publicAddresses(); public > 0 {
		demands = append(demands, quota.PublicIPs.Demand(public, "network"))
	}
	for _, disk := range in.newDisks {
		demands = append(demands, quota.DiskMax.Demand(disk.SizeGB, "data_disks"))
	}
	for i := range demands {
		demands[i].Amount *= max(len(in.names), 1)
	}
	for _, disk := range in.disks {
		demands = append(demands, quota.DiskMax.Demand(disk.SizeGB, "disks").InGroupOnly())
	}
	return demands
}

func (in createVMInput) fromImage() bool { return !in.Diskless && !in.Blank }

// driverField starts from what the image is built for.
func driverField(f *resource.Form, in *createVMInput) {
	usual, offered := decort.DriverX86, in.image.Drivers
	if in.image.Architecture == decort.ArchPPC {
		usual, offered = decort.DriverPPC, []string{decort.DriverPPC}
	} else if len(offered) > 0 && !slices.Contains(offered, usual) {
		usual = offered[0]
	}
	field := form.OneOf(f.Form, &in.Driver, "driver", "Type", vmDrivers...).Optional().
		Hint("Empty means the one that suits the image.").
		Must(func(driver string) bool { return len(offered) == 0 || slices.Contains(offered, driver) },
			"The image %s cannot boot a VM of this type.", in.image.Name).
		Must(func(driver string) bool { return driver != decort.DriverPPC || !in.Diskless },
			"A VM of this type needs a boot disk.")
	if !field.OK() {
		in.Driver = usual
	}
}

func (in createVMInput) publicAddresses() int {
	if in.network == defaultNetwork && in.group.DefaultNetType == "PUBLIC" {
		return 1
	}
	return len(slices.DeleteFunc(slices.Clone(in.nics), func(nic network.NICInput) bool {
		return nic.NetType != decort.NetExtnet
	}))
}

func (in createVMInput) networkSummary() i18n.Message {
	switch in.network {
	case defaultNetwork:
		return i18n.M("The group's default network")
	case noNetwork:
		return i18n.M("No network")
	}
	var names []string
	for _, nic := range in.nics {
		names = append(names, strings.TrimSpace(nic.NetworkName+" "+nic.IP))
	}
	return i18n.Raw(strings.Join(names, ", "))
}

// planCreateVM creates the VM stopped, attaches its devices and disks, and only then starts it.
func planCreateVM(p *plan.Plan, in createVMInput) (err error) {
	vm := in.NewVM
	vm.GroupID, vm.ImageID, vm.StoragePolicyID, vm.StackID = in.group.ID, in.image.ID, in.policy.ID, in.stack.ID
	if vm.CloudInit, err = in.guest.UserData(); err != nil {
		return err
	}
	if in.network != defaultNetwork {
		vm.NICs = []decort.NewNIC{}
	}
	for _, nic := range in.nics {
		if nic.IP != "" && slices.Contains(vm.NICs, nic.NewNIC) {
			return form.Invalid("nics", "%s is given twice.", nic.IP)
		}
		if reason := whenHugePagesMissing(nic.NetType, vm.Tuning.HugePages); reason != "" {
			return form.Invalid("huge_pages", reason)
		}
		vm.NICs = append(vm.NICs, nic.NewNIC)
	}

	id := p.Create(kinds.VM, decort.FindVM(vm.GroupID, vm.Name), in.guest.Describe(p, in.createStep(vm, p.NextID())))
	if vm.Diskless {
		p.Add(plan.Verify(i18n.M("Check that it has no boot disk"), decort.VMHasBootDisk(id, false)))
	}
	if err := planExistingDisks(p, id, in.disks); err != nil {
		return err
	}
	if err := planNewDisks(p, id, in); err != nil {
		return err
	}
	warnOfIdleCores(p, vm.Tuning, false)
	if !vm.Tuning.SameHardware(decort.VMTuning{}) {
		p.Add(plan.Verify(i18n.M("Check that the platform took the settings"),
			decort.VMSet(id, decort.VMSettings{VMLabel: decort.VMLabel{Name: vm.Name, Description: vm.Description},
				VMTuning: vm.Tuning})))
	}
	verifyMTUs(p, id, vm.NICs)
	if in.start {
		p.Add(vmstep.Start(id))
	}
	for _, tag := range in.tags {
		p.Add(tagStep(id, tag))
	}
	return nil
}

func (in createVMInput) createStep(vm decort.NewVM, id decort.ID) plan.Step {
	step := plan.Do(i18n.M("Create %s in %s", vm.Name, in.group.Name), decort.CreateVM(vm),
		decort.VMPower(id, decort.Stopped)).
		Set("vCPUs", i18n.Raw(vm.CPU)).Set("Memory", i18n.MB(vm.RAM)).Set("Network", in.networkSummary()).
		Set("Image", i18n.Raw(in.image.Name)).Set("Pool", i18n.Raw(vm.Pool)).Set("Node", i18n.Raw(in.stack.Name))
	if !vm.Diskless {
		step = step.Set("Boot disk", i18n.GB(cmp.Or(vm.BootDiskGB, in.image.SizeGB)))
	}
	if vm.Driver != decort.DriverX86 {
		step = step.Set("Type", labelOf(vmDrivers, vm.Driver))
	}
	if vm.Driver != decort.DriverPPC {
		step = fields.ShowVMPolicy(step, in.policy)
	}
	return withTuningChanges(step, decort.VMTuning{}, vm.Tuning)
}
