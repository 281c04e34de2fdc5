package storage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/export"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Disks is the kind for disks.
var Disks = &resource.Kind[decort.Disk]{
	Info: resource.Info{Slug: kinds.Disk, Title: "Disks", Section: kinds.StorageSection, Icon: "hard-drive",
		Filters: []resource.Filter{byDiskState(), kinds.ByAccount, bySEP}},
	Source:   kinds.DiskSource,
	State:    diskState,
	Place:    relation.PlaceOf[decort.Disk],
	Standing: kinds.DiskStanding,
	Columns: []resource.Column[decort.Disk]{
		{Key: "vms", Title: "Attached to", Value: diskHolders},
		{Key: "role", Title: "Role", Value: DiskRole},
		{Key: "size", Title: "Size", Numeric: true, Value: func(d decort.Disk) display.Value {
			return display.GB(d.SizeGB)
		}},
		{Key: "used", Title: "Used", Numeric: true, Value: func(d decort.Disk) display.Value {
			return display.GB(d.UsedGB)
		}},
		{Key: "pool", Title: "Pool", Value: func(d decort.Disk) display.Value { return display.Text(d.Pool) }},
		show.AccountColumn[decort.Disk](resource.AdminOnly),
		show.CreatedColumn[decort.Disk](),
	},
	Facts: func(ctx context.Context, c *decort.Client, d decort.Disk) []display.Fact {
		return show.WithOrigin(d,
			display.Is("Attached to", diskHolders(d)),
			display.Is("Size", display.GB(d.SizeGB)),
			display.Is("Role", DiskRole(d)),
			storedIn(ctx, c, d.SepID, d.Pool),
			kinds.NamedFact(ctx, c, "Image", kinds.Image, (*decort.Client).Image, d.ImageID),
			display.Is("Description", display.Text(d.Description)))
	},
	Tabs: []resource.Tab[decort.Disk]{{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Disk]{
		diskSpacePanel, show.TablePanel("I/O limits", limitsTable, "limit"), diskSnapshotsPanel}}},
	SecretAccesses: []resource.SecretAccess[decort.Disk]{export.Disk},
	Creates:        []resource.Operation[resource.New]{createDisk},
	Actions: []resource.Operation[decort.Disk]{
		attachDisk, growDisk, detachDisk, renameDisk, limitDisk, shareDisk, unshareDisk, rollBackDisk,
		deleteDiskSnapshot, restoreDisk, deleteDisk},
	Bulk: actions.BinInBulk[decort.Disk](),
}

// byDiskState adds "unattached", which is a list of its own and not a status.
func byDiskState() resource.Filter {
	const unattached = "unattached"
	statuses := kinds.ByState("ASSIGNED", "DELETED")
	filter := statuses
	filter.Options = append([]form.Option{{Value: unattached, Label: i18n.M("Unattached")}}, statuses.Options...)
	filter.Set = func(q *decort.Query, value string) error {
		q.Unattached = strings.EqualFold(value, unattached)
		if q.Unattached || statuses.Set(q, value) == nil {
			return nil
		}
		return i18n.M("Choose one of: %s.", "unattached, assigned, deleted")
	}
	filter.Get = func(q decort.Query) string {
		if q.Unattached {
			return unattached
		}
		return statuses.Get(q)
	}
	return filter
}

func diskState(d decort.Disk) display.Value {
	switch {
	case !slices.Contains(decort.DiskInService, d.Status):
		return state.Badge(d.Status)
	case d.Status == decort.Assigned || len(d.VMs) > 0:
		return state.Badge(decort.Assigned)
	}
	return display.Badge(display.Idle, "Unattached")
}

// DiskRole says whether a disk is a boot, temporary or data disk.
func DiskRole(d decort.Disk) display.Value {
	switch {
	case d.IsBoot():
		return display.Say("Boot")
	case d.Type == decort.TemporaryDisk:
		return display.Say("Temporary")
	case d.Shareable:
		return display.Say("Shared data")
	}
	return display.Say("Data")
}

func holderIDs(d decort.Disk) []decort.ID { return slices.Sorted(maps.Keys(d.VMs)) }

func diskHolders(d decort.Disk) display.Value {
	return display.Each(holderIDs(d), func(id decort.ID) display.Value { return display.Link(kinds.VM, id, d.VMs[id]) })
}

var diskSpacePanel = resource.Panel[decort.Disk]{Title: "Space", Actions: []string{"grow"},
	Load: func(_ context.Context, _ *decort.Client, d decort.Disk) (display.Content, error) {
		used := display.Meter{Label: i18n.M("Used, with snapshots"), Used: d.UsedGB, Limit: float64(d.SizeGB),
			Show: display.GB[float64]}
		return display.Content{Meters: []display.Meter{used}}, nil
	}}
