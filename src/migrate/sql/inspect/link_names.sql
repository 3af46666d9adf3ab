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
CREATE INDEX ON table_noun (relation);

CREATE TEMP TABLE foreign_key_column (name name, relation regclass, PRIMARY KEY (name, relation));

-- The tables whose primary key is a key of the job, or refers to it.
CREATE TEMP VIEW keyed_table AS
    SELECT h.key_number, c.relation
    FROM holding AS h
    JOIN changed_column AS c ON c.column_number = h.column_number
    JOIN pg_constraint AS p ON p.conrelid = c.relation AND p.contype = 'p' AND p.conkey = ARRAY[c.attnum::smallint];

-- The nouns of those.  One is "shared" if another table has it too.
CREATE TEMP TABLE key_noun (key_number int, noun text, is_full_name boolean, is_shared boolean);

CREATE FUNCTION pg_temp.find_nouns() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM table_noun;
    DELETE FROM key_noun;
    DELETE FROM foreign_key_column;

    INSERT INTO foreign_key_column
    SELECT DISTINCT a.attname, a.attrelid
    FROM pg_constraint AS f
    JOIN pg_attribute AS a ON a.attrelid = f.conrelid AND a.attnum = ANY (f.conkey)
    WHERE f.contype = 'f';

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
    SELECT k.key_number, n.noun, bool_or(n.is_full_name),
           count(DISTINCT n.relation) < (SELECT count(*) FROM table_noun AS anyone WHERE anyone.noun = n.noun)
    FROM keyed_table AS k
    JOIN table_noun AS n ON n.relation = k.relation
    GROUP BY k.key_number, n.noun;
$$;

-- Whose rows a name means: those of the key's table, of another, or it could be either.
CREATE TYPE pg_temp.meaning AS ENUM ('ours', 'theirs', 'either');

-- Null if the name is no table's.  A table's full name beats the end of another's.
CREATE FUNCTION pg_temp.meaning_of_noun(wanted_key int, name text) RETURNS pg_temp.meaning
STABLE LANGUAGE plpgsql AS $$
DECLARE
    wanted_noun CONSTANT text := pg_temp.folded(name);
    ours key_noun;
BEGIN
    IF NOT EXISTS (SELECT FROM table_noun AS n WHERE n.noun = wanted_noun) THEN
        RETURN NULL;
    END IF;
    SELECT * INTO ours FROM key_noun AS n WHERE n.key_number = wanted_key AND n.noun = wanted_noun;
    IF NOT FOUND THEN
        RETURN 'theirs';
    ELSEIF ours.is_full_name THEN
        RETURN 'ours';
    ELSEIF EXISTS (SELECT FROM table_noun AS n WHERE n.noun = wanted_noun AND n.is_full_name) THEN
        RETURN 'theirs';
    ELSEIF ours.is_shared THEN
        RETURN 'either';
    END IF;
    RETURN 'ours';
END;
$$;

-- The same for a name such as last_user or Admin::User, by the most words at its end that mean a table.
CREATE FUNCTION pg_temp.meaning_of(wanted_key int, name text) RETURNS pg_temp.meaning
STABLE LANGUAGE sql AS $$
    SELECT ending.meaning
    FROM regexp_split_to_array(pg_temp.snake_case(name), '[^[:alnum:]]+') AS split (words)
    CROSS JOIN LATERAL generate_subscripts(split.words, 1) AS first (word)
    CROSS JOIN LATERAL pg_temp.meaning_of_noun(wanted_key, array_to_string(split.words[first.word:], ''))
        AS ending (meaning)
    WHERE ending.meaning IS NOT NULL
    ORDER BY first.word
    LIMIT 1;
$$;

-- A column under --where may hold further keys.  Any other changed column is settled for all of them.
CREATE TEMP VIEW settled_column AS
    SELECT c.relation, c.name, k.number
    FROM changed_column AS c
    CROSS JOIN job_key AS k
    WHERE c.form <> 'text' OR (c.column_number, k.number) IN (SELECT h.column_number, h.key_number FROM holding AS h);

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

-- Whether a table is named after another, as a history of its rows would be.
CREATE FUNCTION pg_temp.is_named_after(table_id regclass, original regclass) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT table_id <> original AND EXISTS (
        SELECT
        FROM pg_class AS t
        JOIN table_noun AS n ON n.relation = original AND length(n.noun) > 3
        WHERE t.oid = table_id AND strpos(pg_temp.folded(t.relname), n.noun) > 0);
$$;

-- Such a table copies the original's columns without their foreign keys, so those say what a column holds.
CREATE FUNCTION pg_temp.copies_another_link(unlinked unlinked_column) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (
        SELECT
        FROM foreign_key_column AS f
        WHERE f.name = unlinked.name AND pg_temp.is_named_after(unlinked.relation, f.relation));
$$;

-- How much a column's name suggests that it holds a key: 'strongly', 'weakly', or null for not at all.
CREATE FUNCTION pg_temp.suggestion_of_name(unlinked unlinked_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    roles CONSTANT text := format('_by(_id)?$|^whodunnit$|(^|_)(%s)_ids?$', pg_temp.role_words());
    stem CONSTANT text := substring(unlinked.words, '^(.+?)_?(?:ids?|uuids?|pk)$');
    meaning CONSTANT pg_temp.meaning := pg_temp.meaning_of(unlinked.key_number, stem);
    key CONSTANT job_key := (SELECT k FROM job_key AS k WHERE k.number = unlinked.key_number);
BEGIN
    IF unlinked.is_own_key OR meaning = 'theirs' THEN
        RETURN NULL;
    END IF;
    IF meaning IS NOT NULL THEN
        RETURN 'strongly';
    END IF;
    IF unlinked.name = key.name AND pg_temp.is_named_after(unlinked.relation, key.root) THEN
        RETURN 'strongly';
    END IF;

    -- Most tables have an "id" of their own, and many a parent_id.
    IF unlinked.words ~ '(^|_)(parent|root|ancestor|next|previous)_ids?$' THEN
        IF (key.number, unlinked.relation) IN (SELECT t.key_number, t.relation FROM keyed_table AS t)
            OR pg_temp.is_named_after(unlinked.relation, key.root)
        THEN
            RETURN 'strongly';
        END IF;
        RETURN NULL;
    END IF;

    -- Another table has a foreign key of this name.
    IF unlinked.words <> 'id' AND EXISTS (
        SELECT
        FROM changed_column AS c
        JOIN holding AS h ON h.column_number = c.column_number
        WHERE c.name = unlinked.name AND NOT c.is_declared AND h.key_number = unlinked.key_number)
    THEN
        RETURN 'strongly';
    END IF;
    IF unlinked.words ~ roles AND pg_temp.is_key_of_people(unlinked.key_number) THEN
        RETURN 'strongly';
    END IF;
    IF unlinked.words !~ '_(ids?|pk)$' AND unlinked.words !~ roles THEN
        RETURN NULL;
    END IF;
    RETURN CASE WHEN NOT pg_temp.copies_another_link(unlinked) THEN 'weakly' END;
END;
$$;
