-- rows.sql: finds the rows that would stop the migration.

-- A list of such rows, and the error that follows it.
CREATE TYPE pg_temp.bad_rows AS (list text, message text, hint text);

-- Lists the first rows of a table, called "child", that meet a condition.  The
-- explanation and the order are expressions too.  Returns no row if there are none.
CREATE FUNCTION pg_temp.list_rows(table_id regclass, condition text, explanation text, sort_order text DEFAULT NULL,
    with_partitions boolean DEFAULT false)
RETURNS TABLE (list text, total bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most_rows CONSTANT int := 100;
    most_characters CONSTANT int := 200;
    row_key CONSTANT text := coalesce((SELECT pg_temp.name_list(pg_temp.column_names(k.conrelid, k.conkey))
                                       FROM pg_constraint AS k
                                       WHERE k.conrelid = table_id AND k.contype = 'p'),
                                      'ctid');
    query CONSTANT text := pg_temp.render($template$SELECT string_agg(line, E'\n'), max(total) FROM (
    SELECT {label} || left(concat_ws(', ', {row_key}), {most_characters}) || '): ' || {explanation}, count(*) OVER ()
    FROM {table} AS child WHERE {condition} ORDER BY {sort_order} LIMIT {most_rows}
) AS listed (line, total) HAVING count(*) > 0$template$, ARRAY[
        ARRAY['label', quote_literal(format('%s (%s)=(', table_id, row_key))],
        ARRAY['row_key', row_key],
        ARRAY['explanation', explanation],
        ARRAY['table', concat(CASE WHEN NOT with_partitions THEN 'ONLY ' END, table_id)],
        ARRAY['condition', condition],
        ARRAY['sort_order', concat_ws(', ', sort_order, row_key)],
        ARRAY['most_characters', most_characters::text],
        ARRAY['most_rows', most_rows::text]]);
BEGIN
    PERFORM pg_temp.echo(query);
    PERFORM pg_temp.enter_user_path();
    RETURN QUERY EXECUTE query;
END;
$$;

-- Rows with a null or bad time, a malformed id, or no parent.
CREATE FUNCTION pg_temp.flawed_rows(unit backfill_unit, is_filled boolean) RETURNS TABLE (list text, total bigint)
LANGUAGE plpgsql AS $$
DECLARE
    old_value CONSTANT text := format('child.%I', unit.name);
    -- A text column may hold other keys too, but they are alike in this.
    key CONSTANT job_key :=
        (SELECT h.key FROM held_key AS h WHERE h.column_number = unit.column_number ORDER BY h.place LIMIT 1);
    conditions text[] := ARRAY[old_value || ' IS NOT NULL'];
    flaw text;
BEGIN
    IF is_filled THEN
        conditions := conditions || pg_temp.is_pending(unit.changed);
    END IF;

    -- A parent that has a flaw is listed itself, and not its children.
    IF NOT unit.is_key AND NOT pg_temp.converts_links(key) THEN
        conditions := conditions || pg_temp.has_orphan(unit.changed, old_value, 'exists', true);
        flaw := pg_temp.describe_orphan(unit.changed, old_value);
    ELSE
        flaw := format('(%s).flaw', pg_temp.converted(key, old_value));
        conditions := conditions || (flaw || ' IS NOT NULL');
        IF NOT unit.is_key THEN
            conditions := conditions || format('NOT EXISTS (SELECT FROM %s AS parent WHERE %s)', key.root,
                pg_temp.is_parent_of(key, old_value));
        END IF;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.list_rows(unit.relation, array_to_string(conditions, ' AND '), flaw);
END;
$$;

CREATE FUNCTION pg_temp.describe_orphan(changed changed_column, old_value text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('%L || left(%s::text, 200) || %L', format('%I is ', changed.name), old_value,
                  format(CASE
                             WHEN changed.form = 'array' THEN ', which is not a plain list of keys of %s'
                             ELSE ', which is not a key of %s'
                         END,
                         string_agg(DISTINCT (h.key).root::text, ' or ')))
    FROM held_key AS h
    WHERE h.column_number = changed.column_number;
$$;

-- Rows of the root that get the same id.  Once its new index is built, there can be none.
CREATE FUNCTION pg_temp.colliding_rows(unit backfill_unit, is_filled boolean)
RETURNS TABLE (list text, total bigint)
LANGUAGE plpgsql AS $$
DECLARE
    key CONSTANT job_key := (SELECT k FROM job_key AS k WHERE k.root = unit.relation);
    new_id text := format('%I::text', unit.follower);
    explanation text := quote_literal('collides with another row');
BEGIN
    IF NOT EXISTS (SELECT
                   FROM missing_index AS m
                   JOIN dependent_index AS i ON i.follower = m.name
                   WHERE i.indrelid = unit.relation AND i.indisprimary)
    THEN
        RETURN;
    END IF;
    IF NOT is_filled THEN
        IF key.slot_source = 'counter' THEN
            RETURN;
        END IF;
        new_id := format('(%s).id::text', pg_temp.converted(key, quote_ident(unit.name)));
    END IF;
    IF is_filled OR key.options ? 'from' THEN
        explanation := format('%s || '' in the id '' || %s', explanation, new_id);
    END IF;
    RETURN QUERY
        SELECT *
        FROM pg_temp.list_rows(unit.relation,
            format('%s IN (SELECT %1$s FROM ONLY %s GROUP BY 1 HAVING count(*) > 1)', new_id, unit.relation),
            explanation, new_id);
END;
$$;

-- After the backfill of a unit, only its pending rows need a look.  A plan must convert them all.
CREATE FUNCTION pg_temp.rows_without_id(unit backfill_unit, is_filled boolean) RETURNS SETOF pg_temp.bad_rows
LANGUAGE plpgsql AS $$
DECLARE
    hint text := 'Correct them, and run this command again.';
    list text;
    total bigint;
BEGIN
    -- While both keys are in use, each value has a partner, whether it has a parent or not.
    IF pg_temp.has_both_keys() THEN
        RETURN;
    END IF;
    SELECT f.list, f.total INTO list, total FROM pg_temp.flawed_rows(unit, is_filled) AS f;
    IF list IS NULL AND unit.is_key THEN
        SELECT c.list, c.total INTO list, total FROM pg_temp.colliding_rows(unit, is_filled) AS c;
    END IF;
    IF (unit.changed).form = 'text' THEN
        hint := concat(hint, ' Check the link''s --where. If it is right, --orphans null leaves these as they are.');
    ELSEIF (unit.changed).is_declared THEN
        hint := concat(hint, ' If the column also holds the keys of other tables, give "prepare" a --where after the ',
            '--link that picks this table''s rows. If it does not, --orphans null makes these values null',
            CASE WHEN unit.is_required THEN ', once you have dropped the column''s NOT NULL' END,
            '. To keep them, --where true --orphans null makes the column text, which your queries must then join ',
            'through muid_or_null().');
    END IF;
    IF list ~ ': the time is null(\n|$)' THEN
        hint := hint || CASE
            WHEN (SELECT job.stage FROM job) = 'new' THEN ' For null times, you can give --fallback-time.'
            ELSE ' For null times, you can run "abort" and begin again with --fallback-time.'
        END;
    END IF;
    RETURN QUERY
        SELECT list, format('%s.%I has %s row(s) that can have no new id', unit.relation, unit.name, total), hint
        WHERE list IS NOT NULL;
END;
$$;

-- An update must satisfy even a check that is NOT VALID, or from 18 on such a
-- NOT NULL.  Older servers have no conenforced, hence the JSON.
CREATE FUNCTION pg_temp.rows_breaking_checks() RETURNS SETOF pg_temp.bad_rows
LANGUAGE sql AS $$
    SELECT bad.list,
           format('%s has %s row(s) that break the NOT VALID constraint %I, so the backfill cannot update them',
                  t.relation, bad.total, k.conname),
           'Correct them, or drop the constraint until after the switch.'
    FROM (SELECT u.relation, string_agg(format('%I IS NOT NULL', u.name), ' OR ') AS is_updated
          FROM backfill_unit AS u
          GROUP BY u.relation) AS t
    JOIN LATERAL (SELECT c.conname,
                         CASE
                             WHEN c.contype = 'c' THEN pg_get_expr(c.conbin, c.conrelid)
                             ELSE pg_temp.name_list(pg_temp.column_names(c.conrelid, c.conkey)) || ' IS NOT NULL'
                         END AS expression
                  FROM pg_constraint AS c
                  WHERE c.conrelid = t.relation
                    AND c.contype IN ('c', 'n')
                    AND NOT c.convalidated
                    AND NOT pg_temp.is_ours(c.conname)
                    AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'
                  -- This keeps the planner from listing rows for any other constraint.
                  OFFSET 0) AS k ON true
    CROSS JOIN LATERAL pg_temp.list_rows(t.relation, format('(%s) AND NOT (%s)', t.is_updated, k.expression),
        quote_literal(format('breaks %I', k.conname))) AS bad
    ORDER BY 2;
$$;

CREATE FUNCTION pg_temp.all_bad_rows() RETURNS SETOF pg_temp.bad_rows
LANGUAGE sql AS $$
    SELECT bad.*
    FROM backfill_unit AS u
    CROSS JOIN LATERAL pg_temp.rows_without_id(u, false) AS bad
    UNION ALL
    SELECT *
    FROM pg_temp.rows_breaking_checks();
$$;
