package catalog

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const noSnapshot i18n.Key = "It has no snapshot."

var vmSnapshotsTab = resource.Tab[decort.VM]{Slug: "snapshots", Title: "Snapshots", Panels: []resource.Panel[decort.VM]{
	{Title: "Snapshots", Actions: []string{"snapshot"}, Load: loadVMSnapshots}}}

func loadVMSnapshots(ctx context.Context, c *decort.Client, vm decort.VM) (resource.Content, error) {
	content := resource.Content{Table: resource.NewTable(noSnapshot, "Label", "Taken", "Disks", "Space")}
	if len(vm.Snapshots) == 0 {
		return content, nil
	}
	usage, err := c.VMSnapshotUsage(ctx, vm.ID)
	if content.Note = i18n.M("Together they take %s.", i18n.GB(usage.Total)); err != nil { // a rollback must stay within reach
		content.Note = i18n.M("The space that they take could not be read.")
	}
	for _, s := range newestFirst(vm.Snapshots) {
		var space resource.Value
		if gb, known := usage.ByLabel[s.Label]; known {
			space = resource.GB(gb)
		}
		covered := resource.Each(s.Disks, func(id decort.ID) resource.Value { return vmDiskLink(vm, id) })
		content.Table.Add(resource.Text(s.Label), resource.When(s.At), covered, space).Offer(url.Values{"label": {s.Label}}, "rollback", "clone", "delete-snapshot")
	}
	return content, nil
}

// vmDiskLink falls back on the ID for a disk that the VM no longer has.
func vmDiskLink(vm decort.VM, id decort.ID) resource.Value {
	var name string
	if i := slices.IndexFunc(vm.Disks, func(d decort.Disk) bool { return d.ID == id }); i >= 0 {
		name = vm.Disks[i].Name
	}
	return resource.Link(diskKind, id, name)
}

func newestFirst(snapshots []decort.Snapshot) []decort.Snapshot {
	return slices.SortedStableFunc(slices.Values(snapshots), func(a, b decort.Snapshot) int { return cmp.Compare(b.At, a.At) })
}

func labelsOf(snapshots []decort.Snapshot) []string {
	var labels []string
	for _, s := range newestFirst(snapshots) {
		labels = append(labels, s.Label)
	}
	return labels
}

func snapshotLabels(snapshots []decort.Snapshot) string {
	return strings.Join(labelsOf(snapshots), ", ")
}

// snapshotField chooses a snapshot that exists.
func snapshotField(f *resource.Form, into *string, from []decort.Snapshot) *form.Input[string] {
	return form.OneOf(f.Form, into, "label", "Snapshot", form.Literal(labelsOf(from)...)...)
}

// disksIn splits a VM's disks by whether a snapshot covers them.
func disksIn(vm decort.VM, label string) (covered, others []decort.Disk) {
	for _, d := range vm.Disks {
		if slices.ContainsFunc(vm.Snapshots, func(s decort.Snapshot) bool { return s.Label == label && slices.Contains(s.Disks, d.ID) }) {
			covered = append(covered, d)
		} else {
			others = append(others, d)
		}
	}
	return covered, others
}

func snapshotStep(vm decort.ID, label string) plan.Step {
	return plan.Do(i18n.M("Take the snapshot %s", label), decort.SnapshotVM(vm, label), decort.VMHasSnapshot(vm, label))
}

var snapshotVM = resource.Action[decort.VM, string]{
	Slug: "snapshot", Title: "Take snapshot", Blocked: unlessHasDisks,
	Form: func(f *resource.Form, vm decort.VM, label *string) {
		f.Text(label, "label", "Label").Example("before-upgrade").
			Must(func(text string) bool { return utf8.RuneCountInString(text) <= maxName }, "Use at most %s characters.", maxName).
			Must(func(text string) bool { return !decort.HasSnapshot(vm.Snapshots, text) }, "It has a snapshot with this label already.") // SNP-1
	},
	Plan: func(p *plan.Plan, vm decort.VM, label string) error {
		p.Add(snapshotStep(vm.ID, label))
		return nil
	},
}

func unlessHasSnapshots(vm decort.VM) i18n.Key {
	return cmp.Or(whenVMBusy(vm), onlyIf(len(vm.Snapshots) > 0, noSnapshot))
}

// rollBackStep has no check, as a rollback leaves no trace in what the platform tells.
func rollBackStep(p *plan.Plan, label string, call decort.Call) plan.Step {
	p.Irreversible = true
	p.Warn("All that was written after the snapshot %s is lost.", label)
	return plan.Do(i18n.M("Roll back to the snapshot %s", label), call, nil).With(plan.Removal)
}

// rollBackVM stops the VM first (SNP-2).
var rollBackVM = resource.Action[decort.VM, string]{
	Slug: "rollback", Title: "Roll back", Place: resource.InPanel, Danger: true, Blocked: unlessHasSnapshots,
	Form: func(f *resource.Form, vm decort.VM, label *string) { snapshotField(f, label, vm.Snapshots) },
	Plan: func(p *plan.Plan, vm decort.VM, label string) error {
		covered, others := disksIn(vm, label)
		for _, d := range covered {
			if p.Touch(diskKind, d.ID); d.Shareable {
				p.Affect(diskKind, d.Object, "is rolled back for every VM that shares it")
			} else {
				p.Affect(diskKind, d.Object, "is rolled back")
			}
		}
		for _, d := range others {
			p.Affect(diskKind, d.Object, "is not in the snapshot")
		}
		return whileStopped(p, vm, rollBackStep(p, label, decort.RollBackVM(vm.ID, label)))
	},
}

func deleteSnapshotStep(p *plan.Plan, label string, call decort.Call, until *decort.Check) plan.Step {
	p.Irreversible = true
	return plan.Do(i18n.M("Delete the snapshot %s", label), call, until).With(plan.Removal)
}

var deleteVMSnapshot = resource.Action[decort.VM, string]{
	Slug: "delete-snapshot", Title: "Delete snapshot", Place: resource.InPanel, Danger: true, Blocked: unlessHasSnapshots,
	Form: rollBackVM.Form,
	Plan: func(p *plan.Plan, vm decort.VM, label string) error {
		p.Add(deleteSnapshotStep(p, label, decort.DeleteVMSnapshot(vm.ID, label), decort.VMLacksSnapshot(vm.ID, label)))
		return nil
	},
}
