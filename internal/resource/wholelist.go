package resource

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
)

const (
	// MaxWhole is the longest list that is read whole.
	MaxWhole      = 100_000
	wholePageSize = 1000
	pagesAtOnce   = 4

	// pageBytes is the memory that a page takes while it is received and decoded.
	pageBytes = 6 << 20
	// indexBytes is what a row takes besides its record: its sort key, and its place in an order.
	indexBytes = 144
)

// A WholeList is a list as it was at one time, for what the controller cannot do: sorting, export
// and some filters and searches. It holds only our own records, and makes rows of them as they are asked for.
type WholeList struct {
	AsOf time.Time
	Len  int

	bytes int
	item  func(row int) Item
	cell  func(row, column int) display.Value

	mu       sync.Mutex
	sortedBy Order
	sorted   []int
}

// Reserve is told how many bytes a read will need in all, before it goes on to further pages. An error ends the read.
type Reserve func(bytes int) error

// ReadWhole implements AnyKind.
func (k *Kind[T]) ReadWhole(
	ctx context.Context, c *decort.Client, q decort.Query, text string, reserve Reserve,
) (*WholeList, error) {
	asOf, columns := time.Now(), k.columns(c.Mode())
	local := slices.DeleteFunc(k.setFilters(q), func(f Filter) bool { return !f.Local })
	sought, scans := parseSearch(text), k.ScansFor(text)
	keep := func(record T) bool {
		return (!scans || k.finds(sought, record, columns)) &&
			(len(local) == 0 || keepsAll(local, k.item(record, columns), q))
	}
	records, err := k.readAll(ctx, c, q, text, keep, reserve)
	if err != nil {
		return nil, err
	}
	if len(records) < cap(records)/2 {
		records = slices.Clone(records) // to let go of the rest
	}
	return &WholeList{
		AsOf: asOf, Len: len(records), bytes: cap(records) * (recordBytes(records) + indexBytes),
		item: func(row int) Item { return k.item(records[row], columns) },
		cell: func(row, column int) display.Value { return columns[column].Value(records[row]) },
	}, nil
}

// readAll reads the first page, and then a few at a time as many more as its total calls for.
// It holds on only to the records that keep wants.
func (k *Kind[T]) readAll(
	ctx context.Context, c *decort.Client, q decort.Query, text string, keep func(T) bool, reserve Reserve,
) ([]T, error) {
	if k.ScansFor(text) {
		text = "" // keep looks for it
	}
	var kept []T
	seen := map[string]bool{} // rows shift between pages when something is created meanwhile
	for read, next := 0, 1; ; {
		pages, err := k.readPages(ctx, c, q, text, read+1, next)
		if err != nil {
			return nil, err
		}
		read += len(pages)
		total := pages[len(pages)-1].Total
		if total > MaxWhole {
			return nil, form.Invalid("q",
				"This list has %s rows. Sorting, export and this filter take at most %s, so narrow it.",
				total, MaxWhole)
		}
		before := len(seen)
		for _, page := range pages {
			for _, record := range page.Items {
				if !seen[record.Key()] && keep(record) {
					kept = append(kept, record)
				}
				seen[record.Key()] = true
			}
		}
		next = min((total+wholePageSize-1)/wholePageSize-read, pagesAtOnce)
		repeatsItself := read > 1 && len(seen) == before
		if next <= 0 || len(seen) >= total || repeatsItself {
			return kept, nil
		}
		if err := reserve(total*(recordBytes(kept)+indexBytes) + next*pageBytes); err != nil {
			return nil, err
		}
		if len(kept) == len(seen) { // all are likely to be kept
			kept = slices.Grow(kept, total-len(kept))
		}
	}
}

// readPages reads count pages side by side.
func (k *Kind[T]) readPages(
	ctx context.Context, c *decort.Client, q decort.Query, text string, first, count int,
) ([]decort.Page[T], error) {
	pages := make([]decort.Page[T], count)
	reading, ctx := errgroup.WithContext(ctx)
	for i := range pages {
		q := q
		q.Page, q.Size, q.ShortPages = first+i, wholePageSize, true
		reading.Go(func() (err error) {
			pages[i], err = k.Source.find(ctx, c, q, text, k.ByIP)
			return err
		})
	}
	return pages, reading.Wait()
}

// Page cuts out up to size rows from an offset.
func (l *WholeList) Page(order Order, offset, size int) Listing {
	listing := Listing{Total: l.Len, AsOf: l.AsOf}
	for _, row := range l.rows(order)[min(offset, l.Len):min(offset+size, l.Len)] {
		listing.Items = append(listing.Items, l.item(row))
	}
	return listing
}

// All makes the rows one at a time, and numbers them from 0.
func (l *WholeList) All(order Order) iter.Seq2[int, Item] {
	rows := l.rows(order)
	return func(yield func(int, Item) bool) {
		for i, row := range rows {
			if !yield(i, l.item(row)) {
				return
			}
		}
	}
}

// Item makes one row, by its number in the controller's order.
func (l *WholeList) Item(row int) Item { return l.item(row) }

// rows keeps the latest order, as the next page is likely to be asked for.
// It sorts for one request at a time, so that there is one set of keys.
func (l *WholeList) rows(order Order) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sorted == nil || l.sortedBy != order {
		l.sortedBy, l.sorted = order, order.sort(l.Len, l.cell)
	}
	return l.sorted
}
