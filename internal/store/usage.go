package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
)

// The levels of a span.
const (
	sampleLevel = iota
	dayLevel
	monthLevel
)

// Accounts are those that a query is about. Nil is all of them.
type Accounts []decort.ID

func (a Accounts) narrow(c *conditions) {
	if a != nil {
		c.among("account_id", a)
	}
}

// AddUsage stores that an hourly use held for a period, and the holders that have changed.
func (p *Pass) AddUsage(
	ctx context.Context, period history.Period, hourly history.Usage, holders []history.Holder,
) error {
	return p.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		for _, part := range period.Split(history.DayOf) {
			starts := []time.Time{part.From, history.DayOf(part.From).From, history.MonthOf(part.From).From}
			for level, start := range starts {
				if err := addToSpan(ctx, tx, span{level: level, start: start.UnixMilli()}, part, hourly); err != nil {
					return err
				}
			}
		}
		return insertAll(ctx, tx, `INSERT INTO usage_holders (account_id, group_id, name, traffic) VALUES %s
			ON CONFLICT (account_id, group_id) DO UPDATE SET name = excluded.name, traffic = excluded.traffic`,
			holders, func(h history.Holder) []any { return []any{h.AccountID, h.GroupID, h.Name, h.Traffic} })
	})
}

// A span is a sample, a day or a month. Its Period runs from the first of its sampled time to the last.
type span struct {
	history.Period
	level    int
	start    int64
	sampled  time.Duration
	detailed bool
}

func addToSpan(ctx context.Context, tx *sql.Tx, to span, part history.Period, hourly history.Usage) error {
	first, last := part.From.UnixMilli(), part.To.UnixMilli()
	_, err := execute(ctx, tx, `INSERT INTO usage_spans (level, start, first_at, last_at, sampled, detailed)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (level, start)
		DO UPDATE SET last_at = excluded.last_at, sampled = usage_spans.sampled + excluded.sampled`,
		to.level, to.start, first, last, last-first, to.level > sampleLevel)
	if err != nil {
		return err
	}
	for accounts := range slices.Chunk(slices.Sorted(maps.Keys(hourly)), accountsAtOnce) {
		sums := history.Usage{}
		if err := addSpanTo(ctx, tx, sums, to, accounts, 1); err != nil {
			return err
		}
		err := insertAll(ctx, tx, `INSERT INTO usage_amounts (level, start, account_id, body) VALUES %s
			ON CONFLICT (level, start, account_id) DO UPDATE SET body = excluded.body`,
			accounts, func(id decort.ID) []any {
				sums.Add(id, hourly[id], part.Hours())
				return []any{to.level, to.start, id, asJSON(sums[id])}
			})
		if err != nil {
			return err
		}
	}
	return nil
}

const accountsAtOnce = 500

func addSpanTo(ctx context.Context, q querier, sums history.Usage, from span, of Accounts, share float64) error {
	c := &conditions{}
	c.add("level = ? AND start = ?", from.level, from.start)
	of.narrow(c)
	_, err := selectAll(ctx, q, func(rows *sql.Rows) (id decort.ID, err error) {
		var body []byte
		var use history.AccountUse
		if err := rows.Scan(&id, &body); err != nil {
			return id, err
		}
		err = json.Unmarshal(body, &use)
		sums.Add(id, use, share)
		return id, err
	}, `SELECT account_id, body FROM usage_amounts`+c.where(), c.args...)
	return err
}

// A Report is the use in a period, of which so many Hours were sampled.
type Report struct {
	history.Usage
	Hours float64
}

// Usage reads the fewest spans that make up a period. Of one that is cut and has no finer ones, it takes a share.
func (s *Store) Usage(ctx context.Context, period history.Period, of Accounts) (Report, error) {
	report := Report{Usage: history.Usage{}}
	err := s.addLevel(ctx, &report, monthLevel, period, of)
	return report, err
}

func (s *Store) addLevel(ctx context.Context, report *Report, level int, period history.Period, of Accounts) error {
	spans, err := selectAll(ctx, s.readers, scanSpan, `SELECT level, start, first_at, last_at, sampled, detailed
		FROM usage_spans WHERE level = $1 AND start < $3 AND first_at < $3 AND last_at > $2`,
		level, period.From.UnixMilli(), period.To.UnixMilli())
	for _, one := range spans {
		part := one.Within(period)
		if share := part.Hours() / one.Hours(); share < 1 && one.detailed {
			err = s.addLevel(ctx, report, level-1, part, of)
		} else {
			report.Hours += one.sampled.Hours() * share
			err = addSpanTo(ctx, s.readers, report.Usage, one, of, share)
		}
		if err != nil {
			break
		}
	}
	return err
}

func scanSpan(rows *sql.Rows) (one span, err error) {
	var first, last, sampled int64
	err = rows.Scan(&one.level, &one.start, &first, &last, &sampled, &one.detailed)
	one.From, one.To, one.sampled = time.UnixMilli(first), time.UnixMilli(last), time.Duration(sampled)*time.Millisecond
	return one, err
}

// RollUp drops the single samples of the days that ended before a time.
func (s *Store) RollUp(ctx context.Context, before time.Time) error {
	err := s.exec(ctx, `UPDATE usage_spans SET detailed = FALSE WHERE level = 1 AND detailed AND last_at < $1`,
		before.UnixMilli())
	if err != nil {
		return err
	}
	return s.dropAll(ctx, `DELETE FROM usage_spans WHERE level = 0 AND start IN (SELECT start FROM usage_spans
		WHERE level = 0 AND start < (SELECT max(last_at) FROM usage_spans WHERE level = 1 AND last_at < $1)
		LIMIT 4)`, before)
}

// Holders lists the accounts and groups that were ever sampled.
func (s *Store) Holders(ctx context.Context, of Accounts) ([]history.Holder, error) {
	c := &conditions{}
	of.narrow(c)
	return selectAll(ctx, s.readers, func(rows *sql.Rows) (h history.Holder, err error) {
		err = rows.Scan(&h.AccountID, &h.GroupID, &h.Name, &h.Traffic)
		return h, err
	}, `SELECT account_id, group_id, name, traffic FROM usage_holders`+c.where()+` ORDER BY name, account_id, group_id`,
		c.args...)
}
