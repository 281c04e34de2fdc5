// Package balancer declares load balancers, with their frontends, backends and servers.
package balancer

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Kind declares load balancers.
var Kind = &resource.Kind[decort.Balancer]{
	Info: resource.Info{Slug: kinds.Balancer, Title: "Load balancers", Section: kinds.NetworkSection,
		Icon: "split", ByIP: true,
		Filters: []resource.Filter{kinds.ByState("STARTED", "STOPPED", "DELETED"), kinds.ByAccount.Checked(nil),
			kinds.ByGroup}}, // a balancer does not name its account
	Source: resource.Source[decort.Balancer]{List: (*decort.Client).Balancers,
		Get: resource.ByID((*decort.Client).Balancer)},
	State:    func(b decort.Balancer) display.Value { return state.PowerBadge(b.Status, b.TechStatus) },
	Place:    relation.PlaceOf[decort.Balancer],
	Standing: balancerStanding,
	Columns: []resource.Column[decort.Balancer]{
		{Key: "ip", Title: "Addresses", Value: func(b decort.Balancer) display.Value {
			return display.Each(balancerAddresses(b), display.Mono)
		}},
		{Key: "ports", Title: "Ports", Value: func(b decort.Balancer) display.Value {
			return display.Each(boundPorts(b), display.Count)
		}},
		{Key: "servers", Title: "Servers", Numeric: true, Value: func(b decort.Balancer) display.Value {
			return display.Count(serverCount(b))
		}},
		{Key: "ha", Title: "High availability", Value: func(b decort.Balancer) display.Value {
			return display.Flag(b.HighlyAvailable)
		}},
		show.GroupColumn[decort.Balancer](),
		show.CreatedColumn[decort.Balancer](),
	},
	Facts: balancerFacts,
	Tabs: []resource.Tab[decort.Balancer]{
		{Slug: "routing", Title: "Routing", Panels: []resource.Panel[decort.Balancer]{balancerTreePanel}},
		{Slug: "nodes", Title: "Nodes", Panels: []resource.Panel[decort.Balancer]{
			show.TablePanel("Nodes", balancerNodes, pairBalancer.Slug),
			show.TablePanel("Kernel settings", sysctlTable, setSysctl.Slug)}},
	},
	SecretAccesses: []resource.SecretAccess[decort.Balancer]{export.Balancer},
	Creates:        []resource.Operation[resource.New]{createBalancer},
	Similar:        similarBalancer,
	Actions: []resource.Operation[decort.Balancer]{
		startBalancer, stopBalancer, restartBalancer,
		publishPort, repointFrontend, deleteFrontend, addBinding, editBinding, deleteBinding,
		addBackend, editBackend, deleteBackend, addServers, editServer, removeServers,
		describeBalancer, pairBalancer, setSysctl,
		actions.Starting(actions.Enable[decort.Balancer](decort.BalancerStatus, decort.EnableBalancer)),
		actions.Stopping(namingParts(actions.Disable[decort.Balancer](decort.BalancerStatus, decort.DisableBalancer))),
		resource.LeftToManager(actions.PuttingBack(
			actions.Restore[decort.Balancer](decort.BalancerStatus, decort.RestoreBalancer, decort.EnableBalancer))),
		resetBalancer, resource.LeftToManager(deleteBalancer),
	},
	WarnOfAnyAction: warnOfClusterBalancer,
	Bulk: slices.Concat(actions.PowerInBulk(func(r decort.Balancer) decort.TechStatus {
		return r.TechStatus
	}), actions.BinInBulk[decort.Balancer]()),
}

// balancerAddresses are those on which a balancer serves, the external one first.
func balancerAddresses(b decort.Balancer) []string {
	return slices.DeleteFunc([]string{b.FrontAddress(), b.BackAddress()}, func(address string) bool {
		return address == ""
	})
}

