package platform

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// An evacuation decides where each VM of a node goes, or why it stays. It does no I/O.
type evacuation struct {
	targets []*migrationTarget
	moves   []migration
	stays   []stayingVM
	// unplacedRAM is the memory of the VMs that stay for want of room.
	unplacedRAM float64
}

type migrationTarget struct {
	stack decort.Stack
	node  decort.Node
	// emptied is set if the node has been emptied lately, or is about to be.
	emptied bool
	// incoming is the memory of the VMs that it has been given so far.
	incoming float64
}

func (t *migrationTarget) room() float64 { return max(t.node.Consumption.Free.RAM-t.incoming, 0) }

type migration struct {
	vm decort.VM
	to decort.Stack
}

type stayingVM struct {
	vm  decort.VM
	why i18n.Message
}

// affinities are the rules of some VMs, and the stacks of the VMs that they must keep away from.
type affinities struct {
	rules   map[decort.ID]decort.AffinityRelations
	stackOf map[decort.ID]decort.ID
}

func (a affinities) apartFrom(vm decort.VM) []decort.ID {
	return slices.Concat(a.rules[vm.ID].OtherNode, a.rules[vm.ID].OtherNodeIndirect)
}

// place takes the largest VMs first, as the small ones fit the gaps that those leave.
func (e *evacuation) place(vms []decort.VM, devices []decort.PCIDevice, a affinities) {
	slices.SortFunc(vms, func(x, y decort.VM) int {
		return cmp.Or(cmp.Compare(compute.RAMInUse(y), compute.RAMInUse(x)), cmp.Compare(x.ID, y.ID))
	})
	for _, vm := range vms {
		why := whyTied(vm, devices, a)
		if why.IsZero() {
			why = e.send(vm, a)
		}
		if !why.IsZero() {
			e.stays = append(e.stays, stayingVM{vm, why})
		}
	}
}

// whyTied is zero for a VM that is free to leave its node.
func whyTied(vm decort.VM, devices []decort.PCIDevice, a affinities) i18n.Message {
	if i := slices.IndexFunc(devices, func(d decort.PCIDevice) bool {
		return d.VMID == vm.ID && !d.Status.Gone()
	}); i >= 0 {
		return i18n.M(compute.HoldsAPCIDevice, devices[i].Name)
	}
	return i18n.Message{Key: cmp.Or(compute.WhenImmovable(vm),
		state.OnlyIf(len(a.rules[vm.ID].SameNode) == 0 || compute.RAMInUse(vm) == 0,
			"A required affinity rule keeps it with other VMs."))}
}

// send gives the VM to the target with the most room, or says why none will do.
func (e *evacuation) send(vm decort.VM, a affinities) (whyNot i18n.Message) {
	able := slices.DeleteFunc(slices.Clone(e.targets), func(t *migrationTarget) bool {
		return !compute.CanRun(t.stack, vm)
	})
	if len(able) == 0 {
		return i18n.M("No other node can run it.")
	}
	able = slices.DeleteFunc(able, func(t *migrationTarget) bool {
		return slices.ContainsFunc(a.apartFrom(vm), func(peer decort.ID) bool { return a.stackOf[peer] == t.stack.ID })
	})
	if len(able) == 0 {
		return i18n.M("A required anti-affinity rule keeps it off every target node.")
	}
	best := slices.MaxFunc(able, func(x, y *migrationTarget) int { return cmp.Compare(x.room(), y.room()) })
	if compute.RAMInUse(vm) > best.room() {
		e.unplacedRAM += compute.RAMInUse(vm)
		return i18n.M("It needs %s of memory, and no target node has that much left.", display.MB(vm.RAM).Message())
	}
	best.incoming += compute.RAMInUse(vm)
	a.stackOf[vm.ID] = best.stack.ID
	e.moves = append(e.moves, migration{vm, best.stack})
	return i18n.Message{}
}

// meters show the targets that get some memory to hold.
func (e *evacuation) meters() (meters []display.Meter) {
	for _, target := range e.targets {
		meter := show.NodeMemoryMeter(i18n.Raw(target.node.Name), target.node)
		if target.incoming > 0 {
			meter.Change = target.incoming
			meters = append(meters, meter)
		}
	}
	return meters
}
