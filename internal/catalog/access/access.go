// Package access has the tab, actions and fields by which users get rights on an account, a resource group or a VM.
package access

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Control is the tab and the actions by which users get rights on one kind.
type Control[T decort.Record] struct {
	Guard decort.Guard
	// keepsAdmin is set for a kind that must not lose its last administrator.
	KeepsAdmin bool
}

const (
	grantSlug  = "grant-access"
	changeSlug = "change-access"
	revokeSlug = "revoke-access"
)

// Tab lists who has which right, and where it was given.
func (a Control[T]) Tab() resource.Tab[T] {
	load := func(ctx context.Context, c *decort.Client, record T) (display.Content, error) {
		grants, err := a.Guard.Read(c, ctx, record.Identity().ID)
		table := display.NewTable("Nobody has been given access.", "User", "Right", "Given on")
		for _, g := range grants.Own {
			table.Add(kinds.UserLink(g.User), RightValue(g.Right), display.Text(record.Identity().Name)).
				Offer(url.Values{"user": {g.User}}, changeSlug, revokeSlug)
		}
		if o, ok := any(record).(kinds.Owned); ok {
			for _, g := range grants.FromGroup {
				table.Add(kinds.UserLink(g.User), RightValue(g.Right),
					inherited("resource group %s", kinds.GroupLink(o.OwnedBy())))
			}
			for _, g := range grants.FromAccount {
				table.Add(kinds.UserLink(g.User), RightValue(g.Right),
					inherited("account %s", kinds.AccountLink(o.OwnedBy())))
			}
		}
		return display.Content{Table: table}, err
	}
	return resource.Tab[T]{Slug: "access", Title: "Access",
		Panels: []resource.Panel[T]{{Title: "Users and rights", Actions: []string{grantSlug}, Load: load}}}
}

func inherited(from i18n.Key, link display.Value) display.Value {
	link.Text = i18n.M(from, link.Text)
	return link
}

// Actions give, change and revoke access.
func (a Control[T]) Actions() []resource.Operation[T] {
	return resource.ForAdministrators[T](
		resource.Action[T, grantInput]{Slug: grantSlug, Title: "Give access", Blocked: state.UnsettledOrDeleted[T],
			Form: a.grantForm, Plan: a.planGrant},
		resource.Action[T, regrantInput]{Slug: changeSlug, Title: "Change the right", Place: display.InPanel,
			Blocked: state.UnsettledOrDeleted[T], Form: a.changeForm, Plan: a.planChange},
		resource.Action[T, regrantInput]{Slug: revokeSlug, Title: "Revoke access", Place: display.InPanel, Danger: true,
			Blocked: state.UnsettledOrDeleted[T], Form: a.revokeForm, Plan: a.planRevoke},
	)
}

type grantInput struct {
	present decort.Access
	grants  []decort.Grant
}

func (a Control[T]) grantForm(f *resource.Form, record T, in *grantInput) {
	in.present = resource.Load(f, a.Guard.Read, record.Identity().ID)
	GrantsField(f, &in.grants, 1, slices.Concat(in.present.Own, in.present.FromGroup, in.present.FromAccount))
}

func (a Control[T]) planGrant(p *plan.Plan, record T, in grantInput) error {
	o := record.Identity()
	if err := AddGrants(p, a.Guard, o, in.present.Own, in.grants); err != nil || len(p.Steps) > 0 {
		return err
	}
	return form.Invalid("users", "%s has access already. Change the right in the list of users.", in.grants[0].User)
}

// A regrantInput is a change to a grant that exists.
type regrantInput struct {
	present decort.Access
	was     decort.Grant
	right   decort.Right
	within  bool
	// below are the grants on what is inside an account or a group.
	below Rights
}

func (a Control[T]) granteeField(f *resource.Form, record T, in *regrantInput) {
	reads, id := survey.For(f), record.Identity().ID
	survey.Require(reads, &in.present, a.Guard.Read, id)
	switch any(record).(type) {
	case decort.Account:
		in.below.OnGroups(reads, id)
		in.below.OnVMs(reads, decort.Owner{AccountID: id})
	case decort.Group:
		in.below.OnVMs(reads, decort.Owner{GroupID: id})
	}
	in.below.Unread = reads.Finish(f)
	choices := make([]form.Choice[decort.Grant], len(in.present.Own))
	for i, g := range in.present.Own {
		choices[i] = form.Choice[decort.Grant]{Value: g, Key: g.User, Label: i18n.Raw(g.User)}
	}
	form.OneOf(f.Form, &in.was, "user", "User", choices...)
}

