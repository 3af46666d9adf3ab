-- function.sql: the user's functions and casts, which we never change.
--
-- PostgreSQL knows what a BEGIN ATOMIC body uses, so such a function is a dependent
-- that nobody claims.  Of a body that is a string we can only warn.

CREATE FUNCTION pg_temp.review_functions() RETURNS void
LANGUAGE sql AS $$
    -- Those of another job are ours too; followers.sql refuses that job's columns.
    INSERT INTO claimed
    SELECT 'pg_proc', p.oid
    FROM pg_proc AS p
    WHERE p.oid = ANY ((SELECT pg_temp.dependents_in('pg_proc'))::oid[]) AND pg_temp.is_ours(p.proname);
$$;

-- A regular expression for any of these names, as a word of a function's body.
CREATE FUNCTION pg_temp.any_name(names name[]) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT format('(?<!\w)(%s)(?!\w)', string_agg(pg_temp.regex_quoted(replace(listed.name, '"', '""')), '|'))
    FROM unnest(names) AS listed (name);
$$;

-- That for the names of the changed tables, views and links.
CREATE FUNCTION pg_temp.telling_names() RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.any_name(array_agg(telling.name))
    FROM (SELECT t.relname
          FROM pg_class AS t
          WHERE t.oid IN (SELECT affected.relation FROM affected_relation AS affected)
          UNION
          SELECT c.name
          FROM changed_column AS c
          WHERE c.name NOT IN (SELECT k.name FROM job_key AS k)) AS telling (name);
$$;

CREATE TEMP VIEW user_function AS
    SELECT p.*
    FROM job
    CROSS JOIN pg_proc AS p
    WHERE p.pronamespace <> ALL ('{pg_catalog,information_schema}'::regnamespace[])
      AND p.pronamespace <> pg_my_temp_schema()
      AND NOT pg_is_other_temp_schema(p.pronamespace)
      AND NOT pg_temp.is_ours(p.proname)
      -- Leave out the SQL edition, and all extensions.
      AND p.pronamespace IS DISTINCT FROM (
          SELECT t.typnamespace FROM pg_type AS t WHERE t.oid = job.muid_type AND t.typtype = 'd')
      AND NOT EXISTS (
          SELECT FROM pg_depend AS d WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e');

-- Those that may use the key.
CREATE TEMP VIEW suspect_function AS
    SELECT p.oid::regprocedure AS function_id, p.proconfig
    FROM user_function AS p
    WHERE p.oid IN (SELECT t.tgfoid
                    FROM pg_trigger AS t
                    WHERE t.tgrelid IN (SELECT affected.relation FROM affected_relation AS affected))
       OR (p.proargtypes::oid[] || p.prorettype) && ARRAY(SELECT t.reltype FROM changed_table AS t)
       OR p.prosrc ~* (SELECT pg_temp.telling_names());

-- Whether a function has a search_path of its own that lacks a schema.
CREATE FUNCTION pg_temp.path_lacks(settings text[], quoted_schema text) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT quoted_schema <> ALL (string_to_array(o.option_value, ', '))
    FROM pg_options_to_table(settings) AS o
    WHERE o.option_name = 'search_path';
$$;

-- A trigger on a changed table gets muids.  Yet when old code fires it, a table's name without
-- a schema means the view with the old keys.  These are the functions of such triggers that may
-- use such a name: in their text, in dynamic SQL, or through another function.
CREATE FUNCTION pg_temp.triggers_that_reach_old_views() RETURNS SETOF regprocedure
STABLE LANGUAGE sql AS $$
    WITH RECURSIVE pathless AS MATERIALIZED (
        SELECT p.oid, p.prosrc, pg_temp.any_name(ARRAY[p.proname]) AS name_pattern
        FROM user_function AS p
        WHERE pg_temp.path_lacks(p.proconfig, 'muid_before') IS NULL),
    reaching(function_id, name_pattern) AS (
        SELECT p.oid, p.name_pattern
        FROM pathless AS p
        WHERE p.prosrc ~* (
            SELECT '\mEXECUTE\M|(?<![.]"?)' || pg_temp.any_name(array_agg(t.relname)) FROM changed_table AS t)
        UNION
        SELECT caller.oid, caller.name_pattern
        FROM reaching AS called
        JOIN pathless AS caller ON caller.prosrc ~* called.name_pattern)
    SELECT r.function_id::regprocedure
    FROM reaching AS r
    WHERE r.function_id IN (SELECT t.tgfoid FROM changed_table AS c JOIN pg_trigger AS t ON t.tgrelid = c.oid);
$$;

CREATE FUNCTION pg_temp.warn_of_functions() RETURNS void
LANGUAGE sql AS $$
    WITH suspect AS MATERIALIZED (SELECT * FROM suspect_function)
    SELECT pg_temp.warn('functions',
        format('Function %s may depend on the old type or column order; it is not changed.', f.function_id))
    FROM suspect AS f;

    SELECT pg_temp.warn('functions',
        format('The %s is made for the old key; it is not changed.', pg_temp.describe('pg_cast', c.oid)))
    FROM pg_cast AS c
    WHERE ARRAY[c.castsource, c.casttarget] && ARRAY(SELECT t.reltype FROM changed_table AS t);
$$;
