package resource

import (
	"net/url"
	"slices"

	"decort-console/internal/decort"
)

// Every kind with a recycle bin gives its actions these slugs.
const (
	restoreSlug = "restore"
	deleteSlug  = "delete"
)

// InBin is the query for a kind's recycle bin.
var InBin = decort.Query{Deleted: true}

// HasBin implements Handle.
func (k *Kind[T]) HasBin(mode decort.Mode) bool {
	return operationIn(k.Actions, mode, restoreSlug) != nil && len(k.setFilters(InBin)) > 0
}

// Salvage implements Handle.
func (k *Kind[T]) Salvage(c *decort.Client, record decort.Record) []Offer {
	offers := complete([]Offer{{Slug: restoreSlug}, {Slug: deleteSlug, Fill: url.Values{"permanently": {"true"}}}}, offersOf(c, k.Actions, record.(T)))
	for i := range offers {
		if offers[i].On = (Ref{k.Slug, record.Key()}); offers[i].Slug == deleteSlug {
			offers[i].Title = "Destroy"
		}
	}
	return offers
}

// Context is the cells that place a row among other resources: its links to its owner, its node and the like.
func (r Row) Context() Value {
	return Join(slices.DeleteFunc(slices.Clone(r.Cells), func(v Value) bool { return v.Link.ID == "" || v.Link == r.Ref })...)
}

// State is the row's badge, if it has one.
func (r Row) State() Value {
	for _, cell := range r.Cells {
		if len(cell.Parts) > 0 {
			cell = cell.Parts[0]
		}
		if cell.Tone != "" {
			return cell
		}
	}
	return Value{}
}
