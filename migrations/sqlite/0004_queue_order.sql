-- +goose Up
-- The next job to run is the first in this index that nothing holds up.
CREATE INDEX jobs_queued ON jobs (position) WHERE state = 'queued';
