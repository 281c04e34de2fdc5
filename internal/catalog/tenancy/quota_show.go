package tenancy

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// quotaPanel shows use against each limit, and the space taken in each storage pool.
func quotaPanel[T decort.Holder](consumption decort.Getter[decort.Consumption]) resource.Panel[T] {
	return resource.Panel[T]{Title: "Quota", Actions: []string{"quota"},
		Load: func(ctx context.Context, c *decort.Client, holder T) (display.Content, error) {
			use, err := consumption(c, ctx, holder.Identity().ID)
			content := display.Content{Meters: quota.Quota{Limits: holder.Allowed().Limits, Held: use.Held()}.Meters()}
			if pools := use.ByPool(); len(pools) > 0 {
				known := c.KnownSEPs(ctx)
				content.Table = display.NewTable("", "Storage pool", quota.DiskMax.Label, quota.DiskUsed.Label)
				for _, pool := range pools {
					content.Table.Add(kinds.PoolLink(pool.Name, known), display.GB(pool.DiskMax),
						display.GB(pool.DiskUsed))
				}
			}
			return content, err
		}}
}
