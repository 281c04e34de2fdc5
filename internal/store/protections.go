package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// The audited changes of a protection. Their detail is its reason.
const (
	Protected   AuditEvent = "protected"
	Unprotected AuditEvent = "unprotected"
)

// A ProtectionMark parts the protections that were set up to some moment from those that came later.
// It is 0 while there is none.
type ProtectionMark int64

const markProtections = `SELECT coalesce(max(id), 0) FROM protections`

// MarkProtections returns the mark of this moment.
func (s *Store) MarkProtections(ctx context.Context) (ProtectionMark, error) {
	return selectOne(ctx, s.readers, scanOne[ProtectionMark], markProtections)
}

// ProtectedSince reports whether any protection has been set since a mark.
func (tx *Tx) ProtectedSince(mark ProtectionMark) (bool, error) {
	latest, err := selectOne(tx.ctx, tx.sql, scanOne[ProtectionMark], markProtections)
	return latest > mark, err
}

// Protections lists those that are set on the resources, in the resources' order.
func (s *Store) Protections(ctx context.Context, resources ...string) ([]plan.Protection, error) {
	return protectionsOn(ctx, s.readers, resources)
}

func protectionsOn(ctx context.Context, q querier, resources []string) (all []plan.Protection, err error) {
	for some := range slices.Chunk(resources, resourcesInOneQuery) {
		c := &conditions{}
		oneOf(c, "resource", some)
		found, err := selectAll(ctx, q, scanProtection, `SELECT id, body FROM protections`+c.where(), c.args...)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(found, func(a, b plan.Protection) int {
			return slices.Index(some, a.Resource) - slices.Index(some, b.Resource)
		})
		all = append(all, found...)
	}
	return all, nil
}

// ProtectionsWithin lists those on what was in a holder when it was protected.
func (s *Store) ProtectionsWithin(ctx context.Context, holder string) ([]plan.Protection, error) {
	return selectAll(ctx, s.readers, scanProtection,
		`SELECT id, body FROM protections WHERE holders LIKE $1 ESCAPE '\' ORDER BY id`, containing(" "+holder+" "))
}

func scanProtection(rows *sql.Rows) (p plan.Protection, err error) {
	var body []byte
	if err := rows.Scan(&p.ID, &body); err != nil {
		return p, err
	}
	err = json.Unmarshal(body, &p)
	return p, err
}

// SeedProtection sets a protection with no job, for the demo.
func (s *Store) SeedProtection(ctx context.Context, p plan.Protection) error {
	return s.ChangeJobs(ctx, p.At, func(tx *Tx) error { return tx.setProtection(p.Resource, &p) })
}

// ChangeProtection makes a job's step i, which sets or lifts a protection. The step fails if the protection that it
// would replace asks for an approval which the job lacks.
func (tx *Tx) ChangeProtection(j *job.Job, i int, by Actor) error {
	change := j.Work.Steps[i].Protect
	former, err := protectionsOn(tx.ctx, tx.sql, []string{change.Resource})
	if err != nil {
		return err
	}
	if len(former) > 0 && former[0].SecondPerson {
		if barred := j.Barred(former); !barred.IsZero() {
			j.FailStep(i, plan.Failure{Message: barred}, tx.Now)
			return nil
		}
	}
	j.CompleteStep(i, tx.Now)
	event, reason := Unprotected, j.Reason
	if change.To != nil {
		change.To.By, change.To.At = j.Owner, tx.Now
		event, reason = Protected, change.To.Reason
	}
	if err := tx.setProtection(change.Resource, change.To); err != nil {
		return err
	}
	return tx.Audit(j, by, event, reason)
}

// protectAtOnce ends a new job that only changes a protection and has nothing to wait for.
// So the protection holds from the answer on, ahead of all that is in the queue.
func (tx *Tx) protectAtOnce(j *job.Job, by Actor) error {
	if j.State != job.Queued || j.Work.Steps[0].Kind() != plan.ProtectStep {
		return nil
	}
	if err := tx.ChangeProtection(j, 0, by); err != nil {
		return err
	}
	if !j.Failure.IsZero() {
		return j.Failure.Message
	}
	j.Settle(tx.Now)
	return nil
}

func (tx *Tx) setProtection(resource string, p *plan.Protection) error {
	_, err := execute(tx.ctx, tx.sql, `DELETE FROM protections WHERE resource = $1`, resource)
	if err != nil || p == nil {
		return err
	}
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	_, err = execute(tx.ctx, tx.sql, `INSERT INTO protections (resource, holders, body) VALUES ($1, $2, $3)`,
		resource, " "+strings.Join(p.Within, " ")+" ", string(body))
	return err
}
