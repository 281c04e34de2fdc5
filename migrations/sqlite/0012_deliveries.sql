-- +goose Up
-- One row for each user who wants to hear of jobs that succeed too.
CREATE TABLE success_subscribers (owner TEXT PRIMARY KEY);

CREATE TABLE channels (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    lang       TEXT NOT NULL,
    digest     TEXT NOT NULL, -- of where it leads, keyed
    sealed     BLOB NOT NULL,
    created_at BIGINT NOT NULL,
    busy_until BIGINT NOT NULL DEFAULT 0, -- while a replica sends to it
    UNIQUE (owner, digest)
);

CREATE TABLE deliveries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    notice_id  BIGINT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    channel_id TEXT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
    state      TEXT NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    problem    TEXT NOT NULL DEFAULT '{}', -- why the last attempt failed
    due_at     BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (notice_id, channel_id)
);
CREATE INDEX deliveries_channel ON deliveries (channel_id, id);
CREATE INDEX deliveries_due ON deliveries (due_at, id) WHERE state = 'pending';

-- For metrics. They outlast the rows that they count.
CREATE TABLE counters (
    name    TEXT NOT NULL,
    outcome TEXT NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (name, outcome)
);
