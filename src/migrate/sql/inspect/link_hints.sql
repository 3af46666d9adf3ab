-- link_hints.sql: guesses which columns hold a key without a foreign key, for "plan" to list.

-- What a row of a table may be called: for "auth_categories", also "auth_category" and "category".
CREATE FUNCTION pg_temp.row_nouns(table_id regclass) RETURNS SETOF text
STABLE LANGUAGE sql AS $$
    SELECT DISTINCT regexp_replace(noun.plural, ending.plural, ending.singular)
    FROM pg_class AS t
    CROSS JOIN LATERAL unnest(ARRAY[lower(t.relname), regexp_replace(lower(t.relname), '^.*_(?=.)', '')])
        AS noun (plural)
    CROSS JOIN (VALUES ('$', ''), ('(?<=.)s$', ''), ('(?<=[sxzh])es$', ''), ('ies$', 'y'))
        AS ending (plural, singular)
    WHERE t.oid = table_id;
$$;

-- The columns of the user's tables that have no foreign key, and a type that could hold a key.
CREATE TEMP VIEW unlinked_column AS
    SELECT k AS key, t.oid::regclass AS relation, a.attname AS name, lower(a.attname) AS folded_name
    FROM pg_class AS t
    JOIN pg_attribute AS a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
    CROSS JOIN job_key AS k
    WHERE t.relkind IN ('r', 'p')
      AND NOT t.relispartition
      AND t.relpersistence <> 't'
      AND t.relnamespace <> ALL ('{pg_catalog,information_schema}'::regnamespace[])
      AND NOT pg_temp.is_ours(t.relname)
      AND (a.attname ~* '(ids?|pk)$' OR a.attname IN (SELECT c.name FROM changed_column AS c))
      AND NOT pg_temp.is_ours(a.attname)
      AND (t.oid, a.attname) NOT IN (SELECT l.child, l.child_column FROM link AS l)
      AND (t.oid, a.attname) NOT IN (
          SELECT c.relation, c.name
          FROM changed_column AS c
          JOIN holding AS h ON h.ordinal = c.ordinal
          WHERE c.form <> 'text' OR h.key_number = k.number)
      AND pg_temp.type_family(coalesce(pg_temp.element_type(a.atttypid), a.atttypid)) IN (k.family, 'text');

-- The tables whose primary key is this key, or refers to it.
CREATE FUNCTION pg_temp.tables_keyed_by(key job_key) RETURNS SETOF pg_class
STABLE LANGUAGE sql AS $$
    SELECT t.*
    FROM holding AS h
    JOIN changed_column AS c ON c.ordinal = h.ordinal
    JOIN pg_constraint AS p ON p.conrelid = c.relation AND p.contype = 'p' AND p.conkey = ARRAY[c.attnum::smallint]
    JOIN pg_class AS t ON t.oid = c.relation
    WHERE h.key_number = key.number;
$$;

-- For object_id beside Django's content_type_id, or for owner_id beside owner_type.  Null for any other column.
CREATE FUNCTION pg_temp.likely_condition(unlinked unlinked_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN sibling.attname <> 'content_type_id' THEN format('lower(%I::text) IN (%s)', sibling.attname,
                   (SELECT string_agg(DISTINCT quote_literal(replace(noun.text, '_', '')), ', ')
                    FROM pg_temp.row_nouns((unlinked.key).root) AS noun (text)))
               ELSE format('content_type_id IN (SELECT id FROM %s WHERE app_label || ''_'' || model IN (%s))',
                           coalesce((SELECT min(l.parent::regclass::text)
                                     FROM link AS l
                                     WHERE l.child = unlinked.relation AND l.child_column = sibling.attname),
                                    'django_content_type'),
                           (SELECT string_agg(quote_literal(t.relname), ', ' ORDER BY t.relname)
                            FROM pg_temp.tables_keyed_by(unlinked.key) AS t))
           END
    FROM pg_attribute AS sibling
    WHERE sibling.attrelid = unlinked.relation
      AND unlinked.folded_name ~ '.(id|pk)$'
      AND (lower(sibling.attname) = regexp_replace(unlinked.folded_name, '(id|pk)$', 'type')
           OR (sibling.attname = 'content_type_id' AND unlinked.folded_name IN ('object_id', 'object_pk')))
    ORDER BY sibling.attnum
    LIMIT 1;
$$;

-- It has the name of a column that holds the key, or for "users" one such as user_id,
-- user_ids or last_user_id.  Most tables have an "id" of their own.
CREATE FUNCTION pg_temp.is_named_like_link(unlinked unlinked_column) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT unlinked.folded_name IN (
            SELECT lower(c.name)
            FROM changed_column AS c
            JOIN holding AS h ON h.ordinal = c.ordinal
            WHERE h.key_number = (unlinked.key).number AND lower(c.name) <> 'id' AND c.form <> 'text')
        OR EXISTS (SELECT
                   FROM pg_temp.row_nouns((unlinked.key).root) AS noun (text)
                   WHERE unlinked.folded_name ~ format('(^|_)%s_?ids?$', pg_temp.regex_quoted(noun.text)));
$$;

CREATE FUNCTION pg_temp.warn_of_links() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.warn('links',
        concat(
            format(
                '%s.%I has no foreign key, so it keeps its values. If they are keys of %s, add after its --table: ',
                u.relation, u.name, (u.key).root),
            '--link ' || pg_temp.shell_quoted(format('%s.%I', u.relation, u.name)),
            ' --where ' || pg_temp.shell_quoted(guess.condition)))
    FROM unlinked_column AS u
    CROSS JOIN LATERAL pg_temp.likely_condition(u) AS guess (condition)
    WHERE guess.condition IS NOT NULL OR pg_temp.is_named_like_link(u);
$$;
