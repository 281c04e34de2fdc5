package sim

import (
	"cmp"
	"net/http"
)

func init() {
	write(both, "compute/pinToStack", "computeId!:int autoStart?:bool a.targetStackId!:int a.force:bool", pinVM)
	write(both, "compute/unpinFromStack", "computeId!:int", unpinVM)
	write(both, "compute/moveToRg", "computeId!:int rgId!:int name autostart:bool forceStop:bool", moveVM)
}

// pinVM pins to the current stack, or to the one that an admin names.
func pinVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	stack, err := c.pickStack(vm.Group.Grid, c.intOr("targetStackId", vm.Stack.ID), 0)
	switch {
	case err != nil:
		return nil, err
	case vm.Pinned:
		return nil, conflict("Compute %s is already pinned to stack %s", vm.Name, vm.Stack.Name)
	case stack != vm.Stack && !vm.off() && !c.bool("force"):
		return nil, conflict("Compute %s runs on another stack, and needs force to be migrated", vm.Name)
	}
	if err := c.checkMovable(vm, stack); err != nil {
		return nil, err
	}
	vm.Pinned, vm.Stack, vm.AutoStart = true, stack, c.bool("autoStart")
	if !vm.off() {
		vm.presentDisks()
	}
	return stack.ID, nil
}

func unpinVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if !vm.Pinned {
		return nil, conflict("Compute %s is not pinned", vm.Name)
	}
	vm.Pinned = false
	return true, nil
}

func (cloud *Cloud) checkMovable(vm *VM, to *Stack) error {
	if to != vm.Stack && len(cloud.pciDevicesOf(vm)) > 0 {
		return conflict("Compute %s has a PCI device, and can run only on stack %s", vm.Name, vm.Stack.Name)
	}
	return nil
}

// placeVM finds the stack on which a VM is to start. The ID 0 leaves the choice to the platform.
func (cloud *Cloud) placeVM(vm *VM, stackID int) (stack *Stack, err error) {
	if stackID == 0 {
		stack = cloud.stackToStartOn(vm)
	} else if stack, err = cloud.pickStack(vm.Group.Grid, stackID, 0); err != nil {
		return nil, err
	}
	if stack == nil {
		return nil, refuse(http.StatusServiceUnavailable, "No stack is available for compute %s", vm.Name)
	}
	if !cloud.suits(vm, stack) {
		return nil, conflict("The pin or the affinity rules of compute %s keep it off stack %s", vm.Name, stack.Name)
	}
	return stack, cloud.checkMovable(vm, stack)
}

// moveVM needs the VM stopped, or forceStop.
func moveVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	group, err := c.groupToCreateIn()
	switch {
	case err != nil:
		return nil, err
	case group == vm.Group:
		return nil, badRequest("Compute %s is already in resource group %s", vm.Name, group.Name)
	case group.Account != vm.Group.Account || group.Grid != vm.Group.Grid:
		return nil, badRequest("Resource group %s is in another account or grid", group.Name)
	case !c.bool("forceStop") && !vm.off():
		return nil, vm.checkOff("be moved")
	}
	name := cmp.Or(c.str("name"), vm.Name)
	if err := cmp.Or(vm.checkUnmanaged(), c.checkVMName(group, name),
		c.checkGroupQuota(group, vm.demand())); err != nil {
		return nil, err
	}
	vm.Name, vm.Group, vm.TechStatus = name, group, techStopped
	if c.bool("autostart") {
		c.powerOn(vm)
	}
	return true, nil
}

// demand is all that the VM takes of a quota.
func (vm *VM) demand() demand {
	size := vm.nextSize()
	return demand{cpu: size.CPU, ram: size.RAM, disk: vm.diskSpace(), publicIPs: publicIPs(vm.NICs...)}
}
