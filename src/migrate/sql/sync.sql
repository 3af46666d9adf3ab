-- sync.sql: the triggers that keep the shadows in step, and their functions.
--
-- They stay in the database for as long as the user likes, and must outlast the
-- user's DDL.  So no PL/pgSQL body names a table or a column of the user's.  Each
-- such name is in a function with a standard SQL body, which PostgreSQL stores
-- parsed: it follows a rename, and makes DROP and ALTER TYPE refuse.

-- The name of a function of ours for one column.
CREATE FUNCTION pg_temp.function_for(purpose text, changed changed_column)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT format('%s_%s_%s_%s', job.qualified_prefix, purpose, changed.relation::oid, changed.attnum)
    FROM job;
$$;

-- The path is fixed, as the function runs with our privileges.  It holds for those that it calls.
CREATE FUNCTION pg_temp.trigger_function(function_name text, body text)
RETURNS text[]
STABLE
LANGUAGE sql
AS $$
    SELECT
        ARRAY[
            format(
                concat(
                    E'CREATE FUNCTION %s() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql\n',
                    'SET search_path = pg_catalog, pg_temp AS %s'
                ),
                function_name,
                pg_temp.dollar_quoted(body)
            ),
            format('REVOKE ALL ON FUNCTION %s() FROM PUBLIC', function_name)
        ];
$$;

-- These read one column of a row, and are inlined where they are called.
CREATE FUNCTION pg_temp.add_readers()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'add_functions',
            1,
            c.relation::text,
            format(
                'CREATE FUNCTION %s(%s) RETURNS %s STABLE RETURN ($1).%I::%3$s',
                pg_temp.function_for('read', c),
                c.relation,
                job.key_family,
                c.name
            )
        )
    FROM
        job
        CROSS JOIN changed_column AS c;

    SELECT
        pg_temp.add_step(
            'add_functions',
            1,
            'time',
            format(
                'CREATE FUNCTION %s_time(%s) RETURNS %s STABLE RETURN ($1).%I::%3$s',
                job.qualified_prefix,
                job.root,
                pg_temp.source_type(),
                job.options ->> 'time'
            )
        )
    FROM job
    WHERE job.options ? 'time';
$$;

-- The backfill counts up with nextval().  In a writer's session that would change
-- lastval(), so writers count down in another sequence, with setval() under a lock.
-- The lock ends with its subtransaction, whose rollback does not undo setval().
CREATE FUNCTION pg_temp.add_counter_functions()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'add_functions',
            2,
            'counter',
            format(
                'CREATE FUNCTION %s_count_down(counter regclass) RETURNS bigint LANGUAGE plpgsql AS %s',
                job.qualified_prefix,
                pg_temp.dollar_quoted(
                    pg_temp.render(
                        $template$DECLARE
    slot bigint;
BEGIN
    PERFORM pg_advisory_xact_lock({lock_class}, counter::oid::int);
    slot := setval(counter, (coalesce(pg_sequence_last_value(counter), 0) + {slots} - 1) % {slots});
    RAISE SQLSTATE 'MUID0';
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
    RETURN slot;
END$template$,
                        ARRAY[
                            ARRAY['lock_class', pg_temp.lock_class()::text],
                            ARRAY['slots', pg_temp.slots_per_instant()::text]
                        ]
                    )
                )
            ),
            pg_temp.render(
                $template$CREATE FUNCTION {prefix}_next_slot() RETURNS bigint RETURN CASE
    WHEN current_setting('muid_migrate.backfill', true) = 'on' THEN nextval({backfill_counter})
    ELSE {prefix}_count_down({writers_counter})
END$template$,
                ARRAY[
                    ARRAY['prefix', job.qualified_prefix],
                    ARRAY['backfill_counter', quote_literal(job.qualified_prefix)],
                    ARRAY['writers_counter', quote_literal(job.qualified_prefix || '_writers')]
                ]
            )
        )
    FROM job
    WHERE job.slot_source = 'counter';
$$;

