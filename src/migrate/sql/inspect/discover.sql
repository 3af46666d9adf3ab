-- discover.sql: finds the columns that hold the keys, and all that depends on them.

-- Each pair of columns that a foreign key ties.  A partition counts as its top table.
CREATE TEMP VIEW link AS
    SELECT c.oid AS constraint_id,
           coalesce(pg_partition_root(c.conrelid), c.conrelid) AS child,
           child_column.attname AS child_column,
           coalesce(pg_partition_root(c.confrelid), c.confrelid) AS parent,
           parent_column.attname AS parent_column
    FROM pg_constraint AS c
    CROSS JOIN LATERAL unnest(c.conkey, c.confkey) AS pair (child_attnum, parent_attnum)
    JOIN pg_attribute AS child_column
        ON child_column.attrelid = c.conrelid AND child_column.attnum = pair.child_attnum
    JOIN pg_attribute AS parent_column
        ON parent_column.attrelid = c.confrelid AND parent_column.attnum = pair.parent_attnum
    WHERE c.contype = 'f'
      AND c.conparentid = 0
      AND NOT EXISTS (SELECT FROM excused AS e WHERE e.catalog = 'pg_constraint'::regclass AND e.id = c.oid);

-- The tables and partitions that have a changed column.
CREATE TEMP VIEW changed_table AS
    SELECT c.* FROM pg_class AS c WHERE c.oid = ANY (ARRAY(SELECT i.relation::oid FROM column_instance AS i));

-- Those, and the views that read them.
CREATE TEMP VIEW affected_relation AS
    SELECT i.relation
    FROM column_instance AS i
    UNION
    SELECT v.relation
    FROM dependent_view AS v;

-- Whether a domain forbids null, by NOT NULL or by a check.
CREATE FUNCTION pg_temp.rejects_null(column_type regtype) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trial CONSTANT text := format('SELECT NULL::%s', column_type);
BEGIN
    IF pg_temp.base_type(column_type) <> column_type THEN
        PERFORM pg_temp.enter_user_path();
        EXECUTE trial;
    END IF;
    RETURN false;
EXCEPTION WHEN not_null_violation OR check_violation THEN
    RETURN true;
END;
$$;

-- A string type that has room for an id stays as it is.
CREATE FUNCTION pg_temp.text_type_for(old pg_attribute) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT concat(CASE
                      -- A typmod is the length, plus 4.
                      WHEN old.atttypid = 'varchar'::regtype AND old.atttypmod NOT BETWEEN 0 AND 16 + 4 - 1
                          THEN format_type(old.atttypid, old.atttypmod)
                      ELSE 'text'
                  END,
                  (SELECT ' COLLATE ' || c.oid::regcollation
                   FROM pg_collation AS c
                   WHERE c.oid = old.attcollation AND c.collname <> 'default'));
$$;

-- Completes a row of changed_column, which comes with the family of its key.
CREATE FUNCTION pg_temp.with_types(changed changed_column) RETURNS changed_column
STABLE LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    old_attribute pg_attribute;
    follower pg_attribute;
BEGIN
    IF opened.stage = 'both keys' THEN
        changed.follower := pg_temp.old_name(changed.name);
        changed.old_column := changed.follower;
        changed.new_column := changed.name;
    ELSE
        changed.follower := pg_temp.shadow_name(changed.name);
        changed.old_column := changed.name;
        changed.new_column := changed.follower;
    END IF;
    SELECT a.*
    INTO old_attribute
    FROM pg_attribute AS a
    WHERE a.attrelid = changed.relation AND a.attname = changed.old_column;
    SELECT a.*
    INTO follower
    FROM pg_attribute AS a
    WHERE a.attrelid = changed.relation AND a.attname = changed.follower;

    changed.old_type := old_attribute.atttypid;
    changed.new_type := opened.muid_type;
    IF changed.form = 'text' THEN
        changed.family := pg_temp.type_family(changed.old_type);
        changed.new_type := pg_temp.text_type_for(old_attribute);
    ELSEIF changed.is_declared AND pg_temp.element_type(changed.old_type) IS NOT NULL THEN
        changed.form := 'array';
        changed.family := pg_temp.type_family(pg_temp.element_type(changed.old_type));
        changed.new_type := changed.new_type || '[]';
    ELSEIF changed.is_declared THEN
        changed.family := pg_temp.type_family(changed.old_type);
    END IF;

    -- A column of the user's can have the name of an old one, and a link can gain or lose its --where.
    IF opened.stage = 'both keys' THEN
        IF changed.is_key OR col_description(changed.relation, follower.attnum) = pg_temp.follower_comment() THEN
            changed.follower_attnum := follower.attnum;
        END IF;
    ELSEIF (follower.atttypid = opened.muid_type) = (changed.form = 'id') THEN
        changed.follower_attnum := follower.attnum;
    END IF;
    RETURN changed;
END;
$$;

