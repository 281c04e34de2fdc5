package catalog

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var accountSource = resource.Source[decort.Account]{List: (*decort.Client).Accounts, Get: resource.ByID((*decort.Client).Account)}

var accountAccess = access[decort.Account]{guard: decort.AccountGuard, keepsAdmin: true}

var accounts = &resource.Kind[decort.Account]{
	Info: resource.Info{Slug: accountKind, Title: "Accounts", Section: tenancySection, Icon: "building-2",
		Filters: []resource.Filter{byState("CONFIRMED", "DISABLED", "DELETED")}},
	Source: resource.Source[decort.Account]{List: (*decort.Client).AccountsWithUse, Get: accountSource.Get},
	State:  statusBadge[decort.Account],
	Columns: []resource.Column[decort.Account]{
		{Key: "admins", Title: "Administrators", Value: func(a decort.Account) resource.Value { return administrators(a.ACL) }},
		useColumn("cpu_used", "vCPUs", cpuMeasure), limitColumn[decort.Account]("cpu", "vCPU quota", cpuMeasure, resource.AdminOnly),
		useColumn("ram_used", "Memory", ramMeasure), limitColumn[decort.Account]("ram", "Memory quota", ramMeasure, resource.AdminOnly),
		useColumn("disk_used", "Disks", diskMeasure), limitColumn[decort.Account]("disk", "Disk quota", diskMeasure, resource.AdminOnly),
	},
	Facts: func(_ context.Context, _ *decort.Client, a decort.Account) []resource.Fact {
		return withOrigin(a, resource.Is("Company", resource.Text(a.Company)), resource.Is("Administrators", administrators(a.ACL)))
	},
	Tabs: slices.Concat(
		[]resource.Tab[decort.Account]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Account]{
			quotaPanel[decort.Account]((*decort.Client).AccountConsumption),
			related("Resource groups", groupKind, inAccount),
			allowancePanel[decort.Account](),
		}}},
		accountContentTabs,
		[]resource.Tab[decort.Account]{accountAccess.tab(), auditTab[decort.Account]((*decort.Client).AccountAudit)}),
	Creates: []resource.Operation[resource.New]{onboardCustomer, createAccount},
	Actions: slices.Concat(
		[]resource.Operation[decort.Account]{editAccount, quotaAction[decort.Account](accountQuotas, (*decort.Client).AccountConsumption), allowanceAction[decort.Account]()},
		accountAccess.actions(),
		[]resource.Operation[decort.Account]{
			enableAction[decort.Account](decort.AccountStatus, decort.EnableAccount),
			disableAction[decort.Account](decort.AccountStatus, decort.DisableAccount),
			restoreAction[decort.Account](decort.AccountStatus, decort.RestoreAccount, nil), deleteAccount}),
}

func inAccount(a decort.Account) decort.Query { return decort.Query{AccountID: a.ID} }

func accessEmailsField(f *resource.Form, into *bool) *form.Input[bool] {
	return f.Bool(into, "send_access_emails", "E-mail users when they are given access")
}

var editAccount = resource.Action[decort.Account, decort.AccountSettings]{
	Slug: "edit", Title: "Edit", Blocked: unsettledOrDeleted[decort.Account],
	Form: func(f *resource.Form, a decort.Account, in *decort.AccountSettings) {
		name := nameField(f, &in.Name).Default(a.Name)
		accessEmailsField(f, &in.SendAccessEmails).Default(a.SendAccessEmails)
		mustBeFree(f, name, decort.FindAccount(in.Name), a.ID)
	},
	Plan: func(p *plan.Plan, a decort.Account, in decort.AccountSettings) error {
		if in != a.Settings() {
			p.Add(plan.Do(i18n.M("Update %s", a.Name), decort.UpdateAccount(a, in), decort.AccountSet(a.ID, in)).
				Change("Name", i18n.Raw(a.Name), i18n.Raw(in.Name)).
				Change("E-mail users when they are given access", i18n.YesNo(a.SendAccessEmails), i18n.YesNo(in.SendAccessEmails)))
		}
		return nil
	},
}

var deleteAccount = resource.Action[decort.Account, deleteHolderInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: unsettled[decort.Account],
	Form: func(f *resource.Form, a decort.Account, in *deleteHolderInput) {
		in.declare(f, a.Status, decort.Owner{AccountID: a.ID})
	},
	Plan: func(p *plan.Plan, a decort.Account, in deleteHolderInput) error {
		p.Add(deleteStep(p, in.permanently, decort.DeleteAccount(a.ID, in.permanently), decort.AccountStatus, a.ID))
		in.list(p)
		return nil
	},
}
