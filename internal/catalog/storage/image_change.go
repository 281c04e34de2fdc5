package storage

import (
	"cmp"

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

func whenImageReadOnly(i decort.Image) i18n.Key {
	return state.OnlyIf(!i.ReadOnly, "It belongs to the platform. Only an administrator can change it.")
}

func whenImageFixed(i decort.Image) i18n.Key {
	return cmp.Or(whenImageReadOnly(i), state.OnlyIf(i.Status != decort.Deleted, "It has been deleted."),
		state.Unusable(i))
}

type linkImageInput struct{ from, to decort.Image }

var linkImage = resource.Action[decort.Image, linkImageInput]{
	Slug: "link", Title: "Point at another image", Place: display.Primary,
	Blocked: func(i decort.Image) i18n.Key {
		return cmp.Or(state.OnlyIf(i.IsVirtual(), "Only a virtual image points at another."), whenImageFixed(i))
	},
	Form: func(f *resource.Form, i decort.Image, in *linkImageInput) {
		imageTargetField(f, &in.to)
		in.from, _ = resource.LoadIfAllowed(f, (*decort.Client).Image, i.TargetID)
	},
	Plan: func(p *plan.Plan, i decort.Image, in linkImageInput) error {
		if in.to.ID == i.TargetID {
			return nil
		}
		p.Touch(kinds.Image, in.to.ID)
		p.Add(plan.Do(i18n.M("Point %s at %s", i.Name, in.to.Name), decort.LinkImage(i.ID, in.to.ID),
			decort.ImageLinked(i.ID, in.to.ID)).
			Change("Points at", i18n.Raw(in.from.Name), i18n.Raw(in.to.Name)))
		return nil
	},
}

var renameImage = resource.Action[decort.Image, string]{
	Slug: "rename", Title: "Rename", Inverse: "rename", Blocked: whenImageFixed,
	Form: func(f *resource.Form, i decort.Image, name *string) {
		WarnOfImagesNamed(f, fields.Name(f, name).Default(i.Name), i.AccountID, i.ID)
	},
	Plan: func(p *plan.Plan, i decort.Image, name string) error {
		if name != i.Name {
			p.Add(plan.Do(i18n.M("Rename the image"), decort.RenameImage(i.ID, name), decort.ImageNamed(i.ID, name)).
				Change("Name", i18n.Raw(i.Name), i18n.Raw(name)))
		}
		return nil
	},
}

type deleteImageInput struct {
	permanently bool
	imageUsers
}

var deleteImage = resource.Action[decort.Image, deleteImageInput]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(i decort.Image) i18n.Key { return cmp.Or(whenImageReadOnly(i), state.Unsettled(i)) },
	Form: func(f *resource.Form, i decort.Image, in *deleteImageInput) {
		fields.Permanently(f, &in.permanently, i.Status)
		in.load(f, i)
	},
	Plan: func(p *plan.Plan, i decort.Image, in deleteImageInput) error {
		if in.permanently && i.IsCD() && len(in.vms) > 0 { // a CD that is in use cannot be destroyed
			return form.Invalid("permanently", "It is in the drive of %s. Eject it first.", in.vms[0].Name)
		}
		p.Add(actions.DeleteStep(p, in.permanently, decort.DeleteImage(i, in.permanently), decort.ImageStatus, i.ID))
		p.Irreversible = true
		if !in.permanently {
			p.Warn("The platform has no call that takes an image out of the recycle bin.")
		}
		in.affectAll(p, i, "uses it")
		return nil
	},
}
