package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"decort-console/internal/history"
	"decort-console/internal/i18n"
)

// ErrPassLost means that collecting was stopped, or that another replica has taken it over.
var ErrPassLost = errors.New("the pass is no longer this replica's")

// History reads the collector's state.
func (s *Store) History(ctx context.Context) (history.State, error) {
	return readHistory(ctx, s.readers)
}

func readHistory(ctx context.Context, q querier) (history.State, error) {
	return selectOne(ctx, q, func(rows *sql.Rows) (state history.State, err error) {
		var body []byte
		if err := rows.Scan(&state.Owner, &body); err != nil {
			return state, err
		}
		err = json.Unmarshal(body, &state)
		return state, err
	}, `SELECT owner, body FROM history`)
}

// StartHistory has the collector read as a user, beginning at once. It takes over from any other.
func (s *Store) StartHistory(ctx context.Context, by Actor) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		changed, err := execute(ctx, tx, `UPDATE history SET owner = $1, began_at = 0 WHERE owner <> $1`, by.User)
		if changed == 0 || err != nil {
			return err
		}
		return audit(ctx, tx, AuditEntry{Actor: by, Event: HistorySwitched, Detail: "start"})
	})
}

// StopHistory also ends a pass that is under way. The time until the next start is a gap.
func (s *Store) StopHistory(ctx context.Context, by Actor) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		state, err := readHistory(ctx, tx)
		if state.Owner == "" || err != nil {
			return err
		}
		state.SampledAt, state.Problem = time.Time{}, i18n.Message{}
		_, err = execute(ctx, tx, `UPDATE history SET owner = '', body = $1, claim = '', claimed_until = 0`,
			asJSON(state))
		if err != nil {
			return err
		}
		return audit(ctx, tx, AuditEntry{Actor: by, Event: HistorySwitched, Detail: "stop"})
	})
}

// A Pass is one replica's turn to collect. Each of its writes stores its State too, and fails once the turn is lost.
type Pass struct {
	history.State
	store *Store
	claim string
}

// ClaimPass begins a pass at a time, if the last began long enough before. Otherwise it fails with ErrNotFound.
func (s *Store) ClaimPass(ctx context.Context, at time.Time, every, lease time.Duration) (*Pass, error) {
	const due = `owner <> '' AND began_at <= $1 AND claimed_until < $2`
	lastBy := at.Add(-every).UnixMilli()
	_, err := selectOne(ctx, s.readers, scanOne[int], `SELECT id FROM history WHERE `+due, lastBy, now())
	if err != nil {
		return nil, err
	}
	p := &Pass{store: s, claim: rand.Text()}
	return p, s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		claimed, err := execute(ctx, tx, `UPDATE history SET began_at = $3, claim = $4, claimed_until = $5 WHERE `+due,
			lastBy, now(), at.UnixMilli(), p.claim, now()+lease.Milliseconds())
		if claimed == 0 || err != nil {
			return cmp.Or(err, ErrNotFound)
		}
		p.State, err = readHistory(ctx, tx)
		return err
	})
}

// ImportHistory lends a pass while collecting is off, to store a past that was not collected: the demo's, or a test's.
func (s *Store) ImportHistory(ctx context.Context, add func(*Pass) error) (err error) {
	p := &Pass{store: s, claim: rand.Text()}
	claimed, err := s.execCounting(ctx, `UPDATE history SET claim = $1 WHERE owner = ''`, p.claim)
	if claimed == 0 || err != nil {
		return cmp.Or(err, ErrPassLost)
	}
	if p.State, err = s.History(ctx); err != nil {
		return err
	}
	return cmp.Or(add(p), p.Finish(ctx))
}

// Renew keeps other replicas off for a while longer.
func (p *Pass) Renew(ctx context.Context, lease time.Duration) error {
	held, err := p.store.execCounting(ctx, `UPDATE history SET claimed_until = $1 WHERE claim = $2`,
		now()+lease.Milliseconds(), p.claim)
	if held == 0 {
		return cmp.Or(err, ErrPassLost)
	}
	return err
}

// Finish ends the pass.
func (p *Pass) Finish(ctx context.Context) error {
	return p.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := execute(ctx, tx, `UPDATE history SET claim = '', claimed_until = 0`)
		return err
	})
}

// Notify tells the collector's owner, together with the State that remembers having done so.
func (p *Pass) Notify(ctx context.Context, n Notice) error {
	n.User = p.Owner
	return p.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return addNotice(ctx, tx, n) })
}

func (p *Pass) write(ctx context.Context, f func(context.Context, *sql.Tx) error) error {
	return p.store.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		held, err := execute(ctx, tx, `UPDATE history SET body = $1 WHERE claim = $2`, asJSON(p.State), p.claim)
		if held == 0 || err != nil {
			return cmp.Or(err, ErrPassLost)
		}
		return f(ctx, tx)
	})
}

// DropHistory removes the months of use that ended before a time, and older capacity and changes.
func (s *Store) DropHistory(ctx context.Context, before time.Time) error {
	const oldMonths = `SELECT max(last_at) FROM usage_spans WHERE level = 2 AND last_at < $1`
	return cmp.Or(
		s.dropAll(ctx, `DELETE FROM usage_spans WHERE (level, start) IN
			(SELECT level, start FROM usage_spans WHERE last_at <= (`+oldMonths+`) ORDER BY level LIMIT 1)`, before),
		s.dropAll(ctx, `DELETE FROM capacity WHERE day < $1`, before),
		s.dropAll(ctx, `DELETE FROM changes WHERE id IN (SELECT id FROM changes WHERE at < $1 LIMIT 1000)`, before))
}
