package tenancy

import (
	"context"
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// grantedPanel lists what names the account among those that may use it.
// Pools take a read each, so they are only in allowancePanel, which stands beside it.
var grantedPanel = resource.Panel[decort.Account]{Title: "Granted to it", Load: grantedTo}

func grantedTo(ctx context.Context, c *decort.Client, a decort.Account) (display.Content, error) {
	var (
		images    []decort.Image
		seps      []decort.SEP
		extnets   []decort.Extnet
		templates []decort.ClusterTemplate
	)
	admin := c.Mode() == decort.Admin
	granted := func(o decort.Object, to []decort.ID) bool {
		return survey.Live(o) && (!admin || slices.Contains(to, a.ID))
	}
	reads := survey.New(ctx, c)
	survey.Read(reads, "Images", &images, (*decort.Client).ImagesSharedWith, a.ID)
	survey.List(reads, "External networks", &extnets, (*decort.Client).Extnets, inAccount(a),
		func(e decort.Extnet) bool { return granted(e.Object, e.SharedWith) })
	survey.List(reads, "Cluster templates", &templates, (*decort.Client).ClusterTemplates, decort.Query{},
		func(t decort.ClusterTemplate) bool { return granted(t.Object, t.SharedWith) })
	note := i18n.M("The platform tells only its administrators who was granted a network or a cluster template. " +
		"These are all that are open to you.")
	if admin {
		note = i18n.M("It may also use what is open to every account. Its pools are under “What it may use”.")
		survey.List(reads, "Storage endpoints", &seps, (*decort.Client).SEPs, decort.Query{},
			func(s decort.SEP) bool { return granted(s.Object, s.SharedWith) })
	}
	unread, err := reads.Wait()

	table := display.NewTable("Nothing here yet.", "Name", "Type", "State")
	addGranted(table, kinds.Image, "Image", images)
	addGranted(table, kinds.SEP, "Storage endpoint", seps)
	addGranted(table, kinds.Extnet, "External network", extnets)
	addGranted(table, kinds.ClusterTemplate, "Cluster template", templates)
	if len(table.Rows) == 0 && len(unread) > 0 {
		table = nil // it would say that there is none
	}
	return display.Content{Note: unread.Note(note), Table: table}, err
}

func addGranted[T decort.Record](table *display.Table, kind string, what i18n.Key, records []T) {
	for _, record := range records {
		o := record.Identity()
		table.Add(display.Link(kind, o.ID, o.Name), display.Say(what), state.Badge(o.Status))
	}
}
