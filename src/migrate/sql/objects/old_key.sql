-- old_key.sql: the old key, which stays under another name, nullable and with a unique index.

-- As PostgreSQL does, we add a number if the name is taken.
CREATE FUNCTION pg_temp.old_key_index_name(key job_key) RETURNS text
STABLE LANGUAGE plpgsql AS $$
DECLARE
    root CONSTANT pg_class := (SELECT c FROM pg_class AS c WHERE c.oid = key.root);
    part_bytes CONSTANT int := 28;
    stem CONSTANT text := pg_temp.clip(root.relname, part_bytes) || '_'
        || pg_temp.clip(pg_temp.old_name(key.name), part_bytes);
    suffix text := '_key';
    candidate text;
    tries int := 0;
BEGIN
    LOOP
        candidate := pg_temp.clip(stem, 63 - length(suffix)) || suffix;
        EXIT WHEN to_regclass(pg_temp.qualified(root.relnamespace, candidate)) IS NULL;
        tries := tries + 1;
        suffix := '_key' || tries;
    END LOOP;
    RETURN candidate;
END;
$$;

-- A plain switch does this, or else "finish".
CREATE FUNCTION pg_temp.retire_old_key(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    old CONSTANT key_attribute := (SELECT a FROM key_attribute AS a WHERE a.number = key.number);
    base_type CONSTANT regtype := pg_temp.base_type(old.atttypid);
    final_name CONSTANT name := pg_temp.old_name(key.name);
    alteration CONSTANT text := format('ALTER TABLE %s ALTER %I', key.root, key.old_column);
    index_name CONSTANT name := pg_temp.old_key_index_name(key);
    schema_id CONSTANT oid := (SELECT t.relnamespace FROM pg_class AS t WHERE t.oid = key.root);
    -- An index has a name of its own for its column.
    indexed_name CONSTANT name := coalesce(
        (SELECT a.attname FROM pg_attribute AS a WHERE a.attrelid = to_regclass(key.qualified_prefix || '_old')),
        key.name);
BEGIN
    PERFORM pg_temp.add_step('retire_columns', 0, key.root::text,
        alteration || CASE WHEN old.attidentity = '' THEN ' DROP DEFAULT' ELSE ' DROP IDENTITY' END,
        alteration || ' DROP NOT NULL',
        -- A domain could have a default, or forbid nulls.
        CASE
            WHEN base_type <> old.atttypid THEN concat(alteration || ' TYPE ' || format_type(base_type, -1),
                ' COLLATE ' || nullif(old.attcollation, 0)::regcollation)
        END,
        CASE
            WHEN col_description(key.root, old.attnum) IS NOT NULL
                THEN format('COMMENT ON COLUMN %s.%I IS NULL', key.root, key.old_column)
        END,
        pg_temp.rename_statement(key.root::text, key.old_column, final_name),
        format('ALTER INDEX %s_old RENAME TO %I', key.qualified_prefix, index_name),
        pg_temp.rename_statement(pg_temp.qualified(schema_id, index_name), indexed_name, final_name));
END;
$$;

CREATE FUNCTION pg_temp.set_key_default(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('set_defaults', 0, key.root::text,
        format('ALTER TABLE %s ALTER %I SET DEFAULT %s.gen_muid()', key.root, key.name, job.muid_schema))
    FROM job;
$$;

-- While both keys are in use the old one stays NOT NULL, as an identity must.  From 18 on
-- that is a constraint, whose name goes to the column that is the key.  Null before 18.
CREATE FUNCTION pg_temp.name_not_null_of_key(root regclass, column_name name, constraint_name name) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', root, c.conname, constraint_name)
    FROM pg_attribute AS a
    JOIN pg_constraint AS c ON c.conrelid = a.attrelid AND c.contype = 'n' AND c.conkey[1] = a.attnum
    WHERE a.attrelid = root AND a.attname = column_name;
$$;
