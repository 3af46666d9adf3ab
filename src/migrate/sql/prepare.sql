-- prepare.sql: adds the shadows and their indexes, and takes them away.
--
-- Each step comes from comparing the catalogs with what the job needs.  So a
-- second run carries on, and brings the job up to date with the user's DDL.

-- A shadow's comment says whose it is, even if DROP CASCADE has taken our trigger.
CREATE FUNCTION pg_temp.shadow_comment(prefix text)
RETURNS text
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT 'filled by muid-migrate for ' || prefix;
$$;

CREATE TEMP VIEW marked_table AS
    SELECT t.relation FROM our_trigger AS t
    UNION
    SELECT d.objoid
    FROM pg_description AS d
    WHERE
        d.classoid = 'pg_class'::regclass
        AND d.objsubid > 0
        AND d.description = (SELECT pg_temp.shadow_comment(job.prefix) FROM job);

-- The tables in which what has our names is this job's.  A partition that was
-- detached has shadows and no mark, so an unmarked table counts unless another job has it.
CREATE TEMP VIEW our_table AS
    SELECT m.relation FROM marked_table AS m
    UNION
    SELECT i.relation
    FROM
        job
        CROSS JOIN column_instance AS i
    WHERE
        job.stage = 'preparing'
        AND NOT EXISTS (
            SELECT FROM pg_trigger AS t WHERE t.tgrelid = i.relation AND t.tgname = '~muid_migrate'
        )
        AND NOT EXISTS (
            SELECT
            FROM pg_description AS d
            WHERE
                d.objoid = i.top_table
                AND d.classoid = 'pg_class'::regclass
                AND starts_with(d.description, pg_temp.shadow_comment(''))
                AND d.description <> pg_temp.shadow_comment(job.prefix)
        )
        AND NOT EXISTS (
            SELECT
            FROM pg_attribute AS a
            WHERE a.attrelid = i.relation AND pg_temp.is_ours(a.attname) AND a.atttypid <> job.muid_type
        );

CREATE TEMP VIEW our_column AS
    SELECT a.attrelid::regclass AS relation, a.attname, a.attnum
    FROM pg_attribute AS a
    WHERE
        a.attrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t))
        AND pg_temp.is_ours(a.attname)
        AND a.attinhcount = 0;

CREATE TEMP VIEW our_check AS
    SELECT c.conrelid::regclass AS relation, c.conname
    FROM pg_constraint AS c
    WHERE
        c.conrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t))
        AND c.contype = 'c'
        AND pg_temp.is_ours(c.conname);

CREATE TEMP VIEW our_index AS
    SELECT i.indexrelid::regclass AS index_id, i.indrelid::regclass AS relation, c.relname, i.indisvalid
    FROM
        pg_index AS i
        JOIN pg_class AS c ON c.oid = i.indexrelid
    WHERE i.indrelid = ANY (ARRAY(SELECT t.relation::oid FROM our_table AS t)) AND pg_temp.is_ours(c.relname);

-- A table can be in one migration at a time.
CREATE FUNCTION pg_temp.review_shadows()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.refuse(
            'pg_class',
            a.attrelid,
            a.attnum,
            'is left from another migration, or has a name that this one needs; finish or abort that migration'
        )
    FROM
        changed_table AS t
        JOIN pg_attribute AS a ON a.attrelid = t.oid
    WHERE pg_temp.is_ours(a.attname) AND t.oid NOT IN (SELECT o.relation FROM our_table AS o);
$$;

CREATE FUNCTION pg_temp.not_null_check_name(column_name name)
RETURNS name
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT ('_muid_' || md5(column_name))::name;
$$;

-- The checks that let the switch set NOT NULL without a scan.  is_valid is null
-- for one that is missing.  A NOT NULL that is itself NOT VALID needs none.
CREATE TEMP VIEW not_null_check AS
    SELECT i.*, pg_temp.not_null_check_name(i.name) AS check_name, k.convalidated AS is_valid
    FROM
        column_instance AS i
        JOIN changed_column AS c ON c.ordinal = i.ordinal
        LEFT JOIN pg_constraint AS k
            ON k.conrelid = i.relation
            AND k.conname = pg_temp.not_null_check_name(i.name)
            AND c.shadow_attnum IS NOT NULL
    WHERE
        i.is_leaf
        AND i.is_required
        AND NOT EXISTS (
            SELECT
            FROM pg_constraint AS n
            WHERE
                n.conrelid = i.relation
                AND n.contype = 'n'
                AND n.conkey[1] = i.attnum
                AND NOT n.convalidated
        );

