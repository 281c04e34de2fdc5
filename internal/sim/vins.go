package sim

import "net/netip"

func init() {
	read(both, "vins/list", "accountId:int by_id:int extIp includeDeleted:bool name rgId:int page:int size:int", listVins)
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
	vins := &Vins{Network: c.newNetwork(name, netVins, group.Grid, prefix), Account: group.Account, Group: group}
	if uplink != nil {
		vins.Uplink = c.plugInto(uplink)
	}
	return insert(c, &c.Vins, vins)
}

// nextVinsPrefix is the range of a ViNS for which none was chosen. Private networks may overlap.
func (cloud *Cloud) nextVinsPrefix() netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{192, 168, byte(cloud.Vins.lastID & 0xff), 0}), 24)
}

func (c *call) discardVins(v *Vins, permanently bool) {
	c.discard(&v.Record, permanently)
	if permanently {
		unplug(v.Uplink)
		v.Uplink = nil
	}
}

func listVins(c *call) (any, error) {
	return pagedShaped(c, c.Vins.Where(func(v *Vins) bool {
		return c.sees(v) && c.wantsStatus(v.Status, "includeDeleted") && c.wantsID("by_id", v.ID) && c.wantsPart("name", v.Name) &&
			c.wantsAccount(v.Account) && c.wantsID("rgId", idOf(v.Group)) && c.wantsExactly("extIp", v.Uplink.address())
	}), (*Vins).userItem, (*Vins).adminItem), nil
}

type vinsItemWire struct {
	identityWire
	historyWire
	ownerWire
	ExternalIP string `json:"externalIP"`
	Network    string `json:"network"`
	VXLANID    int    `json:"vxlanId"`
}

func (v *Vins) userItem() vinsItemWire {
	return vinsItemWire{v.identity(), v.history(), ownedBy(v.Account, v.Group), v.Uplink.address(), v.Prefix.String(), v.segment()}
}

type adminVinsItemWire struct {
	vinsItemWire
	adminNetworkWire
	DefaultGW   string `json:"defaultGW"`
	LockStatus  string `json:"lockStatus"`
	ManagerID   int    `json:"managerId"`
	ManagerType string `json:"managerType"`
	NetMask     int    `json:"netMask"`
	Redundant   bool   `json:"redundant"`
	SecVnfDevID int    `json:"secVnfDevId"`
	UserManaged bool   `json:"userManaged"`
	VNFs        struct {
		DHCP int `json:"dhcp"`
		DNS  int `json:"dns"`
		FW   int `json:"fw"`
		GW   int `json:"gw"`
		NAT  int `json:"nat"`
		VPN  int `json:"vpn"`
	} `json:"vnfs"`
}

func (v *Vins) adminItem() adminVinsItemWire {
	w := adminVinsItemWire{
		vinsItemWire: v.userItem(), adminNetworkWire: v.adminWire(),
		DefaultGW: v.gateway().String(), LockStatus: unlocked, NetMask: v.Prefix.Bits(), UserManaged: true,
	}
	w.VNFs.DHCP = 3 * v.ID
	if v.Uplink != nil {
		w.VNFs.GW, w.VNFs.NAT = w.VNFs.DHCP+1, w.VNFs.DHCP+2
	}
	return w
}
