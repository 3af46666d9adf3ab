-- survey.sql: finds the columns that hold the key, and all that depends on them.

-- The key, and each column that refers to it, parents first.  "top" is not a partition.
CREATE TEMP TABLE columns (place int, top regclass, name name, shadow name, is_key boolean);

-- Those columns in each table and partition.
CREATE TEMP TABLE members (
    place int, top regclass, name name, shadow name, is_key boolean, rel regclass, level int, leaf boolean, attnum int);

-- The views that must be dropped and created again, lowest first.
CREATE TEMP TABLE views (rel regclass, depth int);

-- Whatever depends on something that the switch replaces.
CREATE TEMP TABLE users (catalog regclass, id oid, part int);

CREATE TEMP VIEW links AS
SELECT c.oid, coalesce(pg_partition_root(conrelid), conrelid) AS child, a.attname AS child_column,
       coalesce(pg_partition_root(confrelid), confrelid) AS parent, b.attname AS parent_column
FROM pg_constraint c, unnest(conkey, confkey) AS pair (referring, referred), pg_attribute a, pg_attribute b
WHERE contype = 'f' AND conparentid = 0
  AND (a.attrelid, a.attnum) = (conrelid, referring) AND (b.attrelid, b.attnum) = (confrelid, referred);

CREATE FUNCTION pg_temp.using(catalog regclass) RETURNS oid[] STABLE LANGUAGE sql AS $$
    SELECT array(SELECT DISTINCT id FROM users WHERE catalog = $1)
$$;

CREATE FUNCTION pg_temp.is_ours(name) RETURNS boolean IMMUTABLE RETURN $1 ^@ '_muid_';

CREATE FUNCTION pg_temp.qualified(schema oid, name text) RETURNS text STABLE
RETURN format('%s.%I', schema::regnamespace, name);

-- A shadow index is named after its original's definition, so it is rebuilt if that changes.
CREATE TEMP VIEW indexes AS
SELECT i.*, relname, relkind, relnamespace, reloptions, relam, relispartition, spcname,
       con.oid AS constraint_id, contype, '_muid_' || md5(pg_get_indexdef(indexrelid)) AS shadow
FROM pg_index i JOIN pg_class c ON c.oid = indexrelid LEFT JOIN pg_tablespace t ON t.oid = reltablespace
LEFT JOIN pg_constraint con ON conindid = indexrelid AND contype IN ('p', 'u', 'x')
WHERE indexrelid = ANY ((SELECT pg_temp.using('pg_class'))::oid[]) AND NOT pg_temp.is_ours(relname);

-- Without the entries that PostgreSQL derives for a foreign key to each partition of its parent.
CREATE TEMP VIEW constraints AS
SELECT c.*, relkind FROM pg_constraint c JOIN pg_class r ON r.oid = conrelid
WHERE c.oid = ANY ((SELECT pg_temp.using('pg_constraint'))::oid[]) AND NOT pg_temp.is_ours(conname)
  AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = c.conparentid AND p.conrelid = c.conrelid);

CREATE TEMP VIEW triggers AS
SELECT * FROM pg_trigger
WHERE oid = ANY ((SELECT pg_temp.using('pg_trigger'))::oid[]) AND NOT tgisinternal AND NOT pg_temp.is_ours(tgname);

CREATE TEMP VIEW policies AS SELECT * FROM pg_policy WHERE oid = ANY ((SELECT pg_temp.using('pg_policy'))::oid[]);

CREATE TEMP VIEW statistics AS
SELECT * FROM pg_statistic_ext WHERE oid = ANY ((SELECT pg_temp.using('pg_statistic_ext'))::oid[]);

CREATE TEMP VIEW published AS
SELECT r.*, pubname, pubowner FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
WHERE r.oid = ANY ((SELECT pg_temp.using('pg_publication_rel'))::oid[]);

CREATE TEMP VIEW defaults AS
SELECT m.*, d.oid, pg_get_expr(adbin, adrelid) AS expression
FROM members m JOIN pg_attrdef d ON (adrelid, adnum) = (rel, attnum);

-- The columns whose grants, comments and settings must be given again.  Some
-- minor releases keep an option of their own, pg_attver, which cannot be set.
CREATE TEMP VIEW attributes AS
SELECT attrelid::regclass AS rel, attname, attnum, attacl, attstattarget,
       array(SELECT o FROM unnest(attoptions) o WHERE o ^@ 'n_distinct') AS attoptions
FROM pg_attribute
WHERE (attrelid, attnum) IN (SELECT rel, attnum FROM members UNION ALL
                             SELECT rel, generate_series(1, relnatts) FROM views JOIN pg_class ON oid = rel);

CREATE TEMP VIEW our_functions AS
SELECT p.oid::regprocedure FROM job, pg_proc p
WHERE proname ^@ (tag || '_') AND pronamespace = (SELECT relnamespace FROM pg_class WHERE oid = root);

CREATE TEMP VIEW our_triggers AS
SELECT tgrelid::regclass AS rel, tgname, tgenabled, tgparentid FROM pg_trigger WHERE tgfoid IN (TABLE our_functions);

-- The name that the old key keeps, and that of its index.
CREATE TEMP VIEW old_key AS
SELECT name, pg_temp.clip(relname, 28) || '_' || pg_temp.clip(name, 28) || '_key' AS index, relnamespace
FROM job JOIN pg_class ON oid = root, concat(pg_temp.clip(key, 59), '_old') AS name;

