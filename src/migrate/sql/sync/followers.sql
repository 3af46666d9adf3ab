-- followers.sql: compares what we have added to the tables with what the job needs.

CREATE TEMP VIEW marked_table AS
    SELECT t.relation
    FROM our_trigger AS t
    UNION
    SELECT d.objoid
    FROM pg_description AS d
    WHERE d.classoid = 'pg_class'::regclass
      AND d.objsubid > 0
      AND d.description = (SELECT pg_temp.follower_comment());

-- The tables in which what has our names is this job's.  A partition that was
-- detached has followers and no mark, so an unmarked table counts unless another job has it.
CREATE TEMP VIEW our_table AS
    SELECT m.relation
    FROM marked_table AS m
    UNION
    SELECT i.relation
    FROM job
    CROSS JOIN column_instance AS i
    WHERE job.stage = 'preparing'
      AND NOT EXISTS (SELECT FROM pg_trigger AS t WHERE t.tgrelid = i.relation AND t.tgname = '~muid_migrate')
      AND NOT EXISTS (
          SELECT
          FROM pg_description AS d
          WHERE d.objoid = i.top_table
            AND d.classoid = 'pg_class'::regclass
            AND starts_with(d.description, pg_temp.follower_comment(''))
            AND d.description <> (SELECT pg_temp.follower_comment()))
      AND NOT EXISTS (
          SELECT
          FROM pg_attribute AS a
          WHERE a.attrelid = i.relation
            AND pg_temp.is_ours(a.attname)
            AND a.atttypid <> job.muid_type
            AND a.attname NOT IN (SELECT c.follower FROM changed_column AS c WHERE c.form <> 'id'));

CREATE TEMP VIEW our_column AS
    SELECT a.attrelid::regclass AS relation, a.attname, a.attnum
    FROM pg_attribute AS a
    WHERE a.attrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t))
      AND (pg_temp.is_ours(a.attname)
           OR col_description(a.attrelid, a.attnum) = (SELECT pg_temp.follower_comment())
           OR (a.attrelid, a.attnum) IN (SELECT c.relation, c.follower_attnum FROM changed_column AS c))
      AND a.attnum > 0
      AND a.attinhcount = 0;

CREATE TEMP VIEW our_check AS
    SELECT c.conrelid::regclass AS relation, c.conname
    FROM pg_constraint AS c
    WHERE c.conrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t))
      AND c.contype = 'c'
      AND pg_temp.is_ours(c.conname);

CREATE TEMP VIEW our_index AS
    SELECT i.indexrelid::regclass AS index_id, i.indrelid::regclass AS relation, c.relname, i.indisvalid
    FROM pg_index AS i
    JOIN pg_class AS c ON c.oid = i.indexrelid
    WHERE i.indrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t)) AND pg_temp.is_ours(c.relname);

CREATE FUNCTION pg_temp.review_followers() RETURNS void
LANGUAGE sql AS $$
    -- A table can be in one migration at a time.
    SELECT pg_temp.refuse('pg_class', a.attrelid, a.attnum,
        'is left from another migration, or has a name that this one needs; finish or abort that migration')
    FROM changed_table AS t
    JOIN pg_attribute AS a ON a.attrelid = t.oid
    WHERE pg_temp.is_ours(a.attname) AND t.oid NOT IN (SELECT o.relation FROM our_table AS o);

    SELECT pg_temp.refuse('pg_class', t.oid, 0, 'is part of another migration; finish or revert that one')
    FROM changed_table AS t
    JOIN pg_trigger AS other ON other.tgrelid = t.oid AND other.tgname = '!muid_migrate'
    WHERE other.oid NOT IN (SELECT own.oid FROM our_trigger AS own);

    -- SELECT * takes the followers into a view, rule or policy that is created meanwhile.
    SELECT pg_temp.refuse(d.classid, d.objid, 0,
        format('uses the shadow %I; create it again with a list of columns in place of *', a.attname))
    FROM our_table AS t
    JOIN pg_attribute AS a ON a.attrelid = t.relation
    JOIN pg_depend AS d
        ON d.refclassid = 'pg_class'::regclass AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum
    WHERE pg_temp.is_ours(a.attname) AND d.classid IN ('pg_rewrite'::regclass, 'pg_policy'::regclass);
