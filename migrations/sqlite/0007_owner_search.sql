-- +goose Up
-- With parent_id in it, this index alone serves a search of one owner's jobs, whose rows lie far apart in the table.
DROP INDEX jobs_top_owner;
CREATE INDEX jobs_top_owner ON jobs (owner, seq, subject, id, parent_id) WHERE parent_id IS NULL;
