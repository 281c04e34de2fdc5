-- +goose Up
ALTER TABLE jobs ADD COLUMN claim_account BIGINT; -- the account of whose quotas the job takes some
CREATE INDEX jobs_claims ON jobs (claim_account, state) WHERE claim_account IS NOT NULL;
