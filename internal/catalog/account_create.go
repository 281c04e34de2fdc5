package catalog

import (
	"cmp"
	"net/mail"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type createAccountInput struct {
	decort.NewAccount
	quotas   quotaInput
	users    []decort.Grant
	disabled bool
}

func (in *createAccountInput) declare(f *resource.Form) {
	name := nameField(f, &in.Name)
	mustBeFree(f, name, decort.FindAccount(in.Name), 0)
	userField(f, &in.Owner, "owner", "Owner", nil)
	f.Text(&in.Email, "email", "Owner's e-mail").Optional().Must(func(text string) bool {
		address, err := mail.ParseAddress(text)
		return err == nil && address.Address == text
	}, "Use an address such as name@example.com.")
	f.Section("Quotas. An empty field means no limit")
	in.quotas.declare(f, accountQuotas)
}

func (in *createAccountInput) declareUsers(f *resource.Form) {
	f.Section("Access")
	grantsField(f, &in.users, 0, nil)
	accessEmailsField(f, &in.SendAccessEmails).Default(true)
}

// create adds the step that makes the account, and returns what later steps can refer to.
func (in createAccountInput) create(p *plan.Plan) decort.Object {
	in.Quotas = in.quotas.to
	settled := decort.AccountStatus(p.NextID(), append(slices.Clone(decort.InService), decort.Disabled)...)
	step := plan.Do(i18n.M("Create the account %s", in.Name), decort.CreateAccount(in.NewAccount), settled).Set("Owner", i18n.Raw(in.Owner))
	return decort.Object{Name: in.Name, ID: p.Create(accountKind, decort.FindAccount(in.Name), in.quotas.describe(p, step))}
}

func (in createAccountInput) addUsers(p *plan.Plan, account decort.Object) error {
	return addGrants(p, decort.AccountGuard, account, []decort.Grant{{User: in.Owner, Right: decort.AdminRight}}, in.users)
}

func disableNew(o decort.Object, status statusCheck, disable plainCall) plan.Step {
	return plan.Do(i18n.M("Disable %s", o.Name), disable(o.ID), status(o.ID, decort.Disabled))
}

// createAccount follows the order of ACC-1: create, disable, add users.
var createAccount = resource.Action[resource.New, createAccountInput]{
	Slug: "create", Title: "Create account", Modes: resource.AdminOnly,
	Form: func(f *resource.Form, _ resource.New, in *createAccountInput) {
		in.declare(f)
		in.declareUsers(f)
		f.Bool(&in.disabled, "disabled", "Leave it disabled for now")
	},
	Plan: func(p *plan.Plan, _ resource.New, in createAccountInput) error {
		account := in.create(p)
		if in.disabled {
			p.Add(disableNew(account, decort.AccountStatus, decort.DisableAccount))
		}
		return in.addUsers(p, account)
	},
}

type onboardInput struct {
	account createAccountInput
	group   createGroupInput
}

// onboardCustomer undoes nothing after a failure, so that Retry goes on from the failed step.
var onboardCustomer = resource.Action[resource.New, onboardInput]{
	Slug: "onboard", Title: "Onboard a customer", Modes: resource.AdminOnly,
	Form: func(f *resource.Form, _ resource.New, in *onboardInput) {
		in.account.declare(f)
		f.Section("First resource group")
		labelledNameField(f, &in.group.Name, "group", "Group name").Default("main")
		gridField(f, &in.group.grid)
		in.group.declareNetwork(f)
		in.account.declareUsers(f)
	},
	Plan: func(p *plan.Plan, _ resource.New, in onboardInput) error {
		account := in.account.create(p)
		in.group.account.Object, in.group.Owner = account, in.account.Owner
		return cmp.Or(in.group.fitsAddresses(in.account.quotas.to), in.group.plan(p), in.account.addUsers(p, account))
	},
}
