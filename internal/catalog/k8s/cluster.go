package k8s

import (
	"context"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Clusters is the kind for Kubernetes clusters.
var Clusters = &resource.Kind[decort.Cluster]{
	Info: resource.Info{Slug: kinds.Cluster, Title: "Kubernetes clusters", Section: kinds.ComputeSection,
		Icon: "ship-wheel", ByIP: true,
		Filters: []resource.Filter{kinds.ByState("STARTED", "STOPPED", "DELETED"), kinds.ByGroup}},
	Source: resource.Source[decort.Cluster]{List: (*decort.Client).Clusters,
		Get: resource.ByID((*decort.Client).DescribedCluster)},
	State: func(k decort.Cluster) display.Value { return state.PowerBadge(k.Status, k.TechStatus) },
	Place: relation.PlaceOf[decort.Cluster],
	Standing: func(ctx context.Context, c *decort.Client, k decort.Cluster) resource.Standing {
		return kinds.StandingIn(ctx, c, k.Owner, k.Grants)
	},
	TakesAlong: clusterTakesAlong,
	Columns: []resource.Column[decort.Cluster]{
		{Key: "workers", Title: "Workers", Numeric: true, Value: func(k decort.Cluster) display.Value {
			return display.Count(nodeCount(k.ListedGroups))
		}},
		{Key: "plugin", Title: "Network plugin", Value: func(k decort.Cluster) display.Value {
			return display.Text(k.NetworkPlugin)
		}},
		show.GroupColumn[decort.Cluster](),
		show.AccountColumn[decort.Cluster](resource.AdminOnly),
		show.CreatedColumn[decort.Cluster](),
	},
	Facts: clusterFacts,
	Tabs: []resource.Tab[decort.Cluster]{
		{Slug: "nodes", Title: "Nodes", Panels: []resource.Panel[decort.Cluster]{
			show.TablePanel("Worker groups", workerGroupsTable, addWorkerGroup.Slug),
			show.TablePanel("Workers", workersTable),
			show.TablePanel("Control plane", mastersTable, shrinkMasters.Slug),
		}},
		{Slug: "labels", Title: "Labels and taints", Panels: []resource.Panel[decort.Cluster]{groupMarksPanel}},
	},
	Creates: []resource.Operation[resource.New]{createCluster},
	Similar: similarCluster,
	Actions: slices.Concat(
		[]resource.Operation[decort.Cluster]{scaleWorkers, addWorkerGroup, deleteWorkerGroup, setWorkerCloudInit,
			restartWorker, resetWorker, removeWorker, shrinkMasters},
		actions.Power(func(k decort.Cluster) decort.TechStatus { return k.TechStatus }, decort.ClusterPower,
			decort.StartCluster, decort.StopCluster),
		[]resource.Operation[decort.Cluster]{
			editCluster,
			actions.Starting(actions.Enable[decort.Cluster](decort.ClusterStatus, decort.EnableCluster)),
			actions.Stopping(actions.Disable[decort.Cluster](decort.ClusterStatus, decort.DisableCluster)),
			actions.PuttingBack(
				actions.Restore[decort.Cluster](decort.ClusterStatus, decort.RestoreCluster, decort.EnableCluster)),
			deleteCluster,
		}),
	SecretAccesses: []resource.SecretAccess[decort.Cluster]{kubeconfig, liveMarks, revealWorkerCloudInit,
		export.Cluster},
	Bulk: slices.Concat(actions.PowerInBulk(func(r decort.Cluster) decort.TechStatus { return r.TechStatus }),
		actions.BinInBulk[decort.Cluster]()),
}

func nodeCount(groups []decort.NodeGroup) int {
	count := 0
	for _, group := range groups {
		count += group.Count
	}
	return count
}

func clusterFacts(ctx context.Context, c *decort.Client, k decort.Cluster) []display.Fact {
	return show.WithOrigin(k,
		apiAddress(ctx, c, k),
		display.Is("Template", display.Link(kinds.ClusterTemplate, k.TemplateID, k.TemplateName)),
		display.Is("Masters", display.Count(k.Groups.Masters.Count)),
		display.Is("Workers", display.Count(nodeCount(k.Groups.Workers))),
		display.Is("Network plugin", display.Text(k.NetworkPlugin)),
		kinds.NamedFact(ctx, c, "Load balancer", kinds.Balancer, (*decort.Client).Balancer, k.BalancerID),
		kinds.NamedFact(ctx, c, "Private network", kinds.Vins, (*decort.Client).Vins, k.VinsID),
		kinds.NamedFact(ctx, c, "External network", kinds.Extnet, (*decort.Client).Extnet, k.ExtnetID),
		display.Is("Description", display.Text(k.Description)))
}

// apiAddress is that of the cluster's balancer or, if it has none, of its first master.
func apiAddress(ctx context.Context, c *decort.Client, k decort.Cluster) display.Fact {
	if k.BalancerID != 0 {
		return display.Later("API address", func() display.Value {
			balancer, _ := c.Balancer(ctx, k.BalancerID) // the page does without its address
			return display.Mono(balancer.Address())
		})
	}
	if masters := k.Groups.Masters.Nodes; len(masters) > 0 {
		return display.Is("API address", display.Mono(masters[0].ExternalIP))
	}
	return display.Fact{}
}

var kubeconfig = resource.SecretAccess[decort.Cluster]{
	Slug: "kubeconfig", Title: "Download kubeconfig", Form: display.Download, Blocked: state.Unusable[decort.Cluster],
	Fetch: func(ctx context.Context, c *decort.Client, k decort.Cluster) (resource.Secret, error) {
		config, err := c.Kubeconfig(ctx, k.ID)
		if err == nil && config == "" {
			err = i18n.M("The platform has no kubeconfig for this cluster yet.")
		}
		return resource.File(k.Name+"-kubeconfig.yaml", "application/yaml", config), err
	},
}

var editCluster = resource.Action[decort.Cluster, decort.ClusterLabel]{
	Slug: "edit", Title: "Edit", Inverse: "edit", Blocked: whenClusterBusy,
	Form: func(f *resource.Form, k decort.Cluster, in *decort.ClusterLabel) {
		name := fields.Name(f, &in.Name).Default(k.Name)
		fields.Description(f, &in.Description, k.Description)
		fields.MustBeFree(f, name, decort.FindCluster(k.GroupID, in.Name), k.ID)
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in decort.ClusterLabel) error {
		step := plan.Do(i18n.M("Update the cluster"), decort.UpdateCluster(k, in), decort.ClusterNamed(k.ID, in)).
			Change("Name", i18n.Raw(k.Name), i18n.Raw(in.Name)).
			Change("Description", i18n.Raw(k.Description), i18n.Raw(in.Description))
		if len(step.Changes) > 0 {
			p.Add(step)
		}
		return nil
	},
}
