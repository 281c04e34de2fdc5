package storage

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// MaxDataDisks is how many data disks a VM can have.
const MaxDataDisks = 12

// WhenNotAttachable says why a VM could not take a disk. It takes one of its account and
// location that is free or shared, and not its own already.
func WhenNotAttachable(vm decort.VM, d decort.Disk) i18n.Key {
	_, held := d.VMs[vm.ID]
	return cmp.Or(state.Unusable(vm), state.Unusable(d),
		kinds.WhenForeign(d.AccountID, vm.AccountID), kinds.WhenElsewhere(d.GID, vm.GID),
		state.OnlyIf(!held, "The disk is attached to this VM already."),
		state.OnlyIf(len(d.VMs) == 0 || d.Shareable, "The disk is attached to another VM, and is not shared."))
}

// WhenNoSlot says why a VM has no room for another disk of a type.
func WhenNoSlot(vm decort.VM, diskType decort.DiskType) error {
	_, boots := vm.BootDisk()
	switch {
	case diskType == decort.BootDisk && boots:
		return i18n.M("%s has a boot disk already.", vm.Name)
	case diskType != decort.BootDisk && len(vm.DataDisks()) >= MaxDataDisks:
		return i18n.M("%s has %s data disks, and can take no more.", vm.Name, MaxDataDisks)
	}
	return nil
}

// PlanAttach needs no stop. A boot disk stays one if the VM has none, and is otherwise attached for its data.
func PlanAttach(p *plan.Plan, vm decort.VM, d decort.Disk) error {
	p.Touch(kinds.VM, vm.ID)
	p.Touch(kinds.Disk, d.ID)
	if d.IsBoot() && WhenNoSlot(vm, decort.BootDisk) == nil {
		p.Add(plan.Do(i18n.M("Attach %s to %s as its boot disk", d.Name, vm.Name), decort.AttachBootDisk(vm.ID, d.ID),
			decort.VMHasDisk(vm.ID, d.ID)))
		return nil
	}
	p.Add(relation.AttachDiskStep(vm.Object, d.Object))
	if len(d.VMs) > 0 {
		p.Warn("Another VM uses this disk. Writing from both needs a cluster file system, or the data will be damaged.")
	}
	return WhenNoSlot(vm, decort.DataDisk)
}

// NeedRoomToAttach checks the group's quota alone, as the account counts the disk already.
func NeedRoomToAttach(f *resource.Form, vm decort.VM, d decort.Disk, field string) {
	if len(d.VMs) == 0 { // a shared disk may count in this group already
		quota.Need(f, vm.Owner, quota.DiskMax.Demand(d.SizeGB, field).InGroupOnly())
	}
}

var attachDisk = resource.Action[decort.Disk, decort.VM]{
	Slug: "attach", Title: "Attach to a VM", Place: display.Primary,
	Blocked: func(d decort.Disk) i18n.Key {
		return cmp.Or(state.Unusable(d), whenBootedFrom(d),
			state.OnlyIf(len(d.VMs) == 0 || d.Shareable, "It is attached already. Detach it or share it first."))
	},
	Form: func(f *resource.Form, d decort.Disk, vm *decort.VM) {
		scope := resource.ScopeUnless(decort.Query{AccountID: d.AccountID}, func(vm decort.VM) i18n.Key {
			return WhenNotAttachable(vm, d)
		})
		picked := resource.Pick(f, vm, "vm", "Virtual machine", kinds.VMToChangeSource, scope).
			Hint("One of the same account and location.")
		if picked.OK() {
			NeedRoomToAttach(f, *vm, d, "vm")
		}
	},
	Plan: func(p *plan.Plan, d decort.Disk, vm decort.VM) error { return PlanAttach(p, vm, d) },
}

func whenBootedFrom(d decort.Disk) i18n.Key {
	return state.OnlyIf(!d.IsBoot() || len(d.VMs) == 0, "It is the boot disk of a VM.")
}

type detachInput struct {
	from []decort.VM
	live bool
}

