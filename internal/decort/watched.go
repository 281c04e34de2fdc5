package decort

import "context"

// This file has the lists as the collector of history reads them.

// A WatchedVM is a listed VM with its own grants, and the time at which the platform last changed it.
type WatchedVM struct {
	VM
	ACL       LooseACL `json:"acl"`
	UpdatedAt Unix     `json:"updatedTime"`
}

// WatchedVMs is VMs with those fields.
func (c *Client) WatchedVMs(ctx context.Context, q Query) (Page[WatchedVM], error) {
	return list[WatchedVM](ctx, c, vmList(q), q)
}

// A WatchedVins is a listed private network with the time at which the platform last changed it.
type WatchedVins struct {
	Vins
	UpdatedAt Unix `json:"updatedTime"`
}

// WatchedVinsList is VinsList with that field.
func (c *Client) WatchedVinsList(ctx context.Context, q Query) (Page[WatchedVins], error) {
	return list[WatchedVins](ctx, c, vinsList(q), q)
}
