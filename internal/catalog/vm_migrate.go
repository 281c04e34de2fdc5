package catalog

import (
	"cmp"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	migrateSlug               = "migrate"
	memoryAfterwards i18n.Key = "Memory of the target nodes"
	holdsAPCIDevice  i18n.Key = "It holds the PCI device %s, which ties it to its node."
)

func whenImmovable(vm decort.VM) i18n.Key {
	return cmp.Or(whenVMBusy(vm),
		onlyIf(!vm.Pinned, "It is pinned to its node. Unpin it first."),
		onlyIf(len(vm.VGPUs) == 0, "It holds a vGPU, which ties it to its node."))
}

// ramInUse is the memory that a VM takes on its node. A paused one keeps its own (VM-24).
func ramInUse(vm decort.VM) float64 {
	if vm.TechStatus == decort.Stopped || vm.TechStatus == decort.Down {
		return 0
	}
	return float64(vm.RAM)
}

// canRun takes a stack that names no drivers for one that has them all.
func canRun(stack decort.Stack, vm decort.VM) bool {
	return stack.Status == decort.Enabled && stack.GID == vm.GID && stack.ID != vm.StackID &&
		(len(stack.Drivers) == 0 || slices.Contains(stack.Drivers, vm.Driver))
}

func migrateStep(vm decort.VM, to decort.Stack) plan.Step {
	title := i18n.M("Migrate to %s · %s · %s / %s", to.Name, resource.MB(vm.RAM).Message(), vm.AccountName, vm.GroupName)
	if ramInUse(vm) == 0 {
		title = i18n.M("Migrate to %s · not running · %s / %s", to.Name, vm.AccountName, vm.GroupName)
	}
	return plan.Do(title, decort.MigrateVM(vm.ID, to.ID), decort.VMOnStack(vm.ID, to.ID)).Change("Node", i18n.Raw(vm.StackName), i18n.Raw(to.Name))
}

type migrateInput struct {
	to decort.Stack
	// node is the target's. It is zero if nodes cannot be read.
	node    decort.Node
	devices []decort.PCIDevice
}

var migrateVM = resource.Action[decort.VM, migrateInput]{
	Slug: migrateSlug, Title: "Migrate", Modes: resource.AdminOnly, Blocked: whenImmovable,
	Form: func(f *resource.Form, vm decort.VM, in *migrateInput) {
		// A job that empties a node sets this, so that it leaves alone a VM that has gone elsewhere meanwhile.
		var from int
		if f.Int(&from, "from_stack", "Stack").Optional().Field.Control = form.Hidden; from != 0 && decort.ID(from) != vm.StackID {
			return
		}
		nodes, _ := resource.Peek(f, (*decort.Client).Nodes, decort.Query{GridID: vm.GID})
		byStack := nodesByStack(nodes.Items)
		source := stackSource
		source.Describe = func(s decort.Stack) (free i18n.Message) {
			if node, known := byStack[s.ID]; known {
				free = freeMemory(node)
			}
			return free
		}
		target := resource.Pick(f, &in.to, "stack", "Target node", source, resource.Scope[decort.Stack]{Keep: func(s decort.Stack) bool {
			return canRun(s, vm) && !byStack[s.ID].OutOfService()
		}}).Suggested()
		if in.node = byStack[in.to.ID]; target.OK() && in.node.ID != 0 {
			meter := nodeMemoryMeter(i18n.Raw(in.node.Name), in.node)
			meter.Change = ramInUse(vm)
			f.ShowUnder(memoryAfterwards, meter)
		}
		in.devices, _ = resource.Peek(f, (*decort.Client).VMDevices, vm.ID)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in migrateInput) error {
		switch free := in.node.Consumption.Free.RAM; {
		case in.to.ID == 0:
			return nil
		case len(in.devices) > 0:
			return i18n.M(holdsAPCIDevice, in.devices[0].Name)
		case in.node.ID == 0:
			p.Warn("The free memory of the node could not be read, so it is not checked.")
		case ramInUse(vm) > max(free, 0):
			return form.Invalid("stack", "%s has %s of memory free, and the VM needs %s.", in.to.Name, resource.MB(free).Message(), resource.MB(vm.RAM).Message())
		}
		p.Add(migrateStep(vm, in.to))
		return nil
	},
}

func nodesByStack(nodes []decort.Node) map[decort.ID]decort.Node {
	byStack := map[decort.ID]decort.Node{}
	for _, node := range nodes {
		if node.StackID > 0 {
			byStack[node.StackID] = node
		}
	}
	return byStack
}

func freeMemory(n decort.Node) i18n.Message {
	return i18n.M("%s of memory free", resource.MB(n.Consumption.Free.RAM).Message())
}
