package tenancy

import (
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/groupcopy"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var copyGroup = resource.Action[decort.Group, groupcopy.Copy]{
	Slug: "copy", Title: "Copy the group", Blocked: state.UnsettledOrDeleted[decort.Group], Form: copyGroupForm,
	Plan: func(p *plan.Plan, _ decort.Group, contents groupcopy.Copy) error { return contents.Plan(p) },
}

func copyGroupForm(f *resource.Form, original decort.Group, contents *groupcopy.Copy) {
	var in createGroupInput
	name := fields.Name(f, &in.Name)
	resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
		resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]}).SuggestIfUsable(original.AccountID.String())
	fields.MustBeFree(f, name, decort.FindGroup(in.account.ID, in.Name), 0)
	fields.GridSuggesting(f, &in.grid, original.GID)
	fields.Description(f, &in.Description, "")
	var withQuotas bool
	f.Bool(&withQuotas, "quotas", "Give it the same quotas").Default(true)

	group := plan.Plan{Title: i18n.M(createGroup.Title)}
	made := decort.Group{Object: decort.Object{ID: group.NextID(), Name: in.Name}, GID: in.grid.GID,
		Owner: decort.Owner{AccountID: in.account.ID, AccountName: in.account.Name}}
	if withQuotas {
		made.Limits, in.quotas = original.Limits, quotasLike(original.Limits, in.account.Limits)
	}
	in.DefNet, in.RegisterComputes = decort.DefNetNone, original.RegisterComputes
	_ = in.plan(&group) // only a grant can fail, and it has none
	contents.Declare(f, original, made, group)
}

// quotasLike gives a new group some limits. above are those of its account.
func quotasLike(limits, above *decort.Limits) quotaInput {
	in := quotaInput{settings: groupQuotas, above: above}
	for _, s := range groupQuotas {
		if limit := limitOf(s.Measure, limits); limit >= 0 {
			*s.slot(&in.to) = new(int(limit))
		}
	}
	return in
}