CREATE FUNCTION pg_temp.needs_not_null_check(column_ordinal int)
RETURNS boolean
STABLE
LANGUAGE plpgsql
AS $$
BEGIN
    RETURN EXISTS (SELECT FROM column_instance AS i WHERE i.ordinal = column_ordinal AND i.is_required);
END;
$$;

-- The indexes that the switch needs: a shadow of each of the user's, one for the
-- old key, and one for each column that finds its pending rows.
CREATE TEMP VIEW needed_index (relation, name, is_unique, is_kept, definition) AS
    SELECT i.indrelid::regclass, i.shadow, i.indisunique, true, pg_temp.index_definition(i, true)
    FROM dependent_index AS i
    WHERE i.relkind = 'i' AND NOT i.is_on_view
    UNION ALL
    SELECT
        job.root,
        job.prefix || '_old',
        true,
        true,
        concat(format('(%I)', job.key), ' TABLESPACE ' || quote_ident(i.spcname))
    FROM
        job
        JOIN dependent_index AS i ON i.indrelid = job.root AND i.indisprimary
    UNION ALL
    SELECT
        i.relation,
        '_muid_' || md5(format('%s.%I', i.relation, i.name)),
        false,
        false,
        format('(%I) WHERE %s', i.shadow, pg_temp.is_pending(i.name, i.shadow))
    FROM column_instance AS i
    WHERE i.is_leaf;

CREATE TEMP VIEW missing_index AS
    SELECT n.*
    FROM needed_index AS n
    WHERE (n.relation, n.name) NOT IN (SELECT o.relation, o.relname FROM our_index AS o WHERE o.indisvalid);

CREATE TEMP VIEW stale_column AS
    SELECT o.*
    FROM our_column AS o
    WHERE
        (o.relation, o.attnum) NOT IN (
            SELECT c.relation, c.shadow_attnum FROM changed_column AS c WHERE c.shadow_attnum IS NOT NULL
        );

CREATE TEMP VIEW stale_check AS
    SELECT o.*
    FROM our_check AS o
    WHERE
        (o.relation, o.conname) NOT IN (
            SELECT n.relation, n.check_name FROM not_null_check AS n WHERE n.is_valid IS NOT NULL
        );

-- A digest of all that our triggers and functions were made for.
CREATE FUNCTION pg_temp.sync_digest()
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        md5(
            concat(
                (
                    SELECT
                        string_agg(
                            format(
                                '%s %I %s %s',
                                c.relation,
                                c.name,
                                c.attnum,
                                pg_temp.needs_not_null_check(c.ordinal)
                            ),
                            ' '
                            ORDER BY c.relation::text, c.attnum
                        )
                    FROM changed_column AS c
                ),
                (SELECT string_agg(g.index_id::text, ' ' ORDER BY g.index_id::text) FROM guarded_index AS g),
                pg_temp.has_deferrable_link(),
                job.muid_schema
            )
        )
    FROM job;
$$;

CREATE FUNCTION pg_temp.has_shadows_and_triggers()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT
        NOT EXISTS (SELECT FROM changed_column AS c WHERE c.shadow_attnum IS NULL)
        AND NOT EXISTS (
            SELECT i.relation FROM column_instance AS i
            EXCEPT
            SELECT t.relation FROM our_trigger AS t WHERE t.tgname = '~muid_migrate' AND t.tgenabled = 'A'
        );
$$;

-- Whether the transaction of add_shadow_steps() would have nothing to do.
CREATE FUNCTION pg_temp.shadows_are_current()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT
        job.state ->> 'sync_digest' IS NOT DISTINCT FROM pg_temp.sync_digest()
        AND pg_temp.has_shadows_and_triggers()
        AND NOT EXISTS (SELECT FROM not_null_check AS n WHERE n.is_valid IS NULL)
        AND NOT EXISTS (SELECT FROM stale_check)
    FROM job;
$$;

CREATE FUNCTION pg_temp.is_prepared()
RETURNS boolean
STABLE
LANGUAGE plpgsql
AS $$
BEGIN
    IF (SELECT job.stage FROM job) <> 'preparing' OR EXISTS (SELECT FROM missing_index) THEN
        RETURN false;
    END IF;
    IF pg_temp.was_prepared_by_1_1() THEN
        RETURN pg_temp.is_prepared_for_1_1();
    END IF;
    RETURN pg_temp.shadows_are_current()
    AND NOT EXISTS (SELECT FROM not_null_check AS n WHERE NOT n.is_valid);
