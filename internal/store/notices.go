package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"decort-console/internal/i18n"
)

// A Topic is what a notice is about, for programs that receive it.
type Topic string

// The topics.
const (
	TopicOther         Topic = "notice"
	TopicRunMissed     Topic = "schedule.missed"
	TopicAccessLapsing Topic = "access.lapsing"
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
	Path string `json:"path"`
}

// AddNotice stores a notice, unless its user already has one with its key.
func (s *Store) AddNotice(ctx context.Context, n Notice) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return s.addNotice(ctx, tx, n, time.Now()) })
}

// AddNotice stores a notice together with the rest of the transaction.
func (tx *Tx) AddNotice(n Notice) error { return tx.store.addNotice(tx.ctx, tx.sql, n, time.Now()) }

func (s *Store) addNotice(ctx context.Context, tx *sql.Tx, n Notice, at time.Time) error {
	if n.Topic == "" {
		n.Topic = TopicOther
	}
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	_, err = execute(ctx, tx, `INSERT INTO notices (owner, notice_key, topic, body, at, unread)
		VALUES ($1, $2, $3, $4, $5, TRUE) ON CONFLICT (owner, notice_key) DO NOTHING`,
		n.User, n.Key, n.Topic, string(body), at.UnixMilli())
	return err
}
