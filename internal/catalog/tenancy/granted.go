package tenancy

import (
	"context"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

var grantedPanel = resource.Panel[decort.Account]{Title: "Granted to it", Modes: resource.AdminOnly,
	Load: func(ctx context.Context, c *decort.Client, a decort.Account) (display.Content, error) {
		images, err := decort.All(ctx, c, (*decort.Client).Images, decort.Query{}, func(i decort.Image) bool {
			return slices.Contains(i.SharedWith, a.ID) && !i.Status.Gone()
		})
		table := display.NewTable("Nothing here yet.", "Name")
		for _, image := range images {
			table.Add(display.Link(kinds.Image, image.ID, image.Name))
		}
		return display.Content{Table: table}, err
	}}
