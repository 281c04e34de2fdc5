package sim

import "cmp"

func init() {
	read(cloudbroker, "pcidevice/list", "by_id:int computeId:int name rgId:int status page:int size:int",
		listPCIDevices)
	read(both, "compute/listPciDevice", "computeId!:int devId:int rgId:int status u.name a.type page:int size:int",
		listVMPCIDevices)
	write(both, "compute/attachPciDevice", "computeId!:int deviceId!:int", attachPCIDevice)
	write(both, "compute/detachPciDevice", "computeId!:int deviceId!:int", detachPCIDevice)
}

// A PCIDevice is a card of a stack that one VM of a group can be given.
type PCIDevice struct {
	Record
	Type   string
	HWPath string
	Stack  *Stack
	Group  *Group
	// VM holds the device, or is nil.
	VM *VM
}

// PCIDevice finds the latest PCI device with that name.
func (cloud *Cloud) PCIDevice(name string) *PCIDevice { return latest(&cloud.PCIDevices, name) }

func (cloud *Cloud) pciDevicesOf(vm *VM) []*PCIDevice {
	return cloud.PCIDevices.Where(func(d *PCIDevice) bool { return d.VM == vm })
}

func listVMPCIDevices(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	return paged(c, c.PCIDevices.Where(func(d *PCIDevice) bool {
		return d.VM == vm && c.wantsID("devId", d.ID) && c.wantsID("rgId", d.Group.ID) &&
			c.wantsExactly("status", d.Status) && c.wantsPart("name", d.Name) && c.wantsExactly("type", d.Type)
	}), (*PCIDevice).wire), nil
}

func listPCIDevices(c *call) (any, error) {
	return paged(c, c.PCIDevices.Where(func(d *PCIDevice) bool {
		return c.wantsStatus(d.Status, "") && c.wantsID("by_id", d.ID) && c.wantsID("computeId", idOf(d.VM)) &&
			c.wantsID("rgId", d.Group.ID) && c.wantsPart("name", d.Name)
	}), (*PCIDevice).wire), nil
}

// attachPCIDevice needs a stopped VM of the device's group, on its stack. These limits are unconfirmed.
func attachPCIDevice(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	device := c.PCIDevices.Get(c.int("deviceId"))
	switch {
	case device == nil || device.Group != vm.Group:
		return nil, missing("PCI device", c.int("deviceId"))
	case device.VM != nil:
		return nil, conflict("PCI device %s is attached to compute %s", device.Name, device.VM.Name)
	case device.Stack != vm.Stack:
		return nil, conflict("PCI device %s is not on the stack of compute %s", device.Name, vm.Name)
	}
	if err := cmp.Or(device.checkStatus(), vm.checkOff("attach a PCI device")); err != nil {
		return nil, err
	}
	device.VM = vm
	return true, nil
}

func detachPCIDevice(c *call) (any, error) {
	vm, err := c.vmToChange(statusDisabled, statusDeleted) // or one in the recycle bin could never be destroyed
	if err != nil {
		return nil, err
	}
	device := c.PCIDevices.Get(c.int("deviceId"))
	if device == nil || device.VM != vm {
		return nil, missing("attached PCI device", c.int("deviceId"))
	}
	if err := vm.checkOff("detach a PCI device"); err != nil {
		return nil, err
	}
	device.VM = nil
	return true, nil
}

type pciDeviceWire struct {
	identityWire
	modelWire
	ComputeID   int    `json:"computeId"`
	Description string `json:"description"`
	GUID        int    `json:"guid"`
	HWPath      string `json:"hwPath"`
	RGID        int    `json:"rgId"`
	StackID     int    `json:"stackId"`
	SystemName  string `json:"systemName"`
}

func (d *PCIDevice) wire() pciDeviceWire {
	return pciDeviceWire{
		identityWire: d.identity(), modelWire: model("pcidevice"), ComputeID: idOf(d.VM), Description: d.Description,
		GUID: d.ID, HWPath: d.HWPath, RGID: d.Group.ID, StackID: d.Stack.ID, SystemName: "pci_" + d.HWPath,
	}
}
