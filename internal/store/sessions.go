package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"time"

	"decort-console/internal/job"
)

// A Session is a browser's state. One with no credential is a sign-in under way.
type Session struct {
	ID         string
	Credential job.Credential
	Values     []byte
	// It ends at the earlier of these.
	IdleUntil, ExpiresAt time.Time
}

// hashID keeps a copy of the database from holding usable cookies.
func hashID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])
}

// CreateSession stores a new session with its credential.
func (s *Store) CreateSession(ctx context.Context, session Session) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := s.ensureCredential(ctx, tx, session.Credential); err != nil {
			return err
		}
		_, err := execute(ctx, tx,
			`INSERT INTO sessions (id_hash, credential_id, sealed, idle_until, expires_at) VALUES ($1, $2, $3, $4, $5)`,
			hashID(session.ID), nullable(session.Credential.ID), s.sealer.seal(hashID(session.ID), session.Values),
			session.IdleUntil.UnixMilli(), session.ExpiresAt.UnixMilli())
		return err
	})
}

// Session returns a session that has not ended. Its credential has only the ID.
func (s *Store) Session(ctx context.Context, id string) (Session, error) {
	return selectOne(ctx, s.readers, func(rows *sql.Rows) (session Session, err error) {
		var idleUntil, expiresAt int64
		if err := rows.Scan(&session.Credential.ID, &session.Values, &idleUntil, &expiresAt); err != nil {
			return session, err
		}
		session.ID, session.IdleUntil, session.ExpiresAt = id, time.UnixMilli(idleUntil), time.UnixMilli(expiresAt)
		session.Values, err = s.sealer.open(hashID(id), session.Values)
		return session, err
	}, `SELECT coalesce(credential_id, ''), sealed, idle_until, expires_at FROM sessions
		WHERE id_hash = $1 AND idle_until > $2 AND expires_at > $2`, hashID(id), now())
}

// ExtendSession moves a session's idle limit.
func (s *Store) ExtendSession(ctx context.Context, id string, idleUntil time.Time) error {
	return s.exec(ctx, `UPDATE sessions SET idle_until = $1 WHERE id_hash = $2`, idleUntil.UnixMilli(), hashID(id))
}

// DeleteSession ends a session, and drops its credential unless a job still needs it.
func (s *Store) DeleteSession(ctx context.Context, id string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		credentialID, err := selectOne(ctx, tx, scanOne[string],
			`DELETE FROM sessions WHERE id_hash = $1 RETURNING coalesce(credential_id, '')`, hashID(id))
		if errors.Is(err, ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return dropIfUnused(ctx, tx, credentialID)
	})
}

// DropEndedSessions removes sessions that are past a limit, and credentials that nothing uses.
func (s *Store) DropEndedSessions(ctx context.Context) error {
	if err := s.exec(ctx, `DELETE FROM sessions WHERE idle_until <= $1 OR expires_at <= $1`, now()); err != nil {
		return err
	}
	return s.exec(ctx, droppableCredentials)
}
