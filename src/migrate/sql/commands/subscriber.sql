-- subscriber.sql: writes the SQL that lets a logical subscriber follow the signals, for "plan" to print.
--
-- It takes the subscriber's tables to have the names, and the replica identities, of ours.

CREATE TEMP VIEW subscribed_column AS
    SELECT c.*
    FROM changed_column AS c
    WHERE c.relation IN (
        SELECT i.top_table FROM column_instance AS i WHERE i.relation IN (SELECT t.relation FROM published_table AS t));

-- The indexes by which a subscriber finds its rows, if they have a changed column.  Each needs a successor.
CREATE TEMP VIEW identity_index AS
    SELECT i.indrelid::regclass AS relation, i.relname, i.relnamespace, i.follower AS successor,
           i.indisprimary AND NOT i.relispartition AS is_own_primary_key,
           CASE WHEN i.indisreplident THEN format('USING INDEX %I', i.relname) ELSE 'DEFAULT' END AS identity,
           (SELECT string_agg(quote_ident(coalesce(c.follower, listed.name)), ', ' ORDER BY listed.place)
            FROM unnest(pg_temp.column_names(i.indrelid, i.indkey::smallint[])) WITH ORDINALITY
                AS listed (name, place)
            LEFT JOIN column_instance AS c ON c.relation = i.indrelid AND c.name = listed.name) AS column_list,
           ARRAY(SELECT c.name FROM column_instance AS c WHERE c.relation = i.indrelid AND c.attnum = ANY (i.indkey))
               AS changed_names
    FROM dependent_index AS i
    JOIN pg_class AS t ON t.oid = i.indrelid
    WHERE i.relkind = 'i'
      AND (i.indisreplident OR (i.indisprimary AND t.relreplident <> 'i'))
      AND coalesce(pg_partition_root(t.oid), t.oid) IN (SELECT c.relation FROM subscribed_column AS c);

CREATE FUNCTION pg_temp.subscriber_setup() RETURNS SETOF text
LANGUAGE sql AS $$
    (SELECT format('ALTER TABLE %s ADD IF NOT EXISTS %I %s', c.relation, c.follower, c.new_type)
     FROM subscribed_column AS c
     ORDER BY c.relation::text, c.attnum)
    UNION ALL
    (SELECT format('CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS %I ON %s (%s)',
         i.successor, i.relation, i.column_list)
     FROM identity_index AS i
     ORDER BY i.relation::text)
    UNION ALL
    -- A publication of all tables sends the pairs too.
    SELECT replace(created.statement, 'CREATE TABLE', 'CREATE TABLE IF NOT EXISTS')
    FROM (SELECT pg_temp.create_pair_table(k) FROM job_key AS k
          UNION ALL
          SELECT format('CREATE TABLE %s (%s)', m.name, m.columns) FROM signal_table AS m) AS created (statement);
$$;

-- If the publication leaves out updates or columns, the muids have not arrived.
CREATE FUNCTION pg_temp.subscriber_switch() RETURNS SETOF text
LANGUAGE sql AS $$
    (SELECT format('IF EXISTS (SELECT FROM %s WHERE %I IS NOT NULL AND %I IS NULL) THEN RAISE %L, %L; END IF',
         c.relation, c.name, c.follower, 'the muids of % have not arrived', format('%s.%I', c.relation, c.name))
     FROM subscribed_column AS c
     WHERE NOT c.nulls_orphans
     ORDER BY c.column_number)
    UNION ALL
    (SELECT unnest(ARRAY[pg_temp.rename_statement(c.relation::text, c.name, pg_temp.old_name(c.name)),
                         pg_temp.rename_statement(c.relation::text, c.follower, c.name)])
     FROM (SELECT * FROM subscribed_column AS listed ORDER BY listed.column_number) AS c)
    UNION ALL
    SELECT format('ALTER TABLE %s ALTER %I SET NOT NULL', i.relation, unnest(i.changed_names)) FROM identity_index AS i
    UNION ALL
    SELECT format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', i.relation, i.successor) FROM identity_index AS i;
