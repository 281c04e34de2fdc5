package sim

import "slices"

func init() {
	write(both, "compute/diskResize", "computeId!:int diskId!:int size!:int a.reason", resizeVMDisk)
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

func resizeVMDisk(c *call) (any, error) {
	_, disk, err := c.vmDiskToChange()
	if err != nil {
		return nil, err
	}
	if err := c.checkGrowth(disk, c.int("size")); err != nil {
		return nil, err
	}
	disk.Size = c.int("size")
	return true, nil
}

// checkGrowth refuses a size that is no larger (VM-16), or that a quota has no room for.
func (cloud *Cloud) checkGrowth(d *Disk, size int) error {
	if size <= d.Size || size > maxDiskSize {
		return badRequest("The size of disk %s should be more than %d GB and at most %d GB", d.Name, d.Size, maxDiskSize)
	}
	for _, vm := range d.VMs {
		if err := cloud.checkGroupQuota(vm.Group, demand{disk: size - d.Size}); err != nil {
			return err
		}
	}
	return cloud.checkDiskQuota(d.Account, size-d.Size)
}

func (cloud *Cloud) checkDiskQuota(a *Account, more int) error {
	return a.Quota.check("account "+a.Name, demand{disk: more}, func() usage { return cloud.accountUsage(a) })
}
