-- lookups.sql: the functions that our triggers call, to read a row and to make or find an id.
--
-- They stay in the database for as long as the user likes, and must outlast the
-- user's DDL.  So each name of the user's is in a function with a standard SQL body,
-- which PostgreSQL stores parsed: it follows a rename, and makes DROP and ALTER TYPE refuse.

-- The name of a function of ours for one column.
CREATE FUNCTION pg_temp.function_for(purpose text, changed changed_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('%s_%s_%s_%s', job.qualified_prefix, purpose, changed.relation::oid, changed.attnum) FROM job;
$$;

-- These read one column of a row, and are inlined where they are called.
CREATE FUNCTION pg_temp.add_readers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_functions', 1, c.relation::text,
        format('CREATE FUNCTION %s(%s) RETURNS %s STABLE RETURN ($1).%I::%3$s',
            pg_temp.function_for('read', c), c.relation,
            concat(c.family, CASE WHEN c.form = 'array' THEN '[]' END),
            c.old_column))
    FROM changed_column AS c;

    SELECT pg_temp.add_step('add_functions', 1, k.prefix,
        format('CREATE FUNCTION %s_time(%s) RETURNS %s STABLE RETURN ($1).%I::%3$s',
            k.qualified_prefix, k.root, pg_temp.source_type(k), k.options ->> 'time'))
    FROM job_key AS k
    WHERE k.options ? 'time';
$$;

-- The backfill counts up with nextval().  In a writer's session that would change
-- lastval(), so writers count down in another sequence, with setval() under a lock.
-- The lock ends with its subtransaction, whose rollback does not undo setval().
CREATE FUNCTION pg_temp.add_counter_functions(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_functions', 2, key.prefix,
        format('CREATE FUNCTION %s_count_down(counter regclass) RETURNS bigint LANGUAGE plpgsql AS %s',
               key.qualified_prefix,
               pg_temp.dollar_quoted(pg_temp.render($template$DECLARE
    slot bigint;
BEGIN
    PERFORM pg_advisory_xact_lock({lock_class}, counter::oid::int);
    slot := setval(counter, (coalesce(pg_sequence_last_value(counter), 0) + {slots} - 1) % {slots});
    RAISE SQLSTATE 'MUID0';
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
    RETURN slot;
END$template$, ARRAY[ARRAY['lock_class', pg_temp.lock_class()::text],
                                         ARRAY['slots', pg_temp.slots_per_instant()::text]]))),
        pg_temp.render($template$CREATE FUNCTION {prefix}_next_slot() RETURNS bigint RETURN CASE
    WHEN current_setting('muid_migrate.backfill', true) = 'on' THEN nextval({backfill_counter})
    ELSE {prefix}_count_down({writers_counter})
END$template$, ARRAY[
            ARRAY['prefix', key.qualified_prefix],
            ARRAY['backfill_counter', quote_literal(key.qualified_prefix)],
            ARRAY['writers_counter', quote_literal(key.qualified_prefix || '_writers')]]));
$$;

CREATE FUNCTION pg_temp.add_id_functions(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_counter_functions(key) WHERE key.slot_source = 'counter';

    -- OWNER TO takes our sequences along with the table, away from the role that our triggers run as.
    SELECT pg_temp.add_step('add_functions', 2, key.prefix,
        format(
            'CREATE FUNCTION %s_may_draw() RETURNS boolean STABLE RETURN has_sequence_privilege(%1$L::regclass, %L)',
            key.qualified_prefix, 'UPDATE'))
    WHERE NOT key.options ? 'from';

    -- 48 bits of the hash, so that each shift is as likely as another.
    SELECT pg_temp.add_step('add_functions', 2, key.prefix,
        pg_temp.render($template$CREATE FUNCTION {prefix}_shift(instant timestamptz) RETURNS bigint RETURN
    ('x' || encode(sha256(int8send(pg_sequence_last_value({secret})) || timestamptz_send(instant)), 'hex'))
    ::bit(48)::bigint$template$, ARRAY[ARRAY['prefix', key.qualified_prefix],
            ARRAY['secret', quote_literal(key.qualified_prefix || '_secret')]]))
    WHERE key.has_secret;

    SELECT pg_temp.add_step('add_functions', 3, key.prefix,
        pg_temp.convert_function(key, key.qualified_prefix || '_convert', key.has_secret));
$$;

CREATE FUNCTION pg_temp.add_parent_functions(key job_key) RETURNS void
LANGUAGE sql AS $$
    -- OWNER TO can take the key's table away from the role that our triggers run as.
    SELECT pg_temp.add_step('add_functions', 3, key.prefix,
        format(concat(E'CREATE FUNCTION %s_may_look() RETURNS boolean STABLE\n',
                   'RETURN has_table_privilege(%L::regclass, %L) AND has_table_privilege(%2$L::regclass, %4$L)'),
               key.qualified_prefix, key.root, 'SELECT', 'UPDATE'));

    -- A new link takes the lock that its foreign key is about to, so the parent cannot be replaced meanwhile.
    SELECT pg_temp.add_step('add_functions', 3, key.prefix,
        format(concat(E'CREATE FUNCTION %s_%s(%s) RETURNS %s %s\n',
                   'BEGIN ATOMIC SELECT parent.%I FROM %s AS parent WHERE %s%s; END'),
               key.qualified_prefix, lookup.name, key.family, job.muid_type, lookup.volatility, key.new_column,
               key.root, pg_temp.is_parent_of(key, '$1'), lookup.locking))
    FROM job
    CROSS JOIN (VALUES ('find', 'STABLE', ''), ('hold', 'VOLATILE', ' FOR KEY SHARE'))
        AS lookup (name, volatility, locking);
$$;

-- The follower of a unique index would go on refusing duplicates after the user had
-- dropped the original.  A function that names the original makes that DROP refuse.
CREATE TEMP VIEW guarded_index AS
    SELECT i.indexrelid::regclass AS index_id
    FROM dependent_index AS i
    WHERE i.indisunique AND NOT i.relispartition AND NOT i.is_on_view;

CREATE FUNCTION pg_temp.add_lookup_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_readers();
    SELECT pg_temp.add_link_functions();
    SELECT pg_temp.add_id_functions(k) FROM job_key AS k;
    SELECT pg_temp.add_parent_functions(k) FROM job_key AS k WHERE NOT pg_temp.converts_links(k);
    SELECT pg_temp.add_pair_tables();
    SELECT pg_temp.add_pair_functions(k) FROM job_key AS k WHERE k.has_pairs;

    SELECT pg_temp.add_step('add_functions', 2, 'placeholder',
        format(E'CREATE FUNCTION %s_placeholder() RETURNS %s\nRETURN %s',
            job.qualified_prefix, job.muid_type, pg_temp.placeholder()))
    FROM job;

    SELECT pg_temp.add_step('add_functions', 4, g.index_id::text,
        format('CREATE FUNCTION %s_guard_%s() RETURNS regclass RETURN %L::regclass',
            job.qualified_prefix, g.index_id::oid, g.index_id))
    FROM job
    CROSS JOIN guarded_index AS g;
$$;
