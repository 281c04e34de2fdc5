package platform

import (
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var renameGrid = resource.Action[decort.Grid, string]{Slug: "rename", Title: "Rename", Inverse: "rename",
	Form: func(f *resource.Form, g decort.Grid, name *string) {
		fields.WarnOfAnyNamed(f, fields.Name(f, name).Default(g.Name), g.ID, (*decort.Client).Grids)
	},
	Plan: func(p *plan.Plan, g decort.Grid, name string) error {
		if name != g.Name {
			p.Add(plan.Do(i18n.M("Rename %s", g.Name), decort.RenameGrid(g, name), decort.GridNamed(g.ID, name)).
				WithReadBack().Change("Name", i18n.Raw(g.Name), i18n.Raw(name)))
		}
		return nil
	}}

type gridRatios struct {
	allocation      decort.CPUAllocation
	cpu, vmCPU, ram float64
}

// setGridRatios has no defaults and no checks, as no call is known to tell a grid's ratios.
var setGridRatios = resource.Action[decort.Grid, gridRatios]{Slug: "ratios", Title: "Set allocation ratios",
	Form: func(f *resource.Form, _ decort.Grid, in *gridRatios) {
		ratio := func(into *float64, name string, label i18n.Key) {
			form.Declare(f.Form, into, name, label, form.TextBox, quota.ParseRatio, quota.SpellRatio).Optional().
				Hint("Leave it empty to keep it as it is.")
		}
		form.OneOf(f.Form, &in.allocation, "cpu_allocation", "CPU allocation", quota.CPUAllocations...).Optional().
			Hint("Strict starts no VM on a node that is past the ratio.")
		ratio(&in.cpu, "cpu_ratio", "vCPUs per core")
		ratio(&in.vmCPU, "vm_cpu_ratio", "vCPUs per core, for VMs")
		ratio(&in.ram, "ram_ratio", "Memory overcommit")
	},
	Plan: func(p *plan.Plan, g decort.Grid, in gridRatios) error {
		set := func(label i18n.Key, value i18n.Message, call decort.Call) {
			if !value.IsZero() {
				p.Add(plan.Do(i18n.M("Update %s", g.Name), call, nil).Set(label, value))
			}
		}
		if in.allocation != "" {
			set("CPU allocation", show.WordsFor(quota.CPUAllocations, in.allocation),
				decort.SetGridCPUAllocation(g, in.allocation))
		}
		set("vCPUs per core", i18n.Raw(quota.SpellRatio(in.cpu)), decort.SetGridCPURatio(g, in.cpu))
		set("vCPUs per core, for VMs", i18n.Raw(quota.SpellRatio(in.vmCPU)), decort.SetGridVMCPURatio(g, in.vmCPU))
		set("Memory overcommit", i18n.Raw(quota.SpellRatio(in.ram)), decort.SetGridRAMRatio(g, in.ram))
		p.Warn("This bears on where every VM of the grid may start.")
		return nil
	}}

var checkGridVMs = actions.OneStep("check-vms", "Check the VMs", display.InMenu, nil, func(g decort.Grid) plan.Step {
	return plan.Do(i18n.M("Have the platform check the VMs of %s", g.Name), decort.CheckVMs(g), nil)
})

type logAge struct {
	count int
	unit  decort.AgeUnit
}

var ageUnits = []form.Choice[decort.AgeUnit]{
	{Value: decort.Hours, Key: "hours", Label: i18n.M("Hours")},
	{Value: decort.Days, Key: "days", Label: i18n.M("Days")},
	{Value: decort.Weeks, Key: "weeks", Label: i18n.M("Weeks")},
}

var purgeGridLogs = resource.Action[decort.Grid, logAge]{Slug: "purge-logs", Title: "Purge logs", Danger: true,
	Form: func(f *resource.Form, _ decort.Grid, in *logAge) {
		f.Int(&in.count, "age", "Older than").Range(1, 999).Default(4)
		form.OneOf(f.Form, &in.unit, "unit", "Counted in", ageUnits...).Default(decort.Weeks)
	},
	Plan: func(p *plan.Plan, g decort.Grid, in logAge) error {
		p.Irreversible = true
		p.Add(plan.Do(i18n.M("Purge the old logs of %s", g.Name), decort.PurgeLogs(g, in.count, in.unit), nil).
			With(plan.Removal).
			Set("Older than", i18n.Raw(in.count)).Set("Counted in", show.WordsFor(ageUnits, in.unit)))
		return nil
	}}

var restartGridServices = resource.Action[decort.Grid, decort.Node]{Slug: "restart-services",
	Title: "Restart services", Danger: true,
	Form: func(f *resource.Form, g decort.Grid, node *decort.Node) {
		resource.Pick(f, node, "node", "Node", nodeSource,
			resource.Scope[decort.Node]{Query: decort.Query{GridID: g.GID}, Keep: func(n decort.Node) bool {
				return n.GID == g.GID
			}})
	},
	Plan: func(p *plan.Plan, g decort.Grid, node decort.Node) error {
		p.Touch(kinds.Node, node.ID)
		p.Add(plan.Do(i18n.M("Restart the platform's services on %s", node.Name), decort.RestartServices(g, node.ID),
			nil).With(plan.Downtime))
		return nil
	}}
