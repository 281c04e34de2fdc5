package network

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	maxAccountsAtOnce          = 100
	everyAccount      i18n.Key = "Every account"
)

var extnetAccessActions = []resource.Operation[decort.Extnet]{grantExtnet, revokeExtnet}

func extnetAudience(e decort.Extnet) display.Value {
	if len(e.SharedWith) == 0 {
		return display.Say(everyAccount)
	}
	return display.Value{Text: i18n.M("%s {account|accounts}", len(e.SharedWith)), Number: float64(len(e.SharedWith))}
}

// sharedAccounts are those that the network names.
// One that is no longer listed goes by its ID, so that it can still be removed.
func sharedAccounts(c *decort.Client, ctx context.Context, e decort.Extnet) ([]decort.Account, error) {
	accounts, err := decort.All(ctx, c, (*decort.Client).Accounts, decort.Query{}, func(a decort.Account) bool {
		return slices.Contains(e.SharedWith, a.ID)
	})
	for _, id := range e.SharedWith {
		if !decort.HasID(accounts, id) {
			accounts = append(accounts, decort.Account{Object: decort.Object{ID: id, Name: "#" + id.String()}})
		}
	}
	return accounts, decort.UnlessHidden(err)
}

var extnetAccessPanel = resource.Panel[decort.Extnet]{Title: "Accounts", Actions: []string{"grant"},
	Load: func(ctx context.Context, c *decort.Client, e decort.Extnet) (display.Content, error) {
		table := display.NewTable("Every account may use it.", "Name", "State")
		if len(e.SharedWith) == 0 {
			return display.Content{Table: table}, nil
		}
		accounts, err := sharedAccounts(c, ctx, e)
		for _, account := range accounts {
			name := display.Link(kinds.Account, account.ID, account.Name)
			if account.Status == "" {
				name = display.Text(account.Name)
			}
			table.Add(name, state.StatusBadge(account)).Offer(fillWith("account", account.ID), "revoke")
		}
		return display.Content{Note: i18n.M("Only these accounts may use it."), Table: table}, err
	}}

// accountsField declares accounts other than those that are present.
func accountsField(f *resource.Form, into *[]decort.Account, least int, present []decort.ID) {
	form.Rows(f.Form, into, "accounts", "Accounts", least, maxAccountsAtOnce, func(account *decort.Account) {
		resource.Pick(f, account, "account", "Account", kinds.AccountSource, resource.Scope[decort.Account]{}).
			Must(func(a decort.Account) bool { return !slices.Contains(present, a.ID) }, "It has access already.")
	})
}

func shareExtnet(p *plan.Plan, network decort.Object, accounts []decort.Account) error {
	for i, account := range accounts {
		if decort.HasID(accounts[:i], account.ID) {
			return form.Invalid("accounts", "%s is given twice.", account.Name)
		}
		p.Add(plan.Do(i18n.M("Give %s access to %s", account.Name, network.Name),
			decort.ShareExtnet(network.ID, account.ID), decort.ExtnetShared(network.ID, account.ID)))
	}
	return nil
}

type extnetAccessInput struct {
	accounts []decort.Account
	vms      []decort.VM
}

// affectShutOut lists the VMs in the network whose accounts are about to lose it.
func (in extnetAccessInput) affectShutOut(p *plan.Plan, loses func(account decort.ID) bool) {
	for _, vm := range in.vms {
		if loses(vm.AccountID) {
			p.Affect(kinds.VM, vm.Object, "is in this network, which %s may no longer use", vm.AccountName)
		}
	}
}

var grantExtnet = resource.Action[decort.Extnet, extnetAccessInput]{
	Slug: "grant", Title: "Give access", Place: display.InPanel, Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, in *extnetAccessInput) {
		accountsField(f, &in.accounts, 1, e.SharedWith)
		if len(e.SharedWith) == 0 && f.Valid() {
			in.vms, _ = resource.LoadIfAllowed(f, (*decort.Client).ExtnetVMs, e)
		}
	},
	Plan: func(p *plan.Plan, e decort.Extnet, in extnetAccessInput) error {
		if len(e.SharedWith) == 0 {
			p.Warn("Every account may use this network now. Afterwards, only those named here may.")
			in.affectShutOut(p, func(account decort.ID) bool { return !decort.HasID(in.accounts, account) })
		}
		return shareExtnet(p, e.Object, in.accounts)
	},
}

var revokeExtnet = resource.Action[decort.Extnet, extnetAccessInput]{
	Slug: "revoke", Title: "Revoke access", Place: display.InPanel, Danger: true,
	Blocked: func(e decort.Extnet) i18n.Key {
		return cmp.Or(state.Unsettled(e), state.OnlyIf(len(e.SharedWith) > 0, "Every account may use it."))
	},
	Form: func(f *resource.Form, e decort.Extnet, in *extnetAccessInput) {
		in.accounts = make([]decort.Account, 1)
		numberedPartField(f, &in.accounts[0], "account", "Account", resource.Load(f, sharedAccounts, e),
			func(a decort.Account) (decort.ID, string) { return a.ID, a.Name })
		in.vms, _ = resource.LoadIfAllowed(f, (*decort.Client).ExtnetVMs, e)
	},
	Plan: func(p *plan.Plan, e decort.Extnet, in extnetAccessInput) error {
		account := in.accounts[0]
		if len(e.SharedWith) == 1 {
			p.Warn("This is the last account named. Without it, every account may use the network. To close the network, disable it instead.")
		} else {
			in.affectShutOut(p, func(id decort.ID) bool { return id == account.ID })
		}
		p.Add(plan.Do(i18n.M("Take away the access of %s to %s", account.Name, e.Name),
			decort.UnshareExtnet(e.ID, account.ID),
			decort.ExtnetUnshared(e.ID, account.ID)).With(plan.Removal))
		return nil
	},
}
