-- prepare.sql: adds the followers and their indexes, and takes them away.
--
-- Each step comes from what followers.sql finds missing or stale.  So a second run
-- carries on, and brings the job up to date with the user's DDL.

-- A condition of --where that only the database has must outlast the triggers, if others follow them.
CREATE FUNCTION pg_temp.remove_sync_steps(keeps_conditions boolean) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_triggers', 0, t.relation::text,
        format('DROP TRIGGER %I ON %s', t.tgname, t.relation))
    FROM our_trigger AS t
    WHERE t.tgparentid = 0;

    -- In one statement, as some depend on others.
    SELECT pg_temp.add_step('drop_our_functions', 0, 'all',
        'DROP FUNCTION ' || string_agg(f.function_id::text, E',\n    ' ORDER BY f.proname))
    FROM our_function AS f
    WHERE NOT keeps_conditions
       OR NOT EXISTS (SELECT
                      FROM declared_link AS d
                      WHERE NOT d.is_given AND to_regproc(pg_temp.stored_condition(d)) = f.function_id::oid);
$$;

CREATE FUNCTION pg_temp.remove_stale_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_checks', 0, s.relation::text,
        format('ALTER TABLE %s DROP CONSTRAINT %I', s.relation, s.conname))
    FROM stale_check AS s;

    SELECT pg_temp.add_step('drop_our_columns', 0, s.relation::text,
        format('ALTER TABLE %s DROP %I', s.relation, s.attname))
    FROM stale_column AS s;
$$;

-- Our sequences belong to the key's muid column, so that "abort" drops them with it.
CREATE FUNCTION pg_temp.add_sequence(key job_key, suffix text, bounds text) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_sequences', 0, created.name,
        format('CREATE SEQUENCE %s %s', created.name, bounds),
        pg_temp.revoke_default_privileges('SEQUENCE ' || created.name, 'S'),
        format('ALTER SEQUENCE %s OWNER TO %s', created.name, t.relowner::regrole),
        format('ALTER SEQUENCE %s OWNED BY %s.%I', created.name, key.root, key.new_column),
        CASE
            WHEN suffix = '_secret'
                THEN format('SELECT FROM setval(%L, uuid_hash_extended(gen_random_uuid(), 0))', created.name)
        END)
    FROM pg_class AS t
    CROSS JOIN concat(key.qualified_prefix, suffix) AS created (name)
    WHERE t.oid = key.root
      AND ((pg_temp.column_of(key)).follower_attnum IS NULL OR to_regclass(created.name) IS NULL);
$$;

-- The secret is a sequence's value, since anyone can read a comment or a function.
CREATE FUNCTION pg_temp.add_sequences(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    slots CONSTANT text := format('MINVALUE 0 MAXVALUE %s CYCLE', pg_temp.slots_per_instant() - 1);
BEGIN
    PERFORM pg_temp.add_sequence(key, '', slots);
    PERFORM pg_temp.add_sequence(key, '_writers', slots) WHERE key.slot_source = 'counter';
    PERFORM pg_temp.add_sequence(key, '_secret', 'MINVALUE -9223372036854775808') WHERE key.has_secret;
END;
$$;

CREATE FUNCTION pg_temp.drop_id_sequences() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_columns', 0, s.name, 'DROP SEQUENCE ' || s.name)
    FROM job_key AS k
    CROSS JOIN LATERAL unnest(ARRAY[k.qualified_prefix || '_secret', k.qualified_prefix || '_writers']) AS s (name)
    WHERE to_regclass(s.name) IS NOT NULL;
$$;

CREATE FUNCTION pg_temp.add_not_null_check_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_not_null_checks', n.column_number, n.relation::text,
        format('ALTER TABLE %s ADD CONSTRAINT %I CHECK (%I IS NOT NULL) NOT VALID',
            n.relation, n.check_name, n.follower))
    FROM not_null_check AS n
    WHERE n.is_valid IS NULL;
$$;

