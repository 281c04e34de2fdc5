package tenancy

import (
	"context"
	"slices"
	"strings"

	"decort-console/internal/catalog/access"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the disable and enable of an account. The platform may let an account's own administrators enable it,
// so a suspension may lower their rights for its length.

type suspendInput struct {
	relation.Graph
	byAdmin, lower bool
	// keeper is the admin who asks. They hold the account meanwhile, as it cannot be left with no administrator.
	keeper string
}

var disableAccount = resource.Action[decort.Account, suspendInput]{
	Slug: "disable", Title: "Disable", Blocked: state.NotEnabled[decort.Account],
	Form: func(f *resource.Form, a decort.Account, in *suspendInput) {
		resource.Prefetch(f, relation.Around, decort.Record(a))
		if in.byAdmin = f.Admin(); in.byAdmin {
			in.lowerField(f)
		}
		in.Graph = relation.Load(f, a)
	},
	Plan: func(p *plan.Plan, a decort.Account, in suspendInput) error {
		p.Add(actions.DisableStep(a.Object, decort.AccountStatus, decort.DisableAccount))
		if in.lower {
			lowerAdministrators(p, a, in.keeper)
		} else if in.byAdmin {
			p.Warn("The platform may let the account's own administrators enable it again.")
		}
		in.PlanStop(p)
		return nil
	},
}

func (in *suspendInput) lowerField(f *resource.Form) {
	field := f.Bool(&in.lower, "lower_rights", "Let its administrators only read, until it is enabled").
		Hint("Otherwise they may be able to enable it themselves. You become its administrator meanwhile.")
	if in.lower {
		in.keeper = resource.Load(f, func(c *decort.Client, ctx context.Context, _ struct{}) (string, error) {
			return c.OwnName(ctx)
		}, struct{}{})
		field.Must(func(bool) bool { return in.keeper != "" },
			"Your own name was not found among the platform's users, and the account must keep an administrator.")
	}
}

func lowerAdministrators(p *plan.Plan, a decort.Account, keeper string) {
	change := func(user string, to decort.Right) {
		p.Undone.Grants = append(p.Undone.Grants, decort.Grant{User: user, Right: decort.RightOf(a.ACL, user)})
		p.Add(rightStep(a, decort.Grant{User: user, Right: to}))
	}
	if decort.RightOf(a.ACL, keeper) != decort.AdminRight {
		change(keeper, decort.AdminRight)
	}
	for _, g := range a.ACL {
		if g.Right == decort.AdminRight && !strings.EqualFold(g.User, keeper) {
			change(g.User, decort.ReadRight)
		}
	}
	p.Warn("Rights that were given on its resource groups and VMs stay as they are.")
}

// rightStep gives, changes or revokes a right on an account.
func rightStep(a decort.Account, to decort.Grant) plan.Step {
	guard, was := decort.AccountGuard, decort.RightOf(a.ACL, to.User)
	title, call := i18n.M("Change the right of %s", to.User), guard.Change(a.ID, to)
	switch {
	case was == decort.NoRight:
		title, call = i18n.M("Give %s access to %s", to.User, a.Name), guard.Grant(a.ID, to)
	case to.Right == decort.NoRight:
		title, call = i18n.M("Revoke the access of %s to %s", to.User, a.Name), guard.Revoke(a.ID, to.User)
	}
	return plan.Do(title, call, guard.Holds(a.ID, to)).
		Change("Right", access.RightValue(was).Text, access.RightValue(to.Right).Text)
}

var (
	enableAccount = endingSuspension(actions.Starting(actions.Enable[decort.Account](decort.AccountStatus,
		decort.EnableAccount)))
	restoreAccount = endingSuspension(actions.PuttingBack(actions.Restore[decort.Account](decort.AccountStatus,
		decort.RestoreAccount, nil)))
)

type accountComeback = resource.Action[decort.Account, relation.Comeback]

// endingSuspension makes an action that puts an account back in service give back the rights that were lowered.
func endingSuspension(action accountComeback) accountComeback {
	planRest := action.Plan
	action.Plan = func(p *plan.Plan, a decort.Account, in relation.Comeback) error {
		err := planRest(p, a, in)
		p.Steps = slices.Insert(p.Steps, 1, givingBackRights(p, a, in.Grants)...) // before any start, which may fail
		return err
	}
	return action
}

// givingBackRights undoes lowerAdministrators, last change first. A right that has changed again since stays.
func givingBackRights(p *plan.Plan, a decort.Account, former []decort.Grant) (steps []plan.Step) {
	now := slices.Clone(a.ACL)
	for _, was := range slices.Backward(former) {
		lowered := was.Right == decort.AdminRight
		switch right := decort.RightOf(now, was.User); {
		case right == was.Right:
		case lowered && right == decort.ReadRight:
			steps, now = append(steps, rightStep(a, was)), append([]decort.Grant{was}, now...)
		case !lowered && right == decort.AdminRight && !access.IsOnlyAdmin(now, was.User):
			steps = append(steps, rightStep(a, was))
		default:
			p.Warn("The right of %s has changed since, or is needed, and stays as it is.", was.User)
		}
	}
	return steps
}
