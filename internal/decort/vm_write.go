package decort

import (
	"cmp"
	"slices"
)

// A NewVM is what a VM is created from.
type NewVM struct {
	GroupID     ID
	Name        string
	Description string
	CPU, RAM    int
	Driver      string
	// With neither Diskless nor Blank, the boot disk is a copy of the image.
	Diskless, Blank bool
	ImageID         ID
	BootDiskGB      int
	// SepID and Pool default to the image's. A pool counts only with a SEP.
	SepID ID
	Pool  string
	// NICs is nil for the group's default network and empty for no network.
	NICs            []NewNIC
	CloudInit       string
	StoragePolicyID ID
	// StackID is for admins only.
	StackID ID
	// Tuning is only for a VM that is Tunable, and has no auto-start yet.
	Tuning VMTuning
}

// Tunable reports whether the call that creates such a VM takes tuning.
func (vm NewVM) Tunable() bool { return vm.Driver != DriverPPC && !vm.Blank }

// CreateVM makes a stopped VM, so that disks and devices can be added before its first start.
func CreateVM(vm NewVM) Call {
	create := call("kvmx86/create").with(arg("driver", vm.Driver).when(vm.Driver == DriverStateless))
	if vm.Driver == DriverPPC {
		create = call("kvmppc/create")
	}
	create = create.with(arg("rgId", vm.GroupID), arg("name", vm.Name), opt("desc", vm.Description), arg("cpu", vm.CPU),
		arg("ram", vm.RAM),
		opt("bootDisk", vm.BootDiskGB), opt("sepId", vm.SepID), opt("pool", vm.Pool), nicsParam(vm.NICs),
		policyParam(vm.StoragePolicyID).when(vm.Driver != DriverPPC))
	if vm.Blank {
		create.Path += "Blank"
		return create
	}
	create = create.reason().with(opt("imageId", vm.ImageID), opt("userdata", vm.CloudInit).secret(),
		opt("stackId", vm.StackID).only(Admin), arg("start", false))
	if !vm.Tunable() {
		return create
	}
	t := vm.Tuning
	return create.with(opt("withoutBootDisk", vm.Diskless),
		opt("cpupin", t.CPUPin), opt("hpBacked", t.HugePages), opt("chipset", t.Chipset), opt("numaAffinity", t.NUMA),
		opts("preferredCpu", t.PreferredCPUs))
}

// StartVM powers a VM on.
func StartVM(id ID) Call { return onVM("start", id).reason() }

// StopVM shuts a VM down or, with force, cuts its power.
func StopVM(id ID, force bool) Call { return onVM("stop", id).reason().with(arg("force", force)) }

// RebootVM asks the guest to restart.
func RebootVM(id ID) Call { return onVM("reboot", id).reason() }

// ResetVM presses the reset button.
func ResetVM(id ID) Call { return onVM("reset", id).reason() }

// PowerCycleVM cuts a VM's power and starts it again.
func PowerCycleVM(id ID) Call { return onVM("powerCycle", id) }

// PauseVM freezes a VM in memory.
func PauseVM(id ID) Call { return onVM("pause", id).reason() }

// ResumeVM lets a paused VM run on.
func ResumeVM(id ID) Call { return onVM("resume", id).reason() }

// EnableVM lets a disabled VM be used again.
func EnableVM(id ID) Call { return onVM("enable", id).reason() }

// DisableVM stops a VM and bars changes to it.
func DisableVM(id ID) Call { return onVM("disable", id).reason() }

// RestoreVM takes a VM out of the recycle bin. It must be enabled afterwards.
func RestoreVM(id ID) Call { return onVM("restore", id).reason() }

// ResizeVM sends the parts of size that are not 0.
// Fewer CPUs need force, and a stopped VM. Preferred CPUs go with any new
// count.
func ResizeVM(was, to VM, size VMSize) Call {
	return onVM("resize", was.ID).reason().with(
		opt("cpu", size.CPU), opt("ram", size.RAM), arg("force", to.CPU < was.CPU),
		preferredCPUs(was, to).when(to.CPU != was.CPU))
}

