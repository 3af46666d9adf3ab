-- What the parts of a twin schema share; Twin.pm fills in the braces.
SET client_min_messages = warning;
CREATE SCHEMA shared;
CREATE EXTENSION btree_gist SCHEMA shared;

-- "other" is null in some rows, the id itself in some, and repeats in others.
CREATE TABLE shared.pool AS
SELECT id, other, n::int, ARRAY[least(id, other), greatest(id, other)]::{type}[] AS refs
FROM (SELECT ARRAY[{ids}]::{type}[]) AS pool (ids),
     unnest(ids) WITH ORDINALITY AS item (id, n),
     LATERAL (SELECT CASE n % 5 WHEN 0 THEN NULL WHEN 4 THEN id ELSE ids[n * 5 % 12 + 1] END::{type}) AS link (other);

-- These find their operators anew in each session, by the search_path of the moment.
CREATE FUNCTION shared.differ_in_sql(a {type}, b {type}) RETURNS boolean IMMUTABLE LANGUAGE sql
    AS 'SELECT a IS DISTINCT FROM b AND a <> b';
CREATE FUNCTION shared.later_in_plpgsql(a {type}, b {type}) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
    AS 'BEGIN RETURN (a, 1) > (b, 1) AND a >= b; END';

CREATE FUNCTION shared.negate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := -NEW.n; RETURN NEW; END';

-- Offers a part's table each row of the pool, and refreshes its materialized view.
CREATE PROCEDURE shared.fill(part text) LANGUAGE plpgsql AS $$
DECLARE
    number int;
BEGIN
    EXECUTE format('DELETE FROM %I.t', part);
    FOR number IN SELECT n FROM shared.pool ORDER BY n LOOP
        BEGIN
            IF to_regproc(format('%I.upsert', part)) IS NULL THEN
                EXECUTE format('INSERT INTO %I.t SELECT * FROM shared.pool WHERE n = $1', part) USING number;
            ELSE
                EXECUTE format('CALL %I.upsert($1)', part) USING number;
            END IF;
        -- The second is for an ON CONFLICT that finds no index.  Either shows as a missing row.
        EXCEPTION WHEN integrity_constraint_violation OR invalid_column_reference THEN
        END;
    END LOOP;
    IF to_regclass(format('%I.m', part)) IS NOT NULL THEN
        EXECUTE format('REFRESH MATERIALIZED VIEW CONCURRENTLY %I.m', part);
        EXECUTE format('REFRESH MATERIALIZED VIEW %I.m', part);
    END IF;
END $$;

-- As a role to which policies apply.
CREATE FUNCTION shared.rows_of(part text) RETURNS text SET role = pg_read_all_data LANGUAGE plpgsql AS $$
DECLARE
    relation record;
    listed text;
    result text := '';
BEGIN
    FOR relation IN SELECT oid::regclass AS qualified, relname FROM pg_class
                    WHERE relnamespace = part::regnamespace AND relkind IN ('r', 'p', 'v', 'm') LOOP
        EXECUTE format('SELECT string_agg($1 || r::text, '' '') FROM %s r', relation.qualified) INTO listed USING relation.relname;
        result := concat_ws(' ', result, listed);
    END LOOP;
    RETURN result;
END $$;

CREATE FUNCTION shared.objects_of(part regnamespace) RETURNS text
BEGIN ATOMIC
    SELECT string_agg(kind || ':' || name, ' ') FROM (
        SELECT 'relation', relname FROM pg_class WHERE relnamespace = part UNION ALL
        SELECT 'constraint', conname FROM pg_constraint WHERE connamespace = part AND contype <> 'n' UNION ALL
        SELECT 'function', proname FROM pg_proc WHERE pronamespace = part UNION ALL
        SELECT 'statistics', stxname FROM pg_statistic_ext WHERE stxnamespace = part UNION ALL
        SELECT 'policy', polname FROM pg_policy JOIN pg_class c ON c.oid = polrelid WHERE relnamespace = part UNION ALL
        SELECT 'rule', rulename FROM pg_rewrite JOIN pg_class c ON c.oid = ev_class WHERE relnamespace = part UNION ALL
        SELECT 'trigger', tgname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE relnamespace = part AND NOT tgisinternal
    ) AS objects (kind, name);
END;

-- The tables that a part's view reads, and the indexes that it searches.
CREATE FUNCTION shared.access_of(part text) RETURNS text
SET role = pg_read_all_data SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_material = off
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    IF to_regclass(format('%I.v', part)) IS NULL THEN
        RETURN '';
    END IF;
    EXECUTE format('EXPLAIN (FORMAT JSON) TABLE %I.v', part) INTO plan;
    RETURN (SELECT string_agg(DISTINCT name #>> '{}', ' ')
            FROM (SELECT jsonb_path_query(plan, 'strict $.** ? (exists (@."Relation Name"))."Relation Name"') UNION ALL
                  SELECT jsonb_path_query(plan, 'strict $.** ? (exists (@."Index Cond"))."Index Name"')) AS names (name));
END $$;

-- "writes" has the rows after a new fill, which shows that checks, triggers and rules still do their work.
CREATE FUNCTION shared.observe() RETURNS TABLE (part text, aspect text, seen text) LANGUAGE plpgsql AS $$
DECLARE
    refilled text;
BEGIN
    FOR part IN SELECT relnamespace::regnamespace FROM pg_class WHERE relname = 't' LOOP
        RETURN QUERY VALUES (part, 'objects', shared.objects_of(part::regnamespace)),
                            (part, 'rows', shared.rows_of(part)),
                            (part, 'access', shared.access_of(part));
        BEGIN
            CALL shared.fill(part);
            refilled := shared.rows_of(part);
            RAISE SQLSTATE 'UNDO0';
        EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
            RETURN QUERY VALUES (part, 'writes', refilled);
        END;
    END LOOP;
END $$;
