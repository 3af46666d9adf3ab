-- values.sql: expressions that turn a link's old value into its new one, and back.
--
-- A changed column has one of three forms:
--   id     it holds one key, and becomes a muid;
--   array  it holds a list of them, and becomes muid[];
--   text   it holds a key in the rows that --where picks, and becomes or stays text.
--
-- A "lookup" says how the id of an old key is found:
--   find, hold  by our functions of those names, in a trigger;
--   join        by a subquery, in our session; a placeholder counts as no id;
--   exists      by a subquery that gives any id at all, since "plan" has no followers.
--
-- An "orphan" is an old key for which the lookup finds nothing.  The functions here
-- return SQL text.

-- An old value as its key's type.  Text that is no such key gives null, and never an error.
CREATE FUNCTION pg_temp.as_key(key job_key, value_family text, old_value text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT format(
        CASE
            WHEN key.family IN (value_family, 'text') THEN '%s::%s'
            WHEN key.family = 'bigint' THEN concat('CASE WHEN %s::text COLLATE "C" ~ ''^-?[0-9]{1,19}$'' THEN ',
                'CASE WHEN abs(%1$s::text::numeric) <= 9223372036854775807 THEN %1$s::text::bigint END END')
            WHEN key.family = 'uuid'
                THEN concat('CASE WHEN %s::text COLLATE "C" ~* ''^[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}$'' ',
                            'THEN %1$s::text::uuid END')
            ELSE concat('CASE WHEN %s::text COLLATE "C" ~ ''^-?[0-9]{1,255}([.][0-9]{1,255})?$'' ',
                        'THEN %1$s::text::numeric END')
        END,
        old_value, key.family);
$$;

CREATE FUNCTION pg_temp.id_of_key(key job_key, lookup text, old_key text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    new_column CONSTANT text := format('parent.%I', key.new_column);
BEGIN
    IF pg_temp.converts_links(key) THEN
        RETURN CASE
                   WHEN lookup IN ('find', 'hold')
                       THEN format('(%s_convert(%s, 0)).id', key.qualified_prefix, old_key)
                   ELSE format('(SELECT converted.id FROM %s AS converted WHERE converted.flaw IS NULL)',
                               pg_temp.converted(key, old_key))
               END;
    END IF;
    CASE lookup
        WHEN 'join' THEN
            RETURN format('(SELECT %s FROM %s AS parent WHERE %s AND NOT %s)', new_column,
                key.root, pg_temp.is_parent_of(key, old_key), pg_temp.is_placeholder(new_column));
        WHEN 'exists' THEN
            RETURN format('(SELECT %s.muid_min(%L) FROM %s AS parent WHERE %s)',
                (SELECT job.muid_schema FROM job), 'epoch', key.root, pg_temp.is_parent_of(key, old_key));
        ELSE
            -- This gives null, and so leaves the row pending, where the call would be refused.
            RETURN format('CASE WHEN %1$s_may_look() THEN %1$s_%2$s(%3$s) END',
                key.qualified_prefix, lookup, old_key);
    END CASE;
END;
$$;

-- What an expression for one key reads: the value itself, or an element of it.
CREATE FUNCTION pg_temp.item_of(changed changed_column, whole_value text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE WHEN changed.form = 'array' THEN format('(%s)[item.place]', whole_value) ELSE whole_value END;
$$;

-- We convert only plain lists, which have one dimension and begin at 1.
CREATE FUNCTION pg_temp.is_odd_array(whole_value text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT format('(array_ndims(%s) > 1 OR array_lower(%1$s, 1) <> 1)', whole_value);
$$;

-- The conditions of a text column's links, for a row.  The first that is true counts.
CREATE FUNCTION pg_temp.conditions_of(changed changed_column, row_value text, in_trigger boolean) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT array_agg(
        format('%s(%s)',
            CASE WHEN in_trigger THEN pg_temp.stored_condition(h.link) ELSE pg_temp.session_condition(h.link) END,
            row_value)
        ORDER BY h.place)
    FROM held_key AS h
    WHERE h.column_number = changed.column_number AND changed.form = 'text';
$$;

-- Converts a whole value, given an expression for each key that its column holds.
-- A null stays null, and a row that meets no condition keeps its value, as text.
CREATE FUNCTION pg_temp.for_each_key(changed changed_column, whole_value text, conditions text[],
    conversions text[])
RETURNS text
IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    CASE changed.form
        WHEN 'id' THEN
            RETURN format('CASE WHEN %s IS NOT NULL THEN %s END', whole_value, conversions[1]);
        WHEN 'array' THEN
            RETURN pg_temp.render($template$CASE WHEN {value} IS NOT NULL AND {is_odd} IS NOT true THEN ARRAY(
            SELECT CASE WHEN {item} IS NOT NULL THEN {conversion} END
            FROM generate_subscripts({value}, 1) AS item (place) ORDER BY item.place) END$template$, ARRAY[
                ARRAY['value', whole_value],
                ARRAY['is_odd', pg_temp.is_odd_array(whole_value)],
                ARRAY['item', pg_temp.item_of(changed, whole_value)],
                ARRAY['conversion', conversions[1]]]);
        WHEN 'text' THEN
            RETURN format('CASE WHEN %s IS NULL THEN NULL %s ELSE %1$s::text COLLATE "C" END', whole_value,
                          (SELECT string_agg(format('WHEN %s THEN %s', branch.condition, branch.conversion), ' ')
                           FROM unnest(conditions, conversions) AS branch (condition, conversion)));
    END CASE;
END;
$$;

CREATE FUNCTION pg_temp.as_item(changed changed_column, id text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE WHEN changed.form = 'text' THEN format('(%s)::text COLLATE "C"', id) ELSE id END;
$$;

-- A value that holds just this id.
CREATE FUNCTION pg_temp.as_value(changed changed_column, id text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE WHEN changed.form = 'array' THEN format('ARRAY[%s]', id) ELSE pg_temp.as_item(changed, id) END;
$$;

-- In a text column, an item that cannot be converted stays as it is.
CREATE FUNCTION pg_temp.or_as_it_is(changed changed_column, converted text, item text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN changed.form = 'text'
                   THEN format('coalesce(%s, %s::text)', pg_temp.as_item(changed, converted), item)
               ELSE converted
           END;
$$;

-- The new value of a column in the row "child", for our session.  An orphan gives
-- null, unless orphans are to be settled and --orphans keeps it as text.
CREATE FUNCTION pg_temp.new_value(changed changed_column, old_value text, lookup text, settles_orphans boolean)
RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    item CONSTANT text := pg_temp.item_of(changed, old_value);
    conversions text[];
    held held_key;
    id text;
BEGIN
    FOR held IN SELECT * FROM held_key AS h WHERE h.column_number = changed.column_number ORDER BY h.place LOOP
        id := pg_temp.id_of_key(held.key, lookup, pg_temp.as_key(held.key, changed.family, item));
        IF settles_orphans AND (held.link).nulls_orphans THEN
            conversions := conversions || pg_temp.or_as_it_is(changed, id, item);
        ELSE
            conversions := conversions || pg_temp.as_item(changed, id);
        END IF;
    END LOOP;
    RETURN pg_temp.for_each_key(changed, old_value, pg_temp.conditions_of(changed, 'child.*', false), conversions);
END;
$$;

-- Whether a row's old value has an orphan that stops the command or, unless they
-- are to be settled, any orphan.
CREATE FUNCTION pg_temp.has_orphan(changed changed_column, old_value text, lookup text, settles_orphans boolean)
RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    allows_orphans CONSTANT boolean := changed.nulls_orphans AND settles_orphans;
    new_value CONSTANT text := pg_temp.new_value(changed, old_value, lookup, settles_orphans);
BEGIN
    IF changed.form = 'id' AND allows_orphans THEN
        RETURN 'false';
    END IF;

    -- An orphan in an array shows as one more null.
    IF changed.form = 'array' AND NOT allows_orphans THEN
        RETURN format(
            '(%s IS NOT NULL AND num_nonnulls(VARIADIC %1$s) IS DISTINCT FROM num_nonnulls(VARIADIC %2$s))',
            old_value, new_value);
    END IF;

    -- Even under --orphans, an odd array has no new value, nor has text that another --link picks.
    RETURN format('(%s IS NOT NULL AND %s IS NULL)', old_value, new_value);
END;
$$;

-- This is part of an index's predicate, so it compares as text, which no change of muid's operators affects.
CREATE FUNCTION pg_temp.has_placeholder(changed changed_column, new_value text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE changed.form
               WHEN 'id' THEN pg_temp.is_placeholder(as_text)
               WHEN 'array' THEN format('%L COLLATE "C" <= ANY (%s::text[])', pg_temp.first_placeholder(), new_value)
               WHEN 'text' THEN format('(%s AND %s.muid_is_valid(%s::text))',
                   pg_temp.is_placeholder(as_text), job.muid_schema, new_value)
           END
    FROM job
    CROSS JOIN format('%s::text COLLATE "C"', new_value) AS as_text;
$$;

-- Whether a row may yet lack its new value.  An orphan that became null stays pending,
-- in case its parent comes before the switch.  As a CASE, this matches no index but ours.
CREATE FUNCTION pg_temp.is_pending(changed changed_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('CASE WHEN %I IS NULL THEN %I IS NOT NULL ELSE %s%s END', changed.follower, changed.name,
                  pg_temp.has_placeholder(changed, quote_ident(changed.follower)),
                  CASE
                      WHEN changed.form = 'array' AND changed.nulls_orphans
                          THEN format(' OR num_nulls(VARIADIC %I) > 0', changed.follower)
                  END);
$$;

-- Converts what for_each_key() has made of old keys, or of their text, to the old column's type.
CREATE FUNCTION pg_temp.as_old_type(changed changed_column, expression text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('(%s)::%s', expression, format_type(pg_temp.base_type(changed.old_type), -1));
$$;

-- The id in a new value.  A text column may hold anything.
CREATE FUNCTION pg_temp.as_id(changed changed_column, new_item text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN changed.form = 'text'
                   THEN format('%s.muid_or_null(%s::text COLLATE "C")', job.muid_schema, new_item)
               ELSE new_item
           END
    FROM job;
$$;
