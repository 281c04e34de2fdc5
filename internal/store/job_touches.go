package store

import (
	"context"
	"slices"

	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// noteTouches leaves out a parent, whose children each have their own.
func (tx *Tx) noteTouches(j *job.Job, seq int64) error {
	others := slices.DeleteFunc(slices.Clone(j.Resources), func(resource string) bool {
		return j.Children > 0 || resource == plan.Resource(j.Kind, j.ResourceID)
	})
	return insertAll(tx.ctx, tx.sql, `INSERT INTO job_touches (resource, job_seq) VALUES %s ON CONFLICT DO NOTHING`,
		others, func(resource string) []any { return []any{resource, seq} })
}

// JobsTouching lists the latest jobs on a resource, whether it is their subject or not, without their Work.
func (s *Store) JobsTouching(ctx context.Context, kind, id string, most int) ([]*job.Job, error) {
	return selectAll(ctx, s.readers, scanJSON[*job.Job], `SELECT body FROM jobs WHERE seq IN (
		SELECT seq FROM (SELECT seq FROM jobs WHERE kind = $1 AND resource_id = $2 ORDER BY seq DESC LIMIT $4) AS own
		UNION ALL
		SELECT job_seq FROM (SELECT job_seq FROM job_touches WHERE resource = $3 ORDER BY job_seq DESC LIMIT $4) AS others
		) ORDER BY seq DESC LIMIT $4`, kind, id, plan.Resource(kind, id), most)
}
