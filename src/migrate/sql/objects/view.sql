-- view.sql: views and materialized views.
--
-- A view's columns cannot change their types, so it is dropped and created again.
-- A materialized one comes back empty, and is refreshed after the switch.

CREATE TEMP VIEW replaced_view AS
    SELECT v.*, c.relowner, c.relacl, c.reltype, c.relam, c.reltablespace, c.relispopulated, c.relpersistence,
           CASE WHEN v.is_materialized THEN 'MATERIALIZED VIEW ' ELSE 'VIEW ' END || v.relation AS full_name,
           c.reloptions || ARRAY(
               SELECT 'toast.' || unnest(toast.reloptions) FROM pg_class AS toast WHERE toast.oid = c.reltoastrelid)
               AS options
    FROM dependent_view AS v
    JOIN pg_class AS c ON c.oid = v.relation;

CREATE TEMP VIEW view_default AS
    SELECT d.oid AS default_id, v.relation, a.attnum, a.attname, pg_get_expr(d.adbin, d.adrelid) AS expression
    FROM dependent_view AS v
    JOIN pg_attrdef AS d ON d.adrelid = v.relation
    JOIN pg_attribute AS a ON a.attrelid = d.adrelid AND a.attnum = d.adnum;

CREATE FUNCTION pg_temp.view_query(relation regclass) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT rtrim(pg_get_viewdef(relation), ';');
$$;

CREATE FUNCTION pg_temp.define_views() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO definition (catalog, id, original, trial, depth)
    SELECT 'pg_class', v.relation, query.text, query.text, v.depth
    FROM dependent_view AS v
    CROSS JOIN LATERAL pg_temp.view_query(v.relation) AS query (text);
$$;

CREATE FUNCTION pg_temp.review_views() RETURNS void
LANGUAGE sql AS $$
    -- A view is made of its rule, its row type and that type's array, its defaults and its TOAST table.
    INSERT INTO claimed
    SELECT 'pg_rewrite'::regclass, r.oid
    FROM dependent_view AS v
    JOIN pg_rewrite AS r ON r.ev_class = v.relation AND r.ev_type = '1'
    UNION ALL
    SELECT 'pg_type', unnest(ARRAY[t.oid, t.typarray])
    FROM replaced_view AS v
    JOIN pg_type AS t ON t.oid = v.reltype
    UNION ALL
    SELECT 'pg_attrdef', d.default_id
    FROM view_default AS d
    UNION ALL
    SELECT 'pg_class', unnest(ARRAY[c.oid, c.reltoastrelid])
    FROM dependent_view AS v
    JOIN pg_class AS c ON c.oid = v.relation;

    SELECT pg_temp.review_relations(ARRAY(SELECT v.relation::oid FROM dependent_view AS v));
    SELECT pg_temp.review_grantors(v.relation, 0, v.relacl) FROM replaced_view AS v;

    SELECT pg_temp.refuse('pg_class', v.relation, 0,
        CASE
            WHEN v.relpersistence = 't' THEN 'is temporary, and belongs to another session'
            WHEN EXISTS (SELECT
                         FROM pg_seclabel AS l
                         WHERE l.classoid = 'pg_class'::regclass AND l.objoid = v.relation AND l.objsubid = 0)
                THEN 'has a security label'
        END)
    FROM replaced_view AS v;

    SELECT pg_temp.refuse('pg_class', d.relation, d.attnum, 'has a default that may be an old key')
    FROM view_default AS d
    JOIN retyped_column AS r ON r.relation = d.relation AND r.attnum = d.attnum;

    WITH RECURSIVE source(reader, relation) AS (
        SELECT v.relation, v.relation::oid
        FROM replaced_view AS v
        WHERE v.is_materialized AND v.relispopulated
        UNION
        SELECT s.reader, d.refobjid
        FROM source AS s
        JOIN pg_class AS c ON c.oid = s.relation AND (c.relkind = 'v' OR c.oid = s.reader)
        JOIN pg_rewrite AS r ON r.ev_class = c.oid AND r.ev_type = '1'
        JOIN pg_depend AS d
            ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass)
    SELECT pg_temp.refuse('pg_class', s.reader, 0,
        format('could not be refreshed, since %s is not populated', c.oid::regclass))
    FROM source AS s
    JOIN pg_class AS c ON c.oid = s.relation
    WHERE NOT c.relispopulated;
