package sim

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
)

const (
	netVins   = "VINS"
	netExtnet = "EXTNET"
	netVFNIC  = "VFNIC"
	netDPDK   = "DPDK"

	preReservations = 32
)

// A Network is what a ViNS and an external network have in common: addresses to give out.
// A pool of virtual functions and a DPDK network are direct: they have no Prefix, and their NICs no address.
type Network struct {
	Record
	Type   string // VINS, EXTNET, VFNIC or DPDK
	Grid   *Grid
	Prefix netip.Prefix
	// Kept are the addresses that only one account may take, whether or not it has.
	Kept map[netip.Addr]*Account

	gatewayIP netip.Addr
	vlan      *int // nil unless it was chosen
	leased    map[netip.Addr]bool
	cursor    netip.Addr // no address before it is free
}

// A NIC is a place held in a network, with its address.
type NIC struct {
	Network *Network
	IP      netip.Addr
	MAC     string
	// MTU is 0 unless it was chosen.
	MTU      int
	LinkDown bool
	QoS      QoS
	Virtio   Virtio

	floating *FloatingIP // which it answers for, or nil
	claimant *Account    // who asks for the IP, which may be kept for it
}

func (c *call) newNetwork(name, netType string, grid *Grid, prefix netip.Prefix) Network {
	n := Network{Record: c.newRecord(name, statusEnabled), Type: netType, Grid: grid, Prefix: prefix}
	n.startWith(prefix.Addr().Next())
	return n
}

// startWith leaves every address free but the gateway's.
func (n *Network) startWith(gateway netip.Addr) {
	n.gatewayIP, n.cursor = gateway, n.Prefix.Addr().Next()
	n.leased, n.Kept = map[netip.Addr]bool{gateway: true}, map[netip.Addr]*Account{}
}

func (n *Network) direct() bool { return n.Type == netVFNIC || n.Type == netDPDK }

func (n *Network) gateway() netip.Addr { return n.gatewayIP }

func (n *Network) isHost(ip netip.Addr) bool {
	return n.Prefix.Contains(ip.Prev()) && n.Prefix.Contains(ip.Next())
}

func (n *Network) isFree(ip netip.Addr) bool { return !n.leased[ip] && n.Kept[ip] == nil }

// segment is the number of the network's VLAN or VXLAN.
func (n *Network) segment() int {
	if n.vlan != nil {
		return *n.vlan
	}
	return n.ID % 4000
}

// routerID is that of the device that serves the network.
func (n *Network) routerID() int { return 40_000 + n.ID }

func (n *Network) connType() string {
	if n.Type == netVins {
		return "VXLAN"
	}
	return "VLAN"
}

func (n *Network) freeAddresses() int {
	free := 1<<(32-n.Prefix.Bits()) - 2 - len(n.leased)
	for ip := range n.Kept {
		if !n.leased[ip] {
			free--
		}
	}
	return free
}

func (n *Network) checkRoom(addresses int) error {
	if n.freeAddresses() < addresses {
		return refuse(http.StatusServiceUnavailable, "No free IP addresses left in network %s", n.Name)
	}
	return nil
}

// checkNICs refuses NICs that cannot all be plugged in. One with no IP asks for any.
func checkNICs(nics []*NIC) error {
	wanted := map[*Network]int{}
	for i, nic := range nics {
		n := nic.Network
		if n.direct() {
			if nic.IP.IsValid() {
				return badRequest("A %s network gives no IP addresses", n.Type)
			}
			continue
		}
		keptFor := n.Kept[nic.IP]
		if keptFor == nil {
			wanted[n]++
		}
		if err := n.checkRoom(wanted[n]); err != nil {
			return err
		}
		switch {
		case !nic.IP.IsValid():
		case !n.isHost(nic.IP):
			return badRequest("IP address %s is not a host of network %s (%s)", nic.IP, n.Name, n.Prefix)
		case keptFor != nil && keptFor != nic.claimant:
			return conflict("IP address %s is reserved for another account", nic.IP)
		case n.leased[nic.IP], slices.ContainsFunc(nics[:i], func(other *NIC) bool { return *other == *nic }):
			return conflict("IP address %s is already in use in network %s", nic.IP, n.Name)
		}
	}
	return nil
}

