\echo Use "ALTER EXTENSION muid UPDATE TO '1.2'" to load this file. \quit

-- The rules at the top of muid--1.0.sql hold here too.  Functions name the
-- library "muid-1.2", which a backend can load even if it has an older one loaded.

-- Earlier releases could be installed beside the SQL edition, so this is no error.
DO $$
BEGIN
    IF EXISTS (
        SELECT FROM pg_catalog.pg_proc AS function, pg_catalog.pg_namespace AS schema
        WHERE schema.oid OPERATOR(pg_catalog.=) function.pronamespace
          AND schema.nspname OPERATOR(pg_catalog.=) 'muid'
          AND function.proname OPERATOR(pg_catalog.=) 'muid_sql_version'
    ) THEN
        RAISE WARNING 'this database has the SQL edition of muid'
            USING DETAIL = 'The extension has the same names, so the two hide each other.',
                  HINT = 'Unless you want both, run DROP EXTENSION muid before a column uses its type.';
    END IF;
END
$$;

--
-- BRIN on a domain over muid; src/pg/index/brin.c has the reason
--

CREATE FUNCTION muid_brin_minmax_add_value(internal, internal, internal, internal)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_brin_minmax_consistent(internal, internal, internal)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_brin_minmax_union(internal, internal, internal)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_brin_minmax_multi_add_value(internal, internal, internal, internal)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_brin_minmax_multi_consistent(internal, internal, internal, integer)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_brin_minmax_multi_union(internal, internal, internal)
    RETURNS boolean
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION muid_brin_minmax_add_value(internal, internal, internal, internal)
    IS 'BRIN support';
COMMENT ON FUNCTION muid_brin_minmax_consistent(internal, internal, internal)
    IS 'BRIN support';
COMMENT ON FUNCTION muid_brin_minmax_union(internal, internal, internal)
    IS 'BRIN support';
COMMENT ON FUNCTION muid_brin_minmax_multi_add_value(internal, internal, internal, internal)
    IS 'BRIN support';
COMMENT ON FUNCTION muid_brin_minmax_multi_consistent(internal, internal, internal, integer)
    IS 'BRIN support';
COMMENT ON FUNCTION muid_brin_minmax_multi_union(internal, internal, internal)
    IS 'BRIN support';

-- No command replaces a function of an operator class, short of dropping the
-- class and its indexes.  Each of ours takes the place of its built-in namesake.
DO $$
DECLARE
    path pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.name := pg_catalog.current_schema();
    home_oid pg_catalog.oid;
BEGIN
    -- The schema may hold operators that fit better than the built-in ones.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    SELECT oid INTO STRICT home_oid FROM pg_namespace WHERE nspname = home;

    WITH replaced AS (
        UPDATE pg_amproc AS member
        SET amproc = ours.oid
        FROM pg_opfamily AS family, pg_proc AS built_in, pg_proc AS ours
        WHERE family.oid = member.amprocfamily
          AND family.opfnamespace = home_oid
          AND family.opfname IN ('muid_minmax_ops', 'muid_minmax_multi_ops')
          AND built_in.oid = member.amproc
          AND ours.pronamespace = home_oid
          AND ours.proname = 'muid_' || built_in.proname
          AND ours.probin = '$libdir/muid-1.2'
        RETURNING member.oid AS member, ours.oid AS support_function)
    INSERT INTO pg_depend (classid, objid, objsubid, refclassid, refobjid, refobjsubid, deptype)
    SELECT 'pg_amproc'::regclass, member, 0, 'pg_proc'::regclass, support_function, 0, 'n'
    FROM replaced;

    PERFORM set_config('search_path', path, true);
END
$$;

--
-- Public ids
--

CREATE FUNCTION muid_prefixed(id muid, prefix text) RETURNS text
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_prefixed(text, prefix text) RETURNS muid
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_seal(id muid, prefix text, key bytea) RETURNS text
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;
CREATE FUNCTION muid_unseal(text, prefix text, VARIADIC keys bytea[]) RETURNS muid
    AS '$libdir/muid-1.2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION muid_prefixed(muid, text) IS 'write an id with a prefix';
COMMENT ON FUNCTION muid_from_prefixed(text, text) IS 'read a prefixed id';
COMMENT ON FUNCTION muid_seal(muid, text, bytea) IS 'write an id encrypted, with a prefix';
COMMENT ON FUNCTION muid_unseal(text, text, bytea[]) IS 'read a sealed id';
