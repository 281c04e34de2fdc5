-- +goose Up
-- The SSH keys and cloud-init that each user keeps for new VMs.
CREATE TABLE saved_texts (
    id          TEXT PRIMARY KEY, -- a keyed digest of the owner, the kind and the text
    owner       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    name        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    sealed      BYTEA NOT NULL,
    saved_at    BIGINT NOT NULL,
    UNIQUE (owner, kind, name)
);