-- Each way in which a column comes to hold a key: as that key, by a --link, or by foreign keys to either.
CREATE TEMP VIEW reached_column AS
    WITH RECURSIVE every_link AS MATERIALIZED (SELECT * FROM link),
    reached(key_number, relation, name, is_declared, link_number) AS (
        SELECT k.number, k.root, k.name, false, NULL::int
        FROM job_key AS k
        UNION ALL
        SELECT d.key_number, d.relation, d.name, true, d.number
        FROM declared_link AS d
        UNION
        SELECT r.key_number, l.child, l.child_column, r.is_declared, NULL
        FROM reached AS r
        JOIN every_link AS l ON l.parent = r.relation AND l.parent_column = r.name)
    SELECT r.*, row_number() OVER () AS place
    FROM reached AS r;

CREATE FUNCTION pg_temp.discover_columns() RETURNS void
LANGUAGE sql AS $$
    WITH way AS MATERIALIZED (
        SELECT r.*, k.family,
               (r.relation, r.name) = (k.root, k.name) AS is_key,
               d.condition, d.nulls_orphans,
               min(r.place) OVER (PARTITION BY r.relation, r.name) AS column_number
        FROM reached_column AS r
        JOIN job_key AS k ON k.number = r.key_number
        LEFT JOIN declared_link AS d ON d.key_number = r.key_number AND d.number = r.link_number),
    held AS (INSERT INTO holding
             SELECT w.column_number,
                    row_number() OVER (ORDER BY w.key_number, min(w.link_number)),
                    w.key_number, min(w.link_number)
             FROM way AS w
             GROUP BY w.column_number, w.key_number, w.condition)
    INSERT INTO changed_column
    SELECT completed.*
    FROM (SELECT w.column_number, w.relation, w.name, a.attnum, bool_or(w.is_key) AS is_key,
                 bool_and(w.is_declared) AS is_declared,
                 coalesce(bool_or(w.nulls_orphans), false) AS nulls_orphans,
                 CASE WHEN count(w.condition) > 0 THEN 'text' ELSE 'id' END AS form,
                 min(w.family) AS family
          FROM way AS w
          JOIN pg_attribute AS a ON a.attrelid = w.relation AND a.attname = w.name
          GROUP BY w.column_number, w.relation, w.name, a.attnum) AS c
    CROSS JOIN LATERAL pg_temp.with_types(jsonb_populate_record(NULL::changed_column, to_jsonb(c))) AS completed;

    -- A table that was made while both keys are in use knows only muids, which stops just a revert.
    DELETE FROM changed_column AS c
    USING job
    WHERE job.stage = 'both keys' AND job.command <> 'revert' AND c.follower_attnum IS NULL;

    INSERT INTO column_instance
    WITH RECURSIVE tree(top_table, relation, partition_level) AS (
        SELECT DISTINCT c.relation, c.relation::oid, 0
        FROM changed_column AS c
        UNION
        SELECT t.top_table, i.inhrelid, t.partition_level + 1
        FROM tree AS t
        JOIN pg_inherits AS i ON i.inhparent = t.relation)
    SELECT c.column_number, t.relation, t.top_table, t.partition_level, r.relkind <> 'p', c.name, a.attnum, c.is_key,
           c.follower,
           a.attnotnull OR pg_temp.rejects_null(c.old_type)
    FROM changed_column AS c
    JOIN tree AS t ON t.top_table = c.relation
    JOIN pg_class AS r ON r.oid = t.relation
    JOIN pg_attribute AS a ON a.attrelid = t.relation AND a.attname = c.name;
$$;

-- A table's followers must be in the order of their columns, and a new one can only
-- come last.  So "prepare" gives up each follower from the first that is missing or
-- out of order.  If a key's is among those, the ids that links hold go with it.
CREATE FUNCTION pg_temp.give_up_misplaced_followers() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    LOOP
        UPDATE changed_column AS c
        SET follower_attnum = NULL
        FROM job
        WHERE c.follower_attnum IS NOT NULL
          AND NOT (c.is_key AND job.was_reversible)
          AND EXISTS (SELECT
                      FROM changed_column AS earlier
                      JOIN changed_column AS later ON later.relation = earlier.relation
                      WHERE earlier.relation = c.relation
                        AND earlier.attnum < later.attnum
                        AND later.attnum <= c.attnum
                        AND (earlier.follower_attnum IS NULL
                             OR (earlier.follower_attnum > later.follower_attnum
                                 AND NOT (later.is_key AND job.was_reversible))));

        UPDATE changed_column AS c
        SET follower_attnum = NULL
        FROM held_key AS h
        JOIN changed_column AS k ON k.is_key AND k.relation = (h.key).root
        WHERE h.column_number = c.column_number AND c.follower_attnum IS NOT NULL AND k.follower_attnum IS NULL;
        EXIT WHEN NOT FOUND;
    END LOOP;
END;
$$;

CREATE FUNCTION pg_temp.leave_out_excused() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM dependent AS d USING excused AS e WHERE e.catalog = d.catalog AND e.id = d.id;
$$;

CREATE FUNCTION pg_temp.add_dependents(catalog regclass, ids oid[]) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO dependent
    SELECT d.classid, d.objid, d.objsubid
    FROM pg_depend AS d
    WHERE d.refclassid = catalog AND d.refobjid = ANY (ids);
