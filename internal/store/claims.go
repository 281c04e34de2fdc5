package store

import (
	"context"
	"database/sql"
	"errors"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// ErrClaimedMeanwhile means that jobs accepted since a job's preview have taken the quota that it needs.
var ErrClaimedMeanwhile = errors.New("other jobs have claimed the quota since the preview")

// A JobMark parts the jobs that were accepted up to some moment from those that came later.
type JobMark int64

// MarkJobs returns the mark of this moment.
func (s *Store) MarkJobs(ctx context.Context) (JobMark, error) {
	return selectOne(ctx, s.readers, scanOne[JobMark], `SELECT coalesce(max(seq), 0) FROM jobs`)
}

// Claims lists what unfinished jobs are still to take of the quotas of an account and its groups.
func (s *Store) Claims(ctx context.Context, account decort.ID) (claims []plan.Claim, err error) {
	c := JobFilter{States: job.Unfinished}.conditions()
	c.add("claim_account = ?", int64(account))
	jobs, err := selectAll(ctx, s.readers, scanJSON[*job.Job], `SELECT body FROM jobs`+c.where(), c.args...)
	for _, j := range jobs {
		if j.Claiming() {
			claims = append(claims, j.Claims...)
		}
	}
	return claims, err
}

// checkClaims counts the jobs that have ended since the mark too, as the preview may have read the use before them.
func (tx *Tx) checkClaims(claims []plan.Claim, since JobMark) error {
	if len(claims) == 0 {
		return nil
	}
	later, err := selectAll(tx.ctx, tx.sql, scanJSON[*job.Job],
		`SELECT body FROM jobs WHERE seq > $1 AND claim_account + 0 > 0`, int64(since)) // + 0 keeps to the index of seq
	if err != nil {
		return err
	}
	var others []plan.Claim
	for _, j := range later {
		others = append(others, j.Claims...)
	}
	if !plan.Fit(claims, others) {
		return ErrClaimedMeanwhile
	}
	return nil
}

// claimAccount is NULL for a job with no claims. Those of one job are all within one account.
func claimAccount(j *job.Job) sql.NullInt64 {
	if len(j.Claims) == 0 {
		return sql.NullInt64{}
	}
	return sql.NullInt64{Int64: int64(j.Claims[0].AccountID), Valid: true}
}
