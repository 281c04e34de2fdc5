package catalog

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// access is the tab and the actions by which users get rights on one kind.
type access[T decort.Record] struct {
	guard decort.Guard
	// keepsAdmin is set for a kind that must not lose its last administrator.
	keepsAdmin bool
}

const (
	grantSlug  = "grant-access"
	changeSlug = "change-access"
	revokeSlug = "revoke-access"
)

func (a access[T]) tab() resource.Tab[T] {
	load := func(ctx context.Context, c *decort.Client, record T) (resource.Content, error) {
		grants, err := a.guard.Read(c, ctx, record.Identity().ID)
		table := resource.NewTable("Nobody has been given access.", "User", "Right", "Given on")
		for _, g := range grants.Own {
			table.Add(userLink(g.User), rightValue(g.Right), resource.Text(record.Identity().Name)).
				Offer(url.Values{"user": {g.User}}, changeSlug, revokeSlug)
		}
		if o, ok := any(record).(owned); ok {
			for _, g := range grants.FromGroup {
				table.Add(userLink(g.User), rightValue(g.Right), inherited("resource group %s", groupLink(o.OwnedBy())))
			}
			for _, g := range grants.FromAccount {
				table.Add(userLink(g.User), rightValue(g.Right), inherited("account %s", accountLink(o.OwnedBy())))
			}
		}
		return resource.Content{Table: table}, err
	}
	return resource.Tab[T]{Slug: "access", Title: "Access", Panels: []resource.Panel[T]{{Title: "Users and rights", Actions: []string{grantSlug}, Load: load}}}
}

func inherited(from i18n.Key, link resource.Value) resource.Value {
	link.Text = i18n.M(from, link.Text)
	return link
}

func (a access[T]) actions() []resource.Operation[T] {
	return []resource.Operation[T]{
		resource.Action[T, grantInput]{Slug: grantSlug, Title: "Give access", Blocked: unsettledOrDeleted[T], Form: a.grantForm, Plan: a.planGrant},
		resource.Action[T, regrantInput]{Slug: changeSlug, Title: "Change the right", Place: resource.InPanel,
			Blocked: unsettledOrDeleted[T], Form: a.changeForm, Plan: a.planChange},
		resource.Action[T, regrantInput]{Slug: revokeSlug, Title: "Revoke access", Place: resource.InPanel, Danger: true,
			Blocked: unsettledOrDeleted[T], Form: a.revokeForm, Plan: a.planRevoke},
	}
}

// unsettledOrDeleted blocks the changes that something disabled can still take.
func unsettledOrDeleted[T decort.Record](record T) i18n.Key {
	if record.Identity().Status == decort.Disabled {
		return ""
	}
	return unusable(record)
}

type grantInput struct {
	present decort.Access
	grants  []decort.Grant
}

func (a access[T]) grantForm(f *resource.Form, record T, in *grantInput) {
	in.present = resource.Load(f, a.guard.Read, record.Identity().ID)
	grantsField(f, &in.grants, 1, slices.Concat(in.present.Own, in.present.FromGroup, in.present.FromAccount))
}

func (a access[T]) planGrant(p *plan.Plan, record T, in grantInput) error {
	o := record.Identity()
	if err := addGrants(p, a.guard, o, in.present.Own, in.grants); err != nil || len(p.Steps) > 0 {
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
}

func (a access[T]) granteeField(f *resource.Form, record T, in *regrantInput) {
	in.present = resource.Load(f, a.guard.Read, record.Identity().ID)
	choices := make([]form.Choice[decort.Grant], len(in.present.Own))
	for i, g := range in.present.Own {
		choices[i] = form.Choice[decort.Grant]{Value: g, Key: g.User, Label: i18n.Raw(g.User)}
	}
	form.OneOf(f.Form, &in.was, "user", "User", choices...)
}

// fromAbove is the greatest right that the user has through the group or the account.
func (in regrantInput) fromAbove() decort.Right {
	return slices.MaxFunc([]decort.Right{decort.RightOf(in.present.FromGroup, in.was.User), decort.RightOf(in.present.FromAccount, in.was.User)}, compareRights)
}

// checkLoss refuses, or warns of, what follows when a user is left with a lesser right.
func (a access[T]) checkLoss(p *plan.Plan, in regrantInput) error {
	if a.keepsAdmin && isOnlyAdmin(in.present.Own, in.was.User) {
		return form.Invalid("user", "%s is the only administrator. Make another one first.", in.was.User)
	}
	if above := in.fromAbove(); compareRights(above, in.right) > 0 {
		p.Warn("%s keeps a right that comes from the resource group or the account: %s.", in.was.User, rightValue(above).Text)
	}
	return nil
}

func (a access[T]) changeForm(f *resource.Form, record T, in *regrantInput) {
	a.granteeField(f, record, in)
	rightField(f, &in.right).Default(in.was.Right)
}

func (a access[T]) planChange(p *plan.Plan, record T, in regrantInput) error {
	if in.right == in.was.Right {
		return nil
	}
	o, to := record.Identity(), decort.Grant{User: in.was.User, Right: in.right}
	before, after := rightValue(in.was.Right).Text, rightValue(to.Right).Text
	if a.guard.Change != nil {
		p.Add(plan.Do(i18n.M("Change the right of %s", to.User), a.guard.Change(o.ID, to), a.guard.Holds(o.ID, to)).Change("Right", before, after))
		return a.checkLoss(p, in)
	}
	p.Add(a.revokeStep(o, to.User, a.guard.Revoke), grantStep(a.guard, o, to), // RG-6
		plan.Do(i18n.M("Give %s the former right back", to.User), a.guard.Grant(o.ID, in.was), a.guard.Holds(o.ID, in.was)).Run(plan.OnFailure))
	if in.was.Right == decort.AdminRight && in.fromAbove() != decort.AdminRight {
		p.Warn("The platform revokes a right before it gives another. If you are %s, you will be left with none.", to.User)
	}
	return a.checkLoss(p, in)
}

func (a access[T]) revokeStep(o decort.Object, user string, revoke func(decort.ID, string) decort.Call) plan.Step {
	return plan.Do(i18n.M("Revoke the access of %s to %s", user, o.Name), revoke(o.ID, user), a.guard.Holds(o.ID, decort.Grant{User: user})).With(plan.Removal)
}

func (a access[T]) revokeForm(f *resource.Form, record T, in *regrantInput) {
	a.granteeField(f, record, in)
	if a.guard.RevokeWithin != nil {
		f.Bool(&in.within, "everywhere", "Revoke their rights on its resource groups and VMs too").Default(true)
	}
}

func (a access[T]) planRevoke(p *plan.Plan, record T, in regrantInput) error {
	revoke := a.guard.Revoke
	if in.within {
		revoke = a.guard.RevokeWithin
	}
	p.Add(a.revokeStep(record.Identity(), in.was.User, revoke))
	var protected error
	if in.was.Removable != nil && !*in.was.Removable { // ACC-6
		protected = form.Invalid("user", "The platform does not allow %s to be removed.", in.was.User)
	}
	return cmp.Or(a.checkLoss(p, in), protected)
}
