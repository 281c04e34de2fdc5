-- +goose Up
CREATE TABLE history (
    id            INTEGER PRIMARY KEY CHECK (id = 1),
    owner         TEXT NOT NULL, -- empty while collecting is off
    body          TEXT NOT NULL,
    began_at      BIGINT NOT NULL, -- the last pass
    claim         TEXT NOT NULL, -- of the replica that is making a pass
    claimed_until BIGINT NOT NULL
);
INSERT INTO history VALUES (1, '', '{}', 0, '', 0);

-- Each sample is added to a span of its own, to its day's and to its month's.
CREATE TABLE usage_spans (
    level    INTEGER NOT NULL, -- 0 is a sample, 1 a day, 2 a month
    start    BIGINT NOT NULL,
    first_at BIGINT NOT NULL, -- the sampled time lies between these two
    last_at  BIGINT NOT NULL,
    sampled  BIGINT NOT NULL,
    detailed BOOLEAN NOT NULL, -- the level below is still kept
    PRIMARY KEY (level, start)
);

CREATE TABLE usage_amounts (
    level      INTEGER NOT NULL,
    start      BIGINT NOT NULL,
    account_id BIGINT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (level, start, account_id),
    FOREIGN KEY (level, start) REFERENCES usage_spans (level, start) ON DELETE CASCADE
);

CREATE TABLE usage_holders (
    account_id BIGINT NOT NULL,
    group_id   BIGINT NOT NULL,
    name       TEXT NOT NULL,
    traffic    DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (account_id, group_id)
);

CREATE TABLE capacity (
    day   BIGINT NOT NULL,
    place TEXT NOT NULL,
    body  TEXT NOT NULL,
    PRIMARY KEY (day, place)
);

CREATE TABLE records (
    kind TEXT NOT NULL,
    id   BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);

CREATE TABLE changes (
    id         INTEGER PRIMARY KEY,
    at         BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    account_id BIGINT NOT NULL,
    group_id   BIGINT NOT NULL,
    left_group BIGINT,
    vm         TEXT,
    person     TEXT NOT NULL, -- these two are in lower case
    name       TEXT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX changes_at ON changes (at);
CREATE INDEX changes_account ON changes (account_id, at);
CREATE INDEX changes_group ON changes (group_id, at);
CREATE INDEX changes_left_group ON changes (left_group) WHERE left_group IS NOT NULL;
CREATE INDEX changes_vm ON changes (vm) WHERE vm IS NOT NULL;
CREATE INDEX changes_resource ON changes (resource, at);

CREATE TABLE price_lists (
    first_day TEXT PRIMARY KEY,
    body      TEXT NOT NULL
);