$$;

-- As an array, so that a catalog is searched by its index, however large it is.
CREATE FUNCTION pg_temp.dependents_in(wanted_catalog regclass) RETURNS oid[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT DISTINCT d.id FROM dependent AS d WHERE d.catalog = wanted_catalog);
$$;

CREATE FUNCTION pg_temp.discover_dependents() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO dependent
    SELECT d.classid, d.objid, d.objsubid
    FROM column_instance AS i
    JOIN pg_depend AS d
        ON d.refclassid = 'pg_class'::regclass AND d.refobjid = i.relation AND d.refobjsubid = i.attnum;

    SELECT pg_temp.leave_out_excused();

    -- A constraint's index depends on the constraint, not on the columns.
    INSERT INTO dependent
    SELECT 'pg_class', c.conindid, 0
    FROM pg_constraint AS c
    WHERE c.oid = ANY ((SELECT pg_temp.dependents_in('pg_constraint'))::oid[]) AND c.contype IN ('p', 'u', 'x');

    -- Foreign keys depend on a unique index, and a view that groups by a key on its constraint.
    SELECT pg_temp.add_dependents('pg_class', array_agg(i.indexrelid)),
           pg_temp.add_dependents('pg_constraint', array_agg(c.oid))
    FROM pg_index AS i
    LEFT JOIN pg_constraint AS c
        ON c.conrelid = i.indrelid AND c.conindid = i.indexrelid AND c.contype IN ('p', 'u', 'x')
    WHERE i.indexrelid = ANY ((SELECT pg_temp.dependents_in('pg_class'))::oid[]);

    SELECT pg_temp.leave_out_excused();

    -- Views can be made to refer to each other, hence the limit on the depth.
    INSERT INTO dependent_view
    WITH RECURSIVE reached(relation, depth) AS (
        SELECT r.ev_class, 0
        FROM pg_rewrite AS r
        WHERE r.oid = ANY ((SELECT pg_temp.dependents_in('pg_rewrite'))::oid[]) AND r.ev_type = '1'
        UNION
        SELECT r.ev_class, v.depth + 1
        FROM reached AS v
        JOIN pg_depend AS d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = v.relation
        JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
        WHERE r.ev_class <> v.relation AND r.ev_type = '1' AND v.depth < 100)
    SELECT v.relation, max(v.depth), c.relkind = 'm'
    FROM reached AS v
    JOIN pg_class AS c ON c.oid = v.relation
    GROUP BY v.relation, c.relkind;

    SELECT pg_temp.add_dependents('pg_class', array_agg(c.oid)),
           pg_temp.add_dependents('pg_type', array_agg(t.oid) || array_agg(t.typarray))
    FROM dependent_view AS v
    JOIN pg_class AS c ON c.oid = v.relation
    JOIN pg_type AS t ON t.oid = c.reltype;
    SELECT pg_temp.leave_out_excused();
$$;

-- Some uses of an operator, such as JOIN USING, are printed without its schema.
-- They must find the same operator again, even if the user's path does not have it.
CREATE FUNCTION pg_temp.discover_user_path() RETURNS void
LANGUAGE sql AS $$
    UPDATE job
    SET user_path = concat_ws(', ', 'pg_catalog', pg_temp.name_list(job.user_schemas::text[]),
        (SELECT string_agg(DISTINCT o.oprnamespace::regnamespace::text, ', ')
         FROM dependent AS used
         JOIN pg_depend AS d ON d.classid = used.catalog AND d.objid = used.id
         JOIN pg_operator AS o ON d.refclassid = 'pg_operator'::regclass AND o.oid = d.refobjid),
        job.muid_schema, 'pg_temp');
$$;

CREATE FUNCTION pg_temp.discover() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM changed_column;
    DELETE FROM holding;
    DELETE FROM column_instance;
    DELETE FROM dependent_view;
    DELETE FROM dependent;

    -- The path is needed for the checks of domains, and again once the dependents are known.
    PERFORM pg_temp.discover_user_path();
    PERFORM pg_temp.discover_columns();
    PERFORM pg_temp.give_up_misplaced_followers() FROM job WHERE job.command IN ('plan', 'prepare');
    PERFORM pg_temp.analyze_once('job', 'job_key', 'declared_link', 'excused', 'holding',
        'changed_column', 'column_instance');
    PERFORM pg_temp.discover_dependents();
    PERFORM pg_temp.analyze_once('dependent_view', 'dependent');
    PERFORM pg_temp.discover_user_path();
END;
$$;

-- Autovacuum does not see temporary tables, and the planner would take them for
-- large.  Once is enough, and keeps our plans for when the tables are locked.
CREATE FUNCTION pg_temp.analyze_once(VARIADIC models regclass[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    model regclass;
BEGIN
    FOR model IN SELECT c.oid FROM pg_class AS c WHERE c.oid = ANY (models) AND c.reltuples < 0 LOOP
        EXECUTE format('ANALYZE %s', model);
    END LOOP;
END;
$$;
