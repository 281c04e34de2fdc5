package sim

type vinsItemWire struct {
	identityWire
	historyWire
	ownerWire
	ExternalIP string `json:"externalIP"`
	Network    string `json:"network"`
	VXLANID    int    `json:"vxlanId"`
}

func (v *Vins) userItem() vinsItemWire {
	return vinsItemWire{v.identity(), v.history(), ownedBy(v.Account, v.Group), v.Uplink.address(),
		v.Prefix.String(), v.segment()}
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
	w.DefaultQoS, w.PreReservationsNum = v.DefaultQoS.wire(), v.PreReservations
	w.VNFs.DHCP = 3 * v.ID
	if v.Uplink != nil {
		w.VNFs.GW, w.VNFs.NAT = w.VNFs.DHCP+1, w.VNFs.DHCP+2
	}
	return w
}

type vinsWire struct {
	identityWire
	historyWire
	ownerWire
	placeWire
	Computes           *[]computeNameWire `json:"computes,omitempty"` // cloudbroker does not tell
	DefaultGW          string             `json:"defaultGW"`
	DefaultQoS         qosWire            `json:"defaultQos"`
	Desc               string             `json:"desc"`
	LockStatus         string             `json:"lockStatus"`
	ManagerID          int                `json:"managerId"`
	ManagerType        string             `json:"managerType"`
	NetMask            int                `json:"netMask"`
	Network            string             `json:"network"`
	PreReservationsNum int                `json:"preReservationsNum"`
	Redundant          bool               `json:"redundant"`
	Router             vnfDeviceWire      `json:"VNFDev"`
	SecVnfDevID        int                `json:"secVnfDevId"`
	UserManaged        bool               `json:"userManaged"`
	VXLANID            int                `json:"vxlanId"`
	VNFs               struct {
		DHCP vnfWire[dhcpConfigWire]     `json:"DHCP"`
		GW   *vnfWire[gatewayConfigWire] `json:"GW,omitempty"`
		NAT  *vnfWire[natConfigWire]     `json:"NAT,omitempty"`
	} `json:"vnfs"`
}

type computeNameWire struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

type dhcpConfigWire struct {
	DefaultGW    string            `json:"default_gw"`
	DNS          []string          `json:"dns"`
	IPStart      string            `json:"ip_start"`
	IPEnd        string            `json:"ip_end"`
	Lease        int               `json:"lease"`
	Netmask      int               `json:"netmask"`
	Network      string            `json:"network"`
	Reservations []reservationWire `json:"reservations"`
}

type gatewayConfigWire struct {
	DefaultGW  string  `json:"default_gw"`
	ExtNetID   int     `json:"ext_net_id"`
	ExtNetIP   string  `json:"ext_net_ip"`
	ExtNetmask int     `json:"ext_netmask"`
	QoS        qosWire `json:"qos"`
}

type natConfigWire struct {
	Netmask int           `json:"netmask"`
	Network string        `json:"network"`
	Rules   []natRuleWire `json:"rules"`
}

// vinsWire gives the network without its length, which is in netMask.
func (c *call) vinsWire(v *Vins) vinsWire {
	network, bits, gateway := v.Prefix.Addr().String(), v.Prefix.Bits(), v.gateway().String()
	w := vinsWire{
		identityWire: v.identity(), historyWire: v.history(), ownerWire: ownedBy(v.Account, v.Group),
		placeWire: v.placeIn(v.Grid),
		DefaultGW: gateway, DefaultQoS: v.DefaultQoS.wire(), Desc: v.Description, LockStatus: unlocked, NetMask: bits,
		Network:            network,
		PreReservationsNum: v.PreReservations, Router: c.vnfDeviceWire(v), UserManaged: true, VXLANID: v.segment(),
	}
	if !c.broker {
		w.Computes = new(each(c.vmsIn(&v.Network), func(vm *VM) computeNameWire {
			return computeNameWire{vm.ID, vm.Name}
		}))
	}
	w.VNFs.DHCP = vnfOf(v, "DHCP", 0, dhcpConfigWire{
		DefaultGW: gateway, DNS: []string{gateway}, IPStart: v.gateway().Next().String(),
		IPEnd: lastHost(v.Prefix).String(),
		Lease: 3600, Netmask: bits, Network: network,
		Reservations: each(c.addressesIn(&v.Network, v.Reservations), c.reservationWire),
	})
	w.VNFs.DHCP.Routes = each(v.Routes, StaticRoute.wire)
	if up := v.Uplink; up != nil {
		w.VNFs.GW = new(vnfOf(v, "GW", 1, gatewayConfigWire{up.Network.gateway().String(), up.Network.ID, up.address(),
			up.Network.Prefix.Bits(), v.QoS.wire()}))
		w.VNFs.NAT = new(vnfOf(v, "NAT", 2, natConfigWire{bits, network, each(v.NATRules, NATRule.wire)}))
	}
	return w
}

