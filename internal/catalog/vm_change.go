package catalog

import (
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// The limits of VM-1.
const (
	maxCPU   = 128
	minRAM   = 128
	maxNICs  = 8
	maxDisks = 12
)

func cpuField(f *resource.Form, into *int, name string) form.Number {
	return f.Int(into, name, "vCPUs").Range(1, maxCPU)
}

func ramField(f *resource.Form, into *int, name string) form.Number {
	field := f.Size(into, name, "Memory").Min(minRAM)
	field.Must(func(mb int) bool { return mb%2 == 0 }, "Use an even number of MB.")
	return field
}

type resizeInput struct {
	decort.VMSize
	// cold is set if the VM's image cannot be resized while it runs.
	cold bool
}

var resizeVM = resource.Action[decort.VM, resizeInput]{
	Slug: "resize", Title: "Resize", Blocked: whenVMBusy,
	Form: func(f *resource.Form, vm decort.VM, in *resizeInput) {
		cpuField(f, &in.CPU, "cpu").Default(vm.CPU).Hint("Fewer vCPUs need a restart.")
		ramField(f, &in.RAM, "ram").Default(vm.RAM).Hint("Such as 512 MB or 4 GB.")
		if !f.Valid() {
			return
		}
		needQuota(f, vm.Owner, demand{cpuMeasure, in.CPU - vm.CPU, "cpu"}, demand{ramMeasure, in.RAM - vm.RAM, "ram"})
		if vm.ImageID != 0 {
			image, known := resource.Peek(f, (*decort.Client).Image, vm.ImageID)
			in.cold = known && !image.HotResize
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in resizeInput) error {
		if in.CPU == vm.CPU && in.RAM == vm.RAM {
			return nil
		}
		to := vm
		to.CPU, to.RAM = in.CPU, in.RAM
		resize := plan.Do(i18n.M("Resize the VM"), decort.ResizeVM(vm, to), decort.VMSized(vm.ID, in.VMSize)).
			Change("vCPUs", i18n.Raw(vm.CPU), i18n.Raw(in.CPU)).Change("Memory", i18n.MB(vm.RAM), i18n.MB(in.RAM))
		if in.CPU < vm.CPU { // VM-8
			return whileStopped(p, vm, resize)
		}
		if p.Add(resize); in.cold && vm.TechStatus != decort.Stopped {
			p.Warn("Its image cannot be resized while it runs. The new size takes effect when you next stop and start it.")
		}
		return nil
	},
}

var renameVM = resource.Action[decort.VM, decort.VMLabel]{
	Slug: "rename", Title: "Rename", Blocked: whenVMBusy,
	Form: func(f *resource.Form, vm decort.VM, in *decort.VMLabel) {
		name := nameField(f, &in.Name).Default(vm.Name)
		descriptionField(f, &in.Description, vm.Description)
		mustBeFree(f, name, decort.FindVM(vm.GroupID, in.Name), vm.ID)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in decort.VMLabel) error {
		to := vm
		to.Name, to.Description = in.Name, in.Description
		step := plan.Do(i18n.M("Update the VM"), decort.UpdateVM(vm, to), decort.VMNamed(vm.ID, in)).
			Change("Name", i18n.Raw(vm.Name), i18n.Raw(in.Name)).Change("Description", i18n.Raw(vm.Description), i18n.Raw(in.Description))
		if len(step.Changes) > 0 {
			p.Add(step)
		}
		return nil
	},
}
