-- +goose Up
-- The readiness check rewrites this one row, to learn whether the disk has room.
CREATE TABLE write_check (filler BYTEA NOT NULL);
INSERT INTO write_check VALUES ('');
