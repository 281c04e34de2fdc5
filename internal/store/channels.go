package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"decort-console/internal/i18n"
)

// ErrTooManyChannels means that a user has as many channels as they may.
var ErrTooManyChannels = errors.New("the user has too many channels")

// ChannelsChanged is the audited event of adding or removing a channel.
const ChannelsChanged AuditEvent = "notifications"

// A ChannelKind is how a channel is sent to.
type ChannelKind string

// A Channel is a mailbox or a webhook to which a user's notices go. It holds no secret.
type Channel struct {
	ID        string
	Kind      ChannelKind
	Name      string
	Lang      i18n.Lang
	CreatedAt time.Time
}

// A Destination is where a channel leads. It is encrypted at rest, and no list has it.
type Destination struct {
	// Address is a mailbox or a URL.
	Address string `json:"address"`
	Chat    string `json:"chat,omitempty"`
	// Secret signs a webhook's messages.
	Secret string `json:"secret,omitempty"`
}

const channelColumns = `channels.id, kind, name, lang, created_at`

func scanChannel(rows *sql.Rows) (c Channel, err error) {
	var createdAt int64
	err = rows.Scan(&c.ID, &c.Kind, &c.Name, &c.Lang, &createdAt)
	c.CreatedAt = time.UnixMilli(createdAt).UTC()
	return c, err
}

// AddChannel gives a user a channel, of which they may have most. If they have one that leads to the same place,
// that one takes the name and the language, and keeps its secret. It returns the channel and the secret as stored.
func (s *Store) AddChannel(
	ctx context.Context, by Actor, c Channel, to Destination, most int,
) (stored Channel, secret string, err error) {
	plain, err := json.Marshal(to)
	if err != nil {
		return stored, "", err
	}
	id, digest := rand.Text(), s.sealer.blind(string(c.Kind)+"\n"+to.Address+"\n"+to.Chat)
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := rememberUser(ctx, tx, by.User); err != nil { // a script never signs in
			return err
		}
		stored, err = selectOne(ctx, tx, scanChannel,
			`INSERT INTO channels (id, owner, kind, name, lang, digest, sealed, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (owner, digest) DO UPDATE SET name = excluded.name, lang = excluded.lang
			RETURNING id, kind, name, lang, created_at`,
			id, by.User, c.Kind, c.Name, c.Lang, digest, s.sealer.seal(id, plain), now())
		if err != nil {
			return err
		}
		held, err := selectOne(ctx, tx, scanOne[int], `SELECT count(*) FROM channels WHERE owner = $1`, by.User)
		if err != nil {
			return err
		}
		if held > most {
			return ErrTooManyChannels
		}
		if to, err = s.destination(ctx, tx, stored.ID); err != nil {
			return err
		}
		return auditChannel(ctx, tx, by, "add", stored)
	})
	return stored, to.Secret, err
}

func (s *Store) destination(ctx context.Context, tx *sql.Tx, channelID string) (to Destination, err error) {
	sealed, err := selectOne(ctx, tx, scanOne[[]byte], `SELECT sealed FROM channels WHERE id = $1`, channelID)
	if err != nil {
		return to, err
	}
	plain, err := s.sealer.open(channelID, sealed)
	if err != nil {
		return to, err
	}
	err = json.Unmarshal(plain, &to)
	return to, err
}

// Channels lists a user's channels, oldest first.
func (s *Store) Channels(ctx context.Context, user string) ([]Channel, error) {
	return selectAll(ctx, s.readers, scanChannel,
		`SELECT `+channelColumns+` FROM channels WHERE owner = $1 ORDER BY created_at, id`, user)
}

// RemoveChannel removes one of a user's channels with its deliveries, sent or not.
func (s *Store) RemoveChannel(ctx context.Context, by Actor, id string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		removed, err := selectOne(ctx, tx, scanChannel,
			`DELETE FROM channels WHERE owner = $1 AND id = $2 RETURNING id, kind, name, lang, created_at`, by.User, id)
		if err != nil {
			return err
		}
		return auditChannel(ctx, tx, by, "remove", removed)
	})
}

func auditChannel(ctx context.Context, tx *sql.Tx, by Actor, verb string, c Channel) error {
	return audit(ctx, tx,
		AuditEntry{Actor: by, Event: ChannelsChanged, Subject: c.Name, Detail: verb + "-" + string(c.Kind)})
}
