-- old_key.sql: the old key, which stays under another name, nullable and with a unique index.

CREATE FUNCTION pg_temp.old_key_name()
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT pg_temp.clip(job.key, 63 - length('_old')) || '_old' FROM job;
$$;

-- As PostgreSQL does, we add a number if the name is taken.
CREATE FUNCTION pg_temp.old_key_index_name()
RETURNS text
STABLE
LANGUAGE plpgsql
AS $$
DECLARE
    root CONSTANT pg_class := (
        SELECT c
        FROM
            job
            JOIN pg_class AS c ON c.oid = job.root
    );
    part_bytes CONSTANT int := 28;
    stem CONSTANT text := pg_temp.clip(root.relname, part_bytes) || '_' || pg_temp.clip(
        pg_temp.old_key_name(),
        part_bytes
    );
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

CREATE FUNCTION pg_temp.retire_old_key()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.add_step(
            'retire_old_key',
            0,
            job.key,
            format(
                'ALTER TABLE %s ALTER %I DROP %s',
                job.root,
                job.key,
                CASE
                    WHEN k.attidentity = '' THEN 'DEFAULT'
                    ELSE 'IDENTITY'
                END
            ),
            format('ALTER TABLE %s ALTER %I DROP NOT NULL', job.root, job.key),
            -- A domain could have a default, or forbid nulls.
            CASE
                WHEN base.type <> k.atttypid THEN format(
                    'ALTER TABLE %s ALTER %I TYPE %s%s',
                    job.root,
                    job.key,
                    format_type(base.type, -1),
                    ' COLLATE ' || nullif(k.attcollation, 0)::regcollation
                )
            END,
            CASE
                WHEN col_description(job.root, k.attnum) IS NOT NULL THEN format(
                    'COMMENT ON COLUMN %s.%I IS NULL',
                    job.root,
                    job.key
                )
            END,
            format('ALTER TABLE %s RENAME %I TO %I', job.root, job.key, old_key.name),
            format('ALTER INDEX %s_old RENAME TO %I', job.qualified_prefix, old_index.name),
            format(
                'ALTER TABLE %s RENAME %I TO %I',
                pg_temp.qualified(t.relnamespace, old_index.name),
                job.key,
                old_key.name
            )
        )
    FROM
        job
        JOIN pg_class AS t ON t.oid = job.root
        CROSS JOIN key_attribute AS k
        CROSS JOIN LATERAL pg_temp.base_type(k.atttypid) AS base (type)
        CROSS JOIN pg_temp.old_key_name() AS old_key (name)
        CROSS JOIN pg_temp.old_key_index_name() AS old_index (name);
$$;
