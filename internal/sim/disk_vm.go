package sim

import (
	"cmp"
	"slices"
)

func init() {
	write(both, "compute/diskResize", "computeId!:int diskId!:int size!:int a.reason", resizeVMDisk)
	write(both, "compute/diskAdd", "computeId!:int diskName! size!:int desc diskType:D|B imageId:int pool sepId:int "+
		"storage_policy_id+:int", addVMDisk)
	write(both, "compute/diskDetach", "computeId!:int diskId!:int a.reason", detachVMDisk)
	write(both, "compute/diskDel", "computeId!:int diskId!:int permanently:bool a.reason", deleteVMDisk)
}

// vmDiskToChange finds the VM and the disk of it that the call names.
func (c *call) vmDiskToChange() (*VM, *Disk, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, nil, err
	}
	disk, err := c.disk(RightWrite)
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(vm.Disks, disk) {
		return nil, nil, badRequest("Disk %s is not attached to compute %s", disk.Name, vm.Name)
	}
	return vm, disk, nil
}

func addVMDisk(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	planned, err := c.planVMDisk(vm.Group)
	if err != nil {
		return nil, err
	}
	if planned.Policy, err = c.storagePolicy(vm.Group.Account); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkName(c.str("diskName")), planned.checkAttachable(vm, planned.Type),
		c.checkQuota(vm.Group, demand{disk: planned.Size})); err != nil {
		return nil, err
	}
	disk := c.addDisk(c.str("diskName"), *planned)
	disk.Description = c.str("desc")
	disk.attachTo(vm)
	if disk.Type == diskBoot {
		vm.Image = disk.Image
	}
	return disk.ID, nil
}

func (c *call) planVMDisk(group *Group) (*Disk, error) {
	diskType := cmp.Or(c.str("diskType"), diskData)
	if !c.has("imageId") {
		return c.planBlankDisk(group.Account, group.Grid, diskType, c.int("sepId"))
	}
	image, err := c.imageFor(group.Account, c.int("imageId"))
	if err != nil {
		return nil, err
	}
	disk, err := c.planBootDisk(group, image, c.int("size"), c.int("sepId"), c.str("pool"))
	if err == nil {
		disk.Type = diskType
	}
	return disk, err
}

// releaseDisk takes a data disk from a VM, which must be stopped if the disk is to be destroyed.
func (c *call) releaseDisk(destroying bool) (*Disk, error) {
	vm, disk, err := c.vmDiskToChange()
	if err != nil {
		return nil, err
	}
	if destroying && len(disk.VMs) > 1 {
		return nil, conflict("Disk %s is attached to other computes too", disk.Name)
	}
	if err := disk.checkDetachable(vm, destroying || c.quirks.DetachNeedsStop); err != nil {
		return nil, err
	}
	disk.detachFrom(vm)
	return disk, nil
}

func (d *Disk) checkDetachable(vm *VM, needsStop bool) error {
	if d.Type == diskBoot {
		return conflict("Disk %s is the boot disk of compute %s", d.Name, vm.Name)
	}
	if needsStop {
		return vm.checkOff("give up a disk")
	}
	return nil
}

func detachVMDisk(c *call) (any, error) {
	_, err := c.releaseDisk(false)
	return true, err
}

func deleteVMDisk(c *call) (any, error) {
	disk, err := c.releaseDisk(true)
	if err != nil {
		return nil, err
	}
	c.discard(&disk.Record, c.boolOr("permanently", true))
	return true, nil
}

func resizeVMDisk(c *call) (any, error) {
	_, disk, err := c.vmDiskToChange()
	if err != nil {
		return nil, err
	}
	if err := c.checkGrowth(disk, c.int("size")); err != nil {
		return nil, err
	}
	disk.Size, disk.PendingSize = c.int("size"), 0
	return true, nil
}

// checkGrowth refuses a size that is no larger, or that a quota has no room for.
func (cloud *Cloud) checkGrowth(d *Disk, size int) error {
	if size <= d.Size || size > maxDiskSize {
		return badRequest("The size of disk %s should be more than %d GB and at most %d GB", d.Name,
			d.Size, maxDiskSize)
	}
	for _, vm := range d.VMs {
		if err := cloud.checkGroupQuota(vm.Group, demand{disk: size - d.Size}); err != nil {
			return err
		}
	}
	return cloud.checkDiskQuota(d.Account, size-d.Size)
}

func (cloud *Cloud) checkDiskQuota(a *Account, more int) error {
	return cloud.checkLimits(a.Quota, "account "+a.Name, demand{disk: more}, func() usage {
		return cloud.accountUsage(a)
	})
}
