package storage

import (
	"maps"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file makes images from what the platform stores already.

type copyImageInput struct {
	decort.NewImage
	public bool
	vm     decort.VM
	disk   decort.Disk
}

// declare keeps the image with the owner of its source unless told otherwise, as it has that customer's data.
func (in *copyImageInput) declare(f *resource.Form, owner decort.Owner) {
	name := fields.Name(f, &in.Name)
	f.Bool(&in.public, "public", "Everyone may use it, and not only the account that it comes from")
	if !in.public {
		in.AccountID = owner.AccountID
	}
	fields.MustBeFree(f, name, decort.FindImage(in.AccountID, in.Name), 0)
	WarnOfImagesNamed(f, name, in.AccountID, 0)
	guestSystemFields(f, &in.NewImage)
	f.Folded("More options")
	guestLoginFields(f, &in.NewImage)
	fields.OptionalPool(f, &in.SEPID, &in.Pool)
}

// plan reads the owner back: were its unconfirmed parameter ignored, the image would be public.
func (in copyImageInput) plan(p *plan.Plan, owner decort.Owner, call decort.Call) {
	availableTo := i18n.Raw(owner.AccountName)
	if in.public {
		availableTo = i18n.M("Everyone")
		p.Warn("Every account will be able to read what is on the disk, with any keys and passwords.")
	}
	ended := decort.ImageStatus(p.NextID(), append(decort.Removed(false), decort.Created)...)
	id := p.Create(kinds.Image, decort.FindImage(in.AccountID, in.Name),
		plan.Do(i18n.M("Make the image %s", in.Name), call, ended).Set("Available to", availableTo).
			Set("Operating system", kinds.ImageTypes[in.Type].Text).Set("Firmware", i18n.Raw(strings.ToUpper(in.BootType))))
	p.Add(plan.Verify(i18n.M("Check that the image is usable"), decort.ImageStatus(id, decort.Created)),
		plan.Verify(i18n.M("Check who may use the image"), decort.ImageOwnedBy(id, in.AccountID)))
}

var imageFromBlankVM = resource.Action[resource.New, copyImageInput]{
	Slug: "from-vm", Title: "Make image from a blank VM", Modes: resource.AdminOnly, Since: decort.V42,
	Form: func(f *resource.Form, _ resource.New, in *copyImageInput) {
		resource.Pick(f, &in.vm, "vm", "Virtual machine", kinds.VMSource,
			resource.Scope[decort.VM]{Keep: func(vm decort.VM) bool { return state.Usable(vm) && vm.ImageID <= 0 }}).
			Hint("One that began with an empty disk. For any other, make a template on the VM's own page.")
		in.declare(f, in.vm.Owner)
	},
	Plan: func(p *plan.Plan, _ resource.New, in copyImageInput) error {
		if reason := vmstep.UnlessBootable(in.vm); reason != "" {
			return form.Invalid("vm", reason)
		}
		p.Touch(kinds.VM, in.vm.ID)
		stopped, err := vmstep.StopIfRunning(p, in.vm)
		in.plan(p, in.vm.Owner, decort.ImageFromBlankVM(in.vm.ID, in.NewImage))
		if stopped {
			p.Add(vmstep.Start(in.vm.ID).Run(plan.Always))
		}
		return err
	},
}

var imageFromDisk = resource.Action[resource.New, copyImageInput]{
	Slug: "from-disk", Title: "Make image from a disk", Modes: resource.AdminOnly, Since: decort.V42,
	Form: func(f *resource.Form, _ resource.New, in *copyImageInput) {
		resource.Pick(f, &in.disk, "disk", "Disk", kinds.DiskSource,
			resource.Scope[decort.Disk]{Keep: state.Usable[decort.Disk]})
		for _, id := range slices.Sorted(maps.Keys(in.disk.VMs)) {
			if vm, ok := resource.LoadIfAllowed(f, (*decort.Client).VM, id); ok && vm.TechStatus != decort.Stopped {
				f.Reject(form.Fault{Field: "disk",
					Message: i18n.M("%s may be writing to it. Stop the VM first.", vm.Name)})
			}
		}
		in.declare(f, in.disk.Owner)
		imageDriverFields(f, &in.NewImage)
	},
	Plan: func(p *plan.Plan, _ resource.New, in copyImageInput) error {
		p.Touch(kinds.Disk, in.disk.ID)
		in.plan(p, in.disk.Owner, decort.ImageFromDisk(in.disk.ID, in.NewImage))
		return nil
	},
}
