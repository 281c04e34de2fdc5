package sim

import (
	"cmp"
	"slices"
)

func init() {
	read(both, "flipgroup/list", `by_id:int name byIp extnetId:int vinsId:int vinsName rgId:int page:int size:int
		accountId?:int clientIds?:[]int connId?:int status?`, listFloatingIPs)
	read(both, "flipgroup/get", "flipgroupId!:int", getFloatingIP)
	write(both, "flipgroup/create",
		"accountId!:int name! netType!:EXTNET|VINS netId!:int clientType!:compute|vins ip desc", createFloatingIP)
	write(both, "flipgroup/edit", "flipgroupId!:int name desc", editFloatingIP)
	write(both, "flipgroup/delete", "flipgroupId!:int", deleteFloatingIP)
	write(both, "flipgroup/computeAdd", "flipgroupId!:int computeId!:int", addFloatingIPMember)
	write(both, "flipgroup/computeRemove", "flipgroupId!:int computeId!:int", removeFloatingIPMember)
}

// A FloatingIP is an address that a group of VMs share.
type FloatingIP struct {
	Record
	Account *Account
	// Group is that of its ViNS, or nil.
	Group   *Group
	Address *NIC

	members []floatingMember
}

type floatingMember struct {
	vm  *VM
	nic *NIC
}

// FloatingIP finds the latest floating IP group with that name.
func (cloud *Cloud) FloatingIP(name string) *FloatingIP { return latest(&cloud.FloatingIPs, name) }

// Members are the VMs that may answer for the address.
func (f *FloatingIP) Members() []*VM {
	return each(f.members, func(m floatingMember) *VM { return m.vm })
}

func (f *FloatingIP) rightOf(user *User) Right {
	if f.Group != nil {
		return f.Group.rightOf(user)
	}
	return f.Account.rightOf(user)
}

func (f *FloatingIP) join(vm *VM, nic *NIC) {
	f.members, nic.floating = append(f.members, floatingMember{vm, nic}), f
}

func (nic *NIC) leaveFloatingIP() {
	if f := nic.floating; f != nil {
		f.members, nic.floating = slices.DeleteFunc(f.members, func(m floatingMember) bool { return m.nic == nic }), nil
	}
}

func (c *call) floatingIP(need Right) (*FloatingIP, error) {
	return lookupDiscreetly(c, &c.FloatingIPs, "FLIP group", c.int("flipgroupId"), need)
}

func (c *call) floatingIPToChange() (*FloatingIP, error) {
	f, err := c.floatingIP(RightWrite)
	if err != nil {
		return nil, err
	}
	return f, f.checkStatus()
}

func listFloatingIPs(c *call) (any, error) {
	return paged(c, c.FloatingIPs.Where(func(f *FloatingIP) bool {
		n := f.Address.Network
		isClient := func(vm *VM) bool { return slices.Contains(c.ints("clientIds"), vm.ID) }
		return c.sees(f) && c.wantsStatus(f.Status, "") && c.wantsID("by_id", f.ID) && c.wantsPart("name", f.Name) &&
			c.wantsExactly("byIp", f.Address.address()) && c.wantsAccount(f.Account) &&
			c.wantsID("rgId", idOf(f.Group)) &&
			c.wantsID("connId", n.segment()) && (!c.has("clientIds") || slices.ContainsFunc(f.Members(), isClient)) &&
			(!c.has("extnetId") || n.Type == netExtnet && c.wantsID("extnetId", n.ID)) &&
			(!c.hasAny("vinsId", "vinsName") || n.Type == netVins && c.wantsID("vinsId", n.ID) &&
				c.wantsPart("vinsName", n.Name))
	}), (*FloatingIP).item), nil
}

func getFloatingIP(c *call) (any, error) {
	f, err := c.floatingIP(RightRead)
	if err != nil {
		return nil, err
	}
	return f.wire(), nil
}

// addFloatingIP makes a group on an address that has passed checkNICs.
func (c *call) addFloatingIP(record Record, account *Account, address *NIC) *FloatingIP {
	f := &FloatingIP{Record: record, Account: account, Address: address}
	if address.Network.Type == netVins {
		f.Group = c.Vins.Get(address.Network.ID).Group
	}
	c.plug(address)
	return insert(c, &c.FloatingIPs, f)
}

func createFloatingIP(c *call) (any, error) {
	account, err := lookupDiscreetly(c, &c.Accounts, "account", c.int("accountId"), RightWrite)
	if err != nil {
		return nil, err
	}
	if c.str("clientType") != "compute" { // the platform takes only VMs as clients so far
		return nil, badRequest("Client type %s is not supported yet", c.str("clientType"))
	}
	network := c.accountNetwork(account, c.str("netType"), c.int("netId"))
	if network == nil {
		return nil, missing(c.str("netType")+" network", c.int("netId"))
	}
	ip, err := c.optionalIP("ip")
	address := &NIC{Network: network, IP: ip, claimant: account}
	if err := cmp.Or(err, checkName(c.str("name")), account.checkStatus(), network.checkStatus(),
		checkNICs([]*NIC{address}),
		c.checkLimits(account.Quota, "account "+account.Name, demand{publicIPs: publicIPs(address)},
			func() usage { return c.accountUsage(account) })); err != nil {
		return nil, err
	}
	f := c.addFloatingIP(c.newRecord(c.str("name"), statusCreated), account, address)
	f.Description = c.str("desc")
	return newFloatingIPWire{network.gateway().String(), f.ID, address.address(), f.Name, network.Prefix.Bits()}, nil
}

