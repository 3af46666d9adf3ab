-- Every kind of index finds what a sequential scan does.
\pset format unaligned

SELECT amname, opcname, opcdefault, amvalidate(c.oid)
FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE opcintype = 'muid'::regtype ORDER BY 1, 2;

-- 30,000 ids of each kind: ordered, shuffled, of one nanosecond, around 2262.
-- A slow server, as under valgrind, takes only every nth, and those at the ends.
\set every 1
\getenv every MUID_EVERY_NTH_ID
CREATE TABLE source AS
SELECT kind, n, CASE kind
    WHEN 1 THEN nth(n)
    WHEN 2 THEN make_muid(abs(hashint8extended(n, 1)), n)
    WHEN 3 THEN make_muid(1800000000000000000, n * 7919 % 65536)
    WHEN 4 THEN make_muid(9223372036854775808 + n * 7919 % 30011 - 15000, n % 3)
END AS id
FROM generate_series(1, 4) kind, generate_series(1, 30000) n
WHERE n % :every = 0 OR n NOT BETWEEN 20 AND 29990 ORDER BY kind, n;

-- Stored ids, deleted ones, absent ones, and both ends of the range.
CREATE TABLE probes AS
SELECT id FROM source WHERE n IN (1, 14, 20000, 29999)
UNION VALUES (muid_min('-infinity')), (muid_max('infinity')),
             (make_muid(9223372036854775808, 0)), (make_muid(1800000000000000000, 1));

CREATE TABLE indexed (n int, id muid) WITH (autovacuum_enabled = off);

-- What each comparison with each probe finds, and whether by the index.
CREATE FUNCTION scan(operators text[])
RETURNS TABLE (operator text, probe muid, rows bigint, total bigint, by_index bool)
LANGUAGE plpgsql AS $$
DECLARE
    query text;
BEGIN
    FOR operator, probe IN SELECT * FROM unnest(operators), probes LOOP
        query := format('SELECT count(*), coalesce(sum(n), 0) FROM indexed WHERE id %s %L',
                        operator, probe);
        EXECUTE query INTO rows, total;
        by_index := plan_of(query) ~ 'Index Cond';
        RETURN NEXT;
    END LOOP;
END $$;

-- Built on a third of the rows, and grown by inserts that split pages.
\set all '{=,<,<=,>,>=}'
INSERT INTO indexed SELECT n, id FROM source WHERE n <= 10000;
CREATE INDEX by_minmax ON indexed USING brin (id) WITH (pages_per_range = 2);
CREATE INDEX by_multi ON indexed USING brin (id muid_minmax_multi_ops) WITH (pages_per_range = 2);
CREATE INDEX by_bloom ON indexed USING brin (id muid_bloom_ops) WITH (pages_per_range = 2);
CREATE INDEX by_gist ON indexed USING gist (id);
CREATE INDEX by_gin ON indexed USING gin (id);
INSERT INTO indexed SELECT n, id FROM source WHERE n > 10000;
INSERT INTO indexed SELECT n, nth(1) FROM generate_series(1, 1000) n;
INSERT INTO indexed VALUES (1, NULL);
DELETE FROM indexed WHERE n % 7 = 0 OR n BETWEEN 5000 AND 6000;
VACUUM ANALYZE indexed;
INSERT INTO indexed SELECT n, id FROM source WHERE n BETWEEN 5000 AND 5500;
SELECT count(*) * :every > 100000 AS enough FROM indexed;

SET enable_indexscan = off;
SET enable_bitmapscan = off;
CREATE TABLE truth AS SELECT * FROM scan('{=,<>,<,<=,>,>=}');
RESET ALL;
SELECT count(*), bool_or(by_index) AS by_index FROM truth;

-- Hides all indexes but one, until the transaction is rolled back.
CREATE FUNCTION try(index regclass, operators text[], OUT scans bigint, OUT same bigint)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    other regclass;
BEGIN
    FOR other IN SELECT indexrelid FROM pg_index
                 WHERE indrelid = 'indexed'::regclass AND indexrelid <> index LOOP
        EXECUTE format('DROP INDEX %s', other);
    END LOOP;
    SELECT count(*), count(*) FILTER (WHERE s.by_index AND (s.rows, s.total) = (t.rows, t.total))
    INTO scans, same FROM scan(operators) s JOIN truth t USING (operator, probe);
