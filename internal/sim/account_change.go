package sim

import (
	"cmp"
	"slices"
)

func init() {
	const settings = quotaParams + "gpu_units:int sendAccessEmails:bool a.uniqPools:[]"
	write(cloudbroker, "account/create", "name! username! emailaddress"+settings, createAccount)
	write(both, "account/update", "accountId!:int name"+settings, updateAccount)
	write(both, "account/enable", "accountId!:int a.reason", enableAccount)
	write(both, "account/disable", "accountId!:int a.reason", disableAccount)
	write(both, "account/delete", "accountId!:int permanently:bool a.reason", deleteAccount)
	write(both, "account/restore", "accountId!:int a.reason", restoreAccount)
}

// accountToChange finds the account that the call names, if its status is a usual one or one of those given.
func (c *call) accountToChange(alsoIn ...string) (*Account, error) {
	account, err := c.account(RightAdmin)
	if err != nil {
		return nil, err
	}
	return account, account.checkStatus(alsoIn...)
}

func (cloud *Cloud) groupsOf(a *Account) []*Group {
	return cloud.Groups.Where(func(g *Group) bool { return g.Account == a && g.Status != statusDestroyed })
}

func (cloud *Cloud) checkAccountName(name string, own *Account) error {
	if cloud.Accounts.Find(func(a *Account) bool { return a != own && a.holdsName(name) }) != nil {
		return conflict("Account with name %s already exists", name)
	}
	return checkName(name)
}

func createAccount(c *call) (any, error) {
	owner, ownerErr := c.grantee("username")
	quota, quotaErr := c.quota(noQuota)
	pools, poolsErr := c.uniqPools(nil)
	if err := cmp.Or(c.checkAccountName(c.str("name"), nil), ownerErr, quotaErr, poolsErr); err != nil {
		return nil, err
	}
	return insert(c, &c.Accounts, &Account{
		Record: c.newRecord(c.str("name"), statusConfirmed), Allowance: Allowance{Pools: pools},
		Email: c.str("emailaddress"),
		Quiet: !c.boolOr("sendAccessEmails", true), ACL: ACL{{owner, RightAdmin}}, Quota: quota,
	}).ID, nil
}

// leastDiskQuota is in GB.
const leastDiskQuota = 10

// accountQuota reads the limits of an update. An admin's lifts each that it leaves out, and takes none that is tiny.
func (c *call) accountQuota(was Quota) (Quota, error) {
	if !c.broker {
		return c.quota(was)
	}
	q, err := c.quota(noQuota)
	switch {
	case slices.Contains([]int{q.CPU, q.RAM, q.Disk, q.PublicIPs, q.Traffic}, 0):
		return was, badRequest("A resource limit should be a positive number or -1 (unlimited)")
	case q.Disk != Unlimited && q.Disk < leastDiskQuota:
		return was, badRequest("Minimum disk capacity for an account is %d GB", leastDiskQuota)
	}
	return q, err
}

// updateAccount overwrites sendAccessEmails and, for an admin, wants the name, whether they change or not.
func updateAccount(c *call) (any, error) {
	account, err := c.accountToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	name := c.str("name")
	if name == "" && !c.broker {
		name = account.Name
	}
	quota, quotaErr := c.accountQuota(account.Quota)
	pools, poolsErr := c.uniqPools(account.Pools)
	if err := cmp.Or(c.checkAccountName(name, account), quotaErr, poolsErr); err != nil {
		return nil, err
	}
	account.Name, account.Quota, account.Pools, account.Quiet = name, quota, pools, !c.bool("sendAccessEmails")
	return true, nil
}

func enableAccount(c *call) (any, error) {
	account, err := c.accountToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	account.Status = statusConfirmed
	return true, nil
}

func disableAccount(c *call) (any, error) {
	account, err := c.accountToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	account.Status = statusDisabled
	for _, group := range c.groupsOf(account) {
		c.stopContents(group)
	}
	return true, nil
}

func deleteAccount(c *call) (any, error) {
	if c.Accounts.Get(c.int("accountId")) == nil {
		return true, nil // the platform reports success even for an account that never existed
	}
	permanently := c.boolOr("permanently", true)
	account, err := c.accountToChange(deletableIn(permanently)...)
	if err != nil {
		return nil, err
	}
	account.binned = statusesOf(c.accountContents(account))
	for _, group := range c.groupsOf(account) {
		if group.goesWithParent(permanently) {
			c.discardGroup(group, permanently)
		}
	}
	c.discardAccountsOwn(account, permanently)
	c.discard(&account.Record, permanently)
	return true, nil
}

// restoreAccount needs no enable afterwards.
func restoreAccount(c *call) (any, error) {
	account, err := c.account(RightAdmin)
	if err != nil {
		return nil, err
	}
	if err := account.checkInBin(); err != nil {
		return nil, err
	}
	account.Status, account.Deleted = statusConfirmed, Stamp{}
	account.binned.putBack()
	return true, nil
}
