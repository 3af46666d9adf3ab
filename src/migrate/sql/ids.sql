-- ids.sql: how a row gets its new id.  The functions here return SQL text.
--
-- With --from, an id is computed from the old key, in a link as in the root.
-- Otherwise the root's row is given one, which links look up.  That id is made of
-- a time and a slot, which tells apart the rows of one microsecond.  The slot is
-- the old key if that is a small integer, which keeps the rows' order, and else
-- comes from a counter.  Either would tell the table's size, so it is shifted by
-- a hash of the time and of a secret that is dropped with the job.

CREATE FUNCTION pg_temp.slots_per_instant()
RETURNS bigint
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT 65536000::bigint;
$$;

CREATE FUNCTION pg_temp.is_import()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT job.options ? 'from' FROM job;
$$;

-- Converts the old key $1, or is null if --from cannot read a key of this type.
CREATE FUNCTION pg_temp.import_expression()
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT format(import.template, job.muid_schema, job.options ->> 'epoch')
    FROM
        job
        JOIN (
            VALUES
                ('muid', '{text}'::text[], '$1::%s.muid'),
                ('muid', '{bytea}', '%s.bytea_to_muid($1)'),
                ('muid', '{uuid}', '%s.uuid_to_muid($1)'),
                -- The first call only checks the version; its ids collide for many libraries' UUIDs.
                (
                    'uuid7',
                    '{uuid,text}',
                    'CASE WHEN %s.muid_from_uuid($1::uuid) IS NOT NULL THEN %1$s.muid_from_ulid($1::uuid) END'
                ),
                ('uuid', '{uuid,text}', '%s.muid_from_uuid($1::uuid)'),
                ('ulid', '{text,uuid}', '%s.muid_from_ulid($1)'),
                ('typeid', '{text}', '%s.muid_from_typeid($1)'),
                ('objectid', '{text}', '%s.muid_from_objectid($1)'),
                ('ksuid', '{text}', '%s.muid_from_ksuid($1)'),
                ('xid', '{text}', '%s.muid_from_xid($1)'),
                ('kid', '{text}', '%s.muid_from_kid($1)'),
                ('smolid', '{text,bigint}', '%s.muid_from_smolid($1)'),
                ('snowflake', '{bigint}', '%s.muid_from_snowflake($1, %L)')
        ) AS import (kind, families, template)
            ON import.kind = job.options ->> 'from' AND job.key_family = ANY (import.families);
$$;

-- No writer may fail because a new id cannot be made yet: its key is malformed, or
-- its parent comes later in the transaction.  Such a row gets a "stand-in", an id of
-- the last day that there is, which satisfies NOT NULL and unique indexes.  It is
-- one of 3e18, drawn without random() or nextval(), whose state is the writer's.
CREATE FUNCTION pg_temp.stand_in()
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        pg_temp.render(
            concat(
                '{muid}.muid_at(to_timestamp({last_day}) + abs({draw} % {microseconds}) * interval ''1 microsecond'', ',
                'abs({draw} % {slots}))'
            ),
            ARRAY[
                ARRAY['muid', job.muid_schema],
                ARRAY['last_day', EXTRACT(EPOCH FROM '2321-09-25 00:00+00'::timestamptz)::bigint::text],
                ARRAY['microseconds', (EXTRACT(EPOCH FROM INTERVAL '13 hours') * 1000000)::bigint::text],
                ARRAY['draw', 'uuid_hash_extended(gen_random_uuid(), 0)'],
                ARRAY['slots', pg_temp.slots_per_instant()::text]
            ]
        )
    FROM job;
$$;