CREATE FUNCTION pg_temp.add_id_functions()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.add_counter_functions();

    -- 48 bits of the hash, so that each shift is as likely as another.
    SELECT
        pg_temp.add_step(
            'add_functions',
            2,
            'shift',
            pg_temp.render(
                $template$CREATE FUNCTION {prefix}_shift(instant timestamptz) RETURNS bigint RETURN
    ('x' || encode(sha256(int8send(pg_sequence_last_value({secret})) || timestamptz_send(instant)), 'hex'))
    ::bit(48)::bigint$template$,
                ARRAY[
                    ARRAY['prefix', job.qualified_prefix],
                    ARRAY['secret', quote_literal(job.qualified_prefix || '_secret')]
                ]
            )
        )
    FROM job
    WHERE job.has_secret;

    SELECT
        pg_temp.add_step(
            'add_functions',
            3,
            'convert',
            pg_temp.convert_function(job.qualified_prefix || '_convert', job.has_secret)
        )
    FROM job;

    -- OWNER TO can take the key's table away from the role that our triggers run as.
    SELECT
        pg_temp.add_step(
            'add_functions',
            3,
            'may look',
            format(
                concat(
                    E'CREATE FUNCTION %s_may_look() RETURNS boolean STABLE\n',
                    'RETURN has_table_privilege(%L::regclass, %L) AND has_table_privilege(%2$L::regclass, %4$L)'
                ),
                job.qualified_prefix,
                job.root,
                'SELECT',
                'UPDATE'
            )
        )
    FROM job
    WHERE NOT job.options ? 'from';

    -- A new link takes the lock that its foreign key is about to, so the parent cannot be replaced meanwhile.
    SELECT
        pg_temp.add_step(
            'add_functions',
            3,
            lookup.name,
            format(
                concat(
                    E'CREATE FUNCTION %s_%s(%s) RETURNS %s %s\n',
                    'BEGIN ATOMIC SELECT parent.%I FROM %s AS parent WHERE %s%s; END'
                ),
                job.qualified_prefix,
                lookup.name,
                job.key_family,
                job.muid_type,
                lookup.volatility,
                c.shadow,
                job.root,
                pg_temp.is_parent_of('$1'),
                lookup.locking
            )
        )
    FROM
        job
        JOIN changed_column AS c ON c.is_key
        CROSS JOIN (
            VALUES
                ('find', 'STABLE', ''),
                ('hold', 'VOLATILE', ' FOR KEY SHARE')
        ) AS lookup (name, volatility, locking)
    WHERE NOT job.options ? 'from';
$$;

-- Links have copied this id, so it never changes.
CREATE FUNCTION pg_temp.code_for_given_id(changed changed_column)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        pg_temp.render(
            $template$    IF NOT {had_stand_in} THEN
        NEW.{shadow} := OLD.{shadow};
    ELSE
        NEW.{shadow} := coalesce(({prefix}_convert({time}, {slot})).id, {prefix}_stand_in());
    END IF;$template$,
            ARRAY[
                ARRAY['prefix', job.qualified_prefix],
                ARRAY['shadow', quote_ident(changed.shadow)],
                ARRAY['had_stand_in', pg_temp.is_stand_in(format('OLD.%I', changed.shadow))],
                ARRAY[
                    'time',
                    CASE
                        WHEN job.options ? 'time' THEN job.qualified_prefix || '_time(NEW)'
                        ELSE 'NULL::timestamptz'
                    END
                ],
                ARRAY[
                    'slot',
                    CASE
                        WHEN job.slot_source = 'key' THEN pg_temp.slot_of_key(
                            pg_temp.function_for('read', changed) || '(NEW)'
                        )
                        ELSE job.qualified_prefix || '_next_slot()'
                    END
                ]
            ]
        )
    FROM job;
$$;

