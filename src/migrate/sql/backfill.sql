-- backfill.sql: gives existing rows their new ids.
--
-- Our trigger does the converting, so a row need only be updated.  There are
-- three searches for such rows:
--   fill    reads the table, for those that are pending;
--   check   reads the table, and also converts every other row again;
--   recent  reads the index of pending rows.

-- The backfill works on one column of one table or partition at a time.
CREATE TEMP VIEW backfill_unit AS
    SELECT
        i.*,
        row_number() OVER (ORDER BY i.ordinal, i.relation::oid) AS unit_number,
        i.ordinal = min(i.ordinal) OVER (PARTITION BY i.relation) AS is_first_of_table
    FROM column_instance AS i
    WHERE i.is_leaf;

-- The condition for the rows that an update would put right.
CREATE FUNCTION pg_temp.needs_update(unit backfill_unit, search text)
RETURNS text
STABLE
LANGUAGE plpgsql
AS $$
DECLARE
    old_value CONSTANT text := quote_ident(unit.name);
    is_pending CONSTANT text := pg_temp.is_pending(unit.name, unit.shadow);
    is_given CONSTANT boolean := unit.is_key AND NOT pg_temp.is_import();
    new_id CONSTANT text := CASE
        WHEN is_given THEN format('(%s).id', pg_temp.converted(old_value))
        ELSE pg_temp.id_of_link(old_value)
    END;
    -- One stand-in is as good as another.
    would_gain CONSTANT text := format(
        '%I IS NULL OR %s IS NULL OR NOT %s',
        unit.shadow,
        old_value,
        pg_temp.is_stand_in(new_id)
    );
BEGIN
    IF search = 'check' AND NOT is_given THEN
        RETURN format(
            'CASE WHEN %s THEN %s ELSE %I::text IS DISTINCT FROM CASE WHEN %s IS NOT NULL THEN %s::text END END',
            is_pending,
            would_gain,
            unit.shadow,
            old_value,
            new_id
        );
    END IF;
    RETURN format('%s AND (%s)', is_pending, would_gain);
END;
$$;

-- The next rows to update, in the order of their positions.  The settings leave
-- the planner a scan by position, or for "recent" one of our index.
CREATE FUNCTION pg_temp.next_rows(unit backfill_unit, search text, after_row tid, batch_size bigint)
RETURNS tid[]
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_tidscan = on
SET enable_indexscan = on
SET enable_bitmapscan = off
SET max_parallel_workers_per_gather = 0
AS $$
DECLARE
    query CONSTANT text := format(
        'SELECT ARRAY(SELECT ctid FROM ONLY %s WHERE ctid > $1 AND %s %sLIMIT $2)',
        unit.relation,
        pg_temp.needs_update(unit, search),
        CASE
            WHEN search = 'recent' THEN 'ORDER BY ctid '
        END
    );
    row_ids tid[];
BEGIN
    PERFORM
        set_config(
            CASE
                WHEN search = 'recent' THEN 'enable_tidscan'
                ELSE 'enable_indexscan'
            END,
            'off',
            true
        );
    PERFORM pg_temp.echo(query);
    EXECUTE query
    INTO row_ids
    USING after_row, batch_size;
    RETURN row_ids;
END;
$$;

CREATE FUNCTION pg_temp.has_pending(unit backfill_unit)
RETURNS boolean
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    RETURN pg_temp.evaluate(
        format(
            'SELECT EXISTS (SELECT FROM ONLY %s WHERE %s)',
            unit.relation,
            pg_temp.is_pending(unit.name, unit.shadow)
        )
    );
END;
$$;

-- The user's triggers that an update of a shadow would fire.
CREATE FUNCTION pg_temp.firing_triggers(relation regclass)
RETURNS SETOF pg_trigger
STABLE
LANGUAGE sql
AS $$
    SELECT t.*
    FROM pg_trigger AS t
    WHERE
        t.tgrelid = relation
        AND NOT t.tgisinternal
        AND NOT pg_temp.is_ours(t.tgname)
        AND pg_temp.trigger_is(t.tgtype, 'update')
        AND (cardinality(t.tgattr) = 0 OR pg_temp.watches_generated_column(t))
        AND t.tgenabled::text IN (
            'A',
            CASE
                WHEN current_setting('session_replication_role') = 'replica' THEN 'R'
                ELSE 'O'
            END
        );
$$;

