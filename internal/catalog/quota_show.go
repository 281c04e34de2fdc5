package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

func limitColumn[T decort.Holder](key string, title i18n.Key, m measure, modes resource.Modes) resource.Column[T] {
	return resource.Column[T]{Key: key, Title: title, Modes: modes, Numeric: true,
		Value: func(holder T) resource.Value { return limitValue(m, limitOf(m, holder.Allowed().Limits)) }}
}

func useColumn(key string, title i18n.Key, m measure) resource.Column[decort.Account] {
	return resource.Column[decort.Account]{Key: key, Title: title, Numeric: true, Value: func(a decort.Account) resource.Value {
		if a.Use == nil {
			return resource.Value{}
		}
		return m.show(m.of(*a.Use))
	}}
}

// quotaPanel shows use against each limit, and the space taken in each storage pool.
func quotaPanel[T decort.Holder](consumption decort.Getter[decort.Consumption]) resource.Panel[T] {
	return resource.Panel[T]{Title: "Quota", Actions: []string{"quota"}, Load: func(ctx context.Context, c *decort.Client, holder T) (resource.Content, error) {
		use, err := consumption(c, ctx, holder.Identity().ID)
		content := resource.Content{Meters: quota{limits: holder.Allowed().Limits, held: use.Held()}.meters()}
		if pools := use.ByPool(); len(pools) > 0 {
			content.Table = resource.NewTable("", "Storage pool", diskMaxMeasure.label, diskUsedMeasure.label)
			for _, pool := range pools {
				content.Table.Add(resource.Mono(pool.Name), resource.GB(pool.DiskMax), resource.GB(pool.DiskUsed))
			}
		}
		return content, err
	}}
}
