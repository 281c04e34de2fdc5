package sim

import (
	"cmp"
	"regexp"
)

func init() {
	write(cloudbroker, "pcidevice/create", "stackId!:int rgId!:int name! hwPath! description", createPCIDevice)
	write(cloudbroker, "pcidevice/enable", "deviceId!:int", setPCIDeviceStatus(statusEnabled))
	write(cloudbroker, "pcidevice/disable", "deviceId!:int force:bool", setPCIDeviceStatus(statusDisabled))
	write(cloudbroker, "pcidevice/delete", "deviceId!:int force:bool", setPCIDeviceStatus(statusDestroyed))
}

var hwPathShape = regexp.MustCompile(`^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d$`)

func (d *PCIDevice) rightOf(user *User) Right { return d.Group.rightOf(user) }

// createPCIDevice leaves the device disabled.
func createPCIDevice(c *call) (any, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	stack, path := c.Stacks.Get(c.int("stackId")), c.str("hwPath")
	switch {
	case stack == nil:
		return nil, missing("stack", c.int("stackId"))
	case stack.Node.Grid != group.Grid:
		return nil, badRequest("Stack %s is not in the grid of resource group %s", stack.Name, group.Name)
	case !hwPathShape.MatchString(path):
		return nil, badRequest("hwPath should be like 0000:1f:2b.0")
	case c.PCIDevices.Find(func(d *PCIDevice) bool { return d.live() && d.Stack == stack && d.HWPath == path }) != nil:
		return nil, conflict("Stack %s already has a PCI device at %s", stack.Name, path)
	}
	if err := checkName(c.str("name")); err != nil {
		return nil, err
	}
	device := &PCIDevice{Record: c.newRecord(c.str("name"), statusDisabled), HWPath: path, Stack: stack, Group: group}
	device.Description = c.str("description")
	return insert(c, &c.PCIDevices, device).ID, nil
}

func setPCIDeviceStatus(status string) handler {
	return func(c *call) (any, error) {
		device, err := lookup(c, &c.PCIDevices, "PCI device", c.int("deviceId"), RightWrite)
		if err != nil {
			return nil, err
		}
		holder := device.VM
		if status == statusEnabled {
			holder = nil
		}
		if err := cmp.Or(device.checkStatus(statusDisabled), c.checkForced(device.Name, holder)); err != nil {
			return nil, err
		}
		device.Status = status
		if holder != nil {
			device.VM = nil
		}
		return true, nil
	}
}

// checkForced lets a device be taken from the VM that holds it only with force.
func (c *call) checkForced(device string, holder *VM) error {
	if holder != nil && !c.bool("force") {
		return conflict("%s is attached to compute %s, use force to detach it", device, holder.Name)
	}
	return nil
}
