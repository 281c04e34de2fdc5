package storage

import (
	"cmp"
	"net/url"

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

// A disk's snapshot is made only as part of its VM's.
var diskSnapshotsPanel = show.TablePanel("Snapshots", func(d decort.Disk) *display.Table {
	table := display.NewTable("It has no snapshot. A snapshot of a VM covers all its disks.", "Label", "Taken")
	for _, s := range vmstep.NewestFirst(d.Snapshots) {
		table.Add(display.Text(s.Label), display.When(s.At)).
			Offer(url.Values{"label": {s.Label}}, "rollback", "delete-snapshot")
	}
	return table
})

func unlessDiskHasSnapshots(d decort.Disk) i18n.Key {
	return cmp.Or(state.Unusable(d), state.OnlyIf(len(d.Snapshots) > 0, vmstep.NoSnapshot))
}

type rollBackDiskInput struct {
	label   string
	holders []decort.VM
}

var rollBackDisk = resource.Action[decort.Disk, rollBackDiskInput]{
	Slug: "rollback", Title: "Roll back", Place: display.InPanel, Danger: true, Rebuilds: true,
	Blocked: unlessDiskHasSnapshots,
	Form: func(f *resource.Form, d decort.Disk, in *rollBackDiskInput) {
		vmstep.SnapshotField(f, &in.label, d.Snapshots)
		in.holders = loadHolders(f, holderIDs(d)...)
	},
	Plan: func(p *plan.Plan, d decort.Disk, in rollBackDiskInput) error {
		for _, vm := range in.holders {
			p.Affect(kinds.VM, vm.Object, "keeps its other disks as they are")
		}
		return whileHoldersStopped(p, in.holders,
			vmstep.RollBack(p, in.label, d.Snapshots, decort.RollBackDisk(d.ID, in.label)))
	},
}

var deleteDiskSnapshot = resource.Action[decort.Disk, string]{
	Slug: "delete-snapshot", Title: "Delete snapshot", Place: display.InPanel, Danger: true,
	Blocked: unlessDiskHasSnapshots,
	Form:    func(f *resource.Form, d decort.Disk, label *string) { vmstep.SnapshotField(f, label, d.Snapshots) },
	Plan: func(p *plan.Plan, d decort.Disk, label string) error {
		p.Add(vmstep.DeleteSnapshot(p, label, vmstep.TakenAt(label, d.Snapshots), decort.DeleteDiskSnapshot(d.ID, label),
			decort.DiskLacksSnapshot(d.ID, label)))
		for _, id := range holderIDs(d) {
			p.Touch(kinds.VM, id)
			p.Affect(kinds.VM, decort.Object{ID: id, Name: d.VMs[id]},
				"can no longer roll this disk back to the snapshot")
		}
		return nil
	},
}
