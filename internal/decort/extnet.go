package decort

import (
	"context"
	"encoding/json"
	"slices"
)

// An Extnet is an external network.
type Extnet struct {
	Object
	CIDR string `json:"ipcidr"`

	// These come from ExtnetDetail and from an admin's list.
	Description string   `json:"desc,omitempty"`
	GID         ID       `json:"gid,omitempty"`
	VLAN        int      `json:"vlanId,omitempty"`
	Default     bool     `json:"default,omitempty"`
	FreeIPs     *int     `json:"freeIps,omitempty"`
	DefaultQoS  QoS      `json:"defaultQos,omitzero"`
	OVSBridge   string   `json:"ovsBridge,omitempty"`
	CheckIPs    []string `json:"checkIps,omitempty"`
	// DeviceID is that of the device that gives out its addresses, or 0.
	DeviceID ID `json:"priVnfDevId,omitempty"`
	// SharedWith is for admins. It is taken to be empty if every account may use the network.
	SharedWith looseIDs `json:"sharedWith,omitempty"`

	// These come only from ExtnetDetail. Reservations are every account's, so they stay out of the console's own JSON.
	Gateway      string        `json:"gateway,omitempty"`
	DNS          []string      `json:"dns,omitempty"`
	Excluded     []Reservation `json:"-"`
	Reservations []Reservation `json:"-"`
}

// looseIDs is a list whose items have no known type, and are read in any form that an ID comes in.
type looseIDs []ID

func (ids *looseIDs) UnmarshalJSON(data []byte) error {
	var listed []json.RawMessage
	err := json.Unmarshal(data, &listed)
	for _, item := range listed {
		*ids = append(*ids, idIn(item))
	}
	return err
}

// OpenTo reports whether an account may use the network, as far as the record tells.
func (e Extnet) OpenTo(account ID) bool {
	return len(e.SharedWith) == 0 || slices.Contains(e.SharedWith, account)
}

// Extnets lists external networks.
func (c *Client) Extnets(ctx context.Context, q Query) (Page[Extnet], error) {
	request := call("extnet/list").
		with(opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID), opt("status", q.State))
	if q.GridID == 0 {
		return list[Extnet](ctx, c, request, q)
	}
	all, err := items[Extnet](ctx, c, request) // the method has no filter by grid
	return pageWhere(all, q, func(e Extnet) bool { return e.GID == q.GridID }), err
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

// ExtnetDetail reads one external network with its addresses. A get spells the ID and the free count in its own way.
func (c *Client) ExtnetDetail(ctx context.Context, id ID) (Extnet, error) {
	reply, err := get[struct {
		Extnet
		Free         *int `json:"free_ips"`
		Excluded     []Reservation
		Reservations []Reservation
	}](ctx, c, onExtnet("get", id))
	e := reply.Extnet
	e.FreeIPs, e.Excluded, e.Reservations = reply.Free, reply.Excluded, reply.Reservations
	if c.mode != Admin {
		e.SharedWith = nil // the other accounts are no business of a tenant's
	}
	return e, err
}

// DefaultExtnetID tells which external network is the default one, or 0 if none is.
func (c *Client) DefaultExtnetID(ctx context.Context) (ID, error) {
	id, err := get[ID](ctx, c, call("extnet/getDefault"))
	if missing(err) {
		return 0, nil
	}
	return id, err
}

// ExtnetVMs lists the caller's VMs that have an interface in an external network.
func (c *Client) ExtnetVMs(ctx context.Context, e Extnet) ([]VM, error) {
	vms, err := items[VM](ctx, c, call("compute/list").with(arg("extNetId", e.ID)))
	return slices.DeleteFunc(vms, func(vm VM) bool { return len(vm.AddressesIn(NetExtnet, e.ID)) == 0 }), err
}
