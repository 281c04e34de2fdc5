package tenancy

import (
	"context"
	"slices"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var groupAccess = access.Control[decort.Group]{Guard: decort.GroupGuard}

// Groups is the kind for resource groups.
var Groups = &resource.Kind[decort.Group]{
	Info: resource.Info{Slug: kinds.Group, Title: "Resource groups", Section: kinds.TenancySection, Icon: "folder",
		Filters: []resource.Filter{kinds.ByState("DISABLED", "DELETED"), kinds.ByAccount}},
	Source: resource.Source[decort.Group]{List: (*decort.Client).GroupsWithUse, Get: kinds.GroupSource.Get,
		Describe: kinds.GroupSource.Describe, Admits: kinds.GroupSource.Admits},
	State:    groupBadge,
	Place:    relation.PlaceOf[decort.Group],
	Standing: kinds.OwnPage(kinds.Group, kinds.GroupStanding),
	TakesAlong: func(g decort.Group, part decort.Record) bool {
		owned, ok := part.(kinds.Owned)
		return ok && owned.OwnedBy().GroupID == g.ID && part.Identity().DeletedWith(g.Object)
	},
	Columns: []resource.Column[decort.Group]{
		{Key: "vms", Title: "VMs", Numeric: true, Value: func(g decort.Group) display.Value {
			return display.Count(len(g.VMIDs)).Listing(kinds.VM, kinds.InGroup(g))
		}},
		limitColumn[decort.Group]("cpu", "vCPU quota", quota.CPU, ""),
		limitColumn[decort.Group]("ram", "Memory quota", quota.RAM, ""),
		limitColumn[decort.Group]("disk", "Disk quota", quota.Disk, ""),
		gaugeColumn[decort.Group]("cpu_share", quota.CPU),
		gaugeColumn[decort.Group]("ram_share", quota.RAM),
		gaugeColumn[decort.Group]("disk_share", quota.Disk),
		fullestColumn[decort.Group]("", display.OnPages),
		show.AccountColumn[decort.Group](""), show.CreatedColumn[decort.Group](),
	},
	Facts: groupFacts,
	Tabs: slices.Concat(
		[]resource.Tab[decort.Group]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Group]{
			quotaPanel[decort.Group]((*decort.Client).GroupConsumption), allowancePanel[decort.Group](),
		}}},
		groupContentTabs,
		[]resource.Tab[decort.Group]{groupAccess.Tab(),
			show.AuditTab[decort.Group](kinds.Group, (*decort.Client).GroupAudit)}),
	SecretAccesses: []resource.SecretAccess[decort.Group]{export.Group},
	Creates:        []resource.Operation[resource.New]{createGroup},
	Actions: slices.Concat(
		resource.ForAdministrators(editGroup, quotaAction[decort.Group](groupQuotas, (*decort.Client).GroupConsumption),
			allowanceAction[decort.Group](), setDefaultNetwork),
		[]resource.Operation[decort.Group]{copyGroup},
		groupAccess.Actions(),
		resource.ForAdministrators(
			actions.Starting(actions.Enable[decort.Group](decort.GroupStatus, decort.EnableGroup)),
			disableGroup,
			actions.PuttingBack(actions.Restore[decort.Group](decort.GroupStatus, decort.RestoreGroup,
				decort.EnableGroup)),
			deleteGroup)),
}

// groupBadge has one word for a group in service, whether or not it was ever disabled.
func groupBadge(g decort.Group) display.Value {
	if g.Status == decort.Created {
		return state.Badge(decort.Enabled)
	}
	return state.Badge(g.Status)
}

func groupFacts(ctx context.Context, c *decort.Client, g decort.Group) []display.Fact {
	location := display.Later("Location", func() display.Value {
		found, _ := decort.All(ctx, c, (*decort.Client).Grids, decort.Query{}, func(grid decort.Grid) bool {
			return grid.GID == g.GID
		})
		return display.Each(found, func(grid decort.Grid) display.Value { return display.Text(grid.Name) })
	})
	network := display.Later("Default network", func() display.Value {
		link, _ := defaultNetLink(c, ctx, g)
		return link
	})
	return show.WithOrigin(g, network, location,
		display.Is("Description", display.Text(g.Description)))
}

