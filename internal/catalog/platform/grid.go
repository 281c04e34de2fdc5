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
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Grids is the kind for grids, the platform's locations.
var Grids = &resource.Kind[decort.Grid]{
	Info:   resource.Info{Slug: kinds.Grid, Title: "Grids", Section: kinds.PlatformSection, Icon: "map-pin", Modes: resource.AdminOnly},
	Source: resource.Source[decort.Grid]{List: (*decort.Client).Grids, Get: resource.ByID((*decort.Client).Grid)},
	Columns: []resource.Column[decort.Grid]{
		{Key: "location", Title: "Location", Value: func(g decort.Grid) resource.Value { return resource.Text(g.Location) }},
		reservedColumn("cpu", quota.CPU), reservedColumn("ram", quota.RAM), reservedColumn("disk", quota.DiskMax), reservedColumn("ip", quota.PublicIPs),
	},
	Facts: func(ctx context.Context, c *decort.Client, g decort.Grid) []resource.Fact {
		return show.WithOrigin(g, resource.Is("Platform status", platformStatus(ctx, c)), resource.Is("Location", resource.Text(g.Location)))
	},
	Tabs: []resource.Tab[decort.Grid]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.Grid]{gridConsumptionPanel}},
		{Slug: "settings", Title: "Settings", Panels: []resource.Panel[decort.Grid]{gridSettingsPanel}},
		{Slug: "emails", Title: "E-mail list", Panels: []resource.Panel[decort.Grid]{emailsPanel}},
	},
	Actions: []resource.Operation[decort.Grid]{renameGrid, setGridRatios, changeGridSetting, checkGridVMs, restartGridServices, purgeGridLogs},
	Handouts: []resource.Handout[decort.Grid]{
		gridArchive("diagnosis", "Download diagnosis", (*decort.Client).Diagnosis),
		gridArchive("backup", "Download backup", (*decort.Client).Backup),
	},
}

func reservedColumn(key string, m quota.Measure) resource.Column[decort.Grid] {
	return resource.Column[decort.Grid]{Key: key, Title: m.Label, Numeric: true, Value: func(g decort.Grid) resource.Value {
		if g.Resources == nil {
			return resource.Value{}
		}
		return m.Show(m.Of(g.Resources.Reserved))
	}}
}

func platformStatus(ctx context.Context, c *decort.Client) resource.Value {
	switch healthy, err := c.PlatformHealthy(ctx); {
	case err != nil:
		return resource.Badge(resource.Idle, "Unknown")
	case healthy:
		return resource.Badge(resource.Good, "Healthy")
	}
	return resource.Badge(resource.Bad, "Reports a fault")
}

// gridArchive is a download that is streamed, and audited as the secret that it is (GRD-2).
func gridArchive(slug string, title i18n.Key, open func(*decort.Client, context.Context, decort.Grid) (*decort.Archive, error)) resource.Handout[decort.Grid] {
	return resource.Handout[decort.Grid]{Slug: slug, Title: title, Form: resource.Download,
		Fetch: func(ctx context.Context, c *decort.Client, g decort.Grid) (resource.Delivery, error) {
			archive, err := open(c, ctx, g)
			if err != nil {
				return resource.Delivery{}, err
			}
			name := fmt.Sprintf("%s-%s-%s.tar.gz", slug, g.Name, time.Now().UTC().Format("20060102-150405"))
			return resource.Delivery{FileName: name, MediaType: "application/gzip", Size: archive.Size, Body: archive}, nil
		}}
}

var gridConsumptionPanel = resource.Panel[decort.Grid]{Title: "Consumption",
	Load: func(ctx context.Context, c *decort.Client, g decort.Grid) (resource.Content, error) {
		use, err := c.GridConsumption(ctx, g.ID)
		table := amountsTable("Resource", "In use", "Allocated")
		for _, m := range quota.Measures {
			table.Add(resource.Say(m.Label), m.Show(m.Of(use.Consumed)), m.Show(m.Of(use.Held())))
		}
		if pools := use.ByPool(); len(pools) > 0 {
			table.Add(resource.Say("Storage pools"), resource.Value{}, resource.Value{})
			for _, pool := range pools {
				table.Add(resource.Mono(pool.Name), resource.GB(pool.DiskUsed), resource.GB(pool.DiskMax)).Depth = 1
			}
		}
		return resource.Content{Table: table}, err
	}}

// amountsTable has a column of labels, then columns of numbers.
func amountsTable(titles ...i18n.Key) *resource.Table {
	table := resource.NewTable("", titles...)
	for i := range table.Headings {
		table.Headings[i].Numeric = i > 0
	}
	return table
}

var emailsPanel = resource.Panel[decort.Grid]{Title: "E-mail addresses of the platform's users",
	Load: func(ctx context.Context, c *decort.Client, _ decort.Grid) (resource.Content, error) {
		emails, err := c.Emails(ctx, decort.Query{})
		return resource.Content{Note: i18n.M("The list is the same for every grid. Addresses: %s.", len(emails.Items)), Text: strings.Join(emails.Items, ", ")}, err
	}}
