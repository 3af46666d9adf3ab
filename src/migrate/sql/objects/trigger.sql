-- trigger.sql: the user's triggers that name a changed column, or are on a replaced view.

-- A partition's copy of its parent's trigger is among them, since it has a state of its own.
CREATE TEMP VIEW dependent_trigger AS
    SELECT t.*, format('%I ON %s', t.tgname, t.tgrelid::regclass) AS full_name
    FROM pg_trigger AS t
    WHERE t.oid = ANY ((SELECT pg_temp.dependents_in('pg_trigger'))::oid[])
      AND NOT t.tgisinternal
      AND NOT pg_temp.is_ours(t.tgname);

-- Whether pg_trigger.tgtype has all of these properties.
CREATE FUNCTION pg_temp.trigger_is(tgtype smallint, VARIADIC properties text[]) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT bool_and(tgtype & property.mask <> 0)
    FROM (VALUES ('row', 1), ('before', 2), ('update', 16)) AS property (name, mask)
    WHERE property.name = ANY (properties);
$$;

-- The words that set pg_trigger.tgenabled.
CREATE FUNCTION pg_temp.enabling(tgenabled "char") RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE tgenabled
               WHEN 'D' THEN 'DISABLE'
               WHEN 'R' THEN 'ENABLE REPLICA'
               WHEN 'A' THEN 'ENABLE ALWAYS'
               ELSE 'ENABLE'
           END;
$$;

-- Once a table has a BEFORE UPDATE trigger, such as ours, PostgreSQL takes every
-- update to change all of its generated columns.
CREATE FUNCTION pg_temp.watches_generated_column(watcher pg_trigger) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (SELECT
                   FROM pg_attribute AS a
                   WHERE a.attrelid = watcher.tgrelid AND a.attnum = ANY (watcher.tgattr) AND a.attgenerated <> '');
$$;

CREATE FUNCTION pg_temp.define_triggers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_definition('pg_trigger', t.oid, pg_get_triggerdef(t.oid),
        format('%s old, %1$s new', t.tgrelid::regclass),
        regexp_substr(pg_get_triggerdef(t.oid), ' FOR EACH \w+ WHEN (.*) EXECUTE FUNCTION ', 1, 1, '', 1))
    FROM dependent_trigger AS t
    WHERE t.tgparentid = 0 AND t.tgqual IS NOT NULL;
$$;

CREATE FUNCTION pg_temp.review_triggers() RETURNS void
LANGUAGE sql AS $$
    -- Ours are among them, and those of foreign keys.
    INSERT INTO claimed SELECT d.catalog, d.id FROM dependent AS d WHERE d.catalog = 'pg_trigger'::regclass;

    SELECT pg_temp.refuse('pg_trigger', t.oid, 0, 'would fire after the one that fills the new columns; rename it')
    FROM changed_table AS c
    JOIN pg_trigger AS t ON t.tgrelid = c.oid
    WHERE t.tgname > '~muid_migrate' AND pg_temp.trigger_is(t.tgtype, 'before', 'row');
$$;

CREATE FUNCTION pg_temp.ask_of_triggers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask('availability', pg_temp.name_of('pg_trigger', t.oid),
        format('From "prepare" to the switch, every UPDATE fires the %s, which is for a generated column.',
            pg_temp.describe('pg_trigger', t.oid)))
    FROM changed_table AS c
    JOIN pg_trigger AS t ON t.tgrelid = c.oid
    WHERE t.tgparentid = 0 AND t.tgenabled <> 'D' AND pg_temp.watches_generated_column(t);
$$;

CREATE FUNCTION pg_temp.watches_changed_column(table_id regclass, watched int2vector) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM column_instance AS i WHERE i.relation = table_id AND i.attnum = ANY (watched));
$$;

-- While both keys are in use, a trigger for UPDATE OF a changed column must also fire when old code sets it.
CREATE FUNCTION pg_temp.trigger_definition(source dependent_trigger) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    definition CONSTANT text := pg_temp.rewritten('pg_trigger', source.oid, pg_get_triggerdef(source.oid));
    watched text[] := pg_temp.column_names(source.tgrelid, source.tgattr::smallint[]);
    clause CONSTANT text := format(' UPDATE OF %s ON %s ', pg_temp.name_list(watched), source.tgrelid::regclass);
    changed_name name;
BEGIN
    IF watched IS NULL THEN
        RETURN definition;
    END IF;
    FOR changed_name IN
        SELECT i.name FROM column_instance AS i WHERE i.relation = source.tgrelid AND i.name = ANY (watched)
    LOOP
        IF pg_temp.has_both_keys() THEN
            watched := array_remove(watched, pg_temp.old_name(changed_name)::text);
        ELSEIF pg_temp.keeps_outgoing_columns() THEN
            watched := watched || pg_temp.old_name(changed_name)::text;
        END IF;
    END LOOP;
    RETURN regexp_replace(definition, pg_temp.regex_quoted(clause),
        replace(format(' UPDATE OF %s ON %s ', pg_temp.name_list(watched), source.tgrelid::regclass), '\', '\\'));
END;
$$;

CREATE FUNCTION pg_temp.replace_trigger(source dependent_trigger) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('detach_objects', 0, source.full_name, 'DROP TRIGGER ' || source.full_name),
           pg_temp.add_step('restore_objects', 0, source.full_name, pg_temp.trigger_definition(source))
    WHERE source.tgparentid = 0;

    SELECT pg_temp.add_step('restore_properties', 0, source.full_name,
        CASE
            WHEN source.tgenabled <> 'O' THEN format('ALTER TABLE ONLY %s %s TRIGGER %I', source.tgrelid::regclass,
                pg_temp.enabling(source.tgenabled), source.tgname)
        END,
        pg_temp.comment_statement('TRIGGER ' || source.full_name, 'pg_trigger', source.oid),
        pg_temp.comment_statement('CONSTRAINT ' || source.full_name, 'pg_constraint', source.tgconstraint));
$$;

CREATE FUNCTION pg_temp.switch_triggers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.replace_trigger(t) FROM dependent_trigger AS t;
$$;
