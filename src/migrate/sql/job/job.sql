-- job.sql: which keys are being migrated, with which options, and how far that has come.
--
-- The state is JSON, in the comment of a sequence that each key's muid column owns:
-- a table would join publications FOR ALL TABLES.  Each comment has the facts of
-- its key and those of the whole job.  Nothing in it is ever run as SQL.

CREATE FUNCTION pg_temp.find_muid_schema() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    muid_schema text := (SELECT e.extnamespace::regnamespace FROM pg_extension AS e WHERE e.extname = 'muid');
BEGIN
    IF muid_schema IS NULL AND to_regprocedure('muid.muid_sql_version()') IS NOT NULL THEN
        muid_schema := 'muid';
    END IF;
    IF muid_schema IS NULL THEN
        PERFORM pg_temp.fail('muid is not installed in this database',
            'Run CREATE EXTENSION muid, or install the SQL edition.');
    END IF;

    -- Before 1.3, a dump could lose the definitions that compare the new keys.
    IF EXISTS (SELECT FROM pg_extension AS e WHERE e.extname = 'muid' AND e.extversion IN ('1.0', '1.1', '1.2'))
    THEN
        PERFORM pg_temp.fail('the muid extension in this database is too old', 'Run ALTER EXTENSION muid UPDATE.');
    END IF;
    RETURN muid_schema;
END;
$$;

CREATE FUNCTION pg_temp.type_family(key_type regtype) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN base.type = ANY ('{int2,int4,int8}'::regtype[]) THEN 'bigint'
               WHEN base.type = ANY ('{text,varchar,bpchar}'::regtype[]) THEN 'text'
               WHEN base.type = ANY ('{uuid,bytea,numeric}'::regtype[]) THEN base.type::text
           END
    FROM pg_temp.base_type(key_type) AS base (type);
$$;

-- Whether the muid columns have the users' names, and the old columns are the followers.
CREATE FUNCTION pg_temp.has_both_keys() RETURNS boolean
STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT job.stage = 'both keys' FROM job);
END;
$$;

-- The name that a column's muids have until the switch.
CREATE FUNCTION pg_temp.shadow_name(column_name name) RETURNS name
IMMUTABLE LANGUAGE sql AS $$
    SELECT '_muid_'
        || CASE
               WHEN octet_length('_muid_' || column_name) <= 63 THEN column_name::text
               ELSE pg_temp.digest(column_name)
           END;
$$;

-- The name that its old values have after the switch.
CREATE FUNCTION pg_temp.old_name(column_name name) RETURNS name
STABLE LANGUAGE sql AS $$
    SELECT (pg_temp.clip(column_name, 63 - length('_old')) || '_old')::name;
$$;

