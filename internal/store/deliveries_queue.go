package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"decort-console/internal/i18n"
)

// An Attempt is a delivery that one replica has claimed.
type Attempt struct {
	Delivery
	To Destination
	// Until is when the claim ends.
	Until time.Time
}

// nextDelivery passes over busy channels, so one that is slow takes a single sender.
const nextDelivery = deliveryQuery + ` WHERE state = 'pending' AND due_at <= $1 AND busy_until <= $1
	ORDER BY due_at, deliveries.id LIMIT 1`

// ClaimDelivery takes the delivery that has been due longest, and its channel, for the length of a lease.
// It gives ErrNotFound if none is due.
func (s *Store) ClaimDelivery(ctx context.Context, now time.Time, lease time.Duration) (a Attempt, err error) {
	// Most often there is none, and finding that out must not make jobs wait to write.
	if _, err := selectOne(ctx, s.readers, scanDelivery, nextDelivery, now.UnixMilli()); err != nil {
		return a, err
	}
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if a.Delivery, err = selectOne(ctx, tx, scanDelivery, nextDelivery, now.UnixMilli()); err != nil {
			return err
		}
		if a.To, err = s.destination(ctx, tx, a.Channel.ID); err != nil {
			return err
		}
		a.Attempts++
		a.Until = now.Add(lease)
		_, err = execute(ctx, tx, `UPDATE channels SET busy_until = $1 WHERE id = $2`, a.Until.UnixMilli(),
			a.Channel.ID)
		if err != nil {
			return err
		}
		_, err = execute(ctx, tx, `UPDATE deliveries SET attempts = $1 WHERE id = $2`, a.Attempts, a.ID)
		return err
	})
	return a, err
}

// A Result is how an Attempt ended.
type Result struct {
	State   DeliveryState
	Problem i18n.Message
	// One that is still Pending is tried again at RetryAt. The channel's other deliveries wait until PauseUntil.
	RetryAt, PauseUntil time.Time
	// Notice, unless it is nil, goes to the bell alone.
	Notice *Notice
}

// FinishAttempt stores a result and frees the channel. Of an attempt that a later one has overtaken,
// only a success counts.
func (s *Store) FinishAttempt(ctx context.Context, a Attempt, r Result) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := execute(ctx, tx, `UPDATE channels SET busy_until = 0 WHERE id = $1 AND busy_until = $2`,
			a.Channel.ID, a.Until.UnixMilli())
		if err != nil {
			return err
		}
		c := &conditions{args: []any{r.State, asJSON(r.Problem), r.RetryAt.UnixMilli(), now()}}
		c.add("id = ? AND state <> 'delivered'", a.ID)
		if r.State != Delivered {
			c.add("state = 'pending' AND attempts = ?", a.Attempts)
		}
		changed, err := execute(ctx, tx,
			`UPDATE deliveries SET state = $1, problem = $2, due_at = $3, updated_at = $4`+c.where(), c.args...)
		if changed == 0 || err != nil {
			return err
		}
		if r.State == Pending {
			_, err = execute(ctx, tx, `UPDATE deliveries SET due_at = $1
				WHERE state = 'pending' AND channel_id = $2 AND due_at > 0 AND due_at < $1`,
				r.PauseUntil.UnixMilli(), a.Channel.ID)
			return err
		}
		if r.Notice != nil {
			_, err = insertNotice(ctx, tx, *r.Notice, true)
		}
		return errors.Join(err, increment(ctx, tx, DeliveriesEnded, string(r.State)))
	})
}
