package store

import (
	"context"
	"database/sql"
	"time"
)

// An AuditFilter narrows the audit log. Empty fields match all.
type AuditFilter struct {
	// Person is part of a user's name. Text is part of a resource's name, or its ID.
	Person, Text string
	Event        AuditEvent
	Kind         string
	// From is inclusive, and Before is not.
	From, Before time.Time
}

func (f AuditFilter) conditions() *conditions {
	c := &conditions{}
	c.equal("event", string(f.Event))
	c.equal("kind", f.Kind)
	if f.Person != "" {
		c.add(`lower(actor) LIKE ? ESCAPE '\'`, containing(f.Person))
	}
	if f.Text != "" {
		c.add(`(subject_lower LIKE ? ESCAPE '\' OR resource_id = ?)`, containing(f.Text), f.Text)
	}
	if !f.From.IsZero() {
		c.add("at >= ?", f.From.UnixMilli())
	}
	if !f.Before.IsZero() {
		c.add("at < ?", f.Before.UnixMilli())
	}
	return c
}

// AuditLog lists entries, newest first.
func (s *Store) AuditLog(ctx context.Context, filter AuditFilter, limit, offset int) ([]AuditEntry, error) {
	c, order := filter.conditions(), ` ORDER BY id DESC`
	if !filter.From.IsZero() || !filter.Before.IsZero() {
		order = ` ORDER BY at DESC, id DESC` // so that one index gives both the days and the order
	}
	query := `SELECT id, at, actor, address, event, mode, kind, resource_id, subject, detail, job_id FROM audit` +
		c.where() + order + ` LIMIT ` + c.bind(limit) + ` OFFSET ` + c.bind(offset)
	return selectAll(ctx, s.readers, func(rows *sql.Rows) (e AuditEntry, err error) {
		var at int64
		err = rows.Scan(&e.ID, &at, &e.User, &e.Address, &e.Event, &e.Mode, &e.Kind, &e.ResourceID, &e.Subject, &e.Detail, &e.JobID)
		e.At = time.UnixMilli(at)
		return e, err
	}, query, c.args...)
}

// CountAudit counts entries, but stops at most.
func (s *Store) CountAudit(ctx context.Context, filter AuditFilter, most int) (int, error) {
	return count(ctx, s.readers, "audit", filter.conditions(), most)
}
