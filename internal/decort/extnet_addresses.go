package decort

import (
	"context"
	"slices"
)

// An Exclusion says that some addresses are never to be given out, or that they may be again.
type Exclusion struct {
	// Ranges do not overlap. They are one range, or single addresses.
	Ranges   []IPRange
	Excluded bool
}

// SetExclusion picks the method, as the platform has one for a range and another for a list.
func SetExclusion(extnet ID, x Exclusion) Call {
	method := "ipsInclude"
	if x.Excluded {
		method = "ipsExclude"
	}
	if r := x.Ranges[0]; r.Len() > 1 {
		return onExtnet(method+"Range", extnet).with(arg("ip_start", r.First.String()), arg("ip_end", r.Last.String()))
	}
	ips := make([]string, len(x.Ranges))
	for i, r := range x.Ranges {
		ips[i] = r.String()
	}
	return onExtnet(method, extnet).with(args("ips", ips))
}

// ExtnetHasExclusion checks every address of an Exclusion.
var ExtnetHasExclusion = check("extnet.exclusion", (*Client).ExtnetDetail, func(e Extnet, want Exclusion) bool {
	excluded := map[IPv4]bool{}
	for _, r := range e.Excluded {
		ip, ok := ParseIPv4(r.IP)
		excluded[ip] = ok
	}
	for _, r := range want.Ranges {
		for ip := r.First; ip <= r.Last; ip++ {
			if excluded[ip] != want.Excluded {
				return false
			}
		}
	}
	return true
})

// A Holding names the addresses of an external network that are kept for one account. They came with API 4.2.
type Holding struct{ ExtnetID, AccountID ID }

// ReservedIPs lists a holding, which may be empty.
func (c *Client) ReservedIPs(ctx context.Context, h Holding) ([]Reservation, error) {
	byNetwork, err := c.holdings(ctx, h.AccountID)
	return byNetwork[h.ExtnetID], err
}

func (h Holding) call(method string) Call {
	return call("extnet/"+method).with(arg("accountId", h.AccountID), arg("extnetId", h.ExtnetID))
}

// Add keeps the named addresses, and so many others of the platform's choice. The count that it sends includes both.
func (h Holding) Add(named []string, others int) Call {
	return h.call("addReservedIp").with(arg("ipCount", len(named)+others), opts("ips", named))
}

// Release names each address, or the platform would choose which to give up.
func (h Holding) Release(ips []string) Call {
	return h.call("delReservedIp").with(arg("ipCount", len(ips)), args("ips", ips))
}

// Has is the check that the holding includes some addresses, and has at least so many in all.
func (h Holding) Has(ips []string, total int) *Check {
	return holdingIs(h.AccountID, holdingWant{ExtnetID: h.ExtnetID, With: ips, AtLeast: total})
}

// Lacks is the check that the holding has none of some addresses.
func (h Holding) Lacks(ips []string) *Check {
	return holdingIs(h.AccountID, holdingWant{ExtnetID: h.ExtnetID, Without: ips})
}

type holdingWant struct {
	ExtnetID      ID
	With, Without []string
	AtLeast       int
}

// HasIP reports whether one of the reservations is for an address.
func HasIP(reservations []Reservation, ip string) bool {
	return slices.ContainsFunc(reservations, func(r Reservation) bool { return r.IP == ip })
}

// holdings lists what is kept for an account in every external network.
func (c *Client) holdings(ctx context.Context, account ID) (map[ID][]Reservation, error) {
	networks, err := items[struct {
		ExtnetID     ID `json:"extnet_id"`
		Reservations []Reservation
	}](ctx, c, call("extnet/getReservedIp").with(arg("accountId", account)))
	byNetwork := map[ID][]Reservation{}
	for _, network := range networks {
		for _, r := range network.Reservations {
			if r.IP != "" && (r.AccountID == 0 || r.AccountID == account) {
				byNetwork[network.ExtnetID] = append(byNetwork[network.ExtnetID], r)
			}
		}
	}
	return byNetwork, err
}

var holdingIs = check("extnet.holding", (*Client).holdings,
	func(byNetwork map[ID][]Reservation, want holdingWant) bool {
		held := byNetwork[want.ExtnetID]
		return len(held) >= want.AtLeast &&
			!slices.ContainsFunc(want.With, func(ip string) bool { return !HasIP(held, ip) }) &&
			!slices.ContainsFunc(want.Without, func(ip string) bool { return HasIP(held, ip) })
	})
