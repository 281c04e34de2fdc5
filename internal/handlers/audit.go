package handlers

import (
	"net/http"
	"strings"
	"time"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// declareAuditFilter takes dates as whole days in UTC, and both ends count.
func declareAuditFilter(f *form.Form, filter *store.AuditFilter) {
	var event string
	var until time.Time
	f.Text(&filter.Person, "person", "Who").Optional()
	f.Text(&filter.Kind, "kind", "Kind").Optional()
	form.OneOf(f, &event, "event", "Event", views.AuditEvents...).Optional()
	f.Date(&filter.From, "from", "From").Optional()
	f.Date(&until, "to", "To").Optional()
	filter.Event = store.AuditEvent(event)
	if !until.IsZero() {
		filter.Before = until.AddDate(0, 0, 1)
	}
}

func auditFilter(r *http.Request) (filter store.AuditFilter, err error) {
	f := form.New(r.URL.Query())
	declareAuditFilter(f, &filter)
	heedFields(r, f)
	return filter, paramFaults(f)
}

func (s *Server) readAudit(r *http.Request) (p listParams, list listOf[views.AuditEntry], err error) {
	if p, err = pagedParams(r, "q"); err != nil {
		return p, list, err
	}
	filter, err := auditFilter(r)
	if err != nil {
		return p, list, err
	}
	filter.Text = p.text
	entries, err := s.Store.AuditLog(r.Context(), filter, p.size, p.offset())
	if err != nil {
		return p, list, err
	}
	list.Items = []views.AuditEntry{}
	for _, e := range entries {
		entry := views.AuditEntry{ID: e.ID, At: e.At, Person: e.User, Address: e.Address, Event: string(e.Event),
			Mode: string(e.Mode), Kind: e.Kind, ResourceID: e.ResourceID, Name: e.Subject, Detail: e.Detail,
			JobID: e.JobID, Outcome: string(e.Outcome)}
		entry.Text = entry.Sentence(s.titleOfDetail(r, e)).In(envOf(r).Lang)
		list.Items = append(list.Items, entry)
	}
	list.Total, err = p.total(r, len(entries), func(most int) (int, error) {
		return s.Store.CountAudit(r.Context(), filter, most)
	})
	return p, list, err
}

// titleOfDetail is that of the action or secret access which an entry names. It is empty if there is none such.
func (s *Server) titleOfDetail(r *http.Request, e store.AuditEntry) i18n.Key {
	kind, err := s.Kinds.Find(e.Mode, e.Kind)
	if err != nil {
		return ""
	}
	slug, _, _ := strings.Cut(e.Detail, " ")
	for _, offer := range kind.Titles(s.client(r), e.Mode) {
		if offer.Slug == slug {
			return offer.Title
		}
	}
	return ""
}

func (s *Server) auditPage(w http.ResponseWriter, r *http.Request) error {
	p, list, err := s.readAudit(r)
	if err != nil {
		return err
	}
	frame := views.Frame{Title: i18n.M("Audit log"), Section: views.AuditSection}
	return s.page(w, r, http.StatusOK, frame, views.AuditPage(list.Items, p.countedPager(len(list.Items), list.Total)))
}

func (s *Server) auditJSON(w http.ResponseWriter, r *http.Request) error {
	_, list, err := s.readAudit(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, list)
}
