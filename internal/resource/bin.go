package resource

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// Every kind with a recycle bin gives its actions these slugs. Deleting what is in the bin destroys it.
const (
	restoreSlug = "restore"
	DeleteSlug  = "delete"
)

// InBin is the query for a kind's recycle bin.
var InBin = decort.Query{Deleted: true}

// HasBin implements AnyKind.
func (k *Kind[T]) HasBin(mode decort.Mode) bool {
	return operationIn(k.Actions, mode, DeleteSlug) != nil && len(k.setFilters(InBin)) > 0
}

// BinOffers implements AnyKind.
func (k *Kind[T]) BinOffers(c *decort.Client, record decort.Record) []display.Offer {
	offers := display.CompleteOffers([]display.Offer{{Slug: restoreSlug}, {Slug: DeleteSlug}},
		offersOf(c, k.Actions, record.(T)))
	if operationIn(k.Actions, c.Mode(), restoreSlug) == nil {
		offers = slices.Insert(offers, 0,
			display.Offer{Slug: restoreSlug, Title: "Restore", Blocked: i18n.M("The platform cannot restore it.")})
	}
	if part, ok := record.(interface{ Managed() bool }); ok && part.Managed() {
		offers = Standing{Manager: display.Say("a cluster or a service")}.Bar(offers)
	}
	for i := range offers {
		offers[i].On = (display.Ref{Kind: k.Slug, ID: record.Key()})
		if offers[i].Slug == DeleteSlug {
			offers[i].Title = "Destroy"
		}
	}
	return offers
}

// PartsInBin implements AnyKind. If the kind's bin cannot be read, the parts stand for themselves.
func (k *Kind[T]) PartsInBin(ctx context.Context, c *decort.Client) func(decort.Record) bool {
	var wholes []T
	if k.TakesAlong != nil {
		wholes, _ = decort.All(ctx, c, k.Source.List, InBin, func(r T) bool {
			return r.Identity().Status == decort.Deleted
		})
	}
	return func(part decort.Record) bool {
		return slices.ContainsFunc(wholes, func(whole T) bool { return k.TakesAlong(whole, part) })
	}
}
