package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var clusterTemplateSource = resource.Source[decort.ClusterTemplate]{
	List: (*decort.Client).ClusterTemplates, Get: resource.ByID((*decort.Client).ClusterTemplate),
	Describe: func(t decort.ClusterTemplate) i18n.Message { return i18n.Raw(t.Version) },
}

var clusterTemplates = &resource.Kind[decort.ClusterTemplate]{
	Info:   resource.Info{Slug: clusterTemplateKind, Title: "Cluster templates", Section: computeSection, Icon: "book-open"},
	Source: clusterTemplateSource,
	State:  statusBadge[decort.ClusterTemplate],
	Columns: []resource.Column[decort.ClusterTemplate]{
		{Key: "version", Title: "Version", Value: func(t decort.ClusterTemplate) resource.Value { return resource.Text(t.Version) }},
		{Key: "description", Title: "Description", Value: func(t decort.ClusterTemplate) resource.Value { return resource.Text(t.Description) }},
	},
	Facts: func(_ context.Context, _ *decort.Client, t decort.ClusterTemplate) []resource.Fact {
		return withOrigin(t, resource.Is("Version", resource.Text(t.Version)),
			resource.Is("Network plugins", resource.Each(t.NetworkPlugins, resource.Text[string])), resource.Is("Description", resource.Text(t.Description)))
	},
}
