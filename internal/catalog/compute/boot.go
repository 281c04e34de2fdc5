package compute

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var vmBootTab = resource.Tab[decort.VM]{Slug: "boot", Title: "Boot and CD", Panels: []resource.Panel[decort.VM]{
	{Title: "Installed system", Actions: []string{"make-template", "redeploy"}, Load: loadVMSystem},
	{Title: "CD drive", Actions: []string{"insert-cd", "eject-cd", "start-from-cd"}, Load: loadVMDrive},
	{Title: "Boot order", Actions: []string{"boot-order"},
		Load: func(_ context.Context, _ *decort.Client, vm decort.VM) (display.Content, error) {
			return display.Content{Note: bootOrderText(vm.BootOrder)}, nil
		}},
}}

func loadVMSystem(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	boot, ok := vm.BootDisk()
	if !ok {
		return display.Content{Note: i18n.M("It has no boot disk.")}, nil
	}
	return display.Content{Facts: []display.Fact{
		display.Is("Boot disk", display.Join(display.Link(kinds.Disk, boot.ID, boot.Name), display.GB(boot.SizeGB))),
		display.Is("Clone of", kinds.NamedLink(ctx, c, kinds.VM, (*decort.Client).VM, vm.OriginalID)),
	}}, nil
}

const emptyDrive i18n.Key = "The drive is empty."

func loadVMDrive(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	switch {
	case vm.CDImageID == nil:
		return display.Content{Note: i18n.M("This platform does not tell what is in the drive.")}, nil
	case !hasCD(vm):
		return display.Content{Note: i18n.M(emptyDrive)}, nil
	}
	return display.Content{Facts: []display.Fact{
		display.Is("Image", kinds.NamedLink(ctx, c, kinds.Image, (*decort.Client).Image, *vm.CDImageID)),
	}}, nil
}

// hasCD is false too where the platform does not tell.
func hasCD(vm decort.VM) bool { return vm.CDImageID != nil && *vm.CDImageID > 0 }

// driveStep is read back where the platform tells what is in the drive. It is to hold image afterwards, or 0.
func driveStep(vm decort.VM, title i18n.Message, call decort.Call, image decort.ID) plan.Step {
	if vm.CDImageID == nil {
		return plan.Do(title, call, nil)
	}
	return plan.Do(title, call, decort.VMHasCD(vm.ID, image)).WithReadBack()
}

func ejectStep(vm decort.VM) plan.Step {
	return driveStep(vm, i18n.M("Eject the CD"), decort.EjectCD(vm.ID), 0)
}

func cdField(f *resource.Form, into *decort.Image, vm decort.VM) {
	scope := kinds.ImagesFor(vm.AccountID).Unless(func(i decort.Image) i18n.Key {
		return state.OnlyIf(i.Status == decort.Created && i.IsCD(), "It is not a CD image.")
	})
	resource.Pick(f, into, "image", "CD image", kinds.ImageSource, scope).Suggested()
}

type insertCDInput struct {
	image decort.Image
	eject bool
}

// insertCD ejects first, as the drive takes one CD at a time.
var insertCD = resource.Action[decort.VM, insertCDInput]{
	Slug: "insert-cd", Title: "Insert CD", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, in *insertCDInput) {
		cdField(f, &in.image, vm)
		if vm.CDImageID == nil {
			f.Bool(&in.eject, "eject", "There is a CD in the drive: eject it first")
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in insertCDInput) error {
		if hasCD(vm) && *vm.CDImageID == in.image.ID {
			return nil
		}
		if hasCD(vm) || in.eject {
			p.Add(ejectStep(vm))
		}
		p.Add(driveStep(vm, i18n.M("Insert the CD %s", in.image.Name),
			decort.InsertCD(vm.ID, in.image.ID), in.image.ID))
		return nil
	},
}

var ejectCD = actions.OneStep("eject-cd", "Eject CD", display.InPanel,
	func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(vm.CDImageID == nil || hasCD(vm), emptyDrive))
	}, ejectStep)

var startFromCD = resource.Action[decort.VM, decort.Image]{
	Slug: "start-from-cd", Title: "Start from a CD", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, image *decort.Image) { cdField(f, image, vm) },
	Plan: func(p *plan.Plan, vm decort.VM, image decort.Image) error {
		stopped, err := vmstep.StopIfRunning(p, vm)
		p.Add(plan.Do(i18n.M("Start the VM from %s", image.Name), decort.StartVMFromCD(vm.ID, image.ID),
			decort.VMPower(vm.ID, decort.Started)))
		if stopped {
			p.Add(vmstep.Start(vm.ID).Run(plan.OnFailure))
		}
		return err
	},
}

var bootDevices = []form.Choice[decort.BootDevice]{
	form.Named(decort.BootFromDisk, "Disk"), form.Named(decort.BootFromCD, "CD drive"),
	form.Named(decort.BootFromNetwork, "Network")}

func bootOrderText(order []decort.BootDevice) (text i18n.Message) {
	for _, device := range order {
		word := i18n.Raw(device)
		if i := slices.IndexFunc(bootDevices, func(c form.Choice[decort.BootDevice]) bool {
			return c.Value == device
		}); i >= 0 {
			word = bootDevices[i].Label
		}
		if !text.IsZero() {
			word = i18n.M("%s → %s", text, word)
		}
		text = word
	}
	return text
}

var setBootOrder = resource.Action[decort.VM, []decort.BootDevice]{
	Slug: "boot-order", Title: "Change boot order", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, order *[]decort.BootDevice) {
		names, labels := []string{"first", "second", "third"}, []i18n.Key{"Try first", "Try second", "Try third"}
		for i, name := range names {
			var device decort.BootDevice
			field := form.OneOf(f.Form, &device, name, labels[i], bootDevices...).
				Must(func(d decort.BootDevice) bool { return !slices.Contains(*order, d) },
					"This is earlier in the order already.")
			if i > 0 {
				field.Optional()
			}
			if i < len(vm.BootOrder) {
				field.Default(vm.BootOrder[i])
			}
			if device != "" {
				*order = append(*order, device)
			}
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, order []decort.BootDevice) error {
		if !slices.Equal(order, vm.BootOrder) {
			p.Add(plan.Do(i18n.M("Set the boot order for the next start"), decort.SetBootOrder(vm.ID, order),
				decort.VMBootsFrom(vm.ID, order)).
				Change("Boot order", bootOrderText(vm.BootOrder), bootOrderText(order)))
		}
		return nil
	},
}
