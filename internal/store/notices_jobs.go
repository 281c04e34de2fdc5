package store

import (
	"context"
	"fmt"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
)

// A job's notice is stored by the transaction that changes its state, so a crash cannot part the two.

// reportState counts a job that has just ended, and tells of a new state those who should know of it.
func (tx *Tx) reportState(j *job.Job) error {
	if j.State.Ended() {
		if err := increment(tx.ctx, tx.sql, JobsEnded, string(j.State)); err != nil {
			return err
		}
	}
	text, detail := j.News()
	if text.IsZero() {
		return nil
	}
	if j.State == job.Succeeded {
		wanted, err := wantsSuccesses(tx.ctx, tx.sql, j.Owner)
		if !wanted || err != nil {
			return err
		}
	}
	// A job that comes back to the same question, as after a sign-in that did not help, is no news.
	key := fmt.Sprintf("job/%s/%s/%s", j.ID, j.State, j.Question())
	if j.WaitsForChildren() { // nor is a parent, unless more children have started since
		tally, err := tx.Tally(j.ID)
		if err != nil {
			return err
		}
		key += fmt.Sprint("/", tally[job.Scheduled])
	}
	path := "/jobs/" + j.ID
	for user, appeal := range j.Appeals() {
		err := tx.AddNotice(Notice{User: user, Key: key, Topic: TopicApprovalAsked, Text: appeal, Path: path,
			JobID: j.ID})
		if err != nil {
			return err
		}
	}
	return tx.AddNotice(Notice{User: j.Owner, Key: key, Topic: Topic("job." + j.State), Text: text, Detail: detail,
		Path: path, JobID: j.ID})
}

// reportRestored tells each owner once of their held jobs. It first gives up the deliveries that the backup has,
// which the original has most likely made since.
func (tx *Tx) reportRestored(held []*job.Job) error {
	problem := asJSON(i18n.M("The console started from a backup, so this may have been sent already."))
	_, err := execute(tx.ctx, tx.sql, `UPDATE deliveries SET state = 'failed', problem = $1 WHERE state = 'pending'`,
		problem)
	if err != nil {
		return err
	}
	for _, j := range held {
		err := tx.AddNotice(Notice{User: j.Owner, Key: fmt.Sprint("restored/", tx.Now.UnixMilli()),
			Topic: TopicRestored, Path: "/jobs?state=" + string(job.NeedsAttention),
			Text: i18n.M("The console started from a backup, so your unfinished jobs need attention")})
		if err != nil {
			return err
		}
	}
	return nil
}

// WantsSuccesses reports whether a user is told of jobs that succeed.
func (s *Store) WantsSuccesses(ctx context.Context, user string) (bool, error) {
	return wantsSuccesses(ctx, s.readers, user)
}

func wantsSuccesses(ctx context.Context, q querier, user string) (bool, error) {
	return selectOne(ctx, q, scanOne[bool], `SELECT EXISTS (SELECT 1 FROM success_subscribers WHERE owner = $1)`, user)
}

// SetWantsSuccesses holds for the jobs that end from now on.
func (s *Store) SetWantsSuccesses(ctx context.Context, user string, wanted bool) error {
	if wanted {
		return s.exec(ctx, `INSERT INTO success_subscribers (owner) VALUES ($1) ON CONFLICT DO NOTHING`, user)
	}
	return s.exec(ctx, `DELETE FROM success_subscribers WHERE owner = $1`, user)
}
