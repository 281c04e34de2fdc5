package decort

import "context"

// An Account is a customer.
type Account struct {
	Object
	// Limits is absent from a user's list.
	Limits *Limits `json:"resourceLimits,omitempty"`
}

// Accounts lists accounts.
func (c *Client) Accounts(ctx context.Context, q Query) (Page[Account], error) {
	return list[Account](ctx, c, listOrDeleted("account", q, opt("status", q.State)).with(opt("by_id", q.ID), opt("name", q.Name)), q)
}

// Account reads one account.
func (c *Client) Account(ctx context.Context, id ID) (Account, error) {
	return get[Account](ctx, c, call("account/get").with(arg("accountId", id)))
}
