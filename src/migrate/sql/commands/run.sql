-- run.sql: the transactions that change the schema, which have these names:
--   try before   reviews the schema as --before leaves it, and changes nothing;
--   add          begins "prepare";
--   convert      brings a job of an earlier release up to date;
--   add checks   adds the checks of NOT NULL that are missing for a switch or a revert;
--   switch, revert, finish, abort   are those of the commands;
--   close tasks  ends the work that follows a switch or a revert.

CREATE FUNCTION pg_temp.statements_of(transaction_name text) RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM step;
    CASE transaction_name
        WHEN 'add' THEN
            PERFORM pg_temp.add_follower_steps() WHERE NOT pg_temp.followers_are_current();
        WHEN 'convert' THEN
            PERFORM pg_temp.conversion_steps();
        WHEN 'add checks' THEN
            PERFORM pg_temp.add_not_null_check_steps();
        WHEN 'switch' THEN
            PERFORM pg_temp.switch_steps();
        WHEN 'revert' THEN
            PERFORM pg_temp.switch_steps();
        WHEN 'finish' THEN
            PERFORM pg_temp.finish_steps();
        WHEN 'close tasks' THEN
            PERFORM pg_temp.close_task_steps();
        WHEN 'abort' THEN
            PERFORM pg_temp.abort_steps();
    END CASE;
    RETURN ARRAY(SELECT listed.statement
                 FROM step AS s
                 CROSS JOIN LATERAL unnest(s.statements) WITH ORDINALITY AS listed (statement, place)
                 ORDER BY s.phase, s.sort_key, s.object, s.statements, listed.place);
END;
$$;

CREATE FUNCTION pg_temp.takes_locks(transaction_name text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF transaction_name = 'close tasks' THEN
        RETURN EXISTS (SELECT FROM open_task AS t WHERE t.action = 'adopt');
    END IF;
    RETURN true;
END;
$$;

-- Whether it changes which keys the application can use.
CREATE FUNCTION pg_temp.is_change_over(transaction_name text) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT transaction_name IN ('switch', 'revert', 'finish');
$$;

CREATE FUNCTION pg_temp.needs_check(transaction_name text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_temp.is_change_over(transaction_name) AND NOT pg_temp.is_checked();
$$;

-- The tables are locked.  Only now is the schema certain: DDL, or another job, may have come while we waited.
CREATE FUNCTION pg_temp.change_over(transaction_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    is_drafted CONSTANT boolean := pg_temp.draft_is_current();
BEGIN
    PERFORM pg_temp.discover() WHERE NOT is_drafted;

    -- This makes our caller let go of the locks and try again, which begins with a new check.
    IF NOT pg_temp.is_checked() OR (transaction_name = 'finish' AND pg_temp.has_unclaimed_pairs()) THEN
        RAISE lock_not_available;
    END IF;
    IF opened.before_sql IS NOT NULL THEN
        PERFORM pg_temp.run_before();
        PERFORM pg_temp.discover();
    END IF;

    IF transaction_name = 'finish' THEN
        PERFORM pg_temp.review_finish();
    ELSEIF NOT is_drafted THEN
        PERFORM pg_temp.review();
        PERFORM pg_temp.need_prepared();
        PERFORM pg_temp.stop_at_new_definitions() WHERE transaction_name = 'switch';
    END IF;
    PERFORM pg_temp.need_published_signals();
    PERFORM pg_temp.fill_last_rows() WHERE transaction_name = 'switch';

    -- Each DDL statement would otherwise compare its tables with those of our hundreds of plans.
    PERFORM pg_temp.run('DISCARD PLANS');
    PERFORM pg_temp.run_in_user_path(
        CASE WHEN is_drafted THEN opened.drafted ELSE pg_temp.statements_of(transaction_name) END);
    PERFORM pg_temp.make_outgoing_columns_followers() WHERE pg_temp.keeps_outgoing_columns();
    PERFORM pg_temp.run_after();
END;
$$;

-- Runs a transaction.  It is one statement, so that locks are never held while the
-- server waits for us.  Returns for how many milliseconds writers were held up, or
-- null if it must be tried again.
CREATE FUNCTION pg_temp.attempt(transaction_name text, attempt_number int) RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    is_change_over CONSTANT boolean := pg_temp.is_change_over(transaction_name);
    started timestamptz := clock_timestamp();
BEGIN
    BEGIN
        IF pg_temp.takes_locks(transaction_name) THEN
            started := pg_temp.lock_all(attempt_number, is_change_over OR opened.before_sql IS NOT NULL);
        END IF;

        IF is_change_over THEN
            PERFORM pg_temp.change_over(transaction_name);
        ELSEIF transaction_name IN ('try before', 'add') AND opened.before_sql IS NOT NULL THEN
            PERFORM pg_temp.try_before();
        ELSE
            PERFORM pg_temp.discover();
            PERFORM pg_temp.review() WHERE transaction_name = 'add';
        END IF;
        IF NOT is_change_over AND transaction_name <> 'try before' THEN
            PERFORM pg_temp.run_in_user_path(pg_temp.statements_of(transaction_name));
        END IF;

        -- This rolls back the block, and nothing more.
        IF is_change_over AND opened.is_rehearsal THEN
            RAISE EXCEPTION USING ERRCODE = 'MUID2';
        END IF;
    EXCEPTION
        WHEN lock_not_available OR deadlock_detected THEN
            RETURN NULL;
        WHEN SQLSTATE 'MUID2' THEN
            NULL;
    END;
    RETURN 1000 * EXTRACT(EPOCH FROM clock_timestamp() - started);
END;
$$;
