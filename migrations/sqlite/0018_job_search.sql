-- +goose Up
ALTER TABLE jobs ADD COLUMN action TEXT NOT NULL DEFAULT '';
UPDATE jobs SET action = coalesce(json_extract(body, '$.action'), '');
CREATE INDEX jobs_action ON jobs (action, seq, kind, parent_id);
CREATE INDEX jobs_owner_action ON jobs (owner, action, seq, kind, parent_id);
CREATE INDEX jobs_resource_id ON jobs (resource_id, seq);

-- A search by name takes in children, so the names move from the indexes of top jobs to those of all.
CREATE INDEX jobs_names ON jobs (seq, subject, id);
DROP INDEX jobs_owner;
CREATE INDEX jobs_owner ON jobs (owner, seq, subject, id);
DROP INDEX jobs_top;
CREATE INDEX jobs_top ON jobs (seq, parent_id) WHERE parent_id IS NULL;
DROP INDEX jobs_top_owner;
CREATE INDEX jobs_top_owner ON jobs (owner, seq, parent_id) WHERE parent_id IS NULL;
