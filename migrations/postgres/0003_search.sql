-- +goose Up
-- Each name that a search can find: the subjects of jobs and of audit entries, and the actors. Triggers keep both tables.
CREATE TABLE names (
    id   BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- A name contains a text if one of its suffixes starts with it. A suffix is cut to 32 characters.
CREATE TABLE name_suffixes (
    suffix  TEXT COLLATE "C" NOT NULL, -- in which those that start alike stand together
    name_id BIGINT NOT NULL,
    PRIMARY KEY (suffix, name_id)
);

CREATE INDEX jobs_subject ON jobs (subject, seq, parent_id, owner);
CREATE INDEX audit_subject ON audit (subject_lower, id, at);
CREATE INDEX audit_actor ON audit (lower(actor), id, at);
CREATE INDEX audit_resource_id ON audit (resource_id, id, at);

-- +goose StatementBegin
CREATE FUNCTION suffixes_of(whole TEXT) RETURNS TEXT[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT DISTINCT substr(whole, start, 32) FROM generate_series(1, length(whole)) AS start)
$$;

CREATE FUNCTION add_name(added TEXT) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH inserted AS (INSERT INTO names (name) VALUES (added) ON CONFLICT DO NOTHING RETURNING id)
    INSERT INTO name_suffixes (suffix, name_id) SELECT suffix, id FROM inserted, unnest(suffixes_of(added)) AS suffix;
END $$;

-- With few distinct names the planner would expect a match in the first rows, and read the table for one that is gone.
CREATE FUNCTION drop_name_if_unused(dropped TEXT) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    dropped_id BIGINT;
BEGIN
    DELETE FROM names WHERE name = dropped
        AND NOT EXISTS (SELECT 1 FROM jobs WHERE subject = dropped)
        AND NOT EXISTS (SELECT 1 FROM audit WHERE subject_lower = dropped)
        AND NOT EXISTS (SELECT 1 FROM audit WHERE lower(actor) = dropped)
    RETURNING id INTO dropped_id;
    IF FOUND THEN
        DELETE FROM name_suffixes WHERE name_id = dropped_id AND suffix = ANY (suffixes_of(dropped) COLLATE "C");
    END IF;
END $$;

CREATE FUNCTION keep_job_names() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        PERFORM add_name(NEW.subject);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        PERFORM drop_name_if_unused(OLD.subject);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION keep_audit_names() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        PERFORM add_name(NEW.subject_lower), add_name(lower(NEW.actor));
    ELSE
        PERFORM drop_name_if_unused(OLD.subject_lower), drop_name_if_unused(lower(OLD.actor));
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER keep_names AFTER INSERT OR UPDATE OF subject OR DELETE ON jobs FOR EACH ROW EXECUTE FUNCTION keep_job_names();
CREATE TRIGGER keep_names AFTER INSERT OR DELETE ON audit FOR EACH ROW EXECUTE FUNCTION keep_audit_names();

INSERT INTO names (name) SELECT subject FROM jobs UNION SELECT subject_lower FROM audit UNION SELECT lower(actor) FROM audit;
INSERT INTO name_suffixes (suffix, name_id) SELECT suffix, id FROM names, unnest(suffixes_of(name)) AS suffix;
