package compute

import (
	"cmp"
	"net/url"
	"slices"
	"unicode/utf8"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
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

var (
	vmStorageTabs    = []resource.Tab[decort.VM]{vmSnapshotsTab, vmBootTab}
	vmStorageActions = []resource.Operation[decort.VM]{
		addVMDisk, attachVMDisk, growVMDisk, limitVMDisk, detachVMDisk, deleteVMDisk,
		snapshotVM, rollBackVM, deleteVMSnapshot, cloneVM, makeTemplate, resource.LeftToManager(redeployVM),
		insertCD, ejectCD, startFromCD, setBootOrder}
)

var vmDisksPanel = show.TablePanel("Disks", func(vm decort.VM) *display.Table {
	table := display.NewTable("It has no disk.", "Name", "Role", "Size", "Used", "Pool")
	for _, d := range vm.Disks {
		row := table.Add(display.Link(kinds.Disk, d.ID, d.Name), storage.DiskRole(d), display.GB(d.SizeGB),
			display.GB(d.UsedGB), display.Text(d.Pool))
		fill := url.Values{"disk": {d.Key()}}
		row.Offer(fill, "grow-disk", "limit-disk")
		if !d.IsBoot() {
			row.Offer(fill, "detach-disk", "delete-disk")
		}
	}
	return table
}, "add-disk", "attach-disk")

// vmDiskField chooses one of a VM's disks by its ID, as names may repeat. It reports whether one is chosen.
func vmDiskField(f *resource.Form, into *decort.Disk, from []decort.Disk) bool {
	choices := make([]form.Choice[*decort.Disk], len(from))
	for i, d := range from {
		choices[i] = form.Choice[*decort.Disk]{Value: &from[i], Key: d.Key(),
			Label: i18n.M("%s (%s)", d.Name, i18n.GB(d.SizeGB))}
	}
	var chosen *decort.Disk
	form.OneOf(f.Form, &chosen, "disk", "Disk", choices...)
	if chosen != nil {
		*into = *chosen
	}
	return chosen != nil
}

func unlessHasDisks(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.Disks) > 0, "It has no disk."))
}

func unlessHasDataDisks(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.DataDisks()) > 0, "It has no data disk."))
}

type addDiskInput struct {
	decort.NewDisk
	image  decort.Image
	policy decort.StoragePolicy
	// namesake is the disk with that name that one of many VMs has already, if any.
	namesake decort.Disk
}

var addDiskInBulk = resource.Bulk[decort.VM]{Slug: "add-disk"}

// nameAfterVM tells apart the disks that many VMs get from one form. A lost reply is made up for by the name.
func (in *addDiskInput) nameAfterVM(name *form.Input[string], vm decort.VM) {
	prefix := vm.Name + "-"
	room := fields.MaxName - utf8.RuneCountInString(prefix)
	name.Example("data").Hint("Each disk gets its VM's name before this, as in web-01-data.").
		Must(func(text string) bool { return utf8.RuneCountInString(text) <= room }, "Use at most %s characters.", room)
	in.Name = prefix + in.Name
	if i := slices.IndexFunc(vm.Disks, func(d decort.Disk) bool { return d.Name == in.Name }); i >= 0 {
		in.namesake = vm.Disks[i]
	}
}

var addVMDisk = resource.Action[decort.VM, addDiskInput]{
	Slug: "add-disk", Title: "Add disk", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, in *addDiskInput) {
		quota.Prefetch(f, vm.Owner)
		name := fields.Name(f, &in.Name)
		if f.OneOfMany() {
			in.nameAfterVM(name, vm)
		}
		storage.WarnOfDisksNamed(f, name, vm.AccountID, 0)
		boot, boots := vm.BootDisk()
		in.Type = decort.DataDisk
		if !boots && !f.OneOfMany() {
			form.OneOf(f.Form, &in.Type, "type", "Role", form.Named(decort.DataDisk, "Data"),
				form.Named(decort.BootDisk, "Boot")).Default(decort.DataDisk)
		}
		if in.Type == decort.BootDisk {
			resource.Pick(f, &in.image, "image", "Image", kinds.ImageSource, imagesToBoot(vm))
		}
		fields.StoragePolicy(f, &in.policy, vm.AccountID)
		f.DiskSize(&in.SizeGB, "size", "Size").Min(max(in.image.SizeGB, 1)).Hint("Such as 50 GB or 2 TB.")
		if !f.OneOfMany() {
			fields.OfferPools(f, vm.Owner, vm.GID, true)
		}
		f.Folded("More options")
		fields.Description(f, &in.Description, "")
		storage.PoolFields(f, &in.NewDisk, boot.SepID)
		kinds.OnlySEPsFor(f, vm.AccountID, vm.GID)
		if in.namesake.ID == 0 {
			quota.Need(f, vm.Owner, quota.DiskMax.Demand(in.SizeGB, "size"))
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in addDiskInput) error {
		if has := in.namesake; has.ID != 0 && has.SizeGB == in.SizeGB {
			return nil
		} else if has.ID != 0 {
			return i18n.M("It has the disk %s already, of %s.", has.Name, i18n.GB(has.SizeGB))
		}
		step := storage.NewDiskStep(in.NewDisk, in.policy,
			decort.AddVMDisk(vm.ID, in.NewDisk, in.image.ID, in.policy.ID),
			decort.DiskHeldBy(p.NextID(), vm.ID))
		p.Create(kinds.Disk, decort.FindVMDisk(vm.ID, in.Name), step.Set("Image", i18n.Raw(in.image.Name)))
		return storage.WhenNoSlot(vm, in.Type)
	},
}

