package sim

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
)

const (
	defaultMTU = 1500
	maxMTU     = 9216
)

func init() {
	write(both, "compute/netAttach",
		"computeId!:int netType!:EXTNET|VINS|VFNIC|DPDK netId!:int ipAddr mtu?:int a.reason", attachNIC)
	write(both, "compute/netDetach", "computeId!:int ipAddr mac a.reason", detachNIC)
	write(both, "compute/changeIp", "computeId!:int netType! netId!:int ipAddr!", changeIP).since(V42)
	write(both, "compute/changeLinkState", "computeId!:int interface! state!:on|off", changeLinkState)
}

// DirectNet finds the latest pool of virtual functions or DPDK network with that name.
func (cloud *Cloud) DirectNet(name string) *Network { return latest(&cloud.DirectNets, name) }

// A wantedNIC is an interface as a call asks for it.
type wantedNIC struct {
	NetType string     `json:"netType"`
	NetID   int        `json:"netId"`
	IPAddr  netip.Addr `json:"ipAddr"`
	MTU     int        `json:"mtu"`
}

// planNIC checks that a DPDK interface has huge pages, and that no other type has an MTU.
func (cloud *Cloud) planNIC(group *Group, hugePages bool, wanted wantedNIC) (*NIC, error) {
	network, err := cloud.networkFor(group, wanted.NetType, wanted.NetID)
	switch {
	case err != nil:
		return nil, err
	case network.Type == netDPDK && !hugePages:
		return nil, conflict("A DPDK network needs a compute that is backed by huge pages")
	case wanted.MTU != 0 && network.Type != netDPDK:
		return nil, badRequest("mtu can be set only for a DPDK network")
	case wanted.MTU < 0 || wanted.MTU > maxMTU:
		return nil, badRequest("mtu should be between 1 and %d", maxMTU)
	}
	return &NIC{Network: network, IP: wanted.IPAddr, MTU: wanted.MTU, claimant: group.Account}, nil
}

// requestedNICs takes no interfaces at all to mean the group's default network, and an empty list to mean none.
func (c *call) requestedNICs(group *Group, hugePages bool) ([]*NIC, error) {
	var nics []*NIC
	if !c.has("interfaces") && group.DefaultNet != nil {
		nics = append(nics, &NIC{Network: group.DefaultNet})
	}
	for _, text := range c.strs("interfaces") {
		var wanted wantedNIC
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&wanted); err != nil {
			return nil, badRequest("Value of param interfaces not correct: %v", err)
		}
		nic, err := c.planNIC(group, hugePages, wanted)
		if err != nil {
			return nil, err
		}
		nics = append(nics, nic)
	}
	return nics, cmp.Or(checkNICCount(len(nics)), checkNICs(nics))
}

func checkNICCount(count int) error {
	if count > maxNICs {
		return badRequest("A compute can have at most %d network interfaces", maxNICs)
	}
	return nil
}

// optionalIP is the zero address if the parameter was not sent.
func (c *call) optionalIP(name string) (ip netip.Addr, err error) {
	if ip.UnmarshalText([]byte(c.str(name))) != nil {
		return ip, badRequest("%s is not an IP address", name)
	}
	return ip, nil
}

// attachNIC needs the VM stopped for its first NIC and for DPDK.
func attachNIC(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	ip, err := c.optionalIP("ipAddr")
	if err != nil {
		return nil, err
	}
	nic, err := c.planNIC(vm.Group, vm.HugePages, wantedNIC{c.str("netType"), c.int("netId"), ip, c.int("mtu")})
	if err != nil {
		return nil, err
	}
	if len(vm.NICs) == 0 || nic.Network.Type == netDPDK {
		err = vm.checkOff("attach this network")
	}
	if err := cmp.Or(err, checkNICCount(len(vm.NICs)+1), checkNICs([]*NIC{nic}),
		c.checkQuota(vm.Group, demand{publicIPs: publicIPs(nic)})); err != nil {
		return nil, err
	}
	c.plug(nic)
	vm.NICs = append(vm.NICs, nic)
	reply := c.nicWire(vm, nic, len(vm.NICs)-1)
	reply.nic42Wire, reply.Enabled = nil, new(true)
	return reply, nil
}

// detachNIC takes every interface when it is given neither a MAC nor an address. A running VM keeps its last.
func detachNIC(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	var gone, kept []*NIC
	for _, nic := range vm.NICs {
		if c.wantsExactly("mac", nic.MAC) && c.wantsExactly("ipAddr", nic.address()) {
			gone = append(gone, nic)
		} else {
			kept = append(kept, nic)
		}
	}
	if len(gone) == 0 {
		return nil, notFound("Compute %s has no such network interface", vm.Name)
	}
	if err := vm.checkOff("detach its last network"); err != nil && len(kept) == 0 {
		return nil, err
	}
	for _, nic := range gone {
		c.moveForwards(nic, netip.Addr{})
	}
	unplug(gone...)
	vm.NICs = kept
	return true, nil
}

// changeIP names a network and no interface, so it takes the first one there.
func changeIP(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	nic := vm.nicWhere(func(nic *NIC) bool {
		return nic.Network.Type == c.str("netType") && nic.Network.ID == c.int("netId")
	})
	if nic == nil {
		return nil, notFound("Compute %s is not attached to %s network %d", vm.Name, c.str("netType"), c.int("netId"))
	}
	ip, err := c.optionalIP("ipAddr")
	if err := cmp.Or(err, checkNICs([]*NIC{{Network: nic.Network, IP: ip, claimant: vm.Group.Account}})); err != nil {
		return nil, err
	}
	if !c.quirks.ForwardsKeepOldAddress {
		c.moveForwards(nic, ip)
	}
	nic.Network.release(nic.IP)
	nic.IP, nic.Network.leased[ip] = ip, true
	return true, nil
}

func changeLinkState(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	for i, nic := range vm.NICs {
		if name := c.str("interface"); name == nic.MAC || name == nicName(i) {
			nic.LinkDown = c.str("state") == "off"
			return true, nil
		}
	}
	return nil, notFound("Compute %s has no interface %s", vm.Name, c.str("interface"))
}

// nicWhere returns the first NIC that matches, or nil.
func (vm *VM) nicWhere(match func(*NIC) bool) *NIC {
	if i := slices.IndexFunc(vm.NICs, match); i >= 0 {
		return vm.NICs[i]
	}
	return nil
}
