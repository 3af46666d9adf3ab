-- The planner can do with muid what it does with built-in keys.
\pset format unaligned
\pset tuples_only on
CREATE TABLE parent (id muid PRIMARY KEY, owner name);
CREATE TABLE child (parent muid REFERENCES parent ON UPDATE CASCADE ON DELETE CASCADE);
INSERT INTO parent SELECT nth(n), 'regress_muid_reader' FROM generate_series(1, 5000) n;
INSERT INTO child SELECT nth(n) FROM generate_series(1, 5000, 5) n;
VACUUM ANALYZE parent, child;

-- The three join methods.
\set join 'SELECT count(*) FROM child JOIN parent ON id = parent'
SET enable_mergejoin = off;
SET enable_nestloop = off;
EXPLAIN (COSTS OFF) :join;
:join;
SET enable_hashjoin = off;
RESET enable_mergejoin;
EXPLAIN (COSTS OFF) :join;
:join;
SET enable_mergejoin = off;
RESET enable_nestloop;
EXPLAIN (COSTS OFF) :join;
:join;
RESET ALL;

-- Commutators and negators.
EXPLAIN (COSTS OFF) SELECT * FROM parent WHERE NOT ('0000000000000Ezx' < id);

-- min and max use the index, and otherwise run in parallel.
SELECT plan_of('SELECT min(id), max(id) FROM parent')
    ~ 'Index Only Scan using.*Index Only Scan Backward using';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT plan_of('SELECT min(parent), max(parent) FROM child') ~ 'Gather.*Partial Aggregate';
SELECT min(parent) = nth(1), max(parent) = nth(4996) FROM child;
RESET ALL;

-- Parameters that a driver sends as strings.
SET plan_cache_mode = force_generic_plan;
SET enable_bitmapscan = off;
PREPARE one (varchar) AS SELECT count(owner) FROM parent WHERE id = $1;
PREPARE many (varchar[]) AS SELECT count(owner) FROM parent WHERE id = ANY ($1);
EXPLAIN (COSTS OFF) EXECUTE one (nth(1));
EXPLAIN (COSTS OFF) EXECUTE many (ARRAY[nth(1), nth(2)]);
EXECUTE one (nth(1));
EXECUTE many (ARRAY[nth(1), nth(2)]);
SELECT format('SELECT count(*) FROM parent WHERE id IN (%s)',
              string_agg(format('%L::varchar', nth(n)), ',')) AS long_list
FROM generate_series(1, 10000) n \gset
:long_list;

-- A key lookup under row-level security.
CREATE ROLE regress_muid_reader;
GRANT SELECT ON parent TO regress_muid_reader;
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON parent USING (owner = current_user);
SET ROLE regress_muid_reader;
EXPLAIN (COSTS OFF) EXECUTE one (nth(1));
EXECUTE one (nth(1));
RESET ROLE;

-- Foreign keys.
SELECT state FROM error_of('INSERT INTO child VALUES (nth(0))');
UPDATE parent SET id = nth(0) WHERE id = nth(1);
DELETE FROM parent WHERE id BETWEEN nth(2) AND nth(20);
SELECT count(*), min(parent) = nth(0) FROM child;

DROP TABLE parent, child;
DROP ROLE regress_muid_reader;
