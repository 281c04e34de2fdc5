package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// An AuditFilter narrows the audit log. Empty fields match all.
type AuditFilter struct {
	// Person is part of a user's name. Text is part of a resource's name, or its ID, with or without a #.
	Person, Text string
	Event        AuditEvent
	Kind         string
	// From is inclusive, and Before is not.
	From, Before time.Time
}

func (f AuditFilter) search() search {
	c := &conditions{}
	c.equal("event", string(f.Event))
	c.equal("kind", f.Kind)
	if !f.From.IsZero() {
		c.add("at >= ?", f.From.UnixMilli())
	}
	if !f.Before.IsZero() {
		c.add("at < ?", f.Before.UnixMilli())
	}
	q := search{table: "audit", key: "id", order: []string{"id"}, filter: c}
	if !f.From.IsZero() || !f.Before.IsZero() {
		q.order = []string{"at", "id"} // so that one index gives both the days and the order
	}
	if f.Text != "" {
		q.terms = append(q.terms, term{
			text: f.Text, column: "subject_lower", index: "audit_subject", idColumn: "resource_id",
			idIndex: "audit_resource_id", id: cmp.Or(numberedID(f.Text), f.Text),
		})
	}
	if f.Person != "" {
		q.terms = append(q.terms, term{text: f.Person, column: "lower(actor)", index: "audit_actor"})
	}
	return q
}

// AuditLog lists entries, newest first.
func (s *Store) AuditLog(ctx context.Context, filter AuditFilter, limit, offset int) ([]AuditEntry, error) {
	const columns = `id, at, actor, address, event, mode, kind, resource_id, subject, detail, job_id, outcome`
	query, args, err := s.searchPage(ctx, filter.search(), columns, limit, offset)
	if err != nil {
		return nil, err
	}
	return selectAll(ctx, s.readers, func(rows *sql.Rows) (e AuditEntry, err error) {
		var at int64
		err = rows.Scan(&e.ID, &at, &e.User, &e.Address, &e.Event, &e.Mode, &e.Kind, &e.ResourceID, &e.Subject,
			&e.Detail, &e.JobID, &e.Outcome)
		e.At = time.UnixMilli(at)
		return e, err
	}, query, args...)
}

// CountAudit counts entries, but stops at most.
func (s *Store) CountAudit(ctx context.Context, filter AuditFilter, most int) (int, error) {
	return s.searchCount(ctx, filter.search(), most)
}