END;
$$;

CREATE FUNCTION pg_temp.need_prepared()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.fail(
            format('%s is not ready for the switch', job.root),
            'Run "prepare" to its end. After DDL on the tables, run it again.'
        )
    FROM job
    WHERE NOT pg_temp.is_prepared();
$$;

-- Every transaction but the last begins with this.
CREATE FUNCTION pg_temp.remove_sync_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'drop_our_triggers',
            0,
            t.relation::text,
            format('DROP TRIGGER %I ON %s', t.tgname, t.relation)
        )
    FROM our_trigger AS t
    WHERE t.tgparentid = 0;

    -- In one statement, as some depend on others.
    SELECT
        pg_temp.add_step(
            'drop_our_functions',
            0,
            'all',
            'DROP FUNCTION ' || string_agg(f.function_id::text, E',\n    ' ORDER BY f.proname)
        )
    FROM our_function AS f;
$$;

CREATE FUNCTION pg_temp.remove_stale_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'drop_our_checks',
            0,
            s.relation::text,
            format('ALTER TABLE %s DROP CONSTRAINT %I', s.relation, s.conname)
        )
    FROM stale_check AS s;

    SELECT
        pg_temp.add_step(
            'drop_our_columns',
            0,
            s.relation::text,
            format('ALTER TABLE %s DROP %I', s.relation, s.attname)
        )
    FROM stale_column AS s;
$$;

-- Our sequences belong to the key's shadow, so that they go with it.
CREATE FUNCTION pg_temp.add_sequence(suffix text, bounds text)
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'add_sequences',
            0,
            created.name,
            format('CREATE SEQUENCE %s %s', created.name, bounds),
            format('REVOKE ALL ON SEQUENCE %s FROM ', created.name) || (
                SELECT string_agg(pg_temp.grantee_name(g.id), ', ')
                FROM pg_temp.default_grantees('S') AS g (id)
                WHERE g.id = 0 OR pg_get_userbyid(g.id) <> current_user
            ),
            format('ALTER SEQUENCE %s OWNER TO %s', created.name, t.relowner::regrole),
            format('ALTER SEQUENCE %s OWNED BY %s.%I', created.name, job.root, k.shadow),
            CASE
                WHEN suffix = '_secret' THEN format(
                    'SELECT FROM setval(%L, uuid_hash_extended(gen_random_uuid(), 0))',
                    created.name
                )
            END
        )
    FROM
        job
        JOIN pg_class AS t ON t.oid = job.root
        JOIN changed_column AS k ON k.is_key
        CROSS JOIN LATERAL concat(job.qualified_prefix, suffix) AS created (name)
    WHERE k.shadow_attnum IS NULL OR to_regclass(created.name) IS NULL;
$$;

CREATE FUNCTION pg_temp.add_not_null_check_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'add_not_null_checks',
            n.ordinal,
            n.relation::text,
            format(
                'ALTER TABLE %s ADD CONSTRAINT %I CHECK (%I IS NOT NULL) NOT VALID',
                n.relation,
                n.check_name,
                n.shadow
            )
        )
    FROM not_null_check AS n
    WHERE n.is_valid IS NULL;
$$;

