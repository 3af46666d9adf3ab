-- function.sql: the user's functions and casts, which we never change.
--
-- PostgreSQL knows what a BEGIN ATOMIC body uses, so such a function is a dependent
-- that nobody claims.  Of a body that is a string we can only ask.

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

CREATE TEMP VIEW user_function AS
    SELECT p.*
    FROM job
    CROSS JOIN pg_proc AS p
    WHERE p.oid >= pg_temp.first_user_oid()
      AND p.pronamespace <> pg_my_temp_schema()
      AND NOT pg_is_other_temp_schema(p.pronamespace)
      AND NOT pg_temp.is_ours(p.proname)
      -- Leave out the SQL edition, and all extensions.
      AND p.pronamespace IS DISTINCT FROM (
          SELECT t.typnamespace FROM pg_type AS t WHERE t.oid = job.muid_type AND t.typtype = 'd')
      AND NOT EXISTS (
          SELECT FROM pg_depend AS d WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e');

-- The names in their bodies, in lower case.  Strings count too, since they may be dynamic SQL.
CREATE TEMP VIEW function_word AS
    SELECT p.oid AS function_id, lower(replace(word.parts[1], '""', '"')) AS word
    FROM user_function AS p
    CROSS JOIN unnest(ARRAY['(\w+)', '"((?:[^"]|"")+)"']) AS form (pattern)
    CROSS JOIN LATERAL regexp_matches(p.prosrc, form.pattern, 'g') AS word (parts);

-- Those that may use the key.  A trigger's does only if it names a changed column or takes the whole row.
CREATE TEMP VIEW suspect_function AS
    WITH trigger_use AS (
        SELECT t.tgfoid, pg_temp.any_name(array_agg(DISTINCT i.name)) AS column_pattern
        FROM column_instance AS i
        JOIN pg_trigger AS t ON t.tgrelid = i.relation AND NOT t.tgisinternal
        GROUP BY t.tgfoid)
    SELECT p.oid::regprocedure AS function_id, p.*
    FROM user_function AS p
    LEFT JOIN trigger_use AS t ON t.tgfoid = p.oid
    WHERE p.prosrc ~* (t.column_pattern || '|[(,]\s*(NEW|OLD)\s*[,)]|\m(NEW|OLD)([.][*]|::)|\mEXECUTE\M')
       OR p.oid IN (SELECT g.tgfoid FROM dependent_view AS v JOIN pg_trigger AS g ON g.tgrelid = v.relation)
       OR (p.proargtypes::oid[] || p.prorettype) && ARRAY(SELECT c.reltype FROM changed_table AS c)
       OR p.oid IN (
           SELECT mention.function_id
           FROM function_word AS mention
           WHERE mention.word IN (
               SELECT lower(c.relname) FROM affected_relation AS r JOIN pg_class AS c ON c.oid = r.relation
               UNION
               SELECT lower(c.name) FROM changed_column AS c WHERE c.name NOT IN (SELECT k.name FROM job_key AS k)));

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

-- The types that can hold an old key but no muid, and the words for them.  Text can hold both.
CREATE TEMP VIEW outgrown_type AS
    SELECT known.type_id, known.words
    FROM (VALUES ('bigint', 'int2'::regtype, 'smallint|int2'), ('bigint', 'int4', 'int|integer|int4'),
                 ('bigint', 'int8', 'bigint|int8'), ('numeric', 'numeric', 'numeric|decimal'),
                 ('uuid', 'uuid', 'uuid'), ('bytea', 'bytea', 'bytea')) AS known (family, type_id, words)
    WHERE known.family IN (SELECT c.family FROM changed_column AS c)
    UNION
    SELECT c.old_type, pg_temp.regex_quoted(t.typname)
    FROM changed_column AS c
    JOIN pg_type AS t ON t.oid = c.old_type
    WHERE t.typtype = 'd' AND c.family <> 'text';

-- The functions that have such a type in their signature, a variable or a cast, with the place.  They
-- are suspects that name a changed column, or a suspect calls them with one.
CREATE TEMP VIEW typed_function AS
    WITH suspect AS MATERIALIZED (SELECT * FROM suspect_function),
    outgrown AS MATERIALIZED (
        SELECT array_agg(t.oid) || array_agg(t.typarray) AS type_ids, string_agg(o.words, '|') AS words
        FROM outgrown_type AS o
        JOIN pg_type AS t ON t.oid = o.type_id),
    relevant (oid) AS (
        SELECT s.oid
        FROM suspect AS s
        WHERE s.prosrc ~* (SELECT pg_temp.any_name(array_agg(DISTINCT c.name)) FROM changed_column AS c)
        UNION
        SELECT called.oid
        FROM suspect AS s
        JOIN function_word AS w ON w.function_id = s.oid
        JOIN user_function AS called ON lower(called.proname) = w.word
        WHERE s.prosrc ~* (pg_temp.any_name(ARRAY[called.proname]) || '"?\s*[(][^;]*'
            || (SELECT pg_temp.any_name(array_agg(DISTINCT c.name)) FROM changed_column AS c)))
    SELECT p.oid::regprocedure AS function_id, p.proname, found.place
    FROM relevant AS r
    JOIN pg_proc AS p ON p.oid = r.oid
    CROSS JOIN outgrown
    CROSS JOIN LATERAL (
        SELECT CASE
                   WHEN (coalesce(p.proallargtypes, p.proargtypes::oid[]) || p.prorettype) && outgrown.type_ids
                       THEN 'its signature'
                   ELSE '"' || regexp_substr(p.prosrc,
                                           format('\w+(\s+|\s*::\s*)(%s)\M', outgrown.words), 1, 1, 'i') || '"'
               END) AS found (place)
    WHERE found.place IS NOT NULL;

-- A function that has the old type is likely to break, and its callers with it.  The others are one question.
CREATE FUNCTION pg_temp.ask_of_functions() RETURNS void
LANGUAGE sql AS $$
    WITH typed AS MATERIALIZED (SELECT * FROM typed_function),
    involved (function_id, place, subject) AS (
        SELECT t.function_id, t.place, t.function_id FROM typed AS t
        UNION
        SELECT t.function_id, t.place, w.function_id
        FROM typed AS t
        JOIN function_word AS w ON w.word = lower(t.proname)
        WHERE w.function_id NOT IN (SELECT other.function_id FROM typed AS other))
    SELECT pg_temp.ask_together('functions', i.function_id::text,
        format('Function %s has the old type of the key in %s, and is not changed. --after can replace it.',
            i.function_id, i.place),
        i.subject::text, 'It is called by ' || nullif(i.subject, i.function_id)::regprocedure)
    FROM involved AS i;

    SELECT pg_temp.ask_together('functions', 'functions',
        concat('These functions mention the changed tables, and are not changed. ',
            'To try them, give "switch --rehearse" a file for --after that does what the application does.'),
        s.function_id::text, s.function_id::text)
    FROM suspect_function AS s
    WHERE s.function_id::text NOT IN (SELECT q.subject FROM question AS q WHERE q.topic = 'functions');

    SELECT pg_temp.ask('functions', c.castfunc::regprocedure::text,
        format('The %s is made for the old key, and is not changed.', pg_temp.describe('pg_cast', c.oid)))
    FROM pg_cast AS c
    WHERE c.oid >= pg_temp.first_user_oid()
      AND ARRAY[c.castsource, c.casttarget] && ARRAY(SELECT t.reltype FROM changed_table AS t);
$$;
