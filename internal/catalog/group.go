package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var groupSource = resource.Source[decort.Group]{
	List: (*decort.Client).Groups, Get: resource.ByID((*decort.Client).Group),
	Describe: func(g decort.Group) i18n.Message { return i18n.Raw(g.AccountName) },
}

var groups = &resource.Kind[decort.Group]{
	Info:    resource.Info{Slug: groupKind, Title: "Resource groups", Section: tenancySection, Icon: "folder", Filters: []resource.Filter{byAccount}},
	Source:  groupSource,
	State:   statusBadge[decort.Group],
	Columns: []resource.Column[decort.Group]{accountColumn[decort.Group](""), createdColumn[decort.Group]()},
	Facts: func(_ context.Context, _ *decort.Client, g decort.Group) []resource.Fact {
		return withOrigin(g, resource.Is("Description", resource.Text(g.Description)))
	},
	Tabs: []resource.Tab[decort.Group]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Group]{
		{Title: "Quota", Load: func(ctx context.Context, c *decort.Client, g decort.Group) (resource.Content, error) {
			use, err := c.GroupConsumption(ctx, g.ID)
			return resource.Content{Meters: quota{limits: g.Limits, held: use.Held()}.meters()}, err
		}},
		related("Virtual machines", vmKind, inGroup),
		related("Kubernetes clusters", clusterKind, inGroup),
	}}},
}

func inGroup(g decort.Group) decort.Query { return decort.Query{GroupID: g.ID} }
