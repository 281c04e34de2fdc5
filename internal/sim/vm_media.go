package sim

import "slices"

func init() {
	write(both, "compute/cdInsert", "computeId!:int cdromId!:int a.reason", insertCD)
	write(both, "compute/cdEject", "computeId!:int a.reason", ejectCD)
	read(both, "compute/bootOrderGet", "computeId!:int", getBootOrder)
	write(both, "compute/bootOrderSet", "computeId!:int order!:[]cdrom|network|hd", setBootOrder)
}

// Media is what a VM boots from, and the copies that were made of it.
type Media struct {
	CD *Image
	// BootOrder is nil until it is set.
	BootOrder []string
	Snapshots []*Snapshot
	// Original is the VM that this one is a clone of, or nil.
	Original *VM
	Clones   []*VM
}

func (m Media) bootOrder() []string {
	if m.BootOrder == nil {
		return []string{"hd", "cdrom"}
	}
	return m.BootOrder
}

func insertCD(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	cd, err := c.imageFor(vm.Group.Account, c.int("cdromId"))
	switch {
	case err != nil:
		return nil, err
	case cd.Type != imageCD:
		return nil, badRequest("Image %s is not a CD", cd.Name)
	case vm.CD != nil: // a VM holds one CD at a time
		return nil, conflict("Compute %s already has CD %s, eject it first", vm.Name, vm.CD.Name)
	}
	vm.CD = cd
	return true, nil
}

func ejectCD(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if vm.CD == nil {
		return nil, conflict("Compute %s has no CD", vm.Name)
	}
	vm.CD = nil
	return true, nil
}

func getBootOrder(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	return vm.bootOrder(), nil
}

func setBootOrder(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	order := c.strs("order")
	if len(order) == 0 || len(slices.Compact(slices.Sorted(slices.Values(order)))) < len(order) {
		return nil, badRequest("order should name at least one device, and each only once")
	}
	vm.BootOrder = order
	return order, nil
}

type mediaWire struct {
	BootOrder      []string       `json:"bootOrder"`
	CloneReference int            `json:"cloneReference"`
	Clones         []int          `json:"clones"`
	SnapSets       []snapshotWire `json:"snapSets"`
}

func (vm *VM) mediaWire() mediaWire {
	return mediaWire{vm.bootOrder(), idOf(vm.Original), ids(vm.Clones), each(vm.Snapshots, (*Snapshot).wire)}
}
