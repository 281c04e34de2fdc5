package vmstep

import (
	"cmp"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// ResumeFirst is the reason that a paused VM cannot take an action.
const ResumeFirst i18n.Key = "It is paused. Resume it first."

// WhenBusy blocks every ordinary change of a VM.
func WhenBusy(vm decort.VM) i18n.Key {
	return cmp.Or(state.Unusable(vm), state.OnlyIf(!vm.TechStatus.Busy(), state.Busy))
}

// UnlessBootable blocks an action that needs a boot disk.
func UnlessBootable(vm decort.VM) i18n.Key {
	_, boots := vm.BootDisk()
	return cmp.Or(WhenBusy(vm), state.OnlyIf(boots, "It has no boot disk."))
}

// Start starts a VM, and waits until it runs.
func Start(id decort.ID) plan.Step {
	return plan.Do(i18n.M("Start the VM"), decort.StartVM(id), decort.VMPower(id, decort.Started))
}

// Stop asks the guest to shut down, and waits until it has.
func Stop(id decort.ID) plan.Step {
	return plan.Do(i18n.M("Shut the VM down"), decort.StopVM(id, false), decort.VMPower(id, decort.Stopped)).
		With(plan.Downtime).Warn(state.PowerMayBeCut)
}

// StopNamed is Stop for a VM that is not the plan's subject.
func StopNamed(vm decort.Object) plan.Step {
	step := Stop(vm.ID)
	step.Title = i18n.M("Stop %s", vm.Name)
	return step
}

// StartNamed is Start for a VM that is not the plan's subject.
func StartNamed(vm decort.Object) plan.Step {
	step := Start(vm.ID)
	step.Title = i18n.M("Start %s", vm.Name)
	return step
}

// StopIfRunning decides on the live power state, and reports whether it added a stop.
func StopIfRunning(p *plan.Plan, vm decort.VM) (bool, error) {
	if vm.TechStatus == decort.Paused {
		return false, i18n.M("This needs the VM stopped, and it is paused. Resume it first.")
	}
	if vm.TechStatus == decort.Started {
		p.Add(Stop(vm.ID))
	}
	return vm.TechStatus == decort.Started, nil
}

// WhileStopped adds steps that need the VM off.
// Only a VM that runs is stopped, and that is started again whatever
// happens.
func WhileStopped(p *plan.Plan, vm decort.VM, steps ...plan.Step) error {
	stopped, err := StopIfRunning(p, vm)
	p.Add(steps...)
	if stopped {
		p.Add(Start(vm.ID).Run(plan.Always))
	}
	return err
}
