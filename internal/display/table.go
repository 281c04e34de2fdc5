package display

import (
	"net/url"
	"slices"

	"decort-console/internal/i18n"
)

// A Heading heads a column.
type Heading struct {
	Key     string
	Title   i18n.Key
	Numeric bool
	// Gauge is set if its values are shares of a limit. They are drawn as bars, and sort fullest first.
	Gauge bool
	Only  Medium
}

// A Medium is where a list is shown. A panel in JSON has the columns of a file.
type Medium int

// The media.
const (
	Everywhere Medium = iota
	OnPages
	InFiles
)

// In keeps those of a table's headings, or of a row's cells, whose columns a medium has.
func In[T any](medium Medium, headings []Heading, all []T) []T {
	kept := make([]T, 0, len(all))
	for i, heading := range headings {
		if heading.Only == Everywhere || heading.Only == medium {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// A Table is rows under headings.
type Table struct {
	Headings []Heading
	Rows     []Row
	// Empty is said when there is no row.
	Empty i18n.Key
}

// NewTable starts a table with plain headings.
func NewTable(empty i18n.Key, titles ...i18n.Key) *Table {
	t := &Table{Empty: empty}
	for _, title := range titles {
		t.Headings = append(t.Headings, Heading{Title: title})
	}
	return t
}

// Add appends a row and returns it, until the next Add.
func (t *Table) Add(cells ...Value) *Row {
	t.Rows = append(t.Rows, Row{Cells: cells})
	return &t.Rows[len(t.Rows)-1]
}

// A Row is one line of a Table.
type Row struct {
	// Ref is set if the row is a resource of its own.
	Ref   Ref
	Cells []Value
	// Depth indents a row of a tree.
	Depth  int
	Offers []Offer
	// Manager is set, on a list's page, for a part of something else.
	Manager *Manager
}

// A Manager is what some rows are parts of, such as the cluster of some VMs. Those rows share one.
type Manager struct {
	Key  string
	Name Value
	Icon string
	// Note says what it is.
	Note i18n.Key
}

// Offer puts actions of the page's resource on the row, with fields filled in to address this part of it.
func (r *Row) Offer(fill url.Values, slugs ...string) *Row {
	for _, slug := range slugs {
		r.Offers = append(r.Offers, Offer{Slug: slug, Fill: fill})
	}
	return r
}

// Context is the cells that place a row among other resources: its links to its owner, its node and the like.
func (r Row) Context() Value {
	var links []Value
	for _, cell := range r.Cells {
		if len(cell.Parts) > 0 && cell.Link.ID == "" {
			cell = cell.Parts[0]
		}
		if cell.Link.ID != "" && cell.Link != r.Ref {
			links = append(links, cell)
		}
	}
	return Join(links...)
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

// Shows reports whether the row has such an identifier or address.
func (r Row) Shows(wanted func(string) bool) bool {
	return slices.ContainsFunc(r.Cells, func(cell Value) bool {
		return cell.Mono && wanted(cell.Text.In(i18n.English)) || Row{Cells: cell.Parts}.Shows(wanted)
	})
}
