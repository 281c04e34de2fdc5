package decort

import (
	"context"
	"errors"
	"slices"
)

// VMDevices lists the PCI devices that a VM holds.
func (c *Client) VMDevices(ctx context.Context, id ID) ([]PCIDevice, error) {
	return items[PCIDevice](ctx, c, onVM("listPciDevice", id))
}

// AttachDevice gives a PCI device to a stopped VM.
func AttachDevice(vm, device ID) Call {
	return onVM("attachPciDevice", vm).with(arg("deviceId", device))
}

// DetachDevice takes a PCI device from a stopped VM.
func DetachDevice(vm, device ID) Call {
	return onVM("detachPciDevice", vm).with(arg("deviceId", device))
}

// A VGPURef is the ID of a vGPU, which a VM's record gives bare or inside an object.
type VGPURef ID

// UnmarshalJSON takes either form, so that neither makes the whole VM unreadable.
func (r *VGPURef) UnmarshalJSON(value []byte) error {
	*r = VGPURef(idIn(value))
	return nil
}

// VMVGPUs describes the vGPUs that a VM holds.
// The reply's shape is not confirmed, so the VM's own record says which they
// are.
func (c *Client) VMVGPUs(ctx context.Context, vm VM) ([]VGPU, error) {
	if len(vm.VGPUs) == 0 {
		return nil, nil
	}
	described, err := items[VGPU](ctx, c, onVM("listVGpu", vm.ID))
	held := make([]VGPU, len(vm.VGPUs))
	for i, id := range vm.VGPUs {
		held[i].ID = ID(id)
		if at := slices.IndexFunc(described, func(g VGPU) bool { return g.ID == ID(id) }); at >= 0 {
			held[i] = described[at]
		}
	}
	if errors.Is(err, ErrGarbled) {
		return held, nil
	}
	return held, err
}

// AttachVGPU gives a vGPU to a stopped VM.
func AttachVGPU(vm, vgpu ID) Call { return onVM("attachGpu", vm).with(arg("vgpuId", vgpu)) }

// DetachVGPU takes one vGPU from a stopped VM.
// With -1 or no ID the platform would take them all, so neither is ever
// sent.
func DetachVGPU(vm, vgpu ID) Call { return onVM("detachGpu", vm).with(arg("vgpuId", max(vgpu, 0))) }

// Checks of a VM's devices.
var (
	VMHasDevice   = check("vm.device", (*Client).VMDevices, HasID[PCIDevice])
	VMLacksDevice = check("vm.nodevice", (*Client).VMDevices, func(devices []PCIDevice, id ID) bool {
		return !HasID(devices, id)
	})
	VMHasVGPU   = check("vm.vgpu", (*Client).VM, VM.HasVGPU)
	VMLacksVGPU = check("vm.novgpu", (*Client).VM, func(vm VM, id ID) bool { return !vm.HasVGPU(id) })
)

// HasVGPU reports whether the VM holds that vGPU.
func (vm VM) HasVGPU(id ID) bool { return slices.Contains(vm.VGPUs, VGPURef(id)) }
