package tenancy

import (
	"context"
	"slices"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var accountAccess = access.Control[decort.Account]{Guard: decort.AccountGuard, KeepsAdmin: true}

// Accounts is the kind for accounts.
var Accounts = &resource.Kind[decort.Account]{
	Info: resource.Info{Slug: kinds.Account, Title: "Accounts", Section: kinds.TenancySection, Icon: "building-2",
		Filters: []resource.Filter{kinds.ByState("CONFIRMED", "DISABLED", "DELETED")}},
	Source:   resource.Source[decort.Account]{List: (*decort.Client).AccountsWithUse, Get: kinds.AccountSource.Get},
	State:    state.StatusBadge[decort.Account],
	Place:    relation.PlaceOf[decort.Account],
	Standing: kinds.OwnPage(kinds.Account, kinds.AccountStanding),
	TakesAlong: func(a decort.Account, part decort.Record) bool {
		owned, ok := part.(kinds.Owned)
		return ok && owned.OwnedBy().AccountID == a.ID && part.Identity().DeletedWith(a.Object)
	},
	Columns: []resource.Column[decort.Account]{
		{Key: "admins", Title: "Administrators", Value: func(a decort.Account) display.Value {
			return access.Administrators(a.ACL)
		}},
		useColumn("cpu_used", quota.CPU),
		limitColumn[decort.Account]("cpu", "vCPU quota", quota.CPU, resource.AdminOnly),
		useColumn("ram_used", quota.RAM),
		limitColumn[decort.Account]("ram", "Memory quota", quota.RAM, resource.AdminOnly),
		useColumn("disk_used", quota.Disk),
		limitColumn[decort.Account]("disk", "Disk quota", quota.Disk, resource.AdminOnly),
		gaugeColumn[decort.Account]("cpu_share", quota.CPU),
		gaugeColumn[decort.Account]("ram_share", quota.RAM),
		gaugeColumn[decort.Account]("disk_share", quota.Disk),
		fullestColumn[decort.Account](resource.AdminOnly, display.Everywhere),
		fullestColumn[decort.Account](resource.UserOnly, display.OnPages),
	},
	Facts: func(_ context.Context, _ *decort.Client, a decort.Account) []display.Fact {
		return show.WithOrigin(a, display.Is("Company", display.Text(a.Company)),
			display.Is("Administrators", access.Administrators(a.ACL)))
	},
	Tabs: slices.Concat(
		[]resource.Tab[decort.Account]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Account]{
			quotaPanel[decort.Account]((*decort.Client).AccountConsumption),
			show.RelatedPanel("Resource groups", kinds.Group, inAccount),
			allowancePanel[decort.Account](),
			grantedPanel,
		}}},
		accountContentTabs,
		[]resource.Tab[decort.Account]{accountAccess.Tab(),
			show.AuditTab[decort.Account](kinds.Account, (*decort.Client).AccountAudit)}),
	Creates: []resource.Operation[resource.New]{onboardCustomer, createAccount},
	Actions: slices.Concat(
		resource.ForAdministrators(editAccount, ofPlatform(quotaAction[decort.Account](accountQuotas,
			(*decort.Client).AccountConsumption)), allowanceAction[decort.Account]()),
		accountAccess.Actions(),
		resource.ForAdministrators(ofPlatform(enableAccount), ofPlatform(disableAccount),
			restoreAccount, deleteAccount)),
}

// ofPlatform is for what the platform's administrators decide about a customer, though the API may let a tenant.
func ofPlatform(operation resource.Operation[decort.Account]) resource.Operation[decort.Account] {
	return resource.Unlisted(resource.UserOnly, operation)
}

func inAccount(a decort.Account) decort.Query { return decort.Query{AccountID: a.ID} }

func accessEmailsField(f *resource.Form, into *bool) *form.Input[bool] {
	return f.Bool(into, "send_access_emails", "E-mail users when they are given access")
}

var editAccount = resource.Action[decort.Account, decort.AccountSettings]{
	Slug: "edit", Title: "Edit", Inverse: "edit", Blocked: state.UnsettledOrDeleted[decort.Account],
	Form: func(f *resource.Form, a decort.Account, in *decort.AccountSettings) {
		name := fields.Name(f, &in.Name).Default(a.Name)
		accessEmailsField(f, &in.SendAccessEmails).Default(a.SendAccessEmails)
		fields.MustBeFree(f, name, decort.FindAccount(in.Name), a.ID)
	},
	Plan: func(p *plan.Plan, a decort.Account, in decort.AccountSettings) error {
		if in == a.Settings() {
			return nil
		}
		step := plan.Do(i18n.M("Update %s", a.Name), decort.UpdateAccount(a, in), decort.AccountSet(a.ID, in)).
			Change("Name", i18n.Raw(a.Name), i18n.Raw(in.Name)).
			Change("E-mail users when they are given access", i18n.YesNo(a.SendAccessEmails),
				i18n.YesNo(in.SendAccessEmails))
		return addUpdate(p, a, step, decort.Quotas{})
	},
}

var deleteAccount = resource.Action[decort.Account, deleteHolderInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Account],
	Form: func(f *resource.Form, a decort.Account, in *deleteHolderInput) { in.declare(f, a) },
	Plan: func(p *plan.Plan, a decort.Account, in deleteHolderInput) error {
		p.Add(actions.DeleteStep(p, in.permanently, decort.DeleteAccount(a.ID, in.permanently),
			decort.AccountStatus, a.ID))
		in.list(p)
		return nil
	},
}
