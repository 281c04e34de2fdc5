package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

const mostReservedIPs = 255 // the largest ipCount that the platform takes

func init() {
	const listed, ranged = "net_id!:int ips!:[]", "net_id!:int ip_start! ip_end!"
	write(cloudbroker, "extnet/ipsExclude", listed, changeAddresses(excludeIPs))
	write(cloudbroker, "extnet/ipsExcludeRange", ranged, changeAddresses(excludeIPs))
	write(cloudbroker, "extnet/ipsInclude", listed, changeAddresses(includeIPs))
	write(cloudbroker, "extnet/ipsIncludeRange", ranged, changeAddresses(includeIPs))

	const kept = "accountId!:int extnetId!:int ipCount:int ips:[]"
	read(both, "extnet/getReservedIp", "accountId!:int extnetId:int", listReservedIPs).since(V42)
	write(cloudbroker, "extnet/addReservedIp", kept, changeKept(keepIPs)).since(V42)
	write(cloudbroker, "extnet/delReservedIp", kept, changeKept(unkeepIPs)).since(V42)
}

func (n *Network) host(text string) (netip.Addr, error) {
	ip, _ := netip.ParseAddr(text)
	if !n.isHost(ip) {
		return ip, badRequest("%s is not a host of network %s (%s)", text, n.Name, n.Prefix)
	}
	return ip, nil
}

func addressesFrom(first, last netip.Addr) (all []netip.Addr) {
	for ip := first; !last.Less(ip); ip = ip.Next() {
		all = append(all, ip)
	}
	return all
}

// namedHosts reads a call's list of addresses or its range, without repeats.
func (c *call) namedHosts(n *Network) (hosts []netip.Addr, err error) {
	if c.has("ip_start") {
		first, errFirst := n.host(c.str("ip_start"))
		last, errLast := n.host(c.str("ip_end"))
		if err := cmp.Or(errFirst, errLast); err != nil {
			return nil, err
		}
		if last.Less(first) {
			return nil, badRequest("ip_start is after ip_end")
		}
		return addressesFrom(first, last), nil
	}
	for _, text := range c.strs("ips") {
		ip, err := n.host(text)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, ip)
	}
	slices.SortFunc(hosts, netip.Addr.Compare)
	return slices.Compact(hosts), nil
}

func changeAddresses(change func(*Extnet, []netip.Addr) error) handler {
	return changeExtnet(func(c *call, e *Extnet) error {
		hosts, err := c.namedHosts(&e.Network)
		if err != nil {
			return err
		}
		return change(e, hosts)
	})
}

func (n *Network) checkFree(hosts []netip.Addr) error {
	if i := slices.IndexFunc(hosts, func(ip netip.Addr) bool { return !n.isFree(ip) }); i >= 0 {
		return conflict("IP address %s is not free in network %s", hosts[i], n.Name)
	}
	return nil
}

func (e *Extnet) exclude(free []netip.Addr) {
	for _, ip := range free {
		e.leased[ip] = true
		e.Reservations = append(e.Reservations,
			Reservation{NIC: &NIC{Network: &e.Network, IP: ip}, Type: reservedExclude})
	}
}

func excludeIPs(e *Extnet, hosts []netip.Addr) error {
	err := e.checkFree(hosts)
	if err == nil {
		e.exclude(hosts)
	}
	return err
}

func includeIPs(e *Extnet, hosts []netip.Addr) error {
	left := slices.DeleteFunc(slices.Clone(e.Reservations), func(r Reservation) bool {
		_, named := slices.BinarySearchFunc(hosts, r.IP, netip.Addr.Compare)
		return named
	})
	if len(left)+len(hosts) != len(e.Reservations) {
		return conflict("Not all of these addresses are excluded in network %s", e.Name)
	}
	e.Reservations = left
	for _, ip := range hosts {
		e.release(ip)
	}
	return nil
}

// changeKept gives change a count that includes the named addresses.
func changeKept(change func(e *Extnet, account *Account, named []netip.Addr, count int) error) handler {
	return func(c *call) (any, error) {
		e, errExtnet := c.extnetToChange("extnetId")
		account, errAccount := c.account(RightRead)
		if err := cmp.Or(errExtnet, errAccount); err != nil {
			return nil, err
		}
		named, err := c.namedHosts(&e.Network)
		if err != nil {
			return nil, err
		}
		count := c.intOr("ipCount", len(named))
		if count < max(len(named), 1) || count > mostReservedIPs {
			return nil, badRequest("ipCount should be from 1 to %d, and no less than the number of ips",
				mostReservedIPs)
		}
		return true, change(e, account, named, count)
	}
}

func keepIPs(e *Extnet, account *Account, named []netip.Addr, count int) error {
	if err := cmp.Or(e.checkStatus(), account.checkStatus(statusDisabled), e.checkFree(named),
		e.checkRoom(count)); err != nil {
		return err
	}
	for _, ip := range named {
		e.Kept[ip] = account
	}
	for range count - len(named) {
		e.Kept[e.firstFree()] = account
	}
	return nil
}

// KeptFor lists, in order, the addresses that are kept for an account.
func (e *Extnet) KeptFor(account *Account) (kept []netip.Addr) {
	for ip, holder := range e.Kept {
		if holder == account {
			kept = append(kept, ip)
		}
	}
	slices.SortFunc(kept, netip.Addr.Compare)
	return kept
}

// unkeepIPs picks what is not named without regard to its use. Whatever uses a released address goes on using it.
func unkeepIPs(e *Extnet, account *Account, named []netip.Addr, count int) error {
	kept := e.KeptFor(account)
	others := slices.DeleteFunc(slices.Clone(kept), func(ip netip.Addr) bool { return slices.Contains(named, ip) })
	if len(others)+len(named) != len(kept) || count > len(kept) {
		return conflict("Account %s has no such reserved addresses in network %s", account.Name, e.Name)
	}
	for _, ip := range slices.Concat(named, others)[:count] {
		delete(e.Kept, ip)
		e.rewindTo(ip)
	}
	return nil
}

type reservedIPsWire struct {
	ExtnetID     int               `json:"extnet_id"`
	Reservations []reservationWire `json:"reservations"`
}

// listReservedIPs leaves out a network in which the account has none.
func listReservedIPs(c *call) (any, error) {
	account, err := c.account(RightRead)
	if err != nil {
		return nil, err
	}
	reply := []reservedIPsWire{}
	for _, e := range c.Extnets.Where(func(e *Extnet) bool {
		return c.wantsID("extnetId", e.ID) && len(e.KeptFor(account)) > 0
	}) {
		kept := slices.DeleteFunc(c.addressesIn(&e.Network, nil), func(r Reservation) bool {
			return e.Kept[r.IP] != account
		})
		reply = append(reply, reservedIPsWire{e.ID, each(kept, c.reservationWire)})
	}
	return reply, nil
}
