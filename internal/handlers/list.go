package handlers

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
	maxCounted      = 10_000
	maxPage         = 1_000_000
)

// listParams are the parameters that every list takes.
type listParams struct {
	text, sort, format string
	page, size         int
}

func parseListParams(query url.Values) (p listParams, err error) {
	f := form.New(query)
	f.Text(&p.text, "q", "Search").Optional()
	f.Text(&p.sort, "sort", "Sort").Optional()
	form.OneOf(f, &p.format, "format", "Format", form.Literal("csv", "json")...).Optional()
	f.Int(&p.page, "page", "Page").Default(1).Range(1, maxPage)
	f.Int(&p.size, "size", "Page size").Default(defaultPageSize).Range(1, maxPageSize)
	return p, paramFaults(f)
}

// paramFaults refuses a URL's parameters. An error page has no field to mark, so its message names the first.
func paramFaults(f *form.Form) error {
	faults := f.Faults()
	if len(faults) == 0 {
		return nil
	}
	refused := invalid(faults...)
	refused.Message = i18n.M("%s: %s", f.Field(faults[0].Field).Label, faults[0].Message)
	return refused
}

// countLimit is where counting our own rows stops, so that a page's time does not grow with the table.
func (p listParams) countLimit() int { return max(maxCounted, p.offset()+p.size+1) }

func (p listParams) countedPager(shown, total int) views.Pager {
	return views.Pager{Page: p.page, Size: p.size, Shown: shown, Total: total, AtLeast: total >= p.countLimit()}
}

func (p listParams) offset() int { return (p.page - 1) * p.size }

// readList lets the controller page, unless the list is sorted or exported, which it cannot do.
func (s *Server) readList(r *http.Request, kind resource.Handle) (p listParams, listing resource.Listing, err error) {
	if p, err = parseListParams(r.URL.Query()); err != nil {
		return p, listing, err
	}
	env := envOf(r)
	q, err := kind.About().ParseFilters(env.Mode, r.URL.Query())
	if err != nil {
		return p, listing, err
	}
	if p.sort == "" && p.format != "csv" {
		q.Page, q.Size = p.page, p.size
		listing, err = kind.List(r.Context(), s.client(r), q, p.text)
		return p, listing, err
	}
	var compare func(a, b resource.Item) int
	if p.sort != "" {
		if compare, err = resource.Sorter(kind.Headings(env.Mode), p.sort, env.Lang); err != nil {
			return p, listing, err
		}
	}
	all, err := resource.Whole(r.Context(), kind, s.client(r), q, p.text)
	if compare != nil {
		slices.SortStableFunc(all, compare)
	}
	listing = resource.Listing{Items: all, Total: len(all)}
	if p.format != "csv" {
		listing.Items = all[min(p.offset(), len(all)):min(p.offset()+p.size, len(all))]
	}
	return p, listing, err
}

func (s *Server) listPage(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	p, listing, err := s.readList(r, kind)
	if err != nil {
		return err
	}
	if p.format == "csv" {
		return writeCSV(w, r, kind, listing.Items)
	}
	creates, err := kind.Offers(r.Context(), s.client(r), resource.NewID)
	if err != nil {
		return err
	}
	info := kind.About()
	list := views.List{Info: info, Creates: creates, Sort: p.sort, Table: resource.TableOf(kind, envOf(r).Mode, listing),
		Pager: views.Pager{Page: p.page, Size: p.size, Shown: len(listing.Items), Total: listing.Total}}
	if fragment(r) != "" {
		return render(w, r, http.StatusOK, views.ListRows(list))
	}
	list.Chips = s.chips(r, info)
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M(info.Title), Section: info.Slug}, views.ListPage(list))
}

// chips names the objects that the list is filtered by.
func (s *Server) chips(r *http.Request, info resource.Info) []views.Chip {
	var chips []views.Chip
	for _, filter := range info.Filters {
		id := strings.TrimSpace(r.URL.Query().Get(filter.Name))
		if id == "" || filter.Kind == "" || !filter.Modes.Has(envOf(r).Mode) {
			continue
		}
		chip := views.Chip{Filter: filter, Name: "#" + id}
		if kind, err := s.Kinds.Find(envOf(r).Mode, filter.Kind); err == nil {
			if item, err := kind.Get(r.Context(), s.client(r), id); err == nil {
				chip.Name = item.Record.Identity().Name
			}
		}
		chips = append(chips, chip)
	}
	return chips
}

// listOf is the JSON of every list.
type listOf[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

func (s *Server) listJSON(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	p, listing, err := s.readList(r, kind)
	if err != nil {
		return err
	}
	if p.format == "csv" {
		return writeCSV(w, r, kind, listing.Items)
	}
	reply := listOf[decort.Record]{Items: []decort.Record{}, Total: listing.Total}
	for _, item := range listing.Items {
		reply.Items = append(reply.Items, item.Record)
	}
	return writeJSON(w, http.StatusOK, reply)
}
