package decort

import (
	"context"
	"slices"
	"strings"
)

// A FloatingIP is an address that any VM of a group may answer for.
type FloatingIP struct {
	Object
	Owner
	Description string  `json:"desc"`
	IP          string  `json:"ip"`
	Gateway     string  `json:"defaultGW"`
	NetType     NetType `json:"netType"`
	NetID       ID      `json:"netId"`
	MemberIDs   []ID    `json:"clientIds"`

	// These come only from a get, as do its history and its owners' names.
	MemberNames []string `json:"clientNames,omitempty"`
	CIDR        string   `json:"network,omitempty"`
}

// Members returns the VMs of the group, named if the reply named them all.
func (f FloatingIP) Members() []Object {
	members := make([]Object, len(f.MemberIDs))
	for i, id := range f.MemberIDs {
		members[i] = Object{ID: id, Name: "#" + id.String()}
		if len(f.MemberNames) == len(f.MemberIDs) {
			members[i].Name = f.MemberNames[i]
		}
	}
	return members
}

// FloatingIPs lists floating IP groups.
func (c *Client) FloatingIPs(ctx context.Context, q Query) (Page[FloatingIP], error) {
	request := call("flipgroup/list").with(opt("by_id", q.ID), opt("name", q.Name), opt("byIp", q.IP),
		opt("rgId", q.GroupID), opt("extnetId", q.ExtnetID))
	if q.AccountID == 0 {
		return list[FloatingIP](ctx, c, request, q)
	}
	// The filter by account is unconfirmed and 3.8.8 lacks it, so the rows are filtered and paged here.
	found, err := items[FloatingIP](ctx, c, request.with(arg("accountId", q.AccountID)))
	found = slices.DeleteFunc(found, func(f FloatingIP) bool { return f.AccountID != q.AccountID })
	page := Page[FloatingIP]{Items: found, Total: len(found)}
	if q.Size > 0 {
		from := min(max(q.Page-1, 0)*q.Size, len(found))
		page.Items = found[from:min(from+q.Size, len(found))]
	}
	return page, err
}

func onFloatingIP(method string, id ID) Call {
	return call("flipgroup/" + method).with(arg("flipgroupId", id))
}

// FloatingIP reads one floating IP group.
func (c *Client) FloatingIP(ctx context.Context, id ID) (FloatingIP, error) {
	return get[FloatingIP](ctx, c, onFloatingIP("get", id))
}

// floatingIPsNamed reads in full those with the query's name, as only a get tells who made one and when.
func (c *Client) floatingIPsNamed(ctx context.Context, q Query) (Page[FloatingIP], error) {
	found, err := All(ctx, c, (*Client).FloatingIPs, q, func(f FloatingIP) bool {
		return strings.EqualFold(f.Name, q.Name) && !f.Status.Gone()
	})
	for i := 0; err == nil && i < len(found); i++ {
		found[i], err = c.FloatingIP(ctx, found[i].ID)
	}
	return Page[FloatingIP]{Items: found, Total: len(found)}, err
}

// FloatingIPLabel is all of a floating IP group that can be edited.
type FloatingIPLabel struct{ Name, Description string }

// CreateFloatingIP makes a group for VMs, the only kind of client that the platform has.
func CreateFloatingIP(account ID, label FloatingIPLabel, at NewNIC) Call {
	return call("flipgroup/create").
		with(arg("accountId", account), arg("name", label.Name), opt("desc", label.Description),
			arg("netType", at.NetType), arg("netId", at.NetID), opt("ip", at.IP), arg("clientType", "compute"))
}

// EditFloatingIP sends only what changes.
func EditFloatingIP(was FloatingIP, to FloatingIPLabel) Call {
	return onFloatingIP("edit", was.ID).with(
		arg("name", to.Name).when(to.Name != was.Name), arg("desc", to.Description).
			when(to.Description != was.Description))
}

// DeleteFloatingIP gives the address up for good.
func DeleteFloatingIP(id ID) Call { return onFloatingIP("delete", id) }

// AddFloatingIPMember lets a VM answer for the address.
func AddFloatingIPMember(id, vm ID) Call {
	return onFloatingIP("computeAdd", id).with(arg("computeId", vm))
}

// RemoveFloatingIPMember takes a VM out of the group.
func RemoveFloatingIPMember(id, vm ID) Call {
	return onFloatingIP("computeRemove", id).with(arg("computeId", vm))
}

// Checks and the lookup for floating IP groups.
var (
	FloatingIPStatus = statusCheck("floatingip.status", (*Client).FloatingIP)
	FloatingIPNamed  = check("floatingip.label", (*Client).FloatingIP, func(f FloatingIP, want FloatingIPLabel) bool {
		return FloatingIPLabel{f.Name, f.Description} == want
	})
	FloatingIPHas = check("floatingip.member", (*Client).FloatingIP, func(f FloatingIP, vm ID) bool {
		return slices.Contains(f.MemberIDs, vm)
	})
	FloatingIPLacks = check("floatingip.nomember", (*Client).FloatingIP, func(f FloatingIP, vm ID) bool {
		return !slices.Contains(f.MemberIDs, vm)
	})

	FindFloatingIP = lookup("floatingip", (*Client).floatingIPsNamed, inAccount, func(f FloatingIP) ID {
		return f.AccountID
	})
)