-- Updates those of the rows that no one has locked, so that it cannot deadlock with a writer.
-- The planner would rather read all of a small table for each batch than fetch its rows.
CREATE FUNCTION pg_temp.touch_rows(unit backfill_unit, row_ids tid[])
RETURNS bigint
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_tidscan = on
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    statement CONSTANT text := pg_temp.render(
        $template$WITH updated AS (
    UPDATE ONLY {table} SET {shadow} = NULL
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM ONLY {table} WHERE ctid = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING true
) SELECT count(*) FROM updated$template$,
        ARRAY[ARRAY['table', unit.relation::text], ARRAY['shadow', quote_ident(unit.shadow)]]
    );
    updated bigint;
BEGIN
    PERFORM set_config('muid_migrate.backfill', 'on', true);
    PERFORM pg_temp.echo(statement);
    PERFORM pg_temp.enter_user_path();
    EXECUTE statement
    INTO updated
    USING row_ids;
    RETURN updated;
END;
$$;

-- The same, without the user's triggers.  Without the right to act as a replica, we
-- disable them meanwhile, which other sessions never see but must wait for.
CREATE FUNCTION pg_temp.update_rows(
    unit backfill_unit,
    row_ids tid[],
    OUT updated bigint,
    OUT held_up_writers boolean
)
LANGUAGE plpgsql
AS $$
DECLARE
    old_role CONSTANT text := current_setting('session_replication_role');
    firing pg_trigger[] := ARRAY(SELECT t FROM pg_temp.firing_triggers(unit.relation) AS t);
BEGIN
    -- ALTER TABLE refuses a table that has deferred triggers waiting.
    PERFORM pg_temp.run('SET CONSTRAINTS ALL IMMEDIATE');
    IF cardinality(firing) > 0 AND has_parameter_privilege('session_replication_role', 'SET') THEN
        PERFORM pg_temp.run('SET LOCAL session_replication_role = replica');
        firing := ARRAY(SELECT t FROM pg_temp.firing_triggers(unit.relation) AS t);
    END IF;
    held_up_writers := cardinality(firing) > 0;
    IF held_up_writers THEN
        PERFORM pg_temp.reserve(ARRAY[unit.relation]);
    END IF;
    PERFORM pg_temp.be_patient_for('100 ms');

    PERFORM pg_temp.run(format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', unit.relation, t.tgname))
    FROM unnest(firing) AS t;
    updated := pg_temp.touch_rows(unit, row_ids);
    PERFORM
        pg_temp.run(
            format(
                'ALTER TABLE ONLY %s %s TRIGGER %I',
                unit.relation,
                pg_temp.enabling(t.tgenabled),
                t.tgname
            )
        )
    FROM unnest(firing) AS t;

    IF current_setting('session_replication_role') <> old_role THEN
        PERFORM set_config('session_replication_role', old_role, true);
    END IF;
END;
$$;

-- One transaction of the backfill.  "updated" is null if a lock was not to be had.
CREATE FUNCTION pg_temp.batch(
    wanted_unit bigint,
    search text,
    after_row tid,
    batch_size bigint,
    OUT found_rows int,
    OUT updated bigint,
    OUT held_up_writers boolean,
    OUT last_row tid,
    OUT last_block bigint
)
LANGUAGE plpgsql
AS $$
DECLARE
    unit CONSTANT backfill_unit := (SELECT u FROM backfill_unit AS u WHERE u.unit_number = wanted_unit);
    row_ids CONSTANT tid[] := pg_temp.next_rows(unit, search, after_row, batch_size);
BEGIN
    -- A lost batch is redone, and the next step's commit flushes these.
    PERFORM set_config('synchronous_commit', 'off', true);
    found_rows := cardinality(row_ids);
    last_row := coalesce(row_ids[found_rows], after_row);
    last_block := (last_row::text::point)[0];
    updated := 0;
    IF found_rows > 0 THEN
        SELECT u.updated, u.held_up_writers
        INTO updated, held_up_writers
        FROM pg_temp.update_rows(unit, row_ids) AS u;
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    updated := NULL;
END;
$$;

-- For the switch, which has the tables locked: fills the rows that were written last.
CREATE FUNCTION pg_temp.fill_last_rows()
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    unit backfill_unit;
BEGIN
    FOR unit IN SELECT * FROM backfill_unit AS u ORDER BY u.unit_number LOOP
        CONTINUE WHEN NOT pg_temp.has_pending(unit);
        PERFORM pg_temp.update_rows(unit, pg_temp.next_rows(unit, 'recent', '(0,0)', NULL));
        IF pg_temp.has_pending(unit) THEN
            PERFORM
                pg_temp.fail(
                    format('a row of %s that was just written can have no new id', unit.relation),
                    'Run "switch" again to see it.'
                );
        END IF;
    END LOOP;
END;
$$;
