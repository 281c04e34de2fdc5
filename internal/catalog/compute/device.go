package compute

import (
	"cmp"
	"context"
	"net/url"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A device comes and goes only while its VM is stopped.

const attachedAlready i18n.Key = "This VM has it already."

var vmDeviceTabs = []resource.Tab[decort.VM]{{Slug: "devices", Title: "Devices", Panels: []resource.Panel[decort.VM]{
	{Title: "PCI devices", Actions: []string{attachDevice.Slug}, Load: loadVMDevices},
	{Title: "Virtual GPUs", Actions: []string{attachVGPU.Slug}, Load: loadVMVGPUs},
}}}

func loadVMDevices(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	devices, err := c.VMDevices(ctx, vm.ID)
	table := display.NewTable("It has no PCI device.", "Name", "State", "PCI address", "Description", "ID")
	for _, d := range devices {
		table.Add(display.Link(kinds.PCIDevice, d.ID, d.Name), state.Badge(d.Status), display.Mono(d.HWPath),
			display.Text(d.Description), display.Mono(d.Key())).
			Offer(url.Values{"device": {d.Key()}}, detachDevice.Slug)
	}
	return display.Content{Table: table}, err
}

func loadVMVGPUs(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	gpus, err := c.VMVGPUs(ctx, vm)
	table := display.NewTable("It has no vGPU.", "ID", "Type", "Mode", "Memory")
	for _, gpu := range gpus {
		var memory display.Value
		if gpu.RAM > 0 {
			memory = display.MB(gpu.RAM)
		}
		table.Add(display.Link(kinds.VGPU, gpu.ID, gpu.Key()), display.Text(gpu.Type), display.Text(gpu.Mode), memory).
			Offer(url.Values{"vgpu": {gpu.Key()}}, detachVGPU.Slug)
	}
	return display.Content{Table: table}, err
}

func deviceField(f *resource.Form, into *decort.PCIDevice, devices []decort.PCIDevice) *form.Input[decort.PCIDevice] {
	choices := make([]form.Choice[decort.PCIDevice], len(devices))
	for i, d := range devices {
		choices[i] = form.Choice[decort.PCIDevice]{Value: d, Key: d.Key(), Label: i18n.M("%s (%s)", d.Name, d.HWPath)}
	}
	return form.OneOf(f.Form, into, "device", "PCI device", choices...)
}

func freeDevices(c *decort.Client, ctx context.Context, vm decort.VM) ([]decort.PCIDevice, error) {
	return decort.All(ctx, c, (*decort.Client).PCIDevices, decort.Query{GroupID: vm.GroupID},
		func(d decort.PCIDevice) bool {
			return state.Usable(d) && d.VMID == 0 && d.GroupID == vm.GroupID &&
				(d.StackID == vm.StackID || vm.StackID == 0)
		})
}

var attachDevice = resource.Action[decort.VM, decort.PCIDevice]{
	Slug: "attach-device", Title: "Attach PCI device", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, device *decort.PCIDevice) {
		if f.Admin() {
			free := resource.Load(f, freeDevices, vm)
			field := deviceField(f, device, free).Hint("These are the free devices of its resource group on its node.")
			if len(free) == 0 {
				field.Hint("Its resource group has no free device on its node.")
			}
			return
		}
		device.ID = typedID(f, "device", "Device ID")
		device.Name = "#" + device.Key()
		if f.Valid() && decort.HasID(resource.Load(f, (*decort.Client).VMDevices, vm.ID), device.ID) {
			f.Reject(form.Fault{Field: "device", Message: i18n.M(attachedAlready)})
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, device decort.PCIDevice) error {
		return vmstep.WhileStopped(p, vm, plan.Do(i18n.M("Attach the PCI device %s", device.Name),
			decort.AttachDevice(vm.ID, device.ID), decort.VMHasDevice(vm.ID, device.ID)))
	},
}

// DetachDeviceStep takes a PCI device from a VM.
func DetachDeviceStep(vm decort.ID, device decort.PCIDevice) plan.Step {
	return plan.Do(i18n.M("Detach the PCI device %s", device.Name), decort.DetachDevice(vm, device.ID),
		decort.VMLacksDevice(vm, device.ID)).With(plan.Removal)
}

var detachDevice = resource.Action[decort.VM, decort.PCIDevice]{
	Slug: "detach-device", Title: "Detach", Place: display.InPanel, Danger: true, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, device *decort.PCIDevice) {
		deviceField(f, device, resource.Load(f, (*decort.Client).VMDevices, vm.ID))
	},
	Plan: func(p *plan.Plan, vm decort.VM, device decort.PCIDevice) error {
		return vmstep.WhileStopped(p, vm, DetachDeviceStep(vm.ID, device))
	},
}

