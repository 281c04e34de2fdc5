package sim

func init() {
	read(both, "compute/listPciDevice", "computeId!:int devId:int rgId:int status u.name a.type page:int size:int", listVMPCIDevices)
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
