package handlers

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
	maxCounted      = 1000
	// A pager has no use for a count far past its page.
	countedForPager = 200
	maxPage         = 1_000_000
)

// listParams are the parameters that every list takes.
type listParams struct {
	text, sort, format string
	page, size         int
	refresh            bool
}

func parseListParams(query url.Values) (p listParams, err error) {
	f := form.New(query)
	p.declare(f)
	return p, paramFaults(f)
}

func (p *listParams) declare(f *form.Form) {
	f.Search(&p.text)
	f.Text(&p.sort, "sort", "Sort").Optional()
	form.OneOf(f, &p.format, "format", "Format", form.Literal("csv", "xlsx", "json")...).Optional()
	f.Int(&p.page, "page", "Page").Default(1).Range(1, maxPage)
	f.Int(&p.size, "size", "Page size").Default(defaultPageSize).Range(1, maxPageSize)
	f.Bool(&p.refresh, "refresh", "Refresh")
}

// pagedParams is parseListParams for a list that pages, and heeds only some of the other parameters.
func pagedParams(r *http.Request, others ...string) (listParams, error) {
	heed(r, append(others, "page", "size")...)
	return parseListParams(r.URL.Query())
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
func (p listParams) countLimit() int { return max(countedForPager, p.offset()+p.size+1) }

// total counts our own rows, unless a page that is not full has shown how many there are.
func (p listParams) total(r *http.Request, shown int, count func(most int) (int, error)) (int, error) {
	if shown < p.size && (shown > 0 || p.page == 1) {
		return p.offset() + shown, nil
	}
	if isAPI(r) {
		return count(max(p.countLimit(), maxCounted))
	}
	return count(p.countLimit())
}

func (p listParams) countedPager(shown, total int) views.Pager {
	return views.Pager{Page: p.page, Size: p.size, Shown: shown, Total: total, AtLeast: total >= p.countLimit()}
}

func (p listParams) wantsFile() bool { return p.format == "csv" || p.format == "xlsx" }

func (p listParams) offset() int { return (p.page - 1) * p.size }

// pageOf cuts a page out of rows that are all at hand.
func pageOf[T any](all []T, p listParams) ([]T, views.Pager) {
	rows := all[min(p.offset(), len(all)):min(p.offset()+p.size, len(all))]
	return rows, views.Pager{Page: p.page, Size: p.size, Shown: len(rows), Total: len(all)}
}

// A listRequest is a request for a kind's list, parsed.
type listRequest struct {
	listParams
	kind  resource.AnyKind
	query decort.Query
	order resource.Order
}

func (s *Server) parseListRequest(r *http.Request, kind resource.AnyKind) (l listRequest, err error) {
	env, params := envOf(r), r.URL.Query()
	l.kind = kind
	if l.listParams, err = parseListParams(params); err != nil {
		return l, err
	}
	if l.order, err = resource.ParseOrder(kind.Headings(env.Mode), l.sort, env.Lang); err != nil {
		return l, err
	}
	if err := s.namesToIDs(r, kind.About(), params); err != nil {
		return l, err
	}
	l.query, err = kind.About().ParseFilters(env.Mode, params)
	return l, err
}

// controllerPages is false for a list that is sorted, filtered or searched in a way that the controller cannot.
func (l listRequest) controllerPages() bool {
	return l.sort == "" && l.kind.About().ControllerPages(l.query) && !l.kind.ScansFor(l.text)
}

func (s *Server) readList(r *http.Request, l listRequest) (resource.Listing, error) {
	if l.controllerPages() {
		l.query.Page, l.query.Size = l.page, l.size
		return l.kind.List(r.Context(), s.client(r), l.query, l.text)
	}
	var listing resource.Listing
	err := s.useWholeList(r, l, func(list *resource.WholeList) { listing = list.Page(l.order, l.offset(), l.size) })
	return listing, err
}

// useWholeList reads a whole list, or takes the caller's own from the cache. One from before the end of their
// latest job is read again. While a job runs, it is read again if that is cheap, or if they come back to its first page.
func (s *Server) useWholeList(r *http.Request, l listRequest, use func(*resource.WholeList)) error {
	latest, err := s.Store.LastEventID(r.Context(), callerOf(r).User)
	if err != nil {
		return err
	}
	request := s.wholeListRequest(r, l)
	request.Version = latest
	request.LongMayBeStale = !l.wantsFile() && (l.page > 1 || fragment(r) == liveFragment)
	if request.JobEnd, err = s.lastJobEnd(r); err != nil {
		return err
	}
	return s.Lists.Use(r.Context(), request, use)
}

func (s *Server) wholeListRequest(r *http.Request, l listRequest) resource.ListRequest {
	client := s.client(r)
	return resource.ListRequest{
		ListKey: resource.ListKey{User: callerOf(r).User, Mode: envOf(r).Mode, Kind: l.kind.About().Slug,
			Query: l.query, Text: l.text},
		Refresh: l.refresh,
		Read: func(ctx context.Context, reserve resource.Reserve) (*resource.WholeList, error) {
			return l.kind.ReadWhole(ctx, client, l.query, l.text, reserve)
		},
	}
}

// lastJobEnd looks back twice as far as a list is kept, as the reading of one takes time too.
func (s *Server) lastJobEnd(r *http.Request) (int64, error) {
	return s.Store.LastJobEnd(r.Context(), callerOf(r).User, time.Now().Add(-2*s.Lists.Keeps()))
}

func (s *Server) listPage(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	return s.markingFaults(func(w http.ResponseWriter, r *http.Request) error { return s.showList(w, r, kind) })(w, r)
}

func (s *Server) showList(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	l, err := s.parseListRequest(r, kind)
	switch {
	case err != nil:
		return err
	case l.wantsFile():
		return s.exportListAudited(w, r, l)
	case fragment(r) == optionsFragment:
		return s.filterOptions(w, r, l)
	}
	env, info, client := envOf(r), kind.About(), s.client(r)
	var listing resource.Listing
	if len(env.FilterFaults) == 0 {
		if listing, err = s.readRows(r, l); err != nil {
			return err
		}
	}
	if l.refresh {
		return s.redirect(w, r, env.HereWithout("refresh"))
	}
	list := views.List{Info: info, Sort: l.sort, Bulk: kind.BulkOffers(client), Match: info.FilterParams(l.query),
		Pager: views.Pager{Page: l.page, Size: l.size, Shown: len(listing.Items), Total: listing.Total,
			AsOf: listing.AsOf}}
	if l.text != "" {
		list.Match.Set("q", l.text)
	}
	list.SetTable(resource.TableOf(kind, env.Mode, listing, display.OnPages), hiddenColumns(r, info.Slug))
	if list.Creates, err = kind.Offers(r.Context(), client, resource.NewID); err != nil {
		return err
	}
	if env.OnlyReads {
		list.Creates = resource.Standing{Right: decort.ReadRight}.Bar(list.Creates)
	}
	if fragment(r) != "" {
		return render(w, r, http.StatusOK, views.ListRows(list))
	}
	list.Chips = s.chips(r, info, l.query)
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M(info.Title), Section: info.Slug}, views.ListPage(list))
}

