package storage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// whenSEPFixed lets a disabled SEP be changed, as that is how a new one is set up.
func whenSEPFixed(s decort.SEP) i18n.Key {
	return cmp.Or(state.Unsettled(s), state.OnlyIf(s.Status != decort.Deleted, "It has been deleted."))
}

type createSEPInput struct {
	decort.NewSEP
	grid  decort.Grid
	nodes roll
}

var createSEP = resource.Action[resource.New, createSEPInput]{
	Slug: "create", Title: "Add storage endpoint",
	Form: func(f *resource.Form, _ resource.New, in *createSEPInput) {
		name := fields.Name(f, &in.Name)
		imageGridField(f, &in.grid)
		in.GID = in.grid.GID
		fields.MustBeFree(f, name, decort.FindSEP(in.GID, in.Name), 0)
		form.OneOf(f.Form, &in.Type, "type", "Type", form.Literal(decort.SEPTypes(f.Has(decort.V42))...)...)
		fields.Description(f, &in.Description, "")
		config := sepConfigField(f, &in.Config, decort.SEPConfig{}).
			Hint("A JSON object, as the guide to this type of storage gives it.")
		if !f.Has(decort.V42) { // only older platforms accept one with no configuration
			config.Optional()
		}
		f.Bool(&in.Enable, "enable", "Enable it at once")
		if in.GID == 0 {
			return
		}
		nodes, _ := resource.LoadIfAllowed(f, (*decort.Client).Nodes, decort.Query{GridID: in.GID})
		in.nodes = rollOf(nodes.Items)
		if len(in.nodes) > 0 {
			f.Section("Nodes")
			form.SomeOf(f.Form, &in.Consumers, "consumers", "Consumer nodes", fields.IDChoices(in.nodes)...).Optional().
				Hint(consumersHint)
			form.SomeOf(f.Form, &in.Providers, "providers", "Provider nodes", fields.IDChoices(in.nodes)...).Optional().
				Hint(providersHint)
		}
	},
	Plan: func(p *plan.Plan, _ resource.New, in createSEPInput) error {
		status := decort.Disabled
		if in.Enable {
			status = decort.Enabled
		}
		p.Create(kinds.SEP, decort.FindSEP(in.GID, in.Name),
			plan.Do(i18n.M("Add the storage endpoint %s", in.Name), decort.CreateSEP(in.NewSEP),
				decort.SEPStatus(p.NextID(), status)).
				Set("Grid", i18n.Raw(in.grid.Name)).Set("Type", i18n.Raw(strings.ToUpper(in.Type))).
				Set("State", state.Badge(status).Text).
				Set("Consumer nodes", in.nodes.only(in.Consumers).words()).
				Set("Provider nodes", in.nodes.only(in.Providers).words()))
		return nil
	},
}

var updateSEPCapacity = actions.OneStep("update-capacity", "Update capacity", display.InPanel, whenSEPFixed,
	func(s decort.SEP) plan.Step {
		return plan.Do(i18n.M("Have the platform work out the capacity of %s anew", s.Name),
			decort.UpdateSEPCapacity(s.ID), nil)
	})

func disksOnSEP(c *decort.Client, ctx context.Context, s decort.SEP) ([]decort.Disk, error) {
	return decort.All(ctx, c, (*decort.Client).Disks, onSEP(s), func(d decort.Disk) bool {
		return d.SepID == s.ID && !d.Status.Final()
	})
}

func imagesOnSEP(c *decort.Client, ctx context.Context, s decort.SEP) ([]decort.Image, error) {
	return decort.All(ctx, c, (*decort.Client).Images, onSEP(s), func(i decort.Image) bool {
		return i.SEPID == s.ID && !i.Status.Final()
	})
}

// holdersOf gives the names of the VMs that hold any of the disks.
func holdersOf(disks []decort.Disk) map[decort.ID]string {
	holders := map[decort.ID]string{}
	for _, d := range disks {
		maps.Copy(holders, d.VMs)
	}
	return holders
}

// sepContents is what a SEP holds.
type sepContents struct {
	disks  []decort.Disk
	images []decort.Image
	// The lists above leave out the recycle bin, which is read for a decommission. diskIDs are the SEP's own list,
	// which may include it.
	binnedDisks  []decort.Disk
	binnedImages []decort.Image
	diskIDs      []decort.ID
}

// read fails the survey if a list is refused: nobody should confirm a loss that could not be shown.
func (in *sepContents) read(f *resource.Form, reads *survey.Survey, s decort.SEP) survey.Unread {
	survey.Require(reads, &in.disks, disksOnSEP, s)
	survey.Require(reads, &in.images, imagesOnSEP, s)
	survey.Read(reads, "Disks in the recycle bin", &in.diskIDs, (*decort.Client).SEPDiskIDs, s.ID)
	return reads.Finish(f)
}

func inBinOnSEP[T decort.Record](list decort.Lister[T]) func(*decort.Client, context.Context, decort.SEP) ([]T, error) {
	return func(c *decort.Client, ctx context.Context, s decort.SEP) ([]T, error) {
		return decort.All(ctx, c, list, decort.Query{SEPID: s.ID, Deleted: true}, func(record T) bool {
			return record.Identity().Status == decort.Deleted
		})
	}
}