func vgpuField(f *resource.Form, into *decort.ID, gpus []decort.VGPU) *form.Input[decort.ID] {
	choices := make([]form.Choice[decort.ID], len(gpus))
	for i, gpu := range gpus {
		choices[i] = form.Choice[decort.ID]{Value: gpu.ID, Key: gpu.Key(), Label: i18n.Raw("#" + gpu.Key())}
		if gpu.RAM > 0 {
			choices[i].Label = i18n.M("%s (%s)", gpu.Type+" #"+gpu.Key(), i18n.MB(gpu.RAM))
		}
	}
	return form.OneOf(f.Form, into, "vgpu", "Virtual GPU", choices...)
}

func freeVGPUs(c *decort.Client, ctx context.Context, group decort.ID) ([]decort.VGPU, error) {
	return decort.All(ctx, c, (*decort.Client).VGPUs, decort.Query{GroupID: group}, func(gpu decort.VGPU) bool {
		return gpu.Status == decort.Allocated && gpu.VMID == 0 && gpu.GroupID == group
	})
}

var attachVGPU = resource.Action[decort.VM, decort.ID]{
	Slug: "attach-vgpu", Title: "Attach vGPU", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, gpu *decort.ID) {
		if f.Admin() {
			free := resource.Load(f, freeVGPUs, vm.GroupID)
			field := vgpuField(f, gpu, free).Hint("These are the free vGPUs of its resource group.")
			if len(free) == 0 {
				field.Hint("Its resource group has no free vGPU.")
			}
		} else {
			*gpu = typedID(f, "vgpu", "vGPU ID")
			if f.Valid() && vm.HasVGPU(*gpu) {
				f.Reject(form.Fault{Field: "vgpu", Message: i18n.M(attachedAlready)})
			}
		}
		quota.Need(f, vm.Owner, quota.GPUs.Demand(1, ""))
	},
	Plan: func(p *plan.Plan, vm decort.VM, gpu decort.ID) error {
		return vmstep.WhileStopped(p, vm, plan.Do(i18n.M("Attach the vGPU %s", "#"+gpu.String()),
			decort.AttachVGPU(vm.ID, gpu), decort.VMHasVGPU(vm.ID, gpu)))
	},
}

// detachVGPU takes only one of the VM's own vGPUs, so the platform's "detach all" cannot be reached.
var detachVGPU = resource.Action[decort.VM, decort.ID]{
	Slug: "detach-vgpu", Title: "Detach", Place: display.InPanel, Danger: true,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.VGPUs) > 0, "It has no vGPU."))
	},
	Form: func(f *resource.Form, vm decort.VM, gpu *decort.ID) {
		vgpuField(f, gpu, resource.Load(f, (*decort.Client).VMVGPUs, vm))
	},
	Plan: func(p *plan.Plan, vm decort.VM, gpu decort.ID) error {
		return vmstep.WhileStopped(p, vm, DetachVGPUStep(vm.ID, gpu))
	},
}

// DetachVGPUStep takes a vGPU from a VM.
func DetachVGPUStep(vm, gpu decort.ID) plan.Step {
	return plan.Do(i18n.M("Detach the vGPU %s", "#"+gpu.String()), decort.DetachVGPU(vm, gpu),
		decort.VMLacksVGPU(vm, gpu)).With(plan.Removal)
}
