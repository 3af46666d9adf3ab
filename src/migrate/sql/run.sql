-- run.sql: the transactions that change the schema, which have these names:
--   add        begins "prepare";
--   add checks adds those checks of NOT NULL that release 1.1 left out;
--   switch     puts the shadows in place;
--   finish     ends the job;
--   abort      removes all that "prepare" added.

CREATE FUNCTION pg_temp.statements_of(transaction_name text)
RETURNS text[]
LANGUAGE plpgsql
AS $$
BEGIN
    DELETE FROM step;
    CASE transaction_name
        WHEN 'add' THEN
            PERFORM pg_temp.add_shadow_steps() WHERE NOT pg_temp.shadows_are_current();
        WHEN 'add checks' THEN
            PERFORM pg_temp.add_not_null_check_steps();
        WHEN 'switch' THEN
            PERFORM pg_temp.switch_steps();
        WHEN 'finish' THEN
            PERFORM pg_temp.finish_steps();
        WHEN 'abort' THEN
            PERFORM pg_temp.abort_steps();
    END CASE;
    RETURN ARRAY(
        SELECT listed.statement
        FROM
            step AS s
            CROSS JOIN LATERAL unnest(s.statements) WITH ORDINALITY AS listed (statement, ordinal)
        ORDER BY s.phase, s.sort_key, s.object, s.statements, listed.ordinal
    );
END;
$$;

CREATE FUNCTION pg_temp.takes_locks(transaction_name text)
RETURNS boolean
LANGUAGE plpgsql
AS $$
BEGIN
    IF transaction_name = 'finish' THEN
        RETURN EXISTS (SELECT FROM open_task AS t WHERE t.action = 'adopt');
    END IF;
    RETURN true;
END;
$$;

-- Runs a transaction.  It is one statement, so that locks are never held while the
-- server waits for us.  Returns for how many milliseconds writers were held up, or
-- null if the locks were not to be had.
CREATE FUNCTION pg_temp.attempt(transaction_name text, attempt_number int)
RETURNS int
LANGUAGE plpgsql
AS $$
DECLARE
    started timestamptz := clock_timestamp();
BEGIN
    IF pg_temp.takes_locks(transaction_name) THEN
        started := pg_temp.lock_all(attempt_number, transaction_name = 'switch');

        -- Only now is the schema certain.  DDL, or another job, may have come while we waited.
        PERFORM pg_temp.discover();
    END IF;
    IF transaction_name IN ('add', 'switch') THEN
        PERFORM pg_temp.review();
    END IF;
    IF transaction_name = 'switch' THEN
        PERFORM pg_temp.need_prepared();
        PERFORM pg_temp.fill_last_rows();
    END IF;
    PERFORM pg_temp.run_in_user_path(pg_temp.statements_of(transaction_name));
    RETURN 1000 * EXTRACT(EPOCH FROM clock_timestamp() - started);
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN NULL;
END;
$$;
