-- +goose Up
CREATE TABLE notices (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    owner      TEXT NOT NULL,
    notice_key TEXT NOT NULL,
    topic      TEXT NOT NULL,
    body       TEXT NOT NULL,
    at         BIGINT NOT NULL,
    unread     BOOLEAN NOT NULL,
    UNIQUE (owner, notice_key)
);
CREATE INDEX notices_owner ON notices (owner, id);
CREATE INDEX notices_unread ON notices (owner, id) WHERE unread;
CREATE INDEX notices_at ON notices (at);
