-- locks.sql: the transactions that lock the tables, without harm to their writers.

-- Tables and views, in the order in which a statement usually locks them.
CREATE TEMP VIEW locked (rel, place, level) AS
SELECT rel, min(place), min(level) FROM (
    SELECT rel, place, level FROM members
    UNION ALL SELECT rel, -1, -depth FROM views WHERE (SELECT stage FROM job) = 'preparing'
    UNION ALL SELECT polrelid, 0, 0 FROM policies WHERE polrelid NOT IN (SELECT rel FROM members)
    UNION ALL SELECT rel, 0, 0 FROM our_triggers WHERE rel NOT IN (SELECT rel FROM members)
) AS rels GROUP BY rel;

-- Limits our waits for locks.  We must give up before a writer that waits for
-- us looks for a deadlock, or that writer would be the one to fail.
CREATE FUNCTION pg_temp.be_patient_for(patience interval) RETURNS void LANGUAGE sql AS $$
    SELECT set_config('lock_timeout', greatest(1, 1000 * extract(
        epoch FROM least(patience, current_setting('deadlock_timeout')::interval / 2)))::int::text, true)
$$;

-- Keeps out autovacuum and DDL, but no reader or writer.  Autovacuum only yields to one who waits long enough.
CREATE FUNCTION pg_temp.reserve(rels regclass[]) RETURNS void LANGUAGE plpgsql SET lock_timeout = 0 AS $$
BEGIN
    EXECUTE (SELECT format('LOCK %s IN SHARE UPDATE EXCLUSIVE MODE', string_agg('ONLY ' || oid::regclass, ', '))
             FROM pg_class WHERE oid = ANY (rels) AND relkind IN ('r', 'p'));
END $$;

-- Does a transaction that holds one of these wait for another?  It will not end while we hold ours.
CREATE FUNCTION pg_temp.is_stuck(rels regclass[]) RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (
        SELECT FROM pg_locks WHERE relation = ANY (rels) AND mode IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock')
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        GROUP BY pid HAVING bool_or(granted) AND NOT bool_and(granted))
$$;

-- Turns a SHARE lock into an exclusive one without joining the queue.  While we
-- waited there, a reader that went on to write would fail at once as a deadlock.
CREATE FUNCTION pg_temp.upgrade_lock(rel regclass, rels regclass[], deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    LOOP
        BEGIN
            EXECUTE format('LOCK ONLY %s IN ACCESS EXCLUSIVE MODE NOWAIT', rel);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > deadline OR pg_temp.is_stuck(rels) THEN
                RAISE;
            END IF;
        END;
        PERFORM pg_sleep(0.001);
    END LOOP;
END $$;

-- Takes all locks within a time limit.  No order suits every application, so we
-- give up as soon as we are stuck, and attempts differ in order and in patience.
-- Most first stop just the writers, which lets their reads and foreign-key checks
-- finish.  That needs 17: before, NOWAIT cannot pass the writers that wait for us.
CREATE FUNCTION pg_temp.lock_all(attempt int, with_views boolean) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    -- 320, 10, 20, 10, 40, 10, 20, 10, 80...
    patience CONSTANT interval := least(interval '10 ms' * gcd(attempt, 32), current_setting('deadlock_timeout')::interval / 2);
    writers_first CONSTANT boolean := attempt % 5 < 3 AND current_setting('server_version_num')::int >= 170000;
    rels CONSTANT regclass[] := array(SELECT rel FROM locked JOIN pg_class ON oid = rel WHERE with_views OR relkind <> 'v');
    start timestamptz;
    item record;
BEGIN
    PERFORM pg_temp.reserve(rels);
    FOR item IN
        SELECT rel, level, relkind, relowner, pass, mode
        FROM locked JOIN pg_class ON oid = rel, (VALUES (1, 'SHARE'), (2, 'ACCESS EXCLUSIVE')) AS passes (pass, mode)
        WHERE rel = ANY (rels) AND (pass = 2 OR relkind <> 'v' AND writers_first)
        ORDER BY pass, relkind <> 'v', CASE attempt % 3 WHEN 0 THEN place ELSE hashint4(place + attempt * 1000) END, level
    LOOP
        start := coalesce(start, clock_timestamp());
        PERFORM pg_temp.be_patient_for(start + patience - clock_timestamp());
        IF item.relkind = 'v' THEN
            -- LOCK on a view would also lock every table that it reads.
            EXECUTE format('ALTER VIEW %s OWNER TO %s', item.rel, item.relowner::regrole);
        ELSIF item.pass = 2 AND writers_first THEN
            PERFORM pg_temp.upgrade_lock(item.rel, rels, least(start + patience, clock_timestamp() + interval '30 ms'));
        ELSE
            EXECUTE format('LOCK ONLY %s IN %s MODE', item.rel, item.mode);
        END IF;
        IF item.level = 0 AND pg_temp.is_stuck(rels) THEN
            RAISE lock_not_available;
        END IF;
    END LOOP;
    PERFORM pg_temp.be_patient_for('50 ms');
    RETURN start;
END $$;

-- The transactions that hold a table of ours now: all of them, or the writers.
CREATE FUNCTION pg_temp.holders(readers_too boolean) RETURNS text[] LANGUAGE sql AS $$
    SELECT array(SELECT DISTINCT virtualtransaction FROM pg_locks
        WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND relation IN (SELECT rel FROM locked) AND pid IS DISTINCT FROM pg_backend_pid()
          AND mode NOT IN ('ShareUpdateExclusiveLock', 'SIReadLock')
          AND (readers_too OR mode NOT IN ('AccessShareLock', 'RowShareLock')))
$$;

CREATE FUNCTION pg_temp.still_running(transactions text[]) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT coalesce('process ' || pid, 'a prepared transaction'), ', ') FROM pg_locks
    WHERE virtualtransaction = ANY (transactions) AND mode <> 'SIReadLock'
