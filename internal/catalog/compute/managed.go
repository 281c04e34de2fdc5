package compute

import (
	"context"
	"strings"
	"sync"

	"decort-console/internal/catalog/relation"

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

// vmManagers goes by services: a VM names only its service, and a cluster keeps its nodes in one.
var vmManagers = &resource.Managers{
	Key: func(r decort.Record) decort.ID { return r.(decort.VM).ManagerID },
	Kinds: []resource.ManagerKind{
		{Slug: kinds.Cluster, Title: "Kubernetes cluster",
			Key: func(r decort.Record) decort.ID { return r.(decort.Cluster).ServiceID }},
		{Slug: kinds.Service, Title: "Basic service", Key: func(r decort.Record) decort.ID { return r.Identity().ID }},
	},
	Unnamed: func(id decort.ID) i18n.Message { return i18n.M("Service #%s", id.String()) },
}

// vmState marks a managed VM from its own record.
func vmState(vm decort.VM) display.Value {
	badges := []display.Value{state.PowerBadge(vm.Status, vm.TechStatus)}
	if vm.RunsUnlinked() {
		badges = append(badges, display.Badge(display.Caution, "No link"))
	}
	if vm.Managed() {
		badges = append(badges, display.Badge(display.Idle, "Managed"))
	}
	if len(badges) == 1 {
		return badges[0]
	}
	return display.Join(badges...)
}

func vmStanding(ctx context.Context, c *decort.Client, vm decort.VM) resource.Standing {
	var manager relation.Thing
	var reading sync.WaitGroup
	if vm.Managed() {
		reading.Go(func() { manager = relation.ManagerOf(ctx, c, vm) })
	}
	standing := kinds.StandingIn(ctx, c, vm.Owner, vm.Grants)
	reading.Wait()
	if vm.Managed() {
		standing.Manager = manager.AsManager()
	}
	return standing
}

func vmManager(ctx context.Context, c *decort.Client, vm decort.VM) display.Fact {
	if !vm.Managed() {
		return display.Fact{}
	}
	return display.Later("Managed by", func() display.Value {
		manager := relation.ManagerOf(ctx, c, vm)
		if manager.Kind == "" {
			return display.Say("A service or a cluster")
		}
		return manager.Link()
	})
}

// warnOfManager asks the clusters themselves, whatever the VM's record says.
// If they cannot be read, the change stays possible.
func warnOfManager(ctx context.Context, c *decort.Client, vm decort.VM) func(*plan.Plan) {
	manager := relation.ManagerOf(ctx, c, vm)
	return func(p *plan.Plan) {
		switch {
		case manager.Kind == kinds.Cluster:
			p.Warn("This VM is a node of the Kubernetes cluster %s. Changing it here may harm the cluster.",
				manager.Name)
		case manager.Kind == kinds.Service:
			p.Warn("The service %s manages this VM, and may undo this change or be harmed by it.", manager.Name)
		case vm.Managed():
			p.Warn("A service or a cluster manages this VM, and may undo this change or be harmed by it.")
		}
	}
}
