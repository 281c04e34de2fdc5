package catalog

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var clusterTemplateSource = resource.Source[decort.ClusterTemplate]{
	List: (*decort.Client).ClusterTemplates, Get: resource.ByID((*decort.Client).ClusterTemplate),
	Describe: func(t decort.ClusterTemplate) i18n.Message { return i18n.Raw(t.Version) },
}

var clusterTemplates = &resource.Kind[decort.ClusterTemplate]{
	Info: resource.Info{Slug: clusterTemplateKind, Title: "Cluster templates", Section: computeSection, Icon: "book-open",
		Filters: []resource.Filter{byState("ENABLED", "DISABLED", "DELETED")}},
	Source: clusterTemplateSource,
	State:  statusBadge[decort.ClusterTemplate],
	Columns: []resource.Column[decort.ClusterTemplate]{
		{Key: "version", Title: "Version", Value: func(t decort.ClusterTemplate) resource.Value { return resource.Text(t.Version) }},
		{Key: "plugins", Title: "Network plugins", Modes: resource.UserOnly, Value: templatePlugins},
		{Key: "workers", Title: "Most workers", Modes: resource.AdminOnly, Numeric: true, Value: func(t decort.ClusterTemplate) resource.Value { return templateLimit(t.MaxWorkers) }},
		{Key: "description", Title: "Description", Value: func(t decort.ClusterTemplate) resource.Value { return resource.Text(t.Description) }},
		createdColumn[decort.ClusterTemplate](),
	},
	Facts: clusterTemplateFacts,
	Tabs: []resource.Tab[decort.ClusterTemplate]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.ClusterTemplate]{
		{Title: "Clusters made from it", Load: templateClusters},
		{Title: "Accounts that may use it", Modes: resource.AdminOnly, Load: templateAccounts},
	}}},
	Creates: []resource.Operation[resource.New]{createClusterTemplate},
	Actions: []resource.Operation[decort.ClusterTemplate]{
		resource.Limited(resource.AdminOnly, enableAction[decort.ClusterTemplate](decort.ClusterTemplateStatus, decort.EnableClusterTemplate)),
		resource.Limited(resource.AdminOnly, disableClusterTemplate),
		resource.Limited(resource.AdminOnly, restoreAction[decort.ClusterTemplate](decort.ClusterTemplateStatus, decort.RestoreClusterTemplate, nil)),
		deleteClusterTemplate,
	},
}

// templatesFor are the templates that an account can build on. Only admins are told whom one is shared with.
func templatesFor(account decort.ID) resource.Scope[decort.ClusterTemplate] {
	return resource.Scope[decort.ClusterTemplate]{Keep: func(t decort.ClusterTemplate) bool {
		return usable(t) && (account == 0 || len(t.SharedWith) == 0 || slices.Contains(t.SharedWith, account))
	}}
}

func templatePlugins(t decort.ClusterTemplate) resource.Value {
	return resource.Each(t.NetworkPlugins, resource.Text[string])
}

func templateLimit(most int) resource.Value {
	if most == 0 {
		return resource.Value{}
	}
	return resource.Count(most)
}

func clusterTemplateFacts(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) []resource.Fact {
	var masterImage resource.Value
	var naming sync.WaitGroup
	naming.Go(func() { masterImage = named(ctx, c, imageKind, (*decort.Client).Image, t.MasterImageID) })
	workerImage := named(ctx, c, imageKind, (*decort.Client).Image, t.WorkerImageID)
	naming.Wait()
	return withOrigin(t,
		resource.Is("Version", resource.Text(t.Version)),
		resource.Is("Network plugins", templatePlugins(t)),
		resource.Is("Most masters", templateLimit(t.MaxMasters)),
		resource.Is("Most workers", templateLimit(t.MaxWorkers)),
		resource.Is("Image of masters", resource.Join(masterImage, resource.Text(t.MasterDriver))),
		resource.Is("Image of workers", resource.Join(workerImage, resource.Text(t.WorkerDriver))),
		resource.Is("Description", resource.Text(t.Description)))
}

// clustersMadeFrom reads the whole list, which has no filter for this.
func clustersMadeFrom(c *decort.Client, ctx context.Context, template decort.ID) ([]decort.Cluster, error) {
	return decort.All(ctx, c, (*decort.Client).Clusters, decort.Query{}, func(k decort.Cluster) bool { return k.TemplateID == template })
}

func templateClusters(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) (resource.Content, error) {
	made, err := clustersMadeFrom(c, ctx, t.ID)
	table := resource.NewTable("Nothing here yet.", "Name", "State", "Workers", "Resource group", "Account")
	for _, k := range made {
		table.Add(resource.Link(clusterKind, k.ID, k.Name), powerBadge(k.Status, k.TechStatus), resource.Count(nodeCount(k.ListedGroups)), groupLink(k.Owner), accountLink(k.Owner))
	}
	return resource.Content{Table: table}, err
}

func templateAccounts(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) (resource.Content, error) {
	if len(t.SharedWith) == 0 {
		return resource.Content{Note: i18n.M("Every account may use it.")}, nil
	}
	allowed, err := decort.All(ctx, c, (*decort.Client).Accounts, decort.Query{}, func(a decort.Account) bool { return slices.Contains(t.SharedWith, a.ID) })
	table := resource.NewTable("Nothing here yet.", "Name", "State")
	for _, account := range allowed {
		table.Add(resource.Link(accountKind, account.ID, account.Name), statusBadge(account))
	}
	return resource.Content{Table: table}, err
}
