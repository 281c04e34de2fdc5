package tenancy

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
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
	// newOwner is set if the owner is to be created first.
	newOwner bool
}

func (in *createAccountInput) declare(f *resource.Form) {
	name := fields.Name(f, &in.Name)
	fields.MustBeFree(f, name, decort.FindAccount(in.Name), 0)
	in.declareOwner(f)
	f.Section("Quotas. An empty field means no limit")
	in.quotas.declare(f, accountQuotas)
}

func (in *createAccountInput) declareOwner(f *resource.Form) {
	f.Bool(&in.newOwner, "new_owner", "The owner is a new user, who signs in through an SSO")
	if in.newOwner {
		newUsernameField(f, &in.Owner, "owner", "Owner").
			Must(func(name string) bool { return strings.Contains(strings.Trim(name, "@"), "@") },
				"For sign-in through an SSO, end it with @ and the SSO's name.")
	} else {
		access.UserField(f, &in.Owner, "owner", "Owner", nil)
	}
	email := f.Email(&in.Email, "email", "Owner's e-mail")
	if !in.newOwner {
		email.Optional()
	}
}

func (in *createAccountInput) declareUsers(f *resource.Form) {
	f.Section("Access")
	access.GrantsField(f, &in.users, 0, nil)
	accessEmailsField(f, &in.SendAccessEmails).Default(true)
}

// create adds the steps that make the account and any new owner, and returns what later steps can refer to.
func (in createAccountInput) create(p *plan.Plan) decort.Object {
	if in.newOwner {
		p.CreateNamed(kinds.User, in.Owner, createUserStep(decort.NewUser{Name: in.Owner, Emails: []string{in.Email}}))
	}
	in.Quotas = in.quotas.to
	settled := decort.AccountStatus(p.NextID(), append(slices.Clone(decort.InService), decort.Disabled)...)
	step := plan.Do(i18n.M("Create the account %s", in.Name), decort.CreateAccount(in.NewAccount), settled).
		Set("Owner", i18n.Raw(in.Owner))
	return decort.Object{Name: in.Name,
		ID: p.Create(kinds.Account, decort.FindAccount(in.Name), in.quotas.describe(p, step))}
}

func (in createAccountInput) addUsers(p *plan.Plan, account decort.Object) error {
	return access.AddGrants(p, decort.AccountGuard, account, []decort.Grant{{User: in.Owner, Right: decort.AdminRight}},
		in.users)
}

func disableNew(o decort.Object, status actions.StatusCheck, disable actions.PlainCall) plan.Step {
	return plan.Do(i18n.M("Disable %s", o.Name), disable(o.ID), status(o.ID, decort.Disabled))
}

// createAccount creates the account, disables it if asked, and then adds its users.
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
		fields.LabelledName(f, &in.group.Name, "group", "Group name").Default("main")
		in.group.declareGrid(f)
		in.group.declareNetwork(f)
		in.account.declareUsers(f)
	},
	Plan: func(p *plan.Plan, _ resource.New, in onboardInput) error {
		account := in.account.create(p)
		in.group.account.Object, in.group.Owner = account, in.account.Owner
		return cmp.Or(in.group.fitsAddresses(in.account.quotas.to), in.group.plan(p), in.account.addUsers(p, account))
	},
}
