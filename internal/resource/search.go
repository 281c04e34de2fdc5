package resource

import (
	"context"
	"errors"
	"slices"
	"strings"

	"decort-console/internal/decort"
)

const searchHits = 8

// Hits is what a search found in one kind.
type Hits struct {
	Kind AnyKind
	Listing
	// Exact is set if the first has just that name, ID or address.
	Exact bool
	Err   error
}

// Search asks every kind of the client's mode, side by side, for a name, an ID or an address.
// Each answer is sent as it comes, so a slow kind holds up no other.
func (r Registry) Search(ctx context.Context, c *decort.Client, text string) (answers <-chan Hits, asked Registry) {
	kinds := slices.DeleteFunc(r.In(c.Mode()), func(k AnyKind) bool {
		return addressLike.MatchString(text) && !k.About().ByIP
	})
	found := make(chan Hits, len(kinds))
	for _, kind := range kinds {
		go func() {
			hits := Hits{Kind: kind}
			hits.Err = guarded(ctx, func() error { hits = searchKind(ctx, c, kind, text); return hits.Err })
			found <- hits
		}()
	}
	return found, kinds
}

func searchKind(ctx context.Context, c *decort.Client, kind AnyKind, text string) Hits {
	listing, err := kind.List(ctx, c, decort.Query{Page: 1, Size: searchHits}, text)
	if errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNoRoute) {
		err = nil // there is nothing of that kind for this user
	}
	isExact := func(item Item) bool {
		return item.Record.Key() == strings.TrimPrefix(text, "#") ||
			strings.EqualFold(item.Record.Identity().Name, text) ||
			item.Row.Shows(func(address string) bool { return address == text })
	}
	// The controller finds 10.0.0.1 in 10.0.0.10 to 10.0.0.199 too, and may put those first.
	if err == nil && listing.Total > len(listing.Items) && addressLike.MatchString(text) &&
		!slices.ContainsFunc(listing.Items, isExact) {
		listing, err = kind.List(ctx, c, decort.Query{Page: 1, Size: wholePageSize}, text)
	}
	var exact, others []Item
	for _, item := range listing.Items {
		if isExact(item) {
			exact = append(exact, item)
		} else if addressLike.MatchString(text) || item.matches(text) {
			others = append(others, item)
		}
	}
	all := append(exact, others...)
	listing.Items = all[:min(len(all), searchHits)]
	return Hits{Kind: kind, Listing: listing, Exact: len(exact) > 0, Err: err}
}

// matches checks on the item's own fields that a text finds it, as the
// controller ignores a filter that it does not know.
func (item Item) matches(text string) bool {
	return strings.Contains(strings.ToLower(item.Record.Identity().Name), strings.ToLower(text)) ||
		item.Record.Key() == strings.TrimPrefix(text, "#") ||
		addressLike.MatchString(text) &&
			item.Row.Shows(func(address string) bool { return strings.Contains(address, text) })
}
