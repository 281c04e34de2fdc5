package sim

import "net/netip"

func init() {
	const filters = "accountId:int by_id:int extIp name rgId:int page:int size:int"
	read(both, "vins/list", filters+" includeDeleted:bool", listVins)
	read(both, "vins/listDeleted", filters, listVins)
	read(both, "vins/get", "vinsId!:int a.reason", readVins((*call).vinsWire))
	read(both, "vins/audits", "vinsId!:int",
		readVins(func(_ *call, v *Vins) []auditWire { return each(v.Audits, Audit.wire) }))
}

// A Vins is a private network.
type Vins struct {
	Network
	Account *Account
	// Group is nil for a ViNS that the whole account shares.
	Group *Group
	// Uplink is its router's address in an external network, or nil.
	Uplink *NIC
	// NATRules are added with addNATRule.
	NATRules []NATRule
	// Reservations are those that were asked for, apart from the addresses of VMs and balancers.
	Reservations []Reservation
	Routing
	Router          Router
	PreReservations int
	// DefaultQoS is for new interfaces, and QoS is what the router's have now.
	DefaultQoS, QoS QoS

	lastRuleID int
}

// VinsNamed finds the latest ViNS with that name.
func (cloud *Cloud) VinsNamed(name string) *Vins { return latest(&cloud.Vins, name) }

func (v *Vins) rightOf(user *User) Right {
	if v.Group != nil {
		return v.Group.rightOf(user)
	}
	return v.Account.rightOf(user)
}

func (c *call) vins(need Right) (*Vins, error) {
	return lookupDiscreetly(c, &c.Vins, "ViNS", c.int("vinsId"), need)
}

// readVins makes the handler of a read that needs nothing but the ViNS.
func readVins[R any](render func(*call, *Vins) R) handler {
	return func(c *call) (any, error) {
		vins, err := c.vins(RightRead)
		if err != nil {
			return nil, err
		}
		return render(c, vins), nil
	}
}

// changeVins makes the handler of a write that answers true. change must refuse before it changes anything.
func changeVins(change func(*call, *Vins) error, alsoIn ...string) handler {
	return func(c *call) (any, error) {
		vins, err := c.vinsToChange(alsoIn...)
		if err != nil {
			return nil, err
		}
		return true, change(c, vins)
	}
}

// place is the group whose quota and networks apply to the ViNS. An account's own gets a stand-in with no limits.
func (v *Vins) place() *Group {
	if v.Group != nil {
		return v.Group
	}
	return &Group{Account: v.Account, Grid: v.Grid, Quota: noQuota}
}

// vinsToChange finds the ViNS that the call names, if its status is a usual one or one of those given.
func (c *call) vinsToChange(alsoIn ...string) (*Vins, error) {
	vins, err := c.vins(RightWrite)
	if err != nil {
		return nil, err
	}
	return vins, vins.checkStatus(alsoIn...)
}

// addVins makes a ViNS in a group. The uplink is nil, or an external network with room.
func (c *call) addVins(group *Group, name string, prefix netip.Prefix, uplink *Network) *Vins {
	vins := c.newVins(group.Account, group.Grid, name, prefix)
	vins.Group = group
	if uplink != nil {
		vins.Uplink = c.plugInto(uplink)
	}
	return insert(c, &c.Vins, vins)
}

func (c *call) newVins(account *Account, grid *Grid, name string, prefix netip.Prefix) *Vins {
	return &Vins{Network: c.newNetwork(name, netVins, grid, prefix), Account: account,
		Router: Router{TechStatus: techStarted}, PreReservations: preReservations}
}

// nextVinsPrefix is the range of a ViNS for which none was chosen. Private networks may overlap.
func (cloud *Cloud) nextVinsPrefix() netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{192, 168, byte(cloud.Vins.lastID & 0xff), 0}), 24)
}

func (c *call) discardVins(v *Vins, permanently bool) {
	c.discard(&v.Record, permanently)
	if permanently {
		v.disconnect()
	}
}

func listVins(c *call) (any, error) {
	return pagedShaped(c, c.Vins.Where(func(v *Vins) bool {
		return c.sees(v) && c.wantsStatus(v.Status, "includeDeleted") && c.wantsID("by_id", v.ID) &&
			c.wantsPart("name", v.Name) &&
			c.wantsAccount(v.Account) && c.wantsID("rgId", idOf(v.Group)) && c.wantsExactly("extIp", v.Uplink.address())
	}), (*Vins).userItem, (*Vins).adminItem), nil
}