var attachVMDisk = resource.Action[decort.VM, decort.Disk]{
	Slug: "attach-disk", Title: "Attach disk", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, disk *decort.Disk) {
		scope := resource.ScopeUnless(decort.Query{AccountID: vm.AccountID}, func(d decort.Disk) i18n.Key {
			return storage.WhenNotAttachable(vm, d)
		})
		picked := resource.Pick(f, disk, "disk", "Disk", kinds.DiskToAttachSource, scope).
			Hint("An unattached or shared disk of the same account and location.")
		if picked.OK() {
			storage.NeedRoomToAttach(f, vm, *disk, "disk")
		}
	},
	Plan: storage.PlanAttach,
}

// A vmDiskInput is one of a VM's disks, and what to do with it.
type vmDiskInput[T any] struct {
	disk decort.Disk
	to   T
}

var growVMDisk = resource.Action[decort.VM, vmDiskInput[int]]{
	Slug: "grow-disk", Title: "Grow", Place: display.InPanel, Blocked: unlessHasDisks,
	Form: func(f *resource.Form, vm decort.VM, in *vmDiskInput[int]) {
		if vmDiskField(f, &in.disk, vm.Disks) {
			storage.GrownSizeField(f, &in.to, in.disk, vm.Owner)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in vmDiskInput[int]) error {
		if d := in.disk; in.to != d.SizeGB {
			p.Touch(kinds.Disk, d.ID)
			p.Add(storage.GrowDiskStep(d, in.to, decort.GrowVMDisk(vm.ID, d.ID, in.to),
				decort.VMDiskSized(vm.ID, decort.DiskSize{ID: d.ID, GB: in.to})))
		}
		return nil
	},
}

var limitVMDisk = resource.Action[decort.VM, vmDiskInput[decort.IOLimits]]{
	Slug: "limit-disk", Title: "Limit I/O", Place: display.InPanel, Blocked: unlessHasDisks,
	Form: func(f *resource.Form, vm decort.VM, in *vmDiskInput[decort.IOLimits]) {
		if vmDiskField(f, &in.disk, vm.Disks) {
			storage.AllLimitFields(f, &in.to, in.disk.Limits)
		}
	},
	Plan: func(p *plan.Plan, _ decort.VM, in vmDiskInput[decort.IOLimits]) error {
		p.Touch(kinds.Disk, in.disk.ID)
		p.Add(storage.LimitSteps(in.disk.ID, in.disk.Name, in.disk.Limits, in.to)...)
		return nil
	},
}

var detachVMDisk = resource.Action[decort.VM, vmDiskInput[bool]]{
	Slug: "detach-disk", Title: "Detach", Place: display.InPanel, Blocked: unlessHasDataDisks,
	Form: func(f *resource.Form, vm decort.VM, in *vmDiskInput[bool]) {
		vmDiskField(f, &in.disk, vm.DataDisks())
		storage.LiveDetachField(f, &in.to)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in vmDiskInput[bool]) error {
		disk, live := in.disk, in.to
		p.Touch(kinds.Disk, disk.ID)
		p.Affect(kinds.Disk, disk.Object, "is detached and kept")
		storage.TakeOutOfVM(p, vm)
		storage.AffectVMSnapshots(p, vm, disk)
		if live {
			storage.DetachLive(p, vm, disk)
			return nil
		}
		return vmstep.WhileStopped(p, vm, storage.DetachDiskStep(vm, disk))
	},
}

var deleteVMDisk = resource.Action[decort.VM, vmDiskInput[bool]]{
	Slug: "delete-disk", Title: "Delete disk", Place: display.InPanel, Danger: true, Blocked: unlessHasDataDisks,
	Form: func(f *resource.Form, vm decort.VM, in *vmDiskInput[bool]) {
		if vmDiskField(f, &in.disk, vm.DataDisks()) && in.disk.Shareable {
			in.disk = resource.Load(f, (*decort.Client).Disk, in.disk.ID) // which alone tells who else has it
		}
		fields.Permanently(f, &in.to, in.disk.Status)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in vmDiskInput[bool]) error {
		d, permanently := in.disk, in.to
		if len(d.VMs) > 1 {
			return form.Invalid("disk",
				"Other VMs use it too. Detach it from this one, or delete it from its own page.")
		}
		title := i18n.M("Move %s to the recycle bin", d.Name)
		if permanently {
			title, p.Irreversible = i18n.M("Destroy %s", d.Name), true
		}
		p.Touch(kinds.Disk, d.ID)
		p.LosePart(kinds.Disk, d.ID)
		storage.AffectDiskSnapshots(p, d)
		return vmstep.WhileStopped(p, vm, plan.Do(title, decort.DeleteVMDisk(vm.ID, d.ID, permanently),
			decort.VMLacksDisk(vm.ID, d.ID)).With(plan.Removal))
	},
}
