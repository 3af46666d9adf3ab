\echo Use "ALTER EXTENSION muid UPDATE TO '1.1'" to load this file. \quit

-- The rules at the top of muid--1.0.sql hold here too.  Functions name the
-- library "muid-1.1", which a backend can load even if it has 1.0's loaded.

CREATE FUNCTION muid_generator_catch_up(max_lead interval DEFAULT '1 day') RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C STRICT;
REVOKE ALL ON FUNCTION muid_generator_catch_up(interval) FROM PUBLIC;
COMMENT ON FUNCTION muid_generator_catch_up(interval) IS 'advance the generator past the indexed ids of this database';

--
-- Mending 1.0
--

DO $$
DECLARE
    path pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.name := pg_catalog.current_schema();
    func record;
    role pg_catalog.regrole;
BEGIN
    -- The schema may hold operators that fit better than the built-in ones.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

    -- Default privileges must not hand out the privileged functions.  What they
    -- gave is in pg_init_privs, and a deliberate grant is not.
    FOR func IN
        SELECT p.oid, p.proowner, p.proacl, i.initprivs
        FROM pg_proc p JOIN pg_init_privs i ON i.classoid = p.tableoid AND i.objoid = p.oid
        WHERE p.oid IN (format('%I.muid_generator_advance(%1$I.muid)', home)::regprocedure,
                        format('%I.muid_generator_catch_up(interval)', home)::regprocedure,
                        format('%I.muid_generator_reset()', home)::regprocedure)
    LOOP
        FOR role IN
            SELECT grantee
            FROM (SELECT * FROM aclexplode(func.proacl) INTERSECT
                  SELECT * FROM aclexplode(func.initprivs)) AS unchanged
            WHERE grantee <> func.proowner
        LOOP
            EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', func.oid::regprocedure, role);
            RAISE WARNING 'role % may not execute %', role, func.oid::regprocedure
                USING DETAIL = 'Default privileges do not apply to this function.',
                      HINT = 'Use GRANT if the role should operate the generator.';
        END LOOP;

        -- REVOKE has recorded the grants that remain as the extension's own,
        -- which pg_dump would then leave out.
        UPDATE pg_init_privs
        SET initprivs = ARRAY[makeaclitem(func.proowner, func.proowner, 'EXECUTE', false)]
        WHERE classoid = 'pg_proc'::regclass AND objoid = func.oid;
        DELETE FROM pg_shdepend
        WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND classid = 'pg_proc'::regclass AND objid = func.oid
          AND deptype = 'i' AND refobjid <> func.proowner;
    END LOOP;

    -- A database that pg_upgrade brought from 17 or earlier lacks this.
    IF current_setting('server_version_num')::integer >= 180000 AND NOT EXISTS (
        SELECT FROM pg_opclass c JOIN pg_amproc p ON p.amprocfamily = c.opcfamily
        WHERE c.opckeytype = format('%I.muid_gist_key', home)::regtype AND p.amprocnum = 12)
    THEN
        EXECUTE format('ALTER OPERATOR FAMILY %I.muid_ops USING gist ADD FUNCTION 12 ("any", "any")'
                       ' gist_translate_cmptype_common(integer)', home);
    END IF;

    PERFORM set_config('search_path', path, true);
END
$$;

--
-- Other kinds of id
--

CREATE FUNCTION muid_or_null(text) RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_ulid(uuid) RETURNS muid
    AS '$libdir/muid-1.1', 'muid_from_ulid_uuid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_typeid(text) RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_objectid(text) RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_ksuid(text) RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_snowflake(id bigint, epoch timestamptz) RETURNS muid
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION muid_or_null(text) IS 'convert text to muid, or to null if it is none';
COMMENT ON FUNCTION muid_from_ulid(uuid) IS 'import a ULID or a version 7 UUID, by all its bits';
COMMENT ON FUNCTION muid_from_typeid(text) IS 'import a TypeID';
COMMENT ON FUNCTION muid_from_objectid(text) IS 'import an ObjectId';
COMMENT ON FUNCTION muid_from_ksuid(text) IS 'import a KSUID';
COMMENT ON FUNCTION muid_from_snowflake(bigint, timestamptz) IS 'import a Snowflake id';

