package decort

import (
	"context"
	"sync"
)

// GroupsWithUse is Groups with each one's Use, which one more call gives for all. If that call fails, they go without.
func (c *Client) GroupsWithUse(ctx context.Context, q Query) (Page[Group], error) {
	return listWithUse(ctx, c, (*Client).Groups, q, c.heldByGroups, func(g *Group, use *Usage) { g.Use = use })
}

func (c *Client) heldByGroups(ctx context.Context) map[ID]*Usage {
	held := map[ID]*Usage{}
	uses, _ := c.GroupQuotaUses(ctx)
	for _, use := range uses {
		held[use.GroupID] = new(use.Held())
	}
	return held
}

// listWithUse reads a list beside the use of all, and gives each record its own.
func listWithUse[T Record](
	ctx context.Context, c *Client, list Lister[T], q Query,
	readUse func(context.Context) map[ID]*Usage, set func(*T, *Usage),
) (Page[T], error) {
	held := sync.OnceValue(func() map[ID]*Usage { return readUse(ctx) })
	// That call sums up everything, so a search makes it only once it has found something.
	if q.Name == "" && q.ID == 0 {
		go held()
	}
	page, err := list(c, ctx, q)
	for i, record := range page.Items {
		set(&page.Items[i], held()[record.Identity().ID])
	}
	return page, err
}
