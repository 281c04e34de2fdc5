package compute

import (
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// The limits that the platform's own tools put on a VM.
const (
	maxCPU = 128
	minRAM = 128
	// MaxNICs is how many network interfaces a VM can have.
	MaxNICs = 8
)

// LessMemoryHint is for a field that changes the memory of VMs.
const LessMemoryHint i18n.Key = "Such as 512 MB or 4 GB. Less memory needs a restart."

// CPUField asks for a VM's number of vCPUs.
func CPUField(f *resource.Form, into *int, name string) form.Number {
	return f.Int(into, name, "vCPUs").Range(1, maxCPU)
}

// RAMField asks for a VM's memory.
func RAMField(f *resource.Form, into *int, name string) form.Number {
	field := f.Size(into, name, "Memory").Min(minRAM)
	field.Must(func(mb int) bool { return mb%2 == 0 }, "Use an even number of MB.")
	return field
}

// A vmEdit is a VM as it is to be. Edit, resize and rename each ask for a part of it, and share one planner.
type vmEdit struct {
	to         decort.VM
	bootDiskGB int
	// cold is set if the VM runs and cannot be resized meanwhile. restart then asks for a stop.
	cold, restart bool
	// size is what a resize sends, with 0 for what it leaves as it is.
	size decort.VMSize
}

func vmEditAction(
	slug string, title i18n.Key, place display.Place, declare func(*resource.Form, decort.VM, *vmEdit),
) resource.Operation[decort.VM] {
	return resource.Action[decort.VM, vmEdit]{Slug: slug, Title: title, Place: place, Blocked: vmstep.WhenBusy,
		Plan: planVMEdit, Inverse: slug,
		Form: func(f *resource.Form, vm decort.VM, in *vmEdit) {
			in.to = vm
			declare(f, vm, in)
		}}
}

var (
	renameVM = vmEditAction("rename", "Rename", display.InMenu, vmLabelFields)
	resizeVM = vmEditAction("resize", "Resize", display.InMenu, func(f *resource.Form, vm decort.VM, in *vmEdit) {
		vmSizeFields(f, vm, in)
		switch cores := len(vm.PreferredCPUs); {
		case cores == 0:
		case !f.OneOfMany():
			preferredCPUsField(f, &in.to.PreferredCPUs, in.to.CPU)
		case in.size.CPU != 0 && in.to.CPU != cores:
			f.Reject(form.Fault{Field: "cpu",
				Message: i18n.M("It has a preferred core for each vCPU. Resize it on its own page.")})
		}
	})
	resizeInBulk = resource.Bulk[decort.VM]{Slug: "resize", Own: []string{"cpu", "ram", "boot_disk"}}
	editVM       = vmEditAction("edit", "Edit", display.InMenu, func(f *resource.Form, vm decort.VM, in *vmEdit) {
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
	name := fields.Name(f, &in.to.Name).Default(vm.Name)
	fields.Description(f, &in.to.Description, vm.Description)
	if in.to.Name != vm.Name {
		fields.MustBeFree(f, name, decort.FindVM(vm.GroupID, in.to.Name), vm.ID)
	}
}

func vmSizeFields(f *resource.Form, vm decort.VM, in *vmEdit) {
	quota.Prefetch(f, vm.Owner)
	if !f.OneOfMany() {
		offerSizes(f)
	}
	cpu := CPUField(f, &in.to.CPU, "cpu").Default(vm.CPU).Hint("Fewer vCPUs need a restart.")
	ram := RAMField(f, &in.to.RAM, "ram").Default(vm.RAM).Hint(LessMemoryHint)
	demands := []quota.Demand{quota.CPU.Demand(in.to.CPU-vm.CPU, "cpu"), quota.RAM.Demand(in.to.RAM-vm.RAM, "ram")}
	if disk, ok := vm.BootDisk(); ok || f.Describing() || f.OneOfMany() {
		f.DiskSize(&in.bootDiskGB, "boot_disk", "Boot disk").Default(disk.SizeGB).OneWay().
			Hint("It grows while the VM runs, and never shrinks.").
			Must(func(gb int) bool { return gb >= disk.SizeGB }, "A disk cannot shrink, and this one has %s.",
				i18n.GB(disk.SizeGB)).
			Must(func(gb int) bool { return ok || gb == 0 }, "It has no boot disk.")
		demands = append(demands, quota.DiskMax.Demand(in.bootDiskGB-disk.SizeGB, "boot_disk"))
	}
	in.cold = vm.TechStatus != decort.Stopped && lacksHotResize(f, vm)
	if f.OneOfMany() {
		f.Bool(&in.restart, "restart", "Restart those that cannot be resized while they run").
			Hint("Fewer vCPUs or less memory stop a VM in any case.")
		in.restart = in.restart && in.cold
	} else if in.cold {
		f.Bool(&in.restart, "restart", "Restart it now if vCPUs or memory change")
	}
	// A cold VM may have another size saved for its next start, which asking for its present one takes back.
	if in.to.CPU != vm.CPU || in.cold && cpu.Field.Asked() {
		in.size.CPU = in.to.CPU
	}
	if in.to.RAM != vm.RAM || in.cold && ram.Field.Asked() {
		in.size.RAM = in.to.RAM
	}
	if f.Valid() {
		quota.Need(f, vm.Owner, demands...)
	}
}

// lacksHotResize is true of a VM with no image too, since it is the image that allows a resize while it runs.
func lacksHotResize(f *resource.Form, vm decort.VM) bool {
	if vm.ImageID == 0 {
		return true
	}
	image, known := resource.LoadIfAllowed(f, (*decort.Client).Image, vm.ImageID)
	return known && !image.HotResize
}

// planVMEdit resizes before it updates the settings, and stops the VM once for all that needs it.
func planVMEdit(p *plan.Plan, vm decort.VM, in vmEdit) error {
	to := in.to
	if to.HugePages != vm.HugePages {
		for _, nic := range vm.NICs {
			if reason := whenHugePagesMissing(nic.NetType, to.HugePages); reason != "" {
				return form.Invalid("huge_pages", reason)
			}
		}
	}
	if disk, ok := vm.BootDisk(); ok && in.bootDiskGB > disk.SizeGB {
		p.Touch(kinds.Disk, disk.ID)
		p.Add(plan.Do(i18n.M("Grow the boot disk"), decort.GrowVMDisk(vm.ID, disk.ID, in.bootDiskGB),
			decort.VMDiskSized(vm.ID, decort.DiskSize{ID: disk.ID, GB: in.bootDiskGB})).
			Change("Boot disk", i18n.GB(disk.SizeGB), i18n.GB(in.bootDiskGB)).Warn(storage.GrowInGuest))
	}
	if !slices.Equal(to.PreferredCPUs, vm.PreferredCPUs) {
		warnOfIdleCores(p, to.VMTuning, vm.Pinned)
	}
	steps := slices.DeleteFunc([]plan.Step{resizeVMStep(vm, to, in.size), updateVMStep(vm, to)},
		func(s plan.Step) bool {
			return len(s.Changes) == 0
		})
	resized := to.CPU != vm.CPU || to.RAM != vm.RAM
	shrunk := to.CPU < vm.CPU || to.RAM < vm.RAM
	if shrunk || !to.SameHardware(vm.VMTuning) || resized && in.restart {
		return vmstep.WhileStopped(p, vm, steps...)
	}
	p.Add(steps...)
	if resized && in.cold {
		p.Warn("It cannot be resized while it runs. The new size takes effect when you next stop and start it.")
	}
	return nil
}

func resizeVMStep(vm, to decort.VM, size decort.VMSize) plan.Step {
	step := plan.Do(i18n.M("Resize the VM"), decort.ResizeVM(vm, to, size), decort.VMSized(vm.ID, size))
	step.TakeBack = &plan.TakeBack{Action: "resize",
		Input: url.Values{"cpu": {strconv.Itoa(vm.CPU)}, "ram": {form.FormatMB(vm.RAM)}}}
	if size.CPU == vm.CPU {
		step = step.Set("vCPUs", i18n.Raw(vm.CPU))
	}
	step = step.Change("vCPUs", i18n.Raw(vm.CPU), i18n.Raw(to.CPU))
	switch {
	case size.RAM == vm.RAM:
		return step.Set("Memory", i18n.MB(vm.RAM))
	case i18n.MB(vm.RAM).Error() == i18n.MB(to.RAM).Error(): // a small change would be lost in rounding
		return step.Change("Memory", i18n.Raw(form.FormatMB(vm.RAM)), i18n.Raw(form.FormatMB(to.RAM)))
	}
	return step.Change("Memory", i18n.MB(vm.RAM), i18n.MB(to.RAM))
}

// updateVMStep is read back, as the names of the tuning are unconfirmed.
func updateVMStep(vm, to decort.VM) plan.Step {
	want := decort.VMSettings{VMLabel: decort.VMLabel{Name: to.Name, Description: to.Description},
		VMTuning: to.VMTuning}
	step := plan.Do(i18n.M("Update the VM"), decort.UpdateVM(vm, to), decort.VMSet(vm.ID, want)).WithReadBack().
		Change("Name", i18n.Raw(vm.Name), i18n.Raw(to.Name)).
		Change("Description", i18n.Raw(vm.Description), i18n.Raw(to.Description))
	return withTuningChanges(step, vm.VMTuning, to.VMTuning)
}