$$;

CREATE FUNCTION pg_temp.not_null_check_name(column_name name) RETURNS name
IMMUTABLE LANGUAGE sql AS $$
    SELECT ('_muid_' || pg_temp.digest(column_name))::name;
$$;

-- The checks that let the switch set NOT NULL without a scan.  is_valid is null
-- for one that is missing.  A NOT NULL that is itself NOT VALID needs none.
CREATE TEMP VIEW not_null_check AS
    SELECT i.*, pg_temp.not_null_check_name(i.name) AS check_name, k.convalidated AS is_valid
    FROM column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    LEFT JOIN pg_constraint AS k
        ON k.conrelid = i.relation
        AND k.conname = pg_temp.not_null_check_name(i.name)
        AND c.follower_attnum IS NOT NULL
    WHERE i.is_leaf
      AND i.is_required
      AND NOT EXISTS (
          SELECT
          FROM pg_constraint AS n
          WHERE n.conrelid = i.relation AND n.contype = 'n' AND n.conkey[1] = i.attnum AND NOT n.convalidated);

CREATE FUNCTION pg_temp.needs_not_null_check(wanted_number int) RETURNS boolean
STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM column_instance AS i WHERE i.column_number = wanted_number AND i.is_required);
END;
$$;

-- The indexes that the switch needs: a follower of each of the user's, one for each
-- old key, and one for each column that finds its pending rows.  A revert has no such rows.
CREATE TEMP VIEW needed_index (relation, name, is_unique, purpose, definition) AS
    SELECT i.indrelid::regclass, i.follower, i.indisunique, 'follower', pg_temp.index_definition(i, true)
    FROM dependent_index AS i
    WHERE i.relkind = 'i' AND NOT i.is_on_view
    UNION ALL
    SELECT k.root, k.prefix || '_old', true, 'old key',
           concat(format('(%I)', k.old_column), ' TABLESPACE ' || quote_ident(i.spcname))
    FROM job_key AS k
    JOIN dependent_index AS i ON i.indrelid = k.root AND i.indisprimary
    UNION ALL
    SELECT i.relation,
           '_muid_' || pg_temp.digest(concat(format('%s.%I', i.relation, i.name),
                               CASE WHEN c.form <> 'id' THEN pg_temp.is_pending(c) END)),
           false, 'pending',
           -- An array or a text can be too long for an index.
           format('(%s) WHERE %s',
               CASE WHEN c.form = 'id' THEN quote_ident(i.follower) ELSE '(true)' END,
               pg_temp.is_pending(c))
    FROM job
    CROSS JOIN column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    WHERE i.is_leaf AND job.stage <> 'both keys'
    UNION ALL
    SELECT i.indrelid::regclass, pg_temp.spare_name(i), i.indisunique, 'spare', pg_temp.spare_definition(i)
    FROM job
    CROSS JOIN dependent_index AS i
    WHERE job.is_reversible AND job.stage <> 'both keys' AND pg_temp.needs_spare(i);

CREATE TEMP VIEW missing_index AS
    SELECT n.*
    FROM needed_index AS n
    WHERE (n.relation, n.name) NOT IN (SELECT o.relation, o.relname FROM our_index AS o WHERE o.indisvalid);

CREATE TEMP VIEW stale_column AS
    SELECT o.*
    FROM our_column AS o
    WHERE (o.relation, o.attnum) NOT IN (
        SELECT c.relation, c.follower_attnum FROM changed_column AS c WHERE c.follower_attnum IS NOT NULL);

CREATE TEMP VIEW stale_check AS
    SELECT o.*
    FROM our_check AS o
    WHERE (o.relation, o.conname) NOT IN (
        SELECT n.relation, n.check_name FROM not_null_check AS n WHERE n.is_valid IS NOT NULL);

