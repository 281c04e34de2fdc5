package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

const (
	largestExtnet = 12 // bits; the simulator keeps a record for each excluded address
	lastVLAN      = 4094
)

func init() {
	write(cloudbroker, "extnet/create",
		`name! gid!:int ipcidr! vlanId!:int desc gateway dns:[] ntp:[] checkIps:[] startIP endIP
		vnfdevIP ovsBridge preReservationsNum:int virtual:bool routes:[]json`, createExtnet)
}

// createExtnet leaves the network disabled.
func createExtnet(c *call) (any, error) {
	grid, err := c.grid("gid")
	if err != nil {
		return nil, err
	}
	prefix, _ := netip.ParsePrefix(c.str("ipcidr"))
	if !prefix.Addr().Is4() || prefix != prefix.Masked() || prefix.Bits() > smallestNetwork ||
		prefix.Bits() < largestExtnet {
		return nil, badRequest("ipcidr should be an IPv4 network from /%d to /%d", largestExtnet, smallestNetwork)
	}
	e := c.newExtnet(c.str("name"), grid, prefix)
	e.Status, e.Description, e.vlan, e.Virtual = statusDisabled, c.str("desc"), new(c.int("vlanId")), c.bool("virtual")
	e.DNS, e.NTP, e.CheckIPs = c.strs("dns"), c.strs("ntp"), c.strs("checkIps")
	e.OVSBridge, e.PreReservations = cmp.Or(c.str("ovsBridge"), e.OVSBridge),
		c.intOr("preReservationsNum", e.PreReservations)
	if e.Virtual {
		e.Device = nil
	}
	if err := cmp.Or(c.checkExtnetName(e, e.Name), c.checkSegment(e), c.checkIPLists("dns", "checkIps"), c.layOut(e),
		e.addRoutesFrom(&e.Network, c.strs("routes"))); err != nil {
		return nil, err
	}
	return insert(c, &c.Extnets, e).ID, nil
}

func (cloud *Cloud) checkExtnetName(e *Extnet, name string) error {
	if cloud.Extnets.Find(func(other *Extnet) bool {
		return other != e && other.Grid == e.Grid && other.holdsName(name)
	}) != nil {
		return conflict("External network with name %s already exists", name)
	}
	return checkName(name)
}

func (cloud *Cloud) checkSegment(e *Extnet) error {
	if e.segment() < 0 || e.segment() > lastVLAN {
		return badRequest("vlanId should be from 0 to %d", lastVLAN)
	}
	if other := cloud.Extnets.Find(func(other *Extnet) bool {
		return other.live() && other.Grid == e.Grid && other.segment() == e.segment() && other.Prefix.Overlaps(e.Prefix)
	}); other != nil {
		return conflict("%s overlaps external network %s in the same VLAN", e.Prefix, other.Name)
	}
	return nil
}

func (c *call) checkIPLists(params ...string) error {
	for _, param := range params {
		for _, text := range c.strs(param) {
			if _, err := netip.ParseAddr(text); err != nil {
				return badRequest("%s should hold IP addresses", param)
			}
		}
	}
	return nil
}

// layOut places the gateway and the device, and excludes what lies outside startIP and endIP.
func (c *call) layOut(e *Extnet) error {
	first, last := e.Prefix.Addr().Next(), lastHost(e.Prefix)
	gateway, start, end, device := first, first, last, netip.Addr{}
	for _, p := range []struct {
		name string
		into *netip.Addr
	}{{"gateway", &gateway}, {"startIP", &start}, {"endIP", &end}, {"vnfdevIP", &device}} {
		if !c.has(p.name) {
			continue
		}
		ip, err := e.host(c.str(p.name))
		if err != nil {
			return err
		}
		*p.into = ip
	}
	switch {
	case end.Less(start):
		return badRequest("startIP is after endIP")
	case device == gateway, device.IsValid() && e.Virtual:
		return badRequest("vnfdevIP cannot be the gateway, or be given for a virtual network")
	}
	e.startWith(gateway)
	if device.IsValid() {
		e.deviceIP, e.leased[device] = device, true
	}
	outside := slices.Concat(addressesFrom(first, start.Prev()), addressesFrom(end.Next(), last))
	e.exclude(slices.DeleteFunc(outside, func(ip netip.Addr) bool { return !e.isFree(ip) }))
	return nil
}
