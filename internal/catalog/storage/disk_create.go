package storage

import (
	"cmp"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type createDiskInput struct {
	decort.NewDisk
	account decort.Account
	grid    decort.Grid
	policy  decort.StoragePolicy
	limits  decort.IOLimits
	shared  bool
}

var createDisk = resource.Action[resource.New, createDiskInput]{
	Slug: "create", Title: "Create disk",
	Form: func(f *resource.Form, _ resource.New, in *createDiskInput) {
		name := fields.Name(f, &in.Name)
		resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
			resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]}).Suggested()
		WarnOfDisksNamed(f, name, in.account.ID, 0)
		fields.Grid(f, &in.grid)
		f.DiskSize(&in.SizeGB, "size", "Size").Min(1).Hint("Such as 50 GB or 2 TB.")
		fields.StoragePolicy(f, &in.policy, in.account.ID)
		fields.OfferPools(f, decort.Owner{AccountID: in.account.ID}, in.grid.GID, true)
		shared := f.Bool(&in.shared, "shared", "Several VMs may use it at once")

		f.Folded("More options")
		fields.Description(f, &in.Description, "")
		form.OneOf(f.Form, &in.Type, "type", "Role",
			form.Named(decort.DataDisk, "Data"), form.Named(decort.BootDisk, "Boot"),
			form.Named(decort.TemporaryDisk, "Temporary")).Default(decort.DataDisk)
		shared.Must(func(on bool) bool { return !on || in.Type == decort.DataDisk }, onlyDataIsShared)
		PoolFields(f, &in.NewDisk, 0)
		kinds.OnlySEPsFor(f, in.account.ID, in.grid.GID)

		f.Folded("I/O limits")
		limitFields(f, &in.limits, decort.DefaultIOLimits)
		quota.Need(f, decort.Owner{AccountID: in.account.ID}, quota.DiskMax.Demand(in.SizeGB, "size"))
	},
	// Limits and sharing are calls of their own, which need the disk to exist.
	Plan: func(p *plan.Plan, _ resource.New, in createDiskInput) error {
		id := p.Create(kinds.Disk, decort.FindDisk(in.account.ID, in.Name),
			NewDiskStep(in.NewDisk, in.policy, decort.CreateDisk(in.NewDisk, in.account.ID, in.grid.GID, in.policy.ID),
				decort.DiskStatus(p.NextID(), decort.DiskInService...)))
		p.Add(LimitSteps(id, in.Name, decort.DefaultIOLimits, in.limits)...)
		if in.shared {
			p.Add(shareStep(id, in.Name))
		}
		return nil
	},
}

// PoolFields place a disk. A pool counts only with its storage endpoint, which defaults to usual.
func PoolFields(f *resource.Form, disk *decort.NewDisk, usual decort.ID) {
	sep := fields.SEP(f, &disk.SepID).Optional()
	if !f.Admin() {
		sep.Hint("The ID of the storage that has the pool. Your provider can tell you.")
	}
	fields.Pool(f, &disk.Pool, cmp.Or(disk.SepID, usual)).Optional().Hint("Empty lets the platform choose.")
	if disk.Pool == "" || disk.SepID != 0 {
		return
	}
	disk.SepID = usual
	if usual == 0 {
		f.Reject(form.Fault{Field: sep.Field.Name, Message: i18n.M("This is required.")})
	}
}

// NewDiskStep creates a disk by the given call.
func NewDiskStep(disk decort.NewDisk, policy decort.StoragePolicy, call decort.Call, until *decort.Check) plan.Step {
	return plan.Do(i18n.M("Create the disk %s", disk.Name), call, until).Set("Size", i18n.GB(disk.SizeGB)).
		Set("Pool", i18n.Raw(disk.Pool)).Set("Storage policy", i18n.Raw(policy.Name))
}
