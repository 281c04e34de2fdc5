package decort

import (
	"context"
	"slices"
)

// BootDevice is something that a VM can boot from.
type BootDevice string

// The boot devices.
const (
	BootFromDisk    BootDevice = "hd"
	BootFromCD      BootDevice = "cdrom"
	BootFromNetwork BootDevice = "network"
)

// VMBootOrder reads the devices that a VM tries, in order.
func (c *Client) VMBootOrder(ctx context.Context, id ID) ([]BootDevice, error) {
	return get[[]BootDevice](ctx, c, onVM("bootOrderGet", id))
}

// SetBootOrder replaces the devices that a VM tries.
func SetBootOrder(id ID, order []BootDevice) Call {
	return onVM("bootOrderSet", id).with(args("order", order))
}

// InsertCD puts an image into a VM's drive, which must be empty.
func InsertCD(vm, image ID) Call { return onVM("cdInsert", vm).reason().with(arg("cdromId", image)) }

// EjectCD empties a VM's drive.
func EjectCD(vm ID) Call { return onVM("cdEject", vm).reason() }

// StartVMFromCD powers a VM on and boots it from a CD image.
func StartVMFromCD(vm, image ID) Call { return StartVM(vm).with(arg("altBootId", image)) }

// CloneVM copies a VM within its group, as it is or, given a label, as it was in a snapshot.
func CloneVM(id ID, name, snapshot string) Call {
	return onVM("clone", id).reason().with(arg("name", name), opt("snapshotName", snapshot))
}

// MakeTemplate starts the task that makes an image from a VM's boot disk.
func MakeTemplate(id ID, name string) Call {
	return onVM("createTemplate", id).reason().async().with(arg("name", name), arg("async", true))
}

// DataDiskFate is what a redeploy does with a VM's data disks.
type DataDiskFate string

// The fates.
const (
	KeepDataDisks    DataDiskFate = "KEEP"
	DetachDataDisks  DataDiskFate = "DETACH"
	DestroyDataDisks DataDiskFate = "DESTROY"
)

// A Redeployment is what a VM's new boot disk is made from, and what follows.
type Redeployment struct {
	ImageID    ID
	BootDiskGB int
	DataDisks  DataDiskFate
	Start      bool
	PolicyID   ID
}

// RedeployVM replaces a stopped VM's boot disk. The data disks' fate is always sent, as a default may not keep them.
func RedeployVM(id ID, r Redeployment) Call {
	return onVM("redeploy", id).reason().with(
		arg("imageId", r.ImageID), arg("diskSize", r.BootDiskGB), arg("dataDisks", r.DataDisks),
		arg("autoStart", r.Start), arg("forceStop", false), policyParam(r.PolicyID))
}

// Checks of what a VM boots from.
var (
	VMBootsFrom = check("vm.bootorder", (*Client).VMBootOrder, slices.Equal[[]BootDevice])
	// VMHasCD takes 0 for an empty drive.
	VMHasCD = check("vm.cd", (*Client).VM, func(vm VM, image ID) bool {
		return vm.CDImageID != nil && max(*vm.CDImageID, 0) == image
	})
	// VMDeployedFrom takes an image and, if that is virtual, its target, since a VM may name either.
	VMDeployedFrom = check("vm.image", (*Client).VM, func(vm VM, images []ID) bool {
		return slices.ContainsFunc(images, func(id ID) bool {
			return id > 0 && (vm.ImageID == id || vm.VirtualImageID == id)
		}) && !vm.Status.Busy()
	})
)
