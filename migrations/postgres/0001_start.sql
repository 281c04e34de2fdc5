-- Times are Unix milliseconds. A column named "sealed" is encrypted with the console's key.

-- +goose Up
CREATE TABLE key_check (sealed BYTEA NOT NULL);

-- A transaction that writes locks this one row first.
CREATE TABLE write_order (id INTEGER PRIMARY KEY);
INSERT INTO write_order VALUES (1);

CREATE TABLE credentials (
    id               TEXT PRIMARY KEY,
    sealed           BYTEA NOT NULL,
    refreshing_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE sessions (
    id_hash       TEXT PRIMARY KEY,
    credential_id TEXT REFERENCES credentials (id),
    sealed        BYTEA NOT NULL,
    idle_until    BIGINT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX sessions_credential ON sessions (credential_id);

CREATE TABLE jobs (
    seq             BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    owner           TEXT NOT NULL,
    parent_id       TEXT REFERENCES jobs (id) ON DELETE CASCADE,
    children        INTEGER NOT NULL,
    idempotency_key TEXT,
    request_digest  TEXT NOT NULL,
    kind            TEXT NOT NULL,
    resource_id     TEXT NOT NULL,
    subject         TEXT NOT NULL, -- in lower case, for searching
    state           TEXT NOT NULL,
    body            TEXT NOT NULL,
    sealed          BYTEA,
    credential_id   TEXT REFERENCES credentials (id),
    position        BIGINT NOT NULL DEFAULT 0, -- in the queue; 0 for a job that holds no place
    epoch           BIGINT NOT NULL DEFAULT 0,
    worker          TEXT NOT NULL DEFAULT '',
    lease_until     BIGINT NOT NULL DEFAULT 0,
    updated_at      BIGINT NOT NULL,
    run_at          BIGINT, -- only while it waits for that time
    UNIQUE (owner, idempotency_key)
);
CREATE INDEX jobs_owner ON jobs (owner, seq);
CREATE INDEX jobs_state ON jobs (state, seq);
CREATE INDEX jobs_owner_state ON jobs (owner, state, seq);
CREATE INDEX jobs_resource ON jobs (kind, resource_id, seq);
CREATE INDEX jobs_parent ON jobs (parent_id, state, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX jobs_credential ON jobs (credential_id) WHERE credential_id IS NOT NULL;
CREATE INDEX jobs_with_secrets ON jobs (updated_at) WHERE sealed IS NOT NULL;
CREATE INDEX jobs_due ON jobs (run_at) WHERE run_at IS NOT NULL;
CREATE INDEX jobs_top ON jobs (seq, subject, id) WHERE parent_id IS NULL;
CREATE INDEX jobs_top_owner ON jobs (owner, seq, subject, id) WHERE parent_id IS NULL;
CREATE INDEX jobs_ended ON jobs (updated_at) WHERE parent_id IS NULL AND state IN ('succeeded', 'failed', 'cancelled');

-- One row for each resource of each job that holds a place. The lowest position on a resource goes first.
CREATE TABLE queue (
    job_id   TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    resource TEXT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (job_id, resource)
);
CREATE INDEX queue_resource ON queue (resource, position);

CREATE TABLE events (
    id    BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner TEXT NOT NULL,
    at    BIGINT NOT NULL,
    body  TEXT NOT NULL
);
CREATE INDEX events_owner ON events (owner, id);
CREATE INDEX events_at ON events (at);

CREATE TABLE audit (
    id            BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at            BIGINT NOT NULL,
    actor         TEXT NOT NULL,
    address       TEXT NOT NULL,
    event         TEXT NOT NULL,
    mode          TEXT NOT NULL,
    kind          TEXT NOT NULL,
    resource_id   TEXT NOT NULL,
    subject       TEXT NOT NULL,
    subject_lower TEXT NOT NULL,
    detail        TEXT NOT NULL,
    job_id        TEXT NOT NULL
);
CREATE INDEX audit_resource ON audit (kind, id);
CREATE INDEX audit_at ON audit (at);