-- A call of "find" or "hold" that gives null, and so leaves the row pending, where it would be refused.
CREATE FUNCTION pg_temp.guarded_lookup(lookup text, old_value text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        format('CASE WHEN %1$s_may_look() THEN %1$s_%2$s(%3$s) END', job.qualified_prefix, lookup, old_value)
    FROM job;
$$;

-- For a link, or an imported key.  The backfill asks for the last branch by setting
-- the shadow to null.  If the user has dropped NOT NULL since "prepare", our check
-- of it is still there, and a stand-in must satisfy it.
CREATE FUNCTION pg_temp.code_for_derived_id(changed changed_column)
RETURNS text
STABLE
LANGUAGE plpgsql
AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    imported CONSTANT text := CASE
        WHEN opened.options ? 'from' THEN format('(%s_convert(new_value, 0)).id', opened.qualified_prefix)
    END;
    for_null text := 'NULL';
BEGIN
    IF pg_temp.needs_not_null_check(changed.ordinal) THEN
        for_null := format(
            E'(\n            SELECT %s_stand_in() FROM pg_constraint WHERE conrelid = TG_RELID AND conname = %L)',
            opened.qualified_prefix,
            pg_temp.not_null_check_name(changed.name)
        );
    END IF;
    RETURN pg_temp.render(
        $template$    new_value := {read}(NEW);
    IF new_value IS NULL THEN
        NEW.{shadow} := {for_null};
    ELSIF new_value IS DISTINCT FROM {read}(OLD) THEN
        NEW.{shadow} := coalesce({held_id}, {prefix}_stand_in());
    ELSIF coalesce(NEW.{shadow}::text <> OLD.{shadow}::text OR {had_stand_in}, true) THEN
        NEW.{shadow} := coalesce({found_id}, {prefix}_stand_in());
    END IF;$template$,
        ARRAY[
            ARRAY['prefix', opened.qualified_prefix],
            ARRAY['read', pg_temp.function_for('read', changed)],
            ARRAY['shadow', quote_ident(changed.shadow)],
            ARRAY['for_null', for_null],
            ARRAY['had_stand_in', pg_temp.is_stand_in(format('OLD.%I', changed.shadow))],
            ARRAY['held_id', coalesce(imported, pg_temp.guarded_lookup('hold', 'new_value'))],
            ARRAY['found_id', coalesce(imported, pg_temp.guarded_lookup('find', 'new_value'))]
        ]
    );
END;
$$;

CREATE FUNCTION pg_temp.add_fill_trigger(table_id regclass)
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    function_name CONSTANT text := format('%s_fill_%s', opened.qualified_prefix, table_id::oid);
    code text;
    needed text;
BEGIN
    SELECT
        string_agg(
            CASE
                WHEN c.is_key
                AND NOT opened.options ? 'from' THEN pg_temp.code_for_given_id(c)
                ELSE pg_temp.code_for_derived_id(c)
            END,
            E'\n'
            ORDER BY c.attnum
        ),
        string_agg(format('NEW.%I', c.name), ', ' ORDER BY c.attnum)
    INTO code, needed
    FROM changed_column AS c
    WHERE c.relation = table_id;

    -- The trigger's condition is always true.  It names what the function needs,
    -- so that a DROP with CASCADE takes the trigger along and writes go on.
    needed := concat_ws(
        ', ',
        needed,
        CASE
            WHEN table_id = opened.root THEN 'NEW.' || quote_ident(opened.options ->> 'time')
        END,
        CASE
            WHEN NOT opened.options ? 'from' THEN format('%L::regproc', opened.qualified_prefix || '_find')
        END,
        format('%L::regclass', opened.root)
    );

    PERFORM
        pg_temp.add_steps(
            'add_triggers',
            1,
            table_id::text,
            pg_temp.trigger_function(
                function_name,
                format(
                    E'DECLARE\n    new_value %s;\nBEGIN\n%s\n    RETURN NEW;\nEND',
                    opened.key_family,
                    code
                )
            ) || ARRAY[
                -- The owner needs this to add a partition.
                format('GRANT EXECUTE ON FUNCTION %s() TO %s', function_name, t.relowner::regrole),
                -- Triggers fire in the order of their names, and the user's may set the key.
                format(
                    concat(
                        E'CREATE TRIGGER "~muid_migrate" BEFORE INSERT OR UPDATE ON %s FOR EACH ROW\n',
                        'WHEN (true OR num_nulls(%s) = 0) EXECUTE FUNCTION %s()'
                    ),
                    table_id,
                    needed,
                    function_name
                ),
                format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "~muid_migrate"', table_id)
            ]
        )
    FROM pg_class AS t
    WHERE t.oid = table_id;
END;
$$;

CREATE FUNCTION pg_temp.has_deferrable_link()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT EXISTS (SELECT FROM dependent_constraint AS c WHERE c.condeferrable);
$$;

-- A row that takes over another's key, before the foreign keys are checked, takes
-- its children too.  A child's function may have gone with its table or column.
CREATE FUNCTION pg_temp.add_reuse_trigger()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'add_functions',
            3,
            c.relation::text,
            format(
                concat(
                    E'CREATE FUNCTION %s(%s, text) RETURNS void\n',
                    'BEGIN ATOMIC UPDATE %s SET %I = NULL WHERE %I = $1 AND %4$I::text <> $2; END'
                ),
                pg_temp.function_for('relink', c),
                job.key_family,
                c.relation,
                c.shadow,
                c.name
            )
        )
    FROM
        job
        JOIN changed_column AS c ON NOT c.is_key;

    SELECT
        pg_temp.add_steps(
            'add_triggers',
            2,
            'reuse',
            pg_temp.trigger_function(
                job.qualified_prefix || '_reuse',
                pg_temp.render(
                    $template$DECLARE
    old_key CONSTANT {family} := {read}(OLD);
    new_id CONSTANT text COLLATE "C" := {found_id};
BEGIN
    IF new_id <> OLD.{shadow}::text THEN{relink}
    END IF;
    RETURN NULL;
END$template$,
                    ARRAY[
                        ARRAY['found_id', pg_temp.guarded_lookup('find', 'old_key')],
                        ARRAY['family', job.key_family],
                        ARRAY['read', pg_temp.function_for('read', k)],
                        ARRAY['shadow', quote_ident(k.shadow)],
                        ARRAY[
                            'relink',
                            (
                                SELECT
                                    string_agg(
                                        format(
                                            concat(
                                                E'\n        IF to_regproc(%L) IS NOT NULL THEN\n',
                                                E'            PERFORM %1$s(old_key, new_id);\n        END IF;'
                                            ),
                                            pg_temp.function_for('relink', c)
                                        ),
                                        ''
                                        ORDER BY c.ordinal
                                    )
                                FROM changed_column AS c
                                WHERE NOT c.is_key
                            )
                        ]
                    ]
                )
            ) || ARRAY[
                format(
                    concat(
                        'CREATE CONSTRAINT TRIGGER _muid_reuse AFTER DELETE OR ',
                        'UPDATE OF %I ON %s%s FOR EACH ROW EXECUTE FUNCTION %s_reuse()'
                    ),
                    job.key,
                    job.root,
                    CASE
                        WHEN pg_temp.has_deferrable_link() THEN ' INITIALLY DEFERRED'
                    END,
                    job.qualified_prefix
                ),
                format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _muid_reuse', job.root)
            ]
        )
    FROM
        job
        JOIN changed_column AS k ON k.is_key;
