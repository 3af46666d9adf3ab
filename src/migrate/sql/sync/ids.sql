-- ids.sql: how a row gets its new id.  The functions here return SQL text.
--
-- With --from, an id is computed from the old key.  Otherwise the root's row is
-- given one, which links look up.  That id is made of a time and a slot, which
-- tells apart the rows of one microsecond.  The slot is the old key if that is a
-- small integer, which keeps the rows' order, and else comes from a counter.  Either
-- would tell the table's size, so it is shifted by a hash of the time and of a
-- secret that is dropped with the job.  The shifted slots of one microsecond can pass
-- the last and go on from the first, which is how rows can lose their order.

CREATE FUNCTION pg_temp.slots_per_instant() RETURNS bigint
IMMUTABLE LANGUAGE sql AS $$
    SELECT 65536000::bigint;
$$;

-- With --from, a link can compute its id without its parent.  But a --link must know
-- whether it has one, and a row that new code wrote has an id that no import gives.
CREATE FUNCTION pg_temp.converts_links(key job_key) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT key.options ? 'from' AND NOT key.has_pairs;
$$;

-- Converts the old key $1, or is null if --from cannot read a key of this type.
CREATE FUNCTION pg_temp.import_expression(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format(import.template, job.muid_schema, key.options ->> 'epoch')
    FROM job
    JOIN (VALUES ('muid', '{text}'::text[], '$1::%s.muid'),
                 ('muid', '{bytea}', '%s.bytea_to_muid($1)'),
                 ('muid', '{uuid}', '%s.uuid_to_muid($1)'),
                 -- The first call only checks the version; its ids collide for many libraries' UUIDs.
                 ('uuid7', '{uuid,text}',
                     'CASE WHEN %s.muid_from_uuid($1::uuid) IS NOT NULL THEN %1$s.muid_from_ulid($1::uuid) END'),
                 ('uuid', '{uuid,text}', '%s.muid_from_uuid($1::uuid)'),
                 ('ulid', '{text,uuid}', '%s.muid_from_ulid($1)'),
                 ('typeid', '{text}', '%s.muid_from_typeid($1)'),
                 ('objectid', '{text}', '%s.muid_from_objectid($1)'),
                 ('ksuid', '{text}', '%s.muid_from_ksuid($1)'),
                 ('xid', '{text}', '%s.muid_from_xid($1)'),
                 ('kid', '{text}', '%s.muid_from_kid($1)'),
                 ('smolid', '{text,bigint}', '%s.muid_from_smolid($1)'),
                 ('snowflake', '{bigint}', '%s.muid_from_snowflake($1, %L)')) AS import (kind, families, template)
        ON import.kind = key.options ->> 'from' AND key.family = ANY (import.families);
$$;

-- No writer may fail because a new id cannot be made yet: its key is malformed, or
-- its parent comes later in the transaction.  Such a row gets a "placeholder", an id of
-- the last day that there is, which satisfies NOT NULL and unique indexes.  It is
-- one of 3e18, drawn without random() or nextval(), whose state is the writer's.
CREATE FUNCTION pg_temp.placeholder() RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.render(
        concat(
            '{muid}.muid_at(to_timestamp({last_day}) + abs({draw} % {microseconds}) * interval ''1 microsecond'', ',
            'abs({draw} % {slots}))'),
        ARRAY[
            ARRAY['muid', job.muid_schema],
            ARRAY['last_day', EXTRACT(EPOCH FROM '2321-09-25 00:00+00'::timestamptz)::bigint::text],
            ARRAY['microseconds', (EXTRACT(EPOCH FROM INTERVAL '13 hours') * 1000000)::bigint::text],
            ARRAY['draw', 'uuid_hash_extended(gen_random_uuid(), 0)'],
            ARRAY['slots', pg_temp.slots_per_instant()::text]])
    FROM job;
$$;

-- This is muid_min('2321-09-25').
CREATE FUNCTION pg_temp.first_placeholder() RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT 'zzyzCNi1MKe6USHp';
$$;

CREATE FUNCTION pg_temp.is_placeholder(id text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('%s >= %L', id, pg_temp.first_placeholder());
$$;

-- The sequences that the key's values come from, whether it owns them or not.
CREATE TEMP VIEW key_sequence AS
    SELECT k.number, d.objid::regclass AS sequence_id
    FROM key_attribute AS k
    JOIN pg_depend AS d
        ON d.refclassid = 'pg_class'::regclass AND d.refobjid = k.attrelid AND d.refobjsubid = k.attnum
    JOIN pg_sequence AS s ON d.classid = 'pg_class'::regclass AND s.seqrelid = d.objid
    UNION
    SELECT k.number, d.refobjid
    FROM key_attribute AS k
    JOIN pg_attrdef AS def ON def.adrelid = k.attrelid AND def.adnum = k.attnum
    JOIN pg_depend AS d ON d.classid = 'pg_attrdef'::regclass AND d.objid = def.oid
    JOIN pg_sequence AS s ON d.refclassid = 'pg_class'::regclass AND s.seqrelid = d.refobjid;

CREATE FUNCTION pg_temp.can_read_root(key job_key) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT has_table_privilege(key.root, 'SELECT') AND NOT row_security_active(key.root);
$$;

-- Keys can be slots if those of one instant are less than a full round of slots apart.
CREATE FUNCTION pg_temp.keys_fit_slots(key job_key) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    has_sequence CONSTANT boolean := EXISTS (SELECT FROM key_sequence AS s WHERE s.number = key.number);
    span numeric;
BEGIN
    IF key.family <> 'bigint' OR NOT pg_temp.can_read_root(key) THEN
        RETURN false;
    END IF;
    span :=
        pg_temp.evaluate(format('SELECT coalesce(max(%I)::numeric - min(%1$I), 0) FROM %s', key.name, key.root));

    -- A sequence's values of one instant are close, unless that instant is made up.
    IF span >= pg_temp.slots_per_instant() THEN
        RETURN has_sequence AND NOT key.options ? 'fallback-time';
    END IF;

    -- One row says nothing of the keys to come.
    RETURN has_sequence OR span > 0;
END;
$$;

-- A job keeps its way of choosing slots, since ids of two ways could collide.
CREATE FUNCTION pg_temp.choose_slots(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF key.options ? 'from' THEN
        RETURN;
    END IF;
    IF (pg_temp.column_of(key)).follower_attnum IS NULL THEN
        key.has_secret := true;
        key.slot_source := CASE WHEN pg_temp.keys_fit_slots(key) THEN 'key' ELSE 'counter' END;
    END IF;
    UPDATE job_key AS k SET has_secret = key.has_secret, slot_source = key.slot_source WHERE k.number = key.number;
END;
$$;

CREATE FUNCTION pg_temp.slot_of_key(key_value text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('(%1$s %% %2$s + %2$s) %% %2$s', key_value, pg_temp.slots_per_instant());
$$;

-- The type of what an id is made from: the old key, or a time.
CREATE FUNCTION pg_temp.source_type(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN key.options ? 'from' THEN key.family
               WHEN key.options ? 'zone' THEN 'timestamp'
               ELSE 'timestamptz'
           END;
$$;

-- Creates the function that takes such a source and a slot.  It returns the id,
-- or the flaw for which there is none.
CREATE FUNCTION pg_temp.convert_function(key job_key, function_name text, with_secret boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    instant text := '$1';
    slot text := '$2';
    id text;
BEGIN
    IF key.options ? 'zone' THEN
        instant := format('%s AT TIME ZONE %L', instant, key.options ->> 'zone');
    END IF;
    IF key.options ? 'fallback-time' THEN
        instant := format('coalesce(%s, %L)', instant, key.options ->> 'fallback-time');
    END IF;
    IF with_secret THEN
        slot :=
            format('(%s + %s_shift(%s)) %% %s', slot, key.qualified_prefix, instant, pg_temp.slots_per_instant());
    END IF;
    id := coalesce(pg_temp.import_expression(key), format('%s.muid_at(%s, %s)', opened.muid_schema, instant, slot));

    RETURN format(
        'CREATE OR REPLACE FUNCTION %s(%s, bigint, OUT id %s, OUT flaw text) STABLE LANGUAGE plpgsql AS %s',
        function_name, pg_temp.source_type(key), opened.muid_type,
        pg_temp.dollar_quoted(pg_temp.render($template$BEGIN
    id := {id};
    flaw := CASE WHEN id IS NULL THEN 'the time is null' WHEN {is_placeholder} THEN 'the time is out of range' END;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS flaw = PG_EXCEPTION_DETAIL;
    flaw := rtrim(SQLERRM || '. ' || flaw);
END$template$, ARRAY[ARRAY['id', id], ARRAY['is_placeholder', pg_temp.is_placeholder('id')]])));
END;
$$;

-- Our session has a copy of that function, since "plan" may create nothing else.
-- It finds the same flaws and collisions, but has no secret.
CREATE FUNCTION pg_temp.create_session_converts() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    key job_key;
BEGIN
    FOR key IN SELECT * FROM job_key LOOP
        EXECUTE pg_temp.convert_function(key, 'pg_temp.convert_' || key.number, false);
    END LOOP;
END;
$$;

-- Calls the copy for an imported value, or else for the root's current row.
CREATE FUNCTION pg_temp.converted(key job_key, old_value text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('pg_temp.convert_%s(%s::%s, %s)', key.number,
        CASE
            WHEN key.options ? 'from' THEN old_value
            ELSE coalesce(quote_ident(key.options ->> 'time'), 'NULL')
        END,
        pg_temp.source_type(key),
        CASE WHEN key.slot_source = 'key' THEN pg_temp.slot_of_key(old_value) ELSE '0' END);
$$;

-- The type, with any collation, in which values compare as they do in the old key's index.
CREATE FUNCTION pg_temp.comparable_type(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN key.family = 'text' THEN format('%s COLLATE %s', format_type(pg_temp.base_type(a.atttypid), -1),
                   a.attcollation::regcollation)
               ELSE key.family
           END
    FROM key_attribute AS a
    WHERE a.number = key.number;
$$;

-- Whether the root's row, called "parent", has this old key.
CREATE FUNCTION pg_temp.is_parent_of(key job_key, old_key text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('parent.%I = (%s)::%s', key.old_column, old_key, pg_temp.comparable_type(key));
$$;
