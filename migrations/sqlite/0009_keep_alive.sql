-- +goose Up
ALTER TABLE credentials ADD COLUMN renew_at BIGINT NOT NULL DEFAULT 0; -- when to see whether it needs a refresh
ALTER TABLE credentials ADD COLUMN revoke_for TEXT; -- its user, if the provider must be told when it is dropped
