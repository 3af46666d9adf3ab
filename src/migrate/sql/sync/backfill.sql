-- backfill.sql: gives existing rows their new ids.
--
-- Our trigger does the converting, so a row need only be updated.  There are
-- four searches for such rows:
--   fill    reads the table, for those that are pending;
--   check   reads the table, and also converts every other row again;
--   recent  reads the index of pending rows;
--   last    does the same with the tables locked, when no orphan's parent can come any more.

-- A key whose table refers to others of the job comes after those, so that its rows are updated once.
CREATE TEMP VIEW key_depth AS
    WITH RECURSIVE ancestor(key_number, ancestor_number) AS (
        SELECT k.number, k.number
        FROM job_key AS k
        UNION
        SELECT a.key_number, h.key_number
        FROM ancestor AS a
        JOIN job_key AS k ON k.number = a.ancestor_number
        JOIN changed_column AS c ON c.relation = k.root
        JOIN holding AS h ON h.column_number = c.column_number)
    SELECT k.root, count(*) AS depth
    FROM ancestor AS a
    JOIN job_key AS k ON k.number = a.key_number
    GROUP BY k.root;

-- The backfill works on one column of one table or partition at a time.
CREATE TEMP VIEW backfill_unit AS
    SELECT i.*, c AS changed,
           row_number() OVER (ORDER BY d.depth NULLS LAST, i.column_number, i.relation::oid) AS unit_number
    FROM column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    LEFT JOIN key_depth AS d ON i.is_key AND d.root = i.relation
    WHERE i.is_leaf AND (c.follower_attnum IS NOT NULL OR NOT (SELECT pg_temp.has_both_keys()));

