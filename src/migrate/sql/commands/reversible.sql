-- reversible.sql: what "switch --reversible" and "revert" add to an exchange of the columns.
--
-- Both run the steps of switch.sql, but keep the outgoing columns.  In the same
-- transaction they then make those the followers, with the steps of prepare.sql.

CREATE FUNCTION pg_temp.keeps_outgoing_columns() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT job.is_reversible OR job.command = 'revert' FROM job;
$$;

-- Why the old keys cannot stay in use.
CREATE FUNCTION pg_temp.obstacles_to_both_keys() RETURNS SETOF text
STABLE LANGUAGE sql AS $$
    SELECT obstacle.reason
    FROM (SELECT format('%s.%I needs a default that makes an old key for a row of new code; give it one',
                     k.root, k.name)
          FROM job_key AS k
          WHERE pg_temp.is_constant(pg_temp.old_key_default(k)) IS NOT false
          UNION ALL
          SELECT format('%s.%I has a default, so a trigger cannot tell which key was written', d.relation, d.name)
          FROM link_default AS d
          UNION ALL
          SELECT format('%s.%I has the domain %s, which has a default or takes no null',
              c.relation, c.name, c.old_type)
          FROM changed_column AS c
          JOIN pg_type AS t ON t.oid = c.old_type
          WHERE NOT c.is_key AND (t.typdefaultbin IS NOT NULL OR pg_temp.rejects_null(c.old_type))
          UNION ALL
          SELECT format('materialized view %s uses the key, and could not be read for a while', v.relation)
          FROM dependent_view AS v
          WHERE v.is_materialized
          UNION ALL
          SELECT format('%s.%I has the name that an old column needs', c.relation, pg_temp.old_name(c.name))
          FROM changed_column AS c
          WHERE EXISTS (SELECT
                        FROM pg_attribute AS a
                        WHERE a.attrelid = c.relation AND a.attname = pg_temp.old_name(c.name))
             OR EXISTS (SELECT
                        FROM changed_column AS other
                        WHERE other.relation = c.relation
                          AND other.column_number < c.column_number
                          AND pg_temp.old_name(other.name) = pg_temp.old_name(c.name))
          UNION ALL
          SELECT format('%s would fire before the one that fills in both keys; rename it',
              pg_temp.describe('pg_trigger', t.oid))
          FROM changed_table AS c
          JOIN pg_trigger AS t ON t.tgrelid = c.oid
          WHERE t.tgname < '!muid_migrate' AND pg_temp.trigger_is(t.tgtype, 'before', 'row')
          UNION ALL
          SELECT format(
              concat('trigger function %s would get muids, but find old keys in muid_before; ',
                     'with the search_path of new code, run ALTER FUNCTION %1$s SET search_path FROM CURRENT'),
              reaching.function_id)
          FROM pg_temp.triggers_that_reach_old_views() AS reaching (function_id)
          UNION ALL
          SELECT pg_temp.old_view_obstacles()) AS obstacle (reason)
    WHERE obstacle.reason IS NOT NULL;
$$;

CREATE FUNCTION pg_temp.review_both_keys() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO refusal
    SELECT 'for --reversible, ' || obstacle.reason
    FROM pg_temp.obstacles_to_both_keys() AS obstacle (reason);
$$;

-- What is at risk while both keys are in use.  It needs a review first.
CREATE FUNCTION pg_temp.reversible_notes() RETURNS SETOF text
LANGUAGE sql AS $$
    DELETE FROM note;
    SELECT pg_temp.note('types', format('It would be refused: %s.', obstacle.reason))
    FROM pg_temp.obstacles_to_both_keys() AS obstacle (reason);
    SELECT pg_temp.note_old_views();
    SELECT pg_temp.listed_notes();
$$;

CREATE FUNCTION pg_temp.ask_of_old_code() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_together('old code', 'old-code',
        'While both keys are in use, these see muids even when old code uses them.', shared.name, shared.evidence)
    FROM (SELECT v.relation::text, format('view %s shows the new keys', v.relation)
          FROM dependent_view AS v
          WHERE NOT v.is_materialized AND v.relation IN (SELECT r.relation FROM retyped_column AS r)
          UNION ALL
          SELECT pg_temp.name_of('pg_policy', p.oid), pg_temp.describe('pg_policy', p.oid)
          FROM dependent_policy AS p
          UNION ALL
          SELECT f.function_id::text,
                 concat('function ', f.function_id,
                     CASE
                         WHEN pg_temp.path_lacks(f.proconfig, 'muid_before') IS NULL
                             THEN ', though a table without a schema is then the view in muid_before'
                     END)
          FROM suspect_function AS f) AS shared (name, evidence);
