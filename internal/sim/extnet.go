package sim

import "net/netip"

func init() {
	read(both, "extnet/list", "accountId:int by_id:int name network status vlanId:int vnfDevId:int page:int size:int",
		listExtnets)
	read(both, "extnet/getDefault", "", getDefaultExtnet)
	read(both, "extnet/get", "net_id!:int", getExtnet)
	read(cloudbroker, "extnet/staticRouteList", "extnetId!:int", listStaticRoutes(routedExtnet))
	writeStaticRoutes(cloudbroker, "extnet", "extnetId", routedExtnet)
}

// An Extnet is an external network, whose addresses are public.
type Extnet struct {
	Network
	Sharing
	Routing
	Default bool
	// A Virtual network has no DHCP of the platform's, and so no device.
	Virtual            bool
	DNS, NTP, CheckIPs []string
	OVSBridge          string
	PreReservations    int
	DefaultQoS         QoS
	// Device gives out its addresses. It is nil if there is none.
	Device *ExtnetDevice
	// Reservations are the addresses that are excluded.
	Reservations []Reservation

	deviceIP netip.Addr // zero unless it was chosen
}

func (c *call) newExtnet(name string, grid *Grid, prefix netip.Prefix) *Extnet {
	return &Extnet{Network: c.newNetwork(name, netExtnet, grid, prefix), OVSBridge: "backplane1",
		PreReservations: preReservations,
		CheckIPs:        []string{prefix.Addr().Next().String()}, Device: &ExtnetDevice{TechStatus: techStarted}}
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

// extnet takes the name of the parameter, which differs from call to call.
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
			c.wantsID("vlanId", e.segment()) && c.wantsID("vnfDevId", e.deviceID())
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
		CheckIPs: listOf(e.CheckIPs), Default: e.Default, FreeIPs: e.freeAddresses(),
		NetworkID: e.segment(), OVSBridge: e.OVSBridge, SharedWith: e.ids(), VLANID: e.segment(),
	}
	w.DefaultQoS, w.PreReservationsNum, w.PriVnfDevID = e.DefaultQoS.wire(), e.PreReservations, e.deviceID()
	if !e.Virtual {
		w.VNFs.DHCP = 3 * e.ID
	}
	return w
}

type extnetWire struct {
	adminExtnetItemWire
	// This hides the list's spelling of the free count.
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
		adminExtnetItemWire: e.adminItem(), FreeIPs: e.freeAddresses(), DNS: listOf(e.DNS),
		Gateway: e.gateway().String(),
		Network: e.Prefix.Addr().String(), Prefix: e.Prefix.Bits(), Excluded: []reservationWire{},
		Reservations: []reservationWire{},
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
