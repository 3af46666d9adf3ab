-- What planning by time must not do to other types, functions and roles.
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA guards;
SET search_path = guards, public;
CREATE TABLE events (id muid PRIMARY KEY, n int, note text);
INSERT INTO events SELECT nth(n), n, n FROM generate_series(1, 3000) n;
ANALYZE events;

-- The estimator gives its default, a third of the rows, for any operator but
-- muid's own.  Older minor releases let any role name such commutators.
BEGIN;
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4le, RESTRICT = muid_inequality_sel);
CREATE OPERATOR ### (LEFTARG = text, RIGHTARG = text, FUNCTION = text_le, RESTRICT = muid_inequality_sel);
CREATE OPERATOR ### (LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_ne, RESTRICT = muid_inequality_sel);
UPDATE pg_operator SET oprcom = '>=(int,int)'::regoperator WHERE oid = '###(int,int)'::regoperator;
UPDATE pg_operator SET oprcom = '>=(muid,muid)'::regoperator WHERE oprname = '###' AND oprcom = 0;
CREATE FUNCTION estimate(condition text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) SELECT FROM events WHERE ' || condition INTO plan;
    RETURN (plan -> 0 -> 'Plan' ->> 'Plan Rows')::numeric;
END $$;
SELECT condition, estimate(condition) FROM unnest(ARRAY[
    $$n ### 5$$, $$5 ### n$$, $$note ### '5'$$, $$'5' ### note$$, $$id ### nth(5)$$, $$nth(5) ### id$$]) condition;
ROLLBACK;

-- Nothing else that takes "internal" can serve as an estimator, or be called with a null.
SELECT proname FROM pg_proc
WHERE proname ^@ 'muid' AND 'internal'::regtype = ANY (proargtypes)
  AND (NOT proisstrict OR prorettype = 'float8'::regtype AND pronargs >= 4);

-- A function that has borrowed muid_time's support function is not taken for it.
CREATE FUNCTION guards.muid_time(int) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql SUPPORT muid_time_support
    AS 'BEGIN RETURN to_timestamp($1); END';
CREATE FUNCTION backwards(muid) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql SUPPORT muid_time_support
    AS 'BEGIN RETURN to_timestamp(1767225600 + 3001 - extract(epoch FROM muid_time($1))); END';
SELECT count(*) FROM events WHERE muid_time(n) <= to_timestamp(10);
SELECT count(*) FROM events WHERE backwards(id) <= to_timestamp(10);

-- A role gets the rewriting if it may call what that needs, and the same rows if not.
BEGIN;
CREATE ROLE regress_muid_narrow;
CREATE ROLE regress_muid_wide;
GRANT USAGE ON SCHEMA guards TO PUBLIC;
GRANT SELECT ON events TO PUBLIC;
REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO regress_muid_wide;
GRANT EXECUTE ON FUNCTION muid_time(muid) TO regress_muid_narrow;
SET LOCAL plan_cache_mode = force_generic_plan;
PREPARE early (timestamptz) AS SELECT count(note) FROM events WHERE muid_time(id) <= $1;

SET ROLE regress_muid_wide;
SELECT plan_of($$SELECT * FROM events WHERE muid_time(id) = (SELECT now())$$) ~ 'Index Cond';
EXECUTE early ('2026-01-01 00:00:10+00');
SET ROLE regress_muid_narrow;
EXECUTE early ('2026-01-01 00:00:10+00');
SELECT count(*) FROM events WHERE muid_time(id) = '2026-01-01 00:00:10+00' OR muid_time(id) > 'infinity';
SELECT max(muid_time(id)) = '2026-01-01 00:50+00' FROM events;

-- Nor does the rewriting get round a refusal.
RESET ROLE;
REVOKE EXECUTE ON FUNCTION muid_time(muid) FROM regress_muid_wide;
SET ROLE regress_muid_wide;
EXECUTE early ('2026-01-01 00:00:10+00');
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA guards CASCADE;
