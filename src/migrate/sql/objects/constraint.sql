-- constraint.sql: checks, foreign keys and NOT NULL.  index.sql brings back the
-- constraints that have an index.
--
-- The switch reads no table.  Checks and foreign keys come back NOT VALID, and are
-- validated afterwards.  SET NOT NULL trusts a check of ours that "prepare" validated.

-- Without the entries that PostgreSQL derives for a foreign key to each partition of its parent.
CREATE TEMP VIEW dependent_constraint AS
    SELECT c.*, t.relkind, format('CONSTRAINT %I ON %s', c.conname, c.conrelid::regclass) AS full_name
    FROM pg_constraint AS c
    JOIN pg_class AS t ON t.oid = c.conrelid
    WHERE c.oid = ANY ((SELECT pg_temp.dependents_in('pg_constraint'))::oid[])
      AND c.contype IN ('c', 'f', 'n', 'p', 'u', 'x')
      AND NOT pg_temp.is_ours(c.conname)
      AND NOT EXISTS (
          SELECT FROM pg_constraint AS parent WHERE parent.oid = c.conparentid AND parent.conrelid = c.conrelid);

-- Before 18, a partitioned table takes a foreign key only if it is valid.  So its
-- leaves get theirs in the switch, and it adopts them once they are validated.
-- If it has no leaves, there is nothing to wait for.
CREATE TEMP VIEW restored_constraint AS
    SELECT c.*,
           c.contype = 'f' AND c.convalidated AND c.relkind = 'p' AND tree.has_leaves AS is_adopting,
           CASE
               WHEN c.contype = 'f' AND c.convalidated AND tree.has_leaves THEN c.relkind = 'r'
               ELSE c.coninhcount = 0
           END AS is_added_in_switch,
           c.convalidated AND tree.has_leaves AS is_validated_later
    FROM dependent_constraint AS c
    CROSS JOIN LATERAL (
        SELECT c.relkind = 'r'
            OR EXISTS (SELECT FROM pg_partition_tree(pg_partition_root(c.conrelid)) AS member WHERE member.isleaf))
        AS tree (has_leaves)
    WHERE c.contype IN ('c', 'f');

CREATE FUNCTION pg_temp.define_constraints() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_definition('pg_constraint', c.oid, pg_get_constraintdef(c.oid),
        c.conrelid::regclass::text, pg_get_expr(c.conbin, c.conrelid))
    FROM dependent_constraint AS c
    WHERE c.contype = 'c' AND c.coninhcount = 0;
$$;

-- For the refusal of a check, such as the "object_id >= 0" that Django adds unasked.  Null for other objects.
CREATE FUNCTION pg_temp.how_to_drop(catalog regclass, id oid) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('; to drop it, run ALTER TABLE %s DROP CONSTRAINT %I', c.conrelid::regclass, c.conname)
    FROM pg_constraint AS c
    WHERE catalog = c.tableoid AND c.oid = id;
$$;

CREATE FUNCTION pg_temp.review_constraints() RETURNS void
LANGUAGE sql AS $$
    -- trigger.sql sees to the constraint of a constraint trigger.
    INSERT INTO claimed
    SELECT 'pg_constraint', c.oid
    FROM pg_constraint AS c
    WHERE c.oid = ANY ((SELECT pg_temp.dependents_in('pg_constraint'))::oid[]) AND c.conrelid <> 0;

    SELECT pg_temp.refuse('pg_constraint', l.constraint_id, 0,
        format('also ties %I to a column that does not refer to the key', l.child_column))
    FROM link AS l
    WHERE (l.child, l.child_column) IN (SELECT c.relation, c.name FROM changed_column AS c)
      AND (l.parent, l.parent_column) NOT IN (SELECT c.relation, c.name FROM changed_column AS c);
$$;

-- From 18 on, NOT NULL is a constraint with a name, which a partition may share with its parent.
CREATE FUNCTION pg_temp.switch_not_null() RETURNS void
LANGUAGE sql AS $$
    WITH named AS MATERIALIZED (SELECT * FROM dependent_constraint AS c WHERE c.contype = 'n')
    SELECT pg_temp.add_step('set_not_null', -i.partition_level,
        format('%s.%I', i.relation, i.name),
        CASE
            WHEN i.is_key AND pg_temp.has_both_keys()
                THEN pg_temp.name_not_null_of_key(i.relation, i.follower, c.conname)
            WHEN c.oid IS NULL THEN format('ALTER TABLE %s ALTER %I SET NOT NULL', i.relation, i.name)
            WHEN c.conislocal
            OR NOT EXISTS (SELECT
                           FROM pg_inherits AS h
                           JOIN named AS parent ON parent.conrelid = h.inhparent
                           WHERE h.inhrelid = i.relation AND parent.conname = c.conname) THEN format(
                'ALTER TABLE %s ADD CONSTRAINT %I %s', i.relation, c.conname, pg_get_constraintdef(c.oid))
        END)
    FROM column_instance AS i
    LEFT JOIN named AS c ON c.conrelid = i.relation AND c.conkey[1] = i.attnum
    WHERE i.is_required;

    SELECT pg_temp.add_step('drop_not_null_checks', 0, n.relation::text,
        format('ALTER TABLE %s DROP CONSTRAINT %I', n.relation, n.check_name))
    FROM not_null_check AS n;
