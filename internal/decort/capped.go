package decort

import (
	"context"
	"errors"
)

// largestCappedPage is the most that the lists of users, audits and their groups give at once.
const largestCappedPage = 100

// cappedList is list for a method that refuses a large page. It puts one together from smaller ones.
func cappedList[T any](ctx context.Context, c *Client, call Call, q Query) (Page[T], error) {
	if q.Size > largestCappedPage {
		from := (max(q.Page, 1) - 1) * q.Size
		return listRange[T](ctx, c, call, from, from+q.Size)
	}
	page, err := list[T](ctx, c, call, q)
	if errors.As(err, new(ShortList)) { // the cap held for the whole list too
		return listRange[T](ctx, c, call, 0, page.Total)
	}
	return page, err
}

// listRange reads the rows from one offset up to another.
func listRange[T any](ctx context.Context, c *Client, call Call, from, to int) (joined Page[T], err error) {
	for start := from - from%largestCappedPage; start < to; start += largestCappedPage {
		page, err := list[T](ctx, c, call, Query{Page: start/largestCappedPage + 1, Size: largestCappedPage})
		if err != nil {
			return Page[T]{}, err
		}
		joined.Items, joined.Total = append(joined.Items, between(page.Items, from-start, to-start)...), page.Total
		if len(page.Items) != largestCappedPage || start+largestCappedPage >= page.Total {
			break
		}
	}
	return joined, nil
}

// pageOf cuts the page that q asks for out of a whole list.
func pageOf[T any](all []T, q Query) Page[T] {
	if q.Size == 0 {
		return Page[T]{Items: all, Total: len(all)}
	}
	from := (max(q.Page, 1) - 1) * q.Size
	return Page[T]{Items: between(all, from, from+q.Size), Total: len(all)}
}

// between is rows[from:to], for bounds that may lie outside it.
func between[T any](rows []T, from, to int) []T {
	return rows[min(max(from, 0), len(rows)):min(to, len(rows))]
}
