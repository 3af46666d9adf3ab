-- job.sql: what is being migrated, with which options, and how far that has come.
--
-- The state is JSON, in the comment of a sequence that the key's shadow owns: a
-- table would join publications FOR ALL TABLES.  It holds facts, never SQL.

CREATE FUNCTION pg_temp.find_muid_schema()
RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    muid_schema text := (SELECT e.extnamespace::regnamespace FROM pg_extension AS e WHERE e.extname = 'muid');
BEGIN
    IF muid_schema IS NULL AND to_regprocedure('muid.muid_sql_version()') IS NOT NULL THEN
        muid_schema := 'muid';
    END IF;
    IF muid_schema IS NULL THEN
        PERFORM
            pg_temp.fail(
                'muid is not installed in this database',
                'Run CREATE EXTENSION muid, or install the SQL edition.'
            );
    END IF;
    IF to_regproc(muid_schema || '.muid_or_null') IS NULL THEN
        PERFORM
            pg_temp.fail(
                'the muid extension in this database is too old',
                'Run ALTER EXTENSION muid UPDATE.'
            );
    END IF;
    RETURN muid_schema;
END;
$$;

CREATE FUNCTION pg_temp.type_family(key_type regtype)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        CASE
            WHEN base.type = ANY ('{int2,int4,int8}'::regtype[]) THEN 'bigint'
            WHEN base.type = ANY ('{text,varchar,bpchar}'::regtype[]) THEN 'text'
            WHEN base.type = ANY ('{uuid,bytea,numeric}'::regtype[]) THEN base.type::text
        END
    FROM pg_temp.base_type(key_type) AS base (type);
$$;

CREATE TEMP VIEW key_attribute AS
    SELECT a.attrelid, a.attnum, a.atttypid, a.attcollation, a.attidentity
    FROM
        job
        JOIN pg_attribute AS a ON a.attrelid = job.root AND a.attname = job.key;

CREATE TEMP VIEW our_function AS
    SELECT p.oid::regprocedure AS function_id, p.proname
    FROM
        job
        JOIN pg_proc AS p ON p.proname >= job.prefix || '_' AND p.proname < job.prefix || '`'
    WHERE starts_with(p.proname, job.prefix || '_');

CREATE TEMP VIEW our_trigger AS
    SELECT t.tgrelid::regclass AS relation, t.tgname, t.tgenabled, t.tgparentid
    FROM pg_trigger AS t
    WHERE t.tgfoid = ANY (ARRAY(SELECT f.function_id::oid FROM our_function AS f));

-- The time column's present name.  Our function that reads it follows a rename.
CREATE FUNCTION pg_temp.followed_time_column()
RETURNS name
STABLE
LANGUAGE sql
AS $$
    SELECT a.attname
    FROM
        job
        JOIN our_function AS f ON f.proname = job.prefix || '_time'
        JOIN pg_depend AS d ON d.classid = 'pg_proc'::regclass AND d.objid = f.function_id
        JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE d.refclassid = 'pg_class'::regclass;
$$;

CREATE FUNCTION pg_temp.open_job(command text, root regclass, user_schemas name[])
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    opened job;
    key_name name;
    key_type regtype;
    state_sequence name;
    state jsonb;
    time_column name;
BEGIN
    opened.command := command;
    opened.root := root;
    opened.user_schemas := user_schemas;
    opened.muid_schema := pg_temp.find_muid_schema();
    opened.muid_type := opened.muid_schema || '.muid';

    SELECT a.attname, a.atttypid
    INTO key_name, key_type
    FROM
        pg_constraint AS c
        JOIN pg_attribute AS a ON a.attrelid = c.conrelid AND a.attnum = c.conkey[1]
    WHERE c.conrelid = root AND c.contype = 'p' AND cardinality(c.conkey) = 1;
    opened.key := key_name;
    opened.key_family := pg_temp.type_family(key_type);

    SELECT s.relname, obj_description(s.oid, 'pg_class')
    INTO state_sequence, state
    FROM
        pg_depend AS d
        JOIN pg_class AS s ON s.oid = d.objid
    WHERE
        d.classid = 'pg_class'::regclass
        AND d.refclassid = 'pg_class'::regclass
        AND d.refobjid = root
        AND s.relkind = 'S'
        AND s.relname ~ '^_muid_\d+$';

    -- A job can be aborted even if its table has lost its key.
    IF opened.key IS NULL AND (command <> 'abort' OR state IS NULL) THEN
        PERFORM
            pg_temp.fail(
                format('%s is not a table with a primary key of one column', root),
                'Name the table whose key the others refer to.'
            );
    END IF;

    opened.stage := CASE
        WHEN state ? 'tasks'
        OR state ? 'remaining' THEN 'switched'
        WHEN state IS NOT NULL THEN 'preparing'
        WHEN opened.muid_type = ANY (pg_temp.type_chain(key_type)) THEN 'done'
        ELSE 'new'
    END;
    opened.state := state;
    opened.options := state -> 'options';
    opened.slot_source := state ->> 'slot_source';
    opened.has_secret := coalesce((state -> 'has_secret')::boolean, false);
    opened.prefix := coalesce(state_sequence, '_muid_' || root::oid);
    opened.qualified_prefix := (
        SELECT pg_temp.qualified(c.relnamespace, opened.prefix) FROM pg_class AS c WHERE c.oid = root
    );
    opened.rehearsed := (SELECT job.rehearsed FROM job);
    DELETE FROM job;
    INSERT INTO job SELECT opened.*;

    time_column := pg_temp.followed_time_column();
    IF time_column IS NOT NULL THEN
        UPDATE job SET options = job.options || jsonb_build_object('time', time_column);
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.state_statement(state jsonb)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT format('COMMENT ON SEQUENCE %s IS %L', job.qualified_prefix, state_statement.state) FROM job;
$$;

-- The first number of our advisory locks: "muid" in ASCII.
CREATE FUNCTION pg_temp.lock_class()
RETURNS int
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT 1836411236;
$$;

-- Keeps other runs off a table until we disconnect.
CREATE FUNCTION pg_temp.claim_table(root oid)
RETURNS boolean
LANGUAGE sql
AS $$
    SELECT pg_try_advisory_lock(pg_temp.lock_class(), root::int);
$$;

CREATE FUNCTION pg_temp.claimant(root oid)
RETURNS int
LANGUAGE sql
AS $$
    SELECT l.pid
    FROM
        pg_locks AS l
        JOIN pg_database AS d ON d.oid = l.database
    WHERE
        d.datname = current_database()
        AND l.locktype = 'advisory'
        AND l.granted
        AND l.classid = pg_temp.lock_class()::oid
        AND l.objid = root
        AND l.objsubid = 2;
$$;