$$;

-- The shadow of a unique index would go on refusing duplicates after the user had
-- dropped the original.  A function that names the original makes that DROP refuse.
CREATE TEMP VIEW guarded_index AS
    SELECT i.indexrelid::regclass AS index_id
    FROM dependent_index AS i
    WHERE i.indisunique AND NOT i.relispartition AND NOT i.is_on_view;

CREATE FUNCTION pg_temp.add_sync_steps()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.add_readers();
    SELECT pg_temp.add_id_functions();

    SELECT
        pg_temp.add_step(
            'add_functions',
            2,
            'stand-in',
            format(
                E'CREATE FUNCTION %s_stand_in() RETURNS %s\nRETURN %s',
                job.qualified_prefix,
                job.muid_type,
                pg_temp.stand_in()
            )
        )
    FROM job;

    SELECT
        pg_temp.add_step(
            'add_functions',
            4,
            g.index_id::text,
            format(
                'CREATE FUNCTION %s_guard_%s() RETURNS regclass RETURN %L::regclass',
                job.qualified_prefix,
                g.index_id::oid,
                g.index_id
            )
        )
    FROM
        job
        CROSS JOIN guarded_index AS g;

    SELECT pg_temp.add_fill_trigger(c.relation) FROM changed_column AS c GROUP BY c.relation;
    SELECT pg_temp.add_reuse_trigger() WHERE NOT pg_temp.is_import();
$$;
