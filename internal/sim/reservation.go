package sim

import (
	"encoding/binary"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
)

const (
	reservedDHCP    = "DHCP"
	reservedVIP     = "VIP"
	reservedExclude = "EXCLUDE"
)

func init() {
	read(both, "vins/ipList", "vinsId!:int", readVins(func(c *call, v *Vins) page[addressWire] {
		return whole(each(c.addressesIn(&v.Network, v.Reservations), c.addressWire))
	}))
	write(both, "vins/ipReserve", "vinsId!:int type!:DHCP|VIP|EXCLUDE ipAddr mac computeId:int a.reason", reserveIP)
	write(both, "vins/ipRelease", "vinsId!:int ipAddr mac", changeVins(releaseIP))
}

// A Reservation keeps an address from being given out.
type Reservation struct {
	*NIC
	Type string // DHCP, VIP or EXCLUDE
	// VM and Account are whom it is for. Either may be nil.
	VM      *VM
	Account *Account
}

// reserve holds the address of a reservation, or any if it has none.
// It keeps the reservation's own MAC, or its lack of one.
func (cloud *Cloud) reserve(into *[]Reservation, r Reservation) (netip.Addr, error) {
	if err := checkNICs([]*NIC{r.NIC}); err != nil {
		return netip.Addr{}, err
	}
	mac := r.MAC
	cloud.plug(r.NIC)
	r.MAC, *into = mac, append(*into, r)
	return r.IP, nil
}

// reserveIP ignores the address for DHCP and VIP, and the MAC for EXCLUDE.
func reserveIP(c *call) (any, error) {
	v, err := c.vinsToChange()
	if err != nil {
		return nil, err
	}
	r := Reservation{NIC: &NIC{Network: &v.Network}, Type: c.str("type")}
	if r.Type == reservedExclude {
		if r.IP, err = netip.ParseAddr(c.str("ipAddr")); err != nil {
			return nil, badRequest("A reservation of type EXCLUDE needs ipAddr")
		}
	} else if r.MAC, err = c.unreservedMAC(v); err != nil {
		return nil, err
	}
	if c.has("computeId") {
		if r.Type != reservedDHCP {
			return nil, badRequest("computeId is for a reservation of type DHCP only")
		}
		if r.VM, err = c.vm(RightRead); err != nil {
			return nil, err
		}
	}
	return c.reserve(&v.Reservations, r)
}

func (c *call) unreservedMAC(v *Vins) (string, error) {
	mac, err := net.ParseMAC(c.str("mac"))
	if err != nil {
		return "", badRequest("A reservation of type %s needs mac", c.str("type"))
	}
	if slices.ContainsFunc(c.addressesIn(&v.Network, v.Reservations), func(r Reservation) bool {
		return r.MAC == mac.String()
	}) {
		return "", conflict("MAC address %s already has a reservation in ViNS %s", mac, v.Name)
	}
	return mac.String(), nil
}

// releaseIP wipes every reservation when it is given neither an address nor a MAC.
func releaseIP(c *call, v *Vins) error {
	before := len(v.Reservations)
	v.Reservations = slices.DeleteFunc(v.Reservations, func(r Reservation) bool {
		wanted := c.wantsExactly("ipAddr", r.address()) && (!c.has("mac") || strings.EqualFold(c.str("mac"), r.MAC))
		if wanted {
			unplug(r.NIC)
		}
		return wanted
	})
	if len(v.Reservations) == before && c.hasAny("ipAddr", "mac") {
		return notFound("ViNS %s has no such reservation that can be released", v.Name)
	}
	return nil
}

// addressesIn lists, in order, every address that is taken but the
// gateway's. What is in use, but not by a VM, is a VIP.
func (cloud *Cloud) addressesIn(n *Network, reserved []Reservation) []Reservation {
	taken := map[netip.Addr]Reservation{}
	for ip, account := range n.Kept {
		taken[ip] = Reservation{NIC: &NIC{Network: n, IP: ip}, Type: reservedDHCP, Account: account}
	}
	for ip := range n.leased {
		taken[ip] = Reservation{NIC: &NIC{Network: n, IP: ip}, Type: reservedVIP, Account: n.Kept[ip]}
	}
	delete(taken, n.gateway())
	for _, r := range reserved {
		taken[r.IP] = r
	}
	for _, vm := range cloud.vmsIn(n) {
		for _, nic := range vm.NICs {
			if nic.Network == n {
				taken[nic.IP] = Reservation{NIC: nic, Type: reservedDHCP, VM: vm}
			}
		}
	}
	return slices.SortedFunc(maps.Values(taken), func(a, b Reservation) int { return a.IP.Compare(b.IP) })
}

func lastHost(prefix netip.Prefix) netip.Addr {
	ip := prefix.Addr().As4()
	binary.BigEndian.PutUint32(ip[:], binary.BigEndian.Uint32(ip[:])|^uint32(0)>>prefix.Bits())
	return netip.AddrFrom4(ip).Prev()
}

// addressWire has no host, domain or client type from 4.2.
type addressWire struct {
	ClientType string `json:"clientType,omitempty"`
	DomainName string `json:"domainname,omitempty"`
	Hostname   string `json:"hostname,omitempty"`
	IP         string `json:"ip"`
	MAC        string `json:"mac"`
	Type       string `json:"type"`
	VMID       int    `json:"vmId"`
}

func (c *call) addressWire(r Reservation) addressWire {
	w := addressWire{IP: r.address(), MAC: r.MAC, Type: r.Type, VMID: idOf(r.VM)}
	if r.VM != nil && c.version < V42 {
		w.ClientType, w.DomainName, w.Hostname = "compute", "local", r.VM.Name
	}
	return w
}

type reservationWire struct {
	addressWire
	AccountID *int `json:"account_id,omitempty"`
}

func (c *call) reservationWire(r Reservation) reservationWire {
	account := r.Account
	if r.VM != nil {
		account = r.VM.Group.Account
	}
	return reservationWire{c.addressWire(r), since42(c, idOf(account))}
}
