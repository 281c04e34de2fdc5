package compute

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	// MigrateSlug names the action that migrates a VM.
	MigrateSlug = "migrate"
	// MemoryAfterwards heads the meters of the nodes that VMs move to.
	MemoryAfterwards i18n.Key = "Memory of the target nodes"
	// HoldsAPCIDevice is the reason that a VM with a PCI device cannot migrate.
	HoldsAPCIDevice i18n.Key = "It holds the PCI device %s, which ties it to its node."
)

// WhenImmovable says why a VM cannot migrate, as far as its own record tells.
func WhenImmovable(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm),
		state.OnlyIf(!vm.Pinned, "It is pinned to its node. Unpin it first."),
		state.OnlyIf(len(vm.VGPUs) == 0, "It holds a vGPU, which ties it to its node."))
}

// RAMInUse is the memory that a VM takes on its node. A paused one keeps its own.
func RAMInUse(vm decort.VM) float64 {
	if vm.TechStatus == decort.Stopped || vm.TechStatus == decort.Down {
		return 0
	}
	return float64(vm.RAM)
}

// CanRun takes a stack that names no drivers for one that has them all.
func CanRun(stack decort.Stack, vm decort.VM) bool {
	return stack.Status == decort.Enabled && stack.GID == vm.GID && stack.ID != vm.StackID &&
		(len(stack.Drivers) == 0 || slices.Contains(stack.Drivers, vm.Driver))
}

// MigrateStep moves a VM to another stack.
func MigrateStep(vm decort.VM, to decort.Stack) plan.Step {
	title := i18n.M("Migrate to %s · %s · %s / %s", to.Name, display.MB(vm.RAM).Message(), vm.AccountName, vm.GroupName)
	if RAMInUse(vm) == 0 {
		title = i18n.M("Migrate to %s · not running · %s / %s", to.Name, vm.AccountName, vm.GroupName)
	}
	return plan.Do(title, decort.MigrateVM(vm.ID, to.ID), decort.VMOnStack(vm.ID, to.ID)).
		Change("Node", i18n.Raw(vm.StackName), i18n.Raw(to.Name))
}

type migrateInput struct {
	to decort.Stack
	// node is the target's. It is zero if nodes cannot be read.
	node    decort.Node
	devices []decort.PCIDevice
}

// MigrateVM is the action that moves a VM to another node.
var MigrateVM = resource.Action[decort.VM, migrateInput]{
	Slug: MigrateSlug, Title: "Migrate", Modes: resource.AdminOnly, Blocked: WhenImmovable,
	Form: func(f *resource.Form, vm decort.VM, in *migrateInput) {
		// A job that empties a node sets this, so that it leaves alone a VM that has gone elsewhere meanwhile.
		var from int
		f.Int(&from, "from_stack", "Stack").Optional().Field.Control = form.Hidden
		if from != 0 && decort.ID(from) != vm.StackID {
			return
		}
		nodes, _ := resource.LoadIfAllowed(f, (*decort.Client).Nodes, decort.Query{GridID: vm.GID})
		byStack := NodesByStack(nodes.Items)
		source := kinds.StackSource
		source.Describe = func(s decort.Stack) (free i18n.Message) {
			if node, known := byStack[s.ID]; known {
				free = FreeMemory(node)
			}
			return free
		}
		target := resource.Pick(f, &in.to, "stack", "Target node", source,
			kinds.StacksIn(vm.GID).Unless(func(s decort.Stack) i18n.Key {
				return cmp.Or(state.OnlyIf(s.ID != vm.StackID, thereAlready),
					state.OnlyIf(!byStack[s.ID].OutOfService(), kinds.OutOfService),
					state.OnlyIf(CanRun(s, vm), otherDriver))
			})).Suggested()
		in.node = byStack[in.to.ID]
		if target.OK() && in.node.ID != 0 {
			meter := show.NodeMemoryMeter(i18n.Raw(in.node.Name), in.node)
			meter.Change = RAMInUse(vm)
			f.ShowUnder(MemoryAfterwards, meter)
		}
		in.devices, _ = resource.LoadIfAllowed(f, (*decort.Client).VMDevices, vm.ID)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in migrateInput) error {
		switch free := in.node.Consumption.Free.RAM; {
		case in.to.ID == 0:
			return nil
		case len(in.devices) > 0:
			return i18n.M(HoldsAPCIDevice, in.devices[0].Name)
		case in.node.ID == 0:
			p.Warn("The free memory of the node could not be read, so it is not checked.")
		case RAMInUse(vm) > max(free, 0):
			return form.Invalid("stack", "%s has %s of memory free, and the VM needs %s.", in.to.Name, display.MB(free).
				Message(), display.MB(vm.RAM).Message())
		}
		p.Add(MigrateStep(vm, in.to))
		return nil
	},
}

// NodesByStack indexes nodes by the ID of their stack.
func NodesByStack(nodes []decort.Node) map[decort.ID]decort.Node {
	byStack := map[decort.ID]decort.Node{}
	for _, node := range nodes {
		if node.StackID > 0 {
			byStack[node.StackID] = node
		}
	}
	return byStack
}

// FreeMemory words how much memory a node has free.
func FreeMemory(n decort.Node) i18n.Message {
	return i18n.M("%s of memory free", display.MB(n.Consumption.Free.RAM).Message())
}
