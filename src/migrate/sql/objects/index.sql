-- index.sql: indexes, and the primary keys and unique constraints that have one.
--
-- "prepare" builds a follower of each index of a leaf table, which the switch only
-- renames.  A partitioned index is created anew, and gathers those.  A materialized
-- view is empty in the switch, so its indexes are simply created again.

-- A follower is named after its original's definition, so it is rebuilt if that changes.
CREATE TEMP VIEW dependent_index AS
    SELECT i.*, c.relname, c.relkind, c.relnamespace, c.reloptions, c.relam, c.relispartition, s.spcname,
           k.oid AS constraint_id, k.contype, t.relkind = 'm' AS is_on_view,
           '_muid_' || pg_temp.digest(pg_get_indexdef(i.indexrelid)) AS follower
    FROM pg_index AS i
    JOIN pg_class AS c ON c.oid = i.indexrelid
    JOIN pg_class AS t ON t.oid = i.indrelid
    LEFT JOIN pg_tablespace AS s ON s.oid = c.reltablespace
    LEFT JOIN pg_constraint AS k
        ON k.conrelid = i.indrelid AND k.conindid = i.indexrelid AND k.contype IN ('p', 'u', 'x')
    WHERE i.indexrelid = ANY ((SELECT pg_temp.dependents_in('pg_class'))::oid[]) AND NOT pg_temp.is_ours(c.relname);

-- The columns of those indexes that become muids, with their operator classes.
CREATE TEMP VIEW retyped_index_column AS
    SELECT i.indexrelid, i.relam, i.relispartition, a.attcollation, k.collation_id, r.form, o.opcname, o.opcdefault,
           o.opcnamespace = 'pg_catalog'::regnamespace
           AND o.opcname ~ '^(text|varchar|bpchar)_pattern_ops$' AS is_for_like
    FROM dependent_index AS i
    CROSS JOIN LATERAL unnest(i.indkey::smallint[], i.indclass::oid[], i.indcollation::oid[])
        AS k (attnum, class_id, collation_id)
    JOIN retyped_column AS r ON r.relation = i.indrelid AND r.attnum = k.attnum
    JOIN pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
    JOIN pg_opclass AS o ON o.oid = k.class_id;

-- What pg_get_indexdef() prints after the access method, in the two parts between which a tablespace goes.
CREATE FUNCTION pg_temp.index_parts(source dependent_index, OUT column_list text, OUT predicate text)
STABLE LANGUAGE plpgsql AS $$
DECLARE
    whole CONSTANT text := pg_get_indexdef(source.indexrelid);
    head CONSTANT text := format('CREATE %sINDEX %I ON %s%s USING %I ',
        CASE WHEN source.indisunique THEN 'UNIQUE ' END,
        source.relname,
        CASE WHEN source.relkind = 'I' THEN 'ONLY ' END,
        source.indrelid::regclass,
        (SELECT a.amname FROM pg_am AS a WHERE a.oid = source.relam));
BEGIN
    predicate := concat(' WHERE ' || pg_get_expr(source.indpred, source.indrelid));
    column_list := substr(whole, length(head) + 1, length(whole) - length(head) - length(predicate));
END;
$$;

CREATE FUNCTION pg_temp.define_indexes() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_definition('pg_class', i.indexrelid, p.column_list, i.indrelid::regclass::text,
               pg_get_expr(i.indexprs, i.indrelid), i.relispartition),
           pg_temp.add_definition('pg_class', i.indexrelid, p.predicate, i.indrelid::regclass::text,
               pg_get_expr(i.indpred, i.indrelid), i.relispartition)
    FROM dependent_index AS i
    CROSS JOIN LATERAL pg_temp.index_parts(i) AS p
    WHERE i.indexprs IS NOT NULL OR i.indpred IS NOT NULL;
$$;

