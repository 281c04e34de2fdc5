package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"decort-console/internal/job"
)

// A StandingAccess is a credential that its owner has left with the console, for work that nobody watches.
type StandingAccess struct {
	Owner, CredentialID string
	// GoodAt is when the controller last accepted it, and CheckAt when it is to be asked again.
	GrantedAt, GoodAt, CheckAt time.Time
	// Lapsed is set if the controller has rejected it since.
	Lapsed bool
}

const selectAccess = `SELECT owner, credential_id, granted_at, good_at, check_at, lapsed FROM standing_access`

func scanAccess(rows *sql.Rows) (a StandingAccess, err error) {
	var granted, good, check int64
	err = rows.Scan(&a.Owner, &a.CredentialID, &granted, &good, &check, &a.Lapsed)
	a.GrantedAt, a.GoodAt, a.CheckAt = time.UnixMilli(granted), time.UnixMilli(good), time.UnixMilli(check)
	return a, err
}

// StandingAccess reads a user's, or fails with ErrNotFound.
func (s *Store) StandingAccess(ctx context.Context, owner string) (StandingAccess, error) {
	return selectOne(ctx, s.readers, scanAccess, selectAccess+` WHERE owner = $1`, owner)
}

// GrantAccess makes a credential the user's standing access, in place of any other.
func (s *Store) GrantAccess(ctx context.Context, by Actor, c job.Credential, at time.Time) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		former, err := removeAccess(ctx, tx, by.User)
		if err != nil {
			return err
		}
		if err := s.ensureCredential(ctx, tx, c); err != nil {
			return err
		}
		_, err = execute(ctx, tx, `INSERT INTO standing_access (owner, credential_id, granted_at, good_at, check_at,
lapsed)
			VALUES ($1, $2, $3, $3, $3, FALSE)`, by.User, c.ID, at.UnixMilli())
		if err != nil {
			return err
		}
		if err := dropIfUnused(ctx, tx, former); err != nil {
			return err
		}
		return audit(ctx, tx, AuditEntry{Actor: by, Event: AccessChanged, Detail: "grant"})
	})
}

// RevokeAccess does nothing for a user who has none.
func (s *Store) RevokeAccess(ctx context.Context, by Actor) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		former, err := removeAccess(ctx, tx, by.User)
		if former == "" || err != nil {
			return err
		}
		if err := dropIfUnused(ctx, tx, former); err != nil {
			return err
		}
		return audit(ctx, tx, AuditEntry{Actor: by, Event: AccessChanged, Detail: "revoke"})
	})
}

func removeAccess(ctx context.Context, tx *sql.Tx, owner string) (credentialID string, err error) {
	ids, err := selectAll(ctx, tx, scanOne[string],
		`DELETE FROM standing_access WHERE owner = $1 RETURNING credential_id`, owner)
	return cmp.Or(ids...), err
}

// AccessToCheck lists those whose CheckAt has come.
func (s *Store) AccessToCheck(ctx context.Context, now time.Time) ([]StandingAccess, error) {
	return selectAll(ctx, s.readers, scanAccess, selectAccess+` WHERE check_at <= $1`, now.UnixMilli())
}

// NoteAccess stores what a check has found, unless the access has been granted anew meanwhile.
func (s *Store) NoteAccess(ctx context.Context, a StandingAccess) error {
	return s.exec(ctx, `UPDATE standing_access SET good_at = $1, check_at = $2, lapsed = $3
		WHERE owner = $4 AND granted_at = $5`,
		a.GoodAt.UnixMilli(), a.CheckAt.UnixMilli(), a.Lapsed, a.Owner, a.GrantedAt.UnixMilli())
}
