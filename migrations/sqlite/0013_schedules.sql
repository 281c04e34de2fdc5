-- +goose Up
CREATE TABLE standing_access (
    owner         TEXT PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials (id),
    granted_at    BIGINT NOT NULL,
    good_at       BIGINT NOT NULL, -- when the controller last accepted it
    check_at      BIGINT NOT NULL,
    lapsed        BOOLEAN NOT NULL
);
CREATE INDEX standing_access_credential ON standing_access (credential_id);

CREATE TABLE schedules (
    id            TEXT PRIMARY KEY,
    owner         TEXT NOT NULL,
    mode          TEXT NOT NULL,
    sealed        BLOB NOT NULL,
    revision      BIGINT NOT NULL,
    paused        BOOLEAN NOT NULL,
    skip_next     BOOLEAN NOT NULL,
    next_run      BIGINT NOT NULL,
    runs          BIGINT NOT NULL DEFAULT 0,
    claimed_until BIGINT NOT NULL DEFAULT 0, -- by the replica that is making a run
    created_at    BIGINT NOT NULL
);
CREATE INDEX schedules_owner ON schedules (owner, created_at);
CREATE INDEX schedules_due ON schedules (next_run);

CREATE TABLE schedule_runs (
    schedule_id TEXT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (schedule_id, number)
);

-- What a schedule's owner could read, and it covered, when it was last saved or run.
CREATE TABLE schedule_targets (
    schedule_id TEXT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    resource    TEXT NOT NULL,
    PRIMARY KEY (schedule_id, resource)
);
CREATE INDEX schedule_targets_resource ON schedule_targets (resource);

-- Everybody who has signed in or added a channel, by their login without its issuer.
CREATE TABLE known_users (
    login TEXT NOT NULL,
    name  TEXT NOT NULL,
    PRIMARY KEY (login, name)
);
