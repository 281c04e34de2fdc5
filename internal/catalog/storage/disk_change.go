package storage

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const onlyDataIsShared i18n.Key = "Only a data disk can be shared."

var renameDisk = resource.Action[decort.Disk, string]{
	Slug: "rename", Title: "Rename", Inverse: "rename", Blocked: state.Unusable[decort.Disk],
	Form: func(f *resource.Form, d decort.Disk, name *string) {
		WarnOfDisksNamed(f, fields.Name(f, name).Default(d.Name), d.AccountID, d.ID)
	},
	Plan: func(p *plan.Plan, d decort.Disk, name string) error {
		if name != d.Name {
			p.Add(plan.Do(i18n.M("Rename the disk"), decort.RenameDisk(d.ID, name), decort.DiskNamed(d.ID, name)).
				Change("Name", i18n.Raw(d.Name), i18n.Raw(name)))
		}
		return nil
	},
}

var growDisk = resource.Action[decort.Disk, int]{
	Slug: "grow", Title: "Grow", Blocked: state.Unusable[decort.Disk],
	Form: func(f *resource.Form, d decort.Disk, size *int) {
		owner := d.Owner
		if ids := holderIDs(d); len(ids) > 0 {
			vm, _ := resource.LoadIfAllowed(f, (*decort.Client).VM, ids[0])
			owner.GroupID = vm.GroupID
		}
		GrownSizeField(f, size, d, owner)
	},
	Plan: func(p *plan.Plan, d decort.Disk, size int) error {
		if size == d.SizeGB {
			return nil
		}
		p.Add(GrowDiskStep(d, size, decort.GrowDisk(d.ID, size), decort.DiskSized(d.ID, size)))
		for _, id := range holderIDs(d) {
			p.Touch(kinds.VM, id)
			p.Affect(kinds.VM, decort.Object{ID: id, Name: d.VMs[id]},
				"may see the new size only after a stop and a start")
		}
		return nil
	},
}

// GrowInGuest is the warning on a step that grows a disk.
const GrowInGuest i18n.Key = "A disk cannot shrink again. To use the space, extend its partition and file system in the guest."

// GrownSizeField asks for a disk's new size, and checks the quota for what is added.
func GrownSizeField(f *resource.Form, into *int, d decort.Disk, owner decort.Owner) {
	field := f.DiskSize(into, "size", "Size").Default(d.SizeGB).Hint("Such as 50 GB or 2 TB.").
		Must(func(gb int) bool { return gb >= d.SizeGB }, "A disk can only grow. It has %s now.", i18n.GB(d.SizeGB))
	if field.OK() {
		quota.Need(f, owner, quota.DiskMax.Demand(*into-d.SizeGB, "size"))
	}
}

// GrowDiskStep grows a disk by the given call.
func GrowDiskStep(d decort.Disk, size int, call decort.Call, until *decort.Check) plan.Step {
	return plan.Do(i18n.M("Grow the disk %s", d.Name), call, until).Change("Size", i18n.GB(d.SizeGB), i18n.GB(size)).
		Warn(GrowInGuest)
}

func shareStep(id decort.ID, name string) plan.Step {
	return plan.Do(i18n.M("Let several VMs use %s", name), decort.ShareDisk(id), decort.DiskShared(id, true))
}

var (
	shareDisk = actions.OneStep("share", "Share between VMs", display.InMenu,
		func(d decort.Disk) i18n.Key {
			return cmp.Or(state.Unusable(d), state.OnlyIf(d.Type == decort.DataDisk, onlyDataIsShared),
				state.OnlyIf(!d.Shareable, "It is shared already."))
		},
		func(d decort.Disk) plan.Step { return shareStep(d.ID, d.Name) })

	unshareDisk = actions.OneStep("unshare", "Stop sharing", display.InMenu,
		func(d decort.Disk) i18n.Key {
			return cmp.Or(state.Unusable(d), state.OnlyIf(d.Shareable, "It is not shared."),
				state.OnlyIf(len(d.VMs) < 2, "Several VMs use it. Detach it from all but one first."))
		},
		func(d decort.Disk) plan.Step {
			return plan.Do(i18n.M("Keep %s to one VM", d.Name), decort.UnshareDisk(d.ID),
				decort.DiskShared(d.ID, false))
		})
)

var restoreDisk = actions.PuttingBack(actions.OneStep("restore", "Restore", display.Primary,
	func(d decort.Disk) i18n.Key { return cmp.Or(state.NotDeleted(d), whenDeletedWithVM(d)) },
	func(d decort.Disk) plan.Step {
		return plan.Do(i18n.M("Take %s out of the recycle bin", d.Name), decort.RestoreDisk(d.ID),
			decort.DiskStatus(d.ID, decort.DiskInService...))
	}))

// whenDeletedWithVM blocks restoring and destroying, which work only on an unattached disk.
func whenDeletedWithVM(d decort.Disk) i18n.Key {
	return state.OnlyIf(d.Status != decort.Deleted ||
		len(d.VMs) == 0, "It was deleted with its VM. Restore or destroy the VM.")
}

type deleteDiskInput struct {
	permanently bool
	holders     []decort.VM
}

var deleteDisk = resource.Action[decort.Disk, deleteDiskInput]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(d decort.Disk) i18n.Key {
		return cmp.Or(state.Unsettled(d), whenDeletedWithVM(d), whenBootedFrom(d))
	},
	Form: func(f *resource.Form, d decort.Disk, in *deleteDiskInput) {
		fields.Permanently(f, &in.permanently, d.Status)
		resource.NeedRight(f, kinds.StandingOf[decort.Disk], d) // once it is detached, a right on its VM does not count
		staying := slices.DeleteFunc(holderIDs(d), func(vm decort.ID) bool { return f.RemovedFirst(kinds.VM, vm) })
		in.holders = loadHolders(f, staying...)
	},
	// Only an unattached disk can be destroyed, so each VM gives it up first.
	Plan: func(p *plan.Plan, d decort.Disk, in deleteDiskInput) error {
		var steps []plan.Step
		for _, vm := range in.holders {
			steps = append(steps, DetachDiskStep(vm, d))
			p.Affect(kinds.VM, vm.Object, "loses this disk")
			if !in.permanently {
				p.Undone.AddTie(plan.Tie{Holder: vm.Object, Target: d.Object, Disk: true})
			}
		}
		AffectDiskSnapshots(p, d)
		return whileHoldersStopped(p, in.holders, append(steps,
			actions.DeleteStep(p, in.permanently, decort.DeleteDisk(d.ID, in.permanently), decort.DiskStatus, d.ID))...)
	},
}

// AffectDiskSnapshots lists the snapshots that go when a disk is deleted.
func AffectDiskSnapshots(p *plan.Plan, d decort.Disk) {
	for _, snapshot := range d.Snapshots {
		p.AffectPart(snapshot.Label, "is a snapshot of %s, and goes with it", d.Name)
	}
}