$$;

-- "finish" has more to do than to drop the state only for a partitioned table.
CREATE FUNCTION pg_temp.takes_locks(task text) RETURNS boolean
RETURN task <> 'finish' OR (SELECT jsonb_array_length(remaining->'finish') > 1 FROM job);

CREATE FUNCTION pg_temp.is_prepared() RETURNS boolean
RETURN NOT EXISTS (SELECT pg_temp.add_steps()) AND NOT EXISTS (SELECT pg_temp.build_steps());

CREATE FUNCTION pg_temp.need_prepared() RETURNS void LANGUAGE sql AS $$
    SELECT pg_temp.fail(format('%s is not ready for the switch', root), 'Run "prepare" to its end. After DDL on the tables, run it again.')
    FROM job WHERE stage = 'new' OR NOT pg_temp.is_prepared()
$$;

-- Runs the steps of "add", "switch", "finish" or "abort".  It is one statement, so
-- that locks are never held while the server waits for us.  Returns for how many
-- milliseconds writers were held up, or null if the locks were not to be had.
CREATE FUNCTION pg_temp.attempt(task text, attempt int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    start timestamptz := clock_timestamp();
    steps text[];
    step text;
    u units;
    rows tid[];
BEGIN
    IF pg_temp.takes_locks(task) THEN
        start := pg_temp.lock_all(attempt, task = 'switch');
    END IF;
    IF task = 'switch' THEN
        -- Only now is the schema certain.
        PERFORM pg_temp.survey(), pg_temp.review(false), pg_temp.need_prepared();
        FOREACH u IN ARRAY array(SELECT units FROM units ORDER BY unit) LOOP
            rows := pg_temp.next_rows(u, 'recent', '(0,0)', NULL);
            IF rows <> '{}' THEN
                PERFORM pg_temp.update_rows(u, rows);
            END IF;
            IF pg_temp.has_pending(u) THEN
                RAISE 'a row of % that was just written can have no new id', u.rel USING HINT = 'Run "switch" again to see it.';
            END IF;
        END LOOP;
    END IF;
    steps := CASE task
        WHEN 'add' THEN array(SELECT pg_temp.add_steps())
        WHEN 'switch' THEN array(SELECT pg_temp.switch_steps())
        WHEN 'finish' THEN array(SELECT jsonb_array_elements_text(remaining->'finish') FROM job)
        WHEN 'abort' THEN array(SELECT pg_temp.removal_steps(false)) END;
    PERFORM set_config('search_path', path, true) FROM job;
    FOREACH step IN ARRAY steps LOOP
        EXECUTE step;
    END LOOP;
    SET LOCAL search_path = pg_catalog, pg_temp;
    RETURN 1000 * extract(epoch FROM clock_timestamp() - start);
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN NULL;
END $$;
