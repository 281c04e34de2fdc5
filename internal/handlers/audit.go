package handlers

import (
	"net/http"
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
		list.Items = append(list.Items,
			views.AuditEntry{ID: e.ID, At: e.At, Person: e.User, Address: e.Address, Event: string(e.Event),
				Mode: string(e.Mode), Kind: e.Kind, ResourceID: e.ResourceID, Name: e.Subject, Detail: e.Detail,
				JobID: e.JobID})
	}
	list.Total, err = p.total(r, len(entries), func(most int) (int, error) {
		return s.Store.CountAudit(r.Context(), filter, most)
	})
	return p, list, err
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
