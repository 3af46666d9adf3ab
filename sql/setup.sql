-- The extension, the vectors, and helpers for the other tests.  Those that say
-- "in both editions" also run in a database that has the SQL edition instead.
SELECT to_regtype('muid') IS NULL AS missing \gset
\if :missing
CREATE EXTENSION muid;
\endif

\getenv srcdir PG_ABS_SRCDIR
\cd :srcdir
CREATE TABLE valid (text text, hex text, unix_ns numeric, discriminator int, uuid uuid);
CREATE TABLE invalid (form text, input text, cause text);
CREATE TABLE imports (scheme text, source text, id text);
\copy valid FROM 'test/vectors/valid.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
\copy invalid FROM 'test/vectors/invalid.tsv' (FORMAT csv, DELIMITER E'\t', HEADER, NULL '-')
\copy imports FROM 'test/vectors/imports.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
\copy imports FROM 'test/vectors/more-imports.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
SELECT (SELECT count(*) FROM valid) AS valid,
       (SELECT count(*) FROM invalid) AS invalid,
       (SELECT count(*) FROM imports) AS imports;

-- The error that a statement raises; all null if there is none.
CREATE FUNCTION error_of(statement text, OUT state text, OUT message text,
                         OUT detail text, OUT hint text)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
        detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
END $$;

-- A detail without the name of the alphabet, which the editions write differently.
CREATE FUNCTION brief(detail text) RETURNS text RETURN split_part(detail, ' is not one of ', 1);

-- A plan as one string, for where its layout differs between versions.
CREATE FUNCTION plan_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    line text;
    plan text := '';
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || statement LOOP
        plan := plan || line || E'\n';
    END LOOP;
    RETURN plan;
END $$;

-- The nth of a fixed, increasing series of ids, one to a second.
CREATE FUNCTION nth(n bigint) RETURNS muid IMMUTABLE PARALLEL SAFE LANGUAGE sql
    RETURN muid_at(to_timestamp(1767225600 + n), 0);
