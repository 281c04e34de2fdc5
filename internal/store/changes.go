package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/plan"
)

// Records reads those of some IDs that are stored.
func (s *Store) Records(ctx context.Context, kind string, ids []decort.ID) (map[decort.ID]history.Record, error) {
	c := &conditions{}
	c.equal("kind", kind)
	c.among("id", ids)
	records, err := selectAll(ctx, s.readers, scanJSON[history.Record], `SELECT body FROM records`+c.where(), c.args...)
	byID := make(map[decort.ID]history.Record, len(records))
	for _, record := range records {
		byID[record.ID] = record
	}
	return byID, err
}

// RecordIDs lists those of a kind.
func (s *Store) RecordIDs(ctx context.Context, kind string) ([]decort.ID, error) {
	return selectAll(ctx, s.readers, scanOne[decort.ID], `SELECT id FROM records WHERE kind = $1 ORDER BY id`, kind)
}

// An Update is what a page of a list has shown to be new.
type Update struct {
	Kind    string
	Records []history.Record
	Gone    []decort.ID
	Changes []history.Change
}

// Apply stores changes together with the records that have them, so that each is found once.
func (p *Pass) Apply(ctx context.Context, u Update) error {
	if len(u.Records)+len(u.Gone)+len(u.Changes) == 0 {
		return nil
	}
	return p.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		gone := &conditions{}
		gone.equal("kind", u.Kind)
		gone.among("id", u.Gone)
		if _, err := execute(ctx, tx, `DELETE FROM records`+gone.where(), gone.args...); err != nil {
			return err
		}
		err := insertAll(ctx, tx, `INSERT INTO records (kind, id, body) VALUES %s
			ON CONFLICT (kind, id) DO UPDATE SET body = excluded.body`,
			u.Records, func(r history.Record) []any { return []any{u.Kind, r.ID, asJSON(r)} })
		if err != nil {
			return err
		}
		return insertAll(ctx, tx,
			`INSERT INTO changes (at, kind, resource, account_id, group_id, left_group, vm, person, name, body)
 VALUES %s`,
			u.Changes, func(c history.Change) []any {
				return []any{c.At.UnixMilli(), c.Kind, plan.Resource(c.Kind, c.ID.String()), c.AccountID, c.GroupID,
					sql.NullInt64{Int64: int64(c.FormerGroupID), Valid: c.FormerGroupID != 0}, nullable(c.VM),
					strings.ToLower(c.By), strings.ToLower(c.Name), asJSON(c)}
			})
	})
}

// A ChangeFilter narrows a list of changes. Empty fields match all.
type ChangeFilter struct {
	Accounts Accounts
	GroupID  decort.ID
	Kind     string
	// Resources are as plan.Resource names them.
	Resources []string
	// Person and Text are parts of the author's name and of the resource's.
	Person, Text string
	From, Before time.Time
}

func (f ChangeFilter) conditions() *conditions {
	c := &conditions{}
	f.Accounts.narrow(c)
	c.equal("kind", f.Kind)
	if f.GroupID != 0 {
		c.add("(group_id = ? OR left_group = ?)", f.GroupID, f.GroupID)
	}
	if len(f.Resources) > 0 {
		listed := bindAll(c, f.Resources)
		c.add("(resource IN " + listed + " OR vm IN " + listed + ")")
	}
	if f.Person != "" {
		c.add(`person LIKE ? ESCAPE '\'`, containing(f.Person))
	}
	if f.Text != "" {
		c.add(`name LIKE ? ESCAPE '\'`, containing(f.Text))
	}
	if !f.From.IsZero() {
		c.add("at >= ?", f.From.UnixMilli())
	}
	if !f.Before.IsZero() {
		c.add("at < ?", f.Before.UnixMilli())
	}
	return c
}

// Changes lists some, newest first.
func (s *Store) Changes(ctx context.Context, filter ChangeFilter, limit, offset int) ([]history.Change, error) {
	c := filter.conditions()
	query := `SELECT body FROM changes` + c.where() + ` ORDER BY at DESC, id DESC LIMIT ` + c.bind(limit) +
		` OFFSET ` + c.bind(offset)
	return selectAll(ctx, s.readers, scanJSON[history.Change], query, c.args...)
}

// CountChanges stops at most.
func (s *Store) CountChanges(ctx context.Context, filter ChangeFilter, most int) (int, error) {
	return count(ctx, s.readers, "changes", filter.conditions(), most)
}
