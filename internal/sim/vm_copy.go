package sim

import (
	"cmp"
	"maps"
	"slices"
)

const statusRedeploying = "REDEPLOYING"

func init() {
	write(both, "compute/clone", "computeId!:int name! snapshotName snapshotTimestamp:int a.reason", cloneVM)
	write(both, "compute/createTemplate", "computeId!:int name! async:bool a.reason", createTemplate)
	write(both, "compute/redeploy", `computeId!:int imageId:int diskSize:int dataDisks:KEEP|DETACH|DESTROY
		autoStart:bool forceStop:bool storage_policy_id+:int a.reason`, redeployVM)
}

// cloneVM makes a stopped VM in the same networks, with copies of the disks
// that the original has or that its snapshot had.
func cloneVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	disks := vm.Disks
	if c.hasAny("snapshotName", "snapshotTimestamp") {
		set, err := findSnapshot(vm.Snapshots, c.str("snapshotName"), c.int("snapshotTimestamp"))
		if err != nil {
			return nil, err
		}
		disks = set.Disks
	}
	planned := VM{
		Group: vm.Group, Size: vm.nextSize(), Tuning: vm.Tuning, Driver: vm.Driver, Stack: vm.Stack, Image: vm.Image,
		Tags:  maps.Clone(vm.Tags),
		Media: Media{Original: vm, BootOrder: vm.BootOrder},
		NICs:  each(vm.NICs, func(nic *NIC) *NIC { return &NIC{Network: nic.Network} }),
	}
	more := demand{cpu: planned.CPU, ram: planned.RAM, publicIPs: publicIPs(planned.NICs...)}
	for _, disk := range disks {
		more.disk += disk.Size
	}
	if err := cmp.Or(vm.checkUnmanaged(), c.checkVMName(vm.Group, c.str("name")), checkNICs(planned.NICs),
		c.checkQuota(vm.Group, more)); err != nil {
		return nil, err
	}
	clone := c.addVM(c.str("name"), planned, nil)
	for _, d := range disks {
		name := clone.Name + "-" + d.Name
		c.addDisk(name, Disk{Account: d.Account, Type: d.Type, Size: d.Size, Pool: d.Pool, Policy: d.Policy,
			Image: d.Image, Limits: d.Limits}).attachTo(clone)
	}
	vm.Clones = append(vm.Clones, clone)
	return clone.ID, nil
}

// createTemplate makes an image for the VM's account from its boot disk.
func createTemplate(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	boot := vm.bootDisk()
	if boot == nil || vm.Image == nil {
		return nil, badRequest("Compute %s has no boot disk that was made from an image", vm.Name)
	}
	if err := checkName(c.str("name")); err != nil {
		return nil, err
	}
	from := vm.Image
	image := insert(c, &c.Images, &Image{
		Record: c.newRecord(c.str("name"), statusCreated), Account: vm.Group.Account, Type: from.Type,
		BootType: from.BootType,
		Size:     boot.Size, Pool: boot.Pool, HotResize: from.HotResize, Drivers: slices.Clone(from.Drivers),
		Username: from.Username,
	})
	if !c.bool("async") {
		return image.ID, nil
	}
	image.Status = statusCreating
	return c.startTask(&image.Record, stage{name: "Copying the boot disk"},
		stage{"Registering the image", func() error {
			image.Status = statusCreated
			return nil
		}}), nil
}

// redeployVM replaces the boot disk. Unless told otherwise it detaches the data disks.
func redeployVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	old := vm.bootDisk()
	if old == nil {
		return nil, badRequest("Compute %s has no boot disk", vm.Name)
	}
	if err := vm.checkOff("be redeployed"); err != nil && !c.bool("forceStop") {
		return nil, err
	}
	image, err := c.imageFor(vm.Group.Account, c.intOr("imageId", idOf(vm.Image)))
	if err != nil {
		return nil, err
	}
	if !slices.Contains(image.Drivers, vm.Driver) {
		return nil, badRequest("Image %s does not support driver %s", image.Name, vm.Driver)
	}
	boot, err := c.planBootDisk(vm.Group, image, cmp.Or(c.int("diskSize"), old.Size), old.Pool.SEP.ID, old.Pool.Name)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(vm.checkUnmanaged(), c.checkQuota(vm.Group, demand{disk: boot.Size - old.Size})); err != nil {
		return nil, err
	}
	if boot.Policy, err = c.storagePolicy(vm.Group.Account); err != nil {
		return nil, err
	}
	c.replaceDisks(vm, c.addDisk(old.Name, *boot), cmp.Or(c.str("dataDisks"), "DETACH"))
	vm.Status, vm.TechStatus, vm.Image, vm.Password = statusRedeploying, techStopped, boot.Image, c.newSecret()
	start := c.bool("autoStart")
	c.later(2, func() {
		if vm.Status != statusRedeploying { // overtaken, say by the deletion of its group
			return
		}
		vm.Status = statusEnabled
		if start {
			c.powerOn(vm)
		}
	})
	return true, nil
}

// replaceDisks destroys the old boot disk, and with it the VM's snapshots.
func (c *call) replaceDisks(vm *VM, boot *Disk, dataDisks string) {
	for _, set := range slices.Clone(vm.Snapshots) {
		vm.dropSnapshot(set)
	}
	former := slices.Clone(vm.Disks)
	for _, disk := range former {
		disk.detachFrom(vm)
	}
	boot.attachTo(vm)
	for _, disk := range former {
		switch {
		case disk.Type == diskBoot, dataDisks == "DESTROY" && len(disk.VMs) == 0:
			c.discard(&disk.Record, true)
		case dataDisks == "KEEP":
			disk.attachTo(vm)
		}
	}
}