// readRows is readList with what only a page shows: each row's manager, and whether it is protected.
func (s *Server) readRows(r *http.Request, l listRequest) (resource.Listing, error) {
	addManagers := s.findManagers(r, l.kind.About().Managers)
	listing, err := s.readList(r, l)
	if err != nil {
		return listing, s.blameFilter(r, l, err)
	}
	addManagers(listing.Items)
	return listing, s.markProtected(r, l.kind, listing.Items)
}

// listOf is the JSON of every list.
type listOf[T any] struct {
	Items []T `json:"items" null:"never"`
	Total int `json:"total"`
	// AsOf is given if the list was read whole, and may have been read before this request.
	AsOf time.Time `json:"as_of,omitzero"`
}

func (s *Server) listJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	l, err := s.parseListRequest(r, kind)
	if err != nil {
		return err
	}
	heed(r, "q", "sort", "format", "refresh")
	for _, filter := range kind.About().Filters {
		if filter.Modes.Has(envOf(r).Mode) {
			heed(r, filter.Name)
		}
	}
	if l.wantsFile() {
		return s.exportListAudited(w, r, l)
	}
	heed(r, "page", "size")
	listing, err := s.readList(r, l)
	if err != nil {
		return err
	}
	reply := listOf[decort.Record]{Items: []decort.Record{}, Total: listing.Total, AsOf: listing.AsOf}
	for _, item := range listing.Items {
		reply.Items = append(reply.Items, item.Record)
	}
	return writeJSON(w, http.StatusOK, reply)
}
