package sim

import (
	"cmp"
	"net/http"
)

func init() {
	write(cloudbroker, "compute/migrate", "computeId!:int targetStackId:int force:bool reason", migrateVM)
}

// migrateVM keeps the power state. A VM that is off only changes the stack on which it will start.
func migrateVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	target := c.Stacks.Find(func(s *Stack) bool { return c.checkMigration(vm, s) == nil })
	if id := c.int("targetStackId"); id != 0 {
		if target, err = c.pickStack(vm.Group.Grid, id, 0); err != nil {
			return nil, err
		}
	}
	if target == nil {
		return nil, refuse(http.StatusServiceUnavailable, "No stack is available for compute %s", vm.Name)
	}
	if err := c.checkMigration(vm, target); err != nil {
		return nil, err
	}
	vm.Stack = target
	if !vm.off() {
		vm.presentDisks()
		c.shift(vm, "MIGRATING", vm.TechStatus)
	}
	return true, nil
}

func (cloud *Cloud) checkMigration(vm *VM, to *Stack) error {
	switch {
	case to == vm.Stack:
		return conflict("Compute %s is already on stack %s", vm.Name, to.Name)
	case cloud.VGPUs.Find(func(g *VGPU) bool { return g.Holder() == vm }) != nil:
		return conflict("Compute %s has a vGPU, and can run only on stack %s", vm.Name, vm.Stack.Name)
	case !cloud.suits(vm, to):
		return conflict("The pin or the affinity rules of compute %s keep it off stack %s", vm.Name, to.Name)
	}
	return cmp.Or(cloud.checkMovable(vm, to), cloud.checkRoom(vm, to.Node))
}

func (cloud *Cloud) checkRoom(vm *VM, node *Node) error {
	if load, _ := cloud.loadOf(node); !vm.off() && vm.RAM > node.freeRAM(load) {
		return refuse(http.StatusServiceUnavailable, "Not enough memory on node %s for compute %s", node.Name, vm.Name)
	}
	return nil
}