var detachDisk = resource.Action[decort.Disk, detachInput]{
	Slug: "detach", Title: "Detach",
	Blocked: func(d decort.Disk) i18n.Key {
		return cmp.Or(state.Unusable(d), whenBootedFrom(d), state.OnlyIf(len(d.VMs) > 0, "It is not attached."))
	},
	Form: func(f *resource.Form, d decort.Disk, in *detachInput) {
		var choices []form.Choice[decort.ID]
		for _, id := range holderIDs(d) {
			choices = append(choices, form.Choice[decort.ID]{Value: id, Key: id.String(), Label: i18n.Raw(d.VMs[id])})
		}
		var id decort.ID
		field := form.OneOf(f.Form, &id, "vm", "Virtual machine", choices...)
		if len(choices) == 1 {
			field.Suggest(choices[0].Value)
		}
		if field.OK() {
			in.from = loadHolders(f, id)
		}
		LiveDetachField(f, &in.live)
	},
	Plan: func(p *plan.Plan, d decort.Disk, in detachInput) error {
		vm := in.from[0]
		p.Affect(kinds.VM, vm.Object, "loses this disk")
		TakeOutOfVM(p, vm)
		AffectVMSnapshots(p, vm, d)
		if in.live {
			DetachLive(p, vm, d)
			return nil
		}
		return whileHoldersStopped(p, in.from, DetachDiskStep(vm, d))
	},
}

// LiveDetachField asks whether a disk is to be detached with no stop.
func LiveDetachField(f *resource.Form, into *bool) {
	f.Bool(into, "live", "Do not stop the VM for this").Hint("Some platforms refuse that.")
}

// DetachLive takes a disk from a VM, and leaves its power as it is.
func DetachLive(p *plan.Plan, vm decort.VM, d decort.Disk) {
	p.Touch(kinds.VM, vm.ID)
	step := DetachDiskStep(vm, d)
	if vm.TechStatus != decort.Stopped {
		step = step.Advise(i18n.M("Some platforms detach a disk only from a stopped VM. Try again, and let it be stopped."))
		p.Warn("Unmount the disk in the guest first, or what is not yet written to it is lost.")
	}
	p.Add(step)
}

// DetachDiskStep takes a disk from a VM, and keeps it.
func DetachDiskStep(vm decort.VM, d decort.Disk) plan.Step {
	return plan.Do(i18n.M("Detach %s from %s", d.Name, vm.Name), decort.DetachDisk(vm.ID, d.ID),
		decort.VMLacksDisk(vm.ID, d.ID)).With(plan.Removal)
}

// AffectVMSnapshots lists the snapshots of a VM that cover a disk which it is to lose.
func AffectVMSnapshots(p *plan.Plan, vm decort.VM, d decort.Disk) {
	for _, snapshot := range vm.Snapshots {
		if slices.Contains(snapshot.Disks, d.ID) {
			p.AffectPart(snapshot.Label, "is a snapshot that will no longer restore %s", d.Name)
		}
	}
}

func loadHolders(f *resource.Form, ids ...decort.ID) []decort.VM {
	for _, id := range ids {
		resource.Prefetch(f, (*decort.Client).VM, id)
	}
	holders := make([]decort.VM, len(ids))
	for i, id := range ids {
		holders[i] = resource.Load(f, (*decort.Client).VM, id)
	}
	return holders
}

// whileHoldersStopped is vmstep.WhileStopped for a disk's VMs, which are not the plan's subject and so are named.
func whileHoldersStopped(p *plan.Plan, holders []decort.VM, steps ...plan.Step) error {
	for _, vm := range holders {
		p.Touch(kinds.VM, vm.ID)
		if reason := cmp.Or(vmstep.WhenBusy(vm),
			state.OnlyIf(vm.TechStatus != decort.Paused, vmstep.ResumeFirst)); reason != "" {
			return i18n.M("%s: %s", vm.Name, reason)
		}
		if vm.TechStatus == decort.Started {
			p.Add(vmstep.StopNamed(vm.Object))
			steps = append(steps, vmstep.StartNamed(vm.Object).Run(plan.Always))
		}
	}
	p.Add(steps...)
	return nil
}

// TakeOutOfVM declares that a disk leaves the protection of a VM and of its group, as it belongs to the account.
func TakeOutOfVM(p *plan.Plan, vm decort.VM) {
	p.TakeOutOf(kinds.VM, vm.ID)
	p.TakeOutOf(kinds.Group, vm.GroupID)
}
