-- link_names.sql: the columns that could hold a key without a foreign key, and what their names say.

-- A name in any of its styles: OrderItem, order_item and "order item" are all orderitem.
CREATE FUNCTION pg_temp.folded(name text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT lower(regexp_replace(name, '[^[:alnum:]]', '', 'g'));
$$;

-- The same with its words apart: order_item.
CREATE FUNCTION pg_temp.snake_case(name text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT lower(regexp_replace(name, '(?<=[[:lower:]])(?=[[:upper:]])', '_', 'g'));
$$;

CREATE TEMP VIEW user_table AS
    SELECT t.*
    FROM pg_class AS t
    WHERE t.oid >= pg_temp.first_user_oid()
      AND t.relkind IN ('r', 'p')
      AND NOT t.relispartition
      AND t.relpersistence <> 't'
      AND NOT pg_temp.is_ours(t.relname);

-- What a row of each table may be called, folded.  For "auth_categories" that is its full name,
-- "authcategory", and also "category".
CREATE TEMP TABLE table_noun (noun text, relation regclass, is_full_name boolean, PRIMARY KEY (noun, relation));

-- The tables whose primary key is a key of the job, or refers to it.
CREATE TEMP VIEW keyed_table AS
    SELECT h.key_number, c.relation
    FROM holding AS h
    JOIN changed_column AS c ON c.ordinal = h.ordinal
    JOIN pg_constraint AS p ON p.conrelid = c.relation AND p.contype = 'p' AND p.conkey = ARRAY[c.attnum::smallint];

CREATE TEMP TABLE key_noun (key_number int, noun text, is_full_name boolean);

CREATE FUNCTION pg_temp.find_nouns() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM table_noun;
    DELETE FROM key_noun;

    INSERT INTO table_noun
    SELECT pg_temp.folded(regexp_replace(spelling.plural, ending.plural, ending.singular)), t.oid,
           bool_or(spelling.plural = words.name)
    FROM user_table AS t
    CROSS JOIN LATERAL pg_temp.snake_case(t.relname) AS words (name)
    CROSS JOIN LATERAL unnest(ARRAY[words.name, regexp_replace(words.name, '^[^_]*_(?=.)', ''),
                                    regexp_replace(words.name, '^.*_(?=.)', '')]) AS spelling (plural)
    CROSS JOIN (VALUES ('$', ''), ('(?<=.)s$', ''), ('(?<=[sxzh])es$', ''), ('ies$', 'y'), ('people$', 'person'))
        AS ending (plural, singular)
    GROUP BY 1, 2;

    INSERT INTO key_noun
    SELECT k.key_number, n.noun, bool_or(n.is_full_name)
    FROM keyed_table AS k
    JOIN table_noun AS n ON n.relation = k.relation
    GROUP BY k.key_number, n.noun;
$$;

-- Whether a name means the rows of a key: true if it does, false if it means those of another
-- table, and null if it means none.  A table's full name beats the end of another's.
CREATE FUNCTION pg_temp.names_key(wanted_key int, name text) RETURNS boolean
STABLE LANGUAGE plpgsql AS $$
DECLARE
    wanted_noun CONSTANT text := pg_temp.folded(name);
    is_our_full_name CONSTANT boolean :=
        (SELECT n.is_full_name FROM key_noun AS n WHERE n.key_number = wanted_key AND n.noun = wanted_noun);
    is_a_full_name CONSTANT boolean :=
        (SELECT bool_or(n.is_full_name) FROM table_noun AS n WHERE n.noun = wanted_noun);
BEGIN
    IF is_our_full_name IS NOT NULL THEN
        RETURN is_our_full_name OR NOT is_a_full_name;
    END IF;
    RETURN CASE WHEN is_a_full_name IS NOT NULL THEN false END;
END;
$$;

-- The same for a column such as last_user_id or Admin::User, by the most words at its end that mean a table.
CREATE FUNCTION pg_temp.ends_in_key(wanted_key int, name text) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT ending.names_key
    FROM regexp_split_to_array(pg_temp.snake_case(name), '[^[:alnum:]]+') AS split (words)
    CROSS JOIN LATERAL generate_subscripts(split.words, 1) AS first (word)
    CROSS JOIN LATERAL pg_temp.names_key(wanted_key, array_to_string(split.words[first.word:], ''))
        AS ending (names_key)
    WHERE ending.names_key IS NOT NULL
    ORDER BY first.word
    LIMIT 1;
$$;

-- A column under --where may hold further keys.  Any other changed column is settled for all of them.
CREATE TEMP VIEW settled_column AS
    SELECT c.relation, c.name, k.number
    FROM changed_column AS c
    CROSS JOIN job_key AS k
    WHERE c.form <> 'text' OR (c.ordinal, k.number) IN (SELECT h.ordinal, h.key_number FROM holding AS h);

-- The columns of the user's tables that have no foreign key, once for each key that they do not hold yet.
CREATE TEMP VIEW unlinked_column AS
    SELECT k.number AS key_number, t.oid::regclass AS relation, a.attname AS name, words.name AS words,
           pg_temp.type_family(coalesce(pg_temp.element_type(a.atttypid), a.atttypid)) AS family,
           pg_temp.element_type(a.atttypid) IS NOT NULL AS is_array,
           (SELECT y.typname FROM pg_type AS y WHERE y.oid = pg_temp.base_type(a.atttypid)) AS type_name,
           own.is_key AND (a.atthasdef OR a.attidentity <> '' OR words.name = 'id') AS is_own_key,
           CASE WHEN NOT own.is_key THEN pg_temp.type_column_of(t.oid, a.attname) END AS type_column
    FROM user_table AS t
    JOIN pg_attribute AS a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
    CROSS JOIN LATERAL pg_temp.snake_case(a.attname) AS words (name)
    CROSS JOIN LATERAL (
        SELECT EXISTS (SELECT FROM pg_constraint AS p
                       WHERE p.conrelid = t.oid AND p.contype = 'p' AND p.conkey = ARRAY[a.attnum])) AS own (is_key)
    CROSS JOIN job_key AS k
    WHERE NOT pg_temp.is_ours(a.attname)
      AND NOT EXISTS (
          SELECT FROM pg_constraint AS f WHERE f.conrelid = t.oid AND f.contype = 'f' AND a.attnum = ANY (f.conkey))
      AND (t.oid, a.attname, k.number) NOT IN (SELECT s.relation, s.name, s.number FROM settled_column AS s);

-- The parts that a person can play, as in owner_id.
CREATE FUNCTION pg_temp.role_words() RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT 'owner|author|actor|creator|editor|assignee|sender|recipient';
$$;

CREATE FUNCTION pg_temp.is_key_of_people(wanted_key int) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (
        SELECT
        FROM key_noun AS n
        WHERE n.key_number = wanted_key
          AND n.noun IN ('user', 'account', 'member', 'person', 'staff', 'employee', 'admin'));
$$;

-- How much a column's name suggests that it holds a key: 'strongly', 'weakly', or null for not at all.
CREATE FUNCTION pg_temp.suggestion_of_name(unlinked unlinked_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    roles CONSTANT text := format('_by(_id)?$|^whodunnit$|(^|_)(%s)_ids?$', pg_temp.role_words());
    stem CONSTANT text := substring(unlinked.words, '^(.+?)_?(?:ids?|uuids?|pk)$');
    names_key CONSTANT boolean := pg_temp.ends_in_key(unlinked.key_number, stem);
BEGIN
    IF unlinked.is_own_key THEN
        RETURN NULL;
    END IF;
    IF names_key IS NOT NULL THEN
        RETURN CASE WHEN names_key THEN 'strongly' END;
    END IF;

    -- Most tables have an "id" of their own, and many a parent_id.
    IF unlinked.words ~ '(^|_)(parent|root|ancestor|next|previous)_ids?$' THEN
        RETURN (SELECT 'strongly'
                FROM keyed_table AS t
                WHERE t.key_number = unlinked.key_number AND t.relation = unlinked.relation);
    END IF;

    -- Another table has a foreign key of this name.
    IF unlinked.words <> 'id' AND EXISTS (
        SELECT
        FROM changed_column AS c
        JOIN holding AS h ON h.ordinal = c.ordinal
        WHERE c.name = unlinked.name AND NOT c.is_declared AND h.key_number = unlinked.key_number)
    THEN
        RETURN 'strongly';
    END IF;
    IF unlinked.words ~ roles AND pg_temp.is_key_of_people(unlinked.key_number) THEN
        RETURN 'strongly';
    END IF;
    RETURN CASE WHEN unlinked.words ~ '_(ids?|pk)$' OR unlinked.words ~ roles THEN 'weakly' END;
END;
$$;
