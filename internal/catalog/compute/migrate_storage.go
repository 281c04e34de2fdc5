package compute

import (
	"cmp"
	"context"
	"maps"
	"slices"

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

// A storage migration may take days. Its job only starts it, or an abort would wait in the VM's queue for its end.

const noStorageMigration i18n.Key = "Its storage has not been migrated."

var (
	storageMigrationPanel = resource.Panel[decort.VM]{Title: "Storage migration", Load: loadStorageMigration,
		Actions: []string{migrateStorage.Slug, abortStorageMigration.Slug, cleanUpStorageMigration.Slug,
			storageMigrationReport.Slug}}
	diskPlacesPanel = resource.Panel[decort.VM]{Title: "Where its disks are", Load: loadDiskPlaces}
)

func loadStorageMigration(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	migration, err := c.StorageMigration(ctx, vm.ID)
	if !migration.Reported {
		return display.Content{Note: i18n.M(noStorageMigration)}, err
	}
	content := display.Content{Facts: []display.Fact{display.Is("Reported state", display.Text(migration.Status))}}
	switch {
	case migration.Percent != nil:
		content.Meters = []display.Meter{{Label: i18n.M("Copied"), Used: *migration.Percent, Limit: 100, Progress: true,
			Show: func(percent float64) display.Value { return display.Text(i18n.Number(percent) + "%") }}}
	case migration.Status == "":
		content.Note = i18n.M(
			"The platform's report has a form that the console does not know. Download it to read it.")
	}
	return content, nil
}

func loadDiskPlaces(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	seps, _ := c.GridSEPs(ctx, vm.GID) // for their names alone
	table := display.NewTable("It has no disk.", "Name", "Size", "Storage endpoint", "Pool")
	for _, d := range vm.Disks {
		var name string
		if i := slices.IndexFunc(seps, func(s decort.SEP) bool { return s.ID == d.SepID }); i >= 0 {
			name = seps[i].Name
		}
		table.Add(display.Link(kinds.Disk, d.ID, d.Name), display.GB(d.SizeGB), display.Link(kinds.SEP, d.SepID, name),
			display.Text(d.Pool))
	}
	return display.Content{Table: table}, nil
}

var storageMigrationReport = resource.SecretAccess[decort.VM]{
	Slug: "migration-report", Title: "Download report", Form: display.Download, Place: display.InPanel,
	Modes: resource.AdminOnly,
	Fetch: func(ctx context.Context, c *decort.Client, vm decort.VM) (resource.Secret, error) {
		report, err := c.StorageMigrationReport(ctx, vm.ID)
		if err == nil && report == "" {
			err = i18n.M(noStorageMigration)
		}
		return resource.File("storage-migration-"+vm.Key()+".txt", "text/plain; charset=utf-8", report), err
	},
}

type storageTarget struct {
	sep     decort.SEP
	pool    string
	stack   decort.Stack
	devices []decort.PCIDevice
}

func (to storageTarget) holds(d decort.Disk) bool { return d.SepID == to.sep.ID && d.Pool == to.pool }

var migrateStorage = resource.Action[decort.VM, storageTarget]{
	Slug: "migrate-storage", Title: "Start storage migration", Modes: resource.AdminOnly, Place: display.InPanel,
	Blocked: func(vm decort.VM) i18n.Key {
		shared := slices.ContainsFunc(vm.Disks, func(d decort.Disk) bool { return d.Shareable })
		return cmp.Or(unlessHasDisks(vm),
			state.OnlyIf(!shared, "It has a shared disk, which other VMs would lose. Detach that first."))
	},
	Form: func(f *resource.Form, vm decort.VM, to *storageTarget) {
		seps := resource.Source[decort.SEP]{List: (*decort.Client).SEPs, Get: resource.ByID((*decort.Client).SEP)}
		sep := resource.Pick(f, &to.sep, "sep", "Storage endpoint", seps,
			resource.ScopeUnless(decort.Query{}, func(s decort.SEP) i18n.Key {
				return kinds.WhenSEPUnfit(s, vm.AccountID, vm.GID)
			})).Suggested()
		if !sep.OK() {
			return
		}
		targetPoolField(f, to, vm)
		node := NodeField(f, &to.stack, vm.GID)
		if vm.StackID > 0 {
			node.Optional().Hint("Empty means its present node, %s.", vm.StackName)
		}
		if to.stack.ID == 0 && vm.StackID > 0 {
			to.stack, _ = resource.LoadIfAllowed(f, (*decort.Client).Stack, vm.StackID)
			to.stack.ID, to.stack.Name = vm.StackID, vm.StackName
		}
		if to.stack.ID != vm.StackID {
			to.devices, _ = resource.LoadIfAllowed(f, (*decort.Client).VMDevices, vm.ID)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, to storageTarget) error {
		if err := checkTargetNode(vm, to); err != nil {
			return err
		}
		for _, d := range slices.DeleteFunc(slices.Clone(vm.Disks), to.holds) {
			p.Touch(kinds.Disk, d.ID)
			p.Affect(kinds.Disk, d.Object, "is copied from the pool %s", d.Pool)
		}
		p.Warn("This job ends when the copying starts, which may go on for days. Follow it on the VM's Maintenance tab, and clean up there afterwards.")
		p.Add(plan.Do(i18n.M("Start to copy the disks"), decort.MigrateStorage(vm.ID, to.stack.ID, to.sep.ID, to.pool),
			nil).
			Set("Storage endpoint", i18n.Raw(to.sep.Name)).Set("Pool", i18n.Raw(to.pool)).
			Change("Node", i18n.Raw(vm.StackName), i18n.Raw(to.stack.Name)))
		return nil
	},
}

// targetPoolField is typed if the pools cannot be read. Disks may be thin, so only the space that they use has to fit.
func targetPoolField(f *resource.Form, to *storageTarget, vm decort.VM) {
	use, _ := resource.LoadIfAllowed(f, (*decort.Client).SEPConsumption, to.sep.ID)
	var pool *form.Input[string]
	if len(use.Pools) == 0 {
		pool = f.Text(&to.pool, "pool", "Pool")
	} else {
		pool = form.OneOf(f.Form, &to.pool, "pool", "Pool", form.Literal(i18n.Sorted(maps.Keys(use.Pools))...)...)
	}
	moving := slices.DeleteFunc(slices.Clone(vm.Disks), to.holds)
	pool.Must(func(string) bool { return len(moving) > 0 }, "All its disks are in this pool already.")
	if room := use.Pools[to.pool]; room.LimitGB > 0 {
		meter := display.Meter{Label: i18n.Raw(to.pool), Used: room.UsedGB, Limit: room.LimitGB,
			Show: display.GB[float64]}
		for _, d := range moving {
			meter.Change += d.UsedGB
		}
		f.ShowUnder("Space in the pool", meter)
		pool.Must(func(string) bool { return meter.Over() <= 0 }, "The pool is %s short of room for the disks.",
			display.GB(meter.Over()).Message())
	}
}

// checkTargetNode wants a node that can reach the storage and, if it is another, a VM that is free to move.
func checkTargetNode(vm decort.VM, to storageTarget) error {
	isNode := func(id decort.ID) bool { return id.String() == to.stack.NodeID }
	switch {
	case to.stack.NodeID != "" && len(to.sep.Consumers) > 0 && !slices.ContainsFunc(to.sep.Consumers, isNode):
		return form.Invalid("stack", "%s is not connected to %s. Choose another node.", to.stack.Name, to.sep.Name)
	case to.stack.ID == vm.StackID:
		return nil
	case WhenImmovable(vm) != "":
		return form.Invalid("stack", WhenImmovable(vm))
	case len(to.devices) > 0:
		return form.Invalid("stack", HoldsAPCIDevice, to.devices[0].Name)
	}
	return nil
}

// loadNeverMigrated sets none only if the platform itself says that there has been no migration.
func loadNeverMigrated(f *resource.Form, vm decort.VM, none *bool) {
	migration, read := resource.LoadIfAllowed(f, (*decort.Client).StorageMigration, vm.ID)
	*none = read && !migration.Reported
}

// abortStorageMigration is not held back by the VM's state, as it is not known which one a migration gives it.
var abortStorageMigration = resource.Action[decort.VM, bool]{
	Slug: "abort-migration", Title: "Abort migration", Modes: resource.AdminOnly, Place: display.InPanel,
	Form:    loadNeverMigrated,
	Blocked: func(vm decort.VM) i18n.Key { return state.OnlyIf(!vm.Status.Gone(), state.Unusable(vm)) },
	Plan: func(p *plan.Plan, vm decort.VM, none bool) error {
		if none {
			return i18n.M(noStorageMigration)
		}
		p.Warn("What has been copied stays in the target pool until you clean up.")
		p.Add(plan.Do(i18n.M("Abort the storage migration"), decort.AbortStorageMigration(vm.ID), nil))
		return nil
	},
}

var cleanUpStorageMigration = resource.Action[decort.VM, bool]{
	Slug: "clean-up-migration", Title: "Clean up", Modes: resource.AdminOnly, Place: display.InPanel, Danger: true,
	Blocked: vmstep.WhenBusy, Form: loadNeverMigrated,
	Plan: func(p *plan.Plan, vm decort.VM, none bool) error {
		if none {
			return i18n.M(noStorageMigration)
		}
		p.Irreversible = true
		p.Warn("If the migration succeeded, the old disks are destroyed; if not, the new ones. Check first that the VM works.")
		p.Add(plan.Do(i18n.M("Destroy the disks that the migration left behind"), decort.CleanUpStorageMigration(vm.ID),
			nil).With(plan.Removal))
		return nil
	},
}
