-- +goose Up
-- How a job or a download ended. A job's entry has that itself, as it is kept for longer than the job.
ALTER TABLE audit ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
UPDATE audit SET resource_id = jobs.resource_id,
    outcome = CASE WHEN jobs.state IN ('succeeded', 'failed', 'cancelled') THEN jobs.state ELSE 'unfinished' END
FROM jobs WHERE jobs.id = audit.job_id AND audit.event = 'job';
CREATE INDEX audit_job ON audit (job_id) WHERE event = 'job';
