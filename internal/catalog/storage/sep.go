package storage

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// PoolsAtOnce bounds the reads of one panel, as the platform gives pools only one by one.
const PoolsAtOnce = 8

var bySEP = func() resource.Filter {
	filter := resource.FilterBy("sep", "Storage endpoint", kinds.SEP, func(q *decort.Query) *decort.ID {
		return &q.SEPID
	})
	filter.Modes = resource.AdminOnly
	return filter.Checked(func(item resource.Item, q decort.Query) bool {
		switch record := item.Record.(type) {
		case decort.Disk:
			return record.SepID == q.SEPID
		case decort.Image:
			return record.SEPID == q.SEPID
		}
		return false
	})
}()

// SEPs is the kind for storage endpoints.
var SEPs = &resource.Kind[decort.SEP]{
	Info: resource.Info{Slug: kinds.SEP, Title: "Storage endpoints", Section: kinds.StorageSection, Icon: "database",
		Modes:   resource.AdminOnly,
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED"), kinds.ByGrid}},
	Source: resource.Source[decort.SEP]{List: (*decort.Client).SEPs, Get: resource.ByID((*decort.Client).SEP)},
	State:  state.StatusBadge[decort.SEP],
	Columns: []resource.Column[decort.SEP]{
		{Key: "type", Title: "Type", Value: sepType},
		{Key: "access", Title: "Available to", Value: sepAudience},
		{Key: "consumers", Title: "Consumer nodes", Numeric: true, Value: func(s decort.SEP) display.Value {
			return display.Count(len(s.Consumers))
		}},
		{Key: "providers", Title: "Provider nodes", Numeric: true, Value: func(s decort.SEP) display.Value {
			return display.Count(len(s.Providers))
		}},
		{Key: "description", Title: "Description", Value: func(s decort.SEP) display.Value {
			return display.Text(s.Description)
		}},
	},
	Facts: func(ctx context.Context, c *decort.Client, s decort.SEP) []display.Fact {
		return show.WithOrigin(s, display.Is("Type", sepType(s)),
			kinds.NamedFact(ctx, c, "Grid", kinds.Grid, (*decort.Client).Grid, s.GID),
			display.Is("Available to", sepAudience(s)), display.Is("Description", display.Text(s.Description)))
	},
	Tabs: []resource.Tab[decort.SEP]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.SEP]{
			{Title: "Consumption", Actions: []string{"update-capacity"}, Load: sepConsumption},
			{Title: "Pools", Load: sepPools}}},
		{Slug: "contents", Title: "Disks and images",
			Panels: []resource.Panel[decort.SEP]{show.RelatedPanel("Disks", kinds.Disk, onSEP),
				show.RelatedPanel("Images", kinds.Image, onSEP)}},
		{Slug: "nodes", Title: "Nodes", Panels: sepNodePanels},
		{Slug: "access", Title: "Access", Panels: sepAccessPanels},
		{Slug: "config", Title: "Configuration", Panels: []resource.Panel[decort.SEP]{sepConfigPanel}},
	},
	Creates: []resource.Operation[resource.New]{createSEP},
	Actions: []resource.Operation[decort.SEP]{
		actions.Enable[decort.SEP](decort.SEPStatus, decort.EnableSEP),
		disableSEP, updateSEPCapacity,
		setSEPConsumers, addSEPProviders, grantSEP, revokeSEP, openSEP, grantPool, revokePool, editSEPConfig,
		setSEPConfigField, decommissionSEP, deleteSEP},
	SecretAccesses: []resource.SecretAccess[decort.SEP]{downloadSEPConfig},
}

func onSEP(s decort.SEP) decort.Query { return decort.Query{SEPID: s.ID} }

func sepType(s decort.SEP) display.Value { return display.Text(strings.ToUpper(s.Type)) }

func sepAudience(s decort.SEP) display.Value {
	if s.OpenToAll() {
		return display.Say("Everyone")
	}
	return display.Say("%s {account|accounts}", len(s.SharedWith))
}

// storedIn shows the pool of a disk or an image and, to an admin, its SEP.
func storedIn(ctx context.Context, c *decort.Client, sep decort.ID, pool string) display.Fact {
	if c.Mode() != decort.Admin || sep <= 0 {
		return display.Is("Pool", display.Text(pool))
	}
	return display.Later("Pool", func() display.Value {
		return display.Join(kinds.NamedLink(ctx, c, kinds.SEP, (*decort.Client).SEP, sep), display.Text(pool))
	})
}

func storageMeter(label i18n.Message, usedGB, limitGB float64) display.Meter {
	if limitGB <= 0 {
		limitGB = -1
	}
	return display.Meter{Label: label, Used: usedGB, Limit: limitGB, Show: display.GB[float64]}
}

func sepConsumption(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
	use, err := c.SEPConsumption(ctx, s.ID)
	total := use.Total
	return display.Content{Meters: []display.Meter{
		storageMeter(i18n.M("Capacity"), total.UsedGB, total.CapacityGB),
		storageMeter(i18n.M("Usage limit"), total.UsedGB, total.LimitGB)}}, err
}

func sepPools(ctx context.Context, c *decort.Client, s decort.SEP) (content display.Content, err error) {
	use, err := c.SEPConsumption(ctx, s.ID)
	if err != nil {
		return content, err
	}
	names, err := c.PoolNames(ctx, s.ID)
	content.Table = display.NewTable("It has no pool. Pools are set in its configuration.", "Pool")
	for _, title := range []i18n.Key{"Disks", "Size of disks", "Snapshots", "Size of snapshots"} {
		content.Table.Headings = append(content.Table.Headings, display.Heading{Title: title, Numeric: true})
	}
	for _, name := range names {
		pool := use.Pools[name]
		content.Meters = append(content.Meters, storageMeter(i18n.Raw(name), pool.UsedGB, pool.LimitGB))
		content.Table.Add(display.Text(name), display.Count(pool.Disks), display.GB(pool.DiskGB),
			display.Count(pool.Snapshots), display.GB(pool.SnapshotGB))
	}
	return content, err
}

// ReadPools reads each pool of a SEP, with who may use it.
func ReadPools(ctx context.Context, c *decort.Client, sep decort.ID) ([]decort.Pool, error) {
	names, err := c.PoolNames(ctx, sep)
	if err != nil {
		return nil, err
	}
	pools := make([]decort.Pool, len(names))
	var reads errgroup.Group
	reads.SetLimit(PoolsAtOnce)
	for i, name := range names {
		reads.Go(func() (err error) {
			pools[i], err = c.Pool(ctx, decort.PoolRef{SEPID: sep, Name: name})
			return err
		})
	}
	return pools, reads.Wait()
}
