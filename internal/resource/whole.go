package resource

import (
	"context"
	"slices"
	"strings"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

const (
	// MaxWhole is the longest list that is sorted or exported.
	MaxWhole      = 100_000
	wholePageSize = 1000
	searchHits    = 8
)

// Whole pages through a list, for what the controller cannot do: sorting and export.
func Whole(ctx context.Context, kind Handle, c *decort.Client, q decort.Query, text string) ([]Item, error) {
	var all []Item
	seen := map[Ref]bool{} // rows shift between pages when something is created meanwhile
	q.Size = wholePageSize
	for q.Page = 1; ; q.Page++ {
		page, err := kind.List(ctx, c, q, text)
		if err != nil {
			return nil, err
		}
		if page.Total > MaxWhole {
			return nil, form.Invalid("q", "This list has %s rows. Sorting and export take at most %s, so narrow the filter.", page.Total, MaxWhole)
		}
		before := len(all)
		for _, item := range page.Items {
			if !seen[item.Row.Ref] {
				all, seen[item.Row.Ref] = append(all, item), true
			}
		}
		if len(all) == before || len(all) >= page.Total {
			return all, nil
		}
	}
}

// Sorter returns the comparison for a sort parameter such as "ram" or "-ram".
func Sorter(headings []Heading, sort string, lang i18n.Lang) (func(a, b Item) int, error) {
	key, descending := strings.CutPrefix(strings.ToLower(sort), "-")
	var keys []string
	for _, heading := range headings {
		keys = append(keys, heading.Key)
	}
	column := slices.Index(keys, key)
	if column < 0 {
		return nil, form.Invalid("sort", "Sort by one of: %s.", strings.Join(keys, ", "))
	}
	return func(a, b Item) int {
		if descending {
			a, b = b, a
		}
		return a.Row.Cells[column].Compare(b.Row.Cells[column], lang)
	}, nil
}

// Hits is what a search found in one kind.
type Hits struct {
	Kind Handle
	Listing
	Err error
}

// Search asks every kind of the client's mode, side by side, for a name, an ID or an address.
func (r Registry) Search(ctx context.Context, c *decort.Client, text string) []Hits {
	kinds := slices.DeleteFunc(r.In(c.Mode()), func(k Handle) bool { return addressLike.MatchString(text) && !k.About().ByIP })
	hits := make([]Hits, len(kinds))
	var asking sync.WaitGroup
	for i, kind := range kinds {
		asking.Go(func() {
			listing, err := kind.List(ctx, c, decort.Query{Page: 1, Size: searchHits}, text)
			hits[i] = Hits{Kind: kind, Listing: listing, Err: err}
		})
	}
	asking.Wait()
	return hits
}
