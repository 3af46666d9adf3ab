-- Operators, sorting, aggregates, and btree and hash indexes.
\pset format unaligned
CREATE TABLE pairs AS
SELECT a.text::muid AS a, b.text::muid AS b,
       decode(a.hex, 'hex') AS x, decode(b.hex, 'hex') AS y
FROM valid a, valid b;

-- All 58 * 58 pairs compare as their bytes do.
SELECT count(*) FROM pairs
WHERE (a = b, a <> b, a < b, a <= b, a > b, a >= b, muid_cmp(a, b))
    = (x = y, x <> y, x < y, x <= y, x > y, x >= y, sign(byteacmp(x, y)));
SELECT min(a), max(a), min(a) FILTER (WHERE false) IS NULL AS of_none FROM pairs;

-- Sorting, on both sides of 2262 and with ties in the abbreviated key.
CREATE TABLE shuffled AS
SELECT make_muid(9223372036854775800::numeric + n % 16, n / 16) AS id
FROM generate_series(0, 19999) n ORDER BY md5(n::text);
SELECT array(SELECT id FROM shuffled ORDER BY id)
     = array(SELECT id FROM shuffled ORDER BY id::bytea) AS in_memory;
SET work_mem = '64kB';
SELECT array(SELECT id FROM shuffled ORDER BY id DESC)
     = array(SELECT id FROM shuffled ORDER BY id::text COLLATE "C" DESC) AS on_disk;
RESET work_mem;

CREATE EXTENSION amcheck;
CREATE UNIQUE INDEX shuffled_id ON shuffled (id);
INSERT INTO shuffled SELECT nth(n) FROM generate_series(1, 5000) n;
SELECT bt_index_parent_check('shuffled_id', heapallindexed => true);
SELECT state FROM error_of('INSERT INTO shuffled VALUES (nth(7))');

-- Duplicates are stored once.
CREATE TABLE repeated AS SELECT nth(n % 10) AS id FROM generate_series(1, 20000) n;
CREATE INDEX merged ON repeated (id);
CREATE INDEX unmerged ON repeated (id) WITH (deduplicate_items = off);
SELECT pg_relation_size('merged') * 3 < pg_relation_size('unmerged') AS deduplicated;

DROP INDEX merged, unmerged;
CREATE INDEX ON repeated USING hash (id);
SET enable_seqscan = off;
SELECT count(*), plan_of('SELECT FROM repeated WHERE id = nth(3)') ~ 'Index Cond' AS indexed
FROM repeated WHERE id = nth(3);

DROP TABLE pairs, shuffled, repeated;
DROP EXTENSION amcheck;
