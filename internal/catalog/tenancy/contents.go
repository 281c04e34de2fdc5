package tenancy

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file shows what an account or a resource group holds.

// listedContents is how many of each kind a page lists, and a delete holds a place on in the queue.
const listedContents = 100

var (
	accountContentTabs = []resource.Tab[decort.Account]{
		{Slug: "compute", Title: kinds.ComputeSection, Panels: []resource.Panel[decort.Account]{
			show.RelatedPanel("Virtual machines", kinds.VM, inAccount),
			heldPanel("Kubernetes clusters", kinds.Cluster, (*decort.Client).Clusters,
				func(k decort.Cluster) decort.ID { return k.AccountID }),
			show.RelatedPanel("Basic services", kinds.Service, inAccount)}},
		{Slug: "storage", Title: kinds.StorageSection,
			Panels: []resource.Panel[decort.Account]{show.RelatedPanel("Disks", kinds.Disk, inAccount),
				heldPanel("Images", kinds.Image, (*decort.Client).Images,
					func(i decort.Image) decort.ID { return i.AccountID })}},
		{Slug: "network", Title: kinds.NetworkSection, Panels: networkContents(inAccount)},
	}
	groupContentTabs = []resource.Tab[decort.Group]{
		network.TopologyTab,
		{Slug: "compute", Title: kinds.ComputeSection, Panels: []resource.Panel[decort.Group]{
			show.RelatedPanel("Virtual machines", kinds.VM, kinds.InGroup), show.RelatedPanel("Kubernetes clusters",
				kinds.Cluster, kinds.InGroup), show.RelatedPanel("Basic services", kinds.Service, kinds.InGroup)}},
		{Slug: "network", Title: kinds.NetworkSection, Panels: networkContents(kinds.InGroup)},
	}
)

func networkContents[T any](within func(T) decort.Query) []resource.Panel[T] {
	return []resource.Panel[T]{
		show.RelatedPanel("Private networks", kinds.Vins, within), show.RelatedPanel("Load balancers", kinds.Balancer,
			within), show.RelatedPanel("Floating IPs", kinds.FloatingIP, within)}
}

// heldPanel lists what an account has of a kind whose list has no filter by account.
func heldPanel[T decort.Record](
	title i18n.Key, kind string, list decort.Lister[T], accountOf func(T) decort.ID,
) resource.Panel[decort.Account] {
	return resource.Panel[decort.Account]{Title: title,
		Load: func(ctx context.Context, c *decort.Client, a decort.Account) (display.Content, error) {
			held, err := decort.All(ctx, c, list, inAccount(a), func(r T) bool {
				return accountOf(r) == a.ID && !r.Identity().Status.Gone()
			})
			content := display.Content{Table: display.NewTable("Nothing here yet.", "Name", "State")}
			if len(held) > listedContents {
				content.Note, held = i18n.M("The first %s of %s.", listedContents, len(held)), held[:listedContents]
			}
			for _, record := range held {
				o := record.Identity()
				content.Table.Add(display.Link(kind, o.ID, o.Name), state.Badge(o.Status))
			}
			return content, err
		}}
}
