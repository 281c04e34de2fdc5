package decort

import "slices"

// VMStorage is the part of a VM that is about its disks.
type VMStorage struct {
	// Disks have only their IDs in a list, which gives DisksGB instead.
	Disks   []Disk `json:"disks"`
	DisksGB int    `json:"totalDisksSize,omitempty"`
}

// BootDisk returns the VM's boot disk, if it has one. Its size is the true one; bootdiskSize is unreliable (VM-15).
func (vm VM) BootDisk() (Disk, bool) {
	if i := slices.IndexFunc(vm.Disks, Disk.IsBoot); i >= 0 {
		return vm.Disks[i], true
	}
	return Disk{}, false
}

// DataDisks returns the disks other than the boot disk.
func (vm VM) DataDisks() []Disk { return slices.DeleteFunc(slices.Clone(vm.Disks), Disk.IsBoot) }

// AttachDisk gives an existing disk to a VM.
func AttachDisk(vm, disk ID) Call { return onVM("diskAttach", vm).reason().with(arg("diskId", disk)) }

// GrowVMDisk sets the size of a VM's disk. Disks only grow (VM-16).
func GrowVMDisk(vm, disk ID, sizeGB int) Call {
	return onVM("diskResize", vm).reason().with(arg("diskId", disk), arg("size", sizeGB))
}

// DiskSize is a disk and its size.
type DiskSize struct {
	ID ID
	GB int
}

// Checks of a VM's disks.
var (
	VMDiskSized = check("vm.disksize", (*Client).VM, func(vm VM, want DiskSize) bool {
		return slices.ContainsFunc(vm.Disks, func(d Disk) bool { return d.ID == want.ID && d.SizeGB >= want.GB })
	})
	VMHasDisk     = check("vm.disk", (*Client).VM, func(vm VM, disk ID) bool { return HasID(vm.Disks, disk) })
	VMHasBootDisk = check("vm.bootdisk", (*Client).VM, func(vm VM, want bool) bool { _, has := vm.BootDisk(); return has == want })
)
