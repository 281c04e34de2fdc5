package vmstep

import (
	"cmp"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// NoSnapshot is the reason that there is nothing to roll back to or delete.
const NoSnapshot i18n.Key = "It has no snapshot."

// NewestFirst returns the snapshots sorted by time, the latest first.
func NewestFirst(snapshots []decort.Snapshot) []decort.Snapshot {
	return slices.SortedStableFunc(slices.Values(snapshots), func(a, b decort.Snapshot) int { return cmp.Compare(b.At, a.At) })
}

// SnapshotLabels lists the labels of snapshots.
func SnapshotLabels(snapshots []decort.Snapshot) []string {
	var labels []string
	for _, s := range NewestFirst(snapshots) {
		labels = append(labels, s.Label)
	}
	return labels
}

// SnapshotField chooses a snapshot that exists.
func SnapshotField(f *resource.Form, into *string, from []decort.Snapshot) *form.Input[string] {
	return form.OneOf(f.Form, into, "label", "Snapshot", form.Literal(SnapshotLabels(from)...)...)
}

// RollBack has no check, as a rollback leaves no trace in what the platform tells.
func RollBack(p *plan.Plan, label string, call decort.Call) plan.Step {
	p.Irreversible = true
	p.Warn("All that was written after the snapshot %s is lost.", label)
	return plan.Do(i18n.M("Roll back to the snapshot %s", label), call, nil).With(plan.Removal)
}

// DeleteSnapshot deletes a snapshot, which makes the plan irreversible.
func DeleteSnapshot(p *plan.Plan, label string, call decort.Call, until *decort.Check) plan.Step {
	p.Irreversible = true
	return plan.Do(i18n.M("Delete the snapshot %s", label), call, until).With(plan.Removal)
}
