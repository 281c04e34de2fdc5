-- +goose Up
-- What a job was to change besides its subject, when it was accepted.
CREATE TABLE job_touches (
    resource TEXT NOT NULL,
    job_seq  BIGINT NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    PRIMARY KEY (resource, job_seq)
);
CREATE INDEX job_touches_job ON job_touches (job_seq);
