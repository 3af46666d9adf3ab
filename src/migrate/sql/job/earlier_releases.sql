-- earlier_releases.sql: converts a job that release 1.1 or 1.2 began.  No other file knows of those.
--
-- Reading the state converts it in our session.  A command that changes the job then also replaces its
-- triggers, in the transaction "convert", and stores the new state.

-- The format of the state.  Releases 1.1 and 1.2 wrote none.
CREATE FUNCTION pg_temp.state_format() RETURNS int
IMMUTABLE LANGUAGE sql AS $$
    SELECT 3;
$$;

-- Such a job has named its columns, indexes and checks by md5(), and goes on doing so.
CREATE FUNCTION pg_temp.keep_md5_names() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE OR REPLACE FUNCTION pg_temp.digest(content text) RETURNS text
    STABLE LANGUAGE sql AS $body$ SELECT md5(content); $body$;
END;
$$;

-- The facts that 1.1 lacks.  After its switch it stored statements, which we read as facts.
CREATE FUNCTION pg_temp.facts_of_1_1(state jsonb) RETURNS jsonb
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN state ? 'stage' THEN '{}'
               WHEN state ? 'remaining'
                   THEN jsonb_build_object('stage', 'switched', 'tasks', pg_temp.tasks_of_1_1(state -> 'remaining'))
               ELSE '{"stage": "preparing"}'
           END;
$$;

-- Follows find_keys().  The manual of 1.2 had the user write signals for subscribers into a table key_steps.
CREATE FUNCTION pg_temp.convert_state() RETURNS void
LANGUAGE sql AS $$
    UPDATE job
    SET state = jsonb_strip_nulls(job.state - 'remaining' || pg_temp.facts_of_1_1(job.state) || jsonb_build_object(
        'has_md5_names', true,
        'user_writes_signals', (SELECT true FROM pg_class AS t WHERE t.relname = 'key_steps' LIMIT 1)))
    WHERE NOT job.state ? 'format';

    -- 1.1 had one key, whose slots were its values if it had a sequence.
    UPDATE job_key AS k
    SET state = k.state || jsonb_build_object('slot_source',
        CASE
            WHEN EXISTS (
                SELECT
                FROM pg_constraint AS p
                JOIN pg_attribute AS a ON a.attrelid = p.conrelid AND a.attnum = p.conkey[1]
                WHERE p.conrelid = k.root
                  AND p.contype = 'p'
                  AND pg_temp.type_family(a.atttypid) = 'bigint'
                  AND pg_get_serial_sequence(k.root::text, a.attname) IS NOT NULL)
                THEN 'key'
            ELSE 'counter'
        END)
    WHERE NOT k.state ? 'stage' AND NOT k.state -> 'options' ? 'from';

    SELECT pg_temp.keep_md5_names() FROM job WHERE job.state ? 'has_md5_names';
$$;

CREATE FUNCTION pg_temp.needs_conversion() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT job.stage IN ('preparing', 'both keys') AND NOT job.state ? 'format' AND job.command <> 'abort'
    FROM job;
$$;

-- The pairs of 1.2 were unique and unlogged.  A subscriber that follows the user's own signals has no table for them.
-- They do not say which ids were reserved, so while both keys are in use we take it that all were.
CREATE FUNCTION pg_temp.convert_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_steps('add_sequences', 1, t.relation::text,
        ARRAY(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', t.relation, c.conname)
              FROM pg_constraint AS c
              WHERE c.conrelid = t.relation AND c.contype = 'u')
            || format('ALTER TABLE %s ADD is_reserved boolean DEFAULT %L', t.relation, pg_temp.has_both_keys())
            || pg_temp.complete_pair_table(t.key)
            || ARRAY(SELECT format('ALTER TABLE %s SET LOGGED', t.relation)
                     WHERE NOT EXISTS (SELECT FROM affected_publication)))
    FROM kept_pair_table AS t;
$$;

