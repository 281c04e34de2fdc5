package catalog

import (
	"cmp"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Which power state allows what is VM-24. A paused VM is not a stopped one.

const resumeFirst i18n.Key = "It is paused. Resume it first."

// whenVMBusy blocks every ordinary change of a VM.
func whenVMBusy(vm decort.VM) i18n.Key {
	return cmp.Or(unusable(vm), onlyIf(!vm.TechStatus.Busy(), busy))
}

func unlessRunning(vm decort.VM) i18n.Key {
	return cmp.Or(whenVMBusy(vm), onlyIf(vm.TechStatus != decort.Paused, resumeFirst), onlyIf(vm.TechStatus == decort.Started, "It is not running."))
}

func unlessOff(vm decort.VM) i18n.Key {
	return cmp.Or(whenVMBusy(vm), onlyIf(vm.TechStatus != decort.Paused, resumeFirst), onlyIf(vm.TechStatus != decort.Started, "It is running already."))
}

func startStep(id decort.ID) plan.Step {
	return plan.Do(i18n.M("Start the VM"), decort.StartVM(id), decort.VMPower(id, decort.Started))
}

func stopStep(id decort.ID) plan.Step {
	return plan.Do(i18n.M("Shut the VM down"), decort.StopVM(id, false), decort.VMPower(id, decort.Stopped)).With(plan.Downtime)
}

// stopIfRunning decides on the live power state (VM-7), and reports whether it added a stop.
func stopIfRunning(p *plan.Plan, vm decort.VM) (bool, error) {
	if vm.TechStatus == decort.Paused {
		return false, i18n.M("This needs the VM stopped, and it is paused. Resume it first.")
	}
	if vm.TechStatus == decort.Started {
		p.Add(stopStep(vm.ID))
	}
	return vm.TechStatus == decort.Started, nil
}

// whileStopped adds steps that need the VM off. Only a VM that runs is stopped, and that is started again whatever happens.
func whileStopped(p *plan.Plan, vm decort.VM, steps ...plan.Step) error {
	stopped, err := stopIfRunning(p, vm)
	if p.Add(steps...); stopped {
		p.Add(startStep(vm.ID).Run(plan.Always))
	}
	return err
}

var (
	startVM = oneStep("start", "Start", resource.Primary, unlessOff, func(vm decort.VM) plan.Step { return startStep(vm.ID) })
	stopVM  = oneStep("stop", "Stop", resource.Primary, unlessRunning, func(vm decort.VM) plan.Step { return stopStep(vm.ID) })

	// A reboot or a reset ends as it began, so there is nothing to check.
	rebootVM = oneStep("reboot", "Reboot", resource.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Ask the guest to restart"), decort.RebootVM(vm.ID), nil).With(plan.Downtime)
	})
	resetVM = oneStep("reset", "Reset", resource.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Reset the VM at once; unsaved data is lost"), decort.ResetVM(vm.ID), nil).With(plan.Downtime)
	})
	powerOffVM = oneStep("power-off", "Power off", resource.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Cut the VM's power; unsaved data is lost"), decort.StopVM(vm.ID, true), decort.VMPower(vm.ID, decort.Stopped)).With(plan.Downtime)
	})
	powerCycleVM = oneStep("power-cycle", "Power cycle", resource.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Cut the VM's power and start it again; unsaved data is lost"), decort.PowerCycleVM(vm.ID), decort.VMPower(vm.ID, decort.Started)).With(plan.Downtime)
	})
	pauseVM = oneStep("pause", "Pause", resource.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Pause the VM"), decort.PauseVM(vm.ID), decort.VMPower(vm.ID, decort.Paused)).With(plan.Downtime)
	})
	resumeVM = oneStep("resume", "Resume", resource.Primary,
		func(vm decort.VM) i18n.Key {
			return cmp.Or(whenVMBusy(vm), onlyIf(vm.TechStatus == decort.Paused, "It is not paused."))
		},
		func(vm decort.VM) plan.Step {
			return plan.Do(i18n.M("Resume the VM"), decort.ResumeVM(vm.ID), decort.VMPower(vm.ID, decort.Started))
		})
)
