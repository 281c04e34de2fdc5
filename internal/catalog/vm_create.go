package catalog

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// The ways to connect a new VM (VM-3).
const (
	defaultNetwork = "default"
	chosenNetworks = "custom"
	noNetwork      = "none"
)

type createVMInput struct {
	decort.NewVM
	group   decort.Group
	image   decort.Image
	policy  decort.StoragePolicy
	network string
	nics    []nicInput
	disks   []decort.Disk
	sshKeys []string
	start   bool
}

var createVM = resource.Action[resource.New, createVMInput]{Slug: "create", Title: "Create VM", Form: createVMForm, Plan: planCreateVM}

func createVMForm(f *resource.Form, _ resource.New, in *createVMInput) {
	name := nameField(f, &in.Name)
	groupField(f, &in.group)
	mustBeFree(f, name, decort.FindVM(in.group.ID, in.Name), 0)
	owner := ownerIn(in.group)

	f.Section("Size")
	cpuField(f, &in.CPU, "cpu").Default(2)
	ramField(f, &in.RAM, "ram").Default(2048).Hint("Such as 512 MB or 4 GB.")

	f.Section("Boot disk")
	if f.Has(decort.V42) {
		f.Bool(&in.Diskless, "diskless", "No boot disk")
	}
	if !in.Diskless {
		resource.Pick(f, &in.image, "image", "Image", imageSource, bootImages)
		f.DiskSize(&in.BootDiskGB, "boot_disk", "Size").Optional().Min(max(in.image.SizeGB, 1)).Hint("Empty means the size of the image.")
	}
	storagePolicyField(f, &in.policy, owner.AccountID)

	f.Section("Network")
	form.OneOf(f.Form, &in.network, "network", "Connect to", form.Named(defaultNetwork, "The group's default network"),
		form.Named(chosenNetworks, "Networks that I choose"), form.Named(noNetwork, "No network")).Default(defaultNetwork)
	if in.network == chosenNetworks {
		form.Rows(f.Form, &in.nics, "nics", "Network interfaces", 1, maxNICs, func(nic *nicInput) { nicFields(f, nic, owner) })
	}

	f.Section("First boot")
	if !in.Diskless {
		cloudInitFields(f, &in.sshKeys, &in.CloudInit)
		f.Bool(&in.start, "start", "Start it when it is ready").Default(true)
	}

	f.Folded("More options")
	descriptionField(f, &in.Description, "")
	form.Rows(f.Form, &in.disks, "disks", "Existing disks to attach", 0, maxDisks, func(disk *decort.Disk) {
		resource.Pick(f, disk, "disk", "Disk", unattachedDiskSource, disksOf(owner.AccountID))
	})

	demands := []demand{{cpuMeasure, in.CPU, "cpu"}, {ramMeasure, in.RAM, "ram"}, {diskMaxMeasure, cmp.Or(in.BootDiskGB, in.image.SizeGB), "boot_disk"}}
	if public := in.publicAddresses(); public > 0 {
		demands = append(demands, demand{ipMeasure, public, "network"})
	}
	needQuota(f, owner, demands...)
}

func (in createVMInput) publicAddresses() int {
	if in.network == defaultNetwork && in.group.DefaultNetType == "PUBLIC" {
		return 1
	}
	return len(slices.DeleteFunc(slices.Clone(in.nics), func(nic nicInput) bool { return nic.NetType != decort.NetExtnet }))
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
		names = append(names, strings.TrimSpace(nic.networkName+" "+nic.IP))
	}
	return i18n.Raw(strings.Join(names, ", "))
}

// planCreateVM follows the order of VM-4: create stopped, attach, and only then start.
func planCreateVM(p *plan.Plan, _ resource.New, in createVMInput) (err error) {
	vm := in.NewVM
	vm.GroupID, vm.ImageID, vm.StoragePolicyID = in.group.ID, in.image.ID, in.policy.ID
	if vm.CloudInit, err = userData(in.CloudInit, in.sshKeys); err != nil {
		return err
	}
	if in.network != defaultNetwork {
		vm.NICs = []decort.NewNIC{}
	}
	for _, nic := range in.nics {
		if nic.IP != "" && slices.Contains(vm.NICs, nic.NewNIC) {
			return form.Invalid("nics", "%s is given twice.", nic.IP)
		}
		vm.NICs = append(vm.NICs, nic.NewNIC)
	}

	create := plan.Do(i18n.M("Create %s in %s", vm.Name, in.group.Name), decort.CreateVM(vm), decort.VMPower(p.NextID(), decort.Stopped)).
		Set("vCPUs", i18n.Raw(vm.CPU)).Set("Memory", i18n.MB(vm.RAM)).Set("Network", in.networkSummary())
	if !vm.Diskless {
		create = create.Set("Image", i18n.Raw(in.image.Name)).Set("Boot disk", i18n.GB(cmp.Or(vm.BootDiskGB, in.image.SizeGB)))
	}
	id := p.Create(vmKind, decort.FindVM(vm.GroupID, vm.Name), create)
	if vm.Diskless {
		p.Add(plan.Verify(i18n.M("Check that it has no boot disk"), decort.VMHasBootDisk(id, false)))
	}
	for i, disk := range in.disks {
		if decort.HasID(in.disks[:i], disk.ID) {
			return form.Invalid("disks", "%s is given twice.", disk.Name)
		}
		p.Touch(diskKind, disk.ID)
		p.Add(plan.Do(i18n.M("Attach the disk %s", disk.Name), decort.AttachDisk(id, disk.ID), decort.VMHasDisk(id, disk.ID)))
	}
	if len(in.disks) > 0 { // VM-5
		p.Add(plan.Do(i18n.M("Destroy the new VM, keeping the existing disks"), decort.DeleteVM(id, true, true),
			decort.VMStatus(id, decort.Removed(true)...)).Run(plan.OnFailure))
	}
	if in.start {
		p.Add(startStep(id))
	}
	return nil
}
