-- times.sql: what we refuse, ask and note about the times and the order of the new ids.

CREATE FUNCTION pg_temp.snowflake_layout() RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT concat('--from snowflake reads milliseconds since the epoch above 22 low bits, ',
                  'as Twitter''s and Discord''s ids have them');
$$;

-- The clocks that made the old keys and times may be a little ahead of ours.
CREATE FUNCTION pg_temp.is_in_future(instant timestamptz) RETURNS boolean
LANGUAGE sql AS $$
    SELECT instant > clock_timestamp() + INTERVAL '5 minutes';
$$;

-- Before the backfill we read the column of --time.  The switch has the new key's index, and so knows of imports too.
CREATE FUNCTION pg_temp.latest_time(key job_key) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    follower CONSTANT name := (pg_temp.column_of(key)).follower;
    instant text := quote_ident(key.options ->> 'time');
    latest timestamptz;
BEGIN
    IF opened.command = 'switch' THEN
        RETURN pg_temp.evaluate(format('SELECT %s.muid_time(%I) FROM %s WHERE NOT %s ORDER BY %2$I DESC LIMIT 1',
            opened.muid_schema, follower, key.root, pg_temp.is_placeholder(quote_ident(follower))));
    END IF;
    IF key.options ? 'zone' THEN
        instant := format('%s::timestamp AT TIME ZONE %L', instant, key.options ->> 'zone');
    END IF;
    IF key.options ? 'time' THEN
        latest := pg_temp.evaluate(format('SELECT max(%s) FROM %s WHERE %1$s < %3$s.muid_time(%4$L)',
            instant, key.root, opened.muid_schema, pg_temp.first_placeholder()));
    END IF;
    RETURN greatest(latest, (key.options ->> 'fallback-time')::timestamptz);
END;
$$;

CREATE FUNCTION pg_temp.ask_of_future_times(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    subject CONSTANT text := key.root || '-future-times';
    latest timestamptz;
BEGIN
    IF pg_temp.is_answered('ids', subject) OR NOT pg_temp.can_read_root(key) THEN
        RETURN;
    END IF;
    latest := pg_temp.latest_time(key);
    PERFORM pg_temp.ask('ids', subject,
        format('Ids of %s get times in the future, up to %s. Until then new ids sort before them, %s', key.root, latest,
            'and the table cannot be polled.'))
    WHERE pg_temp.is_in_future(latest);
END;
$$;

CREATE FUNCTION pg_temp.review_ids(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    low_bits CONSTANT int := 22;
    last_key bigint;
    last_time timestamptz;
BEGIN
    IF key.options ->> 'from' = 'snowflake' AND pg_temp.can_read_root(key) THEN
        last_key := pg_temp.evaluate(format('SELECT max(%I) FROM %s', key.name, key.root));
        last_time := (key.options ->> 'epoch')::timestamptz + (last_key >> low_bits) * INTERVAL '1 millisecond';
        IF pg_temp.is_in_future(last_time) THEN
            PERFORM pg_temp.fail(
                format('the key %s of %s would get a time in the future, %s', last_key, key.root, last_time),
                concat(pg_temp.snowflake_layout(),
                    '. Check --epoch. For another layout, such as Instagram''s or Sonyflake''s, use --time.'));
        END IF;
    END IF;

    PERFORM pg_temp.refuse('pg_class', c.oid, 0,
        format('has more than the %s rows that one instant has ids for; give --time', pg_temp.slots_per_instant()))
    FROM pg_class AS c
    WHERE c.oid = key.root
      AND c.reltuples > pg_temp.slots_per_instant()
      AND key.options ? 'fallback-time'
      AND NOT key.options ? 'time';
END;
$$;

CREATE FUNCTION pg_temp.note_ids(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note('ids',
        format('%s. Ids of another layout would get wrong times.', pg_temp.snowflake_layout()))
    WHERE key.options ->> 'from' = 'snowflake';

    SELECT pg_temp.note('ids',
        format('Rows of one instant do not keep the order of their old keys in %s.', key.root))
    WHERE key.slot_source = 'counter';

    SELECT pg_temp.note('ids',
        format('%s get the time %s in %s. Their ids show how far apart their %s were.',
               CASE
                   WHEN key.options ? 'time' THEN 'Rows with a null time'
                   ELSE 'All rows that are written before the switch'
               END,
               (key.options ->> 'fallback-time')::timestamptz, key.root,
               CASE WHEN key.slot_source = 'key' THEN 'old keys' ELSE 'places in the table' END))
    WHERE key.options ? 'fallback-time';
$$;