-- The transaction with which "prepare" begins.
CREATE FUNCTION pg_temp.add_shadow_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.remove_sync_steps();
    SELECT pg_temp.remove_stale_steps();

    -- PostgreSQL rewrites a table to add a column of a domain that has a check, as
    -- in the SQL edition.  No other transaction sees the check gone.
    SELECT
        pg_temp.add_step(
            'lift_domain_check',
            0,
            k.conname,
            format('ALTER DOMAIN %s DROP CONSTRAINT %I', job.muid_type, k.conname)
        ),
        pg_temp.add_step(
            'restore_domain_check',
            0,
            k.conname,
            format(
                'ALTER DOMAIN %s ADD CONSTRAINT %I CHECK (%s) NOT VALID',
                job.muid_type,
                k.conname,
                pg_get_expr(k.conbin, 0)
            )
        )
    FROM
        job
        JOIN pg_constraint AS k ON k.contypid = job.muid_type
    WHERE EXISTS (SELECT FROM changed_column AS c WHERE c.shadow_attnum IS NULL);

    -- The default satisfies our check of NOT NULL when our trigger is disabled or gone.
    SELECT
        pg_temp.add_step(
            'add_shadows',
            c.attnum,
            c.relation::text,
            CASE
                WHEN c.shadow_attnum IS NULL THEN format(
                    'ALTER TABLE %s ADD %I %s',
                    c.relation,
                    c.shadow,
                    job.muid_type
                )
            END,
            CASE
                WHEN pg_temp.needs_not_null_check(c.ordinal) THEN format(
                    'ALTER TABLE %s ALTER %I SET DEFAULT %s',
                    c.relation,
                    c.shadow,
                    (SELECT pg_temp.stand_in())
                )
            END,
            format('COMMENT ON COLUMN %s.%I IS %L', c.relation, c.shadow, pg_temp.shadow_comment(job.prefix))
        )
    FROM
        job
        CROSS JOIN changed_column AS c;

    -- The secret is a sequence's value, since anyone can read a comment or a function.
    SELECT
        pg_temp.add_sequence('', counter.bounds),
        CASE
            WHEN job.slot_source = 'counter' THEN pg_temp.add_sequence('_writers', counter.bounds)
        END,
        CASE
            WHEN job.has_secret THEN pg_temp.add_sequence('_secret', 'MINVALUE -9223372036854775808')
        END
    FROM
        job
        CROSS JOIN format('MINVALUE 0 MAXVALUE %s CYCLE', pg_temp.slots_per_instant() - 1) AS counter (
            bounds
        );

    SELECT pg_temp.add_sync_steps();
    SELECT pg_temp.add_not_null_check_steps();

    SELECT
        pg_temp.add_step(
            'save_state',
            0,
            'state',
            pg_temp.state_statement(
                jsonb_build_object(
                    'options',
                    job.options,
                    'slot_source',
                    job.slot_source,
                    'has_secret',
                    job.has_secret,
                    'sync_digest',
                    pg_temp.sync_digest()
                )
            )
        )
    FROM job;
$$;

-- Before the backfill: the indexes that a kill left invalid, or whose originals are gone.
CREATE FUNCTION pg_temp.drop_index_statements()
RETURNS SETOF text
LANGUAGE sql
AS $$
    SELECT format('DROP INDEX CONCURRENTLY %s', o.index_id)
    FROM our_index AS o
    WHERE
        NOT o.indisvalid
        OR (o.relation, o.relname) NOT IN (SELECT n.relation, n.name FROM needed_index AS n)
    ORDER BY 1;
$$;

CREATE FUNCTION pg_temp.validate_check_statements()
RETURNS SETOF text
LANGUAGE sql
AS $$
    SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', n.relation, n.check_name)
    FROM not_null_check AS n
    WHERE n.is_valid IS NOT true
    ORDER BY 1;
$$;

-- After the backfill, one by one.  None blocks a writer.  ANALYZE is so that
-- queries are planned well from the moment of the switch.
CREATE FUNCTION pg_temp.build_statements()
RETURNS SETOF text
LANGUAGE sql
AS $$
    (
        SELECT
            format(
                'CREATE %sINDEX CONCURRENTLY %I ON %s %s',
                CASE
                    WHEN m.is_unique THEN 'UNIQUE '
                END,
                m.name,
                m.relation,
                m.definition
            )
        FROM missing_index AS m
        ORDER BY 1
    )
    UNION ALL
    SELECT pg_temp.validate_check_statements()
    UNION ALL
    (
        SELECT
            format('ANALYZE %s (%s)', c.relation, string_agg(quote_ident(c.shadow), ', ' ORDER BY c.attnum))
        FROM changed_column AS c
        GROUP BY c.relation
        ORDER BY min(c.ordinal)
    );
$$;

-- Dropping a shadow drops its checks and sequences.
CREATE FUNCTION pg_temp.abort_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.remove_sync_steps();
    SELECT pg_temp.add_step('drop_our_indexes', 0, o.relname, format('DROP INDEX %s', o.index_id))
    FROM our_index AS o;
    SELECT
        pg_temp.add_step(
            'drop_our_columns',
            0,
            o.relation::text,
            format('ALTER TABLE %s DROP %I', o.relation, o.attname)
        )
    FROM our_column AS o;
$$;
