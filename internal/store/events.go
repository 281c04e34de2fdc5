package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"decort-console/internal/job"
)

// An Event is a job as it was after one change.
type Event struct {
	ID  int64
	Job *job.Job
}

// Events returns up to limit events after an ID, oldest first. An empty owner means everyone.
func (s *Store) Events(ctx context.Context, owner string, after int64, limit int) ([]Event, error) {
	c := &conditions{}
	c.equal("owner", owner)
	c.add("id > ?", after)
	query := `SELECT id, body FROM events` + c.where() + ` ORDER BY id LIMIT ` + c.bind(limit)
	return selectAll(ctx, s.readers, func(rows *sql.Rows) (e Event, err error) {
		var body []byte
		if err := rows.Scan(&e.ID, &body); err != nil {
			return e, err
		}
		err = json.Unmarshal(body, &e.Job)
		return e, err
	}, query, c.args...)
}

// LastEventID returns the ID of an owner's newest event, or 0. An empty owner means everyone.
func (s *Store) LastEventID(ctx context.Context, owner string) (int64, error) {
	c := &conditions{}
	c.equal("owner", owner)
	return selectOne(ctx, s.readers, scanOne[int64], `SELECT coalesce(max(id), 0) FROM events`+c.where(), c.args...)
}
