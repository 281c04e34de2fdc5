package decort

import "context"

// VMDevices lists the PCI devices that a VM holds.
func (c *Client) VMDevices(ctx context.Context, id ID) ([]Object, error) {
	return items[Object](ctx, c, onVM("listPciDevice", id))
}

// DetachDevice takes a PCI device from a stopped VM.
func DetachDevice(vm, device ID) Call {
	return onVM("detachPciDevice", vm).with(arg("deviceId", device))
}

// Checks of a VM's devices.
var (
	VMLacksDevice = check("vm.nodevice", (*Client).VMDevices, func(devices []Object, id ID) bool { return !HasID(devices, id) })
)
