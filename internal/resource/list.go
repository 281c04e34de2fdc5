package resource

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// A Filter narrows a list by one URL parameter.
type Filter struct {
	Name  string
	Label i18n.Key
	Modes Modes
	// A filter offers fixed Options, takes the ID of an object of Kind, or else takes text like Example.
	Options []form.Option
	Kind    string
	Example string
	// Set puts a value into a query, and Get reads it back.
	Set func(q *decort.Query, value string) error
	Get func(q decort.Query) string
	// Keep checks a row on its own fields. Without it, the filter cannot choose what a bulk action changes.
	Keep func(Item, decort.Query) bool
	// Local is set if the controller has no such filter, so that the whole list is read and Keep decides.
	Local bool
}

// Checked gives the filter its Keep.
func (f Filter) Checked(keep func(Item, decort.Query) bool) Filter {
	f.Keep = keep
	return f
}

// setFilters returns the filters that have a value in q.
func (i Info) setFilters(q decort.Query) []Filter {
	return slices.DeleteFunc(slices.Clone(i.Filters), func(f Filter) bool { return f.Get(q) == "" })
}

// keepsAll reports whether every filter keeps the item.
func keepsAll(filters []Filter, item Item, q decort.Query) bool {
	return !slices.ContainsFunc(filters, func(f Filter) bool { return !f.Keep(item, q) })
}

// ControllerPages reports whether the controller can apply every filter of q by itself.
func (i Info) ControllerPages(q decort.Query) bool {
	return !slices.ContainsFunc(i.setFilters(q), func(f Filter) bool { return f.Local })
}

// FilterBy makes a Filter that takes the ID of an object of another kind.
func FilterBy(name string, label i18n.Key, kind string, field func(*decort.Query) *decort.ID) Filter {
	return Filter{Name: name, Label: label, Kind: kind,
		Set: func(q *decort.Query, value string) error {
			var ok bool
			if *field(q), ok = parseID(value); !ok {
				return i18n.M("Use an ID.")
			}
			return nil
		},
		Get: func(q decort.Query) string {
			if *field(&q) == 0 {
				return ""
			}
			return field(&q).String()
		}}
}

// ParseFilters reads the kind's filters from a URL's parameters. Nothing else in them reaches the controller.
func (i Info) ParseFilters(mode decort.Mode, params url.Values) (q decort.Query, err error) {
	for _, filter := range i.Filters {
		if value := strings.TrimSpace(params.Get(filter.Name)); value != "" && filter.Modes.Has(mode) {
			if err := filter.Set(&q, value); err != nil {
				return q, form.Invalid(filter.Name, "%s: %s", filter.Label, err)
			}
		}
	}
	return q, nil
}

// FilterParams spells a query as the parameters of the kind's list page.
func (i Info) FilterParams(q decort.Query) url.Values {
	params := url.Values{}
	for _, filter := range i.Filters {
		if value := filter.Get(q); value != "" {
			params.Set(filter.Name, value)
		}
	}
	return params
}

// An Item is one resource: its record for JSON, and its row for pages.
type Item struct {
	Record decort.Record
	Row    display.Row
}

// A Listing is a page of a kind's list.
type Listing struct {
	Items []Item
	Total int
	// AsOf is set if the page is cut from a WholeList.
	AsOf time.Time
}

func (k *Kind[T]) columns(mode decort.Mode) []Column[T] {
	columns := []Column[T]{{Key: "name", Title: "Name", Value: func(r T) display.Value {
		return display.Value{Text: i18n.Raw(r.Identity().Name), Link: display.Ref{Kind: k.Slug, ID: r.Key()}}
	}}}
	if k.State != nil {
		columns = append(columns, Column[T]{Key: "state", Title: "State", Value: k.State})
	}
	for _, column := range k.Columns {
		if column.Modes.Has(mode) {
			columns = append(columns, column)
		}
	}
	var blank T
	if blank.Key() == "" { // its name is its ID, which needs no second column
		return columns
	}
	return append(columns, Column[T]{Key: "id", Title: "ID", Numeric: true, Value: func(r T) display.Value {
		return display.Value{Text: i18n.Raw(r.Key()), Mono: true, Number: float64(r.Identity().ID)}
	}})
}

// Headings implements AnyKind.
func (k *Kind[T]) Headings(mode decort.Mode) []display.Heading {
	var headings []display.Heading
	for _, column := range k.columns(mode) {
		headings = append(headings, display.Heading{Key: column.Key, Title: column.Title, Numeric: column.Numeric,
			Gauge: column.Gauge, Only: column.Only})
	}
	return headings
}

func (k *Kind[T]) item(record T, columns []Column[T]) Item {
	row := display.Row{Ref: display.Ref{Kind: k.Slug, ID: record.Key()}, Cells: make([]display.Value, len(columns))}
	for i, column := range columns {
		row.Cells[i] = column.Value(record)
	}
	return Item{Record: record, Row: row}
}

// List implements AnyKind. Columns read only the row's own record, so the calls do not grow with the rows.
func (k *Kind[T]) List(ctx context.Context, c *decort.Client, q decort.Query, text string) (Listing, error) {
	page, err := k.Source.find(ctx, c, q, text, k.ByIP)
	listing := Listing{Total: page.Total}
	columns := k.columns(c.Mode())
	for _, record := range page.Items {
		listing.Items = append(listing.Items, k.item(record, columns))
	}
	return listing, err
}

// Get implements AnyKind.
func (k *Kind[T]) Get(ctx context.Context, c *decort.Client, id string) (Item, error) {
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Item{}, err
	}
	return k.item(record, k.columns(c.Mode())), nil
}