--
-- The id as a time column
--

CREATE FUNCTION muid_to_timestamp(muid) RETURNS timestamp
    AS '$libdir/muid-1.1' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_to_date(muid) RETURNS date
    AS '$libdir/muid-1.1' LANGUAGE C STABLE STRICT PARALLEL SAFE;

CREATE CAST (muid AS timestamp) WITH FUNCTION muid_to_timestamp(muid);
CREATE CAST (muid AS date) WITH FUNCTION muid_to_date(muid);

CREATE FUNCTION muid_maintain_partitions(
    parent regclass, step interval, ahead interval,
    keep interval DEFAULT NULL, zone text DEFAULT 'UTC')
    RETURNS TABLE (partition text, action text)
    AS '$libdir/muid-1.1' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 10;

COMMENT ON FUNCTION muid_to_timestamp(muid) IS 'convert muid to timestamp';
COMMENT ON FUNCTION muid_to_date(muid) IS 'convert muid to date';
COMMENT ON CAST (muid AS timestamp) IS 'to the id''s time in the session''s zone';
COMMENT ON CAST (muid AS date) IS 'to the id''s date in the session''s zone';
COMMENT ON FUNCTION muid_maintain_partitions(regclass, interval, interval, interval, text)
    IS 'create coming range partitions, and drop old ones';

--
-- Planning by time
--

CREATE FUNCTION muid_time_support(internal) RETURNS internal
    AS '$libdir/muid-1.1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_inequality_sel(internal, oid, internal, integer) RETURNS float8
    AS '$libdir/muid-1.1' LANGUAGE C STABLE STRICT PARALLEL SAFE;

-- The first is STABLE only so that postgres_fdw never sends it to a server that
-- may still have 1.0.
CREATE FUNCTION muid_time_bound(timestamptz, upper boolean, inclusive boolean) RETURNS muid
    AS '$libdir/muid-1.1', 'muid_bound_timestamptz'
    LANGUAGE C STABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_time_bound(timestamp, upper boolean, inclusive boolean) RETURNS muid
    AS '$libdir/muid-1.1', 'muid_bound_timestamp' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_time_bound(date, upper boolean, inclusive boolean) RETURNS muid
    AS '$libdir/muid-1.1', 'muid_bound_date' LANGUAGE C STABLE STRICT PARALLEL SAFE;

-- The planner puts these into anyone's queries, whatever the default privileges.
GRANT EXECUTE ON FUNCTION muid_time_bound(timestamptz, boolean, boolean),
    muid_time_bound(timestamp, boolean, boolean), muid_time_bound(date, boolean, boolean) TO PUBLIC;

ALTER FUNCTION muid_time(muid) SUPPORT muid_time_support;
ALTER OPERATOR < (muid, muid) SET (RESTRICT = muid_inequality_sel);
ALTER OPERATOR <= (muid, muid) SET (RESTRICT = muid_inequality_sel);
ALTER OPERATOR > (muid, muid) SET (RESTRICT = muid_inequality_sel);
ALTER OPERATOR >= (muid, muid) SET (RESTRICT = muid_inequality_sel);

COMMENT ON FUNCTION muid_time_support(internal) IS 'planner support for muid_time';
COMMENT ON FUNCTION muid_inequality_sel(internal, oid, internal, integer)
    IS 'restriction selectivity of inequalities';
COMMENT ON FUNCTION muid_time_bound(timestamptz, boolean, boolean) IS 'planner support for muid_time';
COMMENT ON FUNCTION muid_time_bound(timestamp, boolean, boolean) IS 'planner support for muid_time';
COMMENT ON FUNCTION muid_time_bound(date, boolean, boolean) IS 'planner support for muid_time';
