package resource

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

const (
	// MaxWhole is the longest list that is read whole.
	MaxWhole      = 100_000
	wholePageSize = 1000
	pagesAtOnce   = 4
)

// A Snapshot is a whole list as it was at one time, for what the controller cannot do: sorting, export
// and some filters. It holds only our own records, and makes rows of them as they are asked for.
type Snapshot struct {
	AsOf time.Time
	Len  int

	bytes int
	item  func(row int) Item
	cell  func(row, column int) Value

	mu       sync.Mutex
	sortedBy Order
	sorted   []int
}

// Snapshot implements Handle.
func (k *Kind[T]) Snapshot(ctx context.Context, c *decort.Client, q decort.Query, text string) (*Snapshot, error) {
	asOf, columns := time.Now(), k.columns(c.Mode())
	records, err := k.whole(ctx, c, q, text)
	if err != nil {
		return nil, err
	}
	for _, filter := range k.setFilters(q) {
		if filter.Local {
			records = slices.Clone(slices.DeleteFunc(records, func(r T) bool { return !filter.Keep(k.item(r, columns), q) }))
		}
	}
	return &Snapshot{AsOf: asOf, Len: len(records), bytes: footprint(records),
		item: func(row int) Item { return k.item(records[row], columns) },
		cell: func(row, column int) Value { return columns[column].Value(records[row]) }}, nil
}

// whole reads the first page, and then side by side as many more as its total calls for.
func (k *Kind[T]) whole(ctx context.Context, c *decort.Client, q decort.Query, text string) ([]T, error) {
	var all []T
	seen := map[string]bool{} // rows shift between pages when something is created meanwhile
	for read, total := 0, 1; read*wholePageSize < total && len(all) < total; {
		pages := make([]decort.Page[T], (total+wholePageSize-1)/wholePageSize-read)
		reading, ctx := errgroup.WithContext(ctx)
		reading.SetLimit(pagesAtOnce)
		for i := range pages {
			q := q
			q.Page, q.Size = read+i+1, wholePageSize
			reading.Go(func() (err error) { pages[i], err = k.Source.find(ctx, c, q, text, k.ByIP); return })
		}
		if err := reading.Wait(); err != nil {
			return nil, err
		}
		before := len(all)
		if read, total = read+len(pages), pages[len(pages)-1].Total; total > MaxWhole {
			return nil, form.Invalid("q", "This list has %s rows. Sorting, export and this filter take at most %s, so narrow it.", total, MaxWhole)
		}
		all = slices.Grow(all, max(total-len(all), 0))
		for _, page := range pages {
			for _, record := range page.Items {
				if !seen[record.Key()] {
					all, seen[record.Key()] = append(all, record), true
				}
			}
		}
		if len(all) == before {
			break
		}
	}
	return all, nil
}

// footprint estimates the memory that records take, as twice the JSON of a sample.
func footprint[T any](records []T) int {
	const samples = 32
	size, step := 0, len(records)/samples+1
	for i := 0; i < len(records); i += step {
		encoded, _ := json.Marshal(records[i]) // plain data
		size += 2 * len(encoded) * step
	}
	return size
}

// An Order is how a list is sorted. The zero value keeps the controller's.
type Order struct {
	sorted, descending bool
	column             int
	lang               i18n.Lang
}

// ParseOrder reads a sort parameter such as "ram" or "-ram".
func ParseOrder(headings []Heading, sort string, lang i18n.Lang) (Order, error) {
	key, descending := strings.CutPrefix(strings.ToLower(sort), "-")
	var keys []string
	for _, heading := range headings {
		keys = append(keys, heading.Key)
	}
	switch column := slices.Index(keys, key); {
	case sort == "":
		return Order{}, nil
	case column < 0:
		return Order{}, form.Invalid("sort", "Sort by one of: %s.", strings.Join(keys, ", "))
	default:
		return Order{sorted: true, descending: descending, column: column, lang: lang}, nil
	}
}

// Page cuts out up to size rows from an offset.
func (s *Snapshot) Page(order Order, offset, size int) Listing {
	listing := Listing{Total: s.Len, AsOf: s.AsOf}
	for _, row := range s.rows(order)[min(offset, s.Len):min(offset+size, s.Len)] {
		listing.Items = append(listing.Items, s.item(row))
	}
	return listing
}

// rows keeps the latest order, as the next page is likely to be asked for.
func (s *Snapshot) rows(order Order) []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sorted != nil && s.sortedBy == order {
		return s.sorted
	}
	s.sortedBy, s.sorted = order, make([]int, s.Len)
	keys := make([]sortKey, s.Len)
	for row := range s.sorted {
		if s.sorted[row] = row; order.sorted {
			keys[row] = s.cell(row, order.column).sortKey(order.lang)
		}
	}
	slices.SortFunc(s.sorted, func(a, b int) int {
		if order.descending {
			return cmp.Or(keys[b].compare(keys[a]), a-b)
		}
		return cmp.Or(keys[a].compare(keys[b]), a-b)
	})
	return s.sorted
}

// A sortKey orders numbers and addresses by value, and other text without regard to case.
type sortKey struct {
	number  float64
	address netip.Addr
	text    string
}

func (v Value) sortKey(lang i18n.Lang) sortKey {
	if len(v.Parts) > 0 {
		return v.Parts[0].sortKey(lang)
	}
	key := sortKey{number: v.Number, text: strings.ToLower(v.Plain(lang))}
	if v.Mono {
		host, _, _ := strings.Cut(key.text, "/")
		key.address, _ = netip.ParseAddr(host) // anything else sorts as text
	}
	return key
}

func (k sortKey) compare(other sortKey) int {
	return cmp.Or(cmp.Compare(k.number, other.number), k.address.Compare(other.address), strings.Compare(k.text, other.text))
}
