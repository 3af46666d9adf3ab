-- triggers.sql: the triggers that keep the followers in step until the switch.
--
-- No body here names a table or a column of the user's; lookups.sql says why.  Each
-- update converts its row again, so a row that moves behind the cursor of "check" is right too.

-- The path is fixed, as the function runs with our privileges.  It holds for those that it calls.
CREATE FUNCTION pg_temp.trigger_function(function_name text, body text, settings text DEFAULT '') RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY[format(concat(E'CREATE FUNCTION %s() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql\n',
                               'SET search_path = pg_catalog, pg_temp%s AS %s'),
                        function_name, settings, pg_temp.dollar_quoted(body)),
                 format('REVOKE ALL ON FUNCTION %s() FROM PUBLIC', function_name)];
$$;

-- A condition that is always true.  It names what a table's trigger needs, so that
-- a DROP with CASCADE takes the trigger along and writes go on.
CREATE FUNCTION pg_temp.trigger_condition(table_id regclass) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('true OR num_nulls(%s) = 0', string_agg(DISTINCT needed.item, ', ' ORDER BY needed.item))
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    CROSS JOIN LATERAL unnest(ARRAY[
        format('NEW.%I', c.name),
        format('NEW.%I', c.old_column),
        format('%L::regclass', (h.key).root),
        quote_literal(pg_temp.stored_condition(h.link)) || '::regproc',
        CASE WHEN c.is_key THEN 'NEW.' || quote_ident((h.key).options ->> 'time') END,
        CASE
            WHEN NOT pg_temp.converts_links(h.key) THEN format('%L::regproc', (h.key).qualified_prefix || '_find')
        END]) AS needed (item)
    WHERE c.relation = table_id;
$$;

-- Triggers fire in the order of their names, and the user's may set a key.
CREATE FUNCTION pg_temp.add_table_triggers(table_id regclass, trigger_names name[], body text,
    settings text DEFAULT '')
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    function_name CONSTANT text := (SELECT format('%s_fill_%s', job.qualified_prefix, table_id::oid) FROM job);
    owner_id CONSTANT regrole := (SELECT t.relowner FROM pg_class AS t WHERE t.oid = table_id);
    statements text[] := pg_temp.trigger_function(function_name, body, settings);
    trigger_name name;
