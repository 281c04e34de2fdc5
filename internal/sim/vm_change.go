package sim

import (
	"cmp"
	"slices"
)

const tuningParams = "chipset?:i440fx|Q35 cpupin?:bool hpBacked?:bool numaAffinity?:none|strict|loose preferredCpu?:[]int"

func init() {
	write(both, "compute/resize", "computeId!:int cpu:int ram:int force:bool preferredCpu?:[]int a.reason", resizeVM)
	write(both, "compute/update", "computeId!:int name desc autoStart?:bool a.reason "+tuningParams, updateVM)
}

func resizeVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	old := vm.nextSize()
	size := Size{cmp.Or(c.int("cpu"), old.CPU), cmp.Or(c.int("ram"), old.RAM)}
	if err := size.check(); err != nil {
		return nil, err
	}
	needsStop := size.CPU < old.CPU || size.RAM < old.RAM && !c.quirks.ShrinksRunningRAM
	if err := vm.checkOff("shrink"); err != nil && needsStop {
		return nil, err
	}
	if size.CPU < old.CPU && !c.bool("force") {
		return nil, badRequest("Reducing the CPUs of compute %s needs force", vm.Name)
	}
	preferred, err := c.requestedCPUs(vm.PreferredCPUs, size.CPU)
	if err != nil {
		return nil, err
	}
	if err := c.checkQuota(vm.Group, demand{cpu: size.CPU - old.CPU, ram: size.RAM - old.RAM}); err != nil {
		return nil, err
	}
	vm.PreferredCPUs = preferred
	if hot := vm.Image != nil && vm.Image.HotResize; !hot && !vm.off() && size != vm.Size {
		vm.Pending = &size
		return accepted{}, nil
	}
	vm.Size, vm.Pending = size, nil
	return true, nil
}

func updateVM(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.str("name"), vm.Name)
	if name != vm.Name {
		if err := c.checkVMName(vm.Group, name); err != nil {
			return nil, err
		}
	}
	tuning, err := c.requestedTuning(vm.Tuning, vm.nextSize().CPU)
	if err != nil {
		return nil, err
	}
	if c.has("hpBacked") && !tuning.HugePages &&
		slices.ContainsFunc(vm.NICs, func(nic *NIC) bool { return nic.Network.Type == netDPDK }) {
		return nil, conflict("Compute %s has a DPDK interface, which needs huge pages", vm.Name)
	}
	// A flag that is merely left out is lost with no complaint, even on a running VM.
	if c.has("cpupin") && tuning.CPUPin != vm.CPUPin || c.has("hpBacked") && tuning.HugePages != vm.HugePages ||
		tuning.Chipset != vm.Chipset || tuning.NUMAAffinity != vm.NUMAAffinity ||
		!slices.Equal(tuning.PreferredCPUs, vm.PreferredCPUs) {
		if err := vm.checkOff(
			"change its CPU pinning, huge pages, chipset, NUMA affinity or preferred CPUs"); err != nil {
			return nil, err
		}
	}
	vm.Name, vm.Description, vm.Tuning = name, cmp.Or(c.str("desc"), vm.Description), tuning
	return true, nil
}

// requestedTuning lays the call over the old settings. A flag that it leaves out goes false.
func (c *call) requestedTuning(old Tuning, cpus int) (Tuning, error) {
	if c.version < V42 {
		return old, nil
	}
	preferred, err := c.requestedCPUs(old.PreferredCPUs, cpus)
	return Tuning{
		CPUPin: c.bool("cpupin"), HugePages: c.bool("hpBacked"), AutoStart: c.bool("autoStart"),
		Chipset:      cmp.Or(c.str("chipset"), old.Chipset),
		NUMAAffinity: cmp.Or(c.str("numaAffinity"), old.NUMAAffinity), PreferredCPUs: preferred,
	}, err
}

// requestedCPUs keeps the preferred CPUs for an empty list, and clears them for [-1].
func (c *call) requestedCPUs(old []int, cpus int) ([]int, error) {
	preferred := c.ints("preferredCpu")
	if len(preferred) == 0 {
		preferred = old
	} else if slices.Equal(preferred, []int{-1}) {
		preferred = nil
	}
	if c.version >= V42 && len(preferred) > 0 && len(preferred) != cpus {
		return nil, badRequest("preferredCpu should name %d CPUs, one for each vCPU", cpus)
	}
	return preferred, nil
}
