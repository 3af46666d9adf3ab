-- tasks.sql: the work that follows a switch or a revert.
--
-- The switch destroys what this work is derived from, so it stores a list of tasks.
-- A task has an action (refresh, validate, analyze or adopt), a relation and
-- further facts.  Whoever owns the table can edit them, and a superuser may be
-- the one who carries on.  So each fact is quoted or looked up, never run.

-- A column keeps the statistics that "prepare" gathered.  Extended statistics and indexes of expressions have none yet.
CREATE FUNCTION pg_temp.analyze_tasks() RETURNS SETOF jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object('action', 'analyze', 'relation', i.top_table)
    FROM column_instance AS i
    WHERE i.relation IN (SELECT s.stxrelid FROM dependent_statistics AS s)
       OR i.relation IN (SELECT x.indrelid FROM dependent_index AS x WHERE x.indexprs IS NOT NULL)
    GROUP BY i.top_table
    ORDER BY min(i.column_number);
$$;

-- Materialized views come first, as they cannot be read meanwhile.
CREATE FUNCTION pg_temp.tasks_after_switch() RETURNS jsonb
LANGUAGE sql AS $$
    SELECT to_jsonb(ARRAY(SELECT pg_temp.view_tasks())
        || ARRAY(SELECT pg_temp.constraint_tasks())
        || ARRAY(SELECT pg_temp.analyze_tasks()));
$$;

CREATE FUNCTION pg_temp.has_tasks() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT coalesce(job.state ? 'tasks', false) FROM job;
$$;

-- The stored tasks; for a plan, those that the switch would store.
CREATE FUNCTION pg_temp.task_list() RETURNS jsonb
LANGUAGE sql AS $$
    SELECT CASE
               WHEN job.command = 'plan' THEN pg_temp.tasks_after_switch()
               ELSE job.state -> 'tasks'
           END
    FROM job;
$$;

-- A task is for a relation of this job, or for one that the root's owner could alter anyway.
CREATE TEMP VIEW task AS
    SELECT listed.place, listed.facts, listed.facts ->> 'action' AS action, r.oid::regclass AS relation,
           CASE
               WHEN listed.facts ->> 'action' = 'unknown' THEN 'muid-migrate writes no such task'
               WHEN r.oid IS NULL THEN 'the relation no longer has that name'
               WHEN r.oid NOT IN (SELECT affected.relation FROM affected_relation AS affected)
               AND NOT EXISTS (
                   SELECT
                   FROM job_key AS key
                   JOIN pg_class AS root ON root.oid = key.root
                   WHERE pg_has_role(root.relowner, r.relowner, 'USAGE'))
                   THEN 'the relation has no part in this migration'
               WHEN listed.facts ->> 'action' = 'validate' AND k.oid IS NULL
                   THEN 'the constraint no longer has that name'
           END AS obstacle,
           job.command <> 'plan'
           AND CASE listed.facts ->> 'action'
                   WHEN 'refresh' THEN r.relispopulated
                   WHEN 'adopt' THEN k.oid IS NOT NULL
                   ELSE false
               END AS is_done
    FROM job
    CROSS JOIN jsonb_array_elements(pg_temp.task_list()) WITH ORDINALITY AS listed (facts, place)
    LEFT JOIN pg_class AS r ON r.oid = to_regclass(listed.facts ->> 'relation')
    LEFT JOIN pg_constraint AS k ON k.conrelid = r.oid AND k.conname = listed.facts ->> 'name';

CREATE TEMP VIEW open_task AS
    SELECT t.* FROM task AS t WHERE t.obstacle IS NULL AND NOT t.is_done;

CREATE FUNCTION pg_temp.task_warnings() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('The stored task %s is left out: %s.', t.facts, t.obstacle)
    FROM task AS t
    WHERE t.obstacle IS NOT NULL
    ORDER BY t.place;
$$;

-- These run one by one, beside readers and writers.
CREATE FUNCTION pg_temp.task_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT CASE t.action
               WHEN 'refresh' THEN format('REFRESH MATERIALIZED VIEW %s', t.relation)
               WHEN 'validate' THEN format('ALTER TABLE %s VALIDATE CONSTRAINT %I', t.relation, t.facts ->> 'name')
               WHEN 'analyze' THEN format('ANALYZE %s', t.relation)
           END
    FROM open_task AS t
    WHERE t.action IN ('refresh', 'validate', 'analyze')
    ORDER BY t.place;
$$;

CREATE FUNCTION pg_temp.drop_state_sequences() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('save_state', k.number, 'state', 'DROP SEQUENCE ' || k.qualified_prefix)
    FROM job_key AS k;
$$;

-- The last transaction.  It locks the tables only if there are foreign keys to adopt.
CREATE FUNCTION pg_temp.close_task_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_steps('add_constraints', t.place, t.relation::text,
        pg_temp.adoption_statements(t.relation, t.facts))
    FROM open_task AS t
    WHERE t.action = 'adopt';

    SELECT CASE
               WHEN job.stage = 'switched' OR (job.command = 'plan' AND NOT job.is_reversible)
                   THEN pg_temp.drop_state_sequences()
               WHEN job.command <> 'plan'
                   THEN pg_temp.add_steps('save_state', 0, 'state', pg_temp.state_statements('{"tasks": null}'))
           END
    FROM job;
$$;
