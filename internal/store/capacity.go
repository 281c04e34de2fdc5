package store

import (
	"context"
	"database/sql"
	"time"

	"decort-console/internal/history"
)

// SetLevels keeps each as the last of its day, in its own zone.
func (p *Pass) SetLevels(ctx context.Context, levels []history.Level) error {
	return p.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return insertAll(ctx, tx, `INSERT INTO capacity (day, place, body) VALUES %s
			ON CONFLICT (day, place) DO UPDATE SET body = excluded.body`, levels, func(l history.Level) []any {
			return []any{history.DayOf(l.At).From.UnixMilli(), l.Place(), asJSON(l)}
		})
	})
}

// Trends lists the places that have been sampled since a time.
func (s *Store) Trends(ctx context.Context, since time.Time) (trends []history.Trend, err error) {
	levels, err := selectAll(ctx, s.readers, scanJSON[history.Level],
		`SELECT body FROM capacity WHERE day >= $1 ORDER BY place, day`, since.UnixMilli())
	for i, level := range levels {
		if i == 0 || level.Place() != levels[i-1].Place() {
			trends = append(trends, nil)
		}
		trends[len(trends)-1] = append(trends[len(trends)-1], level)
	}
	return trends, err
}
