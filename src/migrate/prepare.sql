-- prepare.sql: the steps that add the shadows and their indexes, and take them away.
-- A step is listed only while its work is not done, so a rerun carries on.

-- No writer may fail because a new id cannot be made yet: its key is malformed,
-- or its parent comes later in the transaction.  Such a row gets a stand-in, an id
-- of the last day there is, which satisfies NOT NULL and unique indexes.
-- Ids are compared as text, which needs no operator from muid's schema.
CREATE FUNCTION pg_temp.is_stand_in(id text) RETURNS text IMMUTABLE
RETURN format('%s::text COLLATE "C" >= %L', id, 'zzyzCNi1MKe6USHp'); -- muid_min('2321-09-25')

CREATE FUNCTION pg_temp.stand_in() RETURNS text STABLE
RETURN (SELECT format('%s.muid_at(%L, nextval(%L))', home, '2321-09-25 00:00+00', stem) FROM job);

-- Whether a row lacks its new id.  As a CASE, this matches no index but ours.
CREATE FUNCTION pg_temp.is_pending(name name, shadow name, prefix text = '') RETURNS text IMMUTABLE
RETURN format('CASE WHEN %1$s%3$I IS NULL THEN %1$s%2$I IS NOT NULL ELSE %4$s END',
              prefix, name, shadow, pg_temp.is_stand_in(prefix || quote_ident(shadow)));

-- The call that gives (id, flaw) for a row of the root, or any imported key.
-- Rows of one instant need slots of their own.  A serial key keeps their order too.
CREATE FUNCTION pg_temp.converted(value text, prefix text) RETURNS text STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN NOT options ? 'time' THEN format('%s_convert(%s::%s, 0)', stem, value, family)
        ELSE format('%s_convert(%s%I, %s)', stem, prefix, options->>'time', CASE
            WHEN family = 'bigint' AND pg_get_serial_sequence(root::text, key) IS NOT NULL
            THEN format('(%s %% 65536000 + 65536000) %% 65536000', value) ELSE format('nextval(%L)', stem) END) END
    FROM job
$$;

-- The new id for an old key; null or a stand-in if there is none.
CREATE FUNCTION pg_temp.wanted(is_key boolean, value text, prefix text = '', lookup text = 'find') RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN is_key OR NOT options ? 'time' THEN format('(%s).id', pg_temp.converted(value, prefix))
                ELSE format('%s_%s(%s::%s)', stem, lookup, value, family) END FROM job
$$;

CREATE FUNCTION pg_temp.define(head text, body text) RETURNS text IMMUTABLE
RETURN format(E'CREATE OR REPLACE FUNCTION %s LANGUAGE plpgsql\nSET search_path = pg_catalog, pg_temp AS %s%s%2$s',
              head, CASE WHEN strpos(body, '$$') = 0 THEN '$$' ELSE '$_' || md5(body) || '$' END, E'\n' || body || E'\n');

CREATE FUNCTION pg_temp.trigger_body(c columns) RETURNS text STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN c.is_key AND options ? 'time' THEN format(
        -- Children have copied this id, so it never changes.
        '    NEW.%1$I := CASE WHEN NOT %2$s THEN OLD.%1$I ELSE coalesce(%3$s, %4$s) END;',
        c.shadow, pg_temp.is_stand_in(format('OLD.%I', c.shadow)), pg_temp.wanted(true, value, 'NEW.'), pg_temp.stand_in())
    ELSE format(
'    IF NEW.%1$I IS NULL THEN
        NEW.%2$I := NULL;
    ELSIF NEW.%1$I IS DISTINCT FROM OLD.%1$I THEN
        NEW.%2$I := coalesce(%3$s, %5$s);
    ELSIF NEW.%2$I::text IS DISTINCT FROM OLD.%2$I::text OR (%6$s) THEN
        NEW.%2$I := coalesce(%4$s, %5$s);
    END IF;', c.name, c.shadow, pg_temp.wanted(c.is_key, value, '', 'hold'), pg_temp.wanted(c.is_key, value),
        pg_temp.stand_in(), pg_temp.is_pending(c.name, c.shadow, 'OLD.')) END
    FROM job, format('NEW.%I', c.name) AS value