// accountNetwork finds a ViNS of the account or an external network that it may use, or nil.
func (cloud *Cloud) accountNetwork(account *Account, netType string, id int) *Network {
	if v := cloud.Vins.Get(id); netType == netVins && v != nil && v.Account == account {
		return &v.Network
	}
	if e := cloud.Extnets.Get(id); netType == netExtnet && e != nil && e.allows(account) {
		return &e.Network
	}
	return nil
}

func editFloatingIP(c *call) (any, error) {
	f, err := c.floatingIPToChange()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.str("name"), f.Name)
	if err := checkName(name); err != nil {
		return nil, err
	}
	f.Name, f.Description = name, cmp.Or(c.str("desc"), f.Description)
	return true, nil
}

// deleteFloatingIP has no recycle bin.
func deleteFloatingIP(c *call) (any, error) {
	f, err := c.floatingIPToChange()
	if err != nil {
		return nil, err
	}
	if len(f.members) > 0 {
		return nil, conflict("FLIP group %s still has clients", f.Name)
	}
	unplug(f.Address)
	c.discard(&f.Record, true)
	return true, nil
}

func addFloatingIPMember(c *call) (any, error) {
	f, err := c.floatingIPToChange()
	if err != nil {
		return nil, err
	}
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	nic := vm.nicWhere(func(nic *NIC) bool { return nic.Network == f.Address.Network && nic.floating == nil })
	switch {
	case vm.Group.Account != f.Account:
		return nil, conflict("Compute %s is not of the account of FLIP group %s", vm.Name, f.Name)
	case slices.Contains(f.Members(), vm):
		return nil, conflict("Compute %s is in FLIP group %s already", vm.Name, f.Name)
	case nic == nil:
		return nil, conflict("Compute %s has no interface in network %s that is free of a FLIP group", vm.Name,
			f.Address.Network.Name)
	}
	f.join(vm, nic)
	return true, nil
}

func removeFloatingIPMember(c *call) (any, error) {
	f, err := c.floatingIPToChange()
	if err != nil {
		return nil, err
	}
	vm, err := c.vm(RightWrite)
	if err != nil {
		return nil, err
	}
	nic := vm.nicWhere(func(nic *NIC) bool { return nic.floating == f })
	if nic == nil {
		return nil, notFound("Compute %s is not in FLIP group %s", vm.Name, f.Name)
	}
	nic.leaveFloatingIP()
	return true, nil
}

type newFloatingIPWire struct {
	DefaultGW string `json:"defaultGW"`
	ID        int    `json:"id"`
	IP        string `json:"ip"`
	Name      string `json:"name"`
	Netmask   int    `json:"netmask"`
}

// floatingWire is what a list and a get both tell.
type floatingWire struct {
	identityWire
	placeWire
	ClientIDs  []int  `json:"clientIds"`
	ClientType string `json:"clientType"`
	ConnID     int    `json:"connId"`
	ConnType   string `json:"connType"`
	DefaultGW  string `json:"defaultGW"`
	Desc       string `json:"desc"`
	IP         string `json:"ip"`
	NetID      int    `json:"netId"`
	NetType    string `json:"netType"`
}

func (f *FloatingIP) common() floatingWire {
	n := f.Address.Network
	return floatingWire{
		identityWire: f.identity(), placeWire: f.placeIn(n.Grid), ClientIDs: ids(f.Members()), ClientType: "compute",
		ConnID:   n.segment(),
		ConnType: n.connType(), DefaultGW: n.gateway().String(), Desc: f.Description, IP: f.Address.address(),
		NetID: n.ID, NetType: n.Type,
	}
}

type floatingItemWire struct {
	floatingWire
	modelWire
	AccountID int `json:"accountId"`
	Netmask   int `json:"netmask"`
}

func (f *FloatingIP) item() floatingItemWire {
	return floatingItemWire{f.common(), model("flipgroup"), f.Account.ID, f.Address.Network.Prefix.Bits()}
}

type floatingRecordWire struct {
	floatingWire
	historyWire
	ownerWire
	ClientNames []string `json:"clientNames"`
	Network     string   `json:"network"`
}

func (f *FloatingIP) wire() floatingRecordWire {
	return floatingRecordWire{f.common(), f.history(), ownedBy(f.Account, f.Group), each(f.Members(), nameOf[VM]),
		f.Address.Network.Prefix.String()}
}
