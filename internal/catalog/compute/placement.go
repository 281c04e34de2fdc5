package compute

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var vmPlacementActions = slices.Concat([]resource.Operation[decort.VM]{MigrateVM, pinVM, unpinVM,
	resource.LeftToManager(moveVM)},
	vmAffinityActions)

var vmPlacementPanel = resource.Panel[decort.VM]{Title: "Node and resource group",
	Actions: []string{MigrateSlug, "pin", "unpin", "move"},
	Load: func(_ context.Context, _ *decort.Client, vm decort.VM) (display.Content, error) {
		return display.Content{Facts: []display.Fact{
			display.Is("Node", vmNode(vm)), display.Is("Pinned to its node", display.Flag(vm.Pinned)),
			display.Is("Resource group", kinds.GroupLink(vm.Owner)),
		}}, nil
	}}

const thereAlready i18n.Key = "The VM is there already."

// NodeField is for admins, who alone may choose where a VM runs.
func NodeField(f *resource.Form, into *decort.Stack, grid decort.ID) resource.Picked[decort.Stack] {
	return resource.Pick(f, into, "stack", "Node", kinds.StackSource, kinds.StacksIn(grid))
}

type pinInput struct {
	stack     decort.Stack
	autoStart bool
}

// pinVM sends auto-start too, as the platform sets it in the same call.
var pinVM = resource.Action[decort.VM, pinInput]{
	Slug: "pin", Title: "Pin to a node", Place: display.InPanel,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(!vm.Pinned, "It is pinned already."))
	},
	Form: func(f *resource.Form, vm decort.VM, in *pinInput) {
		if f.Admin() {
			node := NodeField(f, &in.stack, vm.GID)
			if vm.StackID > 0 {
				node.Optional().Hint("Empty means its present node, %s.", vm.StackName)
			}
		}
		if f.Has(decort.V42) {
			autoStartField(f, &in.autoStart, vm.AutoStart)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in pinInput) error {
		stack := cmp.Or(in.stack.ID, vm.StackID)
		migrates := stack != vm.StackID && vm.TechStatus != decort.Stopped
		title := i18n.M("Pin the VM to its present node")
		if stack != vm.StackID {
			title = i18n.M("Pin the VM to %s", in.stack.Name)
		}
		if migrates {
			p.Warn("The VM is migrated from %s to %s while it runs.", vm.StackName, in.stack.Name)
		}
		p.Add(plan.Do(title, decort.PinVM(vm.ID, stack, migrates, in.autoStart), decort.VMPinned(vm.ID, stack)).
			Change("Auto-start", i18n.YesNo(vm.AutoStart), i18n.YesNo(in.autoStart)))
		if in.autoStart != vm.AutoStart {
			p.Add(plan.Verify(i18n.M("Check that the platform took the settings"),
				decort.VMAutoStart(vm.ID, in.autoStart)))
		}
		return nil
	},
}

var unpinVM = actions.OneStep("unpin", "Unpin", display.InPanel,
	func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(vm.Pinned, "It is not pinned."))
	},
	func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Let the VM run on any node"), decort.UnpinVM(vm.ID),
			decort.VMUnpinned(vm.ID, struct{}{}))
	})

type moveInput struct {
	group decort.Group
	name  string
}

// moveVM shuts the VM down in good order, where the platform would cut its power.
var moveVM = resource.Action[decort.VM, moveInput]{
	Slug: "move", Title: "Move to another group", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, in *moveInput) {
		others := resource.ScopeUnless(decort.Query{AccountID: vm.AccountID}, func(g decort.Group) i18n.Key {
			return cmp.Or(state.Unusable(g), state.OnlyIf(g.ID != vm.GroupID, thereAlready),
				kinds.WhenForeign(g.AccountID, vm.AccountID), kinds.WhenElsewhere(g.GID, vm.GID))
		})
		resource.Pick(f, &in.group, "group", "Resource group", kinds.GroupSource, others).Suggested().
			Hint("Another group of the same account and grid.")
		quota.Prefetch(f, quota.OwnerIn(in.group))
		fields.MustBeFree(f, fields.Name(f, &in.name).Default(vm.Name), decort.FindVM(in.group.ID, in.name), 0)
		if in.group.ID != 0 {
			quota.NeedInGroup(f, in.group, vmDemands(vm, "group")...)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in moveInput) error {
		if slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.NetType == decort.NetVins }) {
			p.Warn("Its private networks do not move with it. Check its interfaces afterwards.")
		}
		p.TakeOutOf(kinds.Group, vm.GroupID)
		return vmstep.WhileStopped(p, vm, plan.Do(i18n.M("Move the VM"), decort.MoveVM(vm, in.group.ID, in.name),
			decort.VMInGroup(vm.ID, in.group.ID)).
			Change("Resource group", i18n.Raw(vm.GroupName), i18n.Raw(in.group.Name)).
			Change("Name", i18n.Raw(vm.Name), i18n.Raw(in.name)))
	},
}

// vmDemands is all that a VM takes of a quota.
func vmDemands(vm decort.VM, field string) []quota.Demand {
	demands := []quota.Demand{quota.CPU.Demand(vm.CPU, field), quota.RAM.Demand(vm.RAM, field),
		quota.DiskMax.Demand(vm.AllDisksGB(), field)}
	if public := slices.DeleteFunc(slices.Clone(vm.NICs), func(nic decort.NIC) bool {
		return nic.NetType != decort.NetExtnet
	}); len(public) > 0 {
		demands = append(demands, quota.PublicIPs.Demand(len(public), field))
	}
	return demands
}