$$;

CREATE FUNCTION pg_temp.function_steps() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT pg_temp.define(format('%s_convert(%s, bigint, OUT id %s, OUT flaw text) STABLE', stem, CASE
            WHEN options ? 'zone' THEN 'timestamp' WHEN options ? 'time' THEN 'timestamptz' ELSE family END, type), format(
'BEGIN
    id := %s;
    flaw := CASE WHEN id IS NULL THEN ''the time is null'' WHEN %s THEN ''the time is out of range'' END;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS flaw = PG_EXCEPTION_DETAIL;
    flaw := rtrim(SQLERRM || ''. '' || flaw);
END', pg_temp.conversion(), pg_temp.is_stand_in('id'))) FROM job
    UNION ALL
    -- A new link takes the lock that its foreign key is about to, so the parent cannot be replaced meanwhile.
    SELECT pg_temp.define(format('%s_%s(%s) RETURNS %s %s', stem, lookup, family, type, volatility),
        format('BEGIN RETURN (SELECT r.%I FROM %s r WHERE r.%I = $1%s%s); END', shadow, root, key, CASE WHEN family = 'text'
            THEN format('::%s COLLATE %s', format_type(pg_temp.base_type(atttypid), -1), attcollation::regcollation) END, lock))
    FROM job, columns, pg_temp.attribute(root, key),
         (VALUES ('find', 'STABLE', ''), ('hold', 'VOLATILE', ' FOR KEY SHARE')) AS lookups (lookup, volatility, lock)
    WHERE is_key AND options ? 'time'
    UNION ALL
    SELECT pg_temp.define(format('%s_fill_%s() RETURNS trigger SECURITY DEFINER', stem, top::oid),
        E'BEGIN\n' || string_agg(pg_temp.trigger_body(c), E'\n' ORDER BY place) || E'\n    RETURN NEW;\nEND')
    FROM job, columns c GROUP BY stem, top
    UNION ALL
    -- A row that takes over another's key, before the foreign keys are checked, takes its children.
    SELECT pg_temp.define(format('%s_reuse() RETURNS trigger SECURITY DEFINER', stem), format(
'DECLARE
    %1$s CONSTANT text COLLATE "C" := %2$s;
BEGIN
    IF %1$s <> OLD.%3$I::text THEN%4$s
    END IF;
    RETURN NULL;
END', tag, pg_temp.wanted(false, format('OLD.%I', key)), shadow, (
        SELECT string_agg(format(E'\n        UPDATE %s t SET %I = NULL WHERE t.%I = OLD.%I%s AND t.%2$I::text <> %6$s;',
                                 top, shadow, name, key, CASE WHEN family = 'text' THEN ' COLLATE "C"' END, tag), '' ORDER BY place)
        FROM columns WHERE NOT is_key)))
    FROM job, columns WHERE is_key AND options ? 'time'
$$;

-- Leaves whose shadow must be proved not null, so that SET NOT NULL need not scan.
CREATE TEMP VIEW proofs AS
SELECT m.*, '_muid_' || md5(name) AS proof, convalidated
FROM members m LEFT JOIN pg_constraint ON (conrelid, conname) = (rel, '_muid_' || md5(name))
WHERE leaf AND (pg_temp.attribute(rel, name)).attnotnull
  AND NOT EXISTS (SELECT FROM pg_constraint WHERE (conrelid, conkey[1], contype) = (rel, attnum, 'n') AND NOT convalidated);

-- One transaction, with the tables locked.
CREATE FUNCTION pg_temp.add_steps() RETURNS SETOF text LANGUAGE sql AS $$
    WITH missing AS (SELECT * FROM columns WHERE (pg_temp.attribute(top, shadow)).attnum IS NULL),
    tops AS (SELECT oid::regclass AS top, relowner::regrole AS owner FROM pg_class WHERE oid IN (SELECT top FROM columns)),
    steps (phase, place, step) AS (
        -- PostgreSQL rewrites a table to add a column of a domain that has a check,
        -- as in the SQL edition.  No other transaction sees the check gone.
        SELECT phase, 0, step FROM job JOIN pg_constraint ON contypid = type, LATERAL (VALUES
            (1, format('ALTER DOMAIN %s DROP CONSTRAINT %I', type, conname)),
            (3, format('ALTER DOMAIN %s ADD CONSTRAINT %I CHECK (%s) NOT VALID', type, conname, pg_get_expr(conbin, 0)))
        ) AS steps (phase, step) WHERE EXISTS (TABLE missing)
        UNION ALL SELECT 2, place, format('ALTER TABLE %s ADD %I %s', top, shadow, type) FROM missing, job
        UNION ALL SELECT 4, n, step FROM job JOIN tops ON top = root JOIN missing ON is_key, unnest(ARRAY[
            format('CREATE SEQUENCE %s MINVALUE 0 MAXVALUE 65535999 CYCLE', stem),
            format('ALTER SEQUENCE %s OWNER TO %s', stem, owner),
            format('ALTER SEQUENCE %s OWNED BY %s.%I', stem, root, shadow),
            format('COMMENT ON SEQUENCE %s IS %L', stem, jsonb_build_object('options', options))]) WITH ORDINALITY AS s (step, n)
        UNION ALL SELECT 5, n, step FROM pg_temp.function_steps() WITH ORDINALITY AS s (step, n)
        UNION ALL SELECT 6, n, step FROM job, tops, format('%s_fill_%s()', stem, top::oid) AS function, unnest(ARRAY[
            format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', function),
            format('GRANT EXECUTE ON FUNCTION %s TO %s', function, owner), -- for new partitions
            -- Triggers fire in the order of their names, and the user's may set the key.
            format('CREATE OR REPLACE TRIGGER "~muid_migrate" BEFORE INSERT OR UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION %s', top, function),
            format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "~muid_migrate"', top)]) WITH ORDINALITY AS s (step, n)
        UNION ALL SELECT 7, n, step FROM job, unnest(ARRAY[
            format('REVOKE ALL ON FUNCTION %s_reuse() FROM PUBLIC', stem),
            format('DROP TRIGGER IF EXISTS _muid_reuse ON %s', root),
            format('CREATE CONSTRAINT TRIGGER _muid_reuse AFTER DELETE OR UPDATE OF %I ON %s%s FOR EACH ROW EXECUTE FUNCTION %s_reuse()',
                   key, root, CASE WHEN EXISTS (SELECT FROM constraints WHERE condeferrable) THEN ' INITIALLY DEFERRED' END, stem),
            format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _muid_reuse', root)]) WITH ORDINALITY AS s (step, n) WHERE options ? 'time'
        UNION ALL SELECT 8, place, format('ALTER TABLE %s ADD CONSTRAINT %I CHECK (%I IS NOT NULL) NOT VALID', rel, proof, shadow)
            FROM proofs WHERE convalidated IS NULL)
    SELECT step FROM steps
    WHERE EXISTS (TABLE missing) OR EXISTS (SELECT FROM proofs WHERE convalidated IS NULL)
       OR EXISTS (SELECT rel FROM members EXCEPT SELECT rel FROM our_triggers WHERE tgname = '~muid_migrate' AND tgenabled = 'A')
    ORDER BY phase, place, step
$$;

-- The indexes that the switch needs: a shadow of each of the user's, one for the
-- old key, and one for each column that finds its pending rows.
CREATE TEMP VIEW new_indexes (rel, name, is_unique, definition) AS
SELECT indrelid::regclass, shadow, indisunique, concat(format('USING %I ', amname),
       pg_temp.on_shadows(pg_temp.uncast(substr(left(whole, length(whole) - length(predicate)), length(head) + 1)), indrelid),
       ' TABLESPACE ' || quote_ident(spcname), pg_temp.on_shadows(pg_temp.uncast(predicate), indrelid))
FROM indexes JOIN pg_am a ON a.oid = relam, pg_get_indexdef(indexrelid) AS whole,
     concat(' WHERE ' || pg_get_expr(indpred, indrelid)) AS predicate,
     format('CREATE %sINDEX %I ON %s USING %I ', CASE WHEN indisunique THEN 'UNIQUE ' END, relname, indrelid::regclass, amname) AS head
WHERE relkind = 'i'
UNION ALL SELECT root, tag || '_old', true, format('(%I)', key) || concat(' TABLESPACE ' || quote_ident(spcname))
FROM job JOIN indexes ON indrelid = root AND indisprimary
UNION ALL SELECT rel, '_muid_' || md5(format('%s.%I', rel, name)), false, format('(%I) WHERE %s', shadow, pg_temp.is_pending(name, shadow))
FROM members WHERE leaf;

-- After the backfill, one by one.  None blocks a writer.
CREATE FUNCTION pg_temp.build_steps() RETURNS SETOF text LANGUAGE sql AS $$
    WITH missing AS (
        SELECT n.*, indexrelid::regclass FROM new_indexes n JOIN pg_class c ON c.oid = rel
        LEFT JOIN pg_index ON indexrelid = to_regclass(pg_temp.qualified(relnamespace, name)) WHERE indisvalid IS NOT TRUE),
    steps (phase, step) AS (
        SELECT 1, format('DROP INDEX CONCURRENTLY %s', indexrelid) FROM missing WHERE indexrelid IS NOT NULL
        UNION ALL SELECT 2, format('CREATE %sINDEX CONCURRENTLY %I ON %s %s', CASE WHEN is_unique THEN 'UNIQUE ' END, name, rel, definition)
            FROM missing
        UNION ALL SELECT 3, format('ALTER TABLE %s VALIDATE CONSTRAINT %I', rel, proof) FROM proofs WHERE convalidated IS NOT TRUE)
    SELECT step FROM steps ORDER BY phase, step
$$;

-- So that queries are planned well from the moment of the switch.
CREATE FUNCTION pg_temp.analyze_steps() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT format('ANALYZE %s (%s)', top, string_agg(quote_ident(shadow), ', ')) FROM columns GROUP BY top ORDER BY min(place)
$$;

-- Drops what we added, but for the shadows and indexes that are to be kept.  In a
-- plan these objects do not exist yet.
CREATE FUNCTION pg_temp.removal_steps(keep boolean) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT step FROM (
        SELECT 1, format('DROP TRIGGER %I ON %s', tgname, rel) FROM our_triggers WHERE tgparentid = 0
        UNION ALL SELECT 2, format('DROP FUNCTION %s', oid) FROM our_functions
        UNION ALL SELECT 3, format('DROP INDEX %s', oid::regclass) FROM pg_index JOIN pg_class ON oid = indexrelid
            WHERE indrelid IN (SELECT rel FROM our_triggers) AND pg_temp.is_ours(relname)
              AND NOT (keep AND relname IN (SELECT shadow FROM indexes UNION SELECT tag || '_old' FROM job))
        UNION ALL SELECT 4, format('ALTER TABLE %s DROP %I', attrelid::regclass, attname) FROM pg_attribute
            WHERE attrelid IN (SELECT rel FROM our_triggers WHERE tgparentid = 0) AND pg_temp.is_ours(attname)
              AND NOT (keep AND (attrelid, attname) IN (SELECT top, shadow FROM columns))
    ) AS steps (phase, step) ORDER BY phase, step
$$;
