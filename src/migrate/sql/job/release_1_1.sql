-- release_1_1.sql: carries on with a job that release 1.1 began.
--
-- Its followers, indexes and checks have the names that ours have, and so has its
-- function "find".  "switch" and "abort" take them as they are; "prepare" replaces
-- its triggers.  After its switch, 1.1 stored statements, which we read as facts.

CREATE FUNCTION pg_temp.was_prepared_by_1_1() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT job.stage = 'preparing' AND NOT job.state ? 'sync_digest' FROM job;
$$;

CREATE FUNCTION pg_temp.stage_of_1_1(state jsonb) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE WHEN state ? 'remaining' THEN 'switched' ELSE 'preparing' END;
$$;

CREATE FUNCTION pg_temp.slot_source_of_1_1(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN key.family = 'bigint' AND pg_get_serial_sequence(key.root::text, key.name) IS NOT NULL
                   THEN 'key'
               ELSE 'counter'
           END;
$$;

-- 1.1 overlooked the NOT NULL of a domain.  "switch" adds the checks for those itself.
CREATE FUNCTION pg_temp.is_prepared_for_1_1() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.has_followers_and_triggers()
        AND NOT EXISTS (
            SELECT
            FROM not_null_check AS n
            JOIN pg_attribute AS a ON a.attrelid = n.relation AND a.attnum = n.attnum
            WHERE n.is_valid IS NOT true AND a.attnotnull);
$$;

-- Matches the whole of a statement.  The shape is a regular expression, with {name} and its like.
CREATE FUNCTION pg_temp.match_shape(statement text, shape text) RETURNS text[]
IMMUTABLE LANGUAGE sql AS $$
    SELECT regexp_match(statement,
        '^' || pg_temp.render(shape, ARRAY[
            ARRAY['name', format('(%s)', identifier.pattern)],
            ARRAY['relation', format('(%s[.]%1$s)', identifier.pattern)],
            ARRAY['names', format('[(](%s(?:, %1$s)*)[)]', identifier.pattern)],
            ARRAY['action', '(RESTRICT|CASCADE|SET NULL|SET DEFAULT)']]) || '$')
    FROM (VALUES('(?:[a-z_][a-z0-9_]*|"(?:[^"]|"")+")')) AS identifier (pattern);
$$;

CREATE FUNCTION pg_temp.parse_names(names text) RETURNS text[]
IMMUTABLE STRICT LANGUAGE sql AS $$
    SELECT array_agg((parse_ident(m.parts[1]))[1] ORDER BY m.ordinal)
    FROM regexp_matches(names, '\w+|"(?:[^"]|"")+"', 'g') WITH ORDINALITY AS m (parts, ordinal);
$$;

-- The facts of one statement.
CREATE FUNCTION pg_temp.task_of_1_1(statement text) RETURNS jsonb
STABLE LANGUAGE plpgsql AS $$
DECLARE
    parts text[];
BEGIN
    parts := pg_temp.match_shape(statement, 'ANALYZE {relation}');
    IF parts IS NOT NULL THEN
        RETURN jsonb_build_object('action', 'analyze', 'relation', parts[1]);
    END IF;

    parts := pg_temp.match_shape(statement, 'ALTER TABLE {relation} VALIDATE CONSTRAINT {name}');
    IF parts IS NOT NULL THEN
        RETURN jsonb_build_object('action', 'validate', 'relation', parts[1], 'name', (parse_ident(parts[2]))[1]);
    END IF;

    parts := pg_temp.match_shape(statement,
        concat('ALTER TABLE {relation} ADD CONSTRAINT {name} FOREIGN KEY {names} REFERENCES {relation}{names}',
               concat('( MATCH FULL)?(?: ON UPDATE {action})?(?: ON DELETE ',
                   '{action}(?: {names})?)?( DEFERRABLE)?( INITIALLY DEFERRED)?')));
    IF parts IS NOT NULL THEN
        RETURN jsonb_strip_nulls(jsonb_build_object('action', 'adopt', 'relation', parts[1], 'name',
            (parse_ident(parts[2]))[1], 'columns', pg_temp.parse_names(parts[3]), 'parent', parts[4],
            'parent_columns', pg_temp.parse_names(parts[5]), 'match_full', parts[6] IS NOT NULL, 'on_update',
            (SELECT a.code FROM referential_action AS a WHERE a.words = parts[7]),
            'on_delete',
            (SELECT a.code FROM referential_action AS a WHERE a.words = parts[8]),
            'set_columns', pg_temp.parse_names(parts[9]), 'deferrable', parts[10] IS NOT NULL, 'deferred',
            parts[11] IS NOT NULL));
    END IF;

    -- quote_literal() doubles backslashes, and then writes E.
    parts :=
        pg_temp.match_shape(statement, 'COMMENT ON CONSTRAINT {name} ON {relation} IS E?''((?:[^'']|'''')*)''');
    IF parts IS NOT NULL THEN
        RETURN jsonb_build_object('action', 'comment', 'relation', parts[2], 'name',
            (parse_ident(parts[1]))[1], 'comment',
            replace(replace(parts[3], '''''', ''''), '\\', '\'));
    END IF;

    -- We drop the job's own sequence, whichever this names.
    IF pg_temp.match_shape(statement, 'DROP SEQUENCE {name}[.]_muid_\d+') IS NOT NULL THEN
        RETURN NULL;
    END IF;
    RETURN jsonb_build_object('action', 'unknown', 'statement', statement);
END;
$$;

-- A comment is a fact of the foreign key before it.
CREATE FUNCTION pg_temp.tasks_of_1_1(remaining jsonb) RETURNS jsonb
STABLE LANGUAGE sql AS $$
    WITH parsed AS MATERIALIZED (
        SELECT s.ordinal, pg_temp.task_of_1_1(s.statement) AS facts
        FROM jsonb_array_elements_text((remaining -> 'validate') || (remaining -> 'finish')) WITH ORDINALITY
            AS s (statement, ordinal))
    SELECT coalesce(jsonb_agg(p.facts || jsonb_strip_nulls(jsonb_build_object('comment', c.facts -> 'comment'))
                              ORDER BY p.ordinal),
                    '[]')
    FROM parsed AS p
    LEFT JOIN parsed AS c
        ON c.facts ->> 'action' = 'comment'
        AND c.facts -> 'relation' = p.facts -> 'relation'
        AND c.facts -> 'name' = p.facts -> 'name'
    WHERE p.facts ->> 'action' <> 'comment';
$$;
