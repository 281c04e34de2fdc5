package decort

// A NewVM is what a VM is created from.
type NewVM struct {
	GroupID     ID
	Name        string
	Description string
	CPU, RAM    int
	ImageID     ID
	BootDiskGB  int
	Diskless    bool
	// NICs is nil for the group's default network and empty for no network (VM-3).
	NICs            []NewNIC
	CloudInit       string
	StoragePolicyID ID
}

// CreateVM makes a stopped VM, so that disks and devices can be added before its first start (VM-4).
func CreateVM(vm NewVM) Call {
	return call("kvmx86/create").reason().with(
		arg("rgId", vm.GroupID), arg("name", vm.Name), opt("desc", vm.Description), arg("cpu", vm.CPU), arg("ram", vm.RAM),
		opt("imageId", vm.ImageID), opt("bootDisk", vm.BootDiskGB), opt("withoutBootDisk", vm.Diskless),
		objects("interfaces", vm.NICs).when(vm.NICs != nil), opt("userdata", vm.CloudInit).secret(),
		opt("storage_policy_id", vm.StoragePolicyID), arg("start", false))
}

// StartVM powers a VM on.
func StartVM(id ID) Call { return onVM("start", id).reason() }

// StopVM shuts a VM down or, with force, cuts its power.
func StopVM(id ID, force bool) Call { return onVM("stop", id).reason().with(arg("force", force)) }

// RebootVM asks the guest to restart.
func RebootVM(id ID) Call { return onVM("reboot", id).reason() }

// ResetVM presses the reset button.
func ResetVM(id ID) Call { return onVM("reset", id).reason() }

// PauseVM freezes a VM in memory.
func PauseVM(id ID) Call { return onVM("pause", id).reason() }

// ResumeVM lets a paused VM run on.
func ResumeVM(id ID) Call { return onVM("resume", id).reason() }

// EnableVM lets a disabled VM be used again.
func EnableVM(id ID) Call { return onVM("enable", id).reason() }

// RestoreVM takes a VM out of the recycle bin. It must be enabled afterwards (GEN-8).
func RestoreVM(id ID) Call { return onVM("restore", id).reason() }

// ResizeVM sends only what changes. Fewer CPUs need force, and a stopped VM (VM-8).
func ResizeVM(vm VM, cpu, ram int) Call {
	return onVM("resize", vm.ID).reason().with(
		arg("cpu", cpu).when(cpu != vm.CPU), arg("ram", ram).when(ram != vm.RAM), arg("force", cpu < vm.CPU))
}

// UpdateVM changes a VM's settings from those of was to those of to. The flags are always sent (VM-11).
func UpdateVM(was, to VM) Call {
	return onVM("update", was.ID).reason().with(
		arg("name", to.Name).when(to.Name != was.Name), arg("desc", to.Description).when(to.Description != was.Description),
		arg("cpupin", to.CPUPin), arg("hpBacked", to.HugePages), arg("autoStart", to.AutoStart))
}

// DeleteVM removes a VM. Unless keepDisks is set, its data disks go with it.
func DeleteVM(id ID, permanently, keepDisks bool) Call {
	return onVM("delete", id).reason().with(arg("permanently", permanently), arg("detachDisks", keepDisks))
}

// VMSize is a number of vCPUs and of MB of memory.
type VMSize struct{ CPU, RAM int }

// VMLabel is a VM's name and description.
type VMLabel struct{ Name, Description string }

// Checks and the lookup for VMs.
var (
	VMStatus = statusCheck("vm.status", (*Client).VM)
	VMPower  = check("vm.power", (*Client).VM, func(vm VM, want TechStatus) bool { return vm.TechStatus == want })
	VMSized  = check("vm.size", (*Client).VM, func(vm VM, want VMSize) bool { return VMSize{vm.CPU, vm.RAM} == want })
	VMNamed  = check("vm.label", (*Client).VM, func(vm VM, want VMLabel) bool { return VMLabel{vm.Name, vm.Description} == want })

	FindVM = lookup("vm", (*Client).VMs, inGroup, func(vm VM) ID { return vm.GroupID })
)
