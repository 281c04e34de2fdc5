package decort

import (
	"context"
	"sync"
)

// AccountsWithUse is Accounts with each one's Use, which one more call gives
// for all. If that call fails, they go without.
func (c *Client) AccountsWithUse(ctx context.Context, q Query) (Page[Account], error) {
	return listWithUse(ctx, c, (*Client).accountsWithLimits, q, c.heldByAccounts,
		func(a *Account, use *Usage) { a.Use = use })
}

// limitsRead is how many accounts of a user's list have their limits read. Few users have more.
const limitsRead = 10

// accountsWithLimits sets KnownLimits. A user's list has no limits, so there each account takes a call.
func (c *Client) accountsWithLimits(ctx context.Context, q Query) (Page[Account], error) {
	page, err := c.Accounts(ctx, q)
	var reading sync.WaitGroup
	for i, account := range page.Items {
		page.Items[i].KnownLimits = account.Limits
		if c.mode == User && i < limitsRead && !account.Status.Gone() {
			reading.Go(func() {
				whole, _ := c.Account(ctx, account.ID) // without it, the limits stay unknown
				page.Items[i].KnownLimits = whole.Limits
			})
		}
	}
	reading.Wait()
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