func (in sepContents) diskCount() int { return max(len(in.diskIDs), len(in.disks)) }

// lose declares the loss of the SEP with all that is on it.
func (in sepContents) lose(p *plan.Plan) {
	p.LoseSubject()
	ids := slices.Clone(in.diskIDs)
	for _, d := range slices.Concat(in.disks, in.binnedDisks) {
		ids = append(ids, d.ID)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		p.Lose(kinds.Disk, id)
	}
	for _, image := range slices.Concat(in.images, in.binnedImages) {
		p.Lose(kinds.Image, image.ID)
	}
}

type disableSEPInput struct {
	disks  []decort.Disk
	images []decort.Image
	unread survey.Unread
}

var disableSEP = resource.Action[decort.SEP, disableSEPInput]{
	Slug: "disable", Title: "Disable",
	Blocked: func(s decort.SEP) i18n.Key {
		return cmp.Or(state.OnlyIf(s.Status != decort.Disabled, "It is disabled already."), state.Unusable(s))
	},
	Form: func(f *resource.Form, s decort.SEP, in *disableSEPInput) {
		reads := survey.For(f)
		survey.Read(reads, "Disks", &in.disks, disksOnSEP, s)
		survey.Read(reads, "Images", &in.images, imagesOnSEP, s)
		in.unread = reads.Finish(f)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in disableSEPInput) error {
		const unavailable = "is on this storage, and may be unavailable"
		p.Add(plan.Do(i18n.M("Disable %s", s.Name), decort.DisableSEP(s.ID), decort.SEPStatus(s.ID, decort.Disabled)).
			With(plan.Downtime))
		if len(in.unread) == 0 && len(in.disks)+len(in.images) > 0 {
			p.Warn("It has %s {disk|disks}, held by %s {VM|VMs}, and %s {image|images}.", len(in.disks),
				len(holdersOf(in.disks)), len(in.images))
		}
		in.unread.Warn(p)
		AffectDisks(p, in.disks, "has a disk on this storage, and may stop working", unavailable)
		for _, image := range in.images {
			p.Affect(kinds.Image, image.Object, unavailable)
		}
		return nil
	},
}

type decommissionInput struct {
	unread survey.Unread
	sepContents
	erase bool
}

var decommissionSEP = resource.Action[decort.SEP, decommissionInput]{
	Slug: "decommission", Title: "Decommission", Danger: true, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *decommissionInput) {
		f.Bool(&in.erase, "erase", "Also erase the disks and images from the storage").
			Hint("Otherwise their data stays on the storage, though the platform no longer knows of it.")
		reads := survey.For(f)
		survey.Require(reads, &in.binnedDisks, inBinOnSEP((*decort.Client).Disks), s)
		survey.Require(reads, &in.binnedImages, inBinOnSEP((*decort.Client).Images), s)
		in.unread = in.read(f, reads, s)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in decommissionInput) error {
		title, effect := i18n.M("Unlink everything from %s", s.Name), i18n.Key("is unlinked")
		if in.erase {
			title, effect = i18n.M("Unlink and erase everything on %s", s.Name), "is erased"
		}
		p.Irreversible = true
		p.Add(plan.Do(title, decort.DecommissionSEP(s.ID, in.erase), nil).With(plan.Removal))
		in.lose(p)
		holders := holdersOf(in.disks)
		p.Warn("It has %s {disk|disks}, held by %s {VM|VMs}, and %s {image|images}.", in.diskCount(),
			len(holders), len(in.images))
		in.unread.Warn(p)
		for _, id := range slices.Sorted(maps.Keys(holders)) {
			p.Affect(kinds.VM, decort.Object{ID: id, Name: holders[id]}, "loses its disks on this storage")
		}
		for _, d := range in.disks {
			if len(d.VMs) == 0 {
				p.Affect(kinds.Disk, d.Object, effect)
			}
		}
		for _, image := range in.images {
			p.Affect(kinds.Image, image.Object, effect)
		}
		return nil
	},
}

type deleteSEPInput struct {
	sepContents
	users sepUsers
}

var deleteSEP = resource.Action[decort.SEP, deleteSEPInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *deleteSEPInput) {
		reads := survey.For(f)
		in.users.readHolders(reads)
		in.users.unread = in.read(f, reads, s)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in deleteSEPInput) error {
		if len(in.disks)+len(in.images) > 0 {
			return i18n.M("It still holds %s {disk|disks} and %s {image|images}. Move them, or decommission it first.",
				len(in.disks), len(in.images))
		}
		in.lose(p)
		if in.diskCount() > 0 {
			p.Warn("It still counts %s {disk|disks}, which may be in the recycle bin.", in.diskCount())
		}
		access.AffectAccounts(p, in.users.accounts, s.SharedWith, losesStorage)
		in.users.affectShutOut(p, s, "", everyone, onlyAccounts())
		p.Irreversible = true
		p.Add(plan.Do(i18n.M("Destroy %s", s.Name), decort.DeleteSEP(s.ID),
			decort.SEPStatus(s.ID, decort.Removed(false)...)).With(plan.Removal))
		return nil
	},
}
