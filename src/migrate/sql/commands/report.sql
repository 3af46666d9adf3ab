-- report.sql: lines that "plan" and "status" print.

CREATE FUNCTION pg_temp.table_lines() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('%s (%s): %s rows', c.relation,
        string_agg(quote_ident(c.name), ', ' ORDER BY c.attnum),
        pg_temp.evaluate(format('SELECT count(*) FROM %s', c.relation)))
    FROM changed_column AS c
    GROUP BY c.relation
    ORDER BY min(c.column_number);
$$;

-- A condition that is wrong would convert nothing, and nobody would notice.
CREATE FUNCTION pg_temp.condition_lines() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('%s.%I holds keys of %s in the %s rows where %s', d.relation, d.name, k.root,
                  pg_temp.evaluate(format('SELECT count(*) FROM %s AS child WHERE %s(child.*)', d.relation,
                                       pg_temp.session_condition(d))),
                  d.condition)
    FROM declared_link AS d
    JOIN job_key AS k ON k.number = d.key_number
    WHERE d.condition IS NOT NULL
    ORDER BY d.key_number, d.number;
$$;

-- What the batches of the backfill amount to.
CREATE FUNCTION pg_temp.backfill_lines() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('UPDATE %s SET %I = NULL WHERE %s', c.relation, c.follower, pg_temp.is_pending(c))
    FROM changed_column AS c
    ORDER BY c.column_number;
$$;

CREATE FUNCTION pg_temp.progress_lines() RETURNS SETOF text
LANGUAGE sql AS $$
    (SELECT format('%s: %s rows to fill', c.relation,
         pg_temp.evaluate(format('SELECT count(*) FROM %s WHERE %s', c.relation,
             string_agg(CASE WHEN c.follower_attnum IS NULL THEN 'true' ELSE pg_temp.is_pending(c) END, ' OR '))))
     FROM changed_column AS c
     GROUP BY c.relation
     ORDER BY min(c.column_number))
    UNION ALL
    SELECT format('%s indexes and checks to build',
        (SELECT count(*) FROM missing_index)
            + (SELECT count(*) FROM not_null_check AS n WHERE n.is_valid IS NOT true));
$$;

CREATE FUNCTION pg_temp.status_lines() RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    is_ready CONSTANT boolean := opened.stage = 'preparing' AND pg_temp.is_prepared();
BEGIN
    RETURN NEXT opened.name || ': ' || CASE
        WHEN opened.stage = 'new' THEN 'not started'
        WHEN opened.stage = 'done' THEN 'done; its key is a muid'
        WHEN opened.stage = 'switched' THEN 'switched; "switch" has yet to validate the constraints'
        WHEN opened.stage = 'both keys' THEN 'both keys are in use, until "revert" or "finish"'
        WHEN is_ready THEN 'ready to switch'
        ELSE '"prepare" has not finished'
    END;
    IF opened.stage = 'preparing' AND NOT is_ready THEN
        RETURN QUERY SELECT '  ' || pg_temp.progress_lines();
    END IF;
    IF is_ready AND pg_temp.is_checked() THEN
        RETURN NEXT '  every link is checked';
    END IF;
    IF opened.stage <> 'switched' AND pg_temp.has_tasks() THEN
        RETURN NEXT '  the last command has yet to validate the constraints; run it again';
    END IF;
    RETURN QUERY
        SELECT '  muid-migrate is working on it, as server process ' || other.pid
        FROM pg_temp.claimant() AS other (pid)
        WHERE other.pid IS NOT NULL;
END;
$$;
