-- backfill.sql: gives existing rows their new ids, and finds those that can have none.
--
-- Our trigger does the converting, so a row need only be updated.  There are
-- three ways to look for such rows:
--   fill    reads the table, for those that are pending;
--   check   reads the table, and also converts every other row again;
--   recent  reads the index of pending rows.

CREATE TEMP VIEW units AS
SELECT *, row_number() OVER (ORDER BY place, rel::oid) AS unit,
       place = min(place) OVER (PARTITION BY rel) AS first_of_table
FROM members WHERE leaf;

CREATE FUNCTION pg_temp.needs_update(u units, way text) RETURNS text STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN way = 'check' AND NOT (u.is_key AND options ? 'time')
        THEN format('CASE WHEN %s THEN %s ELSE %I::text IS DISTINCT FROM CASE WHEN %I IS NOT NULL THEN %s::text END END',
                    pending, ready, u.shadow, u.name, wanted)
        ELSE format('%s AND (%s)', pending, ready) END
    FROM job, pg_temp.is_pending(u.name, u.shadow) AS pending, pg_temp.wanted(u.is_key, quote_ident(u.name)) AS wanted,
         format('%I IS NULL OR %I IS NULL OR NOT %s', u.shadow, u.name, pg_temp.is_stand_in(wanted)) AS ready
$$;

-- The next rows to update, in the order of their positions.
CREATE FUNCTION pg_temp.next_rows(u units, way text, after tid, size bigint) RETURNS tid[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_tidscan = on SET max_parallel_workers_per_gather = 0
SET enable_indexscan = on SET enable_bitmapscan = off AS $$
DECLARE
    rows tid[];
BEGIN
    PERFORM set_config(CASE way WHEN 'recent' THEN 'enable_tidscan' ELSE 'enable_indexscan' END, 'off', true);
    EXECUTE format('SELECT array(SELECT ctid FROM ONLY %s WHERE ctid > $1 AND %s %s LIMIT $2)',
                   u.rel, pg_temp.needs_update(u, way), CASE way WHEN 'recent' THEN 'ORDER BY ctid' END)
    INTO rows USING after, size;
    RETURN rows;
END $$;

CREATE FUNCTION pg_temp.has_pending(u units) RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    answer boolean;
BEGIN
    EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s WHERE %s)', u.rel, pg_temp.is_pending(u.name, u.shadow)) INTO answer;
    RETURN answer;
END $$;

-- The user's triggers that an update of a shadow would fire.
CREATE FUNCTION pg_temp.firing(rel regclass) RETURNS SETOF pg_trigger LANGUAGE sql AS $$
    SELECT * FROM pg_trigger
    WHERE tgrelid = rel AND tgtype & 16 <> 0 AND cardinality(tgattr) = 0 AND NOT tgisinternal -- any UPDATE
      AND tgenabled IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::"char")
      AND tgname NOT IN ('~muid_migrate', '_muid_reuse')
$$;

-- Updates those of the rows that no one has locked, so that it cannot deadlock
-- with a writer.  Without the right to act as a replica, the user's triggers
-- are disabled meanwhile, which other sessions never see but must wait for.
CREATE FUNCTION pg_temp.update_rows(u units, rows tid[], OUT updated bigint, OUT held_up boolean) LANGUAGE plpgsql
SET enable_tidscan = on AS $$
DECLARE
    role CONSTANT text := current_setting('session_replication_role');
    disable text;
    enable text;
BEGIN
    SET CONSTRAINTS ALL IMMEDIATE;
    IF EXISTS (SELECT FROM pg_temp.firing(u.rel)) AND has_parameter_privilege('session_replication_role', 'SET') THEN
        SET LOCAL session_replication_role = replica;
    END IF;
    held_up := EXISTS (SELECT FROM pg_temp.firing(u.rel));
    IF held_up THEN
        PERFORM pg_temp.reserve(ARRAY[u.rel]);
    END IF;
    PERFORM pg_temp.be_patient_for('100 ms');
    SELECT string_agg(format('ALTER TABLE ONLY %s DISABLE TRIGGER %I;', u.rel, tgname), ''),
           string_agg(format('ALTER TABLE ONLY %s %s TRIGGER %I;', u.rel, pg_temp.enabling(tgenabled), tgname), '')
    INTO disable, enable FROM pg_temp.firing(u.rel);
    EXECUTE concat(disable);

    PERFORM set_config('search_path', path, true) FROM job;
    EXECUTE pg_catalog.format('UPDATE ONLY %s SET %I = NULL WHERE ctid = ANY (array(
        SELECT ctid FROM ONLY %1$s WHERE ctid = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))', u.rel, u.shadow) USING rows;
    GET DIAGNOSTICS updated = ROW_COUNT;
    EXECUTE pg_catalog.concat(enable);
    SET LOCAL search_path = pg_catalog, pg_temp;
    IF current_setting('session_replication_role') <> role THEN
        PERFORM set_config('session_replication_role', role, true);
    END IF;
