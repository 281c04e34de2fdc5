package platform

import (
	"context"
	"maps"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Stacks is the kind for stacks, the hypervisors that run VMs.
var Stacks = &resource.Kind[decort.Stack]{
	Info: resource.Info{Slug: kinds.Stack, Title: "Stacks", Section: kinds.PlatformSection, Icon: "server",
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED")}},
	Source: kinds.StackSource,
	State:  state.StatusBadge[decort.Stack],
	Columns: []resource.Column[decort.Stack]{
		{Key: "type", Title: "Type", Value: func(s decort.Stack) display.Value { return display.Text(s.Type) }},
		{Key: "drivers", Title: "Drivers", Modes: resource.AdminOnly, Value: func(s decort.Stack) display.Value {
			return show.DriverNames(s.Drivers)
		}},
		{Key: "cpu_ratio", Title: "CPU overcommit", Modes: resource.AdminOnly, Numeric: true,
			Value: func(s decort.Stack) display.Value { return overcommit(s.CPURatio) }},
		{Key: "ram_ratio", Title: "Memory overcommit", Modes: resource.AdminOnly, Numeric: true,
			Value: func(s decort.Stack) display.Value { return overcommit(s.RAMRatio) }},
	},
	Facts: func(ctx context.Context, c *decort.Client, s decort.Stack) []display.Fact {
		return show.WithOrigin(s,
			kinds.NamedFact(ctx, c, "Node", kinds.Node, (*decort.Client).Node, s.Node()),
			display.Is("Type", display.Text(s.Type)),
			display.Is("Drivers", show.DriverNames(s.Drivers)),
			display.Is("CPU overcommit", overcommit(s.CPURatio)),
			display.Is("Memory overcommit", overcommit(s.RAMRatio)),
			kinds.NamedFact(ctx, c, "Grid", kinds.Grid, (*decort.Client).Grid, s.GID),
			display.Is("Description", display.Text(s.Description)))
	},
	Tabs: []resource.Tab[decort.Stack]{
		{Slug: "vms", Title: "Virtual machines", Modes: resource.AdminOnly, Panels: []resource.Panel[decort.Stack]{
			{Title: "Virtual machines",
				Load: func(ctx context.Context, c *decort.Client, s decort.Stack) (display.Content, error) {
					hosted, err := c.StackVMs(ctx, s.ID)
					return show.VMsContent("No VM is on this stack.", hosted), err
				}}}},
		{Slug: "software", Title: "Software", Modes: resource.AdminOnly,
			Panels: []resource.Panel[decort.Stack]{show.TablePanel("Software", stackPackages)}},
	},
}

// overcommit shows how many virtual units a stack gives out for each real one.
func overcommit(ratio float64) display.Value {
	if ratio == 0 {
		return display.Value{}
	}
	return display.Value{Text: i18n.Raw(i18n.Number(ratio) + " : 1"), Number: ratio}
}

func stackPackages(s decort.Stack) *display.Table {
	table := display.NewTable("Nothing here yet.", "Package", "Version")
	for _, name := range i18n.Sorted(maps.Keys(s.Packages)) {
		if version := s.Packages[name].Version; version != "" {
			table.Add(display.Text(name), display.Mono(version))
		}
	}
	return table
}