$$;

-- What the user has made of the old columns, which "finish" drops and "revert" renames.
CREATE TEMP VIEW user_of_old_column AS
    SELECT d.classid, d.objid, o.relation, o.attname
    FROM our_column AS o
    JOIN pg_depend AS d
        ON d.refclassid = 'pg_class'::regclass AND d.refobjid = o.relation AND d.refobjsubid = o.attnum
    LEFT JOIN pg_proc AS p ON d.classid = 'pg_proc'::regclass AND p.oid = d.objid
    LEFT JOIN pg_class AS c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid
    LEFT JOIN pg_constraint AS k ON d.classid = 'pg_constraint'::regclass AND k.oid = d.objid
    LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    WHERE
        -- trigger.sql sees to the triggers, and a default, a sequence or NOT NULL is part of its column.
        d.classid NOT IN ('pg_trigger'::regclass, 'pg_attrdef'::regclass)
        AND c.relkind IS DISTINCT FROM 'S'
        AND k.contype IS DISTINCT FROM 'n'
        AND NOT pg_temp.is_ours(coalesce(p.proname, c.relname, k.conname, ''))
        AND NOT EXISTS (SELECT FROM old_view AS v WHERE v.relation = r.ev_class);

CREATE FUNCTION pg_temp.review_revert() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.refuse('pg_class', c.relation, c.attnum,
        'refers to the key and has no old column; drop its foreign key, and give it with --link to a later "prepare"')
    FROM changed_column AS c
    WHERE c.follower_attnum IS NULL;

    SELECT pg_temp.refuse('pg_class', s.relation, s.attnum,
        'is an old column whose link is gone; add its foreign key again')
    FROM stale_column AS s;

    SELECT pg_temp.refuse(u.classid, u.objid, 0, 'uses both the old and the new keys')
    FROM user_of_old_column AS u
    WHERE (u.classid, u.objid) IN (SELECT d.catalog, d.id FROM dependent AS d);

    SELECT pg_temp.refuse('pg_class', d.relation, d.attnum, 'has a default that is a muid') FROM link_default AS d;

    -- The guard names its column in a string, so PostgreSQL knows of no dependency.
    SELECT pg_temp.refuse('pg_trigger', t.oid, 0,
        'guards the polls of a column that would no longer be a muid; drop it')
    FROM column_instance AS i
    JOIN pg_trigger AS t ON t.tgrelid = i.relation
    JOIN pg_proc AS f ON f.oid = t.tgfoid
    WHERE f.proname = 'muid_guard_horizon'
      AND t.tgparentid = 0
      AND t.tgargs = convert_to(i.name, getdatabaseencoding()) || '\x00'::bytea;

    SELECT pg_temp.refuse('pg_class', v.relation, 0, 'uses the key, and could not be read for a while')
    FROM dependent_view AS v
    WHERE v.is_materialized;
$$;

-- The second half of the transaction.  The first has stored the job's new stage.
CREATE FUNCTION pg_temp.make_outgoing_columns_followers() RETURNS void
LANGUAGE sql AS $$
    UPDATE job
    SET state = s.comment::jsonb, was_reversible = true
    FROM job_key AS k
    JOIN state_sequence AS s ON s.root = k.root;
    UPDATE job_key SET has_pairs = true;
    SELECT pg_temp.enter_stage(job.state ->> 'stage') FROM job;
    SELECT pg_temp.discover();
    SELECT pg_temp.run_in_user_path(pg_temp.adopt_spare_indexes());
    SELECT pg_temp.run_in_user_path(pg_temp.statements_of('add'));
    SELECT pg_temp.read_state();

    -- Each link was right a moment ago, so "revert" can start at once.
    SELECT pg_temp.begin_check() WHERE pg_temp.has_both_keys();
    SELECT pg_temp.end_check() WHERE pg_temp.has_both_keys();
$$;