-- The tokens of a part of an index's definition, with the follower of each that names a changed column.
CREATE FUNCTION pg_temp.index_tokens(part text, table_id regclass)
RETURNS TABLE (place bigint, token text, follower name)
STABLE LANGUAGE sql AS $$
    SELECT t.place, t.token, i.follower
    FROM pg_temp.tokens(part) AS t
    LEFT JOIN column_instance AS i
        ON i.relation = table_id
        AND t.token = quote_ident(i.name)
        AND t.previous <> '::'
        AND t.following NOT IN ('(', '=');
$$;

CREATE FUNCTION pg_temp.on_followers(part text, table_id regclass) RETURNS text
STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT string_agg(coalesce(quote_ident(t.follower), t.token), '' ORDER BY t.place)
            FROM pg_temp.index_tokens(part, table_id) AS t);
END;
$$;

-- A word of a type's name, say, can be the name of a column too.  on_followers() is
-- right if it finds just as many names as the catalog has uses of the columns.
CREATE FUNCTION pg_temp.has_clear_names(source dependent_index) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT (SELECT count(t.follower)
            FROM pg_temp.index_parts(source) AS p
            CROSS JOIN LATERAL pg_temp.index_tokens(p.column_list || p.predicate, source.indrelid) AS t) = (
        SELECT sum(cardinality(array_positions(source.indkey::int[], i.attnum))
                       + pg_temp.count_references(source.indexprs, i.attnum)
                       + pg_temp.count_references(source.indpred, i.attnum))
        FROM column_instance AS i
        WHERE i.relation = source.indrelid);
$$;

-- Django gives each text key a second index, whose operator class serves LIKE.
-- muid has no such class, so the index keeps its name and gets the default one.
CREATE FUNCTION pg_temp.without_like_classes(column_list text, table_id regclass) RETURNS text
STABLE LANGUAGE plpgsql AS $$
BEGIN
    IF strpos(column_list, '_pattern_ops') = 0 THEN
        RETURN column_list;
    END IF;
    RETURN (SELECT string_agg(t.token, '' ORDER BY t.place)
            FROM pg_temp.tokens(column_list) AS t
            WHERE t.token !~ '^(text|varchar|bpchar)_pattern_ops$'
               OR t.before_previous NOT IN (
                   SELECT quote_ident(a.attname)
                   FROM retyped_column AS r
                   JOIN pg_attribute AS a ON a.attrelid = r.relation AND a.attnum = r.attnum
                   WHERE r.relation = table_id));
END;
$$;

-- What follows "CREATE INDEX name ON table", for the followers or for the columns' own names.
CREATE FUNCTION pg_temp.index_definition(source dependent_index, for_followers boolean) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    column_list text;
    predicate text;
BEGIN
    SELECT pg_temp.rewritten('pg_class', source.indexrelid, p.column_list),
           pg_temp.rewritten('pg_class', source.indexrelid, p.predicate)
    INTO column_list, predicate
    FROM pg_temp.index_parts(source) AS p;
    column_list := pg_temp.without_like_classes(column_list, source.indrelid);
    IF for_followers THEN
        column_list := pg_temp.on_followers(column_list, source.indrelid);
        predicate := pg_temp.on_followers(predicate, source.indrelid);
    END IF;
    RETURN concat(format('USING %I ', (SELECT a.amname FROM pg_am AS a WHERE a.oid = source.relam)),
                  column_list, ' TABLESPACE ' || quote_ident(source.spcname), predicate);
END;
$$;

