package decort

import "context"

// A Group is a resource group: the part of an account in which VMs live.
type Group struct {
	Object
	Owner
	Description    string  `json:"desc"`
	GID            ID      `json:"gid"`
	Limits         *Limits `json:"resourceLimits,omitempty"`
	DefaultNetType string  `json:"def_net_type"`
	DefaultNetID   ID      `json:"def_net_id"`
}

// Groups lists resource groups.
func (c *Client) Groups(ctx context.Context, q Query) (Page[Group], error) {
	return list[Group](ctx, c, listOrDeleted("rg", q, opt("status", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID)), q)
}

// Group reads one resource group.
func (c *Client) Group(ctx context.Context, id ID) (Group, error) {
	return get[Group](ctx, c, call("rg/get").with(arg("rgId", id)))
}
