package decort

import (
	"context"
	"sync"
)

// AccountsWithUse is Accounts with each one's Use, which one more call gives
// for all. If that call fails, they go without.
func (c *Client) AccountsWithUse(ctx context.Context, q Query) (Page[Account], error) {
	held := sync.OnceValue(func() map[ID]*Usage { return c.heldByAccounts(ctx) })
	// That call sums up every account, so a search makes it only once it has found one.
	if q.Name == "" && q.ID == 0 {
		go held()
	}
	page, err := c.Accounts(ctx, q)
	for i, account := range page.Items {
		page.Items[i].Use = held()[account.ID]
	}
	return page, err
}

func (c *Client) heldByAccounts(ctx context.Context) map[ID]*Usage {
	held := map[ID]*Usage{}
	uses, _ := c.AccountUses(ctx)
	for _, use := range uses {
		held[use.ID] = new(use.Held())
	}
	return held
}

// An AccountUse is what one account uses.
type AccountUse struct {
	Consumption
	ID ID `json:"id"`
}

// AccountUses reads all of the caller's accounts in one call.
func (c *Client) AccountUses(ctx context.Context) ([]AccountUse, error) {
	return items[AccountUse](ctx, c, call("account/listResourceConsumption"))
}
