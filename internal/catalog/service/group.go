package service

import (
	"slices"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

func startGroupStep(g decort.ServiceGroupID, name string) plan.Step {
	return plan.Do(i18n.M("Start the group %s", name), decort.StartServiceGroup(g),
		decort.ServiceGroupPower(g, decort.Started))
}

func stopGroupStep(g decort.ServiceGroup, force bool) plan.Step {
	step := plan.Do(i18n.M("Stop the group %s", g.Name), decort.StopServiceGroup(g.Address(), force),
		decort.ServiceGroupPower(g.Address(), decort.Stopped)).With(plan.Downtime)
	if !force {
		return step.Warn(state.PowerMayBeCut)
	}
	step.Title = i18n.M("Cut the power of the group %s; unsaved data is lost", g.Name)
	return step
}

// groupToPowerField refuses a group that has the wanted power state already.
func groupToPowerField(f *resource.Form, s decort.Service, g *chosenGroup, wanted decort.TechStatus, already i18n.Key) {
	if serviceGroupField(f, s, g) && !f.StateMayChange() && s.VMsOf(g.ID).All(wanted) {
		f.Reject(form.Fault{Field: serviceGroupParam, Message: i18n.M(already)})
	}
}

var startServiceGroup = resource.Action[decort.Service, chosenGroup]{
	Slug: "start-group", Title: "Start group", Inverse: "stop-group", Place: display.InPanel,
	Blocked: whenServiceCannotStart,
	Form: func(f *resource.Form, s decort.Service, g *chosenGroup) {
		groupToPowerField(f, s, g, decort.Started, "It is running already.")
	},
	Plan: func(p *plan.Plan, s decort.Service, g chosenGroup) error {
		for _, parent := range g.ParentIDs {
			if !s.VMsOf(parent).All(decort.Started) {
				p.Warn("It is meant to start after %s, which is not running.", nameAmong(s.Groups, parent))
			}
		}
		touchServiceVMs(p, s.VMsOf(g.ID))
		p.Add(startGroupStep(g.Address(), g.Name))
		return nil
	},
}

type stopGroupInput struct {
	chosenGroup
	force bool
}

var stopServiceGroup = resource.Action[decort.Service, stopGroupInput]{
	Slug: "stop-group", Title: "Stop group", Inverse: "start-group", Place: display.InPanel, Blocked: whenServiceStopped,
	Form: func(f *resource.Form, s decort.Service, in *stopGroupInput) {
		groupToPowerField(f, s, &in.chosenGroup, decort.Stopped, "It is not running.")
		f.Bool(&in.force, "force", "Cut the power instead of shutting down")
	},
	Plan: func(p *plan.Plan, s decort.Service, in stopGroupInput) error {
		touchServiceVMs(p, s.VMsOf(in.ID))
		p.Add(stopGroupStep(in.ServiceGroup, in.force))
		return nil
	},
}

type scaleGroupInput struct {
	chosenGroup
	count int
	membership
}

var scaleServiceGroup = resource.Action[decort.Service, scaleGroupInput]{
	Slug: "scale-group", Title: "Change number of VMs", Place: display.InPanel, Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *scaleGroupInput) {
		if serviceGroupField(f, s, &in.chosenGroup) && f.Int(&in.count, "count", "Number of VMs").Default(len(in.VMs)).
			Range(1, maxServiceGroupVMs).OK() {
			quota.Prefetch(f, s.Owner)
			var mayLeave decort.ServiceVMs
			if in.count < len(in.VMs) {
				mayLeave = s.VMsOf(in.ID)
			}
			in.load(f, s, mayLeave...)
			quota.Need(f, s.Owner, groupDemands(in.count-len(in.VMs), in.ServiceGroupSettings, len(in.ExtnetIDs))...)
		}
	},
	Plan: func(p *plan.Plan, s decort.Service, in scaleGroupInput) error {
		if in.count == len(in.VMs) {
			return nil
		}
		step := plan.Do(i18n.M("Scale the group %s", in.Name), decort.ResizeServiceGroup(in.Address(), in.count),
			decort.ServiceGroupCount(in.Address(), in.count)).
			Change("Number of VMs", i18n.Raw(len(in.VMs)), i18n.Raw(in.count))
		if in.count < len(in.VMs) {
			step, p.Irreversible = step.With(plan.Removal), true
			p.Warn("The platform chooses which VMs to destroy. To choose yourself, remove them one by one.")
			p.Warn("What is listed for a VM below happens only if that VM is chosen.")
			loseServiceVMs(p, s.VMsOf(in.ID), "may be destroyed")
		}
		p.Add(step)
		in.plan(p)
		return nil
	},
}

type editGroupInput struct {
	chosenGroup
	to decort.ServiceGroup
}

