package catalog

import (
	"cmp"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const onlyDataIsShared i18n.Key = "Only a data disk can be shared."

var renameDisk = resource.Action[decort.Disk, string]{
	Slug: "rename", Title: "Rename", Blocked: unusable[decort.Disk],
	Form: func(f *resource.Form, d decort.Disk, name *string) { nameField(f, name).Default(d.Name) },
	Plan: func(p *plan.Plan, d decort.Disk, name string) error {
		if name != d.Name {
			p.Add(plan.Do(i18n.M("Rename the disk"), decort.RenameDisk(d.ID, name), decort.DiskNamed(d.ID, name)).Change("Name", i18n.Raw(d.Name), i18n.Raw(name)))
		}
		return nil
	},
}

var growDisk = resource.Action[decort.Disk, int]{
	Slug: "grow", Title: "Grow", Blocked: unusable[decort.Disk],
	Form: func(f *resource.Form, d decort.Disk, size *int) {
		owner := d.Owner
		if ids := holderIDs(d); len(ids) > 0 {
			vm, _ := resource.Peek(f, (*decort.Client).VM, ids[0])
			owner.GroupID = vm.GroupID
		}
		grownSizeField(f, size, d, owner)
	},
	Plan: func(p *plan.Plan, d decort.Disk, size int) error {
		if size == d.SizeGB {
			return nil
		}
		p.Add(growDiskStep(d, size, decort.GrowDisk(d.ID, size), decort.DiskSized(d.ID, size)))
		for _, id := range holderIDs(d) {
			p.Touch(vmKind, id)
			p.Affect(vmKind, decort.Object{ID: id, Name: d.VMs[id]}, "may see the new size only after a stop and a start") // DSK-2
		}
		return nil
	},
}

const growInGuest i18n.Key = "A disk cannot shrink again. To use the space, extend its partition and file system in the guest."

func grownSizeField(f *resource.Form, into *int, d decort.Disk, owner decort.Owner) {
	field := f.DiskSize(into, "size", "Size").Default(d.SizeGB).Hint("Such as 50 GB or 2 TB.").
		Must(func(gb int) bool { return gb >= d.SizeGB }, "A disk can only grow. It has %s now.", i18n.GB(d.SizeGB))
	if field.OK() {
		needQuota(f, owner, demand{diskMaxMeasure, *into - d.SizeGB, "size"})
	}
}

func growDiskStep(d decort.Disk, size int, call decort.Call, until *decort.Check) plan.Step {
	return plan.Do(i18n.M("Grow the disk %s", d.Name), call, until).Change("Size", i18n.GB(d.SizeGB), i18n.GB(size)).Warn(growInGuest)
}

func shareStep(id decort.ID, name string) plan.Step {
	return plan.Do(i18n.M("Let several VMs use %s", name), decort.ShareDisk(id), decort.DiskShared(id, true))
}

var (
	shareDisk = oneStep("share", "Share between VMs", resource.InMenu,
		func(d decort.Disk) i18n.Key { // DSK-5
			return cmp.Or(unusable(d), onlyIf(d.Type == decort.DataDisk, onlyDataIsShared), onlyIf(!d.Shareable, "It is shared already."))
		},
		func(d decort.Disk) plan.Step { return shareStep(d.ID, d.Name) })

	unshareDisk = oneStep("unshare", "Stop sharing", resource.InMenu,
		func(d decort.Disk) i18n.Key {
			return cmp.Or(unusable(d), onlyIf(d.Shareable, "It is not shared."), onlyIf(len(d.VMs) < 2, "Several VMs use it. Detach it from all but one first."))
		},
		func(d decort.Disk) plan.Step {
			return plan.Do(i18n.M("Keep %s to one VM", d.Name), decort.UnshareDisk(d.ID), decort.DiskShared(d.ID, false))
		})

	restoreDisk = oneStep("restore", "Restore", resource.Primary,
		func(d decort.Disk) i18n.Key { return cmp.Or(notDeleted(d), whenDeletedWithVM(d)) },
		func(d decort.Disk) plan.Step {
			return plan.Do(i18n.M("Take %s out of the recycle bin", d.Name), decort.RestoreDisk(d.ID), decort.DiskStatus(d.ID, decort.DiskInService...))
		})
)

// whenDeletedWithVM blocks restoring and destroying, which work only on an unattached disk (DSK-4).
func whenDeletedWithVM(d decort.Disk) i18n.Key {
	return onlyIf(d.Status != decort.Deleted || len(d.VMs) == 0, "It was deleted with its VM. Restore or destroy the VM.")
}

type deleteDiskInput struct {
	permanently bool
	holders     []decort.VM
}

var deleteDisk = resource.Action[decort.Disk, deleteDiskInput]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(d decort.Disk) i18n.Key { return cmp.Or(unsettled(d), whenDeletedWithVM(d), whenBootedFrom(d)) },
	Form: func(f *resource.Form, d decort.Disk, in *deleteDiskInput) {
		permanentlyField(f, &in.permanently, d.Status)
		in.holders = loadHolders(f, holderIDs(d)...)
	},
	// Only an unattached disk can be destroyed (DSK-4), so each VM gives it up first.
	Plan: func(p *plan.Plan, d decort.Disk, in deleteDiskInput) error {
		var steps []plan.Step
		for _, vm := range in.holders {
			steps = append(steps, detachDiskStep(vm, d))
			p.Affect(vmKind, vm.Object, "loses this disk")
		}
		affectDiskSnapshots(p, d)
		return whileHoldersStopped(p, in.holders, append(steps, deleteStep(p, in.permanently, decort.DeleteDisk(d.ID, in.permanently), decort.DiskStatus, d.ID))...)
	},
}

func affectDiskSnapshots(p *plan.Plan, d decort.Disk) {
	for _, snapshot := range d.Snapshots {
		p.AffectPart(snapshot.Label, "is a snapshot of %s, and goes with it", d.Name)
	}
}
