-- link_rows.sql: checks each --link against its rows, since a wrong one would destroy its column.

-- Whether any row of a link's table, called "child", meets a condition.
CREATE FUNCTION pg_temp.has_row(changed changed_column, condition text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_temp.any_row(format('%s AS child', changed.relation), condition);
$$;

CREATE FUNCTION pg_temp.review_rows_of_link(changed changed_column, held held_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    full_name CONSTANT text := format('%s.%I', changed.relation, changed.name);
    option CONSTANT text := '--link ' || full_name;
    -- Under --where the other rows keep their values, so such a link can be declared before it has rows.
    can_be_accepted CONSTANT boolean := (held.link).condition IS NOT NULL;
    last_hint CONSTANT text :=
        CASE WHEN can_be_accepted THEN format(' If its rows are still to come, add --accept %s.', full_name) END;
    value CONSTANT text := format('child.%I', changed.name);
    item CONSTANT text := pg_temp.item_of(changed, value);
    -- A row takes the first of its column's links whose condition is true.
    is_picked CONSTANT text := (
        SELECT coalesce(string_agg(format('%s%s(child.*)', CASE WHEN h.place < held.place THEN 'NOT ' END,
                   pg_temp.session_condition(h.link)), ' AND '), 'true')
        FROM held_key AS h
        WHERE h.column_number = held.column_number AND h.place <= held.place AND (h.link).condition IS NOT NULL);
    is_given text := item || ' IS NOT NULL';
    is_key text :=
        pg_temp.id_of_key(held.key, 'exists', pg_temp.as_key(held.key, changed.family, item)) || ' IS NOT NULL';
BEGIN
    IF can_be_accepted
        AND EXISTS (SELECT FROM acceptance AS a WHERE a.name IN (SELECT pg_temp.spellings(full_name)))
    THEN
        RETURN;
    END IF;
    IF changed.form = 'array' THEN
        is_given := format('EXISTS (SELECT FROM generate_subscripts(%s, 1) AS item (place) WHERE %s)', value, is_given);
        is_key := format('EXISTS (SELECT FROM generate_subscripts(%s, 1) AS item (place) WHERE %s)', value, is_key);
    END IF;

    IF pg_temp.has_row(changed, is_picked || ' AND ' || is_key) THEN
        RETURN;
    END IF;
    IF pg_temp.has_row(changed, is_picked || ' AND ' || is_given) THEN
        PERFORM pg_temp.fail(format('%s has no value that is a key of %s', option, (held.key).root),
            concat('It is probably no link to this key. Leave the option out, or correct its --where.', last_hint));
    END IF;
    IF pg_temp.has_row(changed, 'true') AND NOT pg_temp.has_row(changed, is_picked) THEN
        PERFORM pg_temp.fail(format('no row is left for %s --where "%s"', option, (held.link).condition),
            concat('Without the option, "plan" shows the types that the table has. ',
                'If no condition can tell the keys of two tables apart, migrate one after the other.', last_hint));
    END IF;
END;
$$;

-- It reads the rows, so the tables must not be locked.
CREATE FUNCTION pg_temp.review_rows_of_links() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.review_rows_of_link(c, h)
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    WHERE (h.link).is_given
    ORDER BY c.column_number, h.place;
$$;

CREATE FUNCTION pg_temp.ask_of_nulled_values(changed changed_column) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    most_shown CONSTANT int := 5;
    name CONSTANT text := format('%s.%I', changed.relation, changed.name);
    value CONSTANT text := format('child.%I', changed.old_column);
    orphans record;
BEGIN
    IF pg_temp.is_answered('nulls', name) THEN
        RETURN;
    END IF;
    SELECT * INTO orphans
    FROM pg_temp.list_rows(changed.relation, pg_temp.has_orphan(changed, value, 'exists', false),
        format('left(%s::text, 200)', value), with_partitions => true);

    PERFORM pg_temp.ask_together('nulls', name,
        format('%s has %s row(s) with a value that is no key. Those values become null, and are lost.', name,
            orphans.total),
        name, shown.line)
    FROM unnest((string_to_array(orphans.list, E'\n'))[:most_shown]) AS shown (line);
END;
$$;

CREATE FUNCTION pg_temp.ask_of_orphans() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_of_nulled_values(c) FROM changed_column AS c WHERE c.nulls_orphans AND c.form <> 'text';
$$;
