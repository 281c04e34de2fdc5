package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"decort-console/internal/i18n"
)

// ErrTooManyTests means that a user has sent as many tests as they may for now.
var ErrTooManyTests = errors.New("the user has sent too many tests")

// DeliveryState is where a delivery is.
type DeliveryState string

// The states of a delivery. The SQL spells them out, so that its partial index is used.
const (
	Pending     DeliveryState = "pending"
	Delivered   DeliveryState = "delivered"
	Undelivered DeliveryState = "failed"
)

// A Delivery is one notice on its way to one channel.
type Delivery struct {
	ID       int64
	Notice   StoredNotice
	Channel  Channel
	State    DeliveryState
	Attempts int
	// Problem is why the last attempt failed.
	Problem i18n.Message
	// DueAt is the time of the next attempt at one that is Pending.
	DueAt, UpdatedAt time.Time
}

const (
	deliveryTables = `deliveries JOIN notices ON notices.id = notice_id JOIN channels ON channels.id = channel_id`
	deliveryQuery  = `SELECT ` + noticeColumns + `, ` + channelColumns +
		`, deliveries.id, state, attempts, problem, due_at, updated_at FROM ` + deliveryTables
)

func scanDelivery(rows *sql.Rows) (d Delivery, err error) {
	var createdAt, dueAt, updatedAt int64
	var problem []byte
	d.Notice, err = scanNoticeAnd(rows, &d.Channel.ID, &d.Channel.Kind, &d.Channel.Name, &d.Channel.Lang, &createdAt,
		&d.ID, &d.State, &d.Attempts, &problem, &dueAt, &updatedAt)
	if err != nil {
		return d, err
	}
	d.Channel.CreatedAt = time.UnixMilli(createdAt).UTC()
	d.DueAt, d.UpdatedAt = time.UnixMilli(dueAt).UTC(), time.UnixMilli(updatedAt).UTC()
	err = json.Unmarshal(problem, &d.Problem)
	return d, err
}

// Deliveries lists a user's deliveries, newest first.
func (s *Store) Deliveries(ctx context.Context, user string, limit, offset int) ([]Delivery, error) {
	return selectAll(ctx, s.readers, scanDelivery,
		deliveryQuery+` WHERE channels.owner = $1 ORDER BY deliveries.id DESC LIMIT $2 OFFSET $3`, user, limit, offset)
}

// CountDeliveries counts a user's deliveries, up to most.
func (s *Store) CountDeliveries(ctx context.Context, user string, most int) (int, error) {
	c := &conditions{}
	c.add("channels.owner = ?", user)
	return count(ctx, s.readers, deliveryTables, c, most)
}

// Delivery reads one of a user's deliveries.
func (s *Store) Delivery(ctx context.Context, user string, id int64) (Delivery, error) {
	return selectOne(ctx, s.readers, scanDelivery,
		deliveryQuery+` WHERE channels.owner = $1 AND deliveries.id = $2`, user, id)
}

// Redeliver queues a user's delivery again if it has failed, and is not a test. It reports whether it did.
func (s *Store) Redeliver(ctx context.Context, user string, id int64) (bool, error) {
	changed, err := s.execCounting(ctx, `UPDATE deliveries SET state = 'pending', due_at = $1, updated_at = $1
		WHERE id = $2 AND state = 'failed'
		AND EXISTS (SELECT 1 FROM notices WHERE notices.id = notice_id AND owner = $3 AND topic <> $4)`,
		now(), id, user, TopicTest)
	return changed > 0, err
}

// AddTest stores a test for one of its user's channels alone, and returns the ID of its delivery. If a test is still
// on its way there, it returns that one. With no channel, the test is for the bell. A user may send perHour tests.
func (s *Store) AddTest(ctx context.Context, n Notice, channelID string, perHour int) (deliveryID int64, err error) {
	n.Topic = TopicTest
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		deliveryID, err = selectOne(ctx, tx, scanOne[int64], `SELECT deliveries.id FROM `+deliveryTables+
			` WHERE channels.owner = $1 AND channel_id = $2 AND state = 'pending' AND topic = $3`,
			n.User, channelID, TopicTest)
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		sent, err := selectOne(ctx, tx, scanOne[int],
			`SELECT count(*) FROM notices WHERE owner = $1 AND topic = $2 AND at > $3`,
			n.User, TopicTest, now()-time.Hour.Milliseconds())
		if err != nil {
			return err
		}
		if sent >= perHour {
			return ErrTooManyTests
		}
		noticeID, err := insertNotice(ctx, tx, n, channelID == "")
		if channelID == "" || err != nil {
			return err
		}
		// A person waits for it, so it is due before any other.
		deliveryID, err = selectOne(ctx, tx, scanOne[int64],
			`INSERT INTO deliveries (notice_id, channel_id, state, due_at, updated_at)
			SELECT notices.id, channels.id, 'pending', 0, at
			FROM notices JOIN channels ON channels.owner = notices.owner
			WHERE notices.id = $1 AND channels.id = $2 RETURNING id`, noticeID, channelID)
		return err
	})
	return deliveryID, err
}

// PendingDeliveries counts those that are yet to be made, and gives the time of the oldest notice among them.
func (s *Store) PendingDeliveries(ctx context.Context) (pending int, oldest time.Time, err error) {
	at, err := selectOne(ctx, s.readers, func(rows *sql.Rows) (at int64, err error) {
		err = rows.Scan(&pending, &at)
		return at, err
	}, `SELECT count(*), coalesce(min(at), 0) FROM deliveries JOIN notices ON notices.id = notice_id
		WHERE state = 'pending'`)
	return pending, time.UnixMilli(at), err
}