// fromAbove is the greatest right that the user has through the group or the account.
func (in regrantInput) fromAbove() decort.Right {
	return slices.MaxFunc([]decort.Right{decort.RightOf(in.present.FromGroup, in.was.User),
		decort.RightOf(in.present.FromAccount, in.was.User)}, compareRights)
}

// checkLoss refuses, or warns of, what follows when a user is left with a lesser right.
func (a Control[T]) checkLoss(p *plan.Plan, in regrantInput) error {
	if a.KeepsAdmin && IsOnlyAdmin(in.present.Own, in.was.User) {
		return form.Invalid("user", "%s is the only administrator. Make another one first.", in.was.User)
	}
	if above := in.fromAbove(); compareRights(above, in.right) > 0 {
		p.Warn("%s keeps a right that comes from the resource group or the account: %s.", in.was.User,
			RightValue(above).Text)
	}
	if compareRights(in.right, in.was.Right) > 0 {
		return nil
	}
	if below := in.below.Of(in.was.User); in.within {
		for _, held := range below {
			held.AffectLost(p)
		}
	} else {
		AffectKeptBelow(p, below, in.was.User, in.right)
	}
	in.below.WarnOfGaps(p)
	return nil
}

func (a Control[T]) changeForm(f *resource.Form, record T, in *regrantInput) {
	a.granteeField(f, record, in)
	rightField(f, &in.right).Default(in.was.Right)
}

func (a Control[T]) planChange(p *plan.Plan, record T, in regrantInput) error {
	if in.right == in.was.Right {
		return nil
	}
	o, to := record.Identity(), decort.Grant{User: in.was.User, Right: in.right}
	before, after := RightValue(in.was.Right).Text, RightValue(to.Right).Text
	if a.Guard.Change != nil {
		p.Add(plan.Do(i18n.M("Change the right of %s", to.User), a.Guard.Change(o.ID, to), a.Guard.Holds(o.ID, to)).
			Change("Right", before, after))
		return a.checkLoss(p, in)
	}
	// A right cannot be changed in place.
	p.Add(revokeStep(a.Guard, o, to.User, a.Guard.Revoke), grantStep(a.Guard, o, to),
		plan.Do(i18n.M("Give %s the former right back", to.User), a.Guard.Grant(o.ID, in.was),
			a.Guard.Holds(o.ID, in.was)).Run(plan.OnFailure))
	if in.was.Right == decort.AdminRight && in.fromAbove() != decort.AdminRight {
		p.Warn("The platform revokes a right before it gives another. If you are %s, you will be left with none.",
			to.User)
	}
	return a.checkLoss(p, in)
}

func revokeStep(
	guard decort.Guard, o decort.Object, user string, revoke func(decort.ID, string) decort.Call,
) plan.Step {
	return plan.Do(i18n.M("Revoke the access of %s to %s", user, o.Name), revoke(o.ID, user),
		guard.Holds(o.ID, decort.Grant{User: user})).With(plan.Removal)
}

func (a Control[T]) revokeForm(f *resource.Form, record T, in *regrantInput) {
	a.granteeField(f, record, in)
	if a.Guard.RevokeWithin != nil {
		f.Bool(&in.within, "everywhere", "Revoke their rights on its resource groups and VMs too").Default(true)
	}
}

func (a Control[T]) planRevoke(p *plan.Plan, record T, in regrantInput) error {
	revoke := a.Guard.Revoke
	if in.within {
		revoke = a.Guard.RevokeWithin
	}
	p.Add(revokeStep(a.Guard, record.Identity(), in.was.User, revoke))
	var protected error
	if in.was.Removable != nil && !*in.was.Removable {
		protected = form.Invalid("user", "The platform does not allow %s to be removed.", in.was.User)
	}
	return cmp.Or(a.checkLoss(p, in), protected)
}
