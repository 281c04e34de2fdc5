package platform

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var nodeSource = resource.Source[decort.Node]{
	List: (*decort.Client).Nodes,
	Get: func(c *decort.Client, ctx context.Context, key string) (decort.Node, error) {
		if stack, ok := strings.CutPrefix(key, kinds.StackKeyPrefix); ok {
			return resource.ByID((*decort.Client).NodeOfStack)(c, ctx, stack)
		}
		return resource.ByID((*decort.Client).Node)(c, ctx, key)
	},
	Describe: func(n decort.Node) i18n.Message { return state.Badge(n.Status).Text },
}

// Nodes is the kind for physical servers.
var Nodes = &resource.Kind[decort.Node]{
	Info: resource.Info{Slug: kinds.Node, Title: "Nodes", Section: kinds.PlatformSection, Icon: "cpu",
		Modes: resource.AdminOnly, ByIP: true,
		Filters: []resource.Filter{kinds.ByState("ENABLED", "RESTRICTED", "MAINTENANCE", "INSTALLING"), kinds.ByGrid}},
	Source: nodeSource,
	State:  nodeState,
	Columns: []resource.Column[decort.Node]{
		{Key: "ip", Title: "Addresses", Value: nodeAddresses},
		{Key: "vms", Title: "Running VMs", Numeric: true, Value: func(n decort.Node) display.Value {
			return display.Count(n.Consumption.Consumed.VMs)
		}},
		{Key: "cpu", Title: "vCPUs", Numeric: true, Value: func(n decort.Node) display.Value {
			return display.Count(n.Consumption.Consumed.CPU)
		}},
		{Key: "ram", Title: "Memory", Numeric: true, Value: func(n decort.Node) display.Value {
			return display.MB(n.Consumption.Total.RAM)
		}},
		{Key: "free", Title: "Free memory", Numeric: true, Value: func(n decort.Node) display.Value {
			return display.MB(n.Consumption.Free.RAM)
		}},
		{Key: "roles", Title: "Roles", Value: nodeRoles},
		{Key: "version", Title: "Version", Value: func(n decort.Node) display.Value { return display.Text(n.Version) }},
	},
	Facts: func(ctx context.Context, c *decort.Client, n decort.Node) []display.Fact {
		return show.WithOrigin(n,
			display.Is("Addresses", nodeAddresses(n)),
			display.Is("Roles", nodeRoles(n)),
			kinds.NamedFact(ctx, c, "Stack", kinds.Stack, (*decort.Client).Stack, n.StackID),
			kinds.NamedFact(ctx, c, "Grid", kinds.Grid, (*decort.Client).Grid, n.GID),
			display.Is("Model", display.Text(n.Model)),
			display.Is("Version", display.Text(n.Version)),
			display.Is("Operating system", display.Text(n.Release)),
			display.Is("Last checked", display.When(n.LastCheck)),
			display.Is("Description", display.Text(n.Description)),
			display.Is("Tags", display.Each(n.Tags, display.Text)))
	},
	Tabs: []resource.Tab[decort.Node]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Node]{
			{Title: "Consumption", Load: nodeConsumption},
			show.RelatedPanel("Virtual machines", kinds.VM, func(n decort.Node) decort.Query {
				return decort.Query{NodeID: n.ID}
			}),
		}},
		{Slug: "hardware", Title: "Hardware", Panels: nodeHardwarePanels},
		{Slug: "history", Title: "History",
			Panels: []resource.Panel[decort.Node]{{Title: "Changes of state", Load: nodeHistory}}},
	},
	Actions: []resource.Operation[decort.Node]{emptyNode},
}

func nodeState(n decort.Node) display.Value {
	if n.NeedsReboot {
		return display.Join(state.Badge(n.Status), display.Badge(display.Caution, "Needs a reboot"))
	}
	return state.Badge(n.Status)
}

func nodeAddresses(n decort.Node) display.Value { return display.Each(n.IPs, display.Mono) }
func nodeRoles(n decort.Node) display.Value     { return display.Text(strings.Join(n.Roles, ", ")) }

func nodeConsumption(_ context.Context, _ *decort.Client, n decort.Node) (display.Content, error) {
	use := n.Consumption
	content := display.Content{Meters: []display.Meter{show.NodeMemoryMeter(i18n.M("Memory"), n)},
		Facts: []display.Fact{
			display.Is("Running VMs", display.Count(use.Consumed.VMs)),
			display.Is("Routers", display.Count(use.Consumed.Routers)),
			display.Is("vCPUs", display.Count(use.Consumed.CPU)),
			display.Is("Memory of VMs", display.MB(use.Consumed.RAM)),
			display.Is("Reserved memory", display.MB(use.Reserved.RAM)),
			display.Is("Free memory", display.MB(use.Free.RAM)),
		}}
	if limit := float64(n.Processors().Cores) * n.CPURatio; limit > 0 {
		content.Meters = append(content.Meters,
			display.Meter{Label: i18n.M("vCPUs, with overcommit"), Used: float64(use.Consumed.CPU), Limit: limit,
				Show: display.Count[float64]})
	}
	return content, nil
}

func nodeHistory(_ context.Context, c *decort.Client, n decort.Node) (display.Content, error) {
	type change struct {
		to decort.Status
		decort.NodeMove
	}
	changes := slices.DeleteFunc([]change{{decort.Enabled, n.ToActive}, {decort.Installing, n.ToInstalling},
		{decort.Maintenance, n.ToMaintenance}, {decort.Restricted, n.ToRestricted}}, func(c change) bool {
		return c.At == 0
	})
	if len(changes) == 0 {
		return unreported(c), nil
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.At, a.At) })
	table := display.NewTable("Nothing here yet.", "When", "State", "Who", "Reason")
	for _, change := range changes {
		table.Add(display.When(change.At), display.Value{Text: state.Badge(change.to).Text}, display.Text(change.Actor),
			display.Text(change.Reason))
	}
	return display.Content{Note: i18n.M("The platform keeps only the last change to each state."), Table: table}, nil
}
