-- +goose Up
-- Each name that a search can find: the subjects of jobs and of audit entries, and the actors. Triggers keep both tables.
CREATE TABLE names (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- A name contains a text if one of its suffixes starts with it. A suffix is cut to 32 characters.
CREATE TABLE name_suffixes (
    suffix  TEXT NOT NULL,
    name_id BIGINT NOT NULL,
    PRIMARY KEY (suffix, name_id)
) WITHOUT ROWID;

CREATE INDEX jobs_subject ON jobs (subject, seq, parent_id, owner);
CREATE INDEX audit_subject ON audit (subject_lower, id, at);
CREATE INDEX audit_actor ON audit (lower(actor), id, at);
CREATE INDEX audit_resource_id ON audit (resource_id, id, at);

CREATE VIEW unused_names AS SELECT id, name FROM names
WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE subject = names.name)
  AND NOT EXISTS (SELECT 1 FROM audit WHERE subject_lower = names.name)
  AND NOT EXISTS (SELECT 1 FROM audit WHERE lower(actor) = +names.name); -- the + drops an affinity that the index lacks

-- +goose StatementBegin
CREATE TRIGGER name_inserted AFTER INSERT ON names BEGIN
    INSERT INTO name_suffixes (suffix, name_id)
    SELECT DISTINCT substr(NEW.name, start, 32), NEW.id FROM (
        WITH RECURSIVE starts (start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM starts WHERE start < length(NEW.name))
        SELECT start FROM starts);
END;

CREATE TRIGGER name_deleted AFTER DELETE ON names BEGIN
    DELETE FROM name_suffixes WHERE name_id = OLD.id AND suffix IN (
        WITH RECURSIVE starts (start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM starts WHERE start < length(OLD.name))
        SELECT substr(OLD.name, start, 32) FROM starts);
END;

CREATE TRIGGER job_inserted AFTER INSERT ON jobs BEGIN
    INSERT INTO names (name) VALUES (NEW.subject) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER job_renamed AFTER UPDATE OF subject ON jobs WHEN NEW.subject <> OLD.subject BEGIN
    INSERT INTO names (name) VALUES (NEW.subject) ON CONFLICT DO NOTHING;
    DELETE FROM names WHERE id = (SELECT id FROM unused_names WHERE name = OLD.subject);
END;

CREATE TRIGGER job_deleted AFTER DELETE ON jobs BEGIN
    DELETE FROM names WHERE id = (SELECT id FROM unused_names WHERE name = OLD.subject);
END;

CREATE TRIGGER audit_inserted AFTER INSERT ON audit BEGIN
    INSERT INTO names (name) VALUES (NEW.subject_lower), (lower(NEW.actor)) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER audit_deleted AFTER DELETE ON audit BEGIN
    DELETE FROM names WHERE id IN (SELECT id FROM unused_names WHERE name IN (OLD.subject_lower, lower(OLD.actor)));
END;
-- +goose StatementEnd

INSERT INTO names (name) SELECT subject FROM jobs UNION SELECT subject_lower FROM audit UNION SELECT lower(actor) FROM audit;
