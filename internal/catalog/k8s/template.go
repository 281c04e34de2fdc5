package k8s

import (
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// TemplateSource lists and reads cluster templates.
var TemplateSource = resource.Source[decort.ClusterTemplate]{
	List: (*decort.Client).ClusterTemplates, Get: resource.ByID((*decort.Client).ClusterTemplate),
	Describe: func(t decort.ClusterTemplate) i18n.Message { return i18n.Raw(t.Version) },
}

// ClusterTemplates is the kind for the templates that clusters are made from.
var ClusterTemplates = &resource.Kind[decort.ClusterTemplate]{
	Info: resource.Info{Slug: kinds.ClusterTemplate, Title: "Cluster templates", Section: kinds.ComputeSection,
		Icon:    "book-open",
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED", "DELETED")}},
	Source: TemplateSource,
	State:  state.StatusBadge[decort.ClusterTemplate],
	Columns: []resource.Column[decort.ClusterTemplate]{
		{Key: "version", Title: "Version", Value: func(t decort.ClusterTemplate) display.Value {
			return display.Text(t.Version)
		}},
		{Key: "plugins", Title: "Network plugins", Modes: resource.UserOnly, Value: templatePlugins},
		{Key: "workers", Title: "Most workers", Modes: resource.AdminOnly, Numeric: true,
			Value: func(t decort.ClusterTemplate) display.Value { return templateLimit(t.MaxWorkers) }},
		{Key: "description", Title: "Description", Value: func(t decort.ClusterTemplate) display.Value {
			return display.Text(t.Description)
		}},
		show.CreatedColumn[decort.ClusterTemplate](),
	},
	Facts: clusterTemplateFacts,
	Tabs: []resource.Tab[decort.ClusterTemplate]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.ClusterTemplate]{
			{Title: "Clusters made from it", Load: templateClusters},
			{Title: "Accounts that may use it", Modes: resource.AdminOnly, Load: templateAccounts},
		}},
	},
	Creates: []resource.Operation[resource.New]{createClusterTemplate},
	Actions: []resource.Operation[decort.ClusterTemplate]{
		resource.Limited(resource.AdminOnly,
			actions.Enable[decort.ClusterTemplate](decort.ClusterTemplateStatus, decort.EnableClusterTemplate)),
		disableClusterTemplate,
		resource.Limited(resource.AdminOnly,
			actions.Restore[decort.ClusterTemplate](decort.ClusterTemplateStatus, decort.RestoreClusterTemplate, nil)),
		deleteClusterTemplate,
	},
}

// TemplatesFor are the templates that an account can build on. Only admins are told whom one is shared with.
func TemplatesFor(account decort.ID) resource.Scope[decort.ClusterTemplate] {
	return resource.Scope[decort.ClusterTemplate]{Keep: func(t decort.ClusterTemplate) bool {
		return state.Usable(t) && (account == 0 || len(t.SharedWith) == 0 || slices.Contains(t.SharedWith, account))
	}}
}

func templatePlugins(t decort.ClusterTemplate) display.Value {
	return display.Each(t.NetworkPlugins, display.Text[string])
}

func templateLimit(most int) display.Value {
	if most == 0 {
		return display.Value{}
	}
	return display.Count(most)
}

func clusterTemplateFacts(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) []display.Fact {
	image := func(label i18n.Key, id decort.ID, driver string) display.Fact {
		return display.Later(label, func() display.Value {
			return display.Join(kinds.NamedLink(ctx, c, kinds.Image, (*decort.Client).Image, id), display.Text(driver))
		})
	}
	return show.WithOrigin(t,
		display.Is("Version", display.Text(t.Version)),
		display.Is("Network plugins", templatePlugins(t)),
		display.Is("Most masters", templateLimit(t.MaxMasters)),
		display.Is("Most workers", templateLimit(t.MaxWorkers)),
		image("Image of masters", t.MasterImageID, t.MasterDriver),
		image("Image of workers", t.WorkerImageID, t.WorkerDriver),
		display.Is("Description", display.Text(t.Description)))
}

// clustersMadeFrom reads the whole list, which has no filter for this.
func clustersMadeFrom(c *decort.Client, ctx context.Context, template decort.ID) ([]decort.Cluster, error) {
	return decort.All(ctx, c, (*decort.Client).Clusters, decort.Query{}, func(k decort.Cluster) bool {
		return k.TemplateID == template
	})
}

func templateClusters(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) (display.Content, error) {
	made, err := clustersMadeFrom(c, ctx, t.ID)
	table := display.NewTable("Nothing here yet.", "Name", "State", "Workers", "Resource group", "Account")
	for _, k := range made {
		table.Add(display.Link(kinds.Cluster, k.ID, k.Name), state.PowerBadge(k.Status, k.TechStatus),
			display.Count(nodeCount(k.ListedGroups)), kinds.GroupLink(k.Owner), kinds.AccountLink(k.Owner))
	}
	return display.Content{Table: table}, err
}

func templateAccounts(ctx context.Context, c *decort.Client, t decort.ClusterTemplate) (display.Content, error) {
	if len(t.SharedWith) == 0 {
		return display.Content{Note: i18n.M("Every account may use it.")}, nil
	}
	allowed, err := decort.All(ctx, c, (*decort.Client).Accounts, decort.Query{}, func(a decort.Account) bool {
		return slices.Contains(t.SharedWith, a.ID)
	})
	table := display.NewTable("Nothing here yet.", "Name", "State")
	for _, account := range allowed {
		table.Add(display.Link(kinds.Account, account.ID, account.Name), state.StatusBadge(account))
	}
	return display.Content{Table: table}, err
}
