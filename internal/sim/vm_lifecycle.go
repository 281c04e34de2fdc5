package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

func init() {
	write(both, "compute/delete", "computeId!:int permanently:bool detachDisks:bool a.reason", deleteVM)
	write(both, "compute/restore", "computeId!:int a.reason", restoreVM)
	write(both, "compute/enable", "computeId!:int a.reason", enableVM)
	write(both, "compute/disable", "computeId!:int a.reason", disableVM)
}

func deleteVM(c *call) (any, error) {
	permanently := c.boolOr("permanently", true)
	allowed := []string{statusDisabled}
	if permanently {
		allowed = append(allowed, statusDeleted)
	}
	vm, err := c.vmToChange(allowed...)
	if err != nil {
		return nil, err
	}
	if err := vm.checkUnmanaged(); err != nil {
		return nil, err
	}
	if err := vm.checkOff("be deleted"); err != nil && !c.quirks.DeletesRunningVMs {
		return nil, err
	}
	if devices := c.pciDevicesOf(vm); permanently && len(devices) > 0 {
		return nil, conflict("Compute %s cannot be destroyed while PCI device %s is attached", vm.Name, devices[0].Name)
	}
	c.discardVM(vm, permanently, c.boolOr("detachDisks", true))
	return true, nil
}

func (vm *VM) checkUnmanaged() error {
	if vm.Service != nil {
		return conflict("Compute %s is managed by service %s", vm.Name, vm.Service.Name)
	}
	return nil
}

// discardVM takes the boot disk along, and the data disks too unless they are to be detached or another VM has them.
func (c *call) discardVM(vm *VM, permanently, detachDisks bool) {
	for _, disk := range slices.Clone(vm.Disks) {
		if disk.Type != diskBoot && (detachDisks || len(disk.VMs) > 1) {
			disk.detachFrom(vm)
			continue
		}
		if permanently {
			disk.detachFrom(vm)
		}
		c.discard(&disk.Record, permanently)
	}
	c.discard(&vm.Record, permanently)
	vm.TechStatus = techStopped
	if permanently && c.quirks.DestroyDropsForwards {
		for _, nic := range vm.NICs {
			c.moveForwards(nic, netip.Addr{})
		}
	}
	if permanently {
		unplug(vm.NICs...)
		vm.NICs = nil
	}
}

// restoreVM leaves the VM disabled.
func restoreVM(c *call) (any, error) {
	vm, err := c.vmToChange(statusDeleted, statusDisabled)
	if err != nil {
		return nil, err
	}
	if vm.Status != statusDeleted {
		return nil, conflict("Compute %s is %s, and only a deleted one can be restored", vm.Name, vm.Status)
	}
	if err := cmp.Or(vm.checkUnmanaged(), vm.Group.checkStatus(), c.checkQuota(vm.Group, vm.demand())); err != nil {
		return nil, err
	}
	vm.Status, vm.Deleted = statusDisabled, Stamp{}
	for _, disk := range vm.Disks {
		disk.Status, disk.Deleted = statusAssigned, Stamp{}
	}
	return true, nil
}

func enableVM(c *call) (any, error) {
	vm, err := c.vmToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	vm.Status = statusEnabled
	return true, nil
}

func disableVM(c *call) (any, error) {
	vm, err := c.vmToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	vm.Status, vm.TechStatus = statusDisabled, techStopped
	return true, nil
}
