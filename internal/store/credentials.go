package store

import (
	"context"
	"database/sql"
	"time"

	"decort-console/internal/job"
)

// LoadCredential returns a credential's secret, or nil if it is gone.
func (s *Store) LoadCredential(ctx context.Context, id string) ([]byte, error) {
	sealed, err := selectAll(ctx, s.readers, scanOne[[]byte], `SELECT sealed FROM credentials WHERE id = $1`, id)
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	return s.sealer.open(id, sealed[0])
}

// ClaimRefresh reports whether the caller is the one replica that may refresh a credential for a while.
func (s *Store) ClaimRefresh(ctx context.Context, id string, while time.Duration) (bool, error) {
	changed, err := s.execCounting(ctx,
		`UPDATE credentials SET refreshing_until = $1 WHERE id = $2 AND refreshing_until < $3`,
		now()+while.Milliseconds(), id, now())
	return changed > 0, err
}

// ReplaceCredential stores tokens, and ends the claim on their refresh.
func (s *Store) ReplaceCredential(ctx context.Context, id string, secret []byte) error {
	return s.exec(ctx, `UPDATE credentials SET sealed = $1, refreshing_until = 0 WHERE id = $2`,
		s.sealer.seal(id, secret), id)
}

// ensureCredential keeps one that is already stored, as it may have been refreshed since.
func (s *Store) ensureCredential(ctx context.Context, tx *sql.Tx, c job.Credential) error {
	if c.Secret == nil {
		return nil
	}
	_, err := execute(ctx, tx, `INSERT INTO credentials (id, sealed) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING`,
		c.ID, s.sealer.seal(c.ID, c.Secret))
	return err
}

const unusedCredentials = `DELETE FROM credentials
	WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE credential_id = credentials.id)
	  AND NOT EXISTS (SELECT 1 FROM jobs WHERE credential_id = credentials.id)`

func dropIfUnused(ctx context.Context, tx *sql.Tx, credentialID string) error {
	_, err := execute(ctx, tx, unusedCredentials+` AND id = $1`, credentialID)
	return err
}
