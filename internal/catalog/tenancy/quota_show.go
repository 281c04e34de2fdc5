package tenancy

import (
	"context"
	"strings"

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
				var known decort.Page[decort.SEP]
				if c.Mode() == decort.Admin {
					known, _ = c.SEPs(ctx, decort.Query{}) // without them, pools go by the platform's names
				}
				content.Table = display.NewTable("", "Storage pool", quota.DiskMax.Label, quota.DiskUsed.Label)
				for _, pool := range pools {
					content.Table.Add(poolValue(pool.Name, known.Items), display.GB(pool.DiskMax),
						display.GB(pool.DiskUsed))
				}
			}
			return content, err
		}}
}

// poolValue leads to the pool's SEP, if that is known.
func poolValue(name decort.PoolName, known []decort.SEP) display.Value {
	for _, sep := range known {
		if pool, ok := strings.CutPrefix(string(name), string(decort.PoolOf(sep.Key(), ""))); ok {
			return display.Link(kinds.SEP, sep.ID, sep.Name+" / "+pool)
		}
	}
	return display.Pool(name)
}
