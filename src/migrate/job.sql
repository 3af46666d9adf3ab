-- job.sql: what is being migrated, and how far that has come.
--
-- muid-migrate loads the SQL files of this folder into its session, as
-- temporary objects.  Each column that holds the key gets a "shadow": a muid
-- column that a trigger keeps in step, and that takes its place in the switch.
--
-- Everything that we add to the database is named _muid_*.  The state is the
-- comment of a sequence: a table would join publications FOR ALL TABLES.

-- With this path, PostgreSQL prints every name of the user's with its schema.
SET search_path = pg_catalog, pg_temp;
SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES
    ('client_connection_check_interval', '500'), -- stop working if we are killed
    ('client_min_messages', 'warning'), ('DateStyle', 'ISO'), ('default_tablespace', ''),
    ('default_transaction_isolation', 'read committed'), ('extra_float_digits', '1'),
    ('idle_session_timeout', '0'), ('jit', 'off'), ('lock_timeout', '0'), ('quote_all_identifiers', 'off'),
    ('row_security', 'off'), ('statement_timeout', '0'), ('TimeZone', 'UTC'), ('transaction_timeout', '0')
) AS wanted (name, value) USING (name);

CREATE TEMP TABLE job (
    root regclass,   -- the table whose key changes
    key name,
    stage text,      -- new, preparing, switched (constraints remain to be validated) or done
    options jsonb,   -- time, zone, from and epoch
    remaining jsonb, -- the steps that follow the switch
    tag text,        -- begins the names of our sequence and functions
    stem text,       -- the same with its schema
    home text,       -- muid's schema
    type regtype,
    path text,       -- the user's search_path, which the user's expressions may need
    family text      -- the old key's type, as the conversions take it
);

CREATE FUNCTION pg_temp.fail(message text, hint text = '') RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING MESSAGE = message, HINT = hint;
END $$;

-- A type and, if it is a domain, those beneath it.
CREATE FUNCTION pg_temp.lineage(regtype) RETURNS regtype[] STABLE LANGUAGE sql AS $$
    WITH RECURSIVE types (type) AS (
        SELECT $1::oid UNION ALL SELECT typbasetype FROM types JOIN pg_type ON oid = type WHERE typtype = 'd')
    SELECT array_agg(type::regtype) FROM types
$$;

CREATE FUNCTION pg_temp.base_type(regtype) RETURNS regtype STABLE
RETURN (pg_temp.lineage($1))[cardinality(pg_temp.lineage($1))];

CREATE FUNCTION pg_temp.attribute(rel regclass, name name) RETURNS pg_attribute STABLE LANGUAGE sql AS $$
    SELECT * FROM pg_attribute WHERE attrelid = rel AND attname = name AND attnum > 0
$$;

-- The longest beginning of a name that fits in so many bytes.
CREATE FUNCTION pg_temp.clip(name text, bytes int) RETURNS text STABLE
RETURN (SELECT left(name, max(n)) FROM generate_series(0, bytes) n WHERE octet_length(left(name, n)) <= bytes);

-- The expression that makes an id from $1, which is the old key or its time, and a slot $2.
CREATE FUNCTION pg_temp.conversion() RETURNS text STABLE LANGUAGE sql AS $$
    SELECT CASE
        WHEN options ? 'zone' THEN format('%s.muid_at($1::timestamp AT TIME ZONE %L, $2)', home, options->>'zone')
        WHEN options ? 'time' THEN format('%s.muid_at($1, $2)', home)
        ELSE (SELECT format(expression, home, options->>'epoch') FROM (VALUES
            ('muid', '{text}'::text[], '$1::%s.muid'),
            ('muid', '{bytea}', '%s.bytea_to_muid($1)'),
            ('muid', '{uuid}', '%s.uuid_to_muid($1)'),
            -- The first call only checks the version; its ids collide for many libraries' UUIDs.
            ('uuid7', '{uuid,text}',
             'CASE WHEN %s.muid_from_uuid($1::uuid) IS NOT NULL THEN %1$s.muid_from_ulid($1::uuid) END'),
            ('uuid', '{uuid,text}', '%s.muid_from_uuid($1::uuid)'),
            ('ulid', '{text,uuid}', '%s.muid_from_ulid($1)'),
            ('typeid', '{text}', '%s.muid_from_typeid($1)'),
            ('objectid', '{text}', '%s.muid_from_objectid($1)'),
            ('ksuid', '{text}', '%s.muid_from_ksuid($1)'),
            ('xid', '{text}', '%s.muid_from_xid($1)'),
            ('kid', '{text}', '%s.muid_from_kid($1)'),
            ('smolid', '{text,bigint}', '%s.muid_from_smolid($1)'),
            ('snowflake', '{bigint}', '%s.muid_from_snowflake($1, %L)')
        ) AS kinds (kind, families, expression) WHERE kind = options->>'from' AND family = ANY (families))
    END FROM job
$$;