var editServiceGroup = resource.Action[decort.Service, editGroupInput]{
	Slug: "edit-group", Title: "Edit group", Place: display.InPanel, Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *editGroupInput) {
		if !serviceGroupField(f, s, &in.chosenGroup) {
			return
		}
		serviceGroupNameField(f, s, &in.to.Name, in.ID).Default(in.Name)
		f.Text(&in.to.Role, "role", "Role").Default(in.Role).Optional()
		if in.Role != "" && in.to.Role == "" { // "" keeps it
			f.Reject(form.Fault{Field: "role", Message: fields.CannotClear})
		}
		f.Section("Each VM")
		compute.CPUField(f, &in.to.CPU, "cpu").Default(in.CPU).Hint("Fewer vCPUs need a restart.")
		compute.RAMField(f, &in.to.RAM, "ram").Default(in.RAM).Hint(compute.LessMemoryHint)
		f.DiskSize(&in.to.DiskGB, "disk", "Boot disk").Default(in.DiskGB).Min(in.DiskGB)
		n := len(in.VMs)
		if f.Valid() {
			quota.Need(f, s.Owner, quota.CPU.Demand(n*(in.to.CPU-in.CPU), "cpu"),
				quota.RAM.Demand(n*(in.to.RAM-in.RAM), "ram"),
				quota.DiskMax.Demand(n*(in.to.DiskGB-in.DiskGB), "disk"))
		}
	},
	Plan: func(p *plan.Plan, s decort.Service, in editGroupInput) error {
		was, to := in.ServiceGroup, in.to
		step := plan.Do(i18n.M("Update the group %s", was.Name), decort.UpdateServiceGroup(was, to),
			decort.ServiceGroupIs(was.Address(),
				decort.ServiceGroupEdit{Name: to.Name, ServiceGroupSettings: to.ServiceGroupSettings})).
			Change("Name", i18n.Raw(was.Name), i18n.Raw(to.Name)).Change("Role", i18n.Raw(was.Role), i18n.Raw(to.Role)).
			Change("vCPUs", i18n.Raw(was.CPU), i18n.Raw(to.CPU)).Change("Memory", i18n.MB(was.RAM), i18n.MB(to.RAM)).
			Change("Boot disk", i18n.GB(was.DiskGB), i18n.GB(to.DiskGB))
		touchServiceVMs(p, s.VMsOf(was.ID))
		if to.CPU < was.CPU || to.RAM < was.RAM { // a running VM can give up neither
			return whileAllStopped(p, s.VMsOf(was.ID), stopGroupStep(was, false), step,
				startGroupStep(was.Address(), to.Name))
		}
		if to.Name != was.Name || to.ServiceGroupSettings != was.ServiceGroupSettings {
			p.Add(step)
		}
		return nil
	},
}

type removeGroupInput struct {
	group chosenGroup
	membership
}

var removeServiceGroup = resource.Action[decort.Service, removeGroupInput]{
	Slug: "remove-group", Title: "Remove group", Place: display.InPanel, Danger: true, Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *removeGroupInput) {
		resource.Prefetch(f, relation.Around, decort.Record(s))
		serviceGroupField(f, s, &in.group)
		in.load(f, s, s.VMsOf(in.group.ID)...)
		in.OfferTidying(f)
	},
	Plan: func(p *plan.Plan, s decort.Service, in removeGroupInput) error {
		g := in.group
		for _, child := range g.all {
			if slices.Contains(child.ParentIDs, g.ID) {
				p.Add(removeParentStep(s, child, g.ID))
			}
		}
		p.Irreversible = true
		p.Add(plan.Do(i18n.M("Destroy the group %s", g.Name), decort.RemoveServiceGroup(g.Address()),
			decort.ServiceLacksGroup(s.ID, g.ID)).With(plan.Removal))
		loseServiceVMs(p, s.VMsOf(g.ID), "is deleted with it")
		in.plan(p)
		return nil
	},
}

type removeVMInput struct {
	vm decort.ServiceVM
	membership
}

var removeServiceVM = resource.Action[decort.Service, removeVMInput]{
	Slug: "remove-vm", Title: "Remove VM", Place: display.InPanel, Danger: true, Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *removeVMInput) {
		resource.Pick(f, &in.vm, "vm", "VM", sourceAmong(s.VMs), resource.Scope[decort.ServiceVM]{})
		in.load(f, s, in.vm)
		in.OfferTidying(f)
	},
	Plan: func(p *plan.Plan, s decort.Service, in removeVMInput) error {
		vm := in.vm
		p.Irreversible = true
		p.Touch(kinds.VM, vm.ID)
		p.Add(plan.Do(i18n.M("Destroy %s of the group %s", vm.Name, vm.GroupName),
			decort.RemoveServiceVM(decort.ServiceGroupID{Service: s.ID, Group: vm.GroupID}, vm.ID),
			decort.ServiceLacksVM(s.ID, vm.ID)).With(plan.Removal))
		p.Affect(kinds.VM, vm.Object, "is destroyed")
		p.Lose(kinds.VM, vm.ID)
		in.plan(p)
		return nil
	},
}
