package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// stackKeyPrefix lets a node's URL name it by its stack, which is all that a VM's record knows of it (NOD-1).
const stackKeyPrefix = "stack-"

var nodeSource = resource.Source[decort.Node]{
	List: (*decort.Client).Nodes,
	Get: func(c *decort.Client, ctx context.Context, key string) (decort.Node, error) {
		if stack, ok := strings.CutPrefix(key, stackKeyPrefix); ok {
			return resource.ByID((*decort.Client).NodeOfStack)(c, ctx, stack)
		}
		return resource.ByID((*decort.Client).Node)(c, ctx, key)
	},
	Describe: func(n decort.Node) i18n.Message { return badge(n.Status).Text },
}

var nodes = &resource.Kind[decort.Node]{
	Info: resource.Info{Slug: nodeKind, Title: "Nodes", Section: platformSection, Icon: "cpu", Modes: resource.AdminOnly, ByIP: true,
		Filters: []resource.Filter{byState("ENABLED", "RESTRICTED", "MAINTENANCE", "INSTALLING"), byGrid}},
	Source: nodeSource,
	State:  nodeState,
	Columns: []resource.Column[decort.Node]{
		{Key: "ip", Title: "Addresses", Value: nodeAddresses},
		{Key: "vms", Title: "Running VMs", Numeric: true, Value: func(n decort.Node) resource.Value { return resource.Count(n.Consumption.Consumed.VMs) }},
		{Key: "cpu", Title: "vCPUs", Numeric: true, Value: func(n decort.Node) resource.Value { return resource.Count(n.Consumption.Consumed.CPU) }},
		{Key: "ram", Title: "Memory", Numeric: true, Value: func(n decort.Node) resource.Value { return resource.MB(n.Consumption.Total.RAM) }},
		{Key: "free", Title: "Free memory", Numeric: true, Value: func(n decort.Node) resource.Value { return resource.MB(n.Consumption.Free.RAM) }},
		{Key: "roles", Title: "Roles", Value: nodeRoles},
		{Key: "version", Title: "Version", Value: func(n decort.Node) resource.Value { return resource.Text(n.Version) }},
	},
	Facts: func(ctx context.Context, c *decort.Client, n decort.Node) []resource.Fact {
		return withOrigin(n,
			resource.Is("Addresses", nodeAddresses(n)),
			resource.Is("Roles", nodeRoles(n)),
			resource.Is("Stack", named(ctx, c, stackKind, (*decort.Client).Stack, n.StackID)),
			resource.Is("Grid", named(ctx, c, gridKind, (*decort.Client).Grid, n.GID)),
			resource.Is("Model", resource.Text(n.Model)),
			resource.Is("Version", resource.Text(n.Version)),
			resource.Is("Operating system", resource.Text(n.Release)),
			resource.Is("Last checked", resource.When(n.LastCheck)),
			resource.Is("Description", resource.Text(n.Description)),
			resource.Is("Tags", resource.Each(n.Tags, resource.Text)))
	},
	Tabs: []resource.Tab[decort.Node]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Node]{
			{Title: "Consumption", Load: nodeConsumption},
			related("Virtual machines", vmKind, func(n decort.Node) decort.Query { return decort.Query{NodeID: n.ID} }),
		}},
		{Slug: "hardware", Title: "Hardware", Panels: nodeHardwarePanels},
		{Slug: "history", Title: "History", Panels: []resource.Panel[decort.Node]{{Title: "Changes of state", Load: nodeHistory}}},
	},
	Actions: []resource.Operation[decort.Node]{emptyNode},
}

// nodeOfStack links to the node of a stack, with no read.
func nodeOfStack(stack decort.ID, name string) resource.Value {
	link := resource.Link(nodeKind, stack, name)
	if !link.IsZero() {
		link.Link.ID = stackKeyPrefix + link.Link.ID
	}
	return link
}

func nodeState(n decort.Node) resource.Value {
	if n.NeedsReboot {
		return resource.Join(badge(n.Status), resource.Badge(resource.Caution, "Needs a reboot"))
	}
	return badge(n.Status)
}

func nodeAddresses(n decort.Node) resource.Value { return resource.Each(n.IPs, resource.Mono) }
func nodeRoles(n decort.Node) resource.Value     { return resource.Text(strings.Join(n.Roles, ", ")) }

func nodeMemoryMeter(label i18n.Message, n decort.Node) resource.Meter {
	return resource.Meter{Label: label, Used: n.UsedRAM(), Limit: n.Consumption.Total.RAM, Show: resource.MB[float64]}
}

func nodeConsumption(_ context.Context, _ *decort.Client, n decort.Node) (resource.Content, error) {
	use := n.Consumption
	content := resource.Content{Meters: []resource.Meter{nodeMemoryMeter(i18n.M("Memory"), n)}, Facts: []resource.Fact{
		resource.Is("Running VMs", resource.Count(use.Consumed.VMs)),
		resource.Is("Routers", resource.Count(use.Consumed.Routers)),
		resource.Is("vCPUs", resource.Count(use.Consumed.CPU)),
		resource.Is("Memory of VMs", resource.MB(use.Consumed.RAM)),
		resource.Is("Reserved memory", resource.MB(use.Reserved.RAM)),
		resource.Is("Free memory", resource.MB(use.Free.RAM)),
	}}
	if limit := float64(n.Processors().Cores) * n.CPURatio; limit > 0 {
		content.Meters = append(content.Meters,
			resource.Meter{Label: i18n.M("vCPUs, with overcommit"), Used: float64(use.Consumed.CPU), Limit: limit, Show: resource.Count[float64]})
	}
	return content, nil
}

func nodeHistory(_ context.Context, c *decort.Client, n decort.Node) (resource.Content, error) {
	type change struct {
		to decort.Status
		decort.NodeMove
	}
	changes := slices.DeleteFunc([]change{{decort.Enabled, n.ToActive}, {decort.Installing, n.ToInstalling},
		{decort.Maintenance, n.ToMaintenance}, {decort.Restricted, n.ToRestricted}}, func(c change) bool { return c.At == 0 })
	if len(changes) == 0 {
		return unreported(c), nil
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.At, a.At) })
	table := resource.NewTable("Nothing here yet.", "When", "State", "Who", "Reason")
	for _, change := range changes {
		table.Add(resource.When(change.At), resource.Value{Text: badge(change.to).Text}, resource.Text(change.Actor), resource.Text(change.Reason))
	}
	return resource.Content{Note: i18n.M("The platform keeps only the last change to each state."), Table: table}, nil
}
