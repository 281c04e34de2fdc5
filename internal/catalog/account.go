package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

var accountSource = resource.Source[decort.Account]{List: (*decort.Client).Accounts, Get: resource.ByID((*decort.Client).Account)}

var accounts = &resource.Kind[decort.Account]{
	Info:    resource.Info{Slug: accountKind, Title: "Accounts", Section: tenancySection, Icon: "building-2"},
	Source:  accountSource,
	State:   statusBadge[decort.Account],
	Columns: []resource.Column[decort.Account]{createdColumn[decort.Account]()},
	Facts:   func(_ context.Context, _ *decort.Client, a decort.Account) []resource.Fact { return withOrigin(a) },
	Tabs: []resource.Tab[decort.Account]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Account]{
		{Title: "Quota", Load: func(ctx context.Context, c *decort.Client, a decort.Account) (resource.Content, error) {
			use, err := c.AccountConsumption(ctx, a.ID)
			return resource.Content{Meters: quota{limits: a.Limits, held: use.Held()}.meters()}, err
		}},
		related("Resource groups", groupKind, inAccount),
		related("Virtual machines", vmKind, inAccount),
	}}},
}

func inAccount(a decort.Account) decort.Query { return decort.Query{AccountID: a.ID} }
