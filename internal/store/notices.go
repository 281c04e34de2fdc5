package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"decort-console/internal/i18n"
)

// A Topic is what a notice is about, for programs that receive it.
type Topic string

// The topics. That of a job is "job." and its state.
const (
	TopicOther          Topic = "notice"
	TopicRunMissed      Topic = "schedule.missed"
	TopicRunPartial     Topic = "schedule.partial"
	TopicScheduleHalted Topic = "schedule.halted"
	TopicAccessLapsing  Topic = "access.lapsing"
	TopicApprovalAsked  Topic = "approval.asked"
	TopicCapacity       Topic = "capacity.low"
	TopicQuota          Topic = "quota.near"
	TopicHistory        Topic = "history.failing"
	TopicRestored       Topic = "console.restored"
	TopicUndelivered    Topic = "delivery.failed"
	TopicTest           Topic = "test"
)

// A Notice is something that a user is told. Its JSON is the stored form. It must hold no secret.
type Notice struct {
	User string `json:"-"`
	// The same Key for a user is stored once, so replicas and retries may all add it.
	Key string `json:"-"`
	// Topic may be empty, for TopicOther.
	Topic Topic `json:"-"`
	// Text is one line, and Detail may say more.
	Text   i18n.Message `json:"text"`
	Detail i18n.Message `json:"detail,omitzero"`
	// Path is within the console, such as /jobs/abc.
	Path  string `json:"path"`
	JobID string `json:"jobId,omitempty"`
}

// A StoredNotice is a Notice as it is read back.
type StoredNotice struct {
	Notice
	ID     int64
	At     time.Time
	Unread bool
}

// AddNotice stores a notice for the bell and all its user's channels, unless they already have one with its key.
func (s *Store) AddNotice(ctx context.Context, n Notice) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return addNotice(ctx, tx, n) })
}

// AddNotice stores a notice together with the rest of the transaction.
func (tx *Tx) AddNotice(n Notice) error { return addNotice(tx.ctx, tx.sql, n) }

func addNotice(ctx context.Context, tx *sql.Tx, n Notice) error {
	id, err := insertNotice(ctx, tx, n, true)
	if id == 0 || err != nil {
		return err
	}
	_, err = execute(ctx, tx, `INSERT INTO deliveries (notice_id, channel_id, state, due_at, updated_at)
		SELECT notices.id, channels.id, 'pending', at, at FROM notices JOIN channels ON channels.owner = notices.owner
		WHERE notices.id = $1`, id)
	return err
}

// insertNotice stores a notice with no delivery. Its ID is 0 if its key was taken.
func insertNotice(ctx context.Context, tx *sql.Tx, n Notice, unread bool) (int64, error) {
	if n.Topic == "" {
		n.Topic = TopicOther
	}
	id, err := selectOne(ctx, tx, scanOne[int64], `INSERT INTO notices (owner, notice_key, topic, body, at, unread)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (owner, notice_key) DO NOTHING RETURNING id`,
		n.User, n.Key, n.Topic, asJSON(n), now(), unread)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	return id, err
}

const noticeColumns = `notices.id, notices.owner, notice_key, topic, body, at, unread`

// scanNoticeAnd reads noticeColumns and those that follow them.
func scanNoticeAnd(rows *sql.Rows, more ...any) (n StoredNotice, err error) {
	var body []byte
	var at int64
	err = rows.Scan(append([]any{&n.ID, &n.User, &n.Key, &n.Topic, &body, &at, &n.Unread}, more...)...)
	if err != nil {
		return n, err
	}
	n.At = time.UnixMilli(at).UTC()
	err = json.Unmarshal(body, &n.Notice)
	return n, err
}

func scanNotice(rows *sql.Rows) (StoredNotice, error) { return scanNoticeAnd(rows) }

// Notices lists a user's notices, newest first.
func (s *Store) Notices(ctx context.Context, user string, limit, offset int) ([]StoredNotice, error) {
	return selectAll(ctx, s.readers, scanNotice,
		`SELECT `+noticeColumns+` FROM notices WHERE owner = $1 ORDER BY id DESC LIMIT $2 OFFSET $3`,
		user, limit, offset)
}

// Notice reads one of a user's notices.
func (s *Store) Notice(ctx context.Context, user string, id int64) (StoredNotice, error) {
	return selectOne(ctx, s.readers, scanNotice,
		`SELECT `+noticeColumns+` FROM notices WHERE owner = $1 AND id = $2`, user, id)
}

// CountNotices counts a user's notices, up to most.
func (s *Store) CountNotices(ctx context.Context, user string, most int) (int, error) {
	c := &conditions{}
	c.add("owner = ?", user)
	return count(ctx, s.readers, "notices", c, most)
}

// CountUnread counts those that a user has not read, up to most.
func (s *Store) CountUnread(ctx context.Context, user string, most int) (int, error) {
	c := &conditions{}
	c.add("owner = ? AND unread", user)
	return count(ctx, s.readers, "notices", c, most)
}

// MarkRead marks a user's notices in a range of IDs, so that one which has come meanwhile stays unread.
func (s *Store) MarkRead(ctx context.Context, user string, from, through int64) error {
	return s.exec(ctx, `UPDATE notices SET unread = FALSE WHERE owner = $1 AND unread AND id BETWEEN $2 AND $3`,
		user, from, through)
}

// DropNotices removes notices from before a time, with their deliveries.
func (s *Store) DropNotices(ctx context.Context, before time.Time) error {
	return s.dropAll(ctx, `DELETE FROM notices WHERE id IN (SELECT id FROM notices WHERE at < $1 LIMIT 500)`, before)
}
