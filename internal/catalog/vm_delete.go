package catalog

import (
	"cmp"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type deleteVMInput struct {
	permanently, withDisks bool
	devices                []decort.PCIDevice
}

// deleteVM follows VM-23. A stop that fails ends the job, and a delete that fails starts the VM again.
var deleteVM = resource.Action[decort.VM, deleteVMInput]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(unsettled(vm), onlyIf(!vm.TechStatus.Busy(), busy), onlyIf(vm.TechStatus != decort.Paused, resumeFirst))
	},
	Form: func(f *resource.Form, vm decort.VM, in *deleteVMInput) {
		permanentlyField(f, &in.permanently, vm.Status)
		f.Bool(&in.withDisks, "delete_disks", "Delete its data disks too")
		if in.permanently {
			in.devices, _ = resource.Peek(f, (*decort.Client).VMDevices, vm.ID)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in deleteVMInput) error {
		stopped, err := stopIfRunning(p, vm)
		for _, device := range in.devices {
			p.Add(detachDeviceStep(vm.ID, device))
		}
		p.Add(deleteStep(p, in.permanently, decort.DeleteVM(vm.ID, in.permanently, !in.withDisks), decort.VMStatus, vm.ID))
		if stopped {
			p.Add(startStep(vm.ID).Run(plan.OnFailure))
		}
		for _, disk := range vm.DataDisks() {
			if p.Touch(diskKind, disk.ID); in.withDisks {
				p.Affect(diskKind, disk.Object, "is deleted with it")
			} else {
				p.Affect(diskKind, disk.Object, "is detached and kept")
			}
		}
		return err
	},
}

var (
	enableVM  = enableAction[decort.VM](decort.VMStatus, decort.EnableVM)
	disableVM = disableAction[decort.VM](decort.VMStatus, decort.DisableVM)
	restoreVM = restoreAction[decort.VM](decort.VMStatus, decort.RestoreVM, decort.EnableVM)
)
