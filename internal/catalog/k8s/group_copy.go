package k8s

import (
	"slices"
	"strings"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A Copy is a cluster of a group's copy: as many nodes of the same sizes, with nothing that runs on them.
type Copy struct {
	Original        decort.Cluster
	HighlyAvailable bool
	Group           decort.Group
	Template        decort.ClusterTemplate
	Extnet, Vins    decort.Object
	Policy          decort.StoragePolicy
}

func (c Copy) input() createClusterInput {
	was := c.Original
	in := createClusterInput{group: c.Group, template: c.Template, extnet: decort.Extnet{Object: c.Extnet},
		vins: decort.Vins{Object: c.Vins}, storage: decort.NodeStorage{Policy: c.Policy}}
	in.NewCluster = decort.NewCluster{Name: was.Name, Description: was.Description, NetworkPlugin: c.plugin(),
		Masters: specOf(was.Groups.Masters), Workers: throwawayWorkers, WithBalancer: was.BalancerID > 0,
		HighlyAvailable: c.HighlyAvailable, ExtnetOnly: was.VinsID <= 0}
	var groups []decort.NewWorkerGroup
	for _, group := range was.Groups.Workers {
		if group.Count > 0 { // the platform makes no empty group
			groups = append(groups,
				decort.NewWorkerGroup{Name: group.Name, NodeSpec: specOf(group), NodeMarks: group.NodeMarks})
		}
	}
	if in.controlPlaneOnly = len(groups) == 0; !in.controlPlaneOnly {
		in.Workers, in.moreGroups = groups[0], groups[1:]
	}
	return in
}

func specOf(group decort.NodeGroup) decort.NodeSpec {
	return decort.NodeSpec{Count: group.Count, CPU: group.CPU, RAM: group.RAM, DiskGB: group.DiskGB}
}

// plugin is the original's as the template spells it, or else the template's first.
func (c Copy) plugin() string {
	offered := c.Template.NetworkPlugins
	if len(offered) == 0 {
		return c.Original.NetworkPlugin
	}
	same := slices.IndexFunc(offered, func(name string) bool { return strings.EqualFold(name, c.Original.NetworkPlugin) })
	return offered[max(same, 0)]
}

// Demands are those of a new cluster of its size.
func (c Copy) Demands() []quota.Demand {
	in := c.input()
	return in.demands()
}

// Plan is that of a new cluster.
func (c Copy) Plan(p *plan.Plan) error { return planCreateCluster(p, resource.New{}, c.input()) }
