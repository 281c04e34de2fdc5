package decort

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// ReservationType says why an address is kept.
type ReservationType string

// The types of reservation.
const (
	ReservedDHCP    ReservationType = "DHCP"
	ReservedVIP     ReservationType = "VIP"
	ReservedExclude ReservationType = "EXCLUDE"
)

// A Reservation is an address of a network that is taken, whether by a VM or by request.
type Reservation struct {
	Type ReservationType `json:"type"`
	IP   string          `json:"ip"`
	MAC  string          `json:"mac"`
	VMID ID              `json:"vmId"`
	// AccountID came with API 4.2.
	AccountID ID `json:"account_id,omitempty"`
}

// Reservations lists a private network's taken addresses. One with no IP is left out.
func (c *Client) Reservations(ctx context.Context, vins ID) ([]Reservation, error) {
	all, err := items[Reservation](ctx, c, onVins("ipList", vins))
	return slices.DeleteFunc(all, func(r Reservation) bool { return r.IP == "" }), err
}

// ReserveIP takes an IP for an exclusion. For the other types it takes a MAC, and the platform picks the address.
func ReserveIP(vins ID, r Reservation) Call {
	return onVins("ipReserve", vins).reason().
		with(arg("type", r.Type), opt("ipAddr", r.IP), opt("mac", r.MAC), opt("computeId", r.VMID))
}

// ReleaseIP frees one address. An empty one would free them all, so it is sent as one that nothing has.
func ReleaseIP(vins ID, ip string) Call {
	return onVins("ipRelease", vins).with(arg("ipAddr", cmp.Or(ip, "0.0.0.0")))
}

// Answers reports whether r has the IP or the MAC that was asked for.
func (r Reservation) Answers(asked Reservation) bool {
	return r.IP == asked.IP || asked.MAC != "" && strings.EqualFold(r.MAC, asked.MAC)
}

// Checks of a private network's addresses.
var (
	VinsHasReservation = check("vins.reserved", (*Client).Reservations, func(all []Reservation, want Reservation) bool {
		return slices.ContainsFunc(all, func(r Reservation) bool { return r.Answers(want) })
	})
	VinsLacksReservation = check("vins.released", (*Client).Reservations, func(all []Reservation, ip string) bool {
		return !slices.ContainsFunc(all, func(r Reservation) bool { return r.IP == ip })
	})
)