$$;

CREATE FUNCTION pg_temp.switch_constraints() RETURNS void
LANGUAGE sql AS $$
    -- Foreign keys go before the unique constraints that they rely on.
    SELECT pg_temp.add_step(
        CASE WHEN c.contype = 'f' THEN 'drop_foreign_keys' ELSE 'drop_constraints' END::pg_temp.phase,
        0, c.full_name,
        format('ALTER TABLE %s DROP CONSTRAINT %I', c.conrelid::regclass, c.conname))
    FROM dependent_constraint AS c
    WHERE c.contype <> 'n' AND c.coninhcount = 0 AND c.conparentid = 0;

    SELECT pg_temp.switch_not_null();

    -- In their old order, which is that in which the actions of foreign keys fire.
    SELECT pg_temp.add_step('add_constraints', c.oid::bigint, c.full_name,
        format('ALTER TABLE %s ADD CONSTRAINT %I %s%s', c.conrelid::regclass, c.conname,
               pg_temp.rewritten('pg_constraint', c.oid, pg_get_constraintdef(c.oid)),
               CASE WHEN c.is_validated_later THEN ' NOT VALID' END))
    FROM restored_constraint AS c
    WHERE c.is_added_in_switch;

    SELECT pg_temp.add_step('restore_properties', 0, c.full_name,
        pg_temp.comment_statement(c.full_name, 'pg_constraint', c.oid))
    FROM dependent_constraint AS c
    WHERE c.oid NOT IN (SELECT r.oid FROM restored_constraint AS r WHERE r.is_adopting);
$$;

CREATE FUNCTION pg_temp.column_names(relation oid, attnums smallint[]) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT array_agg(a.attname::text ORDER BY listed.place)
    FROM unnest(attnums) WITH ORDINALITY AS listed (attnum, place)
    JOIN pg_attribute AS a ON a.attrelid = relation AND a.attnum = listed.attnum;
$$;

-- The work that follows the switch; see tasks.sql.  Lower partitions adopt first.
CREATE FUNCTION pg_temp.constraint_tasks() RETURNS SETOF jsonb
STABLE LANGUAGE sql AS $$
    (SELECT jsonb_build_object('action', 'validate', 'relation', c.conrelid::regclass, 'name', c.conname)
     FROM restored_constraint AS c
     WHERE c.is_added_in_switch AND c.is_validated_later
     ORDER BY c.oid)
    UNION ALL (SELECT jsonb_strip_nulls(jsonb_build_object('action', 'adopt', 'relation', c.conrelid::regclass,
                   'name', c.conname, 'columns', pg_temp.column_names(c.conrelid, c.conkey), 'parent',
                   c.confrelid::regclass, 'parent_columns', pg_temp.column_names(c.confrelid, c.confkey),
                   'match_full', c.confmatchtype = 'f', 'on_update', c.confupdtype, 'on_delete', c.confdeltype,
                   'set_columns',
                   pg_temp.column_names(c.conrelid, c.confdelsetcols),
                   'deferrable', c.condeferrable, 'deferred', c.condeferred, 'comment',
                   obj_description(c.oid, 'pg_constraint')))
               FROM restored_constraint AS c
               WHERE c.is_adopting
               ORDER BY (SELECT count(*) FROM pg_partition_ancestors(c.conrelid)) DESC, c.oid);
$$;

-- The actions of a foreign key, by their codes in pg_constraint.  NO ACTION is not written.
CREATE TEMP VIEW referential_action (code, words) AS
    VALUES ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT');

CREATE FUNCTION pg_temp.json_name_list(names jsonb) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT pg_temp.name_list(ARRAY(SELECT jsonb_array_elements_text(names)));
$$;

-- The statements of an "adopt" task.
CREATE FUNCTION pg_temp.adoption_statements(relation regclass, facts jsonb) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY[
        concat(format('ALTER TABLE %s ADD CONSTRAINT %I FOREIGN KEY (%s) REFERENCES %s(%s)', relation,
                      facts ->> 'name', pg_temp.json_name_list(facts -> 'columns'), (facts ->> 'parent')::regclass,
                      pg_temp.json_name_list(facts -> 'parent_columns')),
               CASE WHEN (facts -> 'match_full')::boolean THEN ' MATCH FULL' END,
               (SELECT ' ON UPDATE ' || a.words FROM referential_action AS a WHERE a.code = facts ->> 'on_update'),
               (SELECT ' ON DELETE ' || a.words FROM referential_action AS a WHERE a.code = facts ->> 'on_delete'),
               ' (' || pg_temp.json_name_list(facts -> 'set_columns') || ')',
               CASE WHEN (facts -> 'deferrable')::boolean THEN ' DEFERRABLE' END,
               CASE WHEN (facts -> 'deferred')::boolean THEN ' INITIALLY DEFERRED' END),
        format('COMMENT ON CONSTRAINT %I ON %s IS ', facts ->> 'name', relation)
            || quote_literal(facts ->> 'comment')];
$$;