$$;

CREATE FUNCTION pg_temp.subscriber_revert() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('ALTER TABLE %s REPLICA IDENTITY %s', i.relation, i.identity) FROM identity_index AS i
    UNION ALL
    SELECT format('ALTER TABLE %s ALTER %I DROP NOT NULL', i.relation, unnest(i.changed_names)) FROM identity_index AS i
    UNION ALL
    SELECT unnest(ARRAY[pg_temp.rename_statement(c.relation::text, c.name, c.follower),
                        pg_temp.rename_statement(c.relation::text, pg_temp.old_name(c.name), c.name)])
    FROM subscribed_column AS c;
$$;

-- A link's old column takes its indexes and foreign keys along, so children come first.
CREATE FUNCTION pg_temp.subscriber_finish() RETURNS SETOF text
LANGUAGE sql AS $$
    (SELECT format('ALTER TABLE %s DROP %I', c.relation, pg_temp.old_name(c.name))
     FROM subscribed_column AS c
     WHERE NOT c.is_key
     ORDER BY c.column_number DESC)
    UNION ALL
    SELECT format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I, ADD CONSTRAINT %2$I PRIMARY KEY USING INDEX %I',
        i.relation, i.relname, i.successor)
    FROM identity_index AS i
    WHERE i.is_own_primary_key
    UNION ALL
    SELECT format('ALTER TABLE %s REPLICA IDENTITY DEFAULT', i.relation)
    FROM identity_index AS i
    WHERE i.is_own_primary_key
    UNION ALL
    SELECT format('ALTER TABLE %s ALTER %I %s', c.relation, pg_temp.old_name(c.name),
        unnest(ARRAY['DROP IDENTITY IF EXISTS', 'DROP DEFAULT', 'DROP NOT NULL']))
    FROM subscribed_column AS c
    WHERE c.is_key;
$$;

-- A step that has been taken by hand is not taken again when its signal arrives.
CREATE FUNCTION pg_temp.subscriber_step(g guard_column, statements text[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format(E'    WHEN NEW.step = %L AND guard = %L THEN\n        %s;', g.step, g.before,
        array_to_string(statements || pg_temp.rename_statement(job.qualified_prefix || '_guard', g.before, g.after),
            E';\n        '))
    FROM job;
$$;

CREATE FUNCTION pg_temp.subscriber_statements() RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    prefix CONSTANT text := (SELECT job.qualified_prefix FROM job);
    body CONSTANT text := $template$DECLARE
    guard CONSTANT name := (SELECT attname FROM pg_attribute WHERE attrelid = {guard}::regclass AND attnum = 1);
BEGIN
    CASE
{steps}
    ELSE
    END CASE;
    RETURN NULL;
END$template$;
    steps text;
BEGIN
    IF NOT pg_temp.needs_signals() THEN
        RETURN;
    END IF;
    SELECT string_agg(pg_temp.subscriber_step(g,
        CASE g.step
            WHEN 'switch' THEN ARRAY(SELECT pg_temp.subscriber_switch())
            WHEN 'revert' THEN ARRAY(SELECT pg_temp.subscriber_revert())
            WHEN 'finish' THEN ARRAY(SELECT pg_temp.subscriber_finish())
        END), E'\n')
    INTO steps
    FROM guard_column AS g;

    RETURN QUERY SELECT pg_temp.subscriber_setup();
    RETURN NEXT format('CREATE OR REPLACE FUNCTION %s_follow() RETURNS trigger LANGUAGE plpgsql AS %s', prefix,
        pg_temp.dollar_quoted(
            pg_temp.render(body, ARRAY[ARRAY['guard', quote_literal(prefix || '_guard')], ARRAY['steps', steps]])));
    RETURN NEXT format('CREATE OR REPLACE TRIGGER follow AFTER INSERT ON %s_signals ', prefix)
        || format('FOR EACH ROW EXECUTE FUNCTION %s_follow()', prefix);
    RETURN NEXT format('ALTER TABLE %s_signals ENABLE ALWAYS TRIGGER follow', prefix);
END;
$$;