-- A follower's comment says whose it is, even if DROP CASCADE has taken our trigger.
CREATE FUNCTION pg_temp.follower_comment(prefix text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT 'filled by muid-migrate for ' || prefix;
$$;

CREATE FUNCTION pg_temp.follower_comment() RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.follower_comment(job.members[1]) FROM job;
$$;

-- The columns that hold the old keys.
CREATE TEMP VIEW key_attribute AS
    SELECT k.number, a.attrelid, a.attnum, a.atttypid, a.attcollation, a.attidentity
    FROM job_key AS k
    JOIN pg_attribute AS a ON a.attrelid = k.root AND a.attname = k.old_column;

-- The backquote is the character after the underscore.
CREATE TEMP VIEW our_function AS
    SELECT p.oid::regprocedure AS function_id, p.proname
    FROM job
    CROSS JOIN unnest(job.members) AS member (prefix)
    JOIN pg_proc AS p ON p.proname >= member.prefix || '_' AND p.proname < member.prefix || '`'
    WHERE starts_with(p.proname, member.prefix || '_');

CREATE TEMP VIEW our_trigger AS
    SELECT t.oid, t.xmin AS version, t.tgrelid::regclass AS relation, t.tgname, t.tgenabled, t.tgparentid
    FROM pg_trigger AS t
    WHERE t.tgfoid = ANY (ARRAY(SELECT f.function_id::oid FROM our_function AS f));

-- The column that a function of ours reads, under its present name.
CREATE FUNCTION pg_temp.followed_column(function_name name) RETURNS TABLE (relation regclass, name name)
STABLE LANGUAGE sql AS $$
    SELECT a.attrelid, a.attname
    FROM pg_proc AS p
    JOIN pg_depend AS d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid
    JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE p.proname = function_name AND d.refclassid = 'pg_class'::regclass;
$$;

CREATE TEMP VIEW state_sequence AS
    SELECT d.refobjid::regclass AS root, s.relname, obj_description(s.oid, 'pg_class') AS comment
    FROM pg_depend AS d
    JOIN pg_class AS s ON s.oid = d.objid
    WHERE d.classid = 'pg_class'::regclass
      AND d.refclassid = 'pg_class'::regclass
      AND s.relkind = 'S'
      AND s.relname ~ '^_muid_\d+$';

-- Fills job_key with the tables of the stored job that has one of the named tables.
-- If there is none, the named tables make a new job.
CREATE FUNCTION pg_temp.find_keys() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    named CONSTANT regclass[] := (SELECT job.named_tables FROM job);
    stored CONSTANT state_sequence := (SELECT s FROM state_sequence AS s WHERE s.root = ANY (named) LIMIT 1);
    stored_members CONSTANT jsonb := stored.comment::jsonb -> 'members';
BEGIN
    DELETE FROM job_key;
    IF stored.root IS NULL THEN
        INSERT INTO job_key (number, root, prefix)
        SELECT listed.place, listed.root, '_muid_' || listed.root::oid
        FROM unnest(named) WITH ORDINALITY AS listed (root, place);
    ELSEIF coalesce(jsonb_array_length(stored_members), 1) = 1 THEN
        INSERT INTO job_key (number, root, prefix, state)
        VALUES (1, stored.root, stored.relname, stored.comment::jsonb);
    ELSE
        INSERT INTO job_key (number, root, prefix, state)
        SELECT listed.place, s.root, s.relname, s.comment::jsonb
        FROM jsonb_array_elements_text(stored_members) WITH ORDINALITY AS listed (prefix, place)
        JOIN state_sequence AS s ON s.relname = listed.prefix::name;
    END IF;

    -- A member stays in the list when its table is dropped, so that its functions are still found.
    UPDATE job
    SET state = stored.comment::jsonb - '{options,slot_source,has_secret,has_pairs,links}'::text[],
        name = (SELECT string_agg(k.root::text, ' and ' ORDER BY k.number) FROM job_key AS k),
        members = CASE
            WHEN stored_members IS NULL THEN ARRAY(SELECT k.prefix FROM job_key AS k ORDER BY k.number)
            ELSE ARRAY(SELECT jsonb_array_elements_text(stored_members))
        END;

    PERFORM pg_temp.fail(format('--table %s is given twice', k.root))
    FROM job_key AS k
    GROUP BY k.root
    HAVING count(*) > 1;

    PERFORM pg_temp.fail(format('two sequences are named %I', k.prefix), 'Drop the one that is a copy.')
    FROM job_key AS k
    GROUP BY k.prefix
    HAVING count(*) > 1;

    PERFORM pg_temp.fail(format('%s is not part of the migration of %s', listed.root, job.name),
                         'Give the tables with which it was begun, or run "abort" first.')
    FROM job
    CROSS JOIN unnest(named) AS listed (root)
    WHERE listed.root NOT IN (SELECT k.root FROM job_key AS k);
END;
$$;

-- A reversible switch and a revert call this when they have exchanged the columns.
CREATE FUNCTION pg_temp.enter_stage(new_stage text) RETURNS void
LANGUAGE sql AS $$
    UPDATE job SET stage = new_stage;

    UPDATE job_key AS k
    SET old_column = CASE WHEN new_stage = 'both keys' THEN pg_temp.old_name(k.name) ELSE k.name END,
        new_column = CASE WHEN new_stage = 'both keys' THEN k.name ELSE pg_temp.shadow_name(k.name) END;
$$;

CREATE FUNCTION pg_temp.find_stage() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    done CONSTANT regclass[] :=
        ARRAY(SELECT k.root
              FROM job_key AS k
              JOIN pg_attribute AS a ON a.attrelid = k.root AND a.attname = k.name
              WHERE opened.muid_type = ANY (pg_temp.type_chain(a.atttypid)));
BEGIN
    IF opened.state IS NOT NULL THEN
        RETURN opened.state ->> 'stage';
    END IF;
    IF cardinality(done) = 0 THEN
        RETURN 'new';
    END IF;
    IF cardinality(done) < cardinality(opened.named_tables) THEN
        PERFORM pg_temp.fail(format('the key of %s is a muid already', done[1]), 'Leave it out.');
    END IF;
    RETURN 'done';
END;
$$;

CREATE FUNCTION pg_temp.read_state() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.find_keys();
    SELECT pg_temp.convert_state();

    UPDATE job_key AS k
    SET name = (SELECT (pg_temp.column_names(c.conrelid, c.conkey))[1]
                FROM pg_constraint AS c
                WHERE c.conrelid = k.root AND c.contype = 'p' AND cardinality(c.conkey) = 1),
        options = k.state -> 'options' || coalesce((SELECT jsonb_build_object('time', f.name)
                                                    FROM pg_temp.followed_column((k.prefix || '_time')::name) AS f),
                                                   '{}'),
        slot_source = k.state ->> 'slot_source',
        has_secret = coalesce((k.state -> 'has_secret')::boolean, false),
        has_pairs = coalesce((k.state -> 'has_pairs')::boolean, false),
        qualified_prefix
            = (SELECT pg_temp.qualified(c.relnamespace, k.prefix) FROM pg_class AS c WHERE c.oid = k.root);

    -- A job can be aborted even if a table has lost its key.
    SELECT pg_temp.fail(format('%s is not a table with a primary key of one column', k.root),
        'Name the table whose key the others refer to.')
    FROM job
    CROSS JOIN job_key AS k
    WHERE k.name IS NULL AND (job.command <> 'abort' OR job.state IS NULL);

    UPDATE job
    SET was_reversible = coalesce((job.state -> 'was_reversible')::boolean, false),
        qualified_prefix = (SELECT k.qualified_prefix FROM job_key AS k ORDER BY k.number LIMIT 1);
    SELECT pg_temp.enter_stage(pg_temp.find_stage());

    UPDATE job_key AS k
    SET family = pg_temp.type_family(a.atttypid)
    FROM key_attribute AS a
    WHERE a.number = k.number;

    SELECT pg_temp.read_links();
    SELECT pg_temp.read_excuses();
    SELECT pg_temp.read_answers();
    SELECT pg_temp.create_session_converts() FROM job WHERE job.stage IN ('preparing', 'both keys');
$$;

CREATE FUNCTION pg_temp.open_job(command text, named_tables oid[], user_schemas name[],
    before_sql text, after_sql text, is_reversible boolean, is_rehearsal boolean)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    opened job;
BEGIN
    opened.command := command;
    opened.named_tables := named_tables;
    opened.user_schemas := user_schemas;
    opened.before_sql := before_sql;
    opened.after_sql := after_sql;
    opened.is_reversible := is_reversible;
    opened.is_rehearsal := is_rehearsal;
    opened.muid_schema := pg_temp.find_muid_schema();
    opened.muid_type := opened.muid_schema || '.muid';
    INSERT INTO job SELECT opened.*;
    PERFORM pg_temp.read_state();
END;
$$;

-- The statements that store the job's state, with these facts changed.  A null fact is removed.
CREATE FUNCTION pg_temp.state_statements(changes jsonb) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT array_agg(format('COMMENT ON SEQUENCE %s IS %L', k.qualified_prefix,
                         jsonb_strip_nulls(coalesce(job.state, '{}') || own.facts || changes))
                     ORDER BY k.number)
    FROM job
    CROSS JOIN job_key AS k
    CROSS JOIN LATERAL jsonb_build_object(
        'format', pg_temp.state_format(),
        'members', job.members,
        'options', k.options,
        'slot_source', k.slot_source,
        'has_secret', k.has_secret,
        'has_pairs', k.has_pairs,
        'links', pg_temp.link_facts(k.number)) AS own (facts);
$$;

CREATE FUNCTION pg_temp.save_state(changes jsonb) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.run_in_user_path(pg_temp.state_statements(changes));
    UPDATE job SET state = jsonb_strip_nulls(job.state || changes);
$$;

-- The first number of our advisory locks: "muid" in ASCII.
CREATE FUNCTION pg_temp.lock_class() RETURNS int
IMMUTABLE LANGUAGE sql AS $$
    SELECT 1836411236;
$$;

-- Keeps other runs off the keys' tables until we disconnect.
CREATE FUNCTION pg_temp.claim_tables() RETURNS boolean
LANGUAGE sql AS $$
    SELECT bool_and(pg_try_advisory_lock(pg_temp.lock_class(), k.root::oid::int)) FROM job_key AS k;
$$;

CREATE FUNCTION pg_temp.claimant() RETURNS int
LANGUAGE sql AS $$
    SELECT min(l.pid)
    FROM pg_locks AS l
    JOIN pg_database AS d ON d.oid = l.database
    WHERE d.datname = current_database()
      AND l.locktype = 'advisory'
      AND l.granted
      AND l.pid <> pg_backend_pid()
      AND l.classid = pg_temp.lock_class()::oid
      AND l.objid IN (SELECT k.root::oid FROM job_key AS k)
      AND l.objsubid = 2;
$$;