CREATE FUNCTION pg_temp.conversion_steps() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    facts jsonb := '{"check": null, "sync_digest": null}';
BEGIN
    PERFORM pg_temp.convert_pair_tables();

    -- Triggers cannot be made for a shadow that is missing.  "prepare" makes both.
    IF pg_temp.has_followers_and_triggers() THEN
        PERFORM pg_temp.add_trigger_steps();
        PERFORM pg_temp.add_muid_columns() WHERE NOT pg_temp.has_both_keys();
        facts := facts || jsonb_build_object('sync_digest', pg_temp.sync_digest());
    END IF;
    PERFORM pg_temp.add_steps('save_state', 0, 'state', pg_temp.state_statements(facts));
END;
$$;

-- A job that is only half prepared leaves its checks for "prepare" to validate.
CREATE FUNCTION pg_temp.statements_after_conversion() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT pg_temp.validate_check_statements()
    WHERE pg_temp.has_followers_and_triggers() AND NOT EXISTS (SELECT FROM missing_index);
$$;

-- What such a job does otherwise than a new one.
CREATE FUNCTION pg_temp.conversion_notes() RETURNS SETOF text
LANGUAGE sql AS $$
    DELETE FROM note;
    SELECT pg_temp.note('ids', concat('Release 1.1 began this migration, so each id shows its row''s number. ',
        'To hide that, run "abort" and begin again.'))
    FROM job_key AS k
    WHERE NOT k.options ? 'from' AND NOT k.has_secret;
    SELECT pg_temp.note_column_order() WHERE NOT pg_temp.has_both_keys();
    SELECT pg_temp.listed_notes();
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
    SELECT array_agg((parse_ident(m.parts[1]))[1] ORDER BY m.place)
    FROM regexp_matches(names, '\w+|"(?:[^"]|"")+"', 'g') WITH ORDINALITY AS m (parts, place);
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
            '( MATCH FULL)?(?: ON UPDATE {action})?(?: ON DELETE {action}(?: {names})?)?',
            '( DEFERRABLE)?( INITIALLY DEFERRED)?'));
    IF parts IS NOT NULL THEN
        RETURN jsonb_strip_nulls(jsonb_build_object(
            'action', 'adopt',
            'relation', parts[1],
            'name', (parse_ident(parts[2]))[1],
            'columns', pg_temp.parse_names(parts[3]),
            'parent', parts[4],
            'parent_columns', pg_temp.parse_names(parts[5]),
            'match_full', parts[6] IS NOT NULL,
            'on_update', (SELECT a.code FROM referential_action AS a WHERE a.words = parts[7]),
            'on_delete', (SELECT a.code FROM referential_action AS a WHERE a.words = parts[8]),
            'set_columns', pg_temp.parse_names(parts[9]),
            'deferrable', parts[10] IS NOT NULL,
            'deferred', parts[11] IS NOT NULL));
    END IF;

    -- quote_literal() doubles backslashes, and then writes E.
    parts :=
        pg_temp.match_shape(statement, 'COMMENT ON CONSTRAINT {name} ON {relation} IS E?''((?:[^'']|'''')*)''');
    IF parts IS NOT NULL THEN
        RETURN jsonb_build_object(
            'action', 'comment',
            'relation', parts[2],
            'name', (parse_ident(parts[1]))[1],
            'comment', replace(replace(parts[3], '''''', ''''), '\\', '\'));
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
        SELECT s.place, pg_temp.task_of_1_1(s.statement) AS facts
        FROM jsonb_array_elements_text((remaining -> 'validate') || (remaining -> 'finish')) WITH ORDINALITY
            AS s (statement, place))
    SELECT coalesce(jsonb_agg(p.facts || jsonb_strip_nulls(jsonb_build_object('comment', c.facts -> 'comment'))
                              ORDER BY p.place),
                    '[]')
    FROM parsed AS p
    LEFT JOIN parsed AS c
        ON c.facts ->> 'action' = 'comment'
        AND c.facts -> 'relation' = p.facts -> 'relation'
        AND c.facts -> 'name' = p.facts -> 'name'
    WHERE p.facts ->> 'action' <> 'comment';
$$;