-- Ids are compared as text, which needs no operator from muid's schema.  The
-- constant is muid_min('2321-09-25').
CREATE FUNCTION pg_temp.is_stand_in(id text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT format('%s::text COLLATE "C" >= %L', id, 'zzyzCNi1MKe6USHp');
$$;

-- Whether a row lacks its new id.  As a CASE, this matches no index but ours.
CREATE FUNCTION pg_temp.is_pending(column_name name, shadow name)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        format(
            'CASE WHEN %I IS NULL THEN %I IS NOT NULL ELSE %s END',
            shadow,
            column_name,
            pg_temp.is_stand_in(quote_ident(shadow))
        );
$$;

-- The sequences that the key's values come from, whether it owns them or not.
CREATE TEMP VIEW key_sequence AS
    SELECT d.objid::regclass AS sequence_id
    FROM
        key_attribute AS k
        JOIN pg_depend AS d
            ON d.refclassid = 'pg_class'::regclass AND d.refobjid = k.attrelid AND d.refobjsubid = k.attnum
        JOIN pg_sequence AS s ON d.classid = 'pg_class'::regclass AND s.seqrelid = d.objid
    UNION
    SELECT d.refobjid
    FROM
        key_attribute AS k
        JOIN pg_attrdef AS def ON def.adrelid = k.attrelid AND def.adnum = k.attnum
        JOIN pg_depend AS d ON d.classid = 'pg_attrdef'::regclass AND d.objid = def.oid
        JOIN pg_sequence AS s ON d.refclassid = 'pg_class'::regclass AND s.seqrelid = d.refobjid;

CREATE FUNCTION pg_temp.can_read_root()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT has_table_privilege(job.root, 'SELECT') AND NOT row_security_active(job.root) FROM job;
$$;

-- Keys can be slots if those of one instant are less than a full round of slots apart.
CREATE FUNCTION pg_temp.keys_fit_slots()
RETURNS boolean
LANGUAGE plpgsql
AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    has_sequence CONSTANT boolean := EXISTS (SELECT FROM key_sequence);
    span numeric;
BEGIN
    IF opened.key_family <> 'bigint' OR NOT pg_temp.can_read_root() THEN
        RETURN false;
    END IF;
    span := pg_temp.evaluate(
        format('SELECT coalesce(max(%I)::numeric - min(%1$I), 0) FROM %s', opened.key, opened.root)
    );

    -- A sequence's values of one instant are close, unless that instant is made up.
    IF span >= pg_temp.slots_per_instant() THEN
        RETURN has_sequence AND NOT opened.options ? 'fallback-time';
    END IF;

    -- One row says nothing of the keys to come.
    RETURN has_sequence OR span > 0;
END;
$$;

-- A job keeps its way of choosing slots, since ids of two ways could collide.
CREATE FUNCTION pg_temp.choose_slots()
RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    IF pg_temp.is_import() THEN
        RETURN;
    END IF;
    IF EXISTS (SELECT FROM changed_column AS c WHERE c.is_key AND c.shadow_attnum IS NULL) THEN
        UPDATE job
        SET
            has_secret = true,
            slot_source = CASE
                WHEN pg_temp.keys_fit_slots() THEN 'key'
                ELSE 'counter'
            END;
    ELSE
        UPDATE job SET slot_source = pg_temp.slot_source_of_1_1() WHERE job.slot_source IS NULL;
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.slot_of_key(key_value text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT format('(%1$s %% %2$s + %2$s) %% %2$s', key_value, pg_temp.slots_per_instant());
$$;

-- The type of what an id is made from: the old key, or a time.
CREATE FUNCTION pg_temp.source_type()
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        CASE
            WHEN job.options ? 'from' THEN job.key_family
            WHEN job.options ? 'zone' THEN 'timestamp'
            ELSE 'timestamptz'
        END
    FROM job;
$$;

-- Creates the function that takes such a source and a slot.  It returns the id,
-- or the flaw for which there is none.
CREATE FUNCTION pg_temp.convert_function(function_name text, with_secret boolean)
RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    instant text := '$1';
    slot text := '$2';
    id text;
BEGIN
    IF opened.options ? 'zone' THEN
        instant := format('%s AT TIME ZONE %L', instant, opened.options ->> 'zone');
    END IF;
    IF opened.options ? 'fallback-time' THEN
        instant := format('coalesce(%s, %L)', instant, opened.options ->> 'fallback-time');
    END IF;
    IF with_secret THEN
        slot := format(
            '(%s + %s_shift(%s)) %% %s',
            slot,
            opened.qualified_prefix,
            instant,
            pg_temp.slots_per_instant()
        );
    END IF;
    id := coalesce(
        pg_temp.import_expression(),
        format('%s.muid_at(%s, %s)', opened.muid_schema, instant, slot)
    );

    RETURN format(
        'CREATE OR REPLACE FUNCTION %s(%s, bigint, OUT id %s, OUT flaw text) STABLE LANGUAGE plpgsql AS %s',
        function_name,
        pg_temp.source_type(),
        opened.muid_type,
        pg_temp.dollar_quoted(
            pg_temp.render(
                $template$BEGIN
    id := {id};
    flaw := CASE WHEN id IS NULL THEN 'the time is null' WHEN {is_stand_in} THEN 'the time is out of range' END;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS flaw = PG_EXCEPTION_DETAIL;
    flaw := rtrim(SQLERRM || '. ' || flaw);
END$template$,
                ARRAY[ARRAY['id', id], ARRAY['is_stand_in', pg_temp.is_stand_in('id')]]
            )
        )
    );
END;
$$;

-- Our session has a copy of that function, since "plan" may create nothing else.
-- It finds the same flaws and collisions, but has no secret.
CREATE FUNCTION pg_temp.create_session_convert()
RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    EXECUTE pg_temp.convert_function('pg_temp.convert_source', false);
END;
$$;

-- Calls the copy for an imported value, or else for the root's current row.
CREATE FUNCTION pg_temp.converted(old_value text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        format(
            'pg_temp.convert_source(%s::%s, %s)',
            CASE
                WHEN job.options ? 'from' THEN old_value
                ELSE coalesce(quote_ident(job.options ->> 'time'), 'NULL')
            END,
            pg_temp.source_type(),
            CASE
                WHEN job.slot_source = 'key' THEN pg_temp.slot_of_key(old_value)
                ELSE '0'
            END
        )
    FROM job;
$$;

-- The id that a link with this value should have; null or a stand-in if there is none.
CREATE FUNCTION pg_temp.id_of_link(old_value text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        CASE
            WHEN job.options ? 'from' THEN format('(%s).id', pg_temp.converted(old_value))
            ELSE format('%s_find(%s::%s)', job.qualified_prefix, old_value, job.key_family)
        END
    FROM job;
$$;

-- Whether the root's row, called "parent", has this key.  It compares as the key's index does.
CREATE FUNCTION pg_temp.is_parent_of(old_value text)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        format('parent.%I = %s::%s', job.key, old_value, job.key_family) || CASE
            WHEN job.key_family = 'text' THEN format(
                '::%s COLLATE %s',
                format_type(pg_temp.base_type(k.atttypid), -1),
                k.attcollation::regcollation
            )
            ELSE ''
        END
    FROM
        job
        CROSS JOIN key_attribute AS k;
$$;

CREATE FUNCTION pg_temp.snowflake_layout()
RETURNS text
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT
        concat(
            '--from snowflake reads milliseconds since the epoch above 22 low bits, ',
            'as Twitter''s and Discord''s ids have them'
        );
$$;

CREATE FUNCTION pg_temp.review_ids()
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    -- The clocks that made the ids may be a little ahead of ours.
    tolerance CONSTANT interval := '5 minutes';
    low_bits CONSTANT int := 22;
    last_key bigint;
    last_time timestamptz;
BEGIN
    IF opened.options ->> 'from' = 'snowflake' AND pg_temp.can_read_root() THEN
        last_key := pg_temp.evaluate(format('SELECT max(%I) FROM %s', opened.key, opened.root));
        last_time := (opened.options ->> 'epoch')::timestamptz + (
            last_key >> low_bits
        ) * INTERVAL '1 millisecond';
        IF last_time > clock_timestamp() + tolerance THEN
            PERFORM
                pg_temp.fail(
                    format(
                        'the key %s of %s would get a time in the future, %s',
                        last_key,
                        opened.root,
                        last_time
                    ),
                    pg_temp.snowflake_layout(

                    ) || '. Check --epoch. For another layout, such as Instagram''s or Sonyflake''s, use --time.'
                );
        END IF;
    END IF;

    PERFORM
        pg_temp.refuse(
            'pg_class',
            c.oid,
            0,
            format(
                'has more than the %s rows that one instant has ids for; give --time',
                pg_temp.slots_per_instant()
            )
        )
    FROM pg_class AS c
    WHERE
        c.oid = opened.root
        AND c.reltuples > pg_temp.slots_per_instant()
        AND opened.options ? 'fallback-time'
        AND NOT opened.options ? 'time';
END;
$$;

CREATE FUNCTION pg_temp.warn_of_ids()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.warn(
            'ids',
            format('%s. Ids of another layout would get wrong times.', pg_temp.snowflake_layout())
        )
    FROM job
    WHERE job.options ->> 'from' = 'snowflake';

    SELECT pg_temp.warn('ids', 'Rows of one instant do not keep the order of their old keys.')
    FROM job
    WHERE job.slot_source = 'counter';

    SELECT
        pg_temp.warn(
            'ids',
            format(
                '%s get the time %s. Their ids show how far apart their %s were.',
                CASE
                    WHEN job.options ? 'time' THEN 'Rows with a null time'
                    ELSE 'All rows that are written before the switch'
                END,
                (job.options ->> 'fallback-time')::timestamptz,
                CASE
                    WHEN job.slot_source = 'key' THEN 'old keys'
                    ELSE 'places in the table'
                END
            )
        )
    FROM job
    WHERE job.options ? 'fallback-time';

    SELECT
        pg_temp.warn(
            'ids',
            concat(
                'Release 1.1 began this migration, so each id shows its row''s number. ',
                'To hide that, run "abort" and begin again.'
            )
        )
    FROM job
    WHERE NOT job.options ? 'from' AND NOT job.has_secret;
$$;