func boundPorts(b decort.Balancer) []int {
	var ports []int
	for _, frontend := range b.Frontends {
		for _, binding := range frontend.Bindings {
			ports = append(ports, binding.Port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func serverCount(b decort.Balancer) int {
	count := 0
	for _, backend := range b.Backends {
		count += len(backend.Servers)
	}
	return count
}

// balancerFacts reads the group for the account's name. What cannot be read is shown by its ID, or left out.
func balancerFacts(ctx context.Context, c *decort.Client, b decort.Balancer) []display.Fact {
	address := func(label i18n.Key, ip string, netType decort.NetType, id decort.ID) display.Fact {
		if id <= 0 {
			return display.Is(label, display.Mono(ip))
		}
		return display.Later(label, func() display.Value {
			return display.Join(display.Mono(ip), kinds.NetworkLink(ctx, c, netType, id))
		})
	}
	var cluster display.Fact
	if b.OfCluster {
		cluster = display.Later("Cluster", func() display.Value {
			found, _ := c.BalancerCluster(ctx, b) // the page does without it
			return display.Link(kinds.Cluster, found.ID, found.Name)
		})
	}
	// Its record names no account, and its group only by ID.
	ownerless := b
	ownerless.GroupID = 0
	return show.WithOrigin(ownerless,
		address("External address", b.FrontAddress(), decort.NetExtnet, b.ExtnetID),
		address("Private address", b.BackAddress(), decort.NetVins, b.VinsID),
		display.Is("High availability", display.Flag(b.HighlyAvailable)),
		cluster,
		display.Is("Description", display.Text(b.Description)),
		kinds.NamedFact(ctx, c, "Resource group", kinds.Group, (*decort.Client).Group, b.GroupID),
		display.Later("Account", func() display.Value {
			group, _ := c.Group(ctx, b.GroupID) // the page does without it
			return kinds.AccountLink(group.Owner)
		}))
}

func balancerNodes(b decort.Balancer) *display.Table {
	table := display.NewTable("", "Role", "External address", "Private address")
	table.Add(display.Say("Primary node"), display.Mono(b.Primary.FrontIP), display.Mono(b.Primary.BackIP))
	if b.HighlyAvailable {
		table.Add(display.Say("Secondary node"), display.Mono(b.Secondary.FrontIP), display.Mono(b.Secondary.BackIP))
		table.Add(display.Say("Shared by both nodes"), display.Mono(b.FloatingFrontIP), display.Mono(b.FloatingBackIP))
	}
	return table
}

// warnOfClusterBalancer is needed because the platform lets a cluster's
// balancer be edited, and the cluster's API is behind it.
func warnOfClusterBalancer(ctx context.Context, c *decort.Client, b decort.Balancer) func(*plan.Plan) {
	cluster, _ := c.BalancerCluster(ctx, b) // which the warning can do without
	return func(p *plan.Plan) {
		if cluster.ID != 0 {
			p.Touch(kinds.Cluster, cluster.ID)
			p.Warn("This balancer belongs to the Kubernetes cluster %s. A change may cut off the cluster's API.",
				cluster.Name)
		} else if b.OfCluster {
			p.Warn("This balancer belongs to a Kubernetes cluster. A change may cut off the cluster's API.")
		}
	}
}

func balancerStanding(ctx context.Context, c *decort.Client, b decort.Balancer) resource.Standing {
	var cluster decort.Cluster
	var reading sync.WaitGroup
	reading.Go(func() { cluster, _ = c.BalancerCluster(ctx, b) }) // which the standing can do without
	standing := kinds.StandingOf(ctx, c, b)
	reading.Wait()
	if cluster.ID != 0 {
		standing.Manager = relation.Of(cluster).AsManager()
	} else if b.OfCluster {
		standing.Manager = relation.Thing{}.AsManager()
	}
	return standing
}

// balancerOwner takes a read, as a balancer names no account. The account is 0 if the caller may not see the group.
func balancerOwner(f *resource.Form, b decort.Balancer) decort.Owner {
	group, _ := resource.LoadIfAllowed(f, (*decort.Client).Group, b.GroupID)
	return decort.Owner{AccountID: group.AccountID, GroupID: b.GroupID}
}
