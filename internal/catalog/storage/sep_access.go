package storage

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/survey"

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

const (
	firstOnList i18n.Key = "So far nobody is named, which leaves it open. With this, it may be closed to all others."
	lastOnList  i18n.Key = "Nobody else is named. With an empty list, the platform may open it to all."
)

var sepAccessPanels = []resource.Panel[decort.SEP]{
	{Title: "Accounts", Actions: []string{"grant", "open"}, Load: sepAccounts},
	{Title: "Pools", Actions: []string{"grant-pool"}, Load: poolGrants},
	{Title: "Allowances that name its pools", Load: sepAllowances},
}

func sepAccounts(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
	table := display.NewTable("Every account may use it.", "Account")
	if !s.OpenToAll() {
		for _, account := range rollFor(ctx, c, (*decort.Client).AccountsAndBin, s.SharedWith).only(s.SharedWith) {
			table.Add(display.Link(kinds.Account, account.ID, account.Name)).
				Offer(url.Values{"account": {account.Key()}}, "revoke")
		}
	}
	return display.Content{Table: table}, nil
}

func poolGrants(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
	pools, err := ReadPools(ctx, c, s.ID)
	var accountIDs, groupIDs []decort.ID
	for _, pool := range pools {
		accountIDs, groupIDs = append(accountIDs, pool.AccountIDs...), append(groupIDs, pool.GroupIDs...)
	}
	accounts, groups := rollFor(ctx, c, (*decort.Client).AccountsAndBin, accountIDs),
		rollFor(ctx, c, (*decort.Client).Groups, groupIDs)
	table := display.NewTable("It has no pool. Pools are set in its configuration.", "Pool", "Available to", "Type")
	for _, pool := range pools {
		add := func(holders roll, kind, field string, what display.Value) {
			for _, holder := range holders {
				table.Add(display.Text(pool.Name), display.Link(kind, holder.ID, holder.Name), what).
					Offer(url.Values{"pool": {pool.Name}, field: {holder.Key()}}, "revoke-pool")
			}
		}
		add(accounts.only(pool.AccountIDs), kinds.Account, "account", display.Say("Account"))
		add(groups.only(pool.GroupIDs), kinds.Group, "group", display.Say("Resource group"))
		if len(pool.AccountIDs)+len(pool.GroupIDs) == 0 {
			table.Add(display.Text(pool.Name), display.Say("Not restricted"), display.Value{})
		}
	}
	return display.Content{Table: table}, err
}

type sepGrantInput struct {
	account decort.Object
	users   sepUsers
}

var grantSEP = resource.Action[decort.SEP, sepGrantInput]{
	Slug: "grant", Title: "Give access", Place: display.InPanel, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *sepGrantInput) {
		reads := survey.For(f)
		if s.OpenToAll() {
			in.users.read(reads, s)
		}
		var account decort.Account
		resource.Pick(f, &account, "account", "Account", kinds.AccountSource, resource.Scope[decort.Account]{}).
			Must(func(a decort.Account) bool { return !slices.Contains(s.SharedWith, a.ID) }, "It has access already.")
		in.account, in.users.unread = account.Object, reads.Finish(f)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in sepGrantInput) error {
		account := in.account
		if s.OpenToAll() {
			p.Warn(firstOnList)
			in.users.affectShutOut(p, s, "", everyone, onlyAccounts(append(slices.Clone(s.SharedWith), account.ID)...))
		}
		p.Add(plan.Do(i18n.M("Let %s use %s", account.Name, s.Name), decort.GrantSEP(s.ID, account.ID),
			decort.SEPSharedWith(s.ID, decort.Membership{IDs: []decort.ID{account.ID}, On: true})))
		return nil
	},
}

func unlessSEPRestricted(s decort.SEP) i18n.Key {
	return cmp.Or(whenSEPFixed(s), state.OnlyIf(!s.OpenToAll(), "Every account may use it."))
}

// listedField offers those on a list, so that one that has been deleted can be taken off too.
func listedField(f *resource.Form, name string, label i18n.Key, holders roll) (decort.Object, *form.Input[decort.ID]) {
	var id decort.ID
	field := form.OneOf(f.Form, &id, name, label, fields.IDChoices(holders)...)
	if id == 0 {
		return decort.Object{}, field
	}
	return holders.find(id), field
}

var revokeSEP = resource.Action[decort.SEP, sepGrantInput]{
	Slug: "revoke", Title: "Revoke access", Place: display.InPanel, Danger: true, Blocked: unlessSEPRestricted,
	Form: func(f *resource.Form, s decort.SEP, in *sepGrantInput) {
		reads := survey.For(f)
		in.users.read(reads, s)
		in.users.unread = reads.Finish(f)
		in.account, _ = listedField(f, "account", "Account", rollOf(in.users.accounts).only(s.SharedWith))
	},
	Plan: func(p *plan.Plan, s decort.SEP, in sepGrantInput) error {
		account := in.account
		if len(s.SharedWith) == 1 {
			p.Warn(lastOnList)
		}
		// The last one is named too, as it is unconfirmed that an empty list opens the SEP.
		p.Affect(kinds.Account, account, losesStorage)
		in.users.affectShutOut(p, s, "", onlyAccounts(account.ID), onlyAccounts())
		p.Add(plan.Do(i18n.M("Stop %s from using %s", account.Name, s.Name), decort.RevokeSEP(s.ID, account.ID),
			decort.SEPSharedWith(s.ID, decort.Membership{IDs: []decort.ID{account.ID}})).With(plan.Removal))
		return nil
	},
}

