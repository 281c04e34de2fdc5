package compute

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"unicode/utf8"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/form"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var vmSnapshotsTab = resource.Tab[decort.VM]{Slug: "snapshots", Title: "Snapshots", Panels: []resource.Panel[decort.VM]{
	{Title: "Snapshots", Actions: []string{"snapshot"}, Load: loadVMSnapshots}}}

func loadVMSnapshots(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	content := display.Content{Table: display.NewTable(vmstep.NoSnapshot, "Label", "Taken", "Disks", "Space")}
	if len(vm.Snapshots) == 0 {
		return content, nil
	}
	usage, err := c.VMSnapshotUsage(ctx, vm.ID)
	content.Note = i18n.M("Together they take %s.", i18n.GB(usage.Total))
	if err != nil { // a rollback must stay within reach
		content.Note = i18n.M("The space that they take could not be read.")
	}
	for _, s := range vmstep.NewestFirst(vm.Snapshots) {
		var space display.Value
		if gb, known := usage.ByLabel[s.Label]; known {
			space = display.GB(gb)
		}
		covered := display.Each(s.Disks, func(id decort.ID) display.Value { return vmDiskLink(vm, id) })
		content.Table.Add(display.Text(s.Label), display.When(s.At), covered, space).
			Offer(url.Values{"label": {s.Label}}, "rollback", "clone", "delete-snapshot")
	}
	return content, nil
}

// vmDiskLink falls back on the ID for a disk that the VM no longer has.
func vmDiskLink(vm decort.VM, id decort.ID) display.Value {
	var name string
	if i := slices.IndexFunc(vm.Disks, func(d decort.Disk) bool { return d.ID == id }); i >= 0 {
		name = vm.Disks[i].Name
	}
	return display.Link(kinds.Disk, id, name)
}

// disksIn splits a VM's disks by whether a snapshot covers them.
func disksIn(vm decort.VM, label string) (covered, others []decort.Disk) {
	for _, d := range vm.Disks {
		if slices.ContainsFunc(vm.Snapshots, func(s decort.Snapshot) bool {
			return s.Label == label && slices.Contains(s.Disks, d.ID)
		}) {
			covered = append(covered, d)
		} else {
			others = append(others, d)
		}
	}
	return covered, others
}

func snapshotStep(vm decort.ID, label string) plan.Step {
	return plan.Do(i18n.M("Take the snapshot %s", label), decort.SnapshotVM(vm, label),
		decort.VMHasSnapshot(vm, label)).
		Set("Snapshot", i18n.Raw(label))
}

type snapshotInput struct {
	label string
	// The new snapshot joins a series, whose labels are oldest first, and of which only the last keep stay.
	series []string
	keep   int
}

var snapshotVM = resource.Action[decort.VM, snapshotInput]{
	Slug: "snapshot", Title: "Take snapshot", Blocked: unlessHasDisks,
	Form: func(f *resource.Form, vm decort.VM, in *snapshotInput) {
		f.Words(&in.series, "series", "Earlier snapshots").Optional().Field.Control = form.Hidden
		f.Int(&in.keep, "keep", "Snapshots to keep").Optional().Min(1).Field.Control = form.Hidden
		f.Text(&in.label, "label", "Label").Example("before-upgrade").
			Must(func(text string) bool { return utf8.RuneCountInString(text) <= fields.MaxName },
				"Use at most %s characters.", fields.MaxName).
			Must(func(text string) bool { return !decort.HasSnapshot(vm.Snapshots, text) },
				"It has a snapshot with this label already.") // snapshots are addressed by label
	},
	Plan: func(p *plan.Plan, vm decort.VM, in snapshotInput) error {
		p.Add(snapshotStep(vm.ID, in.label))
		earlier := slices.DeleteFunc(in.series, func(label string) bool {
			return !decort.HasSnapshot(vm.Snapshots, label)
		})
		for ; in.keep > 0 && len(earlier) >= in.keep; earlier = earlier[1:] {
			p.Add(deleteSnapshotStep(p, vm, earlier[0]))
		}
		return nil
	},
}

func deleteSnapshotStep(p *plan.Plan, vm decort.VM, label string) plan.Step {
	return vmstep.DeleteSnapshot(p, label, vmstep.TakenAt(label, vm.Snapshots), decort.DeleteVMSnapshot(vm.ID, label),
		decort.VMLacksSnapshot(vm.ID, label))
}

func unlessHasSnapshots(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.Snapshots) > 0, vmstep.NoSnapshot))
}

type rollBackInput struct {
	label string
	// parted are in the snapshot, but no longer the VM's.
	parted []decort.Object
}

// partedDisks names by its ID a disk that can no longer be read.
func partedDisks(f *resource.Form, vm decort.VM, label string) (parted []decort.Object) {
	var ids []decort.ID
	for _, s := range vm.Snapshots {
		if s.Label == label {
			ids = slices.DeleteFunc(slices.Clone(s.Disks), func(id decort.ID) bool {
				return decort.HasID(vm.Disks, id)
			})
		}
	}
	for _, id := range ids {
		resource.Prefetch(f, (*decort.Client).Disk, id)
	}
	for _, id := range ids {
		disk, _ := resource.LoadIfAllowed(f, (*decort.Client).Disk, id)
		parted = append(parted, relation.Named(kinds.Disk, id, disk.Name).Object)
	}
	return parted
}

// rollBackVM stops the VM first.
var rollBackVM = resource.Action[decort.VM, rollBackInput]{
	Slug: "rollback", Title: "Roll back", Place: display.InPanel, Danger: true, Rebuilds: true,
	Blocked: unlessHasSnapshots,
	Form: func(f *resource.Form, vm decort.VM, in *rollBackInput) {
		vmstep.SnapshotField(f, &in.label, vm.Snapshots)
		in.parted = partedDisks(f, vm, in.label)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in rollBackInput) error {
		label := in.label
		for _, disk := range in.parted {
			p.Affect(kinds.Disk, disk, "is in the snapshot but no longer attached, so it is not rolled back")
		}
		covered, others := disksIn(vm, label)
		for _, d := range covered {
			p.Touch(kinds.Disk, d.ID)
			if d.Shareable {
				p.Lose(kinds.Disk, d.ID)
				p.Affect(kinds.Disk, d.Object, "is rolled back for every VM that shares it")
			} else {
				p.LosePart(kinds.Disk, d.ID)
				p.Affect(kinds.Disk, d.Object, "is rolled back")
			}
		}
		for _, d := range others {
			p.Affect(kinds.Disk, d.Object, "is not in the snapshot")
		}
		return vmstep.WhileStopped(p, vm, vmstep.RollBack(p, label, vm.Snapshots, decort.RollBackVM(vm.ID, label)))
	},
}

var deleteVMSnapshot = resource.Action[decort.VM, string]{
	Slug: "delete-snapshot", Title: "Delete snapshot", Place: display.InPanel, Danger: true,
	Blocked: unlessHasSnapshots,
	Form: func(f *resource.Form, vm decort.VM, label *string) {
		if f.OneOfMany() {
			vmstep.AnySnapshotField(f, label, vm.Snapshots)
		} else {
			vmstep.SnapshotField(f, label, vm.Snapshots)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, label string) error {
		if decort.HasSnapshot(vm.Snapshots, label) {
			p.Add(deleteSnapshotStep(p, vm, label))
		}
		return nil
	},
}

var deleteSnapshotInBulk = resource.Bulk[decort.VM]{Slug: "delete-snapshot", NothingFirst: true, Once: true,
	Already: func(vm decort.VM) bool { return len(vm.Snapshots) == 0 }}