// preferredCPUs clears with [-1], as an empty list leaves them as they are.
func preferredCPUs(was, to VM) Param {
	if len(to.PreferredCPUs) == 0 {
		return arg("preferredCpu", -1).when(len(was.PreferredCPUs) > 0)
	}
	return args("preferredCpu", to.PreferredCPUs)
}

// UpdateVM changes a VM's settings from those of was to those of to.
// The flags are always sent, as the platform turns off any that is left out.
func UpdateVM(was, to VM) Call {
	return onVM("update", was.ID).reason().with(
		arg("name", to.Name).when(to.Name != was.Name), arg("desc", to.Description).
			when(to.Description != was.Description),
		arg("cpupin", to.CPUPin), arg("hpBacked", to.HugePages), arg("autoStart", to.AutoStart),
		arg("chipset", to.Chipset).when(to.Chipset != was.Chipset), arg("numaAffinity", to.NUMA).
			when(to.NUMA != was.NUMA),
		preferredCPUs(was, to).when(!slices.Equal(to.PreferredCPUs, was.PreferredCPUs)))
}

// PinVM keeps a VM on a stack: its own for a user, the given one for an admin, to which force migrates it.
func PinVM(id, stack ID, force, autoStart bool) Call {
	return onVM("pinToStack", id).
		with(arg("targetStackId", stack).only(Admin), arg("force", force).only(Admin), arg("autoStart", autoStart))
}

// UnpinVM lets a VM run on any stack.
func UnpinVM(id ID) Call { return onVM("unpinFromStack", id) }

// MoveVM moves a stopped VM to another group, under that name. It is never left to the platform to cut the power.
func MoveVM(vm VM, group ID, name string) Call {
	return onVM("moveToRg", vm.ID).with(arg("rgId", group), arg("name", name).when(name != vm.Name),
		arg("forceStop", false), arg("autostart", false))
}

// DeleteVM removes a VM. Unless keepDisks is set, its data disks go with it.
func DeleteVM(id ID, permanently, keepDisks bool) Call {
	return onVM("delete", id).reason().with(arg("permanently", permanently), arg("detachDisks", keepDisks))
}

// VMSize is a number of vCPUs and of MB of memory.
type VMSize struct{ CPU, RAM int }

// hasSize takes 0 for any, since a size saved for the next start may come in with the one that was sent.
func (vm VM) hasSize(want VMSize) bool {
	return cmp.Or(want.CPU, vm.CPU) == vm.CPU && cmp.Or(want.RAM, vm.RAM) == vm.RAM
}

// VMLabel is a VM's name and description.
type VMLabel struct{ Name, Description string }

// VMSettings is all that UpdateVM can change. An empty chipset or NUMA affinity stands for any.
type VMSettings struct {
	VMLabel
	VMTuning
}

func (vm VM) hasSettings(want VMSettings) bool {
	want.Chipset, want.NUMA = cmp.Or(want.Chipset, vm.Chipset), cmp.Or(want.NUMA, vm.NUMA)
	return VMLabel{vm.Name, vm.Description} == want.VMLabel && vm.SameHardware(want.VMTuning) &&
		vm.AutoStart == want.AutoStart
}

// Checks and the lookup for VMs.
var (
	VMStatus    = statusCheck("vm.status", (*Client).VM)
	VMPower     = check("vm.power", (*Client).VM, func(vm VM, want TechStatus) bool { return vm.TechStatus == want })
	VMSized     = check("vm.size", (*Client).VM, VM.hasSize)
	VMSet       = check("vm.settings", (*Client).VM, VM.hasSettings)
	VMAutoStart = check("vm.autostart", (*Client).VM, func(vm VM, want bool) bool { return vm.AutoStart == want })
	VMInGroup   = check("vm.group", (*Client).VM, func(vm VM, group ID) bool { return vm.GroupID == group })
	// VMPinned takes 0 for a user, who sees no stack.
	VMPinned = check("vm.pinned", (*Client).VM, func(vm VM, stack ID) bool {
		return vm.Pinned && vm.StackID == stack
	})
	VMUnpinned = check("vm.unpinned", (*Client).VM, func(vm VM, _ struct{}) bool { return !vm.Pinned })

	FindVM = lookup("vm", (*Client).VMs, inGroup, func(vm VM) ID { return vm.GroupID })
)