CREATE FUNCTION pg_temp.key_needs_update(changed changed_column, search text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    key CONSTANT job_key := (SELECT k FROM job_key AS k WHERE k.root = changed.relation);
    id CONSTANT text := format('(%s).id', pg_temp.converted(key, quote_ident(changed.name)));
BEGIN
    -- One placeholder is as good as another.
    RETURN format('CASE WHEN %I IS NULL THEN true WHEN %s THEN NOT %s ELSE %s END', changed.follower,
                  pg_temp.is_placeholder(quote_ident(changed.follower)),
                  pg_temp.is_placeholder(id),
                  CASE
                      WHEN search = 'check' AND NOT pg_temp.keeps_ids(key)
                          THEN format('%I IS DISTINCT FROM %s', changed.follower, id)
                      ELSE 'false'
                  END);
END;
$$;

CREATE FUNCTION pg_temp.link_needs_update(changed changed_column, search text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    old_value CONSTANT text := format('child.%I', changed.old_column);
    new_value CONSTANT text := format('child.%I', changed.new_column);
    differs CONSTANT text := format('%s::text COLLATE "C" IS DISTINCT FROM (%s)::text', new_value,
        pg_temp.new_value(changed, old_value, 'join', true));
    -- An orphan in text keeps its placeholder until its parent can no longer come; see item_for_orphan().
    settles_orphans CONSTANT boolean := search = 'last' OR changed.form <> 'text';
BEGIN
    IF pg_temp.has_both_keys() THEN
        RETURN differs;
    END IF;

    -- Most rows that "fill" sees have no new value, so it spares them the lookup.
    RETURN format('CASE WHEN %s IS NULL AND %L THEN true WHEN %s THEN NOT %s ELSE %s END', new_value,
                  search = 'fill', pg_temp.has_placeholder(changed, new_value),
                  pg_temp.has_orphan(changed, old_value, 'join', settles_orphans),
                  differs);
END;
$$;

-- A check's query for a link that holds one id.  It reads the parents of the whole batch in one
-- scan of their index, which is quicker than a search for each row.  Only a row that does not
-- agree with one of those needs a look of its own.
CREATE FUNCTION pg_temp.check_query_with_parents(unit backfill_unit, key job_key, needs_update text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.render($template$WITH batch AS MATERIALIZED (
    SELECT ctid, {old}, {new} FROM ONLY {table} WHERE ctid > $1 LIMIT $2
) SELECT ctid, CASE WHEN ({old_key}, child.{new}) IN (
    SELECT parent.{parent_old}, parent.{parent_new} FROM {root} AS parent
    WHERE parent.{parent_old} = ANY (ARRAY(SELECT {old_key} FROM batch AS child)) AND NOT {has_placeholder}
) THEN false ELSE {needs_update} END FROM batch AS child$template$, ARRAY[
        ARRAY['table', unit.relation::text],
        ARRAY['old', quote_ident((unit.changed).old_column)],
        ARRAY['new', quote_ident((unit.changed).new_column)],
        ARRAY['old_key', format('child.%I::%s', (unit.changed).old_column, pg_temp.comparable_type(key))],
        ARRAY['root', key.root::text],
        ARRAY['parent_old', quote_ident(key.old_column)],
        ARRAY['parent_new', quote_ident(key.new_column)],
        ARRAY['has_placeholder', pg_temp.is_placeholder(format('parent.%I', key.new_column))],
        ARRAY['needs_update', needs_update]]);
$$;

-- The key of a link whose new value is simply its parent's.  Null for any other unit.
CREATE FUNCTION pg_temp.key_of_plain_link(unit backfill_unit) RETURNS job_key
STABLE LANGUAGE sql AS $$
    SELECT h.key
    FROM held_key AS h
    WHERE h.column_number = unit.column_number
      AND NOT unit.is_key
      AND (unit.changed).form = 'id'
      AND (unit.changed).family = (h.key).family
      AND NOT pg_temp.converts_links(h.key);
$$;

-- The query for a batch: it takes a position and a number of rows, and gives the next rows
-- in the order of their positions, each with whether an update would put it right.
-- "check" counts the rows that it reads, and the others those that they find.
CREATE FUNCTION pg_temp.batch_query(unit backfill_unit, search text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    needs_update CONSTANT text := CASE
        WHEN unit.is_key THEN pg_temp.key_needs_update(unit.changed, search)
        ELSE pg_temp.link_needs_update(unit.changed, search)
    END;
    key CONSTANT job_key := pg_temp.key_of_plain_link(unit);
BEGIN
    IF search = 'check' AND key.number IS NOT NULL THEN
        RETURN pg_temp.check_query_with_parents(unit, key, needs_update);
    END IF;
    IF search = 'check' THEN
        RETURN format('SELECT ctid, %s FROM ONLY %s AS child WHERE ctid > $1 LIMIT $2',
            needs_update, unit.relation);
    END IF;
    RETURN format('SELECT ctid, true FROM ONLY %s AS child WHERE ctid > $1 AND %s AND %s %sLIMIT $2', unit.relation,
                  pg_temp.is_pending(unit.changed), needs_update,
                  CASE WHEN search <> 'fill' THEN 'ORDER BY ctid ' END);
END;
$$;

-- The view is worked out whole for each query, so a search keeps a copy.
CREATE TEMP TABLE listed_unit (number bigint PRIMARY KEY, unit backfill_unit);

CREATE FUNCTION pg_temp.numbered_unit(wanted_unit bigint) RETURNS backfill_unit
STABLE LANGUAGE sql AS $$
    SELECT l.unit FROM listed_unit AS l WHERE l.number = wanted_unit;
$$;

-- The units that a search must still go through; see backfill.c.
CREATE FUNCTION pg_temp.backfill_units(search text)
RETURNS TABLE (number bigint, name text, blocks bigint, start tid, query text)
LANGUAGE sql AS $$
    DELETE FROM listed_unit;
    INSERT INTO listed_unit SELECT u.unit_number, u FROM backfill_unit AS u;

    SELECT u.unit_number, format('%s.%I', u.relation, u.name),
           pg_relation_size(u.relation) / current_setting('block_size')::int,
           CASE WHEN u.unit_number = resumed.unit THEN resumed.after_row ELSE '(0,0)' END,
           pg_temp.batch_query(u, search)
    FROM job
    CROSS JOIN LATERAL jsonb_to_record(CASE WHEN search = 'check' THEN job.state -> 'check' END)
        AS resumed (unit bigint, after_row tid)
    JOIN backfill_unit AS u ON u.unit_number >= coalesce(resumed.unit, 0)
    WHERE CASE
              WHEN job.stage = 'both keys' THEN NOT u.is_key
              WHEN search = 'recent' THEN pg_temp.has_pending(u)
              ELSE true
          END
    ORDER BY u.unit_number;
$$;

-- Runs the query for a batch.  The settings leave the planner a scan by position, or one of our index.
CREATE FUNCTION pg_temp.next_rows(search text, query text, after_row tid, batch_size bigint,
    OUT seen bigint, OUT last_row tid, OUT row_ids tid[])
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_tidscan = on
SET enable_indexscan = on
SET enable_bitmapscan = off
SET max_parallel_workers_per_gather = 0
AS $$
DECLARE
    summary CONSTANT text := format(
        'SELECT count(*), max(place), array_agg(place) FILTER (WHERE is_wrong) FROM (%s) AS batch (place, is_wrong)',
        query);
BEGIN
    PERFORM set_config('enable_tidscan', 'off', true) WHERE search IN ('recent', 'last');

    -- Our index of pending rows has them in another order.
    PERFORM set_config('enable_indexscan', 'off', true) WHERE search = 'fill';
    PERFORM pg_temp.echo(summary);
    EXECUTE summary INTO seen, last_row, row_ids USING after_row, batch_size;
END;
$$;

CREATE FUNCTION pg_temp.has_pending(unit backfill_unit, condition text DEFAULT 'true') RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    RETURN pg_temp.any_row(format('ONLY %s', unit.relation),
        format('%s AND %s', pg_temp.is_pending(unit.changed), condition));
END;
$$;

-- The user's triggers that an update of a follower would fire.
CREATE FUNCTION pg_temp.firing_triggers(relation regclass, follower name) RETURNS SETOF pg_trigger
STABLE LANGUAGE sql AS $$
    SELECT t.*
    FROM pg_trigger AS t
    WHERE t.tgrelid = relation
      AND NOT t.tgisinternal
      AND NOT pg_temp.is_ours(t.tgname)
      AND pg_temp.trigger_is(t.tgtype, 'update')
      AND (cardinality(t.tgattr) = 0
           OR pg_temp.watches_generated_column(t)
           OR follower = ANY (pg_temp.column_names(t.tgrelid, t.tgattr::smallint[])))
      AND t.tgenabled::text IN ('A',
          CASE WHEN current_setting('session_replication_role') = 'replica' THEN 'R' ELSE 'O' END);
$$;

-- What an update gives the follower of a row called "child".  Our trigger works out a null anew.
CREATE FUNCTION pg_temp.value_for_update(unit backfill_unit, search text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    key CONSTANT job_key := pg_temp.key_of_plain_link(unit);
BEGIN
    -- While both keys are in use, a null would be taken for a write of old code's.
    IF pg_temp.has_both_keys() THEN
        RETURN quote_ident(unit.follower);
    END IF;

    -- This is quicker than the trigger's lookup, which starts a query for each row.
    IF search = 'fill' AND key.number IS NOT NULL THEN
        RETURN format('(SELECT parent.%I FROM %s AS parent WHERE %s)', key.new_column, key.root,
            pg_temp.is_parent_of(key, format('child.%I', unit.name)));
    END IF;
    RETURN 'NULL';
END;
$$;

-- Updates those of the rows that no one has locked, so that it cannot deadlock with a writer.
-- The planner would rather read all of a small table for each batch than fetch its rows.
CREATE FUNCTION pg_temp.touch_rows(unit backfill_unit, row_ids tid[], search text) RETURNS bigint
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_tidscan = on
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    statement CONSTANT text := pg_temp.render($template$WITH updated AS (
    UPDATE ONLY {table} AS child SET {follower} = {value}
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM ONLY {table} WHERE ctid = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING true
) SELECT count(*) FROM updated$template$, ARRAY[
        ARRAY['table', unit.relation::text],
        ARRAY['follower', quote_ident(unit.follower)],
        ARRAY['value', pg_temp.value_for_update(unit, search)]]);
    updated bigint;
BEGIN
    PERFORM set_config('muid_migrate.backfill', CASE WHEN search = 'last' THEN 'last' ELSE 'on' END, true);
    PERFORM pg_temp.echo(statement);
    PERFORM pg_temp.enter_user_path();
    EXECUTE statement INTO updated USING row_ids;
    PERFORM set_config('muid_migrate.backfill', '', true);
    RETURN updated;
END;
$$;

-- The same, without the user's triggers.  Without the right to act as a replica, we
-- disable them meanwhile, which other sessions never see but must wait for.
CREATE FUNCTION pg_temp.update_rows(unit backfill_unit, row_ids tid[], search text, OUT updated bigint,
    OUT held_up_writers boolean)
LANGUAGE plpgsql AS $$
DECLARE
    old_role CONSTANT text := current_setting('session_replication_role');
    firing pg_trigger[] := ARRAY(SELECT t FROM pg_temp.firing_triggers(unit.relation, unit.follower) AS t);
BEGIN
    -- ALTER TABLE refuses a table that has deferred triggers waiting.
    PERFORM pg_temp.run('SET CONSTRAINTS ALL IMMEDIATE');
    IF cardinality(firing) > 0 AND has_parameter_privilege('session_replication_role', 'SET') THEN
        PERFORM pg_temp.run('SET LOCAL session_replication_role = replica');
        firing := ARRAY(SELECT t FROM pg_temp.firing_triggers(unit.relation, unit.follower) AS t);
    END IF;
    held_up_writers := cardinality(firing) > 0;
    IF held_up_writers THEN
        PERFORM pg_temp.reserve(ARRAY[unit.relation]);
    END IF;
    PERFORM pg_temp.be_patient_for('100 ms');

    PERFORM pg_temp.run(format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', unit.relation, t.tgname))
    FROM unnest(firing) AS t;
    updated := pg_temp.touch_rows(unit, row_ids, search);
    PERFORM pg_temp.run(
        format('ALTER TABLE ONLY %s %s TRIGGER %I', unit.relation, pg_temp.enabling(t.tgenabled), t.tgname))
    FROM unnest(firing) AS t;

    IF current_setting('session_replication_role') <> old_role THEN
        PERFORM set_config('session_replication_role', old_role, true);
    END IF;
END;
$$;

-- One transaction of the backfill.  "updated" is null if a lock was not to be had.
CREATE FUNCTION pg_temp.batch(wanted_unit bigint, search text, query text, after_row tid,
    batch_size bigint, OUT seen bigint, OUT found_rows int, OUT updated bigint, OUT held_up_writers boolean,
    OUT last_row tid, OUT last_block bigint)
LANGUAGE plpgsql AS $$
DECLARE
    row_ids tid[];
BEGIN
    -- A lost batch is redone, and the next step's commit flushes these.
    PERFORM set_config('synchronous_commit', 'off', true);
    SELECT n.seen, coalesce(n.last_row, after_row), n.row_ids
    INTO seen, last_row, row_ids
    FROM pg_temp.next_rows(search, query, after_row, batch_size) AS n;
    found_rows := coalesce(cardinality(row_ids), 0);
    last_block := (last_row::text::point)[0];
    updated := 0;
    IF found_rows > 0 THEN
        SELECT u.updated, u.held_up_writers
        INTO updated, held_up_writers
        FROM pg_temp.update_rows(pg_temp.numbered_unit(wanted_unit), row_ids, search) AS u;
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    updated := NULL;
END;
$$;

-- For the switch, which has the tables locked: fills the rows that were written last.
CREATE FUNCTION pg_temp.fill_last_rows() RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    unit backfill_unit;
    row_ids tid[];
BEGIN
    FOR unit IN SELECT * FROM backfill_unit AS u ORDER BY u.unit_number LOOP
        CONTINUE WHEN NOT pg_temp.has_pending(unit);
        row_ids := (pg_temp.next_rows('last', pg_temp.batch_query(unit, 'last'), '(0,0)', NULL)).row_ids;
        PERFORM pg_temp.update_rows(unit, row_ids, 'last') WHERE row_ids IS NOT NULL;
        PERFORM pg_temp.fail(format(E'%s:\n%s', bad.message, bad.list), bad.hint)
        FROM pg_temp.rows_without_id(unit, true) AS bad;

        -- Whatever the cause, no placeholder may outlast the switch.
        IF pg_temp.has_pending(unit, pg_temp.has_placeholder(unit.changed, quote_ident(unit.follower))) THEN
            PERFORM pg_temp.fail(format('a row of %s that was just written can have no new id', unit.relation),
                                 'Run "check" to see it.');
        END IF;
    END LOOP;
END;
$$;
