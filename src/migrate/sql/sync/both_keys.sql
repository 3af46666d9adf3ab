-- both_keys.sql: the triggers that keep both keys in step, after "switch --reversible".
--
-- Old code writes the old columns and new code the muids.  The trigger "!muid_migrate"
-- fires before the user's, and fills whichever was not written.  "~muid_migrate" fires
-- after them, and makes the old value follow the muid, which they may have changed.
--
-- A value whose parent does not exist is given a partner in pairs.sql's table.  So we
-- raise no error for it, and leave that to the foreign key, if there is one.

-- What the key's column would take by itself, or null if it has no default.
CREATE FUNCTION pg_temp.old_key_default(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN a.attidentity = '' THEN pg_get_expr(d.adbin, d.adrelid)
               ELSE format('nextval(%L)', pg_get_serial_sequence(key.root::text, key.old_column))
           END
    FROM key_attribute AS a
    LEFT JOIN pg_attrdef AS d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    WHERE a.number = key.number;
$$;

-- "id_for" and "key_for" give a value's partner.  If it has none yet, it gets the one that
-- is proposed, or else a fresh one.  Only a sequence that was set back can give a key that has a pair.
CREATE FUNCTION pg_temp.add_partner_functions(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    names CONSTANT text[] := ARRAY[
        ARRAY['prefix', key.qualified_prefix],
        ARRAY['family', key.family],
        ARRAY['muid', opened.muid_type::text],
        ARRAY['muid_schema', opened.muid_schema],
        ARRAY['root', key.root::text],
        ARRAY['old_column', quote_ident(key.old_column)],
        ARRAY['new_column', quote_ident(key.new_column)],
        ARRAY['default', pg_temp.old_key_default(key)],
        ARRAY['imported_id',
            CASE
                WHEN key.options ? 'from'
                    THEN format('(SELECT made.id FROM %s_convert(old_key, 0) AS made WHERE made.flaw IS NULL)',
                                key.qualified_prefix)
                ELSE 'NULL'
            END]];
    id_for CONSTANT text := $template$DECLARE
    id {muid} := coalesce({prefix}_find(old_key), {prefix}_recall(old_key));
    is_reserved CONSTANT boolean := proposed IS NULL;
BEGIN
    IF old_key IS NULL OR id IS NOT NULL OR (is_reserved AND NOT may_invent) THEN
        RETURN id;
    END IF;
    proposed := coalesce(proposed, {imported_id});
    IF proposed IS NULL OR {prefix}_key_of(proposed) IS NOT NULL THEN
        proposed := {muid_schema}.gen_muid();
    END IF;
    proposed := {prefix}_agree('key ' || old_key, proposed::text);

    -- Another transaction may have committed a partner meanwhile.
    id := coalesce({prefix}_find(old_key), {prefix}_recall(old_key));
    IF id IS NULL THEN
        PERFORM {prefix}_pair(old_key, proposed, is_reserved);
    END IF;
    RETURN coalesce(id, proposed);
END$template$;
    key_for CONSTANT text := $template$DECLARE
    old_key {family} := {prefix}_key_of(id);
BEGIN
    IF id IS NULL OR old_key IS NOT NULL THEN
        RETURN old_key;
    END IF;
    proposed := {prefix}_agree('id ' || id::text, coalesce(proposed, {prefix}_next_key())::text);

    -- Another transaction may have committed a partner meanwhile.
    old_key := {prefix}_key_of(id);
    IF old_key IS NULL AND {prefix}_find(proposed) IS NULL THEN
        PERFORM {prefix}_forget(proposed, NULL);
        PERFORM {prefix}_pair(proposed, id, false);
    END IF;
    RETURN coalesce(old_key, proposed);
END$template$;
    -- Of a link's two values, the one that has a parent is the truth.
    true_id CONSTANT text := $template$CREATE FUNCTION {prefix}_true_id({family}, {muid}) RETURNS {muid} RETURN CASE
    WHEN EXISTS (SELECT FROM {root} AS parent WHERE parent.{new_column} = $2) THEN $2
    ELSE coalesce({prefix}_find($1), $2)
END$template$;
BEGIN
    PERFORM pg_temp.add_agreement_function(key);
    PERFORM pg_temp.add_step('add_functions', 4, key.prefix,
        pg_temp.render(true_id, names),
        pg_temp.render('CREATE FUNCTION {prefix}_next_key() RETURNS {family} RETURN ({default})::{family}', names),
        pg_temp.render($template$CREATE FUNCTION {prefix}_key_of({muid}) RETURNS {family} RETURN coalesce(
    (SELECT parent.{old_column}::{family} FROM {root} AS parent WHERE parent.{new_column} = $1),
    {prefix}_recall_key($1))$template$,
                       names),
        pg_temp.render(
            'CREATE FUNCTION {prefix}_id_for(old_key {family}, proposed {muid}, may_invent boolean) RETURNS {muid}',
            names) || ' LANGUAGE plpgsql AS ' || pg_temp.dollar_quoted(pg_temp.render(id_for, names)),
        pg_temp.render('CREATE FUNCTION {prefix}_key_for(id {muid}, proposed {family}) RETURNS {family}',
                       names) || ' LANGUAGE plpgsql AS ' || pg_temp.dollar_quoted(pg_temp.render(key_for, names)));
END;
$$;

-- A row whose child came first takes the partner that the child was given.  New code that lets us make
-- the id may link to it before it commits, so we also propose the old key for that id.
CREATE FUNCTION pg_temp.code_for_both_keys(changed changed_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.render($template$    IF TG_OP = 'UPDATE' THEN
        IF {read}(NEW) IS DISTINCT FROM {read}(OLD) THEN
            RAISE feature_not_supported USING MESSAGE = {cannot_change};
        END IF;
    ELSIF NEW.{new} IS NULL THEN
        NEW.{new} := {prefix}_id_for({read}(NEW), NULL, true);
        PERFORM {prefix}_agree('id ' || NEW.{new}::text, {read}(NEW)::text);
    ELSE
        NEW.{old} := {prefix}_key_for(NEW.{new}, {read}(NEW));
    END IF;$template$, ARRAY[
        ARRAY['prefix', k.qualified_prefix],
        ARRAY['read', pg_temp.function_for('read', changed)],
        ARRAY['old', quote_ident(changed.old_column)],
        ARRAY['new', quote_ident(changed.new_column)],
        ARRAY['cannot_change',
            quote_literal(format('cannot change an old key of %s while both keys are in use', k.root))]])
    FROM job_key AS k
    WHERE k.root = changed.relation;
$$;

-- The new value for the old one in the row NEW.  It can propose the new value that the row has.
CREATE FUNCTION pg_temp.value_for_new_code(changed changed_column, proposes boolean) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    old_value CONSTANT text := pg_temp.function_for('read', changed) || '(NEW)';
    item CONSTANT text := pg_temp.item_of(changed, old_value);
    proposed text := 'NULL';
    conversions text[];
    held held_key;
    id text;
BEGIN
    IF proposes THEN
        proposed := pg_temp.as_id(changed, pg_temp.item_of(changed, format('NEW.%I', changed.new_column)));
    END IF;
    FOR held IN SELECT * FROM held_key AS h WHERE h.column_number = changed.column_number ORDER BY h.place LOOP
        id := format('%s_id_for(%s, %s, %L)', (held.key).qualified_prefix,
            pg_temp.as_key(held.key, changed.family, item), proposed, (held.link).nulls_orphans IS NOT true);
        conversions := conversions || pg_temp.or_as_it_is(changed, id, item);
    END LOOP;
    RETURN pg_temp.for_each_key(changed, old_value, pg_temp.conditions_of(changed, 'NEW', in_trigger => true),
        conversions);
END;
$$;

-- The new value in the row NEW, with the id of its old key's parent in place of one that has no parent.
CREATE FUNCTION pg_temp.mended_value(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    old_item CONSTANT text := pg_temp.item_of(changed, pg_temp.function_for('read', changed) || '(NEW)');
    new_value CONSTANT text := format('NEW.%I', changed.new_column);
    new_item CONSTANT text := pg_temp.item_of(changed, new_value);
    conversions CONSTANT text[] := ARRAY(
        SELECT pg_temp.or_as_it_is(changed,
            format('%s_true_id(%s, %s)', (h.key).qualified_prefix, pg_temp.as_key(h.key, changed.family, old_item),
                pg_temp.as_id(changed, new_item)),
            new_item)
        FROM held_key AS h
        WHERE h.column_number = changed.column_number
        ORDER BY h.place);
BEGIN
    RETURN pg_temp.for_each_key(changed, new_value, pg_temp.conditions_of(changed, 'NEW', in_trigger => true),
        conversions);
END;
$$;

CREATE FUNCTION pg_temp.value_for_old_code(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    new_value CONSTANT text := format('NEW.%I', changed.new_column);
    item CONSTANT text := pg_temp.item_of(changed, new_value);
    conversions text[];
    held held_key;
    old_key text;
BEGIN
    FOR held IN SELECT * FROM held_key AS h WHERE h.column_number = changed.column_number ORDER BY h.place LOOP
        old_key := format('%s_key_for(%s, NULL)', (held.key).qualified_prefix, pg_temp.as_id(changed, item));
        conversions := conversions || pg_temp.or_as_it_is(changed, old_key, item);
    END LOOP;
    RETURN pg_temp.as_old_type(changed,
        pg_temp.for_each_key(changed, new_value, pg_temp.conditions_of(changed, 'NEW', in_trigger => true),
            conversions));
END;
$$;

-- Whether the old value in the row NEW deserves another look, though neither value was written:
-- its parent may have come since, or the row may meet another condition of --where.
CREATE FUNCTION pg_temp.may_have_new_parent(changed changed_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format(
        CASE changed.form
            WHEN 'id' THEN 'NEW.%1$I IS NULL'
            WHEN 'array' THEN 'num_nulls(VARIADIC NEW.%1$I) IS DISTINCT FROM 0'
            WHEN 'text'
                THEN 'NEW.%1$I IS NULL OR NEW.%1$I = %2$s(NEW)::text COLLATE "C" OR ARRAY[%3$s] <> ARRAY[%4$s]'
        END,
        changed.new_column, pg_temp.function_for('read', changed),
        array_to_string(pg_temp.conditions_of(changed, 'NEW', in_trigger => true), ', '),
        array_to_string(pg_temp.conditions_of(changed, 'OLD', true), ', '));
$$;

-- New code sees an array's orphans as nulls.  If it leaves the nulls in, they keep their old
-- values, in order, since their parents may yet come.
CREATE FUNCTION pg_temp.code_to_keep_orphans(changed changed_column) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.render($template$IF num_nulls(VARIADIC NEW.{new}) = num_nulls(VARIADIC OLD.{new}) THEN
            FOR nth IN 1..num_nulls(VARIADIC NEW.{new}) LOOP
                NEW.{old}[(array_positions(NEW.{new}, NULL))[nth]] :=
                    OLD.{old}[(array_positions(OLD.{new}, NULL))[nth]];
            END LOOP;
        END IF;$template$, ARRAY[ARRAY['old', quote_ident(changed.old_column)],
        ARRAY['new', quote_ident(changed.new_column)]]);
$$;

-- Makes the old value in the row NEW follow the new one.
CREATE FUNCTION pg_temp.code_to_follow_new(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    statements text[] := ARRAY[format('NEW.%I := %s;', changed.old_column, pg_temp.value_for_old_code(changed))];
    hides_orphans CONSTANT boolean := changed.form = 'array' AND changed.nulls_orphans;
BEGIN
    IF hides_orphans THEN
        statements := statements || pg_temp.code_to_keep_orphans(changed);
    END IF;

    -- An orphan's parent may have come, and code that takes either key may write an old one as text.
    IF hides_orphans OR changed.form = 'text' THEN
        statements := statements
            || format('NEW.%I := %s;', changed.new_column, pg_temp.value_for_new_code(changed, proposes => true));
    END IF;
    RETURN array_to_string(statements, E'\n        ');
END;
$$;

-- Code that has muids may put one into an old column of text, as an INSERT without a list
-- of columns does.  This puts the old key in its place.
CREATE FUNCTION pg_temp.code_for_misplaced_id(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    old_value CONSTANT text := pg_temp.function_for('read', changed) || '(NEW)';
    id CONSTANT text := (SELECT format('%s.muid_or_null(%s COLLATE "C")', job.muid_schema, old_value) FROM job);
    conversions CONSTANT text[] :=
        ARRAY(SELECT format('coalesce(%s_key_of(%s)::text, %s)', (h.key).qualified_prefix, id, old_value)
              FROM held_key AS h
              WHERE h.column_number = changed.column_number
              ORDER BY h.place);
BEGIN
    RETURN format(
        E'    IF is_first AND %s IS NOT NULL THEN\n        NEW.%I := %s;\n    END IF;\n', id, changed.old_column,
        pg_temp.for_each_key(changed, old_value, pg_temp.conditions_of(changed, 'NEW', in_trigger => true),
            conversions));
END;
$$;

-- Both triggers run this code, which depends on the columns that the statement wrote:
--   first trigger, neither   the new value follows the old, if its parent may have come;
--   first trigger, the old   the new value follows the old;
--   first trigger, the new   the old value follows the new;
--   first trigger, both      it is an error if they disagree;
--   last trigger, neither    if they disagree, the one without a parent follows the other;
--   last trigger, any other  the old value follows the new, if they disagree.
-- add_both_keys_steps() declares its variables.
-- To convert a value that has no partner also gives it one; see add_partner_functions().
CREATE FUNCTION pg_temp.code_for_both_links(changed changed_column) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    first_steps text := '';
BEGIN
    IF changed.form = 'array' THEN
        first_steps :=
            format(E'    IF %s OR %s THEN\n        RAISE feature_not_supported USING MESSAGE = %L;\n    END IF;\n',
                   pg_temp.is_odd_array(format('NEW.%I', changed.old_column)),
                   pg_temp.is_odd_array(format('NEW.%I', changed.new_column)),
                   format('%s.%I must have one dimension that begins at 1 while both keys are in use',
                          changed.relation, changed.name));
    ELSEIF changed.is_declared AND changed.family = 'text' THEN
        first_steps := pg_temp.code_for_misplaced_id(changed);
    END IF;
    RETURN first_steps || pg_temp.render($template$    wrote_old := {read}(NEW) IS DISTINCT FROM {read}(OLD);
    wrote_new := NEW.{new}::text COLLATE "C" IS DISTINCT FROM OLD.{new}::text;
    IF is_first AND NOT wrote_new THEN
        IF wrote_old OR {may_have_new_parent} THEN
            NEW.{new} := {from_old};
        END IF;
    ELSIF (is_first AND NOT wrote_old) OR NEW.{new}::text COLLATE "C" IS DISTINCT FROM ({expected})::text THEN
        IF is_first AND wrote_old THEN
            RAISE check_violation USING MESSAGE = {disagree},
                DETAIL = format('They are %s and %s.', NEW.{new}, NEW.{old});
        END IF;
        IF NOT wrote_old AND NOT wrote_new THEN
            NEW.{new} := {mended};
        END IF;
        {follow_new}
    END IF;$template$, ARRAY[
        ARRAY['read', pg_temp.function_for('read', changed)],
        ARRAY['old', quote_ident(changed.old_column)],
        ARRAY['new', quote_ident(changed.new_column)],
        ARRAY['may_have_new_parent', pg_temp.may_have_new_parent(changed)],
        ARRAY['from_old', pg_temp.value_for_new_code(changed, proposes => false)],
        ARRAY['expected', pg_temp.value_for_new_code(changed, proposes => true)],
        ARRAY['mended', pg_temp.mended_value(changed)],
        ARRAY['follow_new', pg_temp.code_to_follow_new(changed)],
        ARRAY['disagree',
            quote_literal(format('columns %I and %I of %s do not mean the same row',
                              changed.new_column, changed.old_column, changed.relation))]]);
END;
$$;

-- A policy that hid a parent from these triggers would lose the link, so it is an error instead.
CREATE FUNCTION pg_temp.add_both_keys_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_partner_functions(k) FROM job_key AS k;

    SELECT pg_temp.add_table_triggers(c.relation, '{!muid_migrate,~muid_migrate}',
        format($template$DECLARE
    is_first CONSTANT boolean := TG_NAME = '!muid_migrate';
    wrote_old boolean;
    wrote_new boolean;
BEGIN
%s
    RETURN NEW;
END$template$,
               string_agg(
                   CASE WHEN c.is_key THEN pg_temp.code_for_both_keys(c) ELSE pg_temp.code_for_both_links(c) END,
                   E'\n' ORDER BY c.is_key DESC, c.attnum)),
        ' SET row_security = off')
    FROM changed_column AS c
    GROUP BY c.relation;
$$;
