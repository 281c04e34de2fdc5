package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// A bin is a page of what is deleted but not yet destroyed, across kinds, latest first.
type bin struct {
	listParams
	items  []binned
	total  int
	asOf   time.Time
	failed []resource.Hits
}

type binned struct {
	kind resource.AnyKind
	resource.Item
}

func (s *Server) binKinds(r *http.Request) resource.Registry {
	mode := envOf(r).Mode
	return slices.DeleteFunc(s.Kinds.In(mode), func(kind resource.AnyKind) bool { return !kind.HasBin(mode) })
}

func (s *Server) readBin(r *http.Request) (b bin, err error) {
	if b.listParams, err = pagedParams(r, "q", "kind", "refresh"); err != nil {
		return b, err
	}
	kinds := s.binKinds(r)
	isPart := s.partsInBin(r, kinds)
	if slug := r.URL.Query().Get("kind"); slug != "" {
		kind, err := kinds.Find(envOf(r).Mode, slug)
		if err != nil {
			return b, errNotInBin(r, kinds)
		}
		kinds = resource.Registry{kind}
	}
	found := make([]resource.Hits, len(kinds))
	var reading sync.WaitGroup
	for i, kind := range kinds {
		reading.Go(func() { found[i] = s.readBinOf(r, kind, b.listParams, isPart) })
	}
	reading.Wait()

	b.asOf = time.Now()
	for _, hits := range found {
		if hits.Err != nil {
			b.failed = append(b.failed, hits)
		} else if hits.AsOf.Before(b.asOf) {
			b.asOf = hits.AsOf
		}
		b.total += hits.Total
		for _, item := range hits.Items {
			b.items = append(b.items, binned{hits.Kind, item})
		}
	}
	if len(b.failed) == len(kinds) && len(kinds) > 0 {
		return b, b.failed[0].Err
	}
	slices.SortStableFunc(b.items, func(x, y binned) int {
		return cmp.Compare(y.Record.Identity().DeletedAt, x.Record.Identity().DeletedAt)
	})
	b.items = b.items[min(b.offset(), len(b.items)):min(b.offset()+b.size, len(b.items))]
	return b, nil
}

// errNotInBin refuses a kind that has no recycle bin.
func errNotInBin(r *http.Request, kinds resource.Registry) error {
	if isAPI(r) {
		return errNoPage
	}
	var slugs []string
	for _, kind := range kinds {
		slugs = append(slugs, kind.About().Slug)
	}
	return form.Invalid("kind", "%s: %s", i18n.M("Kind"), i18n.M("Choose one of: %s.", strings.Join(slugs, ", ")))
}

// partsInBin returns the test for what comes back only with something else that is in the bin, such as a cluster.
func (s *Server) partsInBin(r *http.Request, kinds resource.Registry) func(decort.Record) bool {
	tests := make([]func(decort.Record) bool, len(kinds))
	var reading sync.WaitGroup
	for i, kind := range kinds {
		reading.Go(func() { tests[i] = kind.PartsInBin(r.Context(), s.client(r)) })
	}
	reading.Wait()
	return func(record decort.Record) bool {
		return slices.ContainsFunc(tests, func(isPart func(decort.Record) bool) bool { return isPart(record) })
	}
}

// readBinOf counts what one kind has in the bin, and gives the latest, as many as could be on the page or before it.
// It lets go of the whole list at once, as another kind's may be waiting for the memory.
func (s *Server) readBinOf(
	r *http.Request, kind resource.AnyKind, params listParams, isPart func(decort.Record) bool,
) resource.Hits {
	type deletion struct {
		row int
		at  decort.Unix
	}
	hits, client := resource.Hits{Kind: kind}, s.client(r)
	request := listRequest{listParams: params, kind: kind, query: resource.InBin}
	hits.Err = s.useWholeList(r, request, func(list *resource.WholeList) {
		var deletions []deletion
		for row, item := range list.All(resource.Order{}) {
			// What can be neither restored nor destroyed by itself comes back with its owner, as a VM's boot disk does.
			object := item.Record.Identity()
			byItself := object.Status == decort.Deleted && !isPart(item.Record)
			if byItself && slices.ContainsFunc(kind.BinOffers(client, item.Record), possible) {
				deletions = append(deletions, deletion{row, object.DeletedAt})
			}
		}
		slices.SortStableFunc(deletions, func(x, y deletion) int { return cmp.Compare(y.at, x.at) })
		hits.Total, hits.AsOf = len(deletions), list.AsOf
		for _, d := range deletions[:min(params.offset()+params.size, len(deletions))] {
			hits.Items = append(hits.Items, list.Item(d.row))
		}
	})
	return hits
}

func possible(offer display.Offer) bool { return offer.Blocked.IsZero() }

func (s *Server) binPage(w http.ResponseWriter, r *http.Request) error {
	b, err := s.readBin(r)
	if err != nil {
		return err
	}
	if b.refresh {
		return s.redirect(w, r, envOf(r).HereWithout("refresh"))
	}
	view := views.Bin{Kinds: s.binKinds(r),
		Table: display.NewTable("", "Name", "Kind", "Where", "Deleted", "Deleted by"),
		Pager: views.Pager{Page: b.page, Size: b.size, Shown: len(b.items), Total: b.total, AsOf: b.asOf}}
	for _, item := range b.items {
		object, info := item.Record.Identity(), item.kind.About()
		row := view.Table.Add(item.Row.Cells[0], display.Say(info.Title).Listing(info.Slug, resource.InBin),
			item.Row.Context(),
			display.When(object.DeletedAt), display.Text(object.DeletedBy))
		row.Offers = item.kind.BinOffers(s.client(r), item.Record)
		if envOf(r).OnlyReads {
			row.Offers = resource.Standing{Right: decort.ReadRight}.Bar(row.Offers)
		}
	}
	for _, hits := range b.failed {
		failure, _ := plan.Explain(hits.Err)
		failure.Message = i18n.M("%s: %s", hits.Kind.About().Title, failure.Message)
		view.Failures = append(view.Failures, failure)
	}
	if fragment(r) != "" {
		return render(w, r, http.StatusOK, views.BinRows(view))
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Recycle bin"), Section: views.BinSection},
		views.BinPage(view))
}

func (s *Server) binJSON(w http.ResponseWriter, r *http.Request) error {
	b, err := s.readBin(r)
	if err != nil {
		return err
	}
	reply := foundJSON{listOf: listOf[hitJSON]{Items: []hitJSON{}, Total: b.total, AsOf: b.asOf}}
	for _, item := range b.items {
		reply.Items = append(reply.Items, hitOf(item.Item))
	}
	for _, hits := range b.failed {
		reply.Failed = append(reply.Failed, hits.Kind.About().Slug)
	}
	return writeJSON(w, http.StatusOK, reply)
}