$$;

CREATE FUNCTION pg_temp.ask_of_views() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_together('availability', 'materialized-views',
        concat('These materialized views are refreshed after the switch. ',
            'Until that ends they cannot be read, nor can a view or a policy that reads them.'),
        v.relation::text, format('%s has %s', v.relation, pg_size_pretty(pg_total_relation_size(v.relation))))
    FROM replaced_view AS v
    WHERE v.is_materialized AND v.relispopulated;
$$;

-- How a materialized view stores the columns that keep their types.
CREATE FUNCTION pg_temp.storage_statements(view_id regclass) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT format('ALTER TABLE %s ALTER %I SET ', view_id, a.attname) || change.setting
                 FROM pg_attribute AS a
                 JOIN pg_type AS t ON t.oid = a.atttypid
                 CROSS JOIN LATERAL (
                     VALUES ('STORAGE ' || CASE nullif(a.attstorage, t.typstorage)
                                 WHEN 'p' THEN 'PLAIN'
                                 WHEN 'e' THEN 'EXTERNAL'
                                 WHEN 'm' THEN 'MAIN'
                                 WHEN 'x' THEN 'EXTENDED'
                             END),
                            ('COMPRESSION ' || CASE a.attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END))
                     AS change (setting)
                 WHERE a.attrelid = view_id
                   AND a.attnum > 0
                   AND (a.attrelid, a.attnum) NOT IN (SELECT r.relation, r.attnum FROM retyped_column AS r));
$$;

CREATE FUNCTION pg_temp.switch_views() RETURNS void
LANGUAGE sql AS $$
    -- Outer views go first, since we never use CASCADE.
    SELECT pg_temp.add_step('drop_views', -v.depth, v.full_name, 'DROP ' || v.full_name) FROM replaced_view AS v;

    SELECT pg_temp.add_step('create_views', v.depth, v.full_name,
        concat('CREATE ' || v.full_name,
            (SELECT format(' USING %I', a.amname) FROM pg_am AS a WHERE a.oid = v.relam),
            ' WITH ' || pg_temp.option_list(v.options),
            (SELECT format(' TABLESPACE %I', s.spcname) FROM pg_tablespace AS s WHERE s.oid = v.reltablespace),
            E' AS\n' || pg_temp.rewritten('pg_class', v.relation, pg_temp.view_query(v.relation)),
            CASE WHEN v.is_materialized THEN E'\nWITH NO DATA' END),
        format('ALTER %s OWNER TO %s', v.full_name, v.relowner::regrole))
    FROM replaced_view AS v;

    -- This comes before the grants on columns, which its REVOKE would take too.
    SELECT pg_temp.add_steps('restore_objects', 0, v.full_name,
        pg_temp.privilege_statements(v.relation::text, v.relowner, v.relacl))
    FROM replaced_view AS v;

    SELECT pg_temp.add_steps('restore_properties', 0, v.full_name,
        pg_temp.comment_statement(v.full_name, 'pg_class', v.relation)
            || CASE WHEN v.is_materialized THEN pg_temp.storage_statements(v.relation) ELSE '{}' END)
    FROM replaced_view AS v;

    SELECT pg_temp.add_step('restore_properties', 0, d.relation::text,
        format('ALTER VIEW %s ALTER %I SET DEFAULT %s', d.relation, d.attname, d.expression))
    FROM view_default AS d;
$$;

-- The work that follows the switch; see tasks.sql.
CREATE FUNCTION pg_temp.view_tasks() RETURNS SETOF jsonb
STABLE LANGUAGE sql AS $$
    SELECT jsonb_build_object('action', task.action, 'relation', v.relation)
    FROM replaced_view AS v
    CROSS JOIN (VALUES (1, 'refresh'), (2, 'analyze')) AS task (place, action)
    WHERE v.is_materialized AND v.relispopulated
    ORDER BY v.depth, v.full_name, task.place;
$$;
