package compute

import (
	"cmp"

	"decort-console/internal/catalog/fields"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type deleteVMInput struct {
	permanently, withDisks bool
	devices                []decort.PCIDevice
	loss                   relation.Loss
}

// deleteVM stops a running VM first. A stop that fails ends the job, and a delete that fails starts the VM again.
var deleteVM = resource.Action[decort.VM, deleteVMInput]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(state.Unsettled(vm), state.OnlyIf(!vm.TechStatus.Busy(), state.Busy),
			state.OnlyIf(vm.TechStatus != decort.Paused, vmstep.ResumeFirst))
	},
	Form: func(f *resource.Form, vm decort.VM, in *deleteVMInput) {
		fields.Permanently(f, &in.permanently, vm.Status)
		f.Bool(&in.withDisks, "delete_disks", "Delete its data disks too")
		if in.permanently {
			resource.Prefetch(f, (*decort.Client).VMDevices, vm.ID)
		}
		in.loss = relation.Load(f, vm).LosingAll()
		in.loss.OfferTidying(f)
		if in.permanently {
			in.devices, _ = resource.LoadIfAllowed(f, (*decort.Client).VMDevices, vm.ID)
		}
	},
	Plan: planDeleteVM,
}

func planDeleteVM(p *plan.Plan, vm decort.VM, in deleteVMInput) error {
	stopped, err := vmstep.StopIfRunning(p, vm)
	for _, device := range in.devices {
		p.Add(DetachDeviceStep(vm.ID, device))
		p.Affect(kinds.PCIDevice, device.Object, "is detached and kept")
	}
	p.Add(actions.DeleteStep(p, in.permanently, decort.DeleteVM(vm.ID, in.permanently, !in.withDisks),
		decort.VMStatus, vm.ID))
	if stopped {
		p.Add(vmstep.Start(vm.ID).Run(plan.OnFailure))
	}
	for _, disk := range vm.DataDisks() {
		p.Touch(kinds.Disk, disk.ID)
	}
	in.loss.NameDisks(p, in.withDisks, in.loss.Subject)
	for _, snapshot := range vm.Snapshots {
		p.AffectPart(snapshot.Label, "is a snapshot of %s, and goes with it", vm.Name)
	}
	in.loss.Finish(p, in.permanently)
	return err
}

var (
	enableVM  = actions.Starting(actions.Enable[decort.VM](decort.VMStatus, decort.EnableVM))
	disableVM = actions.Stopping(actions.Disable[decort.VM](decort.VMStatus, decort.DisableVM))
	restoreVM = actions.PuttingBack(actions.Restore[decort.VM](decort.VMStatus, decort.RestoreVM, decort.EnableVM))
)