-- A digest of all that our triggers and functions were made for.
CREATE FUNCTION pg_temp.sync_digest() RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.digest(concat(
                   (SELECT string_agg(format('%s %I %s %s %s', c.relation, c.name, c.attnum, c.is_declared,
                                          pg_temp.needs_not_null_check(c.column_number)),
                                      ' ' ORDER BY c.relation::text, c.attnum)
                    FROM changed_column AS c),
                   (SELECT string_agg(g.index_id::text, ' ' ORDER BY g.index_id::text) FROM guarded_index AS g),
                   -- They run as the role that made them, which either of these can shut out.
                   (SELECT string_agg(format('%s %s', t.relowner::regrole, t.relforcerowsecurity),
                        ' ' ORDER BY t.oid::regclass::text)
                    FROM changed_table AS t
                    WHERE NOT t.relispartition),
                   (SELECT string_agg(pg_temp.link_facts(k.number)::text, ' ' ORDER BY k.number) FROM job_key AS k),
                   pg_temp.has_deferrable_link(), job.stage = 'both keys', job.muid_schema))
    FROM job;
$$;

CREATE FUNCTION pg_temp.has_triggers() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT NOT EXISTS (SELECT i.relation
                       FROM column_instance AS i
                       JOIN changed_column AS c ON c.column_number = i.column_number
                       -- review_revert() has more to say of a column that has no old one.
                       WHERE c.follower_attnum IS NOT NULL OR NOT (SELECT pg_temp.has_both_keys())
                       EXCEPT
                       SELECT t.relation
                       FROM our_trigger AS t
                       WHERE t.tgname = '~muid_migrate')
        AND NOT EXISTS (
            SELECT
            FROM our_trigger AS t
            WHERE t.tgenabled <> 'A' AND t.tgname IN ('!muid_migrate', '~muid_migrate'));
$$;

CREATE FUNCTION pg_temp.has_followers_and_triggers() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT NOT EXISTS (SELECT FROM changed_column AS c WHERE c.follower_attnum IS NULL) AND pg_temp.has_triggers();
$$;

-- Whether the transaction of add_follower_steps() would have nothing to do.
CREATE FUNCTION pg_temp.followers_are_current() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT job.state ->> 'sync_digest' IS NOT DISTINCT FROM pg_temp.sync_digest()
        AND pg_temp.has_followers_and_triggers()
        AND NOT EXISTS (SELECT FROM not_null_check AS n WHERE n.is_valid IS NULL)
        AND NOT EXISTS (SELECT FROM stale_check)
           AND NOT EXISTS (SELECT FROM missing_signal_table)
        AND (job.command NOT IN ('plan', 'prepare')
             OR job.state -> 'excused' IS NOT DISTINCT FROM pg_temp.excuse_facts())
    FROM job;
$$;

CREATE FUNCTION pg_temp.is_prepared() RETURNS boolean
STABLE LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT job.stage FROM job) NOT IN ('preparing', 'both keys')
        OR EXISTS (SELECT FROM missing_index AS m WHERE m.purpose <> 'spare')
    THEN
        RETURN false;
    END IF;
    IF pg_temp.has_both_keys() THEN
        RETURN NOT EXISTS (SELECT FROM not_null_check AS n WHERE n.is_valid IS NOT true);
    END IF;
    RETURN pg_temp.followers_are_current() AND NOT EXISTS (SELECT FROM not_null_check AS n WHERE NOT n.is_valid);
END;
$$;

CREATE FUNCTION pg_temp.fail_as_unprepared() RETURNS void
LANGUAGE sql AS $$
    SELECT CASE
               WHEN job.stage = 'both keys' THEN pg_temp.fail(
                   format('the tables of %s have changed, or a trigger of muid-migrate on them is disabled',
                          job.name),
                   'Run ENABLE ALWAYS TRIGGER for "!muid_migrate" and "~muid_migrate", and this command again.')
               ELSE pg_temp.fail(format('the key of %s is not ready for the switch', job.name),
                   'Run "prepare" to its end, with any --before that the switch will have. '
                       || 'After DDL on the tables, run it again.')
           END
    FROM job;
$$;

CREATE FUNCTION pg_temp.need_prepared() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail_as_unprepared() WHERE NOT pg_temp.is_prepared();
$$;

-- A check is of no use unless our triggers keep right what it has found right.
CREATE FUNCTION pg_temp.need_triggers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail_as_unprepared() FROM job WHERE job.stage = 'new' OR NOT pg_temp.has_triggers();
$$;
