package sim

import "cmp"

const unlocked = "UNLOCKED"

func init() {
	const filters = "accountId:int accountName by_id:int createdAfter:int createdBefore:int name page:int size:int"
	read(both, "rg/list", filters+" includedeleted:bool u.lockStatus status", listGroups)
	read(both, "rg/listDeleted", filters+" lockStatus", listGroups)
	read(both, "rg/audits", "rgId!:int", listAuditsOf((*call).group))
	read(both, "rg/get", "rgId!:int reason", getGroup)
	read(both, "rg/getResourceConsumption", "rgId!:int", getGroupConsumption)
}

// A Group is a resource group: a part of an account, in one grid.
type Group struct {
	Record
	Allowance
	Account *Account
	Grid    *Grid
	ACL     ACL
	Quota   Quota
	// DefaultNet is where a new VM is plugged in unless it says otherwise. It may be nil.
	DefaultNet *Network
	// RegisterComputes has its VMs entered in the platform's registry.
	RegisterComputes bool
	// Policies are the storage policies that are attached to it. No known call attaches one, so a new group has none.
	Policies []*StoragePolicy

	binned binned
}

// Group finds the latest resource group with that name.
func (cloud *Cloud) Group(name string) *Group { return latest(&cloud.Groups, name) }

func (g *Group) rightOf(user *User) Right { return max(g.ACL.rightOf(user), g.Account.rightOf(user)) }

func (c *call) group(need Right) (*Group, error) {
	return lookupDiscreetly(c, &c.Groups, "resource group", c.int("rgId"), need)
}

// groupToCreateIn finds the group that the call names and checks that things can be made in it.
func (c *call) groupToCreateIn() (*Group, error) {
	group, err := c.group(RightWrite)
	if err != nil {
		return nil, err
	}
	return group, cmp.Or(group.Account.checkStatus(), group.checkStatus(), group.Account.checkType(c.path),
		group.checkType(c.path))
}

func listGroups(c *call) (any, error) {
	return pagedShaped(c, c.Groups.Where(func(g *Group) bool {
		created := int(g.Created.At.Unix())
		return c.sees(g) && c.wantsStatus(g.Status, "includedeleted") && c.wantsID("by_id", g.ID) &&
			c.wantsPart("name", g.Name) && c.wantsAccount(g.Account) && c.wantsExactly("lockStatus", unlocked) &&
			created >= c.int("createdAfter") && created <= c.intOr("createdBefore", created)
	}), c.userGroupItem, c.groupWire), nil
}

func (c *call) wantsAccount(a *Account) bool {
	return c.wantsID("accountId", a.ID) && c.wantsPart("accountName", a.Name)
}

func getGroup(c *call) (any, error) {
	group, err := c.group(RightRead)
	if err != nil {
		return nil, err
	}
	return c.groupWire(group), nil
}

func getGroupConsumption(c *call) (any, error) {
	group, err := c.group(RightRead)
	if err != nil {
		return nil, err
	}
	if c.broker {
		return c.brokerGroupUse(group), nil
	}
	return c.groupQuotaUse(group), nil
}

type groupWire struct {
	identityWire
	historyWire
	placeWire
	allowanceWire
	AccountID        int         `json:"accountId"`
	AccountName      string      `json:"accountName"`
	ACL              []grantWire `json:"acl"`
	DefNetID         int         `json:"def_net_id"`
	DefNetType       string      `json:"def_net_type"`
	Desc             string      `json:"desc"`
	Dirty            bool        `json:"dirty"`
	LockStatus       string      `json:"lockStatus"`
	RegisterComputes bool        `json:"registerComputes"`
	Secret           string      `json:"secret"`
	Vins             []int       `json:"vins"`
	VMs              []int       `json:"vms"`
}

func (c *call) groupWire(g *Group) groupWire {
	w := groupWire{
		identityWire: g.identity(), historyWire: g.history(), placeWire: g.placeIn(g.Grid),
		allowanceWire: g.allowance(g.Quota),
		AccountID:     g.Account.ID, AccountName: g.Account.Name, ACL: g.ACL.wire(), Desc: g.Description,
		DefNetID: -1, DefNetType: "NONE", LockStatus: unlocked, RegisterComputes: g.RegisterComputes,
		Secret: secretOf("group", g.ID),
		Vins:   ids(c.Vins.Where(func(v *Vins) bool { return v.Group == g && v.live() })),
		VMs:    ids(c.VMs.Where(func(vm *VM) bool { return vm.Group == g && vm.live() })),
	}
	if g.DefaultNet != nil {
		w.DefNetID, w.DefNetType = g.DefaultNet.ID, "PRIVATE"
		if g.DefaultNet.Type == netExtnet {
			w.DefNetType = "PUBLIC"
		}
	}
	return w
}

type userGroupItemWire struct {
	groupWire
	AccountACL grantWire `json:"accountAcl"`
}

func (c *call) userGroupItem(g *Group) userGroupItemWire {
	return userGroupItemWire{c.groupWire(g), Grant{c.user, g.Account.rightOf(c.user)}.wire()}
}