CREATE FUNCTION pg_temp.review_indexes() RETURNS void
LANGUAGE sql AS $$
    -- Ours are among them.
    INSERT INTO claimed
    SELECT 'pg_class', i.indexrelid
    FROM pg_index AS i
    WHERE i.indexrelid = ANY ((SELECT pg_temp.dependents_in('pg_class'))::oid[]);

    SELECT pg_temp.refuse('pg_class', i.indexrelid, 0,
        CASE
            WHEN NOT i.indisvalid THEN 'is invalid'
            WHEN i.indisexclusion THEN 'belongs to an exclusion constraint, which cannot be built beside writers'
            WHEN NOT i.indimmediate
                THEN concat('belongs to a deferrable constraint, ', 'which cannot be built beside writers')
            WHEN i.is_on_view OR (i.indexprs IS NULL AND i.indpred IS NULL) THEN NULL
            WHEN NOT pg_temp.has_clear_names(i) THEN 'uses the name of a changed column for something else too'
        END)
    FROM dependent_index AS i;

    SELECT pg_temp.refuse('pg_class', c.indexrelid, 0, 'has an operator class or a collation that is not for muid')
    FROM retyped_index_column AS c
    WHERE NOT (c.opcdefault OR c.is_for_like)
       OR c.collation_id <> c.attcollation
       OR c.relam NOT IN (
           SELECT o.opcmethod
           FROM job
           CROSS JOIN pg_opclass AS o
           WHERE o.opcdefault
             AND o.opcintype = CASE c.form
                 WHEN 'array' THEN 'anyarray'
                 WHEN 'text' THEN 'text'
                 ELSE pg_temp.base_type(job.muid_type)
             END);
$$;

-- ON CONFLICT heeds just one of such an index and its follower, and no lock that a trigger
-- could take for each row would scale to a large insert.
CREATE TEMP VIEW doubled_unique_index AS
    SELECT i.*
    FROM dependent_index AS i
    WHERE i.indisunique
      AND NOT i.relispartition
      AND EXISTS (
          SELECT FROM changed_column AS c WHERE c.relation = i.indrelid AND c.attnum = ANY (i.indkey) AND NOT c.is_key);

CREATE FUNCTION pg_temp.note_indexes() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note('objects',
        format('Index %s keeps its name, but has muid''s own operator class in place of %s.',
               c.indexrelid::regclass, c.opcname))
    FROM retyped_index_column AS c
    WHERE c.is_for_like AND NOT c.relispartition;

    SELECT pg_temp.note('availability', concat('Unique indexes on links exist twice during the migration, so two ',
        'simultaneous INSERT ... ON CONFLICT of one new value can raise a unique violation.'))
    WHERE EXISTS (SELECT FROM doubled_unique_index);
$$;

-- The statements that are known to have ON CONFLICT: those of functions, and of pg_stat_statements if we may read it.
CREATE FUNCTION pg_temp.known_upserts() RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    upsert CONSTANT text := 'INSERT\s+INTO\s[^;]*\mON\s+CONFLICT\M';
    statements CONSTANT text := (
        SELECT pg_temp.qualified(e.extnamespace, e.extname)
        FROM pg_extension AS e
        WHERE e.extname = 'pg_stat_statements');
BEGIN
    RETURN QUERY SELECT (regexp_matches(p.prosrc, upsert, 'gi'))[1] FROM user_function AS p;
    IF statements IS NOT NULL THEN
        RETURN QUERY EXECUTE format('SELECT (regexp_matches(query, $1, ''gi''))[1] FROM %s', statements) USING upsert;
    END IF;
EXCEPTION WHEN object_not_in_prerequisite_state OR insufficient_privilege THEN
    RETURN;
END;
$$;

CREATE FUNCTION pg_temp.ask_of_indexes() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_together('availability', 'upserts',
        concat('These tables take INSERT ... ON CONFLICT, and have a unique index twice during the migration. ',
            'Of two simultaneous inserts of one new value, one can then fail with 23505, and must be tried again.'),
        t.oid::regclass::text, t.oid::regclass::text)
    FROM pg_temp.known_upserts() AS upsert (statement)
    JOIN pg_class AS t
        ON t.oid IN (SELECT i.indrelid FROM doubled_unique_index AS i)
        AND upsert.statement ~* ('^INSERT\s+INTO\s+(\S+[.])?"?' || pg_temp.any_name(ARRAY[t.relname]));