CREATE FUNCTION pg_temp.add_muid_columns() RETURNS void
LANGUAGE sql AS $$
    -- PostgreSQL rewrites a table to add a column of a domain that has a check, as
    -- in the SQL edition.  No other transaction sees the check gone.
    SELECT pg_temp.add_step('lift_domain_check', 0, k.conname,
               format('ALTER DOMAIN %s DROP CONSTRAINT %I', job.muid_type, k.conname)),
           pg_temp.add_step('restore_domain_check', 0, k.conname,
               format('ALTER DOMAIN %s ADD CONSTRAINT %I CHECK (%s) NOT VALID',
                   job.muid_type, k.conname, pg_get_expr(k.conbin, 0)))
    FROM job
    JOIN pg_constraint AS k ON k.contypid = job.muid_type
    WHERE EXISTS (SELECT FROM changed_column AS c WHERE c.follower_attnum IS NULL);

    -- The default satisfies our check of NOT NULL when our trigger is disabled or gone.
    SELECT pg_temp.add_step('add_followers', c.attnum, c.relation::text,
        CASE
            WHEN c.follower_attnum IS NULL
                THEN format('ALTER TABLE %s ADD %I %s', c.relation, c.follower, c.new_type)
        END,
        CASE
            WHEN pg_temp.needs_not_null_check(c.column_number)
                THEN format('ALTER TABLE %s ALTER %I SET DEFAULT %s', c.relation, c.follower,
                    pg_temp.as_value(c, (SELECT pg_temp.placeholder())))
        END,
        format('COMMENT ON COLUMN %s.%I IS %L', c.relation, c.follower, pg_temp.follower_comment()))
    FROM changed_column AS c;
$$;

-- Replaces our triggers and functions, and adds the checks that are missing.
CREATE FUNCTION pg_temp.add_trigger_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.remove_sync_steps(keeps_conditions => true);
    SELECT pg_temp.add_sequences(k) FROM job_key AS k;
    SELECT pg_temp.add_lookup_steps();
    SELECT pg_temp.add_not_null_check_steps();
    SELECT CASE WHEN pg_temp.has_both_keys() THEN pg_temp.add_both_keys_steps() ELSE pg_temp.add_sync_steps() END;
$$;

-- The transaction with which "prepare" begins, and the second half of those in reversible.sql.
CREATE FUNCTION pg_temp.add_follower_steps() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    facts jsonb := jsonb_build_object('sync_digest', pg_temp.sync_digest(), 'check', NULL);
BEGIN
    PERFORM pg_temp.remove_stale_steps();
    PERFORM pg_temp.add_trigger_steps();
    IF pg_temp.has_both_keys() THEN
        PERFORM pg_temp.add_old_views();
        facts := facts || jsonb_build_object('made_schema', to_regnamespace('muid_before') IS NULL);
    ELSE
        PERFORM pg_temp.add_muid_columns();
        PERFORM pg_temp.add_signal_tables();
        facts := facts || jsonb_build_object('stage', 'preparing', 'excused', pg_temp.excuse_facts(),
            'answered', pg_temp.answer_facts());
    END IF;
    PERFORM pg_temp.add_steps('save_state', 0, 'state', pg_temp.state_statements(facts));
END;
$$;

-- Before the backfill: the indexes that a kill left invalid, or whose originals are gone.
CREATE FUNCTION pg_temp.drop_index_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('DROP INDEX CONCURRENTLY %s', o.index_id)
    FROM our_index AS o
    WHERE NOT o.indisvalid OR (o.relation, o.relname) NOT IN (SELECT n.relation, n.name FROM needed_index AS n)
    ORDER BY 1;
$$;

CREATE FUNCTION pg_temp.validate_check_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', n.relation, n.check_name)
    FROM not_null_check AS n
    WHERE n.is_valid IS NOT true
    ORDER BY 1;
$$;

-- After the backfill, one by one.  None blocks a writer.
CREATE FUNCTION pg_temp.build_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    (SELECT format('CREATE %sINDEX CONCURRENTLY %I ON %s %s',
         CASE WHEN m.is_unique THEN 'UNIQUE ' END, m.name, m.relation, m.definition)
     FROM missing_index AS m
     ORDER BY 1)
    UNION ALL
    SELECT pg_temp.validate_check_statements();
$$;

-- So that queries are planned well from the moment of the switch.
CREATE FUNCTION pg_temp.analyze_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('ANALYZE %s (%s)', c.relation, string_agg(quote_ident(c.follower), ', ' ORDER BY c.attnum))
    FROM changed_column AS c
    GROUP BY c.relation
    ORDER BY min(c.column_number);
$$;

-- Dropping a follower drops its checks and sequences.
CREATE FUNCTION pg_temp.abort_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.remove_sync_steps(keeps_conditions => false);
    SELECT pg_temp.drop_signal_tables();
    SELECT pg_temp.drop_pair_tables();
    SELECT pg_temp.add_step('drop_our_indexes', 0, o.relname, format('DROP INDEX %s', o.index_id))
    FROM our_index AS o;
    SELECT pg_temp.add_step('drop_our_columns', 0, o.relation::text,
        format('ALTER TABLE %s DROP %I', o.relation, o.attname))
    FROM our_column AS o;
$$;
