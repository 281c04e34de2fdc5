package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"decort-console/internal/job"
)

// Job returns a job with its Work.
func (s *Store) Job(ctx context.Context, id string) (*job.Job, error) {
	return s.job(ctx, s.readers, `id = $1`, id)
}

func (s *Store) job(ctx context.Context, q querier, where string, args ...any) (*job.Job, error) {
	return selectOne(ctx, q, func(rows *sql.Rows) (*job.Job, error) {
		var j job.Job
		var body, sealed []byte
		if err := rows.Scan(&body, &sealed, &j.Credential.ID, &j.Position, &j.Epoch); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(body, &j); err != nil || sealed == nil {
			return &j, err
		}
		work, err := s.sealer.open(j.ID, sealed)
		if err != nil {
			return nil, err
		}
		return &j, json.Unmarshal(work, &j.Work)
	}, `SELECT body, sealed, coalesce(credential_id, ''), position, epoch FROM jobs WHERE `+where, args...)
}

// JobByKey returns the job that an owner's idempotency key made, ErrNotFound or ErrKeyReused.
func (s *Store) JobByKey(ctx context.Context, owner, key, requestDigest string) (*job.Job, error) {
	return s.jobByKey(ctx, s.readers, owner, key, requestDigest)
}

func (s *Store) jobByKey(ctx context.Context, q querier, owner, key, requestDigest string) (*job.Job, error) {
	const byKey = `owner = $1 AND idempotency_key = $2`
	digest, err := selectOne(ctx, q, scanOne[string], `SELECT request_digest FROM jobs WHERE `+byKey, owner, key)
	if err != nil {
		return nil, err
	}
	if digest != s.sealer.blind(requestDigest) && digest != requestDigest { // a database of the first schema has it unkeyed
		return nil, ErrKeyReused
	}
	return s.job(ctx, q, byKey, owner, key)
}

// A JobFilter narrows a list of jobs. Empty fields match all.
type JobFilter struct {
	Owner            string
	States           []job.State
	Kind, ResourceID string
	// Action is a slug, which may follow a kind, as in vms/stop.
	Action string
	// Text is part of the subject's name, a job's ID, or a resource's after a #.
	Text string
	// ParentID lists a job's children, in their order. NoChildren leaves out every child.
	ParentID   string
	NoChildren bool
}

// conditions is the whole filter, for a query that reads few rows whatever the text.
func (f JobFilter) conditions() *conditions { return f.search().conditions(term{}) }

func (f JobFilter) search() search {
	c := &conditions{}
	if f.ParentID == "" {
		c.equal("owner", f.Owner)
	} else {
		c.equal("owner || ''", f.Owner) // which no index serves, so that the parent's is used
	}
	c.equal("kind", f.Kind)
	c.equal("resource_id", f.ResourceID)
	if kind, action, ofKind := strings.Cut(f.Action, "/"); ofKind {
		c.add("kind = ?", kind)
		c.add("action = ?", action)
	} else {
		c.equal("action", f.Action)
	}
	c.equal("parent_id", f.ParentID)
	if f.NoChildren {
		c.add("parent_id IS NULL")
	}
	if len(f.States) > 0 {
		oneOf(c, "state", f.States)
	}
	q := search{table: "jobs", key: "seq", order: []string{"seq"}, filter: c}
	if f.Text != "" {
		t := term{text: f.Text, column: "subject", index: "jobs_subject",
			id: f.Text, idColumn: "id", idIndex: "sqlite_autoindex_jobs_1"}
		if id := numberedID(f.Text); id != "" {
			t.id, t.idColumn, t.idIndex = id, "resource_id", "jobs_resource_id"
		}
		q.terms = []term{t}
	}
	return q
}

// fewJobsOrder is the order of a list that does not grow with the history, and is empty for any other.
func (f JobFilter) fewJobsOrder() string {
	switch {
	case f.ParentID != "":
		return ` ORDER BY seq`
	case len(f.States) > 1:
		// These are the unfinished jobs. An index that has the order would be read through the whole history.
		return ` ORDER BY seq + 0 DESC`
	}
	return ""
}

// Jobs lists jobs, newest first, without their Work.
func (s *Store) Jobs(ctx context.Context, filter JobFilter, limit, offset int) ([]*job.Job, error) {
	if order := filter.fewJobsOrder(); order != "" {
		c := filter.conditions()
		query := `SELECT body FROM jobs` + c.where() + order + ` LIMIT ` + c.bind(limit) + ` OFFSET ` + c.bind(offset)
		return selectAll(ctx, s.readers, scanJSON[*job.Job], query, c.args...)
	}
	query, args, err := s.searchPage(ctx, filter.search(), "body", limit, offset)
	if err != nil {
		return nil, err
	}
	return selectAll(ctx, s.readers, scanJSON[*job.Job], query, args...)
}

// CountJobs counts jobs, but stops at most, so that its time does not grow with the table.
func (s *Store) CountJobs(ctx context.Context, filter JobFilter, most int) (int, error) {
	if filter.fewJobsOrder() != "" {
		return count(ctx, s.readers, "jobs", filter.conditions(), most)
	}
	return s.searchCount(ctx, filter.search(), most)
}

func count(ctx context.Context, q querier, table string, c *conditions, most int) (int, error) {
	query := `SELECT count(*) FROM (SELECT 1 FROM ` + table + c.where() + ` LIMIT ` + c.bind(most) + `) AS counted`
	return selectOne(ctx, q, scanOne[int], query, c.args...)
}

// JobsActiveSince lists those that may have sent something since a time, children too, without their Work.
func (s *Store) JobsActiveSince(ctx context.Context, since time.Time) ([]*job.Job, error) {
	return selectAll(ctx, s.readers, scanJSON[*job.Job], `WITH active AS (
			SELECT id FROM jobs
				WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled') AND updated_at >= $1
			UNION ALL SELECT id FROM jobs
				WHERE state IN ('queued', 'running', 'needs_attention', 'needs_sign_in'))
		SELECT body FROM jobs WHERE seq IN (
			SELECT seq FROM jobs WHERE id IN (SELECT id FROM active)
			UNION SELECT seq FROM jobs WHERE parent_id IN (SELECT id FROM active))`, since.UnixMilli())
}
