package compute

import (
	"fmt"
	"slices"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

func bootDiskFields(f *resource.Form, in *createVMInput) {
	offerImages(f, in.group.AccountID)
	if f.Has(decort.V42) {
		f.Bool(&in.Diskless, "diskless", "No boot disk").Field.Concealed = f.ForPerson()
	}
	if in.Diskless {
		return
	}
	f.Bool(&in.Blank, "blank", "An empty disk, to install from a CD").Field.Concealed = f.ForPerson()
	if in.Blank {
		f.DiskSize(&in.BootDiskGB, "boot_disk", "Boot disk").Min(1).Hint("Such as 50 GB or 2 TB.")
		return
	}
	resource.Pick(f, &in.image, "image", "Image", kinds.ImageSource, kinds.BootImagesFor(in.group.AccountID)).
		Remembered()
	f.DiskSize(&in.BootDiskGB, "boot_disk", "Boot disk").Optional().Min(max(in.image.SizeGB, 1)).
		Hint("Empty means the size of the image.")
}

func dataDiskFields(f *resource.Form, in *createVMInput) {
	form.Rows(f.Form, &in.newDisks, "data_disks", "New data disks", 0, storage.MaxDataDisks, func(d *decort.NewDisk) {
		f.DiskSize(&d.SizeGB, "size", "Size").Min(1).Hint("Such as 50 GB or 2 TB.")
		fields.Name(f, &d.Name).Optional().Hint("Empty names it after the VM.")
	})
}

// poolFields are needed for an empty disk. A copy of an image goes where the image is, unless told otherwise.
// A person starts with a pool that the account is known to have, if one is needed or the image's is not allowed.
func poolFields(f *resource.Form, in *createVMInput) {
	pools := fields.KnownPools(f, quota.OwnerIn(in.group), in.group.GID)
	needed := in.Blank || in.image.ID != 0 && !pools.Allow(in.image.SEPID, in.image.Pool)
	sep, usual := fields.SEP(f, &in.SepID), pools.Usual()
	suggests := needed && usual.SEP != 0 && sep.Field.Value() == ""
	if suggests {
		sep.Suggest(usual.SEP)
	}
	pool := fields.Pool(f, &in.Pool, in.SepID)
	if suggests && pool.Field.Value() == "" {
		pool.Suggest(usual.Name)
	}
	if !in.Blank {
		sep.Optional().Hint("Empty means that of the image.")
		pool.Optional().Must(func(string) bool { return in.SepID != 0 }, "A pool counts only with a storage endpoint.")
	}
	kinds.OnlySEPsFor(f, in.group.AccountID, in.group.GID)
}

func planExistingDisks(p *plan.Plan, id decort.ID, disks []decort.Disk) error {
	for i, disk := range disks {
		if decort.HasID(disks[:i], disk.ID) {
			return form.Invalid("disks", "%s is given twice.", disk.Name)
		}
		p.Touch(kinds.Disk, disk.ID)
		p.Add(plan.Do(i18n.M("Attach the disk %s", disk.Name), decort.AttachDisk(id, disk.ID),
			decort.VMHasDisk(id, disk.ID)))
	}
	if len(disks) > 0 { // a failed attach must not leave a half-made VM
		p.Add(plan.Do(i18n.M("Destroy the new VM, keeping the existing disks"), decort.DeleteVM(id, true, true),
			decort.VMStatus(id, decort.Removed(true)...)).Run(plan.OnFailure))
	}
	return nil
}

// planNewDisks puts the data disks where the boot disk was told to go.
func planNewDisks(p *plan.Plan, id decort.ID, in createVMInput) error {
	if len(in.disks)+len(in.newDisks) > storage.MaxDataDisks {
		return form.Invalid("data_disks", "A VM can have %s data disks, new and existing together.",
			storage.MaxDataDisks)
	}
	var names []string
	for i, disk := range in.newDisks {
		if disk.Name == "" {
			suffix := fmt.Sprintf("-data-%d", i+1)
			disk.Name = fmt.Sprintf("%.*s%s", fields.MaxName-len(suffix), in.Name, suffix)
		}
		if slices.Contains(names, disk.Name) {
			return form.Invalid("data_disks", "%s is given twice.", disk.Name)
		}
		names = append(names, disk.Name)
		disk.Type, disk.SepID, disk.Pool = decort.DataDisk, in.SepID, in.Pool
		p.Create(kinds.Disk, decort.FindVMDisk(id, disk.Name), storage.NewDiskStep(disk, in.policy,
			decort.AddVMDisk(id, disk, 0, in.policy.ID), decort.DiskHeldBy(p.NextID(), id)))
	}
	return nil
}
