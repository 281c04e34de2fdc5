package sim

func init() {
	read(both, "extnet/list", "accountId:int by_id:int name network status vlanId:int vnfDevId:int page:int size:int", listExtnets)
	read(both, "extnet/getDefault", "", getDefaultExtnet)
	read(both, "extnet/get", "net_id!:int", getExtnet)
	read(both, "extnet/getReservedIp", "accountId!:int extnetId:int", listReservedIPs).since(V42)
	read(cloudbroker, "extnet/staticRouteList", "extnetId!:int", listStaticRoutes(routedExtnet))
}

// An Extnet is an external network, whose addresses are public.
type Extnet struct {
	Network
	Sharing
	Routing
	Default    bool
	DNS        []string
	DefaultQoS QoS
	// Reservations are the addresses that are excluded, and those kept for an account.
	Reservations []Reservation
}

// Extnet finds the latest external network with that name.
func (cloud *Cloud) Extnet(name string) *Extnet { return latest(&cloud.Extnets, name) }

// extnetFor finds an external network for a group. The ID 0 leaves the choice to the platform.
func (cloud *Cloud) extnetFor(group *Group, id int) (*Network, error) {
	if id == 0 {
		for _, e := range cloud.Extnets.All() {
			if e.Grid == group.Grid && e.Status == statusEnabled && e.allows(group.Account) && (id == 0 || e.Default) {
				id = e.ID
			}
		}
	}
	return cloud.networkFor(group, netExtnet, id)
}

// extnet takes the name of the parameter, which differs from call to call (EXT-3).
func (c *call) extnet(param string, need Right) (*Extnet, error) {
	return lookupDiscreetly(c, &c.Extnets, "external network", c.int(param), need)
}

func routedExtnet(c *call, need Right) (*Network, *Routing, error) {
	e, err := c.extnet("extnetId", need)
	if err != nil {
		return nil, nil, err
	}
	return &e.Network, &e.Routing, nil
}

func listExtnets(c *call) (any, error) {
	return pagedShaped(c, c.Extnets.Where(func(e *Extnet) bool {
		return c.sees(e) && c.wantsStatus(e.Status, "") && c.wantsID("by_id", e.ID) && c.wantsPart("name", e.Name) &&
			c.wantsSharedWith("accountId", e.Sharing) && c.wantsPart("network", e.Prefix.String()) &&
			c.wantsID("vlanId", e.segment()) && c.wantsID("vnfDevId", e.routerID())
	}), (*Extnet).userItem, (*Extnet).adminItem), nil
}

func getDefaultExtnet(c *call) (any, error) {
	extnet := c.Extnets.Find(func(e *Extnet) bool { return e.Default && e.live() })
	if extnet == nil {
		return nil, notFound("There is no default external network")
	}
	return extnet.ID, nil
}

type extnetItemWire struct {
	identityWire
	IPCIDR string `json:"ipcidr"`
}

func (e *Extnet) userItem() extnetItemWire { return extnetItemWire{e.identity(), e.Prefix.String()} }

type adminExtnetItemWire struct {
	extnetItemWire
	adminNetworkWire
	modelWire
	CheckIPs   []string `json:"checkIps"`
	Default    bool     `json:"default"`
	FreeIPs    int      `json:"freeIps"`
	NetworkID  int      `json:"networkId"`
	OVSBridge  string   `json:"ovsBridge"`
	SharedWith []int    `json:"sharedWith"`
	VLANID     int      `json:"vlanId"`
	VNFs       struct {
		DHCP int `json:"dhcp"`
	} `json:"vnfs"`
}

func (e *Extnet) adminItem() adminExtnetItemWire {
	w := adminExtnetItemWire{
		extnetItemWire: e.userItem(), adminNetworkWire: e.adminWire(), modelWire: model("externalnetwork"),
		CheckIPs: []string{e.gateway().String()}, Default: e.Default, FreeIPs: e.freeAddresses(),
		NetworkID: e.segment(), OVSBridge: "backplane1", SharedWith: e.ids(), VLANID: e.segment(),
	}
	w.DefaultQoS, w.VNFs.DHCP = e.DefaultQoS.wire(), 3*e.ID
	return w
}

type extnetWire struct {
	adminExtnetItemWire
	// This hides the list's spelling of the free count (EXT-3).
	ListedFreeIPs *int              `json:"freeIps,omitempty"`
	FreeIPs       int               `json:"free_ips"`
	DNS           []string          `json:"dns"`
	Excluded      []reservationWire `json:"excluded"`
	Gateway       string            `json:"gateway"`
	Network       string            `json:"network"`
	Prefix        int               `json:"prefix"`
	Reservations  []reservationWire `json:"reservations"`
}

func getExtnet(c *call) (any, error) {
	e, err := c.extnet("net_id", RightRead)
	if err != nil {
		return nil, err
	}
	w := extnetWire{
		adminExtnetItemWire: e.adminItem(), FreeIPs: e.freeAddresses(), DNS: listOf(e.DNS), Gateway: e.gateway().String(),
		Network: e.Prefix.Addr().String(), Prefix: e.Prefix.Bits(), Excluded: []reservationWire{}, Reservations: []reservationWire{},
	}
	for _, r := range c.addressesIn(&e.Network, e.Reservations) {
		if r.Type == reservedExclude {
			w.Excluded = append(w.Excluded, reservationWire{addressWire: c.addressWire(r)})
		} else {
			w.Reservations = append(w.Reservations, c.reservationWire(r))
		}
	}
	return w, nil
}

type reservedIPsWire struct {
	ExtnetID     int               `json:"extnet_id"`
	Reservations []reservationWire `json:"reservations"`
}

// listReservedIPs leaves out a network in which the account has none (EXT-6).
func listReservedIPs(c *call) (any, error) {
	account, err := c.account(RightRead)
	if err != nil {
		return nil, err
	}
	reply := []reservedIPsWire{}
	for _, e := range c.Extnets.Where(func(e *Extnet) bool { return e.live() && c.wantsID("extnetId", e.ID) }) {
		w := reservedIPsWire{ExtnetID: e.ID}
		for _, r := range e.Reservations {
			if r.Account == account {
				w.Reservations = append(w.Reservations, c.reservationWire(r))
			}
		}
		if len(w.Reservations) > 0 {
			reply = append(reply, w)
		}
	}
	return reply, nil
}
