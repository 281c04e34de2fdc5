package decort

import "context"

// An Extnet is an external network.
type Extnet struct {
	Object
	CIDR string `json:"ipcidr"`
}

// Extnets lists external networks.
func (c *Client) Extnets(ctx context.Context, q Query) (Page[Extnet], error) {
	return list[Extnet](ctx, c, call("extnet/list").with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID), opt("status", q.State)), q)
}

// Extnet reads one external network.
func (c *Client) Extnet(ctx context.Context, id ID) (Extnet, error) {
	return listed(ctx, c, (*Client).Extnets, id)
}