END $$;

-- One transaction of the backfill.  "updated" is null if a lock was not to be had.
CREATE FUNCTION pg_temp.batch(number bigint, way text, after tid, size bigint,
    OUT found_rows int, OUT updated bigint, OUT held_up boolean, OUT last tid, OUT block bigint) LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT units := (SELECT units FROM units WHERE unit = number);
    rows CONSTANT tid[] := pg_temp.next_rows(u, way, after, size);
BEGIN
    -- A lost batch is redone, and the next step's commit flushes these.
    SET LOCAL synchronous_commit = off;
    found_rows := cardinality(rows);
    last := coalesce(rows[found_rows], after);
    block := (last::text::point)[0];
    updated := 0;
    IF found_rows > 0 THEN
        SELECT * INTO updated, held_up FROM pg_temp.update_rows(u, rows);
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    updated := NULL;
END $$;

-- The first rows of a unit that can have no new id, and how many there are.
CREATE FUNCTION pg_temp.problems(number bigint) RETURNS TABLE (problem text, total bigint) LANGUAGE plpgsql AS $$
DECLARE
    j CONSTANT job := (SELECT job FROM job);
    u CONSTANT units := (SELECT units FROM units WHERE unit = number);
    names CONSTANT text := coalesce((
        SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_index JOIN pg_attribute ON attrelid = indrelid
        WHERE indrelid = u.rel AND indisprimary AND attnum = ANY (indkey)), 'ctid');
    flaw CONSTANT text := CASE
        WHEN u.is_key OR NOT j.options ? 'time' THEN format('(%s).flaw', pg_temp.converted(quote_ident(u.name), ''))
        ELSE format('CASE WHEN %s IS NULL THEN %L || %I || %L END', pg_temp.wanted(false, quote_ident(u.name)),
                    format('%I is ', u.name), u.name, format(', which is not a key of %s', j.root)) END;
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT $1 || left(concat_ws('', '', %s), 200) || ''): '' || %s, count(*) OVER ()
         FROM ONLY %s WHERE %s AND %I IS NOT NULL AND %2$s IS NOT NULL ORDER BY %1$s LIMIT 100',
        names, flaw, u.rel, pg_temp.is_pending(u.name, u.shadow), u.name) USING format('%s (%s)=(', u.rel, names);
    IF NOT FOUND AND u.is_key AND NOT EXISTS (
        SELECT FROM indexes i JOIN pg_index s ON s.indexrelid = to_regclass(pg_temp.qualified(relnamespace, shadow))
        WHERE i.indrelid = u.rel AND i.indisprimary AND s.indisvalid)
    THEN
        RETURN QUERY EXECUTE format(
            'SELECT $1 || %I || ''): collides with another row in the id '' || %I::text, count(*) OVER () FROM ONLY %s
             WHERE %2$I::text IN (SELECT %2$I::text FROM ONLY %3$s GROUP BY %2$I HAVING count(*) > 1)
             ORDER BY %2$I, %1$I LIMIT 100', u.name, u.shadow, u.rel) USING format('%s (%s)=(', u.rel, names);
    END IF;
END $$;

-- A table's rows, or those of its rows that lack a new id.
CREATE FUNCTION pg_temp.count_rows(top regclass, pending boolean) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    rows bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM %s WHERE %s', top, (
        SELECT string_agg(CASE WHEN pending AND (pg_temp.attribute(c.top, shadow)).attnum > 0
                               THEN pg_temp.is_pending(name, shadow) ELSE 'true' END, ' OR ')
        FROM columns c WHERE c.top = $1)) INTO rows;
    RETURN rows;
END $$;
