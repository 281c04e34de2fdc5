package decort

import (
	"context"
	"encoding/json"
	"slices"
)

// VMStorage is the part of a VM that is about its disks and what it boots from.
type VMStorage struct {
	// Disks have only their IDs in a list, which gives DisksGB instead.
	Disks   VMDisks `json:"disks" sure:"id"`
	DisksGB int     `json:"totalDisksSize,omitempty" unit:"GB"`
	// GID is the grid that the VM is in, and that its disks must be in.
	GID       ID           `json:"gid"`
	Snapshots []Snapshot   `json:"snapSets,omitempty"`
	BootOrder []BootDevice `json:"bootOrder,omitempty"`
	// CDImageID is nil before API 4.2, which does not tell what is in the drive.
	CDImageID *ID `json:"cdImageId,omitempty"`
	// VirtualImageID is the pointer through which its image was chosen, or 0.
	VirtualImageID ID `json:"virtualImageId,omitempty"`
	// OriginalID is the VM that this one is a clone of, or 0.
	OriginalID ID `json:"cloneReference,omitempty"`
}

// VMDisks are the disks in a VM's record.
type VMDisks []Disk

// MarshalJSON gives only the ID of a disk of which no more was told, and not zeros for the rest.
func (disks VMDisks) MarshalJSON() ([]byte, error) {
	if len(disks) == 0 || slices.ContainsFunc(disks, func(d Disk) bool { return d.Type != "" || d.SizeGB != 0 }) {
		return json.Marshal([]Disk(disks))
	}
	ids := make([]struct {
		ID ID `json:"id"`
	}, len(disks))
	for i, disk := range disks {
		ids[i].ID = disk.ID
	}
	return json.Marshal(ids)
}

// BootDisk returns the VM's boot disk, if it has one. Its size is the true one; bootdiskSize is unreliable.
func (vm VM) BootDisk() (Disk, bool) {
	if i := slices.IndexFunc(vm.Disks, Disk.IsBoot); i >= 0 {
		return vm.Disks[i], true
	}
	return Disk{}, false
}

// DataDisks returns the disks other than the boot disk.
func (vm VM) DataDisks() []Disk { return slices.DeleteFunc(slices.Clone(vm.Disks), Disk.IsBoot) }

// AllDisksGB is the size of all its disks, from a get or from a list.
func (vm VM) AllDisksGB() (total int) {
	for _, disk := range vm.Disks {
		total += disk.SizeGB
	}
	return max(total, vm.DisksGB)
}

// AttachDisk gives an existing disk to a VM.
func AttachDisk(vm, disk ID) Call { return onVM("diskAttach", vm).reason().with(arg("diskId", disk)) }

// AttachBootDisk gives an existing disk to a VM that has none to boot from.
func AttachBootDisk(vm, disk ID) Call { return AttachDisk(vm, disk).with(arg("diskType", BootDisk)) }

// AddVMDisk makes a disk in a VM: an empty one, or given an image, a copy of that.
func AddVMDisk(vm ID, d NewDisk, image, policy ID) Call {
	return onVM("diskAdd", vm).
		with(arg("diskName", d.Name), opt("desc", d.Description), arg("diskType", d.Type), arg("size", d.SizeGB),
			opt("sepId", d.SepID), opt("pool", d.Pool), opt("imageId", image), policyParam(policy))
}

// DetachDisk takes a data disk from a VM. Some of the vendor's clients stop the VM first, and some do not.
func DetachDisk(vm, disk ID) Call { return onVM("diskDetach", vm).reason().with(arg("diskId", disk)) }

// DeleteVMDisk takes a data disk from a stopped VM and removes it.
func DeleteVMDisk(vm, disk ID, permanently bool) Call {
	return onVM("diskDel", vm).reason().with(arg("diskId", disk), arg("permanently", permanently))
}

// GrowVMDisk sets the size of a VM's disk. Disks only grow.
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
	VMLacksDisk   = check("vm.nodisk", (*Client).VM, func(vm VM, disk ID) bool { return !HasID(vm.Disks, disk) })
	VMHasBootDisk = check("vm.bootdisk", (*Client).VM, func(vm VM, want bool) bool {
		_, has := vm.BootDisk()
		return has == want
	})
)

const vmDiskLookup = "vm.disk"

// FindVMDisk finds a disk that was added to a VM. It may not be attached yet, but no other VM holds it.
func FindVMDisk(vm ID, name string) Lookup { return Lookup{Kind: vmDiskLookup, Parent: vm, Name: name} }

func init() {
	lookups[vmDiskLookup] = func(ctx context.Context, c *Client, parent ID, name string) ([]Object, error) {
		vm, err := c.VM(ctx, parent)
		if err != nil {
			return nil, err
		}
		return listNamed(ctx, c, (*Client).Disks, inAccount(vm.AccountID), name, func(d Disk) bool {
			_, held := d.VMs[vm.ID]
			return d.AccountID == vm.AccountID && (held || len(d.VMs) == 0)
		})
	}
}
