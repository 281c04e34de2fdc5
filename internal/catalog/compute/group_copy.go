package compute

import (
	"maps"
	"slices"

	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/plan"
)

// A VMCopy is a VM of a group's copy: set up as the original is, with none of its data.
type VMCopy struct {
	Original decort.VM
	Group    decort.Group
	// Image is zero if the original has none.
	Image  decort.Image
	Policy decort.StoragePolicy
	NICs   []network.NICInput
	Disks  []decort.Object
	Guest  Guest
	// SamePlace is set if the original's pool can be used.
	SamePlace, Start bool
}

func (c VMCopy) input() createVMInput {
	was := c.Original
	boot, boots := was.BootDisk()
	in := createVMInput{group: c.Group, image: c.Image, policy: c.Policy, network: noNetwork, nics: c.NICs}
	in.NewVM = decort.NewVM{Name: was.Name, Description: was.Description, CPU: was.CPU, RAM: was.RAM, Driver: was.Driver,
		Diskless: !boots, Blank: boots && was.ImageID <= 0}
	if boots {
		in.BootDiskGB = max(boot.SizeGB, c.Image.SizeGB)
	} else {
		in.image = decort.Image{}
	}
	if c.SamePlace {
		in.SepID, in.Pool = boot.SepID, boot.Pool
	}
	if len(c.NICs) > 0 {
		in.network = chosenNetworks
	}
	if in.fromImage() {
		in.guest = c.Guest.For(c.Image)
	}
	if in.Tunable() {
		in.Tuning = decort.VMTuning{CPUPin: was.CPUPin, HugePages: was.HugePages, Chipset: was.Chipset, NUMA: was.NUMA}
	}
	for _, key := range slices.Sorted(maps.Keys(was.Tags)) {
		in.tags = append(in.tags, decort.Tag{Key: key, Value: was.Tags[key]})
	}
	return in
}

// Demands leaves out its addresses and its data disks.
func (c VMCopy) Demands() []quota.Demand {
	in := c.input()
	return []quota.Demand{quota.CPU.Demand(in.CPU, ""), quota.RAM.Demand(in.RAM, ""),
		quota.DiskMax.Demand(in.BootDiskGB, "")}
}

// Plan starts the VM last, as its rules decide where it runs.
func (c VMCopy) Plan(p *plan.Plan) error {
	vm := decort.Object{ID: p.NextID(), Name: c.Original.Name}
	if offered := c.Image.Drivers; len(offered) > 0 && !slices.Contains(offered, c.Original.Driver) {
		return form.Invalid("image_"+c.Original.ImageID.String(), "The image %s cannot boot a VM of this type.",
			c.Image.Name)
	}
	err := planCreateVM(p, c.input())
	for _, disk := range c.Disks {
		p.Add(relation.AttachDiskStep(vm, disk))
	}
	if label := c.Original.AffinityLabel; label != "" {
		p.Add(affinityLabelStep(vm.ID, "", label))
	}
	for _, rule := range c.Original.Rules() {
		p.Add(addRuleStep(vm.ID, rule))
	}
	if c.Start {
		p.Add(vmstep.Start(vm.ID))
	}
	return err
}