var openSEP = actions.OneStep("open", "Open to all", display.InPanel, unlessSEPRestricted,
	func(s decort.SEP) plan.Step {
		return plan.Do(i18n.M("Let every account use %s", s.Name), decort.GrantSEP(s.ID, 0),
			decort.SEPOpen(s.ID, true)).
			Change("Available to", sepAudience(s).Text, i18n.M("Everyone")).With(plan.Removal).WithReadBack()
	})

type poolGrantInput struct {
	pool           decort.Pool
	account, group decort.Object
	users          sepUsers
}

// poolField starts to read the pool and its users, which are there once the survey has finished.
func (in *poolGrantInput) poolField(f *resource.Form, s decort.SEP) *survey.Survey {
	var name string
	reads := survey.For(f)
	if fields.Pool(f, &name, s.ID).OK() {
		survey.Require(reads, &in.pool, (*decort.Client).Pool, decort.PoolRef{SEPID: s.ID, Name: name})
		in.users.read(reads, s)
	}
	return reads
}

// grant gives the grant and its holder's name. Access is per account or per group.
func (in poolGrantInput) grant() (decort.PoolGrant, string, error) {
	if (in.account.ID == 0) == (in.group.ID == 0) {
		return decort.PoolGrant{}, "", form.Invalid("account", "Choose either an account or a resource group.")
	}
	return decort.PoolGrant{Pool: in.pool.Name, AccountID: in.account.ID, GroupID: in.group.ID}, in.account.Name +
		in.group.Name, nil
}

// grantee is the ID of an account or a group as a list, which is empty if none was chosen.
func grantee(o decort.Object) []decort.ID {
	if o.ID == 0 {
		return nil
	}
	return []decort.ID{o.ID}
}

// affectGrantee names the one whose grant is revoked, and says if a grant on the other level leaves it the pool.
func (in poolGrantInput) affectGrantee(p *plan.Plan) {
	const losesPool = "loses its access to the pool"
	if in.account.ID != 0 {
		p.Affect(kinds.Account, in.account, losesPool)
		for _, g := range in.users.groups {
			if g.AccountID == in.account.ID && slices.Contains(in.pool.GroupIDs, g.ID) {
				p.Affect(kinds.Group, g.Object, "keeps the pool, which was given to the group itself")
			}
		}
		return
	}
	throughAccount := slices.ContainsFunc(in.users.groups, func(g decort.Group) bool {
		return g.ID == in.group.ID && slices.Contains(in.pool.AccountIDs, g.AccountID)
	})
	if throughAccount {
		p.Warn("%s keeps the pool, as its account has access to it.", in.group.Name)
	} else {
		p.Affect(kinds.Group, in.group, losesPool)
	}
}

var grantPool = resource.Action[decort.SEP, poolGrantInput]{
	Slug: "grant-pool", Title: "Give access to a pool", Place: display.InPanel, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *poolGrantInput) {
		reads := in.poolField(f, s)
		var account decort.Account
		var group decort.Group
		resource.Pick(f, &account, "account", "Account", kinds.AccountSource, resource.Scope[decort.Account]{}).
			Optional().
			Hint("Choose either an account or a resource group.")
		resource.Pick(f, &group, "group", "Resource group", kinds.GroupSource,
			resource.Scope[decort.Group]{Keep: func(g decort.Group) bool { return g.GID == s.GID }}).Optional()
		in.account, in.group = account.Object, group.Object
		in.users.unread = reads.Finish(f)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in poolGrantInput) error {
		grant, holder, err := in.grant()
		if err != nil || in.pool.Has(grant) {
			return cmp.Or[error](err, i18n.M("It has access already."))
		}
		if len(in.pool.AccountIDs)+len(in.pool.GroupIDs) == 0 {
			p.Warn(firstOnList)
			in.users.affectShutOut(p, s, grant.Pool, everyone, in.users.namedOn(grantee(in.account), grantee(in.group)))
		}
		p.Add(plan.Do(i18n.M("Let %s use %s", holder, grant.Pool), decort.GrantPool(s.ID, grant),
			decort.PoolGranted(s.ID, grant, true)))
		return nil
	},
}

var revokePool = resource.Action[decort.SEP, poolGrantInput]{
	Slug: "revoke-pool", Title: "Revoke access", Place: display.InPanel, Danger: true, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *poolGrantInput) {
		reads := in.poolField(f, s)
		in.users.unread = reads.Finish(f)
		var account, group *form.Input[decort.ID]
		in.account, account = listedField(f, "account", "Account", rollOf(in.users.accounts).only(in.pool.AccountIDs))
		in.group, group = listedField(f, "group", "Resource group", rollOf(in.users.groups).only(in.pool.GroupIDs))
		account.Optional()
		group.Optional()
	},
	Plan: func(p *plan.Plan, s decort.SEP, in poolGrantInput) error {
		grant, holder, err := in.grant()
		if err != nil {
			return err
		}
		if len(in.pool.AccountIDs)+len(in.pool.GroupIDs) == 1 {
			p.Warn(lastOnList)
		}
		in.affectGrantee(p)
		accounts, groups := in.pool.AccountIDs, in.pool.GroupIDs
		in.users.affectShutOut(p, s, grant.Pool, in.users.namedOn(accounts, groups),
			in.users.namedOn(except(accounts, grantee(in.account)), except(groups, grantee(in.group))))
		p.Add(plan.Do(i18n.M("Stop %s from using %s", holder, grant.Pool), decort.RevokePool(s.ID, grant),
			decort.PoolGranted(s.ID, grant, false)).With(plan.Removal))
		return nil
	},
}
