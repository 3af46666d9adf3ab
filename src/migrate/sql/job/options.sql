-- options.sql: checks the options of "plan" and "prepare" against the table.

-- Returns the column's name as the catalog has it.
CREATE FUNCTION pg_temp.check_time_column(root regclass, given_name text, zone text) RETURNS name
LANGUAGE plpgsql AS $$
DECLARE
    time_column pg_attribute;
    time_type regtype;
BEGIN
    SELECT a.*
    INTO time_column
    FROM pg_attribute AS a
    WHERE a.attrelid = root AND a.attnum > 0 AND a.attname = array_to_string(parse_ident(given_name), '.')::name;
    IF NOT FOUND THEN
        PERFORM pg_temp.fail(format('table %s has no column %s', root, given_name),
            'If it has no column of times, give --fallback-time in place of --time.');
    END IF;

    time_type := pg_temp.base_type(time_column.atttypid);
    IF time_type <> ALL ('{timestamptz,timestamp,date}'::regtype[]) THEN
        PERFORM pg_temp.fail(
            format('column %I has the type %s, which is not a time', time_column.attname, time_type));
    END IF;
    IF time_column.attgenerated <> '' THEN
        PERFORM pg_temp.fail(format('column %I is generated, so a trigger cannot read it', time_column.attname));
    END IF;
    IF time_type <> 'timestamptz'::regtype AND zone IS NULL THEN
        PERFORM pg_temp.fail(format('column %I has no time zone', time_column.attname),
            'Give the one that it was written in, as in --zone UTC.');
    END IF;
    IF time_type = 'timestamptz'::regtype AND zone IS NOT NULL THEN
        PERFORM pg_temp.fail(
            format('--zone does not apply to column %I, which has a time zone', time_column.attname));
    END IF;

    -- An offset would be read with the sign that POSIX gives it.
    IF zone IS NOT NULL AND NOT EXISTS (SELECT FROM pg_timezone_names AS z WHERE lower(z.name) = lower(zone)) THEN
        PERFORM pg_temp.fail(format('"%s" is not the name of a time zone', zone),
            'Use one such as UTC or Europe/Paris.');
    END IF;
    RETURN time_column.attname;
END;
$$;

-- A key that refers to another changes with that one, and cannot change alone.
CREATE FUNCTION pg_temp.check_key_is_own(key job_key) RETURNS void
LANGUAGE sql AS $$
    WITH RECURSIVE ancestor(relation, name) AS (
        SELECT key.root, key.name
        UNION
        SELECT l.parent, l.parent_column
        FROM ancestor AS a
        JOIN link AS l ON l.child = a.relation AND l.child_column = a.name)
    SELECT pg_temp.fail(format('the key of %s is a foreign key, which leads to %s', key.root, a.relation),
                        format('Migrate %s instead; that changes the key of %s too.', a.relation, key.root))
    FROM ancestor AS a
    JOIN pg_constraint AS k ON k.conrelid = a.relation AND k.contype = 'p' AND cardinality(k.conkey) = 1
    JOIN pg_attribute AS c ON c.attrelid = k.conrelid AND c.attnum = k.conkey[1] AND c.attname = a.name
    WHERE a.relation <> key.root
      AND NOT EXISTS (SELECT FROM link AS l WHERE l.child = a.relation AND l.child_column = a.name)
    ORDER BY a.relation::text;
$$;

-- The key of the first, second or a later --table.
CREATE FUNCTION pg_temp.named_key(place int) RETURNS job_key
STABLE LANGUAGE sql AS $$
    SELECT k FROM job JOIN job_key AS k ON k.root = job.named_tables[place];
$$;

CREATE FUNCTION pg_temp.set_options(key job_key, time_column text, zone text, fallback_time timestamptz,
    kind text, epoch timestamptz)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    key_type CONSTANT regtype := (SELECT a.atttypid FROM key_attribute AS a WHERE a.number = key.number);
    stored CONSTANT jsonb := key.options;
BEGIN
    PERFORM pg_temp.check_key_is_own(key);
    IF key.family IS NULL THEN
        PERFORM pg_temp.fail(format('cannot migrate a key of type %s', key_type),
            'The key must be an integer, numeric, text, uuid or bytea; change its type first.');
    END IF;
    IF time_column IS NOT NULL THEN
        time_column := pg_temp.check_time_column(key.root, time_column, zone);
    END IF;
    IF fallback_time NOT BETWEEN 'epoch' AND now() THEN
        PERFORM pg_temp.fail(format('--fallback-time must be from 1970 to the present, not %s', fallback_time));
    END IF;

    key.options := jsonb_strip_nulls(jsonb_build_object('time', time_column, 'zone', zone, 'fallback-time',
                                         fallback_time, 'from', kind, 'epoch', epoch));
    UPDATE job_key AS k SET options = key.options WHERE k.number = key.number;
    IF kind IS NOT NULL AND pg_temp.import_expression(key) IS NULL THEN
        PERFORM pg_temp.fail(format('--from %s cannot read a key of type %s', kind, key_type));
    END IF;
    IF stored <> key.options THEN
        PERFORM pg_temp.fail(
            format('this migration was begun with %s',
                (SELECT string_agg(format('--%s %s', o.key, o.value), ' ') FROM jsonb_each_text(stored) AS o)),
            'Give the same options, or run "abort" first.');
    END IF;
END;
$$;

-- Follows set_options() for each key, and declare_link() for each link.
CREATE FUNCTION pg_temp.accept_options() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail(format('this migration also changes the key of %s', k.root),
        'Give each of its tables, or run "abort" first.')
    FROM job
    CROSS JOIN job_key AS k
    WHERE k.root <> ALL (job.named_tables);

    SELECT pg_temp.replace_stored_links();
    UPDATE job_key AS k SET has_pairs = true WHERE k.number IN (SELECT d.key_number FROM declared_link AS d);
    DELETE FROM excused;
    SELECT pg_temp.discover();
    SELECT pg_temp.choose_slots(k) FROM job_key AS k;
    SELECT pg_temp.create_session_converts();
$$;