$$;

CREATE FUNCTION pg_temp.create_index_statement(source dependent_index) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('CREATE %sINDEX %I ON ONLY %s %s',
        CASE WHEN source.indisunique THEN 'UNIQUE ' END,
        source.relname, source.indrelid::regclass, pg_temp.index_definition(source, false));
$$;

CREATE FUNCTION pg_temp.switch_indexes() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_indexes', 0, i.relname, format('DROP INDEX %s', i.indexrelid::regclass))
    FROM dependent_index AS i
    WHERE i.contype IS NULL AND NOT i.relispartition AND NOT i.is_on_view AND NOT pg_temp.is_own_spare(i);

    SELECT pg_temp.keep_spare_indexes();

    -- An index has names of its own for its columns, which a table's rename leaves alone.
    SELECT pg_temp.add_steps('place_indexes', 0, i.indexrelid::regclass::text,
        CASE
            WHEN i.contype IS NULL
                THEN format('ALTER INDEX %s RENAME TO %I', pg_temp.qualified(i.relnamespace, i.follower), i.relname)
            ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %I', i.indrelid::regclass, i.relname,
                        CASE WHEN i.contype = 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END,
                        i.follower)
        END || ARRAY(SELECT format('ALTER TABLE %s RENAME %I TO %I', i.indexrelid::regclass, c.follower, c.name)
                     FROM column_instance AS c
                     WHERE c.relation = i.indrelid
                       AND c.attnum = ANY (i.indkey)
                       -- A spare was made under the right names.
                       AND NOT EXISTS (
                           SELECT
                           FROM pg_attribute AS a
                           WHERE a.attrelid = to_regclass(pg_temp.qualified(i.relnamespace, i.follower))
                             AND a.attname = c.name)))
    FROM dependent_index AS i
    WHERE i.relkind = 'i' AND NOT i.is_on_view;

    SELECT pg_temp.add_step('create_partitioned_indexes', 0, i.indexrelid::regclass::text,
        CASE
            WHEN i.contype IS NULL THEN pg_temp.create_index_statement(i)
            ELSE format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s%s%s', i.indrelid::regclass,
                i.relname, pg_get_constraintdef(i.constraint_id), ' WITH ' || pg_temp.option_list(i.reloptions),
                ' USING INDEX TABLESPACE ' || quote_ident(i.spcname))
        END)
    FROM dependent_index AS i
    WHERE i.relkind = 'I';

    SELECT pg_temp.add_step('attach_indexes', 0, i.indexrelid::regclass::text,
        format('ALTER INDEX %s ATTACH PARTITION %s', h.inhparent::regclass, h.inhrelid::regclass))
    FROM dependent_index AS i
    JOIN pg_inherits AS h ON h.inhrelid = i.indexrelid;

    SELECT pg_temp.add_step('index_views', 0, i.indexrelid::regclass::text, pg_temp.create_index_statement(i))
    FROM dependent_index AS i
    WHERE i.is_on_view;

    SELECT pg_temp.add_steps('restore_properties', 0, i.indexrelid::regclass::text,
        ARRAY[
            CASE
                WHEN i.indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', i.indrelid::regclass, i.relname)
            END,
            CASE
                WHEN i.indisreplident THEN format('ALTER TABLE ONLY %s REPLICA IDENTITY USING INDEX %I',
                    i.indrelid::regclass, i.relname)
            END,
            pg_temp.comment_statement('INDEX ' || i.indexrelid::regclass, 'pg_class', i.indexrelid)]
            || ARRAY(SELECT format('ALTER INDEX %s ALTER %s SET STATISTICS %s', i.indexrelid::regclass,
                         a.attnum, a.attstattarget)
                     FROM pg_attribute AS a
                     WHERE a.attrelid = i.indexrelid AND a.attstattarget >= 0))
    FROM dependent_index AS i;
$$;
