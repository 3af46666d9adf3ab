-- link_cures.sql: finds the --link that would let a refused definition pass its trial.

CREATE TYPE pg_temp.table_column AS (attrelid oid, attnum int, attname name, atttypid oid);

-- Whether a definition would pass if these columns held the key too.
CREATE FUNCTION pg_temp.passes_with_links(tried definition, copied regclass[], links pg_temp.table_column[])
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    link pg_temp.table_column;
    copy_name text;
    passes boolean;
BEGIN
    -- Earlier trials may use a copy's column, so each link gets a new copy.
    FOREACH link IN ARRAY links LOOP
        copy_name := 'copy_' || link.attrelid;
        EXECUTE format('CREATE TEMP TABLE relinked (LIKE %s INCLUDING INDEXES)',
            coalesce(to_regclass(copy_name), link.attrelid));
        EXECUTE format('ALTER TABLE relinked ALTER %I TYPE new_key%s USING NULL', link.attname,
            CASE WHEN pg_temp.element_type(link.atttypid) IS NOT NULL THEN '[]' END);
        EXECUTE format('ALTER TABLE IF EXISTS %I RENAME TO %I', copy_name, concat(copy_name, '_', link.attnum));
        EXECUTE format('ALTER TABLE relinked RENAME TO %I', copy_name);
        copied := copied || link.attrelid::regclass;
    END LOOP;
    passes := (pg_temp.try_definition(tried, 'with_links', copied)).refusal IS NULL;
    RAISE EXCEPTION USING ERRCODE = 'MUID0';
EXCEPTION WHEN SQLSTATE 'MUID0' OR syntax_error_or_access_rule_violation OR feature_not_supported THEN
    RETURN coalesce(passes, false);
END;
$$;

-- The options that would cure a refused definition, or null.  We try each column that it reads and
-- that could be a link, and then those together that are named like one.
CREATE FUNCTION pg_temp.curing_links(tried definition, copied regclass[]) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    most_tries CONSTANT int := 30;
    candidates CONSTANT pg_temp.table_column[] := ARRAY(
        SELECT DISTINCT ROW(a.attrelid, a.attnum, a.attname, a.atttypid)::pg_temp.table_column
        FROM pg_temp.referenced_by(tried.catalog, tried.id) AS d
        JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
        JOIN unlinked_column AS u ON u.relation = a.attrelid AND u.name = a.attname
        JOIN job_key AS k ON k.number = u.key_number
        WHERE d.refclassid = 'pg_class'::regclass AND u.family = k.family AND NOT u.is_own_key
        ORDER BY 1
        LIMIT most_tries);
    cure pg_temp.table_column[] := (
        SELECT ARRAY[c] FROM unnest(candidates) AS c WHERE pg_temp.passes_with_links(tried, copied, ARRAY[c]) LIMIT 1);
BEGIN
    IF cure IS NULL THEN
        cure := (SELECT array_agg(c) FROM unnest(candidates) AS c WHERE c.attname ~* '(ids?|_by)$');
        IF cure IS NULL OR NOT pg_temp.passes_with_links(tried, copied, cure) THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN (SELECT string_agg('--link ' || pg_temp.shell_quoted(format('%s.%I', c.attrelid::regclass, c.attname)), ' ')
            FROM unnest(cure) AS c);
END;
$$;
