package sim

import (
	"cmp"
	"net/netip"
)

func init() {
	const settings = quotaParams + "desc reason registerComputes:bool a.uniqPools:[]"
	write(both, "rg/create",
		"accountId!:int gid!:int name! owner def_net:PRIVATE|PUBLIC|NONE ipcidr extNetId:int extIp"+
			settings, createGroup)
	write(both, "rg/update", "rgId!:int name"+settings, updateGroup)
	write(both, "rg/setDefNet", "rgId!:int netType!:PUBLIC|PRIVATE netId:int reason", setDefaultNet)
	write(both, "rg/enable", "rgId!:int reason", enableGroup)
	write(both, "rg/disable", "rgId!:int reason", disableGroup)
	write(both, "rg/delete", "rgId!:int force:bool permanently:bool reason", deleteGroup)
	write(both, "rg/restore", "rgId!:int reason", restoreGroup)
}

// groupToChange finds the group that the call names, if its status is a usual one or one of those given.
func (c *call) groupToChange(alsoIn ...string) (*Group, error) {
	group, err := c.group(RightAdmin)
	if err != nil {
		return nil, err
	}
	return group, group.checkStatus(alsoIn...)
}

func (cloud *Cloud) checkGroupName(group *Group, name string) error {
	if cloud.Groups.Find(func(g *Group) bool {
		return g != group && g.Account == group.Account && g.holdsName(name)
	}) != nil {
		return conflict("Resource group with name %s already exists in account %s", name, group.Account.Name)
	}
	return checkName(name)
}

// planGroup checks a new group, all but its network.
func (c *call) planGroup() (*Group, error) {
	account, err := c.account(RightWrite)
	if err != nil {
		return nil, err
	}
	owner := c.user
	if c.has("owner") {
		if owner, err = c.grantee("owner"); err != nil {
			return nil, err
		}
	}
	grid, gridErr := c.grid("gid")
	quota, quotaErr := c.quota(noQuota)
	pools, poolsErr := c.uniqPools(nil)
	group := &Group{
		Record: c.newRecord(c.str("name"), statusCreated), Allowance: Allowance{Pools: pools},
		Account: account, Grid: grid,
		ACL: ACL{{owner, RightAdmin}}, Quota: quota, RegisterComputes: c.bool("registerComputes"),
	}
	group.Description = c.str("desc")
	if c.quirks.NewGroupsHavePolicies {
		group.Policies = c.StoragePolicies.All()
	}
	return group, cmp.Or(account.checkStatus(), c.checkGroupName(group, group.Name), gridErr, quotaErr, poolsErr)
}

// createGroup also sets the default network: a new ViNS for PRIVATE or if none is named, an external one for PUBLIC.
func createGroup(c *call) (any, error) {
	group, err := c.planGroup()
	if err != nil {
		return nil, err
	}
	netType := cmp.Or(c.str("def_net"), "PRIVATE")
	if c.has("extIp") && (netType != "PRIVATE" || c.int("extNetId") == 0) {
		return nil, badRequest("extIp needs def_net PRIVATE and an extNetId")
	}
	switch netType {
	case "PRIVATE":
		return c.createGroupWithVins(group)
	case "PUBLIC":
		if group.DefaultNet, err = c.extnetFor(group, 0); err != nil {
			return nil, err
		}
	}
	return insert(c, &c.Groups, group).ID, nil
}

func (c *call) createGroupWithVins(group *Group) (any, error) {
	prefix, err := netip.ParsePrefix(cmp.Or(c.str("ipcidr"), c.nextVinsPrefix().String()))
	if err != nil || !prefix.Addr().Is4() || prefix != prefix.Masked() || prefix.Bits() > 30 {
		return nil, badRequest("ipcidr %s is not a network with room for hosts", c.str("ipcidr"))
	}
	uplink, err := c.planGroupUplink(group)
	if err != nil {
		return nil, err
	}
	insert(c, &c.Groups, group)
	vins := c.addVins(group, group.Name+"-net", prefix, nil)
	group.DefaultNet, vins.Uplink = &vins.Network, uplink
	if uplink != nil {
		c.plug(uplink)
	}
	return group.ID, nil
}

// planGroupUplink returns nil for the extNetId 0, which here means no uplink.
func (c *call) planGroupUplink(group *Group) (uplink *NIC, err error) {
	if c.int("extNetId") == 0 {
		return uplink, nil
	}
	uplink = &NIC{claimant: group.Account}
	if uplink.Network, err = c.networkFor(group, netExtnet, c.int("extNetId")); err != nil {
		return nil, err
	}
	if uplink.IP, err = netip.ParseAddr(c.str("extIp")); err != nil && c.has("extIp") {
		return nil, badRequest("extIp %s is not an IP address", c.str("extIp"))
	}
	return uplink, cmp.Or(c.checkQuota(group, demand{publicIPs: 1}), checkNICs([]*NIC{uplink}))
}

func updateGroup(c *call) (any, error) {
	group, err := c.groupToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.str("name"), group.Name)
	kept := group.Quota
	if c.quirks.GroupUpdateLiftsLimits {
		kept = noQuota
	}
	quota, quotaErr := c.quota(kept)
	pools, poolsErr := c.uniqPools(group.Pools)
	if err := cmp.Or(c.checkGroupName(group, name), quotaErr, poolsErr); err != nil {
		return nil, err
	}
	group.Name, group.Description, group.Quota, group.Pools = name, cmp.Or(c.str("desc"), group.Description), quota,
		pools
	group.RegisterComputes = c.boolOr("registerComputes", group.RegisterComputes)
	return true, nil
}

// setDefaultNet takes the netId 0 for the group's first ViNS or the default external network.
func setDefaultNet(c *call) (any, error) {
	group, err := c.groupToChange()
	if err != nil {
		return nil, err
	}
	var network *Network
	id := c.int("netId")
	if c.str("netType") == "PUBLIC" {
		network, err = c.extnetFor(group, id)
	} else {
		first := c.Vins.Find(func(v *Vins) bool { return v.Group == group && v.live() })
		network, err = c.networkFor(group, netVins, cmp.Or(id, idOf(first)))
	}
	if err != nil {
		return nil, err
	}
	group.DefaultNet = network
	return network.ID, nil
}

func enableGroup(c *call) (any, error) {
	group, err := c.groupToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	if err := group.Account.checkStatus(); err != nil {
		return nil, err
	}
	group.Status = statusEnabled
	return true, nil
}

func disableGroup(c *call) (any, error) {
	group, err := c.groupToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	group.Status = statusDisabled
	c.stopContents(group)
	return true, nil
}

// deleteGroup needs force for a group that is not empty.
func deleteGroup(c *call) (any, error) {
	permanently := c.boolOr("permanently", true)
	group, err := c.groupToChange(deletableIn(permanently)...)
	if err != nil {
		return nil, err
	}
	contents := statusesOf(c.groupContents(group))
	if len(contents) > 0 && !c.bool("force") {
		return nil, conflict("Resource group %s is not empty. Use force to delete it with its contents", group.Name)
	}
	group.binned = contents
	c.discardGroup(group, permanently)
	return true, nil
}

// restoreGroup leaves the group disabled.
func restoreGroup(c *call) (any, error) {
	group, err := c.group(RightAdmin)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(group.checkInBin(), group.Account.checkStatus()); err != nil {
		return nil, err
	}
	group.Status, group.Deleted = statusDisabled, Stamp{}
	group.binned.putBack()
	return true, nil
}
