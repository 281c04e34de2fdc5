package store

import (
	"context"
	"time"
)

// LastJobEnd is when the latest of an owner's jobs ended, children apart, in Unix milliseconds.
// It is 0 if none has ended since a time.
func (s *Store) LastJobEnd(ctx context.Context, owner string, since time.Time) (int64, error) {
	// Joining the owner to "" keeps the database on the index of ended jobs, where only the recent ones are read.
	return selectOne(ctx, s.readers, scanOne[int64], `SELECT coalesce(max(updated_at), 0) FROM jobs
		WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled') AND updated_at >= $1
		AND owner || '' = $2`, since.UnixMilli(), owner)
}
