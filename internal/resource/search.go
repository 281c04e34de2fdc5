package resource

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"decort-console/internal/decort"
)

// SearchHits is how many of a kind a search gives.
const SearchHits = 8

// Hits is what a search found in one kind.
type Hits struct {
	Kind AnyKind
	Listing
	// Exact is set if the first has just that name, ID, address or MAC address.
	Exact bool
	// Ambiguous is set if the second has too.
	Ambiguous bool
	Err       error
}

// A Scan gives the first hits of a kind that ScansFor the text.
type Scan func(AnyKind) (Listing, error)

// Search asks every kind of the client's mode, side by side, for what a person typed.
// Each answer is sent as it comes, so a slow kind holds up no other.
func (r Registry) Search(
	ctx context.Context, c *decort.Client, text string, scan Scan,
) (answers <-chan Hits, asked Registry) {
	sought := parseSearch(text)
	kinds := slices.DeleteFunc(r.In(c.Mode()), func(k AnyKind) bool { return sought.address != "" && !k.About().ByIP })
	found := make(chan Hits, len(kinds))
	for _, kind := range kinds {
		go func() {
			hits := Hits{Kind: kind}
			hits.Err = guarded(ctx, func() error { hits = searchKind(ctx, c, kind, text, scan); return hits.Err })
			if errors.Is(hits.Err, decort.ErrForbidden) || errors.Is(hits.Err, decort.ErrNoRoute) {
				hits.Err = nil // there is nothing of that kind for this user
			}
			found <- hits
		}()
	}
	return found, kinds
}

func searchKind(ctx context.Context, c *decort.Client, kind AnyKind, text string, scan Scan) Hits {
	sought := parseSearch(text)
	if kind.ScansFor(text) {
		listing, err := scan(kind)
		return Hits{Kind: kind, Listing: listing, Exact: sought.mac != "" && listing.Total == 1, Err: err}
	}
	listing, err := kind.List(ctx, c, decort.Query{Page: 1, Size: SearchHits}, text)
	isExact := func(item Item) bool {
		return sought.isKeyOf(item.Record) || strings.EqualFold(item.Record.Identity().Name, sought.name) ||
			item.Row.Shows(func(shown string) bool { return shown == cmp.Or(sought.address, sought.name) })
	}
	// A controller may find 10.0.0.1 in 10.0.0.10 to 10.0.0.199 too, and put those first.
	if err == nil && listing.Total > len(listing.Items) && sought.address != "" &&
		!slices.ContainsFunc(listing.Items, isExact) {
		listing, err = kind.List(ctx, c, decort.Query{Page: 1, Size: wholePageSize}, text)
	}
	var exact, others []Item
	for _, item := range listing.Items {
		if isExact(item) {
			exact = append(exact, item)
		} else if sought.address != "" || sought.isInNameOf(item.Record) {
			others = append(others, item)
		}
	}
	all := append(exact, others...)
	listing.Items = all[:min(len(all), SearchHits)]
	return Hits{Kind: kind, Listing: listing, Exact: len(exact) > 0, Ambiguous: len(exact) > 1, Err: err}
}

// ScansFor implements AnyKind.
func (k *Kind[T]) ScansFor(text string) bool {
	sought := parseSearch(text)
	return k.ByIP && sought.isRange() || k.MACs != nil && sought.mac != "" || k.Tags != nil && sought.tagKey != ""
}

// finds checks on a record's own fields that a text finds it, as the controller ignores a filter that it does not know.
func (k *Kind[T]) finds(sought searchText, record T, columns []Column[T]) bool {
	switch {
	case sought.isInNameOf(record) || sought.isKeyOf(record):
		return true
	case k.ByIP && (sought.address != "" || sought.isRange()):
		return k.item(record, columns).Row.Shows(sought.findsAddress)
	case k.MACs != nil && sought.mac != "":
		return sought.findsMAC(k.MACs(record))
	case k.Tags != nil && sought.tagKey != "":
		return sought.findsTag(k.Tags(record))
	}
	return false
}
