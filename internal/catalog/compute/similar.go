package compute

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

// networkFieldOf names the field of nicFields that has the network of each type.
var networkFieldOf = map[decort.NetType]string{decort.NetVins: "vins", decort.NetExtnet: "extnet",
	decort.NetVFNIC: "vf_pool", decort.NetDPDK: "dpdk"}

// similarVM fills in createVMForm.
func similarVM(ctx context.Context, c *decort.Client, vm decort.VM) resource.Prefill {
	p := resource.Prefill{GroupID: vm.GroupID, Input: url.Values{
		"description": {vm.Description}, "cpu": {strconv.Itoa(vm.CPU)}, "ram": {form.FormatMB(vm.RAM)},
		"driver": {vm.Driver}, "numa": {vm.NUMA}, "chipset": {vm.Chipset},
		"cpu_pin": {strconv.FormatBool(vm.CPUPin)}, "huge_pages": {strconv.FormatBool(vm.HugePages)}}}
	fillBootDisk(ctx, c, p.Input, vm)
	fillNetworks(p.Input, vm)

	p.LeaveOut(true, "the data on its disks")
	p.LeaveOut(true, "SSH keys and cloud-init")
	p.LeaveOut(len(vm.DataDisks()) > 0, "data disks")
	p.LeaveOut(len(vm.NICs) > 0, "addresses and port forwards")
	p.LeaveOut(slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.FloatingIPID != 0 }), "floating IPs")
	p.LeaveOut(len(vm.VGPUs) > 0, "virtual GPUs")
	p.LeaveOut(vm.AffinityLabel != "" || len(vm.Rules()) > 0, "affinity")
	p.LeaveOut(vm.Pinned || len(vm.PreferredCPUs) > 0, "its place on a node")
	tuned := vm.CPUPin || vm.HugePages || vm.Chipset == "Q35" || vm.NUMA != "" && vm.NUMA != "none"
	p.LeaveOut(tuned && !decort.NewVM{Driver: vm.Driver, Blank: p.Input.Has("blank")}.Tunable(), "hardware settings")
	p.LeaveOut(vm.AutoStart, "auto-start")
	p.LeaveOut(len(vm.CustomFields) > 0, "custom fields")
	p.LeaveOut(c.Version() >= decort.V46, "the storage policy")
	for _, key := range sortedKeys(vm.Tags) {
		if canBeTyped(key, vm.Tags[key]) {
			p.Input.Add("tags", key+"="+vm.Tags[key])
		} else {
			p.LeaveOut(true, "the tag %s", key)
		}
	}
	return p
}

func fillBootDisk(ctx context.Context, c *decort.Client, input url.Values, vm decort.VM) {
	disk, has := vm.BootDisk()
	if !has {
		input.Set("diskless", "true")
		return
	}
	input.Set("boot_disk", form.FormatGB(disk.SizeGB))
	var image decort.Image
	if vm.ImageID > 0 {
		input.Set("image", vm.ImageID.String())
		image, _ = c.Image(ctx, vm.ImageID) // its field tells why it cannot be read
	} else {
		input.Set("blank", "true")
	}
	if disk.SepID != image.SEPID || disk.Pool != image.Pool { // else it goes there by itself
		resource.SetNumber(input, "sep", disk.SepID)
		input.Set("pool", disk.Pool)
	}
}

func fillNetworks(input url.Values, vm decort.VM) {
	input.Set("network", noNetwork)
	for i, nic := range vm.NICs {
		input.Set("network", chosenNetworks)
		input.Add("nics", strconv.Itoa(i))
		row := "nics." + strconv.Itoa(i) + "."
		input.Set(row+"type", string(nic.NetType))
		resource.SetNumber(input, row+networkFieldOf[nic.NetType], nic.NetID)
		resource.SetNumber(input, row+"mtu", nic.MTU)
	}
}
