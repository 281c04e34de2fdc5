package platform

import (
	"context"
	"fmt"
	"strings"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Grids is the kind for grids, the platform's locations.
var Grids = &resource.Kind[decort.Grid]{
	Info: resource.Info{Slug: kinds.Grid, Title: "Grids", Section: kinds.PlatformSection, Icon: "map-pin",
		Modes: resource.AdminOnly},
	Source: resource.Source[decort.Grid]{List: (*decort.Client).Grids, Get: resource.ByID((*decort.Client).Grid)},
	Columns: []resource.Column[decort.Grid]{
		{Key: "location", Title: "Location", Value: func(g decort.Grid) display.Value {
			return display.Text(g.Location)
		}},
		reservedColumn("cpu", quota.CPU), reservedColumn("ram", quota.RAM), reservedColumn("disk", quota.DiskMax),
		reservedColumn("ip", quota.PublicIPs),
	},
	Facts: func(ctx context.Context, c *decort.Client, g decort.Grid) []display.Fact {
		return show.WithOrigin(g,
			display.Later("Platform status", func() display.Value { return platformStatus(ctx, c) }),
			display.Is("Location", display.Text(g.Location)))
	},
	Tabs: []resource.Tab[decort.Grid]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Grid]{gridConsumptionPanel}},
		{Slug: "settings", Title: "Settings", Panels: []resource.Panel[decort.Grid]{gridSettingsPanel}},
		{Slug: "emails", Title: "E-mail list", Panels: []resource.Panel[decort.Grid]{emailsPanel}},
	},
	Actions: []resource.Operation[decort.Grid]{renameGrid, setGridRatios, changeGridSetting, checkGridVMs,
		restartGridServices, purgeGridLogs},
	SecretAccesses: []resource.SecretAccess[decort.Grid]{
		gridArchive("diagnosis", "Download diagnosis", (*decort.Client).Diagnosis),
		gridArchive("backup", "Download backup", (*decort.Client).Backup),
	},
}

func reservedColumn(key string, m quota.Measure) resource.Column[decort.Grid] {
	return resource.Column[decort.Grid]{Key: key, Title: m.Label, Numeric: true,
		Value: func(g decort.Grid) display.Value {
			if g.Resources == nil {
				return display.Value{}
			}
			return m.Show(m.Of(g.Resources.Reserved))
		}}
}

func platformStatus(ctx context.Context, c *decort.Client) display.Value {
	switch healthy, err := c.PlatformHealthy(ctx); {
	case err != nil:
		return display.Badge(display.Idle, "Unknown")
	case healthy:
		return display.Badge(display.Good, "Healthy")
	}
	return display.Badge(display.Bad, "Reports a fault")
}

// gridArchive is a download that is streamed, and audited as the secret that it is.
func gridArchive(
	slug string, title i18n.Key, open func(*decort.Client, context.Context, decort.Grid) (*decort.Archive, error),
) resource.SecretAccess[decort.Grid] {
	return resource.SecretAccess[decort.Grid]{Slug: slug, Title: title, Form: display.Download,
		Fetch: func(ctx context.Context, c *decort.Client, g decort.Grid) (resource.Secret, error) {
			archive, err := open(c, ctx, g)
			if err != nil {
				return resource.Secret{}, err
			}
			name := fmt.Sprintf("%s-%s-%s.tar.gz", slug, g.Name, time.Now().UTC().Format("20060102-150405"))
			return resource.Secret{FileName: name, MediaType: "application/gzip", Size: archive.Size,
				Body: archive}, nil
		}}
}

var gridConsumptionPanel = resource.Panel[decort.Grid]{Title: "Consumption",
	Load: func(ctx context.Context, c *decort.Client, g decort.Grid) (display.Content, error) {
		use, err := c.GridConsumption(ctx, g.ID)
		table := amountsTable("Resource", "In use", "Allocated")
		for _, m := range quota.Measures {
			table.Add(display.Say(m.Label), m.Show(m.Of(use.Consumed)), m.Show(m.Of(use.Held())))
		}
		if pools := use.ByPool(); len(pools) > 0 {
			table.Add(display.Say("Storage pools"), display.Value{}, display.Value{})
			known := c.KnownSEPs(ctx)
			for _, pool := range pools {
				table.Add(kinds.PoolLink(pool.Name, known), display.GB(pool.DiskUsed), display.GB(pool.DiskMax)).
					Depth = 1
			}
		}
		return display.Content{Table: table}, err
	}}

// amountsTable has a column of labels, then columns of numbers.
func amountsTable(titles ...i18n.Key) *display.Table {
	table := display.NewTable("", titles...)
	for i := range table.Headings {
		table.Headings[i].Numeric = i > 0
	}
	return table
}

var emailsPanel = resource.Panel[decort.Grid]{Title: "E-mail addresses of the platform's users",
	Load: func(ctx context.Context, c *decort.Client, _ decort.Grid) (display.Content, error) {
		emails, err := c.Emails(ctx, decort.Query{})
		return display.Content{Note: i18n.M("The list is the same for every grid. It has %s {address|addresses}.",
			len(emails.Items)), Text: strings.Join(emails.Items, ", ")}, err
	}}
