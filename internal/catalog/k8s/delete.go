package k8s

import (
	"time"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var deleteCluster = resource.Action[decort.Cluster, actions.Deletion]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Cluster],
	Form: actions.DeletionFields[decort.Cluster],
	Plan: func(p *plan.Plan, k decort.Cluster, in actions.Deletion) error {
		p.Add(actions.DeleteStep(p, in.Permanently, decort.DeleteCluster(k.ID, in.Permanently),
			decort.ClusterStatus, k.ID))
		for _, use := range in.UsesOf(in.Subject, relation.Owns) {
			if part := use.Used; part.Kind != kinds.Service { // which no earlier release held a place on
				p.Touch(part.Kind, part.ID)
			}
			p.Affect(use.Used.Kind, use.Used.Object, "is deleted with it")
			p.LosePart(use.Used.Kind, use.Used.ID)
		}
		// Nothing tells whether the platform made the network, but it cannot have made one that is older.
		network, found := relation.Find[decort.RoutedVins](in.Graph, kinds.Vins, k.VinsID)
		if found && network.CreatedAt.Time().After(k.CreatedAt.Time().Add(-time.Minute)) {
			p.Affect(kinds.Vins, network.Object,
				"is deleted with it, if it was made for the cluster and has no other VM")
			p.LosePart(kinds.Vins, network.ID)
		}
		in.Plan(p, in.Permanently)
		return nil
	},
}

func clusterTakesAlong(k decort.Cluster, part decort.Record) bool {
	switch part := part.(type) {
	case decort.Balancer:
		return part.ID == k.BalancerID
	case decort.Service:
		return part.ID == k.ServiceID
	case decort.Vins:
		return part.ID == k.VinsID && part.DeletedWith(k.Object)
	}
	return false
}
