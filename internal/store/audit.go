package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"decort-console/internal/decort"
)

// AuditEvent is what kind of thing a person did.
type AuditEvent string

// The audited events.
const (
	SignedIn        AuditEvent = "sign_in"
	SignInFailed    AuditEvent = "sign_in_failed"
	SignedOut       AuditEvent = "sign_out"
	JobSubmitted    AuditEvent = "job"
	JobDecided      AuditEvent = "job_decision"
	Revealed        AuditEvent = "reveal"
	Downloaded      AuditEvent = "download"
	Opened          AuditEvent = "open"
	AccessChanged   AuditEvent = "standing_access"
	ScheduleChanged AuditEvent = "schedule"
	HistorySwitched AuditEvent = "history"
	PricesChanged   AuditEvent = "prices"
)

// An Actor is a person, and where their request came from.
type Actor struct {
	User    string
	Address string
}

// An AuditEntry says who did what, when, from where and on what.
type AuditEntry struct {
	ID int64
	At time.Time
	Actor
	Event      AuditEvent
	Mode       decort.Mode
	Kind       string
	ResourceID string
	Subject    string
	// Detail is the slug of the action, secret access, decision or authenticator.
	Detail string
	JobID  string
}

// Audit appends to the audit log.
func (s *Store) Audit(ctx context.Context, entry AuditEntry) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if entry.Event == SignedIn {
			if err := rememberUser(ctx, tx, entry.User); err != nil {
				return err
			}
		}
		return audit(ctx, tx, entry)
	})
}

func audit(ctx context.Context, tx *sql.Tx, e AuditEntry) error {
	_, err := execute(ctx, tx,
		`INSERT INTO audit (at, actor, address, event, mode, kind, resource_id, subject, subject_lower, detail, job_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		now(), e.User, e.Address, e.Event, e.Mode, e.Kind, e.ResourceID, e.Subject, strings.ToLower(e.Subject),
		e.Detail, e.JobID)
	return err
}
