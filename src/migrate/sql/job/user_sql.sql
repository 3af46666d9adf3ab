-- user_sql.sql: the files of --before and --after.
--
-- An object that --before drops is "excused": "prepare" neither refuses it nor
-- builds its follower.  The job stores the names of those, for "status" and "switch".

-- EXECUTE refuses COMMIT, so a file cannot end our transaction.  It may change its
-- role and its settings, as it must to try a write of the application's.
CREATE FUNCTION pg_temp.run_user_sql(option_name text, statements text) RETURNS void
STRICT LANGUAGE plpgsql AS $$
DECLARE
    own_role CONSTANT text := current_setting('role');
    patience CONSTANT text := current_setting('lock_timeout');
    path CONSTANT text := (SELECT concat_ws(', ', pg_temp.name_list(job.user_schemas::text[]), 'pg_temp') FROM job);
    detail text;
BEGIN
    PERFORM pg_temp.echo(statements);
    PERFORM pg_temp.use_user_settings();
    PERFORM set_config('search_path', path, false);
    PERFORM set_config('client_min_messages', 'notice', false);
    EXECUTE statements;

    -- A table that has deferred triggers waiting cannot be altered, and a rehearsal never commits.
    SET CONSTRAINTS ALL IMMEDIATE;
    PERFORM pg_catalog.set_config('role', own_role, false);
    PERFORM pg_temp.use_own_settings();
    PERFORM set_config('lock_timeout', patience, true);
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
        RAISE;
    WHEN OTHERS OR assert_failure THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        PERFORM pg_temp.fail(
            concat(format('the SQL of %s failed: %s', option_name, SQLERRM), E'\n' || nullif(detail, '')),
            'The transaction is undone. The file must be plain SQL, with no BEGIN, COMMIT or command of psql.');
END;
$$;

CREATE FUNCTION pg_temp.run_before() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.run_user_sql('--before', job.before_sql) FROM job;
    UPDATE excused SET id = NULL;
$$;

CREATE FUNCTION pg_temp.run_after() RETURNS void
LANGUAGE sql AS $$
    -- Our own work has made them immediate.
    SELECT pg_temp.run('SET CONSTRAINTS ALL DEFERRED') FROM job WHERE job.after_sql IS NOT NULL;
    SELECT pg_temp.run_user_sql('--after', job.after_sql) FROM job;

    -- We have yet to validate the constraints, and our triggers may have to find parents.
    SELECT pg_temp.fail(format('after the SQL of --after, %s hides rows from this role', t.oid::regclass),
                        'Use a role with BYPASSRLS, or force row security when the migration is done.')
    FROM job
    CROSS JOIN changed_table AS t
    WHERE job.after_sql IS NOT NULL AND job.command <> 'finish' AND row_security_active(t.oid);
$$;

CREATE FUNCTION pg_temp.excuse_facts() RETURNS jsonb
STABLE LANGUAGE sql AS $$
    SELECT jsonb_agg(e.address ORDER BY e.address) FROM excused AS e;
$$;

-- An object that has lost its name is no longer excused.  Nor is one that PostgreSQL cannot
-- find by name, such as a TOAST table, which goes with its excused owner anyway.
CREATE FUNCTION pg_temp.read_excuses() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    address jsonb;
BEGIN
    DELETE FROM excused;
    FOR address IN SELECT jsonb_array_elements(job.state -> 'excused') FROM job LOOP
        BEGIN
            INSERT INTO excused
            SELECT address, object.classid, object.objid
            FROM pg_get_object_address(address ->> 'type',
                ARRAY(SELECT jsonb_array_elements_text(address -> 'object_names')),
                ARRAY(SELECT jsonb_array_elements_text(address -> 'object_args'))) AS object;
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_schema_name OR invalid_parameter_value THEN
            INSERT INTO excused VALUES (address, NULL, NULL);
        END;
    END LOOP;
END;
$$;

-- Reviews the schema as --before leaves it, and rolls that back.  The tables must be locked.
--
-- The rollback also undoes what the review wrote to our temporary tables.  So what we need
-- of that crosses it in variables, and is then written again.
CREATE FUNCTION pg_temp.try_before() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    indexes oid[];
    remaining dependent[];
    outcomes trial_outcome[];
    planned text[];
BEGIN
    DELETE FROM excused;
    PERFORM pg_temp.discover();
    indexes := ARRAY(SELECT i.indexrelid FROM dependent_index AS i);
    BEGIN
        PERFORM pg_temp.run_before();
        PERFORM pg_temp.discover();
        PERFORM pg_temp.fail(
            format('--before creates the index %s, for which no shadow can be built', i.indexrelid::regclass),
            'Create it now, or in --after.')
        FROM dependent_index AS i
        WHERE i.indexrelid <> ALL (indexes) AND NOT i.is_on_view;
        PERFORM pg_temp.review();
        remaining := ARRAY(SELECT d FROM dependent AS d);
        outcomes := ARRAY(SELECT r FROM trial_outcome AS r);
        planned := (SELECT pg_temp.statements_of('switch') FROM job WHERE job.command = 'plan');

        -- This undoes the file, and keeps the variables.
        RAISE EXCEPTION USING ERRCODE = 'MUID0';
    EXCEPTION WHEN SQLSTATE 'MUID0' THEN
        NULL;
    END;

    INSERT INTO excused
    SELECT DISTINCT to_jsonb(pg_identify_object_as_address(d.catalog, d.id, 0)), d.catalog, d.id
    FROM dependent AS d
    WHERE (d.catalog, d.id) NOT IN (SELECT r.catalog, r.id FROM unnest(remaining) AS r) AND d.part = 0;
    DELETE FROM trial_outcome;
    INSERT INTO trial_outcome SELECT * FROM unnest(outcomes);
    UPDATE job SET tried_digest = NULL, drafted = planned;
    PERFORM pg_temp.discover();
END;
$$;
