package compute

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type copyVMInput struct {
	name, snapshot string
	stop           bool
}

func stopToCopyField(f *resource.Form, in *copyVMInput) {
	f.Bool(&in.stop, "stop", "If it runs, shut it down while it is copied").Default(in.snapshot == "")
}

// planCopy adds the step that makes something from a VM, inside a stop if that is wanted.
func planCopy(
	p *plan.Plan, vm decort.VM, in copyVMInput, kind string, lookup decort.Lookup, step plan.Step,
) (err error) {
	var stopped bool
	if in.stop {
		stopped, err = vmstep.StopIfRunning(p, vm)
	} else if in.snapshot == "" && vm.TechStatus != decort.Stopped {
		p.Warn("A copy of a VM that is not stopped lacks what it has not yet written to disk, and the platform may refuse to make one.")
	}
	p.Create(kind, lookup, step)
	if stopped {
		p.Add(vmstep.Start(vm.ID).Run(plan.Always))
	}
	return err
}

var cloneVM = resource.Action[decort.VM, copyVMInput]{
	Slug: "clone", Title: "Clone", Blocked: unlessHasDisks,
	Form: func(f *resource.Form, vm decort.VM, in *copyVMInput) {
		name := fields.Name(f, &in.name).Hint("The clone is made in %s.", vm.GroupName)
		fields.MustBeFree(f, name, decort.FindVM(vm.GroupID, in.name), 0)
		copied := vm
		if len(vm.Snapshots) > 0 && vmstep.SnapshotField(f, &in.snapshot, vm.Snapshots).Optional().
			Hint("Empty means the VM as it is now.").OK() {
			copied.Disks, _ = disksIn(vm, in.snapshot)
		}
		stopToCopyField(f, in)
		quota.Need(f, vm.Owner, vmDemands(copied, "")...)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in copyVMInput) error {
		step := plan.Do(i18n.M("Clone the VM as %s", in.name), decort.CloneVM(vm.ID, in.name, in.snapshot),
			decort.VMStatus(p.NextID(), decort.InService...))
		return planCopy(p, vm, in, kinds.VM, decort.FindVM(vm.GroupID, in.name),
			step.Set("Snapshot", i18n.Raw(in.snapshot)))
	},
}

var makeTemplate = resource.Action[decort.VM, copyVMInput]{
	Slug: "make-template", Title: "Make a template", Place: display.InPanel, Blocked: vmstep.UnlessBootable,
	Form: func(f *resource.Form, vm decort.VM, in *copyVMInput) {
		name := fields.Name(f, &in.name).
			Hint("The boot disk becomes an image of the account, with any keys and passwords that are on it.")
		fields.MustBeFree(f, name, decort.FindImage(vm.AccountID, in.name), 0)
		storage.WarnOfImagesNamed(f, name, vm.AccountID, 0)
		stopToCopyField(f, in)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in copyVMInput) error {
		step := plan.Do(i18n.M("Make the image %s from the boot disk", in.name), decort.MakeTemplate(vm.ID, in.name),
			decort.ImageStatus(p.NextID(), decort.Created))
		return planCopy(p, vm, in, kinds.Image, decort.FindImage(vm.AccountID, in.name), step)
	},
}

// imagesToBoot are those from which a VM's boot disk can be made.
func imagesToBoot(vm decort.VM) resource.Scope[decort.Image] {
	return kinds.BootImagesFor(vm.AccountID).Unless(func(i decort.Image) i18n.Key {
		return state.OnlyIf(len(i.Drivers) == 0 || slices.Contains(i.Drivers, vm.Driver), otherDriver)
	})
}

const otherDriver i18n.Key = "It is built for another driver."

type redeployInput struct {
	decort.Redeployment
	image  decort.Image
	policy decort.StoragePolicy
}

var redeployVM = resource.Action[decort.VM, redeployInput]{
	Slug: "redeploy", Title: "Redeploy", Place: display.InPanel, Danger: true, Rebuilds: true,
	Blocked: vmstep.UnlessBootable,
	Form: func(f *resource.Form, vm decort.VM, in *redeployInput) {
		boot, _ := vm.BootDisk()
		resource.Pick(f, &in.image, "image", "Image", kinds.ImageSource, imagesToBoot(vm))
		f.DiskSize(&in.BootDiskGB, "boot_disk", "Boot disk").Optional().Min(max(in.image.SizeGB, 1)).
			Hint("Empty keeps %s, or grows it to fit the image.", i18n.GB(boot.SizeGB))
		fields.StoragePolicy(f, &in.policy, vm.AccountID)
		in.PolicyID = in.policy.ID
		in.ImageID, in.BootDiskGB = in.image.ID, cmp.Or(in.BootDiskGB, max(boot.SizeGB, in.image.SizeGB))
		form.OneOf(f.Form, &in.DataDisks, "data_disks", "Data disks",
			form.Named(decort.KeepDataDisks, "Keep them attached"),
			form.Named(decort.DetachDataDisks, "Detach them"), form.Named(decort.DestroyDataDisks, "Destroy them")).
			Default(decort.KeepDataDisks)
		quota.Need(f, vm.Owner, quota.DiskMax.Demand(in.BootDiskGB-boot.SizeGB, "boot_disk"))
	},
	Plan: planRedeploy,
}

// planRedeploy stops the VM and then sends the redeploy, which itself starts a VM that was running.
func planRedeploy(p *plan.Plan, vm decort.VM, in redeployInput) (err error) {
	in.Start, err = vmstep.StopIfRunning(p, vm)
	boot, _ := vm.BootDisk()
	p.Add(plan.Do(i18n.M("Replace the boot disk with a new one from %s", in.image.Name), decort.RedeployVM(vm.ID,
		in.Redeployment), decort.VMDeployedFrom(vm.ID, []decort.ID{in.image.ID, in.image.TargetID})).
		With(plan.Removal).Change("Boot disk", i18n.GB(boot.SizeGB), i18n.GB(in.BootDiskGB)).
		Set("Storage policy", i18n.Raw(in.policy.Name)))
	if in.Start {
		p.Add(plan.Do(i18n.M("Wait for the VM to start"), decort.Call{}, decort.VMPower(vm.ID, decort.Started)),
			vmstep.Start(vm.ID).Run(plan.OnFailure))
	}
	if in.policy.ID != 0 {
		p.Warn("The platform does not tell the storage policy of the present boot disk. Check that this is the one you want.")
	}
	p.Irreversible = true
	p.Touch(kinds.Disk, boot.ID)
	p.Affect(kinds.Disk, boot.Object, "is erased")
	p.LosePart(kinds.Disk, boot.ID)
	effects := map[decort.DataDiskFate]i18n.Key{
		decort.KeepDataDisks: "stays attached, with its data", decort.DetachDataDisks: "is detached and kept",
		decort.DestroyDataDisks: "is erased"}
	for _, d := range vm.DataDisks() {
		if d.Shareable && in.DataDisks == decort.DestroyDataDisks {
			return form.Invalid("data_disks", "%s is shared, and other VMs may use it. Detach it first.", d.Name)
		}
		p.Touch(kinds.Disk, d.ID)
		p.Affect(kinds.Disk, d.Object, effects[in.DataDisks])
		if in.DataDisks == decort.DestroyDataDisks {
			p.LosePart(kinds.Disk, d.ID)
		}
	}
	for _, snapshot := range vm.Snapshots {
		p.AffectPart(snapshot.Label, "is a snapshot that will no longer restore %s", boot.Name)
	}
	return err
}
