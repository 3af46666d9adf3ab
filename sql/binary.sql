-- Send and receive, through binary COPY.
\pset format unaligned
\getenv builddir PG_ABS_BUILDDIR
\cd :builddir
CREATE TABLE received (id muid, ids muid[]);

-- What is sent is the 12 bytes.
\copy (SELECT text::muid FROM valid) TO 'results/muid.bin' (FORMAT binary)
CREATE TABLE raw (bytes bytea);
\copy raw FROM 'results/muid.bin' (FORMAT binary)
SELECT count(*) FROM raw JOIN valid ON bytes = decode(hex, 'hex');

-- Those are received, also in arrays, and so are the 16 characters.
\copy (SELECT text::muid, ARRAY[text::muid] FROM valid) TO 'results/muid.bin' (FORMAT binary)
\copy received FROM 'results/muid.bin' (FORMAT binary)
\copy (SELECT text FROM valid) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)
SELECT count(*), count(*) FILTER (WHERE ids = ARRAY[id]) AS arrays
FROM received JOIN valid ON id::text = text;

-- Either form is checked.
\set SHOW_CONTEXT never
\copy (SELECT '\x000000000000000000000000'::bytea) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)
\copy (SELECT '\x9a09afbae83050a9de01633c'::bytea) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)
\copy (SELECT ''::bytea) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)
\copy (SELECT 'A2kX3ZW14Yc8Pl20'::text) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)
\copy (SELECT 'A2kX\000\377W14Yc8Pl20'::bytea) TO 'results/muid.bin' (FORMAT binary)
\copy received (id) FROM 'results/muid.bin' (FORMAT binary)

DROP TABLE received, raw;
