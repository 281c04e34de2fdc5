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
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Images is the kind for boot and CD images.
var Images = &resource.Kind[decort.Image]{
	Info: resource.Info{Slug: kinds.Image, Title: "Images", Section: kinds.StorageSection, Icon: "disc-3",
		Filters: []resource.Filter{kinds.ByState("CREATED", "CREATING", "DISABLED", "DELETED"), bySEP}},
	Source: kinds.ImageSource,
	State:  state.StatusBadge[decort.Image],
	Columns: []resource.Column[decort.Image]{
		{Key: "type", Title: "Type", Value: imageType},
		{Key: "size", Title: "Size", Numeric: true, Value: func(i decort.Image) resource.Value { return resource.GB(i.SizeGB) }},
		{Key: "drivers", Title: "Drivers", Value: imageDrivers},
		{Key: "visibility", Title: "Available to", Value: func(i decort.Image) resource.Value {
			if i.AccountID == 0 {
				return resource.Say("Everyone")
			}
			return resource.Value{Text: i18n.M("One account"), Link: resource.Ref{Kind: kinds.Account, ID: i.AccountID.String()}}
		}},
	},
	Facts:   imageFacts,
	Tabs:    []resource.Tab[decort.Image]{{Slug: "use", Title: "Where it is used", Panels: []resource.Panel[decort.Image]{{Title: "Where it is used", Load: imageUse}}}, imageReachTab},
	Creates: []resource.Operation[resource.New]{createImage, createCDImage, createVirtualImage, imageFromBlankVM, imageFromDisk},
	Actions: []resource.Operation[decort.Image]{
		enableImage, linkImage, renameImage, editImage, shareImage, unshareImage, setImageStacks, setImageComputeCI, disableImage, deleteImage},
	Bulk: actions.BinInBulk[decort.Image](),
}

var imageTypes = map[string]resource.Value{
	"linux": resource.Text("Linux"), "windows": resource.Text("Windows"), "other": resource.Say("Other OS"), "cdrom": resource.Say("CD image"),
}

func imageType(i decort.Image) resource.Value {
	if i.IsVirtual() {
		return resource.Say("Virtual image")
	}
	if known, ok := imageTypes[strings.ToLower(i.Type)]; ok {
		return known
	}
	return resource.Text(i.Type)
}

func imageDrivers(i decort.Image) resource.Value {
	if i.IsCD() {
		return resource.Value{}
	}
	return show.DriverNames(i.Drivers)
}

func imageFacts(ctx context.Context, c *decort.Client, i decort.Image) []resource.Fact {
	owner := make(chan resource.Value, 1)
	go func() { owner <- kinds.NamedLink(ctx, c, kinds.Account, (*decort.Client).Account, i.AccountID) }()
	target := kinds.NamedLink(ctx, c, kinds.Image, (*decort.Client).Image, i.TargetID)
	availableTo := <-owner
	if i.AccountID == 0 {
		availableTo = resource.Say("Everyone")
	}
	facts := []resource.Fact{
		resource.Is("Type", imageType(i)), resource.Is("Points at", target), resource.Is("Size", resource.GB(i.SizeGB)),
		resource.Is("Available to", availableTo), resource.Is("Architecture", resource.Text(i.Architecture)),
	}
	if !i.IsCD() {
		facts = append(facts, resource.Is("Firmware", resource.Text(strings.ToUpper(i.BootType))), resource.Is("Drivers", imageDrivers(i)),
			resource.Is("Resize while running", resource.Flag(i.HotResize)), resource.Is("User name", resource.Mono(i.Username)))
	}
	if c.Mode() == decort.Admin {
		facts = append(facts, resource.Is("Bootable", resource.Flag(i.Bootable)), resource.Is("Compute CI", show.UnlistedID(i.ComputeCI)))
	}
	return show.WithOrigin(i, append(facts, resource.Is("Pool", storedIn(ctx, c, i.SEPID, i.Pool)), resource.Is("Description", resource.Text(i.Description)))...)
}

func imageUse(ctx context.Context, c *decort.Client, i decort.Image) (content resource.Content, err error) {
	switch {
	case i.IsVirtual():
		return resource.Content{Note: i18n.M("A new VM is made from the image that this one points at, and is listed on that image's page.")}, nil
	case i.IsCD() && c.Version() < decort.V42:
		return resource.Content{Note: i18n.M("This platform does not tell which VMs have a CD in their drive.")}, nil
	}
	var users []decort.VM
	var links []decort.Image
	var reads errgroup.Group
	reads.Go(func() (err error) { users, err = c.ImageVMs(ctx, i); return })
	reads.Go(func() (err error) { links, err = c.ImageLinks(ctx, i.ID); return })
	err = reads.Wait()
	content = show.VMsContent("No VM that you can see uses it.", users)
	content.Facts = []resource.Fact{resource.Is("Virtual images that point at it",
		resource.Each(links, func(link decort.Image) resource.Value { return resource.Link(kinds.Image, link.ID, link.Name) }))}
	return content, err
}
