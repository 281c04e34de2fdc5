package decort

import (
	"context"
	"sync"
)

// AccountsWithUse is Accounts with each one's Use, which one more call gives for all. If that call fails, they go without.
func (c *Client) AccountsWithUse(ctx context.Context, q Query) (Page[Account], error) {
	type accountUse struct {
		Consumption
		ID ID `json:"id"`
	}
	held := map[ID]*Usage{}
	var reading sync.WaitGroup
	reading.Go(func() {
		uses, _ := items[accountUse](ctx, c, call("account/listResourceConsumption"))
		for _, use := range uses {
			held[use.ID] = new(use.Held())
		}
	})
	page, err := c.Accounts(ctx, q)
	reading.Wait()
	for i, account := range page.Items {
		page.Items[i].Use = held[account.ID]
	}
	return page, err
}
