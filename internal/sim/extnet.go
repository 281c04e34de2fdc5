package sim

func init() {
	read(both, "extnet/list", "accountId:int by_id:int name network status vlanId:int vnfDevId:int page:int size:int", listExtnets)
	read(both, "extnet/getDefault", "", getDefaultExtnet)
}

// An Extnet is an external network, whose addresses are public.
type Extnet struct {
	Network
	Sharing
	Default bool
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
	w.VNFs.DHCP = 3 * e.ID
	return w
}