CREATE FUNCTION pg_temp.add_users(catalog regclass, ids oid[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO users SELECT classid, objid, objsubid FROM pg_depend WHERE refclassid = catalog AND refobjid = ANY (ids)
$$;

CREATE FUNCTION pg_temp.survey() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE columns, members, views, users;
    INSERT INTO columns
    WITH RECURSIVE all_links AS MATERIALIZED (TABLE links), found (top, name) AS (
        SELECT root, key FROM job
        UNION SELECT child, child_column FROM found JOIN all_links ON (parent, parent_column) = (top, name))
    SELECT row_number() OVER (), top, name,
           '_muid_' || CASE WHEN octet_length(name) <= 57 THEN name ELSE md5(name) END, row_number() OVER () = 1
    FROM found;

    INSERT INTO members
    WITH RECURSIVE tree (top, rel, level) AS (
        SELECT DISTINCT top, top::oid, 0 FROM columns
        UNION SELECT top, inhrelid, level + 1 FROM tree JOIN pg_inherits ON inhparent = rel)
    SELECT columns.*, rel, level, relkind <> 'p', (pg_temp.attribute(rel, name)).attnum
    FROM columns JOIN tree USING (top) JOIN pg_class ON oid = rel;
    ANALYZE columns, members;

    INSERT INTO users SELECT classid, objid, objsubid FROM members
    JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, rel, attnum);
    INSERT INTO users SELECT 'pg_class', conindid, 0 FROM constraints WHERE contype IN ('p', 'u', 'x');
    PERFORM pg_temp.add_users('pg_class', array_agg(indexrelid)),
            pg_temp.add_users('pg_constraint', array_agg(constraint_id)) FROM indexes;

    -- Views can be made to refer to each other, hence the limit.
    INSERT INTO views
    WITH RECURSIVE found (rel, depth) AS (
        SELECT ev_class, 0 FROM pg_rewrite WHERE oid = ANY ((SELECT pg_temp.using('pg_rewrite'))::oid[]) AND ev_type = '1'
        UNION SELECT ev_class, depth + 1 FROM found
        JOIN pg_depend ON (classid, refclassid, refobjid) = ('pg_rewrite'::regclass, 'pg_class'::regclass, rel)
        JOIN pg_rewrite ON oid = objid WHERE ev_class <> rel AND ev_type = '1' AND depth < 100)
    SELECT rel, max(depth) FROM found JOIN pg_class ON oid = rel WHERE relkind = 'v' GROUP BY rel;
    ANALYZE views;
    PERFORM pg_temp.add_users('pg_class', array_agg(typrelid)),
            pg_temp.add_users('pg_type', array_agg(oid) || array_agg(typarray))
    FROM views JOIN pg_type ON typrelid = rel;
END $$;

--
-- Definitions, as PostgreSQL prints them
--

-- A string or a dotted name is one token.
CREATE FUNCTION pg_temp.tokens(definition text)
RETURNS TABLE (place bigint, token text, before text, after text, after_next text) IMMUTABLE LANGUAGE sql AS $$
    SELECT n, t[1], lag(t[1], 1, '') OVER w, lead(t[1], 1, '') OVER w, lead(t[1], 2, '') OVER w
    FROM regexp_matches(definition, $re$'(?:[^']|'')*'|(?:"[^"]*"|[\w$.])+|::|\s+|.$re$, 'g') WITH ORDINALITY AS m (t, n)
    WINDOW w AS (ORDER BY n)
$$;

-- A part of an index's definition, on the shadow columns.
CREATE FUNCTION pg_temp.on_shadows(definition text, rel regclass) RETURNS text STABLE LANGUAGE sql AS $$
    SELECT string_agg(coalesce(quote_ident(shadow), token), '' ORDER BY t.place) FROM pg_temp.tokens(definition) t
    LEFT JOIN members m ON m.rel = $2 AND token = quote_ident(name) AND before <> '::' AND after NOT IN ('(', '=')
$$;

CREATE FUNCTION pg_temp.pattern(literal text) RETURNS text IMMUTABLE
RETURN regexp_replace(literal, '[][\\^$.|?*+(){}]', '\\\&', 'g');

-- A varchar or a domain is printed with a cast wherever it is compared.  Where
-- two keys are tested for equality, take that out, or it would cast the muids.
CREATE FUNCTION pg_temp.uncast(definition text) RETURNS text STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN types IS NULL THEN definition ELSE regexp_replace(regexp_replace(definition,
        format('\((%s)\)::(?:%s)( (?:%s) (?=\(?%1$s(?![\w$"]))| IN (?=\( SELECT))', key, types, operators), '\1\2', 'g'),
        format('(%s (?:%3$s) )\((%1$s)\)::(?:%2$s)\M', key, types, operators), '\1\2', 'g') END
    FROM (SELECT format('(?:(?:"[^"]*"|[\w$])+\.)?(?:%s)', string_agg(pg_temp.pattern(quote_ident(name)), '|')),
                 string_agg('text|bpchar|' || pg_temp.base_type(atttypid), '|')
                     FILTER (WHERE atttypid <> ALL ('{int2,int4,int8,numeric,uuid,text,bytea}'::regtype[])),
                 '=|<>|IS DISTINCT FROM'
          FROM columns, pg_temp.attribute(top, name)) AS patterns (key, types, operators)
$$;
