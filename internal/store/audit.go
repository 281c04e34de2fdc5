package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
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

// An Outcome is how a job or a download ended. Other events have none.
type Outcome string

// The outcomes. A job that has ended has its state for one.
const (
	Unfinished Outcome = "unfinished"
	Succeeded  Outcome = "succeeded"
	Failed     Outcome = "failed"
	CutShort   Outcome = "cut_short"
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
	Detail  string
	JobID   string
	Outcome Outcome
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

// BeginAudit records something that takes time. Its entry stays Unfinished until EndAudit, and so after a crash.
func (s *Store) BeginAudit(ctx context.Context, entry AuditEntry) (id int64, err error) {
	entry.Outcome = Unfinished
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		id, err = insertAudit(ctx, tx, entry)
		return err
	})
	return id, err
}

// EndAudit records how it ended.
func (s *Store) EndAudit(ctx context.Context, id int64, outcome Outcome) error {
	return s.exec(ctx, `UPDATE audit SET outcome = $1 WHERE id = $2`, outcome, id)
}

// auditOutcome brings a job's entry up to date. A create has learnt its resource's ID by its end.
func (tx *Tx) auditOutcome(j *job.Job) error {
	outcome := Unfinished
	if j.State.Ended() {
		outcome = Outcome(j.State)
	}
	_, err := execute(tx.ctx, tx.sql,
		`UPDATE audit SET outcome = $1, resource_id = $2 WHERE job_id = $3 AND event = 'job'`,
		outcome, j.ResourceID, j.ID)
	return err
}

func audit(ctx context.Context, tx *sql.Tx, e AuditEntry) error {
	_, err := insertAudit(ctx, tx, e)
	return err
}

func insertAudit(ctx context.Context, tx *sql.Tx, e AuditEntry) (id int64, err error) {
	if e.Event == JobSubmitted {
		e.Outcome = Unfinished
	}
	return selectOne(ctx, tx, scanOne[int64], `INSERT INTO audit
		(at, actor, address, event, mode, kind, resource_id, subject, subject_lower, detail, job_id, outcome)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING id`,
		now(), e.User, e.Address, e.Event, e.Mode, e.Kind, e.ResourceID, e.Subject, strings.ToLower(e.Subject),
		e.Detail, e.JobID, e.Outcome)
}
