package catalog

import (
	"context"
	"maps"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const shownVMs = 200

var stackSource = resource.Source[decort.Stack]{
	List: (*decort.Client).Stacks, Get: resource.ByID((*decort.Client).Stack),
	Describe: func(s decort.Stack) i18n.Message { return badge(s.Status).Text },
}

var stacks = &resource.Kind[decort.Stack]{
	Info: resource.Info{Slug: stackKind, Title: "Stacks", Section: platformSection, Icon: "server",
		Filters: []resource.Filter{byState("ENABLED", "DISABLED")}},
	Source: stackSource,
	State:  statusBadge[decort.Stack],
	Columns: []resource.Column[decort.Stack]{
		{Key: "type", Title: "Type", Value: func(s decort.Stack) resource.Value { return resource.Text(s.Type) }},
		{Key: "drivers", Title: "Drivers", Modes: resource.AdminOnly, Value: func(s decort.Stack) resource.Value { return driverNames(s.Drivers) }},
		{Key: "cpu_ratio", Title: "CPU overcommit", Modes: resource.AdminOnly, Numeric: true, Value: func(s decort.Stack) resource.Value { return overcommit(s.CPURatio) }},
		{Key: "ram_ratio", Title: "Memory overcommit", Modes: resource.AdminOnly, Numeric: true, Value: func(s decort.Stack) resource.Value { return overcommit(s.RAMRatio) }},
	},
	Facts: func(ctx context.Context, c *decort.Client, s decort.Stack) []resource.Fact {
		return withOrigin(s,
			resource.Is("Node", named(ctx, c, nodeKind, (*decort.Client).Node, s.Node())),
			resource.Is("Type", resource.Text(s.Type)),
			resource.Is("Drivers", driverNames(s.Drivers)),
			resource.Is("CPU overcommit", overcommit(s.CPURatio)),
			resource.Is("Memory overcommit", overcommit(s.RAMRatio)),
			resource.Is("Grid", named(ctx, c, gridKind, (*decort.Client).Grid, s.GID)),
			resource.Is("Description", resource.Text(s.Description)))
	},
	Tabs: []resource.Tab[decort.Stack]{
		{Slug: "vms", Title: "Virtual machines", Modes: resource.AdminOnly, Panels: []resource.Panel[decort.Stack]{
			{Title: "Virtual machines", Load: func(ctx context.Context, c *decort.Client, s decort.Stack) (resource.Content, error) {
				hosted, err := c.StackVMs(ctx, s.ID)
				return vmsContent("No VM is on this stack.", hosted), err
			}}}},
		{Slug: "software", Title: "Software", Modes: resource.AdminOnly, Panels: []resource.Panel[decort.Stack]{tablePanel("Software", stackPackages)}},
	},
}

// overcommit shows how many virtual units a stack gives out for each real one.
func overcommit(ratio float64) resource.Value {
	if ratio == 0 {
		return resource.Value{}
	}
	return resource.Value{Text: i18n.Raw(i18n.Number(ratio) + " : 1"), Number: ratio}
}

func stackPackages(s decort.Stack) *resource.Table {
	table := resource.NewTable("Nothing here yet.", "Package", "Version")
	for _, name := range slices.Sorted(maps.Keys(s.Packages)) {
		if version := s.Packages[name].Version; version != "" {
			table.Add(resource.Text(name), resource.Mono(version))
		}
	}
	return table
}

// vmsContent shows VMs that the VM list has no filter for.
func vmsContent(empty i18n.Key, found []decort.VM) resource.Content {
	content := resource.Content{Table: resource.NewTable(empty, "Name", "State", "vCPUs", "Memory", "Resource group", "Account")}
	if len(found) > shownVMs {
		content.Note, found = i18n.M("The first %s of %s.", shownVMs, len(found)), found[:shownVMs]
	}
	for _, vm := range found {
		content.Table.Add(resource.Link(vmKind, vm.ID, vm.Name), powerBadge(vm.Status, vm.TechStatus),
			resource.Count(vm.CPU), resource.MB(vm.RAM), groupLink(vm.Owner), accountLink(vm.Owner))
	}
	return content
}

func driverNames(drivers []string) resource.Value { return resource.Each(drivers, resource.Text) }
