package sim

import (
	"slices"
	"strings"
)

// A Table holds the objects of one kind in order of creation.
type Table[T any] struct {
	rows   []*T
	byID   map[int]*T
	lastID int
}

// All returns every row, destroyed ones too.
func (t *Table[T]) All() []*T { return t.rows }

// Get returns the row with that ID, or nil.
func (t *Table[T]) Get(id int) *T { return t.byID[id] }

// Find returns the first row that matches, or nil.
func (t *Table[T]) Find(match func(*T) bool) *T {
	if i := slices.IndexFunc(t.rows, match); i >= 0 {
		return t.rows[i]
	}
	return nil
}

// Where returns the rows that match.
func (t *Table[T]) Where(match func(*T) bool) []*T {
	var rows []*T
	for _, row := range t.rows {
		if match(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// add stores a row and returns its new ID.
func (t *Table[T]) add(row *T) int {
	if t.byID == nil {
		t.byID = map[int]*T{}
	}
	t.lastID++
	t.rows, t.byID[t.lastID] = append(t.rows, row), row
	return t.lastID
}

// page is the envelope of a list reply.
type page[T any] struct {
	Data       []T `json:"data"`
	EntryCount int `json:"entryCount"`
}

// paged renders the page of rows that the call asks for, or all of them.
func paged[T, R any](c *call, rows []*T, render func(*T) R) page[R] {
	reply := page[R]{Data: []R{}, EntryCount: len(rows)}
	if size := c.int("size"); size > 0 && c.has("page") {
		size = min(size, len(rows)) // with the clamp below, the product cannot overflow
		before := max(c.int("page"), 1) - 1
		if c.quirks.PagesFromZero {
			before = max(c.int("page"), 0)
		}
		from := min(min(before, len(rows))*size, len(rows))
		rows = rows[from:min(from+size, len(rows))]
	}
	if c.quirks.CountsOnePage {
		reply.EntryCount = len(rows)
	}
	for _, row := range rows {
		reply.Data = append(reply.Data, render(row))
	}
	return reply
}

// The list filters below pass every row when their parameter was not sent.

func (c *call) wantsID(name string, id int) bool { return !c.has(name) || c.int(name) == id }
func (c *call) wantsExactly(name, value string) bool {
	return !c.has(name) || c.str(name) == value
}
func (c *call) wantsFlag(name string, value bool) bool { return !c.has(name) || c.bool(name) == value }
func (c *call) wantsPart(name, value string) bool {
	return !c.has(name) || strings.Contains(strings.ToLower(value), strings.ToLower(c.str(name)))
}

// wantsStatus leaves out what is deleted or destroyed, unless the call asks for that status.
// The flag is the parameter that adds the recycle bin, if the route has one.
func (c *call) wantsStatus(status, flag string) bool {
	switch {
	case strings.HasSuffix(c.path, "/listDeleted"):
		return status == statusDeleted
	case c.has("status"):
		return c.str("status") == status
	case status == statusDeleted:
		return c.bool(flag)
	}
	return status != statusDestroyed
}