// A vnfWire is one function of a router.
type vnfWire[Config any] struct {
	identifiedVNFWire
	Config      Config `json:"config"`
	CreatedTime int64  `json:"createdTime"`
	Devices     struct {
		Primary struct {
			DevID   int    `json:"devId"`
			Iface01 string `json:"iface01"`
			Iface02 string `json:"iface02"`
		} `json:"primary"`
	} `json:"devices"`
	OwnerID     int               `json:"ownerId"`
	OwnerType   string            `json:"ownerType"`
	PureVirtual bool              `json:"pureVirtual"`
	Routes      []staticRouteWire `json:"routes"`
}

// identifiedVNFWire is what a router and its functions have in common.
type identifiedVNFWire struct {
	placeWire
	CKey       string `json:"_ckey"`
	AccountID  int    `json:"accountId"`
	ID         int    `json:"id"`
	LockStatus string `json:"lockStatus"`
	Status     string `json:"status"`
	TechStatus string `json:"techStatus"`
	Type       string `json:"type"`
}

func (v *Vins) identifiedVNF(kind string, id int) identifiedVNFWire {
	return identifiedVNFWire{
		placeWire: placeWire{GID: v.Grid.ID, GUID: id}, AccountID: v.Account.ID, ID: id,
		LockStatus: unlocked, Status: v.Status, TechStatus: v.Router.TechStatus, Type: kind,
	}
}

func vnfOf[Config any](v *Vins, kind string, index int, config Config) vnfWire[Config] {
	w := vnfWire[Config]{
		identifiedVNFWire: v.identifiedVNF(kind, 3*v.ID+index), Config: config, CreatedTime: unix(v.Created.At),
		OwnerID: v.ID, OwnerType: "vins", Routes: []staticRouteWire{},
	}
	w.Devices.Primary.DevID, w.Devices.Primary.Iface01 = v.routerID(), "eth1"
	return w
}

type vnfDeviceWire struct {
	identifiedVNFWire
	Capabilities []string `json:"capabilities"`
	Config       struct {
		Mgmt struct {
			IPAddr   string `json:"ipaddr"`
			Password string `json:"password"`
			SSHKey   string `json:"sshkey"`
			User     string `json:"user"`
		} `json:"mgmt"`
		Resources struct {
			CPU     int    `json:"cpu"`
			RAM     int    `json:"ram"`
			StackID int    `json:"stackId"`
			UUID    string `json:"uuid"`
		} `json:"resources"`
	} `json:"config"`
	ConfigSaved  bool      `json:"configSaved"`
	CustomPrecfg bool      `json:"customPrecfg"`
	Desc         string    `json:"desc"`
	Interfaces   []nicWire `json:"interfaces"`
	Name         string    `json:"name"`
	Vins         []int     `json:"vins"`
	VNCPassword  string    `json:"vncPasswd,omitempty"`
}

func (c *call) vnfDeviceWire(v *Vins) vnfDeviceWire {
	id := v.routerID()
	w := vnfDeviceWire{
		identifiedVNFWire: v.identifiedVNF("ROUTER", id), Capabilities: []string{"DHCP", "GW", "NAT"},
		ConfigSaved: true,
		Name:        "vnfdev-" + v.Name, Vins: []int{v.ID},
		Interfaces: []nicWire{{
			ConnID: v.segment(), ConnType: "VXLAN", Enabled: new(true), IPAddress: v.gateway().String(), Name: "eth1",
			NetID: v.ID, NetMask: v.Prefix.Bits(), NetType: netVins, QoS: v.QoS.wire(), Type: "bridge",
		}},
	}
	mgmt, resources := &w.Config.Mgmt, &w.Config.Resources
	mgmt.IPAddr, mgmt.User, mgmt.Password, mgmt.SSHKey = "192.0.2.10", "router", secretOf("router", id),
		secretOf("router key", id)
	resources.CPU, resources.RAM, resources.UUID = 1, 512, guidOf("router", id)
	resources.StackID = idOf(c.Stacks.Find(func(s *Stack) bool { return s.Node.Grid == v.Grid }))
	if c.version >= V42 {
		w.VNCPassword = secretOf("router screen", id)
	}
	return w
}