CREATE FUNCTION pg_temp.open_job(root regclass, schemas name[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    j job;
    class CONSTANT pg_class := (SELECT c FROM pg_class c WHERE oid = root);
    key pg_attribute;
    state jsonb;
BEGIN
    j.root := root;
    j.home := coalesce((SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'muid'),
                       (SELECT 'muid' WHERE to_regprocedure('muid.muid_sql_version()') IS NOT NULL));
    SELECT a.* INTO key FROM pg_constraint JOIN pg_attribute a ON (attrelid, attnum) = (conrelid, conkey[1])
    WHERE conrelid = root AND contype = 'p' AND cardinality(conkey) = 1;
    IF j.home IS NULL THEN
        PERFORM pg_temp.fail('muid is not installed in this database', 'Run CREATE EXTENSION muid, or install the SQL edition.');
    ELSIF to_regproc(j.home || '.muid_or_null') IS NULL THEN
        PERFORM pg_temp.fail('the muid extension in this database is too old', 'Run ALTER EXTENSION muid UPDATE.');
    ELSIF key.attname IS NULL THEN
        PERFORM pg_temp.fail(format('%s is not a table with a primary key of one column', root));
    END IF;
    j.key := key.attname;
    j.type := j.home || '.muid';
    j.path := concat_ws(', ', 'pg_catalog', (SELECT string_agg(quote_ident(s), ', ') FROM unnest(schemas) s
                                             WHERE quote_ident(s) <> j.home), j.home, 'pg_temp');
    j.family := CASE
        WHEN pg_temp.base_type(key.atttypid) = ANY ('{int2,int4,int8}'::regtype[]) THEN 'bigint'
        WHEN pg_temp.base_type(key.atttypid) = ANY ('{text,varchar,bpchar}'::regtype[]) THEN 'text'
        WHEN pg_temp.base_type(key.atttypid) = ANY ('{uuid,bytea,numeric}'::regtype[]) THEN pg_temp.base_type(key.atttypid)::text END;

    SELECT relname, obj_description(oid, 'pg_class') INTO j.tag, state FROM pg_depend JOIN pg_class ON oid = objid
    WHERE (classid, refclassid, refobjid) = (pg_class.tableoid, pg_class.tableoid, root)
      AND relkind = 'S' AND relname ~ '^_muid_\d+$';
    j.stage := CASE WHEN state ? 'remaining' THEN 'switched' WHEN state IS NOT NULL THEN 'preparing'
                    WHEN j.type = ANY (pg_temp.lineage(key.atttypid)) THEN 'done' ELSE 'new' END;
    j.options := state->'options';
    j.remaining := state->'remaining';
    j.tag := coalesce(j.tag, '_muid_' || root::oid);
    j.stem := format('%s.%s', class.relnamespace::regnamespace, j.tag);
    DELETE FROM job;
    INSERT INTO job SELECT j.*;
    RETURN j.stage;
END $$;

CREATE FUNCTION pg_temp.set_options(time_column text, zone text, kind text, epoch timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    j CONSTANT job := (SELECT job FROM job);
    times CONSTANT pg_attribute := pg_temp.attribute(j.root, array_to_string(parse_ident(time_column), '.')::name);
    time_type CONSTANT regtype := pg_temp.base_type(times.atttypid);
    key_type CONSTANT regtype := (pg_temp.attribute(j.root, j.key)).atttypid;
    given CONSTANT jsonb := jsonb_strip_nulls(
        jsonb_build_object('time', times.attname, 'zone', zone, 'from', kind, 'epoch', epoch));
BEGIN
    UPDATE job SET options = given;
    IF j.family IS NULL THEN
        PERFORM pg_temp.fail(format('cannot migrate a key of type %s', key_type));
    ELSIF time_column IS NOT NULL AND times.attname IS NULL THEN
        PERFORM pg_temp.fail(format('table %s has no column %s', j.root, time_column));
    ELSIF time_type <> ALL ('{timestamptz,timestamp,date}'::regtype[]) THEN
        PERFORM pg_temp.fail(format('column %I has the type %s, which is not a time', times.attname, time_type));
    ELSIF times.attgenerated <> '' THEN
        PERFORM pg_temp.fail(format('column %I is generated, so a trigger cannot read it', times.attname));
    ELSIF time_type <> 'timestamptz'::regtype AND zone IS NULL THEN
        PERFORM pg_temp.fail(format('column %I has no time zone', times.attname),
                             'Give the one that it was written in, as in --zone UTC.');
    ELSIF time_type = 'timestamptz'::regtype AND zone IS NOT NULL THEN
        PERFORM pg_temp.fail(format('--zone does not apply to column %I, which has a time zone', times.attname));
    ELSIF zone IS NOT NULL AND NOT EXISTS (SELECT FROM pg_timezone_names WHERE lower(name) = lower(zone)) THEN
        -- An offset would be read with the sign that POSIX gives it.
        PERFORM pg_temp.fail(format('"%s" is not the name of a time zone', zone), 'Use one such as UTC or Europe/Paris.');
    ELSIF pg_temp.conversion() IS NULL THEN
        PERFORM pg_temp.fail(format('--from %s cannot read a key of type %s', kind, key_type));
    ELSIF j.options <> given THEN
        PERFORM pg_temp.fail(format('this migration was begun with %s', (
            SELECT string_agg(format('--%s %s', key, value), ' ') FROM jsonb_each_text(j.options))),
            'Give the same options, or run "abort" first.');
    END IF;
END $$;

-- Keeps other runs off a table until we disconnect.  The first number is "muid".
CREATE FUNCTION pg_temp.claim(root oid) RETURNS boolean
RETURN pg_try_advisory_lock(x'6D756964'::int, root::int);

CREATE FUNCTION pg_temp.claimant(root oid) RETURNS int RETURN (
    SELECT pid FROM pg_locks WHERE (locktype, classid, objid, objsubid) = ('advisory', x'6D756964'::int::oid, root, 2)
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted);