// plug gives addresses to NICs that passed checkNICs.
func (cloud *Cloud) plug(nics ...*NIC) {
	for _, nic := range nics {
		if nic.IP.IsValid() {
			nic.Network.leased[nic.IP] = true
		}
	}
	for _, nic := range nics {
		if n := nic.Network; !nic.IP.IsValid() && !n.direct() {
			nic.IP = n.firstFree()
			n.leased[nic.IP] = true
		}
		r := cloud.random.Uint32()
		nic.MAC = fmt.Sprintf("52:54:%02x:%02x:%02x:%02x", r>>24, r>>16&0xff, r>>8&0xff, r&0xff)
	}
}

// firstFree is for a network that has room.
func (n *Network) firstFree() netip.Addr {
	for !n.isFree(n.cursor) {
		n.cursor = n.cursor.Next()
	}
	return n.cursor
}

// plugInto makes a NIC with any free address of a network that has room.
func (cloud *Cloud) plugInto(n *Network) *NIC {
	nic := &NIC{Network: n}
	cloud.plug(nic)
	return nic
}

// unplug frees the addresses of NICs, some of which may be nil.
func unplug(nics ...*NIC) {
	for _, nic := range nics {
		if nic == nil {
			continue
		}
		nic.leaveFloatingIP()
		nic.Network.release(nic.IP)
	}
}

func (n *Network) release(ip netip.Addr) {
	delete(n.leased, ip)
	n.rewindTo(ip)
}

func (n *Network) rewindTo(ip netip.Addr) {
	if ip.Less(n.cursor) {
		n.cursor = ip
	}
}

func (nic *NIC) public() bool { return nic != nil && nic.Network.Type == netExtnet }

// address is "" for no NIC, and for one of a direct network.
func (nic *NIC) address() string {
	if nic == nil || !nic.IP.IsValid() {
		return ""
	}
	return nic.IP.String()
}

func publicIPs(nics ...*NIC) int {
	count := 0
	for _, nic := range nics {
		if nic.public() {
			count++
		}
	}
	return count
}

// networkFor finds a network that the group can be plugged into now.
func (cloud *Cloud) networkFor(group *Group, netType string, id int) (*Network, error) {
	var n *Network
	switch netType {
	case netVins:
		if v := cloud.Vins.Get(id); v != nil && v.Account == group.Account && (v.Group == nil || v.Group == group) {
			n = &v.Network
		}
	case netExtnet:
		if e := cloud.Extnets.Get(id); e != nil && e.allows(group.Account) {
			n = &e.Network
		}
	case netVFNIC, netDPDK:
		if d := cloud.DirectNets.Get(id); d != nil && d.Type == netType && cloud.version >= V42 {
			n = d
		}
	}
	if n == nil || n.Grid != group.Grid {
		return nil, missing(netType+" network", id)
	}
	return n, n.checkStatus()
}

type qosWire struct {
	ERate   int    `json:"eRate"`
	GUID    string `json:"guid"`
	InBurst int    `json:"inBurst"`
	InRate  int    `json:"inRate"`
}

// adminNetworkWire is the part of an admin's list item that both kinds of network have.
type adminNetworkWire struct {
	placeWire
	DefaultQoS         qosWire `json:"defaultQos"`
	Desc               string  `json:"desc"`
	PreReservationsNum int     `json:"preReservationsNum"`
	PriVnfDevID        int     `json:"priVnfDevId"`
}

func (n *Network) adminWire() adminNetworkWire {
	return adminNetworkWire{placeWire: n.placeIn(n.Grid), Desc: n.Description, PreReservationsNum: preReservations,
		PriVnfDevID: n.routerID()}
}
