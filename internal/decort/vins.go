package decort

import "context"

// A Vins is a private network with a virtual router.
type Vins struct {
	Object
	Owner
	Network    string `json:"network"`
	ExternalIP string `json:"externalIP"`
}

// VinsList lists private networks.
func (c *Client) VinsList(ctx context.Context, q Query) (Page[Vins], error) {
	return list[Vins](ctx, c, call("vins/list").with(
		opt("by_id", q.ID), opt("name", q.Name), opt("extIp", q.IP), opt("accountId", q.AccountID), opt("rgId", q.GroupID)), q)
}

// Vins reads one private network.
func (c *Client) Vins(ctx context.Context, id ID) (Vins, error) {
	return listed(ctx, c, (*Client).VinsList, id)
}
