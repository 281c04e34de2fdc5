package k8s

import (
	"context"
	"net/url"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	noWorkers i18n.Key = "It has no workers, only a control plane."
	// nodesAskedAtOnce limits the calls that one look at the live labels makes side by side.
	nodesAskedAtOnce = 4
)

func workerGroupsTable(k decort.Cluster) *display.Table {
	table := display.NewTable(noWorkers, "Name", "Workers", "vCPUs", "Memory", "Disk")
	for _, group := range k.Groups.Workers {
		table.Add(display.Text(group.Name), display.Count(group.Count), display.Count(group.CPU), display.MB(group.RAM),
			display.GB(group.DiskGB)).
			Offer(url.Values{workerGroupField: {group.ID.String()}}, scaleWorkers.Slug, setWorkerCloudInit.Slug,
				deleteWorkerGroup.Slug)
	}
	return table
}

func workersTable(k decort.Cluster) *display.Table {
	table := display.NewTable(noWorkers, "Name", "State", "Group", "External address")
	for _, group := range k.Groups.Workers {
		for _, node := range group.Nodes {
			table.Add(display.Link(kinds.VM, node.ID, node.Name), state.PowerBadge(node.Status, node.TechStatus),
				display.Text(group.Name), display.Mono(node.ExternalIP)).
				Offer(url.Values{workerField: {node.Key()}}, restartWorker.Slug, resetWorker.Slug, removeWorker.Slug)
		}
	}
	return table
}

func mastersTable(k decort.Cluster) *display.Table {
	table, group := display.NewTable("It has no node yet.", "Name", "State", "vCPUs", "Memory", "Disk",
		"External address"), k.Groups.Masters
	for _, node := range group.Nodes {
		table.Add(display.Link(kinds.VM, node.ID, node.Name), state.PowerBadge(node.Status, node.TechStatus),
			display.Count(group.CPU), display.MB(group.RAM), display.GB(group.DiskGB), display.Mono(node.ExternalIP))
	}
	return table
}

func addMarkRows(table *display.Table, holder string, marks decort.NodeMarks) {
	add := func(kind i18n.Key, items []string) {
		for _, item := range items {
			table.Add(display.Text(holder), display.Say(kind), display.Mono(item))
		}
	}
	add("Node label", marks.Labels)
	add("Taint", marks.Taints)
	add("Annotation", marks.Annotations)
}

var groupMarksPanel = resource.Panel[decort.Cluster]{Title: "Given to each worker group",
	Actions: []string{liveMarks.Slug},
	Load: func(_ context.Context, _ *decort.Client, k decort.Cluster) (display.Content, error) {
		table := display.NewTable("No group has labels, taints or annotations.", "Group", "Type", "Value")
		for _, group := range k.Groups.Workers {
			addMarkRows(table, group.Name, group.NodeMarks)
		}
		return display.Content{Table: table,
				Note: i18n.M(
					"The platform sets these once, when a group is added. Later changes are made with kubectl.")},
			nil
	}}

// liveMarks is fetched on demand because it takes three calls for each node, and annotations may hold secrets.
var liveMarks = resource.SecretAccess[decort.Cluster]{
	Slug: "node-labels", Title: "Show each node's labels", Form: display.Reveal, Blocked: unlessClusterRuns,
	Fetch: func(ctx context.Context, c *decort.Client, k decort.Cluster) (resource.Secret, error) {
		nodes := k.Nodes()
		marks := make([]decort.NodeMarks, len(nodes))
		reads, ctx := errgroup.WithContext(ctx)
		reads.SetLimit(nodesAskedAtOnce)
		for i, node := range nodes {
			reads.Go(func() (err error) { marks[i], err = c.LiveMarks(ctx, k.ID, node.ID); return })
		}
		err := reads.Wait()
		table := display.NewTable("Nothing here yet.", "Node", "Type", "Value")
		for i, node := range nodes {
			addMarkRows(table, node.Name, marks[i])
		}
		return resource.Secret{Secrets: table}, err
	},
}

var revealWorkerCloudInit = resource.SecretAccess[decort.Cluster]{
	Slug: "cloud-init", Title: "Reveal workers' cloud-init", Form: display.Reveal,
	Blocked: state.Unusable[decort.Cluster],
	Fetch: func(ctx context.Context, c *decort.Client, k decort.Cluster) (resource.Secret, error) {
		texts, err := c.WorkerCloudInit(ctx, k.ID)
		table := display.NewTable(noWorkers, "Group", "Cloud-init")
		for _, group := range k.Groups.Workers {
			table.Add(display.Text(group.Name), display.Mono(texts[group.ID]))
		}
		return resource.Secret{Secrets: table}, err
	},
}
