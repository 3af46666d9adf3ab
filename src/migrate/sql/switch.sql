-- switch.sql: gathers the steps that put the shadows in the place of the old
-- columns.  None of them reads a table, and none has CASCADE.

CREATE FUNCTION pg_temp.switch_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.remove_sync_steps();
    SELECT pg_temp.remove_stale_steps();

    SELECT pg_temp.add_step('drop_our_indexes', 0, o.relname, format('DROP INDEX %s', o.index_id))
    FROM our_index AS o
    WHERE (o.relation, o.relname) NOT IN (SELECT n.relation, n.name FROM needed_index AS n WHERE n.is_kept);

    SELECT pg_temp.add_step('drop_our_columns', 0, s.name, 'DROP SEQUENCE ' || s.name)
    FROM
        job
        CROSS JOIN LATERAL (
            VALUES
                (job.qualified_prefix || '_secret'),
                (job.qualified_prefix || '_writers')
        ) AS s (name)
    WHERE to_regclass(s.name) IS NOT NULL;

    SELECT pg_temp.switch_columns();
    SELECT pg_temp.switch_constraints();
    SELECT pg_temp.switch_indexes();
    SELECT pg_temp.switch_views();
    SELECT pg_temp.switch_policies();
    SELECT pg_temp.switch_triggers();
    SELECT pg_temp.switch_statistics();
    SELECT pg_temp.switch_publications();

    SELECT
        pg_temp.add_step(
            'save_state',
            0,
            'state',
            pg_temp.state_statement(jsonb_build_object('tasks', pg_temp.tasks_after_switch()))
        )
    FROM job
    WHERE job.command <> 'plan';
$$;