// defaultNetLink has the shape of a read, so that a form can load it. It never fails.
func defaultNetLink(c *decort.Client, ctx context.Context, g decort.Group) (display.Value, error) {
	switch {
	case g.DefaultNetType == decort.DefNetPrivate && g.DefaultNetID > 0:
		return kinds.NetworkLink(ctx, c, decort.NetVins, g.DefaultNetID), nil
	case g.DefaultNetType == decort.DefNetPublic && g.DefaultNetID > 0:
		return kinds.NetworkLink(ctx, c, decort.NetExtnet, g.DefaultNetID), nil
	case g.DefaultNetType == decort.DefNetPublic:
		return display.Say("The default external network"), nil
	}
	return display.Say("No network"), nil
}

func registerField(f *resource.Form, into *bool) *form.Input[bool] {
	return f.Bool(into, "register_vms", "Enter its VMs in the platform's registration system")
}

var editGroup = resource.Action[decort.Group, decort.GroupSettings]{
	Slug: "edit", Title: "Edit", Inverse: "edit", Blocked: state.UnsettledOrDeleted[decort.Group],
	Form: func(f *resource.Form, g decort.Group, in *decort.GroupSettings) {
		name := fields.Name(f, &in.Name).Default(g.Name)
		fields.Description(f, &in.Description, g.Description)
		fields.MustBeFree(f, name, decort.FindGroup(g.AccountID, in.Name), g.ID)
		f.Folded("More options")
		registerField(f, &in.RegisterComputes).Default(g.RegisterComputes)
	},
	Plan: func(p *plan.Plan, g decort.Group, in decort.GroupSettings) error {
		if in != g.Settings() {
			p.Add(plan.Do(i18n.M("Update %s", g.Name), decort.UpdateGroup(g, in), decort.GroupSet(g.ID, in)).
				Change("Name", i18n.Raw(g.Name), i18n.Raw(in.Name)).
				Change("Description", i18n.Raw(g.Description), i18n.Raw(in.Description)).
				Change("Enter its VMs in the platform's registration system", i18n.YesNo(g.RegisterComputes),
					i18n.YesNo(in.RegisterComputes)))
		}
		return nil
	},
}

type defaultNetInput struct {
	kind    decort.DefNet
	network decort.Object
	was     display.Value
}

// setDefaultNetwork offers no way to have none, as the platform cannot unset it.
var setDefaultNetwork = resource.Action[decort.Group, defaultNetInput]{
	Slug: "default-network", Title: "Set the default network", Blocked: state.Unusable[decort.Group],
	Form: func(f *resource.Form, g decort.Group, in *defaultNetInput) {
		form.OneOf(f.Form, &in.kind, "type", "Type", defNetChoice(decort.DefNetPrivate, "Private network"),
			defNetChoice(decort.DefNetPublic, "External network")).
			Default(decort.DefNetPrivate).
			Hint("New VMs join it unless they choose another. Existing ones stay as they are.")
		if in.kind == decort.DefNetPublic {
			var network decort.Extnet
			resource.Pick(f, &network, "extnet", "Network", kinds.WholeExtnetSource, extnetsIn(g.AccountID, g.GID))
			in.network = network.Identity()
		} else {
			var network decort.Vins
			resource.Pick(f, &network, "vins", "Network", kinds.VinsSource, kinds.VinsFor(quota.OwnerIn(g), g.GID))
			in.network = network.Identity()
		}
		in.was = resource.Load(f, defaultNetLink, g)
	},
	Plan: func(p *plan.Plan, g decort.Group, in defaultNetInput) error {
		if to := (decort.DefaultNet{Type: in.kind, ID: in.network.ID}); to != g.DefaultNet() {
			p.Add(relation.DefaultNetStep(g.Object, to).
				Change("Default network", in.was.Text, i18n.Raw(in.network.Name)))
		}
		return nil
	},
}

var disableGroup = actions.Stopping(actions.OneStep("disable", "Disable", display.InMenu,
	state.NotEnabled[decort.Group],
	func(g decort.Group) plan.Step {
		return actions.DisableStep(g.Object, decort.GroupStatus, decort.DisableGroup).
			Warn("Whoever administers the group or its account can enable it again.")
	}))

// deleteGroup sends force only if the person agreed to lose the contents.
var deleteGroup = resource.Action[decort.Group, deleteHolderInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Group],
	Form: func(f *resource.Form, g decort.Group, in *deleteHolderInput) { in.declare(f, g) },
	Plan: func(p *plan.Plan, g decort.Group, in deleteHolderInput) error {
		p.Add(actions.DeleteStep(p, in.permanently, decort.DeleteGroup(g.ID, in.permanently, in.withContents),
			decort.GroupStatus, g.ID))
		in.list(p)
		return nil
	},
}