BEGIN
    -- The owner needs this to add a partition.
    statements := statements || format('GRANT EXECUTE ON FUNCTION %s() TO %s', function_name, owner_id);
    FOREACH trigger_name IN ARRAY trigger_names LOOP
        statements := statements || ARRAY[
            format(E'CREATE TRIGGER %I BEFORE INSERT OR UPDATE ON %s FOR EACH ROW\nWHEN (%s) EXECUTE FUNCTION %s()',
                   trigger_name, table_id, pg_temp.trigger_condition(table_id), function_name),
            format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', table_id, trigger_name)];
    END LOOP;
    PERFORM pg_temp.add_steps('add_triggers', 1, table_id::text, statements);
END;
$$;

-- An imported id follows its old key, until the application has been given muids.
CREATE FUNCTION pg_temp.keeps_ids(key job_key) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT job.was_reversible OR NOT key.options ? 'from' FROM job;
$$;

CREATE FUNCTION pg_temp.code_for_key(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    key CONSTANT job_key := (SELECT k FROM job_key AS k WHERE k.root = changed.relation);
    old_key CONSTANT text := pg_temp.function_for('read', changed) || '(NEW)';
    source text := 'NULL::timestamptz';
    slot text := '0';
    id text;
BEGIN
    IF key.options ? 'from' THEN
        source := old_key;
    ELSEIF key.options ? 'time' THEN
        source := key.qualified_prefix || '_time(NEW)';
    END IF;
    IF key.slot_source = 'key' THEN
        slot := pg_temp.slot_of_key(old_key);
    ELSEIF key.slot_source = 'counter' THEN
        slot := key.qualified_prefix || '_next_slot()';
    END IF;
    id := format('(%s_convert(%s, %s)).id', key.qualified_prefix, source, slot);
    IF NOT key.options ? 'from' THEN
        id := format('CASE WHEN %s_may_draw() THEN %s END', key.qualified_prefix, id);
    END IF;
    id := format('%s, %s_placeholder()', id, (SELECT job.qualified_prefix FROM job));
    IF NOT pg_temp.keeps_ids(key) THEN
        RETURN format('    NEW.%I := coalesce(%s);', changed.follower, id);
    END IF;

    IF key.has_pairs THEN
        id := format(
            E'\n            CASE WHEN TG_OP = %L AND %s_may_look() THEN %2$s_recall(%s) END,\n            %s',
            'INSERT', key.qualified_prefix, old_key, id);
    END IF;

    -- Links have copied this id, so it never changes.
    RETURN pg_temp.render($template$    IF NOT {had_placeholder} THEN
        NEW.{follower} := OLD.{follower};
    ELSE
        NEW.{follower} := coalesce({id});
    END IF;$template$, ARRAY[
        ARRAY['follower', quote_ident(changed.follower)],
        ARRAY['had_placeholder', pg_temp.is_placeholder(format('OLD.%I', changed.follower))],
        ARRAY['id', id]]);
END;
$$;

-- What a link gets for an orphan: a placeholder, unless it has --orphans.
CREATE FUNCTION pg_temp.item_for_orphan(changed changed_column, link declared_link, old_value text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    placeholder CONSTANT text := (SELECT pg_temp.as_item(changed, job.qualified_prefix || '_placeholder()') FROM job);
BEGIN
    IF changed.form <> 'text' AND changed.nulls_orphans THEN
        RETURN 'NULL';
    END IF;
    IF link.nulls_orphans IS NOT true THEN
        RETURN placeholder;
    END IF;

    -- Text stays as it is once the parent can no longer come: when the backfill finds an old
    -- row, or the switch one that was just written.  touch_rows() says which of them is running.
    RETURN pg_temp.render($template$CASE
            WHEN OLD.{follower} = {as_it_is} OR {backfill} = 'last'
                OR ({backfill} = 'on' AND {had_placeholder} IS NOT true)
            THEN {as_it_is} ELSE {placeholder} END$template$, ARRAY[
        ARRAY['follower', quote_ident(changed.follower)],
        ARRAY['as_it_is', pg_temp.as_item(changed, old_value)],
        ARRAY['backfill', 'current_setting(''muid_migrate.backfill'', true)'],
        ARRAY['had_placeholder', pg_temp.has_placeholder(changed, format('OLD.%I', changed.follower))],
        ARRAY['placeholder', placeholder]]);
END;
$$;

-- The follower of a link in the row NEW.  The lookup is "find" or "hold".
CREATE FUNCTION pg_temp.shadow_value(changed changed_column, lookup text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    old_value CONSTANT text := pg_temp.function_for('read', changed) || '(NEW)';
    item CONSTANT text := pg_temp.item_of(changed, old_value);
    conversions text[];
    held held_key;
    id text;
    converted text;
BEGIN
    FOR held IN SELECT * FROM held_key AS h WHERE h.column_number = changed.column_number ORDER BY h.place LOOP
        id := pg_temp.id_of_key(held.key, lookup, pg_temp.as_key(held.key, changed.family, item));
        conversions := conversions || format('coalesce(%s, %s)', pg_temp.as_item(changed, id),
            pg_temp.item_for_orphan(changed, held.link, item));
    END LOOP;
    IF changed.form = 'id' THEN
        RETURN conversions[1];
    END IF;

    -- An odd array gives null.
    converted := pg_temp.for_each_key(changed, old_value, pg_temp.conditions_of(changed, 'NEW', true), conversions);
    RETURN format('coalesce(%s, %s)', converted,
        (SELECT pg_temp.as_value(changed, job.qualified_prefix || '_placeholder()') FROM job));
END;
$$;

-- If the user has dropped NOT NULL since "prepare", our check of it is still there,
-- and a placeholder must satisfy it.
CREATE FUNCTION pg_temp.code_for_link(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    for_null text := 'NULL';
    for_new_parent text := '';
BEGIN
    IF pg_temp.needs_not_null_check(changed.column_number) THEN
        for_null :=
            format(E'(\n            SELECT %s FROM pg_constraint WHERE conrelid = TG_RELID AND conname = %L)',
                   (SELECT pg_temp.as_value(changed, job.qualified_prefix || '_placeholder()') FROM job),
                   pg_temp.not_null_check_name(changed.name));
    END IF;
    IF NOT changed.is_declared THEN
        for_new_parent :=
            format(E'\n    ELSIF %1$s(NEW) IS DISTINCT FROM %1$s(OLD) THEN\n        NEW.%I := %s;',
                   pg_temp.function_for('read', changed), changed.follower, pg_temp.shadow_value(changed, 'hold'));
    END IF;
    RETURN pg_temp.render($template$    IF OLD.{follower} IS NULL AND NEW.{follower} IS NOT NULL
        AND current_setting('muid_migrate.backfill', true) = 'on'
    THEN
        NULL;  -- The backfill has looked it up.
    ELSIF {read}(NEW) IS NULL THEN
        NEW.{follower} := {for_null};{for_new_parent}
    ELSE
        NEW.{follower} := {found};
    END IF;$template$, ARRAY[
        ARRAY['read', pg_temp.function_for('read', changed)],
        ARRAY['follower', quote_ident(changed.follower)],
        ARRAY['for_null', for_null],
        ARRAY['for_new_parent', for_new_parent],
        ARRAY['found', pg_temp.shadow_value(changed, 'find')]]);
END;
$$;

CREATE FUNCTION pg_temp.has_deferrable_link() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM dependent_constraint AS c WHERE c.condeferrable);
$$;

-- A row that takes over another's key, before the foreign keys are checked, takes
-- its children too.  A child's function may have gone with its table or column.
CREATE FUNCTION pg_temp.add_reuse_trigger(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    relink text := '';
    child changed_column;
    body text;
BEGIN
    FOR child IN
        SELECT c.*
        FROM changed_column AS c
        JOIN holding AS h ON h.column_number = c.column_number
        WHERE h.key_number = key.number AND NOT c.is_key AND NOT c.is_declared
        ORDER BY c.column_number
    LOOP
        PERFORM pg_temp.add_step('add_functions', 3, child.relation::text,
            format(concat(E'CREATE FUNCTION %s(%s, text) RETURNS void\n',
                       'BEGIN ATOMIC UPDATE %s SET %I = NULL WHERE %I = $1 AND %4$I::text <> $2; END'),
                   pg_temp.function_for('relink', child), key.family, child.relation, child.follower, child.name));
        relink := relink || format(
            E'\n        IF to_regproc(%L) IS NOT NULL THEN PERFORM %1$s(old_key, new_id); END IF;',
            pg_temp.function_for('relink', child));
    END LOOP;

    body := pg_temp.render($template$DECLARE
    old_key CONSTANT {family} := {read}(OLD);
    new_id CONSTANT text COLLATE "C" := {found_id};
BEGIN
    IF new_id <> OLD.{follower}::text THEN{relink}
    END IF;
    RETURN NULL;
END$template$, ARRAY[
        ARRAY['found_id', pg_temp.id_of_key(key, 'find', 'old_key')],
        ARRAY['family', key.family],
        ARRAY['read', pg_temp.function_for('read', pg_temp.column_of(key))],
        ARRAY['follower', quote_ident(key.new_column)],
        ARRAY['relink', relink]]);
    PERFORM pg_temp.add_steps('add_triggers', 2, key.prefix,
        pg_temp.trigger_function(key.qualified_prefix || '_reuse', body)
            || ARRAY[format(concat('CREATE CONSTRAINT TRIGGER _muid_reuse AFTER DELETE OR ',
                                'UPDATE OF %I ON %s%s FOR EACH ROW EXECUTE FUNCTION %s_reuse()'),
                            key.name, key.root,
                            CASE WHEN pg_temp.has_deferrable_link() THEN ' INITIALLY DEFERRED' END,
                            key.qualified_prefix),
                     format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _muid_reuse', key.root)]);
END;
$$;

CREATE FUNCTION pg_temp.add_sync_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_table_triggers(c.relation, '{~muid_migrate}',
        format(E'BEGIN\n%s\n    RETURN NEW;\nEND',
            string_agg(CASE WHEN c.is_key THEN pg_temp.code_for_key(c) ELSE pg_temp.code_for_link(c) END,
                       E'\n' ORDER BY c.attnum)))
    FROM changed_column AS c
    GROUP BY c.relation;

    SELECT pg_temp.add_reuse_trigger(k) FROM job_key AS k WHERE NOT pg_temp.converts_links(k);
$$;
