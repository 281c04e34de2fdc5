package decort

import (
	"context"
	"slices"
)

// An Extnet is an external network.
type Extnet struct {
	Object
	CIDR string `json:"ipcidr"`

	// These come from ExtnetDetail and from an admin's list.
	Description string `json:"desc,omitempty"`
	GID         ID     `json:"gid,omitempty"`
	VLAN        int    `json:"vlanId,omitempty"`
	Default     bool   `json:"default,omitempty"`
	FreeIPs     *int   `json:"freeIps,omitempty"`
	DefaultQoS  QoS    `json:"defaultQos,omitzero"`

	// These come only from ExtnetDetail. Reservations are every account's, so they stay out of the console's own JSON.
	Gateway      string        `json:"gateway,omitempty"`
	DNS          []string      `json:"dns,omitempty"`
	Excluded     []Reservation `json:"-"`
	Reservations []Reservation `json:"-"`
}

// Extnets lists external networks.
func (c *Client) Extnets(ctx context.Context, q Query) (Page[Extnet], error) {
	return list[Extnet](ctx, c, call("extnet/list").with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID), opt("status", q.State)), q)
}

// GridExtnets lists a grid's external networks, each with its FreeIPs, in admin mode. The list has no filter by grid,
// so a Remembering client makes one call for all grids. Those that are disabled are included.
func (c *Client) GridExtnets(ctx context.Context, gid ID) ([]Extnet, error) {
	return All(ctx, c, (*Client).Extnets, Query{}, func(e Extnet) bool { return e.GID == gid && !e.Status.Gone() })
}

// Extnet reads what a list tells of one external network. Unlike ExtnetDetail's, its reply does not grow with the VMs.
func (c *Client) Extnet(ctx context.Context, id ID) (Extnet, error) {
	return listed(ctx, c, (*Client).Extnets, id)
}

// ExtnetDetail reads one external network with its addresses. A get spells the ID and the free count in its own way (EXT-3).
func (c *Client) ExtnetDetail(ctx context.Context, id ID) (Extnet, error) {
	reply, err := get[struct {
		Extnet
		Free         *int `json:"free_ips"`
		Excluded     []Reservation
		Reservations []Reservation
	}](ctx, c, call("extnet/get").with(arg("net_id", id)))
	e := reply.Extnet
	e.FreeIPs, e.Excluded, e.Reservations = reply.Free, reply.Excluded, reply.Reservations
	return e, err
}

// ExtnetVMs lists the caller's VMs that have an interface in an external network.
func (c *Client) ExtnetVMs(ctx context.Context, e Extnet) ([]VM, error) {
	vms, err := items[VM](ctx, c, call("compute/list").with(arg("extNetId", e.ID)))
	return slices.DeleteFunc(vms, func(vm VM) bool { return len(vm.AddressesIn(NetExtnet, e.ID)) == 0 }), err
}

// ReservedIPs lists the addresses of an external network that are kept for an account. It came with API 4.2.
// The reply may be empty, or have other networks too (EXT-6).
func (c *Client) ReservedIPs(ctx context.Context, extnet, account ID) (reserved []Reservation, err error) {
	networks, err := items[struct {
		ExtnetID     ID `json:"extnet_id"`
		Reservations []Reservation
	}](ctx, c, call("extnet/getReservedIp").with(arg("accountId", account), arg("extnetId", extnet)))
	for _, network := range networks {
		if network.ExtnetID == extnet {
			reserved = append(reserved, network.Reservations...)
		}
	}
	return reserved, err
}
