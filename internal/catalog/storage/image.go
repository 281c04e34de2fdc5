package storage

import (
	"context"
	"strings"
	"sync"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/survey"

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

// Images is the kind for boot and CD images.
var Images = &resource.Kind[decort.Image]{
	Info: resource.Info{Slug: kinds.Image, Title: "Images", Section: kinds.StorageSection, Icon: "disc-3",
		Filters: []resource.Filter{kinds.ByState("CREATED", "CREATING", "DISABLED", "DELETED"), bySEP}},
	Source: resource.Source[decort.Image]{List: (*decort.Client).ImagesMarkingForeign, Get: kinds.ImageSource.Get,
		Describe: kinds.ImageSource.Describe},
	State: state.StatusBadge[decort.Image],
	Place: relation.PlaceOf[decort.Image],
	Standing: func(ctx context.Context, c *decort.Client, i decort.Image) resource.Standing {
		return kinds.StandingIn(ctx, c, decort.Owner{AccountID: i.AccountID}, nil)
	},
	Columns: []resource.Column[decort.Image]{
		{Key: "type", Title: "Type", Value: imageType},
		{Key: "size", Title: "Size", Numeric: true, Value: func(i decort.Image) display.Value {
			return display.GB(i.SizeGB)
		}},
		{Key: "drivers", Title: "Drivers", Value: imageDrivers},
		{Key: "visibility", Title: "Available to", Value: imageVisibility},
	},
	Facts: imageFacts,
	Tabs: []resource.Tab[decort.Image]{{Slug: "use", Title: "Where it is used",
		Panels: []resource.Panel[decort.Image]{{Title: "Where it is used", Load: imageUse}}}, imageReachTab},
	Creates: []resource.Operation[resource.New]{createImage, createCDImage, createVirtualImage,
		imageFromBlankVM, imageFromDisk},
	Actions: []resource.Operation[decort.Image]{
		enableImage, linkImage, renameImage, editImage, shareImage, unshareImage, setImageStacks, setImageComputeCI,
		disableImage, deleteImage},
	Bulk: actions.BinInBulk[decort.Image](),
}

func imageType(i decort.Image) display.Value {
	if i.IsVirtual() {
		return display.Say("Virtual image")
	}
	if known, ok := kinds.ImageTypes[strings.ToLower(i.Type)]; ok {
		return known
	}
	return display.Text(i.Type)
}

func imageDrivers(i decort.Image) display.Value {
	if i.IsCD() {
		return display.Value{}
	}
	return show.DriverNames(i.Drivers)
}

const sharedWithYou i18n.Key = "Shared with you"

// imageVisibility has no name in it, as that would take a call for each row.
func imageVisibility(i decort.Image) display.Value {
	owner := display.Ref{Kind: kinds.Account, ID: i.AccountID.String()}
	switch {
	case i.AccountID == 0:
		return display.Say("Everyone")
	case i.Foreign:
		return display.Say(sharedWithYou)
	case len(i.SharedWith) > 0:
		return display.Value{Text: i18n.M("%s {account|accounts}", 1+len(i.SharedWith)), Link: owner}
	}
	return display.Value{Text: i18n.M("One account"), Link: owner}
}

// imageAccounts names those that may use an image. One that the caller cannot read is never shown by its ID.
func imageAccounts(ctx context.Context, c *decort.Client, i decort.Image) display.Value {
	if i.AccountID == 0 {
		return display.Say("Everyone")
	}
	var known roll
	var listing sync.WaitGroup
	listing.Go(func() { known = rollFor(ctx, c, (*decort.Client).AccountsAndBin, i.SharedWith) })
	owner, err := c.Account(ctx, i.AccountID)
	listing.Wait()
	foreign := c.Mode() != decort.Admin && survey.Hidden(err) && len(i.SharedWith) > 0
	parts := []display.Value{display.Link(kinds.Account, owner.ID, owner.Name)}
	if foreign {
		parts[0] = display.Say(sharedWithYou)
	} else if err != nil {
		parts[0] = display.Say("An account that could not be read")
	}
	unknown := except(i.SharedWith, known.ids())
	for _, account := range known.only(except(i.SharedWith, unknown)) {
		parts = append(parts, display.Link(kinds.Account, account.ID, account.Name))
	}
	if len(unknown) > 0 && !foreign { // who else has it is its owner's business
		parts = append(parts, display.Say("%s other {account|accounts}", len(unknown)))
	}
	return display.Join(parts...)
}

func imageFacts(ctx context.Context, c *decort.Client, i decort.Image) []display.Fact {
	facts := []display.Fact{
		display.Is("Type", imageType(i)),
		kinds.NamedFact(ctx, c, "Points at", kinds.Image, (*decort.Client).Image, i.TargetID),
		display.Is("Size", display.GB(i.SizeGB)),
		display.Later("Available to", func() display.Value { return imageAccounts(ctx, c, i) }),
		display.Is("Architecture", display.Text(i.Architecture)),
	}
	if !i.IsCD() {
		facts = append(facts, display.Is("Firmware", display.Text(strings.ToUpper(i.BootType))),
			display.Is("Drivers", imageDrivers(i)),
			display.Is("Resize while running", display.Flag(i.HotResize)),
			display.Is("User name", display.Mono(i.Username)))
	}
	if c.Mode() == decort.Admin {
		facts = append(facts, display.Is("Bootable", display.Flag(i.Bootable)),
			display.Is("Compute CI", show.UnlistedID(i.ComputeCI)))
	}
	return show.WithOrigin(i, append(facts, storedIn(ctx, c, i.SEPID, i.Pool),
		display.Is("Description", display.Text(i.Description)))...)
}

func imageUse(ctx context.Context, c *decort.Client, i decort.Image) (content display.Content, err error) {
	switch {
	case i.IsVirtual():
		return display.Content{Note: i18n.M(
			"A new VM is made from the image that this one points at, and is listed on that image's page.")}, nil
	case i.IsCD() && c.Version() < decort.V42:
		return display.Content{Note: i18n.M("This platform does not tell which VMs have a CD in their drive.")}, nil
	}
	var users []decort.VM
	var links []decort.Image
	var reads errgroup.Group
	reads.Go(func() (err error) { users, err = c.ImageVMs(ctx, i); return })
	reads.Go(func() (err error) { links, err = c.ImageLinks(ctx, i.ID); return })
	err = reads.Wait()
	content = show.VMsContent("No VM that you can see uses it.", users)
	content.Facts = []display.Fact{display.Is("Virtual images that point at it",
		display.Each(links, func(link decort.Image) display.Value {
			return display.Link(kinds.Image, link.ID, link.Name)
		}))}
	return content, err
}
