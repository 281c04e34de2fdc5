package sim

import (
	"cmp"
	"net/netip"
)

const (
	noUplink = -1 // as an extNetId

	smallestNetwork = 30 // bits
)

func init() {
	const common = " name! desc ipcidr preReservationsNum:int routes:[]json a.reason"
	write(both, "vins/createInRG", "rgId!:int extNetId:int extIp"+common, createVinsInGroup)
	write(both, "vins/createInAccount", "accountId!:int gid:int"+common, createVinsInAccount)
}

func createVinsInGroup(c *call) (any, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	vins, err := c.planVins(group.Account, group, group.Grid)
	if err != nil {
		return nil, err
	}
	if id := c.intOr("extNetId", noUplink); id != noUplink {
		if err := c.connect(vins, id, "extIp"); err != nil {
			return nil, err
		}
	} else if c.has("extIp") {
		return nil, badRequest("extIp needs an external network")
	}
	return insert(c, &c.Vins, vins).ID, nil
}

func createVinsInAccount(c *call) (any, error) {
	account, err := c.account(RightWrite)
	if err != nil {
		return nil, err
	}
	grid := c.Grids.All()[0]
	if c.has("gid") {
		grid, err = c.grid("gid")
	}
	if err := cmp.Or(err, account.checkStatus()); err != nil {
		return nil, err
	}
	vins, err := c.planVins(account, nil, grid)
	if err != nil {
		return nil, err
	}
	return insert(c, &c.Vins, vins).ID, nil
}

// planVins makes the ViNS that the call asks for, without storing it. group is nil for an account's own.
func (c *call) planVins(account *Account, group *Group, grid *Grid) (*Vins, error) {
	name, prefix := c.str("name"), c.nextVinsPrefix()
	if c.Vins.Find(func(v *Vins) bool { return v.Account == account && v.Group == group && v.holdsName(name) }) != nil {
		return nil, conflict("ViNS with name %s already exists", name)
	}
	if c.has("ipcidr") {
		prefix, _ = netip.ParsePrefix(c.str("ipcidr"))
		if !prefix.Addr().Is4() || prefix != prefix.Masked() || prefix.Bits() > smallestNetwork {
			return nil, badRequest("ipcidr is not a usable IPv4 network")
		}
	}
	vins := c.newVins(account, grid, name, prefix)
	vins.Group, vins.Description, vins.PreReservations = group, c.str("desc"),
		c.intOr("preReservationsNum", preReservations)
	return vins, cmp.Or(checkName(name), vins.addRoutesFrom(&vins.Network, c.strs("routes")))
}
