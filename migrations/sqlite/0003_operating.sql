-- +goose Up
ALTER TABLE credentials ADD COLUMN refreshing_until BIGINT NOT NULL DEFAULT 0;

-- Lists leave out children, and a search by name reads no row that does not match. Retention takes ended jobs oldest first.
CREATE INDEX jobs_top ON jobs (seq, subject, id) WHERE parent_id IS NULL;
CREATE INDEX jobs_top_owner ON jobs (owner, seq, subject, id) WHERE parent_id IS NULL;
CREATE INDEX jobs_ended ON jobs (updated_at) WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled');
