package views

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/display"
)

// maxRowButtons is how many actions fit beside a row. More go into a menu.
const maxRowButtons = 4

// A Pager places a page in its list.
type Pager struct {
	Page, Size, Shown, Total int
	// AtLeast is set if counting stopped at Total.
	AtLeast bool
	// AsOf is set if the list was read whole. Any other is read anew every few seconds.
	AsOf time.Time
}

func (p Pager) first() int { return (p.Page-1)*p.Size + 1 }
func (p Pager) last() int  { return p.first() + p.Shown - 1 }

func (p Pager) lastPage() int { return max(1, (p.Total+p.Size-1)/p.Size) }

func (p Pager) total() string {
	if p.AtLeast {
		return strconv.Itoa(p.Total) + "+"
	}
	return strconv.Itoa(p.Total)
}

// tableOptions says whose table it is and whether its headings sort.
type tableOptions struct {
	// Owner is the resource that the rows are parts of.
	Owner    display.Ref
	Sortable bool
	Sort     string
	// Tickable rows have a box that chooses them for a bulk action.
	Tickable bool
	// Folds puts the parts of one manager under one row. With Paged, it may have more on other pages.
	Folds, Paged bool
}

func (o tableOptions) ariaSort(key string) string {
	switch strings.ToLower(o.Sort) {
	case key:
		return "ascending"
	case "-" + key:
		return "descending"
	}
	return "none"
}

func (o tableOptions) nextSort(heading display.Heading) string {
	if now := o.ariaSort(heading.Key); now == "ascending" || now == "none" && heading.Gauge {
		return "-" + heading.Key
	}
	return heading.Key
}

func alignsRight(heading display.Heading) bool { return heading.Numeric && !heading.Gauge }

func hasControls(table *display.Table) bool {
	return slices.ContainsFunc(table.Rows, func(row display.Row) bool {
		return row.Ref.ID != "" || len(row.Offers) > 0
	})
}
