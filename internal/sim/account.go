package sim

import "slices"

func init() {
	const filters = "acl by_id:int name page:int size:int"
	read(both, "account/list", filters+" status", listAccounts)
	read(both, "account/listDeleted", filters, listAccounts)
	read(both, "account/audits", "accountId!:int", listAuditsOf((*call).account))
	read(both, "account/get", "accountId!:int", getAccount)
	read(both, "account/getResourceConsumption", "accountId!:int", getAccountConsumption)
	read(both, "account/listResourceConsumption", "", listAccountConsumption)
}

// An Account is a tenant.
type Account struct {
	Record
	Allowance
	Company string
	Email   string
	// Quiet is set if users get no e-mail when they are given access.
	Quiet bool
	ACL   ACL
	Quota Quota

	binned binned
}

// Account finds the latest account with that name.
func (cloud *Cloud) Account(name string) *Account { return latest(&cloud.Accounts, name) }

func (a *Account) rightOf(user *User) Right { return a.ACL.rightOf(user) }

func (c *call) account(need Right) (*Account, error) {
	return lookupDiscreetly(c, &c.Accounts, "account", c.int("accountId"), need)
}

func listAccounts(c *call) (any, error) {
	hasWantedRight := func(g Grant) bool { return (c.broker || g.User == c.user) && g.Right.String() == c.str("acl") }
	return pagedShaped(c, c.Accounts.Where(func(a *Account) bool {
		return c.sees(a) && c.wantsStatus(a.Status, "") && c.wantsID("by_id", a.ID) && c.wantsPart("name", a.Name) &&
			(!c.has("acl") || slices.ContainsFunc(a.ACL, hasWantedRight))
	}), (*Account).userItem, c.adminAccountItem), nil
}

func getAccount(c *call) (any, error) {
	account, err := c.account(RightRead)
	if err != nil {
		return nil, err
	}
	return shaped(c, account, c.userAccount, c.adminAccount), nil
}

// listAuditsOf makes the handler that lists the calls made on what find finds.
func listAuditsOf[T any, P row[T]](find func(*call, Right) (P, error)) handler {
	return func(c *call) (any, error) {
		object, err := find(c, RightRead)
		if err != nil {
			return nil, err
		}
		return each(object.record().Audits, Audit.wire), nil
	}
}

func getAccountConsumption(c *call) (any, error) {
	account, err := c.account(RightRead)
	if err != nil {
		return nil, err
	}
	return c.accountConsumption(account), nil
}

func listAccountConsumption(c *call) (any, error) {
	return paged(c, c.Accounts.Where(func(a *Account) bool { return c.sees(a) && a.live() }),
		func(a *Account) accountUseWire {
			use := c.accountConsumption(a)
			return accountUseWire{use.Consumed, use.Reserved, a.ID}
		}), nil
}

type accountUseWire struct {
	Consumed usageWire `json:"consumed"`
	Reserved usageWire `json:"reserved"`
	ID       int       `json:"id"`
}

type accountConsumptionWire struct {
	consumptionWire
	ID int `json:"id"`
}

func (c *call) accountConsumption(a *Account) accountConsumptionWire {
	return accountConsumptionWire{c.accountUsage(a).wire(a.Quota), a.ID}
}

type accountGrantWire struct {
	grantWire
	CanBeDeleted bool `json:"canBeDeleted"`
}

type accountItemWire struct {
	identityWire
	ACL         []accountGrantWire `json:"acl"`
	CreatedTime int64              `json:"createdTime"`
	UpdatedTime int64              `json:"updatedTime"`
	DeletedTime int64              `json:"deletedTime"`
}

func (a *Account) userItem() accountItemWire {
	return accountItemWire{
		identityWire: a.identity(),
		CreatedTime:  unix(a.Created.At), UpdatedTime: unix(a.Updated.At), DeletedTime: unix(a.Deleted.At),
		ACL: each(a.ACL, func(g Grant) accountGrantWire {
			return accountGrantWire{g.wire(), a.ACL.hasAdminBesides(g.User)}
		}),
	}
}

type accountDetailWire struct {
	allowanceWire
	CKey             string  `json:"_ckey"`
	DCLocation       string  `json:"DCLocation"`
	Company          string  `json:"company"`
	CompanyURL       string  `json:"companyurl"`
	CreatedBy        string  `json:"createdBy"`
	DeletedBy        string  `json:"deletedBy"`
	DeactivationTime float64 `json:"deactivationTime"`
	DisplayName      string  `json:"displayname"`
	GUID             int     `json:"guid"`
	SendAccessEmails bool    `json:"sendAccessEmails"`
	Version          int     `json:"version"`
	Vins             []int   `json:"vins"`
}

func (c *call) accountDetail(a *Account) accountDetailWire {
	return accountDetailWire{
		allowanceWire: a.allowance(a.Quota), Company: a.Company, CreatedBy: a.Created.By, DeletedBy: a.Deleted.By,
		GUID: a.ID, SendAccessEmails: !a.Quiet, Version: 2,
		Vins: ids(c.Vins.Where(func(v *Vins) bool { return v.Account == a && v.live() })),
	}
}

type userAccountWire struct {
	accountItemWire
	accountDetailWire
	Computes struct {
		Started int `json:"started"`
		Stopped int `json:"stopped"`
	} `json:"computes"`
	Machines struct {
		Running int `json:"running"`
		Halted  int `json:"halted"`
	} `json:"machines"`
	Vinses int `json:"vinses"`
}

func (c *call) userAccount(a *Account) userAccountWire {
	w := userAccountWire{accountItemWire: a.userItem(), accountDetailWire: c.accountDetail(a)}
	w.Vinses = len(w.Vins)
	for _, vm := range c.VMs.Where(func(vm *VM) bool { return vm.Group.Account == a && vm.live() }) {
		if vm.off() {
			w.Computes.Stopped++
		} else {
			w.Computes.Started++
		}
	}
	return w
}

type adminAccountWire struct {
	accountItemWire
	accountDetailWire
	ACL []grantWire `json:"acl"` // hides the user's, which has a field more
}

func (c *call) adminAccount(a *Account) adminAccountWire {
	return adminAccountWire{a.userItem(), c.accountDetail(a), a.ACL.wire()}
}

type adminAccountItemWire struct {
	adminAccountWire
	Meta [4]any `json:"_meta"`
}

func (c *call) adminAccountItem(a *Account) adminAccountItemWire {
	return adminAccountItemWire{c.adminAccount(a), model("account").Meta}
}
