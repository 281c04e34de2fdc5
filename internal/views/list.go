package views

import (
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// A List is a page of one kind.
type List struct {
	resource.Info
	Creates []display.Offer
	Sort    string
	Pager   Pager
	Chips   []Chip
	// Bulk can be done to the ticked rows, or to all that the parameters in Match find.
	Bulk  []display.Offer
	Match url.Values

	table   *display.Table
	columns []column
}

type column struct {
	display.Heading
	shown bool
}

// A Chip is a filter by another object.
type Chip struct {
	Filter   resource.Filter
	ID, Name string
}

// SetTable gives the list its rows, less the columns that the reader has hidden. The name is always shown.
func (l *List) SetTable(table *display.Table, hidden []string) {
	for i, heading := range slices.Backward(slices.Clone(table.Headings)) {
		shown := i == 0 || !slices.Contains(hidden, heading.Key)
		l.columns = slices.Insert(l.columns, 0, column{heading, shown})
		if shown {
			continue
		}
		table.Headings = slices.Delete(table.Headings, i, i+1)
		for row := range table.Rows {
			table.Rows[row].Cells = slices.Delete(table.Rows[row].Cells, i, i+1)
		}
	}
	l.table = table
}

// tableOptions folds nothing that is searched for, or that is sorted by what a fold would hide.
func (l List) tableOptions() tableOptions {
	byName := strings.EqualFold(strings.TrimPrefix(l.Sort, "-"), l.table.Headings[0].Key)
	return tableOptions{Sortable: true, Sort: l.Sort, Tickable: len(l.Bulk) > 0,
		Folds: !l.Match.Has("q") && (l.Sort == "" || byName), Paged: l.Pager.Total > l.Pager.Shown}
}

func (l List) searchHint() i18n.Key {
	if l.ByIP {
		return "Name, ID or IP"
	}
	return "Name or ID"
}

// canPick reports whether a filter by another object is yet to be set, and this mode lists such objects.
func (l List) canPick(env *Env, filter resource.Filter) bool {
	_, err := env.Kinds.Find(env.Mode, filter.Kind)
	return err == nil && !l.Match.Has(filter.Name)
}
