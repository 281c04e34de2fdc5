// Package service declares basic services: groups of like VMs that are managed as one.
package service

import (
	"context"
	"net/url"
	"slices"
	"sync"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// Kind declares basic services.
var Kind = &resource.Kind[decort.Service]{
	Info: resource.Info{Slug: kinds.Service, Title: "Basic services", Section: kinds.ComputeSection, Icon: "boxes",
		Modes:   resource.UserOnly,
		Filters: []resource.Filter{kinds.ByState("STARTED", "STOPPED", "DELETED"), kinds.ByAccount, kinds.ByGroup}},
	Source: resource.Source[decort.Service]{List: (*decort.Client).Services,
		Get: resource.ByID((*decort.Client).ServiceWithCluster)},
	State:    func(s decort.Service) display.Value { return state.PowerBadge(s.Status, s.TechStatus) },
	Place:    relation.PlaceOf[decort.Service],
	Standing: kinds.StandingOf[decort.Service],
	Columns: []resource.Column[decort.Service]{
		{Key: "groups", Title: "VM groups", Numeric: true, Value: func(s decort.Service) display.Value {
			return display.Count(len(s.Groups))
		}},
		{Key: "manager", Title: "Managed by", Value: func(s decort.Service) display.Value {
			if s.UserManaged {
				return display.Say("Its owner")
			}
			return display.Say("The platform")
		}},
		show.GroupColumn[decort.Service](),
		show.CreatedColumn[decort.Service](),
	},
	Facts: func(_ context.Context, _ *decort.Client, s decort.Service) []display.Fact {
		return show.WithOrigin(s,
			display.Is("Managed by the cluster", display.Link(kinds.Cluster, s.Cluster.ID, s.Cluster.Name)),
			display.Is("VMs running", display.Say("%s of %s", s.VMs.Count(decort.Started), len(s.VMs))),
			display.Is("vCPUs", display.Count(s.CPU)),
			display.Is("Memory", display.MB(s.RAM)),
			display.Is("Disks", display.GB(s.DiskGB)),
			display.Is("SSH user", display.Mono(s.SSHUser)))
	},
	Tabs: []resource.Tab[decort.Service]{
		{Slug: "groups", Title: "VM groups", Panels: []resource.Panel[decort.Service]{
			{Title: "VM groups", Actions: []string{addServiceGroup.Slug}, Load: serviceGroupsContent}}},
		{Slug: "vms", Title: "Virtual machines",
			Panels: []resource.Panel[decort.Service]{{Title: "Virtual machines", Load: serviceVMsContent}}},
		{Slug: "snapshots", Title: "Snapshots", Panels: []resource.Panel[decort.Service]{serviceSnapshotsPanel}},
	},
	Creates: []resource.Operation[resource.New]{createService},
	Actions: []resource.Operation[decort.Service]{
		actions.Starting(enableService), startService, stopService, addServiceGroup, snapshotService,
		actions.Stopping(disableService), actions.PuttingBack(restoreService), deleteService,
		scaleServiceGroup, editServiceGroup, setServiceGroupParents, setServiceGroupNetworks, startServiceGroup,
		stopServiceGroup,
		removeServiceGroup, removeServiceVM, rollBackService, deleteServiceSnapshot,
	},
	Bulk: slices.Concat(actions.PowerInBulk(func(r decort.Service) decort.TechStatus { return r.TechStatus }),
		actions.BinInBulk[decort.Service]()),
}

// linker lists a kind once, for a table that links to many of it. If that fails, IDs have to do.
func linker[T decort.Record](
	ctx context.Context, c *decort.Client, kind string, list decort.Lister[T], q decort.Query,
) func(decort.ID) display.Value {
	page, _ := list(c, ctx, q)
	return func(id decort.ID) display.Value { return display.Link(kind, id, nameAmong(page.Items, id)) }
}

// nameAmong is the name of the record with that ID, or the ID if there is none.
func nameAmong[T decort.Record](records []T, id decort.ID) string {
	if i := slices.IndexFunc(records, func(r T) bool { return r.Identity().ID == id }); i >= 0 {
		return records[i].Identity().Name
	}
	return "#" + id.String()
}

func serviceGroupsContent(ctx context.Context, c *decort.Client, s decort.Service) (display.Content, error) {
	var image, vins, extnet func(decort.ID) display.Value
	var naming sync.WaitGroup
	ofAccount := decort.Query{AccountID: s.AccountID}
	naming.Go(func() { image = linker(ctx, c, kinds.Image, (*decort.Client).Images, decort.Query{}) })
	naming.Go(func() { vins = linker(ctx, c, kinds.Vins, (*decort.Client).VinsList, ofAccount) })
	naming.Go(func() { extnet = linker(ctx, c, kinds.Extnet, (*decort.Client).Extnets, ofAccount) })
	all, err := c.ServiceGroups(ctx, s)
	naming.Wait()

	table := display.NewTable("It has no group yet. Add one to give it VMs.", "Name", "State", "Role", "VMs", "Image",
		"Networks", "Starts after")
	for _, g := range all {
		badge := state.PowerBadge(g.Status, g.TechStatus)
		if !g.Consistent {
			badge = display.Join(badge, display.Badge(display.Caution, "VMs differ from its settings"))
		}
		table.Add(display.Text(g.Name), badge, display.Text(g.Role),
			display.Say("%s × (%s vCPU, %s, %s disk)", len(g.VMs), g.CPU, display.MB(g.RAM).Message(),
				display.GB(g.DiskGB).Message()),
			image(g.ImageID), display.Join(slices.Concat(display.Each(g.VinsIDs, vins).Parts,
				display.Each(g.ExtnetIDs, extnet).Parts)...),
			display.Each(g.ParentIDs, func(id decort.ID) display.Value { return display.Text(nameAmong(all, id)) })).
			Offer(url.Values{serviceGroupParam: {g.Key()}}, serviceGroupOffers(s.VMsOf(g.ID))...)
	}
	return display.Content{Table: table}, err
}

func serviceGroupOffers(vms decort.ServiceVMs) []string {
	slugs := []string{scaleServiceGroup.Slug, editServiceGroup.Slug, setServiceGroupNetworks.Slug,
		setServiceGroupParents.Slug}
	if !vms.All(decort.Started) {
		slugs = append(slugs, startServiceGroup.Slug)
	}
	if !vms.All(decort.Stopped) {
		slugs = append(slugs, stopServiceGroup.Slug)
	}
	return append(slugs, removeServiceGroup.Slug)
}

func serviceVMsContent(ctx context.Context, c *decort.Client, s decort.Service) (display.Content, error) {
	all, err := c.ServiceGroups(ctx, s)
	addresses := map[decort.ID][]string{}
	for _, g := range all {
		for _, vm := range g.VMs {
			addresses[vm.ID] = vm.IPs
		}
	}
	table := display.NewTable("It has no group yet. Add one to give it VMs.", "Name", "State", "Group", "Addresses")
	for _, vm := range s.VMs {
		table.Add(display.Link(kinds.VM, vm.ID, vm.Name), state.PowerBadge(vm.Status, vm.TechStatus),
			display.Text(vm.GroupName), display.Each(addresses[vm.ID], display.Mono)).
			Offer(url.Values{"vm": {vm.Key()}}, removeServiceVM.Slug)
	}
	return display.Content{Table: table}, err
}
