package catalog

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var clusters = &resource.Kind[decort.Cluster]{
	Info: resource.Info{Slug: clusterKind, Title: "Kubernetes clusters", Section: computeSection, Icon: "ship-wheel", ByIP: true,
		Filters: []resource.Filter{byState("STARTED", "STOPPED", "DELETED"), byGroup}},
	Source: resource.Source[decort.Cluster]{List: (*decort.Client).Clusters, Get: resource.ByID((*decort.Client).Cluster)},
	State:  func(k decort.Cluster) resource.Value { return powerBadge(k.Status, k.TechStatus) },
	Columns: []resource.Column[decort.Cluster]{
		{Key: "workers", Title: "Workers", Numeric: true, Value: func(k decort.Cluster) resource.Value { return resource.Count(nodeCount(k.ListedGroups)) }},
		{Key: "plugin", Title: "Network plugin", Value: func(k decort.Cluster) resource.Value { return resource.Text(k.NetworkPlugin) }},
		groupColumn[decort.Cluster](),
		accountColumn[decort.Cluster](resource.AdminOnly),
		createdColumn[decort.Cluster](),
	},
	Facts: func(_ context.Context, _ *decort.Client, k decort.Cluster) []resource.Fact {
		return withOrigin(k,
			resource.Is("Template", resource.Link(clusterTemplateKind, k.TemplateID, k.TemplateName)),
			resource.Is("Masters", resource.Count(k.Groups.Masters.Count)),
			resource.Is("Workers", resource.Count(nodeCount(k.Groups.Workers))),
			resource.Is("Network plugin", resource.Text(k.NetworkPlugin)))
	},
	Tabs: []resource.Tab[decort.Cluster]{
		{Slug: "nodes", Title: "Nodes", Panels: []resource.Panel[decort.Cluster]{tablePanel("Nodes", clusterNodes)}},
	},
	Creates:  []resource.Operation[resource.New]{createCluster},
	Actions:  []resource.Operation[decort.Cluster]{deleteCluster},
	Handouts: []resource.Handout[decort.Cluster]{kubeconfig},
}

func nodeCount(groups []decort.NodeGroup) int {
	count := 0
	for _, group := range groups {
		count += group.Count
	}
	return count
}

func nodeGroups(k decort.Cluster) []decort.NodeGroup {
	return slices.Concat([]decort.NodeGroup{k.Groups.Masters}, k.Groups.Workers)
}

func clusterNodes(k decort.Cluster) *resource.Table {
	table := resource.NewTable("It has no node yet.", "Name", "State", "Group", "vCPUs", "Memory", "Disk", "External address")
	for _, group := range nodeGroups(k) {
		for _, node := range group.Nodes {
			table.Add(resource.Link(vmKind, node.ID, node.Name), powerBadge(node.Status, node.TechStatus), resource.Text(group.Name),
				resource.Count(group.CPU), resource.MB(group.RAM), resource.GB(group.DiskGB), resource.Mono(node.ExternalIP))
		}
	}
	return table
}

var kubeconfig = resource.Handout[decort.Cluster]{
	Slug: "kubeconfig", Title: "Download kubeconfig", Form: resource.Download, Blocked: unusable[decort.Cluster],
	Fetch: func(ctx context.Context, c *decort.Client, k decort.Cluster) (resource.Delivery, error) {
		config, err := c.Kubeconfig(ctx, k.ID)
		if err == nil && config == "" {
			err = i18n.M("The platform has no kubeconfig for this cluster yet.")
		}
		return resource.File(k.Name+"-kubeconfig.yaml", "application/yaml", config), err
	},
}

var deleteCluster = resource.Action[decort.Cluster, bool]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: unsettled[decort.Cluster],
	Form: func(f *resource.Form, k decort.Cluster, permanently *bool) {
		permanentlyField(f, permanently, k.Status)
	},
	Plan: func(p *plan.Plan, k decort.Cluster, permanently bool) error {
		p.Add(deleteStep(p, permanently, decort.DeleteCluster(k.ID, permanently), decort.ClusterStatus, k.ID))
		for _, group := range nodeGroups(k) {
			for _, node := range group.Nodes {
				p.Touch(vmKind, node.ID)
				p.Affect(vmKind, node.Object, "is deleted with it")
			}
		}
		return nil
	},
}
