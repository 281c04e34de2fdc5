package decort

import (
	"context"
	"slices"
)

// A Snapshot is the state of a VM's disks at one time, or one disk's part of that. It is addressed by its label.
type Snapshot struct {
	Label string `json:"label"`
	At    Unix   `json:"timestamp"`
	// Disks is set in a VM's snapshot.
	Disks []ID `json:"disks,omitempty"`
}

// HasSnapshot reports whether one of the snapshots has the label.
func HasSnapshot(snapshots []Snapshot, label string) bool {
	return slices.ContainsFunc(snapshots, func(s Snapshot) bool { return s.Label == label })
}

// VMSnapshots lists a VM's snapshots.
func (c *Client) VMSnapshots(ctx context.Context, id ID) ([]Snapshot, error) {
	return items[Snapshot](ctx, c, onVM("snapshotList", id))
}

// SnapshotUsage is the space that a VM's snapshots take, in GB.
type SnapshotUsage struct {
	Total   float64
	ByLabel map[string]float64
}

// VMSnapshotUsage reads the space that a VM's snapshots take. The reply's first row is the total.
func (c *Client) VMSnapshotUsage(ctx context.Context, id ID) (SnapshotUsage, error) {
	rows, err := items[struct {
		Label  string
		Stored float64
	}](ctx, c, onVM("snapshotUsage", id))
	if len(rows) == 0 {
		return SnapshotUsage{}, err
	}
	usage := SnapshotUsage{Total: rows[0].Stored, ByLabel: map[string]float64{}}
	for _, row := range rows[1:] {
		usage.ByLabel[row.Label] = row.Stored
	}
	return usage, err
}

// SnapshotVM takes a snapshot of all of a VM's disks.
func SnapshotVM(id ID, label string) Call {
	return onVM("snapshotCreate", id).with(arg("label", label))
}

// DeleteVMSnapshot removes a snapshot from all of a VM's disks.
func DeleteVMSnapshot(id ID, label string) Call {
	return onVM("snapshotDelete", id).with(arg("label", label))
}

// RollBackVM returns a stopped VM's disks to a snapshot.
func RollBackVM(id ID, label string) Call {
	return onVM("snapshotRollback", id).with(arg("label", label))
}

// DeleteDiskSnapshot removes one disk's part of a snapshot.
func DeleteDiskSnapshot(id ID, label string) Call {
	return onDisk("snapshotDelete", id).with(arg("label", label))
}

// RollBackDisk returns one disk to a snapshot.
func RollBackDisk(id ID, label string) Call {
	return onDisk("snapshotRollback", id).with(arg("label", label))
}

// Checks of snapshots.
var (
	VMHasSnapshot   = check("vm.snapshot", (*Client).VMSnapshots, HasSnapshot)
	VMLacksSnapshot = check("vm.nosnapshot", (*Client).VMSnapshots, func(s []Snapshot, label string) bool {
		return !HasSnapshot(s, label)
	})
	DiskLacksSnapshot = check("disk.nosnapshot", (*Client).Disk, func(d Disk, label string) bool {
		return !HasSnapshot(d.Snapshots, label)
	})
)
