-- +goose Up
ALTER TABLE jobs ADD COLUMN run_at BIGINT; -- only while it waits for that time
CREATE INDEX jobs_due ON jobs (run_at) WHERE run_at IS NOT NULL;
