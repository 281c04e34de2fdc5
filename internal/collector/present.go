package collector

import (
	"cmp"
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/history"
)

// Present reads what a pass would sample, and stores nothing. The demo makes up its past from it.
func (s *Service) Present(ctx context.Context, c *decort.Client) (history.Usage, []history.Level, error) {
	p := &pass{Service: s, client: c, groups: map[decort.ID]history.Holder{}}
	groups, groupsErr := c.Groups(ctx, decort.Query{})
	for _, g := range groups.Items {
		p.groups[g.ID] = history.Holder{AccountID: g.AccountID, GroupID: g.ID}
	}
	var use sample
	useErr := p.readUse(ctx, &use)
	grids, gridsErr := p.gridLevels(ctx)
	pools, poolsErr := p.poolLevels(ctx)
	return use.hourly, append(grids, pools...), cmp.Or(groupsErr, useErr, gridsErr, poolsErr)
}
