-- old_view.sql: the schema muid_before, through which old code sees its old tables
-- while both keys are in use.

CREATE TEMP VIEW old_view AS
    SELECT v.oid::regclass AS relation
    FROM job
    JOIN pg_class AS v ON v.relnamespace = to_regnamespace('muid_before') AND v.relkind = 'v'
    WHERE job.stage = 'both keys' AND obj_description(v.oid, 'pg_class') = pg_temp.follower_comment();

-- A table's columns as old code knows them.  The old ones have kept their places.
CREATE FUNCTION pg_temp.old_select_list(table_id regclass) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT string_agg(concat(quote_ident(a.attname), ' AS ' || quote_ident(c.name)), ', ' ORDER BY a.attnum)
    FROM pg_attribute AS a
    LEFT JOIN changed_column AS c ON c.relation = a.attrelid AND c.old_column = a.attname
    WHERE a.attrelid = table_id
      AND a.attnum > 0
      AND NOT a.attisdropped
      AND a.attname NOT IN (SELECT other.new_column FROM changed_column AS other WHERE other.relation = table_id);
$$;

CREATE FUNCTION pg_temp.add_old_views() RETURNS void
LANGUAGE sql AS $$
    -- search_path silently skips a schema on which the role has no USAGE.
    SELECT pg_temp.add_step('add_our_views', 0, 'schema',
        CASE
            WHEN to_regnamespace('muid_before') IS NULL THEN format('CREATE SCHEMA muid_before AUTHORIZATION %s',
                (SELECT min(t.relowner)::regrole FROM job_key AS k JOIN pg_class AS t ON t.oid = k.root))
        END,
        'GRANT USAGE ON SCHEMA muid_before TO PUBLIC',
        'GRANT CREATE ON SCHEMA muid_before TO ' || string_agg(DISTINCT t.relowner::regrole::text, ', '))
    FROM changed_table AS t
    WHERE NOT t.relispartition;

    SELECT pg_temp.add_steps('add_our_views', 1, created.name,
        ARRAY[
            format('CREATE VIEW %s WITH (security_invoker) AS SELECT %s FROM %s',
                created.name, pg_temp.old_select_list(t.oid), t.oid::regclass),
            format('COMMENT ON VIEW %s IS %L', created.name, pg_temp.follower_comment()),
            format('ALTER VIEW %s OWNER TO %s', created.name, t.relowner::regrole)]
            || pg_temp.privilege_statements(created.name, t.relowner, t.relacl)
            || ARRAY(
                SELECT unnest(pg_temp.grant_statements(a.attacl, created.name, a.attname))
                FROM pg_attribute AS a
                WHERE a.attrelid = t.oid
                  AND a.attnum > 0
                  AND NOT a.attisdropped
                  AND a.attname NOT IN (SELECT c.old_column FROM changed_column AS c WHERE c.relation = t.oid)))
    FROM changed_table AS t
    CROSS JOIN LATERAL format('muid_before.%I', t.relname) AS created (name)
    WHERE NOT t.relispartition;
$$;

-- The schema stays if it was the user's, or if they have put something of their own into it.
CREATE FUNCTION pg_temp.drop_old_views() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_views', 0, v.relation::text, format('DROP VIEW %s', v.relation))
    FROM old_view AS v;

    SELECT pg_temp.add_step('drop_our_views', 1, 'schema', 'DROP SCHEMA muid_before')
    FROM job
    WHERE (job.state -> 'made_schema')::boolean
      AND to_regnamespace('muid_before') IS NOT NULL
      AND NOT EXISTS (
          SELECT
          FROM pg_depend AS d
          WHERE d.refclassid = 'pg_namespace'::regclass
            AND d.refobjid = to_regnamespace('muid_before')
            AND (d.classid, d.objid) NOT IN (SELECT 'pg_class'::regclass, v.relation FROM old_view AS v));
$$;

-- What stands in the way of the views.
CREATE FUNCTION pg_temp.old_view_obstacles() RETURNS SETOF text
STABLE LANGUAGE sql AS $$
    SELECT format('tables %s would have one name in muid_before',
        string_agg(t.oid::regclass::text, ' and ' ORDER BY t.oid::regclass::text))
    FROM changed_table AS t
    WHERE NOT t.relispartition
    GROUP BY t.relname
    HAVING count(*) > 1
    UNION ALL
    SELECT CASE
               WHEN s.oid IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
                   THEN 'this role may not create the schema muid_before; have an empty one made that it owns'
               WHEN EXISTS (SELECT FROM pg_class AS c WHERE c.relnamespace = s.oid)
                   THEN 'schema muid_before is in use; if that is for another migration, finish or revert it'
               WHEN NOT pg_has_role(s.nspowner, 'USAGE')
                   THEN format('schema muid_before belongs to %s', s.nspowner::regrole)
           END
    FROM job
    LEFT JOIN pg_namespace AS s ON s.nspname = 'muid_before';
$$;

CREATE FUNCTION pg_temp.note_old_views() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note('old code',
        concat('Old code must have muid_before first in its search_path, from before the switch. ',
               'There it cannot GROUP BY a key alone and select other columns, use ON CONFLICT ON CONSTRAINT, ',
               'COPY, TRUNCATE, ctid or pg_get_serial_sequence(), or change a row''s key. ',
               'A name with a schema reaches the table, and so the new keys.'));

    SELECT pg_temp.note('old code',
        concat(
            'The catalog shows no primary key, index or default for a view in muid_before. ',
            'Old code that reads those from it, as Active Record does, needs a schema cache from before "prepare".'));

    SELECT pg_temp.note('old code',
        format(
            'Old code cannot use ON CONFLICT (columns) on %s, which is partitioned, and its partitions show new keys.',
            t.oid::regclass))
    FROM changed_table AS t
    WHERE t.relkind = 'p' AND NOT t.relispartition;

    SELECT pg_temp.note('old code',
        format('Role %s may read only some columns of %s, but old code needs to read all to use its view.',
               pg_temp.grantee_name(item.grantee), t.oid::regclass))
    FROM changed_table AS t
    JOIN pg_attribute AS a ON a.attrelid = t.oid AND NOT a.attisdropped
    CROSS JOIN LATERAL aclexplode(a.attacl) AS item
    WHERE item.privilege_type = 'SELECT' AND NOT has_table_privilege(item.grantee, t.oid, 'SELECT');

    SELECT pg_temp.note('old code',
        format(
            'Role %s has no USAGE on schema %s, but will be able to use its privileges on %s through muid_before.',
            pg_temp.grantee_name(item.grantee), t.relnamespace::regnamespace, t.oid::regclass))
    FROM changed_table AS t
    CROSS JOIN LATERAL aclexplode(t.relacl) AS item
    WHERE NOT t.relispartition AND NOT has_schema_privilege(item.grantee, t.relnamespace, 'USAGE');
$$;
