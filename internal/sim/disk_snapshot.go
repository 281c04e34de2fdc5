package sim

import (
	"math"
	"slices"
	"time"
)

func init() {
	const labelled = "computeId!:int label!"
	write(both, "compute/snapshotCreate", labelled, createVMSnapshot)
	write(both, "compute/snapshotDelete", labelled, deleteVMSnapshot)
	write(both, "compute/snapshotRollback", labelled, rollBackVM)
	read(both, "compute/snapshotList", "computeId!:int", listVMSnapshots)
	read(both, "compute/snapshotUsage", "computeId!:int label", getSnapshotUsage)
	write(both, "disks/snapshotDelete", "diskId!:int label!", changeDisk(deleteDiskSnapshot))
	write(both, "disks/snapshotRollback", "diskId!:int label timestamp:int", changeDisk(rollBackDisk))
}

// A Snapshot is the state of all the disks that a VM had at one time.
type Snapshot struct {
	Label, GUID string
	At          time.Time
	Disks       []*Disk
}

// A DiskSnapshot is one disk's part of a VM's snapshot.
type DiskSnapshot struct {
	Set    *Snapshot
	GUID   string
	Stored float64 // GB
}

func hundredths(n float64) float64 { return math.Round(n*100) / 100 }

func (cloud *Cloud) takeSnapshot(vm *VM, label string) *Snapshot {
	set := &Snapshot{Label: label, GUID: cloud.newGUID(), At: cloud.now, Disks: slices.Clone(vm.Disks)}
	for _, disk := range vm.Disks {
		stored := hundredths(disk.Used * (0.02 + 0.06*cloud.random.Float64()))
		disk.Snapshots, disk.Used = append(disk.Snapshots, DiskSnapshot{set, cloud.newGUID(), stored}),
			hundredths(disk.Used+stored)
	}
	vm.Snapshots = append(vm.Snapshots, set)
	return set
}

func (d *Disk) storedFor(set *Snapshot) float64 {
	for _, part := range d.Snapshots {
		if part.Set == set {
			return part.Stored
		}
	}
	return 0
}

func (d *Disk) leave(set *Snapshot) {
	d.Used = hundredths(d.Used - d.storedFor(set))
	d.Snapshots = slices.DeleteFunc(d.Snapshots, func(part DiskSnapshot) bool { return part.Set == set })
	set.Disks = slices.DeleteFunc(set.Disks, func(other *Disk) bool { return other == d })
}

func (vm *VM) dropSnapshot(set *Snapshot) {
	for _, disk := range slices.Clone(set.Disks) {
		disk.leave(set)
	}
	vm.Snapshots = slices.DeleteFunc(vm.Snapshots, func(other *Snapshot) bool { return other == set })
}

// findSnapshot goes by the label or, with none, by the time.
func findSnapshot(sets []*Snapshot, label string, timestamp int) (*Snapshot, error) {
	for _, set := range sets {
		if set.Label == label || label == "" && unix(set.At) == int64(timestamp) {
			return set, nil
		}
	}
	return nil, notFound("Could not find snapshot %s", label)
}

func (c *call) vmSnapshot() (*VM, *Snapshot, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, nil, err
	}
	set, err := findSnapshot(vm.Snapshots, c.str("label"), 0)
	return vm, set, err
}

func (c *call) diskSnapshot(d *Disk) (*Snapshot, error) {
	return findSnapshot(each(d.Snapshots, func(part DiskSnapshot) *Snapshot { return part.Set }), c.str("label"),
		c.int("timestamp"))
}

func createVMSnapshot(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if len(vm.Disks) == 0 {
		return nil, badRequest("Compute %s has no disk", vm.Name)
	}
	if _, err := findSnapshot(vm.Snapshots, c.str("label"), 0); err == nil { // a label is unique within its VM
		return nil, conflict("Compute %s already has a snapshot with label %s", vm.Name, c.str("label"))
	}
	return c.takeSnapshot(vm, c.str("label")).GUID, nil
}

func deleteVMSnapshot(c *call) (any, error) {
	vm, set, err := c.vmSnapshot()
	if err != nil {
		return nil, err
	}
	vm.dropSnapshot(set)
	return true, nil
}

func rollBackVM(c *call) (any, error) {
	vm, set, err := c.vmSnapshot()
	if err != nil {
		return nil, err
	}
	if err := vm.checkOff("be rolled back"); err != nil { // the platform rolls back only a stopped VM
		return nil, err
	}
	for _, disk := range vm.Disks {
		if slices.Contains(set.Disks, disk) {
			disk.RolledBackTo = set.Label
		}
	}
	return true, nil
}

func deleteDiskSnapshot(c *call, d *Disk) (any, error) {
	set, err := c.diskSnapshot(d)
	if err != nil {
		return nil, err
	}
	d.leave(set)
	return true, nil
}

func rollBackDisk(c *call, d *Disk) (any, error) {
	set, err := c.diskSnapshot(d)
	if err != nil {
		return nil, err
	}
	for _, vm := range d.VMs {
		if err := vm.checkOff("have a disk rolled back"); err != nil {
			return nil, err
		}
	}
	d.RolledBackTo = set.Label
	return true, nil
}

// listVMSnapshots gives an admin a bare array, as the platform does, though most lists have {data, entryCount}.
func listVMSnapshots(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	if c.broker {
		return each(vm.Snapshots, (*Snapshot).wire), nil
	}
	return paged(c, vm.Snapshots, (*Snapshot).wire), nil
}

// getSnapshotUsage puts the total in the first row, as the platform does.
func getSnapshotUsage(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	rows := []snapshotUsageWire{{}}
	for _, set := range vm.Snapshots {
		if !c.wantsExactly("label", set.Label) {
			continue
		}
		row := snapshotUsageWire{Count: len(set.Disks), Label: set.Label, Timestamp: unix(set.At)}
		for _, disk := range set.Disks {
			row.Stored = hundredths(row.Stored + disk.storedFor(set))
		}
		rows[0].Count, rows[0].Stored = rows[0].Count+1, hundredths(rows[0].Stored+row.Stored)
		rows = append(rows, row)
	}
	return rows, nil
}

type snapshotUsageWire struct {
	Count     int     `json:"count"`
	Label     string  `json:"label"`
	Stored    float64 `json:"stored"`
	Timestamp int64   `json:"timestamp"`
}

type snapshotWire struct {
	Disks     []int  `json:"disks"`
	GUID      string `json:"guid"`
	Label     string `json:"label"`
	Timestamp int64  `json:"timestamp"`
}

func (s *Snapshot) wire() snapshotWire {
	return snapshotWire{ids(s.Disks), s.GUID, s.Label, unix(s.At)}
}

type diskSnapshotWire struct {
	GUID        string `json:"guid"`
	Label       string `json:"label"`
	ReferenceID string `json:"referenceId,omitempty"` // an admin's compute/get lacks it
	ResID       string `json:"resId"`
	SnapSetGUID string `json:"snapSetGuid"`
	SnapSetTime int64  `json:"snapSetTime"`
	Timestamp   int64  `json:"timestamp"`
}

func (s DiskSnapshot) wire() diskSnapshotWire {
	return diskSnapshotWire{s.GUID, s.Set.Label, s.GUID, s.GUID, s.Set.GUID, unix(s.Set.At), unix(s.Set.At)}
}