END $$;
BEGIN; SELECT * FROM try('by_minmax', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('by_multi', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('by_bloom', '{=}'); ROLLBACK;
BEGIN; SELECT * FROM try('by_gin', :'all'); ROLLBACK;
SELECT * FROM try('by_gist', '{=,<>,<,<=,>,>=}');

-- GiST gives the ids back, and its sorted build is the compact one.
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT plan_of('SELECT id FROM indexed WHERE id > nth(29997) AND id < nth(30001)')
    ~ 'Index Only Scan' AS index_only;
SELECT array_agg(id ORDER BY id) = ARRAY[nth(29998), nth(29999), nth(30000)] AS fetched
FROM indexed WHERE id > nth(29997) AND id <= nth(30000) AND id <> nth(1);
RESET ALL;
CREATE INDEX sorted ON indexed USING gist (id);
CREATE INDEX buffered ON indexed USING gist (id) WITH (buffering = on);
SELECT pg_relation_size('sorted') * 1.2 < pg_relation_size('buffered') AS compact;
SELECT * FROM try('sorted', '{=,<}');

-- Every operator class on a domain, from an empty table on.
DROP TABLE indexed;
CREATE DOMAIN indexed_key AS muid;
CREATE DOMAIN indexed_subkey AS indexed_key;
CREATE TABLE indexed (n int, id indexed_subkey) WITH (autovacuum_enabled = off);
SELECT format('CREATE INDEX %s_%s ON indexed USING %1$s (id %2$s) %s', amname, opcname,
              CASE amname WHEN 'brin' THEN 'WITH (pages_per_range = 2)' END)
FROM pg_opclass JOIN pg_am a ON a.oid = opcmethod WHERE opcintype = 'muid'::regtype ORDER BY 1 \gexec
CREATE INDEX two_columns ON indexed USING brin (n, id muid_minmax_multi_ops);
INSERT INTO indexed SELECT n, id FROM source WHERE n % 10 = 0 OR n IN (1, 14);
VACUUM ANALYZE indexed;
INSERT INTO indexed SELECT n, id FROM source WHERE n = 29999;
SET enable_indexscan = off;
SET enable_bitmapscan = off;
TRUNCATE truth;
INSERT INTO truth SELECT * FROM scan('{=,<>,<,<=,>,>=}');
RESET ALL;
BEGIN; SELECT * FROM try('brin_muid_minmax_ops', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('brin_muid_minmax_multi_ops', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('two_columns', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('btree_muid_ops', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('gin_muid_ops', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('gist_muid_ops', :'all'); ROLLBACK;
BEGIN; SELECT * FROM try('brin_muid_bloom_ops', '{=}'); ROLLBACK;
BEGIN; SELECT * FROM try('hash_muid_ops', '{=}'); ROLLBACK;

-- GIN on arrays.
CREATE TABLE lists AS SELECT n, array_agg(id) AS ids FROM source GROUP BY n;
CREATE INDEX ON lists USING gin (ids);
SET enable_seqscan = off;
SELECT n, plan_of('SELECT FROM lists WHERE ids @> ARRAY[nth(5)]') ~ 'Index Cond' AS by_index
FROM lists WHERE ids @> ARRAY[nth(5)] OR ids && ARRAY[nth(0), nth(9)] ORDER BY n;
RESET ALL;

-- An exclusion constraint, over enough rows to split on both columns.
CREATE TABLE bookings (room muid, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&));
INSERT INTO bookings SELECT nth(n % 5), int4range(n / 5, n / 5 + 1) FROM generate_series(0, 4999) n;
SELECT state, count(*) FROM generate_series(0, 4999, 49) n,
    error_of(format('INSERT INTO bookings VALUES (nth(%s), int4range(%s, %2$s + 1))', n % 5, n / 5))
GROUP BY state;
INSERT INTO bookings VALUES (nth(5), '[0,1000)');

DROP TABLE source, probes, indexed, truth, lists, bookings;
DROP FUNCTION scan, try;
DROP DOMAIN indexed_subkey, indexed_key;
