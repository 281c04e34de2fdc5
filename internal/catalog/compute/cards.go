package compute

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	maxImageCards = 10
	maxSizeCards  = 12
)

// usualSizes are for a platform that lists none.
var usualSizes = []decort.Size{{CPU: 1, RAM: 1024}, {CPU: 2, RAM: 2048}, {CPU: 4, RAM: 8192}, {CPU: 8, RAM: 16384}}

// offerSizes gives cards for the fields "cpu" and "ram".
func offerSizes(f *resource.Form) {
	f.OfferCards("sizes", "Usual sizes", func(c *decort.Client, ctx context.Context) form.CardSet {
		var cards []form.Card
		listed, _ := c.Sizes(ctx)
		for _, size := range sizesToOffer(listed) {
			cards = append(cards, form.Card{Title: i18n.M("%s vCPU · %s", size.CPU, i18n.MB(size.RAM)),
				Detail: i18n.Raw(size.Name),
				Fill:   url.Values{"cpu": {strconv.Itoa(size.CPU)}, "ram": {form.FormatMB(size.RAM)}}})
		}
		return form.CardSet{Cards: cards}
	})
}

// sizesToOffer has each pair of numbers once, the smallest first. A platform's sizes may differ in their disks alone.
func sizesToOffer(listed []decort.Size) []decort.Size {
	sizes := slices.DeleteFunc(listed, func(s decort.Size) bool { return s.CPU < 1 || s.RAM < 1 })
	if len(sizes) == 0 {
		return usualSizes
	}
	compare := func(a, b decort.Size) int { return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.RAM, b.RAM)) }
	slices.SortStableFunc(sizes, compare)
	sizes = slices.CompactFunc(sizes, func(a, b decort.Size) bool { return compare(a, b) == 0 })
	return sizes[:min(len(sizes), maxSizeCards)]
}

// offerImages gives cards for what a VM of the account can boot from.
func offerImages(f *resource.Form, account decort.ID) {
	f.OfferCards("images", "Boot from", func(c *decort.Client, ctx context.Context) form.CardSet {
		var cards []form.Card
		var missing i18n.Message
		images, err := resource.FirstOptions(c, ctx, kinds.ImageSource, kinds.BootImagesFor(account))
		if err != nil {
			failure, _ := plan.Explain(err)
			missing = i18n.Sentences(i18n.M("The images could not be read."), failure.Message)
		}
		images = images[:min(len(images), maxImageCards)]
		i18n.SortByText(images, func(image decort.Image) string { return image.Name })
		for _, image := range images {
			cards = append(cards, form.Card{Title: i18n.Raw(image.Name), Detail: kinds.ImageSource.Describe(image),
				Fill: url.Values{"image": {image.Key()}, "blank": {"false"}, "diskless": {"false"}}})
		}
		cards = append(cards, form.Card{Title: i18n.M("An empty disk"), Detail: i18n.M("To install from a CD"),
			Fill: url.Values{"blank": {"true"}, "diskless": {"false"}}})
		if c.Version() >= decort.V42 {
			cards = append(cards, form.Card{Title: i18n.M("No boot disk"), Fill: url.Values{"diskless": {"true"}}})
		}
		return form.CardSet{Cards: cards, Missing: missing}
	})
}
