package sim

import "slices"

const (
	techStarted   = "STARTED"
	techStopped   = "STOPPED"
	techPaused    = "PAUSED"
	techDown      = "DOWN"
	techStarting  = "STARTING"
	techStopping  = "STOPPING"
	techPausing   = "PAUSING"
	techScheduled = "SCHEDULED"
)

func init() {
	write(both, "compute/start", "computeId!:int altBootId:int a.stackId:int a.reason", startVM)
	write(both, "compute/stop", "computeId!:int force:bool a.reason a.depresent?:bool", stopVM)
	write(both, "compute/reboot", "computeId!:int a.reason", power(techStarted, func(_ *call, vm *VM) { vm.Reboots++ }))
	write(both, "compute/reset", "computeId!:int a.reason", power(techStarted, func(_ *call, vm *VM) { vm.Resets++ }))
	write(both, "compute/powerCycle", "computeId!:int", power(techStarted, (*call).powerOn))
	write(both, "compute/pause", "computeId!:int a.reason",
		power(techStarted, func(c *call, vm *VM) { c.shift(vm, techPausing, techPaused) }))
	write(both, "compute/resume", "computeId!:int a.reason",
		power(techPaused, func(c *call, vm *VM) { c.shift(vm, techStarting, techStarted) }))
}

// off is false for a paused VM, which the platform does not count as stopped.
func (vm *VM) off() bool { return vm.TechStatus == techStopped || vm.TechStatus == techDown }

func (vm *VM) checkOff(purpose string) error {
	if !vm.off() {
		return conflict("Compute %s must be stopped to %s, and is %s", vm.Name, purpose, vm.TechStatus)
	}
	return nil
}

// vmIn finds the VM that the call names, if it is in one of those power states.
func (c *call) vmIn(states ...string) (*VM, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(states, vm.TechStatus) {
		return nil, conflict("Compute %s is %s, and this action needs it %s", vm.Name, vm.TechStatus, states[0])
	}
	return vm, nil
}

// power makes the handler of an action that needs nothing but a power state.
func power(from string, act func(*call, *VM)) handler {
	return func(c *call) (any, error) {
		vm, err := c.vmIn(from)
		if err != nil {
			return nil, err
		}
		act(c, vm)
		return true, nil
	}
}

// shift takes a VM through a busy state, which outlasts the call, to a settled one.
func (cloud *Cloud) shift(vm *VM, busy, settled string) {
	vm.TechStatus = busy
	cloud.later(1, func() {
		if vm.TechStatus == busy { // else it was overtaken, say by the deletion of its cluster
			vm.TechStatus = settled
		}
	})
}

// boot starts a VM at once.
func (vm *VM) boot() {
	vm.TechStatus, vm.Size, vm.Pending = techStarted, vm.nextSize(), nil
	vm.Boots++
	vm.presentDisks()
}

func (vm *VM) presentDisks() {
	for _, disk := range vm.Disks {
		disk.present(vm.Stack.Node)
	}
}

func (cloud *Cloud) powerOn(vm *VM) {
	vm.boot()
	cloud.shift(vm, techStarting, techStarted)
}

func startVM(c *call) (any, error) {
	vm, err := c.vmIn(techStopped, techDown)
	if err != nil {
		return nil, err
	}
	cd := vm.CD
	if id := c.int("altBootId"); id != 0 {
		if cd, err = c.imageFor(vm.Group.Account, id); err != nil {
			return nil, err
		}
		if cd.Type != imageCD {
			return nil, badRequest("Image %s is not a CD", cd.Name)
		}
	}
	stack, err := c.placeVM(vm, c.int("stackId"))
	if err != nil {
		return nil, err
	}
	vm.CD, vm.Stack = cd, stack
	c.powerOn(vm)
	return true, nil
}

func stopVM(c *call) (any, error) {
	from := []string{techStarted}
	if c.bool("force") {
		from = append(from, techPaused) // a paused guest cannot shut itself down
	}
	vm, err := c.vmIn(from...)
	if err != nil {
		return nil, err
	}
	if vm.IgnoresShutdown && !c.bool("force") {
		return true, nil
	}
	if c.bool("depresent") {
		for _, disk := range vm.Disks {
			disk.PresentTo = nil
		}
	}
	c.shift(vm, techStopping, techStopped)
	return true, nil
}
