package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"decort-console/internal/saved"
)

// SavedChanged is the audited event of saving or removing an SSH key or cloud-init.
const SavedChanged AuditEvent = "saved"

// Why Save stores nothing.
var (
	ErrTooManySaved = errors.New("the user has saved too many of that kind")
	ErrNameTaken    = errors.New("another saved text has that name")
)

// SavedAlready is why Save does not store a text under a second name. Only an edit renames one.
type SavedAlready struct{ Name string }

func (s SavedAlready) Error() string { return "the text is saved already, as " + s.Name }

const savedColumns = `id, kind, name, fingerprint, saved_at`

func scanSaved(rows *sql.Rows) (item saved.Item, err error) {
	var savedAt int64
	err = rows.Scan(&item.ID, &item.Kind, &item.Name, &item.Fingerprint, &savedAt)
	item.SavedAt = time.UnixMilli(savedAt).UTC()
	return item, err
}

// Saved lists what a user has saved, oldest first.
func (s *Store) Saved(ctx context.Context, user string) ([]saved.Item, error) {
	return savedOf(ctx, s.readers, user)
}

func savedOf(ctx context.Context, q querier, user string) ([]saved.Item, error) {
	return selectAll(ctx, q, scanSaved,
		`SELECT `+savedColumns+` FROM saved_texts WHERE owner = $1 ORDER BY saved_at, name`, user)
}

// SavedContent is the text of one of a user's items.
func (s *Store) SavedContent(ctx context.Context, user, id string) (string, error) {
	sealed, err := selectOne(ctx, s.readers, scanOne[[]byte],
		`SELECT sealed FROM saved_texts WHERE owner = $1 AND id = $2`, user, id)
	if err != nil {
		return "", err
	}
	content, err := s.sealer.open(id, sealed)
	return string(content), err
}

// Save stores all the texts or none. One that is there already is not stored twice.
// If replaces is an ID, that item goes. It is ErrNotFound if something else has replaced or removed it meanwhile.
func (s *Store) Save(ctx context.Context, by Actor, replaces string, texts ...saved.Text) (items []saved.Item, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		items = nil
		if err := s.removeReplaced(ctx, tx, by, replaces, texts); err != nil {
			return err
		}
		for _, text := range texts {
			item, err := s.saveOne(ctx, tx, by, text, replaces)
			if err != nil {
				return err
			}
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

func (s *Store) savedID(user string, text saved.Text) string {
	return s.sealer.blind(user + "\n" + string(text.Kind) + "\n" + text.Content)[:24]
}

func (s *Store) removeReplaced(ctx context.Context, tx *sql.Tx, by Actor, replaces string, texts []saved.Text) error {
	if replaces == "" {
		return nil
	}
	successor := s.savedID(by.User, texts[0])
	if successor != replaces {
		if err := removeSaved(ctx, tx, by, replaces); !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	// It is only renamed, or the same request has come before.
	_, err := selectOne(ctx, tx, scanOne[string], `SELECT id FROM saved_texts WHERE id = $1`, successor)
	return err
}

func (s *Store) saveOne(
	ctx context.Context, tx *sql.Tx, by Actor, text saved.Text, replaces string,
) (item saved.Item, err error) {
	all, err := savedOf(ctx, tx, by.User)
	if err != nil {
		return item, err
	}
	id := s.savedID(by.User, text)
	if i := slices.IndexFunc(all, func(held saved.Item) bool { return held.ID == id }); i >= 0 {
		item = all[i]
	}
	others := slices.DeleteFunc(all, func(held saved.Item) bool { return held.ID == id || held.Kind != text.Kind })
	name := cmp.Or(text.Name, item.Name, text.FreeName(others))
	switch {
	case name == item.Name:
		return item, nil
	case item.ID != "" && item.ID != replaces:
		return item, SavedAlready{item.Name}
	case len(others) >= saved.MaxOfKind:
		return item, ErrTooManySaved
	case saved.Taken(others, name):
		return item, ErrNameTaken
	}
	item, err = selectOne(ctx, tx, scanSaved,
		`INSERT INTO saved_texts (id, owner, kind, name, fingerprint, sealed, saved_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id) DO UPDATE SET name = excluded.name
		RETURNING `+savedColumns,
		id, by.User, text.Kind, name, text.Fingerprint(), s.sealer.seal(id, []byte(text.Content)), now())
	if err != nil {
		return item, err
	}
	return item, auditSaved(ctx, tx, by, "save", item)
}

// RemoveSaved removes one of a user's items. Jobs that were accepted with it keep their own copy.
func (s *Store) RemoveSaved(ctx context.Context, by Actor, id string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error { return removeSaved(ctx, tx, by, id) })
}

func removeSaved(ctx context.Context, tx *sql.Tx, by Actor, id string) error {
	removed, err := selectOne(ctx, tx, scanSaved,
		`DELETE FROM saved_texts WHERE owner = $1 AND id = $2 RETURNING `+savedColumns, by.User, id)
	if err != nil {
		return err
	}
	return auditSaved(ctx, tx, by, "remove", removed)
}

func auditSaved(ctx context.Context, tx *sql.Tx, by Actor, verb string, item saved.Item) error {
	return audit(ctx, tx,
		AuditEntry{Actor: by, Event: SavedChanged, Subject: item.Name, Detail: verb + "-" + string(item.Kind)})
}
