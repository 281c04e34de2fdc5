package decort

import "context"

// An Account is a customer.
type Account struct {
	Object
	ACL []Grant `json:"acl"`
	// The rest is absent from a user's list.
	Allowance
	Company          string `json:"company,omitempty"`
	SendAccessEmails bool   `json:"sendAccessEmails,omitempty"`
	// Use and KnownLimits come only from AccountsWithUse, and are nil if they were not read.
	KnownLimits *Limits `json:"-"`
	Use         *Usage  `json:"use,omitempty"`
}

// Accounts lists accounts.
func (c *Client) Accounts(ctx context.Context, q Query) (Page[Account], error) {
	return list[Account](ctx, c, listOrDeleted("account", q, opt("status", q.State)).
		with(opt("by_id", q.ID), opt("name", q.Name)), q)
}

// AccountsAndBin stands in for the filter that adds the recycle bin, which account/list lacks.
func (c *Client) AccountsAndBin(ctx context.Context, q Query) (Page[Account], error) {
	live, err := c.Accounts(ctx, q)
	if err != nil {
		return live, err
	}
	q.Deleted = true
	deleted, err := c.Accounts(ctx, q)
	if Passing(err) {
		return live, err
	}
	return Page[Account]{Items: append(live.Items, deleted.Items...), Total: live.Total + deleted.Total}, nil
}

func onAccount(method string, id ID) Call {
	return call("account/" + method).with(arg("accountId", id))
}

// Account reads one account.
func (c *Client) Account(ctx context.Context, id ID) (Account, error) {
	return get[Account](ctx, c, onAccount("get", id))
}

// AccountAudit lists the calls made on an account.
func (c *Client) AccountAudit(ctx context.Context, id ID) ([]AuditEntry, error) {
	return items[AuditEntry](ctx, c, onAccount("audits", id))
}

// AccountSettings are what can be edited of an account, besides its Allowance.
type AccountSettings struct {
	Name             string
	SendAccessEmails bool
}

// A NewAccount is what an account is created from.
type NewAccount struct {
	AccountSettings
	Owner, Email string
	Quotas       Quotas
}

// CreateAccount makes an account, with its owner as its administrator.
func CreateAccount(a NewAccount) Call {
	return call("account/create").with(arg("name", a.Name), arg("username", a.Owner), opt("emailaddress", a.Email),
		arg("sendAccessEmails", a.SendAccessEmails)).with(a.Quotas.params()...)
}

// UpdateAccount changes an account's settings, and keeps its quotas.
func UpdateAccount(was Account, to AccountSettings) Call { return was.updateAll(to, Quotas{}) }

// updateAll always sends every quota, the e-mail flag and, for an admin, the name: left out, they may be overwritten.
func (a Account) updateAll(to AccountSettings, changed Quotas) Call {
	name := arg("name", to.Name)
	if to.Name == a.Name {
		name = name.only(Admin)
	}
	return a.on("update").with(name, arg("sendAccessEmails", to.SendAccessEmails)).
		with(a.QuotasAfter(changed).params()...)
}

// Settings returns the account's present settings.
func (a Account) Settings() AccountSettings { return AccountSettings{a.Name, a.SendAccessEmails} }

func (a Account) on(method string) Call { return onAccount(method, a.ID) }

func (a Account) update(changed Quotas) Call { return a.updateAll(a.Settings(), changed) }

// Meets implements Holder.
func (a Account) Meets(want Terms) *Check { return accountMeets(a.ID, want) }

// EnableAccount lets a disabled account be used again.
func EnableAccount(id ID) Call { return onAccount("enable", id).reason() }

// DisableAccount suspends an account.
func DisableAccount(id ID) Call { return onAccount("disable", id).reason() }

// RestoreAccount takes an account out of the recycle bin.
func RestoreAccount(id ID) Call { return onAccount("restore", id).reason() }

// DeleteAccount removes an account with all that it holds. Its reply proves nothing: it is true for any ID.
func DeleteAccount(id ID, permanently bool) Call {
	return onAccount("delete", id).reason().with(arg("permanently", permanently))
}

// accountsParent stands in a Lookup for the platform, in which the names of accounts are unique.
const accountsParent ID = -1

// FindAccount is the lookup for accounts.
func FindAccount(name string) Lookup { return findAccount(accountsParent, name) }

// Checks and the lookup for accounts.
var (
	AccountStatus = statusCheck("account.status", (*Client).Account)
	AccountSet    = check("account.settings", (*Client).Account, func(a Account, want AccountSettings) bool {
		return a.Settings() == want
	})
	accountMeets = check("account.terms", (*Client).Account, Account.meets)
	findAccount  = lookup("account", (*Client).AccountsAndBin, func(ID) Query { return Query{} }, func(Account) ID {
		return accountsParent
	})
)
