-- locks.sql: takes the locks on the tables, without harm to their writers.

-- Tables and views, in the order in which a statement usually locks them.
CREATE TEMP VIEW locked_relation AS
    SELECT listed.relation, min(listed.place) AS place, min(listed.level) AS level
    FROM (
        SELECT i.relation, i.column_number, i.partition_level
        FROM column_instance AS i
        UNION ALL
        SELECT v.relation, -1, -v.depth
        FROM job
        CROSS JOIN dependent_view AS v
        WHERE job.stage <> 'switched'
        UNION ALL
        SELECT v.relation, -2, 0
        FROM old_view AS v
        UNION ALL
        SELECT other.relation, 0, 0
        FROM (SELECT p.relation FROM dependent_policy AS p UNION SELECT m.relation FROM marked_table AS m) AS other
        WHERE other.relation NOT IN (SELECT i.relation FROM column_instance AS i))
        AS listed (relation, place, level)
    GROUP BY listed.relation;

CREATE TEMP VIEW relation_lock AS
    SELECT l.*
    FROM pg_locks AS l
    WHERE l.database = (SELECT d.oid FROM pg_database AS d WHERE d.datname = current_database());

-- We must give up before a writer that waits for us looks for a deadlock, or that
-- writer would be the one to fail.
CREATE FUNCTION pg_temp.longest_wait() RETURNS interval
STABLE LANGUAGE sql AS $$
    SELECT current_setting('deadlock_timeout')::interval / 2;
$$;

-- Limits our waits for locks, until the end of the transaction.
CREATE FUNCTION pg_temp.be_patient_for(patience interval) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    milliseconds CONSTANT int := 1000 * EXTRACT(EPOCH FROM least(patience, pg_temp.longest_wait()));
BEGIN
    -- Zero would mean no limit.
    PERFORM set_config('lock_timeout', greatest(1, milliseconds)::text, true);
END;
$$;

-- Keeps out autovacuum and DDL, but no reader or writer.  Autovacuum only yields to one who waits long enough.
CREATE FUNCTION pg_temp.reserve(relations regclass[]) RETURNS void
LANGUAGE sql SET lock_timeout = 0 AS $$
    SELECT pg_temp.run(format('LOCK %s IN SHARE UPDATE EXCLUSIVE MODE',
                           string_agg('ONLY ' || c.oid::regclass, ', ' ORDER BY c.oid)))
    FROM pg_class AS c
    WHERE c.oid = ANY (relations) AND c.relkind IN ('r', 'p');
$$;

-- Does a transaction that holds one of these wait for another?  It will not end while we hold ours.
CREATE FUNCTION pg_temp.is_stuck(relations regclass[]) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT
                   FROM relation_lock AS l
                   WHERE l.relation = ANY (relations)
                     AND l.mode IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock')
                   GROUP BY l.pid
                   HAVING bool_or(l.granted) AND NOT bool_and(l.granted));
END;
$$;

-- Turns a SHARE lock into an exclusive one without joining the queue.  While we
-- waited there, a reader that went on to write would fail at once as a deadlock.
CREATE FUNCTION pg_temp.upgrade_lock(relation regclass, relations regclass[], deadline timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    LOOP
        BEGIN
            PERFORM pg_temp.run(format('LOCK ONLY %s IN ACCESS EXCLUSIVE MODE NOWAIT', relation));
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > deadline OR pg_temp.is_stuck(relations) THEN
                RAISE;
            END IF;
        END;
        PERFORM pg_sleep(0.001);
    END LOOP;
END;
$$;

-- Takes all locks within a time limit, and returns when it began to hold up writers.
--
-- No order suits every application, so we give up as soon as we are stuck, and
-- attempts differ in order and in patience.  Most first stop just the writers, which
-- lets their reads and foreign-key checks finish.  That needs 17: before, NOWAIT
-- cannot pass the writers that wait for us.
CREATE FUNCTION pg_temp.lock_all(attempt int, with_views boolean) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    -- 320, 10, 20, 10, 40, 10, 20, 10, 80... ms
    patience CONSTANT interval := least(INTERVAL '10 ms' * gcd(attempt, 32), pg_temp.longest_wait());
    patience_for_upgrade CONSTANT interval := '30 ms';
    patience_for_steps CONSTANT interval := '50 ms';
    writers_first CONSTANT boolean := attempt % 5 < 3 AND current_setting('server_version_num')::int >= 170000;
    is_shuffled CONSTANT boolean := attempt % 3 <> 0;
    relations CONSTANT regclass[] :=
        ARRAY(SELECT l.relation
              FROM locked_relation AS l
              JOIN pg_class AS c ON c.oid = l.relation
              WHERE with_views OR c.relkind NOT IN ('v', 'm'));
    -- A look at pg_locks takes longer the more we hold, so many tables get about 10 looks.
    locks_between_looks CONSTANT int := 1 + cardinality(relations) / 10;
    taken int := 0;
    started timestamptz;
    item record;
BEGIN
    PERFORM pg_temp.reserve(relations);
    FOR item IN
        SELECT l.relation, l.level, c.relkind IN ('v', 'm') AS is_view, c.relowner, pass.mode
        FROM locked_relation AS l
        JOIN pg_class AS c ON c.oid = l.relation
        CROSS JOIN (VALUES (1, 'SHARE'), (2, 'ACCESS EXCLUSIVE')) AS pass (place, mode)
        WHERE l.relation = ANY (relations)
          AND (pass.mode <> 'SHARE' OR (writers_first AND c.relkind NOT IN ('v', 'm')))
        ORDER BY pass.place, is_view DESC,
                 CASE WHEN is_shuffled THEN hashint4(l.place + attempt * 1000) ELSE l.place END,
                 l.level
    LOOP
        started := coalesce(started, clock_timestamp());
        PERFORM pg_temp.be_patient_for(started + patience - clock_timestamp());
        CASE
            WHEN item.is_view THEN
                -- LOCK would also lock every table that a view reads, and takes no materialized view.
                PERFORM pg_temp.run(format('ALTER TABLE %s OWNER TO %s', item.relation, item.relowner::regrole));
            WHEN writers_first AND item.mode <> 'SHARE' THEN
                PERFORM pg_temp.upgrade_lock(item.relation, relations,
                    least(started + patience, clock_timestamp() + patience_for_upgrade));
            ELSE
                PERFORM pg_temp.run(format('LOCK ONLY %s IN %s MODE', item.relation, item.mode));
        END CASE;
        taken := taken + 1;
        IF taken % locks_between_looks = 0 AND pg_temp.is_stuck(relations) THEN
            RAISE lock_not_available;
        END IF;
    END LOOP;
    PERFORM pg_temp.be_patient_for(patience_for_steps);
    RETURN started;
END;
$$;

-- The transactions that hold a table of ours now: all of them, or the writers.
CREATE FUNCTION pg_temp.holders(readers_too boolean) RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT l.virtualtransaction
                 FROM relation_lock AS l
                 WHERE l.relation IN (SELECT r.relation FROM locked_relation AS r)
                   AND l.pid IS DISTINCT FROM pg_backend_pid()
                   AND l.mode NOT IN ('ShareUpdateExclusiveLock', 'SIReadLock')
                   AND (readers_too OR l.mode NOT IN ('AccessShareLock', 'RowShareLock')));
END;
$$;

CREATE FUNCTION pg_temp.still_running(transactions text[]) RETURNS text
LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT coalesce('process ' || l.pid, 'a prepared transaction'), ', ')
    FROM pg_locks AS l
    WHERE l.virtualtransaction = ANY (transactions) AND l.mode <> 'SIReadLock';
$$;
