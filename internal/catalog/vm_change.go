package catalog

import (
	"slices"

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

// A vmEdit is a VM as it is to be. Edit, resize and rename each ask for a part of it, and share one planner.
type vmEdit struct {
	to         decort.VM
	bootDiskGB int
	// cold is set if the VM runs and its image cannot be resized meanwhile. restart then asks for a stop.
	cold, restart bool
}

func vmEditAction(slug string, title i18n.Key, place resource.Place, fields func(*resource.Form, decort.VM, *vmEdit)) resource.Operation[decort.VM] {
	return resource.Action[decort.VM, vmEdit]{Slug: slug, Title: title, Place: place, Blocked: whenVMBusy, Plan: planVMEdit,
		Form: func(f *resource.Form, vm decort.VM, in *vmEdit) {
			in.to = vm
			fields(f, vm, in)
		}}
}

var (
	renameVM = vmEditAction("rename", "Rename", resource.InMenu, vmLabelFields)
	resizeVM = vmEditAction("resize", "Resize", resource.InMenu, func(f *resource.Form, vm decort.VM, in *vmEdit) {
		vmSizeFields(f, vm, in)
		if len(vm.PreferredCPUs) > 0 {
			preferredCPUsField(f, &in.to.PreferredCPUs, in.to.CPU)
		}
	})
	editVM = vmEditAction("edit", "Edit", resource.InMenu, func(f *resource.Form, vm decort.VM, in *vmEdit) {
		vmLabelFields(f, vm, in)
		f.Section("Size")
		vmSizeFields(f, vm, in)
		if f.Has(decort.V42) {
			f.Folded("Hardware and auto-start")
			autoStartField(f, &in.to.AutoStart, vm.AutoStart)
			hardwareFields(f, &in.to.VMTuning, in.to.CPU)
		}
	})
)

func vmLabelFields(f *resource.Form, vm decort.VM, in *vmEdit) {
	name := nameField(f, &in.to.Name).Default(vm.Name)
	descriptionField(f, &in.to.Description, vm.Description)
	if in.to.Name != vm.Name {
		mustBeFree(f, name, decort.FindVM(vm.GroupID, in.to.Name), vm.ID)
	}
}

func vmSizeFields(f *resource.Form, vm decort.VM, in *vmEdit) {
	cpuField(f, &in.to.CPU, "cpu").Default(vm.CPU).Hint("Fewer vCPUs need a restart.")
	ramField(f, &in.to.RAM, "ram").Default(vm.RAM).Hint("Such as 512 MB or 4 GB.")
	demands := []demand{{cpuMeasure, in.to.CPU - vm.CPU, "cpu"}, {ramMeasure, in.to.RAM - vm.RAM, "ram"}}
	if disk, ok := vm.BootDisk(); ok {
		f.DiskSize(&in.bootDiskGB, "boot_disk", "Boot disk").Default(disk.SizeGB).Hint("It grows while the VM runs, and never shrinks.").
			Must(func(gb int) bool { return gb >= disk.SizeGB }, "A disk cannot shrink, and this one has %s.", i18n.GB(disk.SizeGB))
		demands = append(demands, demand{diskMaxMeasure, in.bootDiskGB - disk.SizeGB, "boot_disk"})
	}
	if vm.ImageID != 0 && vm.TechStatus != decort.Stopped {
		image, known := resource.Peek(f, (*decort.Client).Image, vm.ImageID)
		if in.cold = known && !image.HotResize; in.cold {
			f.Bool(&in.restart, "restart", "Restart it now if vCPUs or memory change")
		}
	}
	if f.Valid() {
		needQuota(f, vm.Owner, demands...)
	}
}

// planVMEdit keeps the order of VM-13, and stops the VM once for all that needs it (VM-9).
func planVMEdit(p *plan.Plan, vm decort.VM, in vmEdit) error {
	to := in.to
	if vm.HugePages && !to.HugePages && slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.NetType == decort.NetDPDK }) {
		return form.Invalid("huge_pages", needsHugePages) // VM-18
	}
	if disk, ok := vm.BootDisk(); ok && in.bootDiskGB > disk.SizeGB {
		p.Touch(diskKind, disk.ID)
		p.Add(plan.Do(i18n.M("Grow the boot disk"), decort.GrowVMDisk(vm.ID, disk.ID, in.bootDiskGB), decort.VMDiskSized(vm.ID, decort.DiskSize{ID: disk.ID, GB: in.bootDiskGB})).
			Change("Boot disk", i18n.GB(disk.SizeGB), i18n.GB(in.bootDiskGB)))
	}
	if !slices.Equal(to.PreferredCPUs, vm.PreferredCPUs) {
		warnOfIdleCores(p, to.VMTuning, vm.Pinned)
	}
	steps := slices.DeleteFunc([]plan.Step{resizeVMStep(vm, to), updateVMStep(vm, to)}, func(s plan.Step) bool { return len(s.Changes) == 0 })
	resized := to.CPU != vm.CPU || to.RAM != vm.RAM
	if to.CPU < vm.CPU || !to.SameHardware(vm.VMTuning) || resized && in.restart { // VM-8, VM-10
		return whileStopped(p, vm, steps...)
	}
	if p.Add(steps...); resized && in.cold {
		p.Warn("Its image cannot be resized while it runs. The new size takes effect when you next stop and start it.")
	}
	return nil
}

func resizeVMStep(vm, to decort.VM) plan.Step {
	step := plan.Do(i18n.M("Resize the VM"), decort.ResizeVM(vm, to), decort.VMSized(vm.ID, decort.VMSize{CPU: to.CPU, RAM: to.RAM})).
		Change("vCPUs", i18n.Raw(vm.CPU), i18n.Raw(to.CPU))
	if i18n.MB(vm.RAM).Error() == i18n.MB(to.RAM).Error() { // a small change would be lost in rounding
		return step.Change("Memory", i18n.Raw(form.FormatMB(vm.RAM)), i18n.Raw(form.FormatMB(to.RAM)))
	}
	return step.Change("Memory", i18n.MB(vm.RAM), i18n.MB(to.RAM))
}

// updateVMStep is read back, as the names of the tuning are unconfirmed.
func updateVMStep(vm, to decort.VM) plan.Step {
	want := decort.VMSettings{VMLabel: decort.VMLabel{Name: to.Name, Description: to.Description}, VMTuning: to.VMTuning}
	step := plan.Do(i18n.M("Update the VM"), decort.UpdateVM(vm, to), decort.VMSet(vm.ID, want)).Unconfirmed().
		Change("Name", i18n.Raw(vm.Name), i18n.Raw(to.Name)).Change("Description", i18n.Raw(vm.Description), i18n.Raw(to.Description))
	return withTuningChanges(step, vm.VMTuning, to.VMTuning)
}
