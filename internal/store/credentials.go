package store

import (
	"context"
	"database/sql"
	"time"

	"decort-console/internal/job"
)

// These conditions are about a row of credentials.
const (
	// unattended is true of one that must stay good with nobody signed in.
	unattended = `(EXISTS (SELECT 1 FROM jobs WHERE credential_id = credentials.id)
		OR EXISTS (SELECT 1 FROM standing_access WHERE credential_id = credentials.id))`
	inUse = `(` + unattended + ` OR EXISTS (SELECT 1 FROM sessions WHERE credential_id = credentials.id))`
)

const (
	unusedCredentials = `DELETE FROM credentials WHERE NOT ` + inUse
	// droppableCredentials spares those that are yet to be revoked.
	droppableCredentials = unusedCredentials + ` AND revoke_for IS NULL`
)

// LoadCredential returns a credential's secret, or nil if it is gone.
func (s *Store) LoadCredential(ctx context.Context, id string) ([]byte, error) {
	sealed, err := selectAll(ctx, s.readers, scanOne[[]byte], `SELECT sealed FROM credentials WHERE id = $1`, id)
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	return s.sealer.open(id, sealed[0])
}

// ClaimRefresh reports whether the caller is the one replica that may refresh a credential until a time.
func (s *Store) ClaimRefresh(ctx context.Context, id string, until time.Time) (bool, error) {
	changed, err := s.execCounting(ctx,
		`UPDATE credentials SET refreshing_until = $1 WHERE id = $2 AND refreshing_until < $3`,
		until.UnixMilli(), id, now())
	return changed > 0, err
}

const replaceCredential = `UPDATE credentials SET sealed = $1, refreshing_until = 0, renew_at = 0 WHERE id = $2`

// ReplaceCredential stores new tokens, and ends any claim on their refresh.
func (s *Store) ReplaceCredential(ctx context.Context, id string, secret []byte) error {
	return s.exec(ctx, replaceCredential, s.sealer.seal(id, secret), id)
}

// ReleaseRefresh ends a claim that brought no new tokens. It stores secret only if that claim still stands,
// so that old tokens never replace newer ones.
func (s *Store) ReleaseRefresh(ctx context.Context, id string, claimedUntil time.Time, secret []byte) error {
	return s.exec(ctx, replaceCredential+` AND refreshing_until = $3`,
		s.sealer.seal(id, secret), id, claimedUntil.UnixMilli())
}

// DueCredentials lists the unattended credentials that are new, have changed, or have reached their ScheduleRenewal.
func (s *Store) DueCredentials(ctx context.Context) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string],
		`SELECT id FROM credentials WHERE renew_at <= $1 AND refreshing_until < $1 AND `+unattended+
			` ORDER BY renew_at`, now())
}

// ScheduleRenewal keeps a credential out of DueCredentials until a time.
func (s *Store) ScheduleRenewal(ctx context.Context, id string, at time.Time) error {
	return s.exec(ctx, `UPDATE credentials SET renew_at = $1 WHERE id = $2`, at.UnixMilli(), id)
}

// AbandonedCredentials lists those that nothing uses any more, and that wait to be revoked.
func (s *Store) AbandonedCredentials(ctx context.Context) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string],
		`SELECT id FROM credentials WHERE revoke_for IS NOT NULL AND refreshing_until < $1 AND NOT `+inUse, now())
}

// DropCredential removes a credential, unless something uses it.
func (s *Store) DropCredential(ctx context.Context, id string) error {
	return s.exec(ctx, unusedCredentials+` AND id = $1`, id)
}

const credentialsOfJobs = `SELECT DISTINCT credential_id FROM jobs WHERE credential_id IS NOT NULL AND owner || '' = $1
	UNION SELECT credential_id FROM standing_access WHERE owner = $1`

// JobCredentials lists those that a user's unfinished jobs and standing access hold.
func (s *Store) JobCredentials(ctx context.Context, user string) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string], credentialsOfJobs, user)
}

// CredentialsInUse lists those of a user's jobs, and those of their sessions that can be revoked.
func (s *Store) CredentialsInUse(ctx context.Context, user string) ([]string, error) {
	return selectAll(ctx, s.readers, scanOne[string],
		credentialsOfJobs+` UNION SELECT id FROM credentials WHERE revoke_for = $1 AND `+inUse, user)
}

// MoveJobs gives another credential to the jobs that hold one and are not running.
func (s *Store) MoveJobs(ctx context.Context, from, to string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := execute(ctx, tx,
			`UPDATE jobs SET credential_id = $1 WHERE credential_id = $2 AND state <> 'running'`, to, from)
		if err != nil {
			return err
		}
		return dropIfUnused(ctx, tx, from)
	})
}

// ensureCredential keeps one that is already stored, as it may have been refreshed since.
func (s *Store) ensureCredential(ctx context.Context, tx *sql.Tx, c job.Credential) error {
	if c.Secret == nil {
		return nil
	}
	_, err := execute(ctx, tx,
		`INSERT INTO credentials (id, sealed, revoke_for) VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING`,
		c.ID, s.sealer.seal(c.ID, c.Secret), nullable(c.RevokeFor))
	return err
}

func dropIfUnused(ctx context.Context, tx *sql.Tx, credentialID string) error {
	_, err := execute(ctx, tx, droppableCredentials+` AND id = $1`, credentialID)
	return err
}
