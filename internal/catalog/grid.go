package catalog

import (
	"context"
	"fmt"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

var grids = &resource.Kind[decort.Grid]{
	Info:   resource.Info{Slug: gridKind, Title: "Grids", Section: platformSection, Icon: "map-pin", Modes: resource.AdminOnly},
	Source: resource.Source[decort.Grid]{List: (*decort.Client).Grids, Get: resource.ByID((*decort.Client).Grid)},
	Columns: []resource.Column[decort.Grid]{
		{Key: "location", Title: "Location", Value: func(g decort.Grid) resource.Value { return resource.Text(g.Location) }},
	},
	Facts: func(_ context.Context, _ *decort.Client, g decort.Grid) []resource.Fact {
		return withOrigin(g, resource.Is("Location", resource.Text(g.Location)))
	},
	Handouts: []resource.Handout[decort.Grid]{{
		Slug: "diagnosis", Title: "Download diagnosis", Form: resource.Download,
		Fetch: func(ctx context.Context, c *decort.Client, g decort.Grid) (resource.Delivery, error) {
			archive, err := c.Diagnosis(ctx, g)
			if err != nil {
				return resource.Delivery{}, err
			}
			name := fmt.Sprintf("diagnosis-%s-%s.tar.gz", g.Name, time.Now().UTC().Format("20060102-150405"))
			return resource.Delivery{FileName: name, MediaType: "application/gzip", Size: archive.Size, Body: archive}, nil
		},
	}},
}
