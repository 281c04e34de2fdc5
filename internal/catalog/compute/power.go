package compute

import (
	"cmp"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// The functions below say which power state allows an action. A paused VM is not a stopped one.

func unlessRunning(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(vm.TechStatus != decort.Paused, vmstep.ResumeFirst),
		state.OnlyIf(vm.TechStatus == decort.Started, "It is not running."))
}

func unlessOff(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(vm.TechStatus != decort.Paused, vmstep.ResumeFirst),
		state.OnlyIf(vm.TechStatus != decort.Started, "It is running already."))
}

var (
	startVM = actions.OneStep("start", "Start", display.Primary, unlessOff, func(vm decort.VM) plan.Step {
		return vmstep.Start(vm.ID)
	}).RevertedBy("stop")
	stopVM = actions.OneStep("stop", "Stop", display.Beside, unlessRunning, func(vm decort.VM) plan.Step {
		return vmstep.Stop(vm.ID)
	}).RevertedBy("start")

	// A reboot or a reset ends as it began, so there is nothing to check.
	rebootVM = actions.OneStep("reboot", "Reboot", display.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Ask the guest to restart"), decort.RebootVM(vm.ID), nil).With(plan.Downtime)
	})
	resetVM = actions.OneStep("reset", "Reset", display.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Reset the VM at once; unsaved data is lost"), decort.ResetVM(vm.ID), nil).
			With(plan.Downtime)
	})
	powerOffVM = actions.OneStep("power-off", "Power off", display.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Cut the VM's power; unsaved data is lost"), decort.StopVM(vm.ID, true),
			decort.VMPower(vm.ID, decort.Stopped)).With(plan.Downtime)
	}).RevertedBy("start")
	powerCycleVM = actions.OneStep("power-cycle", "Power cycle", display.InMenu, unlessRunning,
		func(vm decort.VM) plan.Step {
			return plan.Do(i18n.M("Cut the VM's power and start it again; unsaved data is lost"),
				decort.PowerCycleVM(vm.ID), decort.VMPower(vm.ID, decort.Started)).With(plan.Downtime)
		})
	pauseVM = actions.OneStep("pause", "Pause", display.InMenu, unlessRunning, func(vm decort.VM) plan.Step {
		return plan.Do(i18n.M("Pause the VM"), decort.PauseVM(vm.ID), decort.VMPower(vm.ID, decort.Paused)).
			With(plan.Downtime)
	}).RevertedBy("resume")
	resumeVM = actions.OneStep("resume", "Resume", display.Primary,
		func(vm decort.VM) i18n.Key {
			return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(vm.TechStatus == decort.Paused, "It is not paused."))
		},
		func(vm decort.VM) plan.Step {
			return plan.Do(i18n.M("Resume the VM"), decort.ResumeVM(vm.ID), decort.VMPower(vm.ID, decort.Started))
		}).RevertedBy("pause")
)
