-- session.sql: the settings of our session, and the way in which it runs statements.
--
-- muid-migrate loads the files of sql/ into its session, as temporary
-- objects, in the order that the Makefile gives.  ../../README.md is the overview.

-- With this path, PostgreSQL prints every name of the user's with its schema.
SET search_path = pg_catalog, pg_temp;

-- A function may call one that a later file defines.
SET check_function_bodies = off;

-- Some of these settings do not exist in every version, hence the join.
CREATE FUNCTION pg_temp.use_own_settings() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_catalog.set_config(own.name, own.value, false)
    FROM (VALUES
              -- Stop working if we are killed.
              ('client_connection_check_interval', '500'), ('client_min_messages', 'warning'), ('DateStyle', 'ISO'),
              ('default_tablespace', ''),
              ('default_transaction_isolation', 'read committed'),
              ('extra_float_digits', '1'), ('idle_session_timeout', '0'), ('jit', 'off'), ('lock_timeout', '0'),
              ('quote_all_identifiers', 'off'), ('row_security', 'off'), ('search_path', 'pg_catalog, pg_temp'),
              ('statement_timeout', '0'), ('TimeZone', 'UTC'), ('transaction_timeout', '0')) AS own (name, value)
    WHERE pg_catalog.current_setting(own.name, true) IS NOT NULL;
$$;

SELECT pg_temp.use_own_settings();

-- For statements that compute the user's values, as REFRESH does.  Null resets a setting.
CREATE FUNCTION pg_temp.use_user_settings() RETURNS void
LANGUAGE sql AS $$
    SELECT set_config(setting.name, NULL, false)
    FROM unnest(ARRAY['DateStyle', 'extra_float_digits', 'row_security', 'TimeZone']) AS setting (name);

    SELECT set_config('search_path', job.user_path, false) FROM job;
$$;

-- Ends the command.  db.c knows this SQLSTATE, and prints no context for it.
CREATE FUNCTION pg_temp.fail(message text, hint text DEFAULT '') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'MUID1', MESSAGE = message, HINT = hint;
END;
$$;

-- With --echo, shows a statement that the server runs on our behalf.
CREATE FUNCTION pg_temp.echo(statement text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('muid_migrate.echo', true) = 'on' THEN
        RAISE INFO '%', statement;
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.run(statement text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_temp.echo(statement);
    EXECUTE statement;
END;
$$;

-- The user's expressions may need the user's search_path.  This sets it until
-- the end of the calling function, which must have a SET search_path clause.
-- From here on, a table of the user's can hide one of ours.
CREATE FUNCTION pg_temp.enter_user_path() RETURNS void
LANGUAGE sql AS $$
    SELECT set_config('search_path', job.user_path, true) FROM job;
$$;

CREATE FUNCTION pg_temp.run_in_user_path(statements text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statement text;
BEGIN
    PERFORM pg_temp.enter_user_path();
    FOREACH statement IN ARRAY statements LOOP
        PERFORM pg_temp.echo(statement);
        EXECUTE statement;
    END LOOP;
END;
$$;

-- The one value that a query gives.
CREATE FUNCTION pg_temp.evaluate(query text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    answer text;
BEGIN
    PERFORM pg_temp.echo(query);
    EXECUTE query INTO answer;
    RETURN answer;
END;
$$;

-- Whether any row meets a condition.  The source is written as in a FROM clause.
CREATE FUNCTION pg_temp.any_row(source text, condition text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_temp.evaluate(format('SELECT EXISTS (SELECT FROM %s WHERE %s)', source, condition))::boolean;
$$;
