package compute

import (
	"context"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file is about VMs that a cluster or a service manages.

var withoutClusterNodes = resource.Filter{Name: "nodes", Label: "Cluster nodes",
	Options: []form.Option{{Value: "hide", Label: i18n.M("Hide cluster nodes")}},
	Set: func(q *decort.Query, value string) error {
		q.NoClusterNodes = strings.EqualFold(value, "hide")
		if !q.NoClusterNodes {
			return i18n.M("Choose one of: %s.", "hide")
		}
		return nil
	},
	Get: func(q decort.Query) string {
		if q.NoClusterNodes {
			return "hide"
		}
		return ""
	},
	// The client has left them out itself, by their IDs in the clusters.
	Keep: func(resource.Item, decort.Query) bool { return true }}

// vmState marks a managed VM from its own record, as finding its cluster would take more calls for each row.
func vmState(vm decort.VM) display.Value {
	if vm.ManagerID == 0 {
		return state.PowerBadge(vm.Status, vm.TechStatus)
	}
	return display.Join(state.PowerBadge(vm.Status, vm.TechStatus), display.Badge(display.Idle, "Managed"))
}

func vmManager(ctx context.Context, c *decort.Client, vm decort.VM) display.Fact {
	if vm.ManagerID == 0 {
		return display.Fact{}
	}
	if cluster, _ := c.ClusterOf(ctx, vm); cluster.ID != 0 {
		return display.Is("Node of the cluster", display.Link(kinds.Cluster, cluster.ID, cluster.Name))
	}
	return display.Is("Managed by", display.Say("A service or a cluster"))
}

// warnOfManager asks the clusters themselves, whatever the VM's record says.
// If they cannot be read, the change stays possible.
func warnOfManager(f *resource.Form, p *plan.Plan, vm decort.VM) {
	cluster := resource.Load(f, func(c *decort.Client, ctx context.Context, vm decort.VM) (decort.Object, error) {
		cluster, _ := c.ClusterOf(ctx, vm)
		return cluster, nil
	}, vm)
	if cluster.ID != 0 {
		p.Warn("This VM is a node of the Kubernetes cluster %s. Changing it here may harm the cluster.", cluster.Name)
	} else if vm.ManagerID != 0 {
		p.Warn("A service or a cluster manages this VM, and may undo this change or be harmed by it.")
	}
}
