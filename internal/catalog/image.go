package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var imageSource = resource.Source[decort.Image]{
	List: (*decort.Client).Images, Get: resource.ByID((*decort.Client).Image),
	Describe: func(i decort.Image) i18n.Message { return i18n.GB(i.SizeGB) },
}

var images = &resource.Kind[decort.Image]{
	Info:   resource.Info{Slug: imageKind, Title: "Images", Section: storageSection, Icon: "disc-3"},
	Source: imageSource,
	State:  statusBadge[decort.Image],
	Columns: []resource.Column[decort.Image]{
		{Key: "type", Title: "Type", Value: func(i decort.Image) resource.Value { return resource.Text(i.Type) }},
		{Key: "size", Title: "Size", Numeric: true, Value: func(i decort.Image) resource.Value { return resource.GB(i.SizeGB) }},
	},
	Facts: func(_ context.Context, _ *decort.Client, i decort.Image) []resource.Fact {
		return withOrigin(i, resource.Is("Type", resource.Text(i.Type)), resource.Is("Size", resource.GB(i.SizeGB)),
			resource.Is("Resize while running", resource.Flag(i.HotResize)), resource.Is("Description", resource.Text(i.Description)))
	},
}

// bootImages are those that a VM can be made from (IMG-2).
var bootImages = resource.Scope[decort.Image]{Keep: func(i decort.Image) bool { return i.Status == decort.Created && i.Bootable && !i.IsCD() }}
