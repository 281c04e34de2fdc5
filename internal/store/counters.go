package store

import (
	"context"
	"database/sql"
)

// A Counter counts things by their outcome, for all replicas together.
type Counter string

// The counters.
const (
	JobsEnded       Counter = "jobs"
	DeliveriesEnded Counter = "deliveries"
)

func increment(ctx context.Context, tx *sql.Tx, counter Counter, outcome string) error {
	_, err := execute(ctx, tx, `INSERT INTO counters (name, outcome, total) VALUES ($1, $2, 1)
		ON CONFLICT (name, outcome) DO UPDATE SET total = counters.total + 1`, counter, outcome)
	return err
}

// Totals reads a counter. An outcome that has never come is left out.
func (s *Store) Totals(ctx context.Context, counter Counter) (map[string]int64, error) {
	totals := map[string]int64{}
	_, err := selectAll(ctx, s.readers, func(rows *sql.Rows) (outcome string, err error) {
		var total int64
		err = rows.Scan(&outcome, &total)
		totals[outcome] = total
		return outcome, err
	}, `SELECT outcome, total FROM counters WHERE name = $1`, counter)
	return totals, err
}
