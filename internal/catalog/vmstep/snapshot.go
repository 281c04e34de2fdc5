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
	return slices.SortedStableFunc(slices.Values(snapshots), func(a, b decort.Snapshot) int {
		return cmp.Compare(b.At, a.At)
	})
}

// SnapshotField chooses a snapshot that exists.
func SnapshotField(f *resource.Form, into *string, from []decort.Snapshot) *form.Input[string] {
	var labels []string
	for _, s := range NewestFirst(from) {
		labels = append(labels, s.Label)
	}
	return form.OneOf(f.Form, into, "label", "Snapshot", form.Existing(labels...)...)
}

// AnySnapshotField offers the snapshots that exist, and also takes the label of one that only other resources have.
func AnySnapshotField(f *resource.Form, into *string, from []decort.Snapshot) {
	field := f.Text(into, "label", "Snapshot").Hint("Those that do not have it are left as they are.").Field
	field.Control = form.Select
	for _, s := range NewestFirst(from) {
		field.Options = append(field.Options, form.Option{Value: s.Label, Label: i18n.Raw(s.Label)})
	}
}

// RollBack has no check, as a rollback leaves no trace in what the platform tells.
func RollBack(p *plan.Plan, label string, from []decort.Snapshot, call decort.Call) plan.Step {
	p.Irreversible = true
	p.Warn("All that was written after the snapshot %s is lost.", label)
	return OnSnapshot(plan.Do(i18n.M("Roll back to the snapshot %s", label), call, nil), TakenAt(label, from))
}

// DeleteSnapshot deletes a snapshot, which makes the plan irreversible.
func DeleteSnapshot(p *plan.Plan, label string, taken decort.Unix, call decort.Call, until *decort.Check) plan.Step {
	p.Irreversible = true
	return OnSnapshot(plan.Do(i18n.M("Delete the snapshot %s", label), call, until), taken)
}

// OnSnapshot makes a step one that loses data by a snapshot. It shows when that was taken,
// so that a later snapshot with the same label is not the one that was confirmed.
func OnSnapshot(step plan.Step, taken decort.Unix) plan.Step {
	return step.With(plan.Removal).Set("Created", i18n.Raw(taken.Time().UTC().Format("2006-01-02 15:04:05 UTC")))
}

// TakenAt is the time of the snapshot with a label, or 0 if there is none.
func TakenAt(label string, snapshots []decort.Snapshot) decort.Unix {
	for _, s := range snapshots {
		if s.Label == label {
			return s.At
		}
	}
	return 0
}
