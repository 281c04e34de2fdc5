package compute

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var vmAdminActions = []resource.Operation[decort.VM]{
	limitVMTraffic, tuneNIC, repairBootFS, evictDisk, setVMComputeCI, migrateStorage, abortStorageMigration,
	cleanUpStorageMigration,
}

var vmAdminTab = resource.Tab[decort.VM]{Slug: "maintenance", Title: "Maintenance", Modes: resource.AdminOnly,
	Panels: []resource.Panel[decort.VM]{
		storageMigrationPanel,
		diskPlacesPanel,
		{Title: "Repairs", Actions: []string{repairBootFS.Slug, evictDisk.Slug},
			Load: func(context.Context, *decort.Client, decort.VM) (display.Content, error) {
				return display.Content{
					Note: i18n.M(
						"Repair the file system of a VM that no longer boots. Take a disk out of the snapshots to stop keeping its past."),
				}, nil
			}},
		{Title: "Compute CI", Actions: []string{setVMComputeCI.Slug},
			Load: func(_ context.Context, _ *decort.Client, vm decort.VM) (display.Content, error) {
				if vm.ComputeCIID == 0 {
					return display.Content{Note: i18n.M("It has no compute configuration item.")}, nil
				}
				return display.Content{Facts: []display.Fact{display.Is("ID", show.UnlistedID(vm.ComputeCIID))}}, nil
			}},
	}}

// repairBootFS stops the VM, as a mounted file system cannot be repaired. It leaves no trace to check.
var repairBootFS = resource.Action[decort.VM, resource.NoInput]{
	Slug: "repair-boot", Title: "Repair boot file system", Modes: resource.AdminOnly, Place: display.InPanel,
	Blocked: func(vm decort.VM) i18n.Key {
		_, boots := vm.BootDisk()
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(boots, "It has no boot disk."))
	},
	Plan: func(p *plan.Plan, vm decort.VM, _ resource.NoInput) error {
		boot, _ := vm.BootDisk()
		p.Touch(kinds.Disk, boot.ID)
		p.Irreversible = true
		p.Warn("A repair may discard damaged files. Take a snapshot first if they matter.")
		return vmstep.WhileStopped(p, vm, plan.Do(i18n.M("Repair the file system on %s", boot.Name),
			decort.RepairBootFS(vm.ID), nil).With(plan.Removal))
	},
}

// snapshottedDisks are those in any of a VM's snapshots. One that the VM no longer has is read for its name.
func snapshottedDisks(f *resource.Form, vm decort.VM) (disks []decort.Disk) {
	for _, snapshot := range vm.Snapshots {
		for _, id := range snapshot.Disks {
			if decort.HasID(disks, id) {
				continue
			}
			if i := slices.IndexFunc(vm.Disks, func(d decort.Disk) bool { return d.ID == id }); i >= 0 {
				disks = append(disks, vm.Disks[i])
				continue
			}
			disk, _ := resource.LoadIfAllowed(f, (*decort.Client).Disk, id)
			disk.ID, disk.Name = id, cmp.Or(disk.Name, "#"+id.String())
			disks = append(disks, disk)
		}
	}
	return disks
}

var evictDisk = resource.Action[decort.VM, decort.Disk]{
	Slug: "evict-disk", Title: "Take a disk out of snapshots", Modes: resource.AdminOnly, Place: display.InPanel,
	Danger: true, Blocked: unlessHasSnapshots,
	Form: func(f *resource.Form, vm decort.VM, disk *decort.Disk) { vmDiskField(f, disk, snapshottedDisks(f, vm)) },
	Plan: func(p *plan.Plan, vm decort.VM, disk decort.Disk) error {
		p.Touch(kinds.Disk, disk.ID)
		p.Irreversible = true
		for _, snapshot := range decort.SnapshotsWith(vm.Snapshots, disk.ID) {
			p.AffectPart(snapshot.Label, "is a snapshot that will no longer restore %s", disk.Name)
		}
		p.Add(plan.Do(i18n.M("Take %s out of every snapshot", disk.Name), decort.EvictDisk(vm.ID, disk.ID),
			decort.VMDiskEvicted(vm.ID, disk.ID)).With(plan.Removal))
		return nil
	},
}

var setVMComputeCI = resource.Action[decort.VM, int]{
	Slug: "compute-ci", Title: "Set compute CI", Modes: resource.AdminOnly, Place: display.InPanel,
	Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, ci *int) {
		f.Int(ci, "compute_ci", "Compute CI").Default(int(vm.ComputeCIID)).Min(0).
			Hint("An ID, as the platform does not list these. 0 means none.")
	},
	Plan: func(p *plan.Plan, vm decort.VM, id int) error {
		if ci := decort.ID(id); ci != vm.ComputeCIID {
			p.Add(plan.Do(i18n.M("Set compute CI"), decort.SetVMComputeCI(vm.ID, ci), decort.VMHasComputeCI(vm.ID, ci)).
				Change("Compute CI", show.UnlistedID(vm.ComputeCIID).Text, show.UnlistedID(ci).Text))
		}
		return nil
	},
}
