-- Conditions and orders on muid_time(id) use the id's indexes and partitions.
-- test/slow/differential.pl checks that the results stay the same.
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA planning;
SET search_path = planning, public;

-- One row every 20 minutes from 2026-01-01 on, for 278 days.
CREATE TABLE events (id muid PRIMARY KEY, tenant int, note text);
INSERT INTO events SELECT nth(n * 1200), n % 10, repeat('x', 50) FROM generate_series(0, 19999) n;
CREATE TABLE windows AS SELECT muid_time(nth(n * 86400)) AS t FROM generate_series(1, 2) n;
VACUUM ANALYZE events, windows;

-- From a connection's first query.
\connect
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET search_path = planning, public;
EXPLAIN (COSTS OFF) SELECT * FROM events WHERE muid_time(id) < timestamptz '2026-01-02' - interval '1 hour';
SET muid.enable_time_planning = off;
EXPLAIN (COSTS OFF) SELECT * FROM events WHERE muid_time(id) < '2026-01-02';
RESET muid.enable_time_planning;

-- The scans of a plan, and any step that filters or sorts.
CREATE FUNCTION steps(query text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(step[1], ', ') FROM regexp_matches(plan_of(query),
        '(Seq Scan on \w+|Backward|(?<=using |Index Scan on )\w+|Filter|Incremental Sort|Sort(?! Key)|Merge Append|Hash Join|Removed: \d+)', 'g') step
$$;

SELECT condition, steps('SELECT * FROM events WHERE ' || condition) FROM unnest(ARRAY[
    $$muid_time(id) <= '2026-01-02'$$, $$muid_time(id) = '2026-01-02'$$, $$id::timestamptz > '2026-10-05'$$,
    $$date '2026-10-05' <= muid_time(id)$$, $$timestamp '2026-01-02' > muid_time(id)$$,
    $$muid_time(id) BETWEEN '2026-02-01' AND '2026-02-02'$$, $$NOT muid_time(id) < now() + interval '99 years'$$,
    $$muid_time(id) < '2026-01-02' OR muid_time(id) = '2026-05-01'$$, $$muid_time(id) > 'infinity'$$,
    $$muid_time(id) > clock_timestamp()$$, $$date_trunc('day', muid_time(id)) = '2026-01-02'$$]) condition;

CREATE VIEW shown AS SELECT id, muid_time(id) AS created FROM events;
CREATE VIEW twice AS TABLE shown UNION ALL TABLE shown;
SELECT query, steps(query) FROM unnest(ARRAY[
    $$SELECT * FROM shown WHERE created < '2026-01-02'$$,
    $$SELECT * FROM twice WHERE created < '2026-01-02'$$,
    $$UPDATE events SET tenant = 0 WHERE muid_time(id) < '2026-01-02'$$,
    $$DELETE FROM events WHERE muid_time(id) < '2026-01-02'$$,
    $$SELECT id FROM windows JOIN events ON muid_time(id) >= t AND muid_time(id) < t + '1 hour'$$,
    $$SELECT id FROM windows LEFT JOIN events ON muid_time(id) BETWEEN t AND t + '1 hour'$$,
    $$SELECT id FROM windows JOIN events ON muid_time(id) = t$$,
    $$SELECT * FROM events ORDER BY muid_time(id) LIMIT 5$$,
    $$SELECT * FROM shown ORDER BY created DESC, id DESC LIMIT 5$$,
    $$SELECT * FROM events ORDER BY muid_time(id), tenant LIMIT 5$$,
    $$SELECT * FROM events ORDER BY muid_time(id) DESC, id LIMIT 5$$,
    $$SELECT min(muid_time(id)), max(id::timestamptz) FROM events$$]) query;
SELECT plan_of($$SELECT * FROM events WHERE (muid_time(id), id) > ('2026-02-01', nth(0))
                 ORDER BY muid_time(id), id LIMIT 5$$) ~ 'Index Cond' AS keyset;

SET plan_cache_mode = force_generic_plan;
PREPARE between_days (date, timestamptz) AS SELECT count(note) FROM events WHERE muid_time(id) >= $1 AND muid_time(id) < $2;
SELECT steps($$EXECUTE between_days ('2026-02-01', '2026-02-02')$$);
EXECUTE between_days ('2026-02-01', '2026-02-02');

-- Estimates are those of a timestamptz column, within a factor of two.
CREATE TABLE stamped AS SELECT id, muid_time(id) AS created FROM events;
CREATE INDEX ON stamped (created);
CREATE INDEX ON stamped (id);
ANALYZE stamped;
INSERT INTO stamped SELECT nth(n * 1200), muid_time(nth(n * 1200)) FROM generate_series(20000, 20100) n;
CREATE FUNCTION estimate(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan' ->> 'Plan Rows';
END $$;
CREATE FUNCTION misestimated(relation text, peer text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT on_id FROM unnest(ARRAY[
        'T >= <2026-03-01> AND T < <2026-03-02>', 'T >= <2026-03-01> AND T < <2026-03-01 03:00>',
        'T < <2026-06-01> AND <2026-03-01> <= T', 'T < <2026-01-01 05:00>', 'T >= <2026-10-06>', 'T >= <2030-01-01>',
        'T >= <2026-02-01> AND T < <2026-03-02> AND T >= <2026-03-01>',
        'T >= <2026-03-01> AND T < <2026-03-02> OR T >= <2026-05-01> AND T < <2026-05-03>',
        'T >= (SELECT <2026-03-01>) AND T < (SELECT <2026-03-02>)']) shape,
        regexp_replace(shape, '<(2[^>]*)>', 'timestamptz ''\1''', 'g') on_time,
        unnest(ARRAY[regexp_replace(on_time, '\mT\M', 'muid_time(id)', 'g'),
                     regexp_replace(regexp_replace(shape, '<(2[^>]*)>', 'muid_min(''\1'')', 'g'), '\mT\M', 'id', 'g')]) on_id
    WHERE estimate(format('SELECT FROM %s WHERE %s', relation, on_id))
        / estimate(format('SELECT FROM %s WHERE %s', peer, regexp_replace(on_time, '\mT\M', 'created', 'g'))) NOT BETWEEN 0.5 AND 2
$$;
SELECT count(*) FROM misestimated('stamped', 'stamped');
SELECT estimate($$SELECT FROM events WHERE id >= muid_min('2026-03-01') AND id < muid_min('2026-03-02')$$) BETWEEN 65 AND 80 AS a_day,
       estimate($$SELECT FROM events WHERE muid_time(id) = (SELECT now())$$) AS an_instant;

-- Other indexes, and a policy.
CREATE TABLE by_tenant AS TABLE events;
CREATE INDEX tenant_and_id ON by_tenant (tenant, id);
CREATE TABLE by_block AS TABLE events;
CREATE INDEX block_of_id ON by_block USING brin (id) WITH (pages_per_range = 2);
ANALYZE by_tenant, by_block;
SELECT steps($$SELECT * FROM by_tenant WHERE tenant = 1 AND muid_time(id) < '2026-01-09'$$),
       steps($$SELECT * FROM by_tenant WHERE tenant = 1 ORDER BY muid_time(id) DESC LIMIT 5$$),
       steps($$SELECT * FROM by_block WHERE muid_time(id) < '2026-01-02'$$);

CREATE ROLE regress_muid_tenant;
GRANT USAGE ON SCHEMA planning TO regress_muid_tenant;
GRANT SELECT ON events, by_block TO regress_muid_tenant;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
ALTER TABLE by_block ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON events USING (note LIKE 'x%');
CREATE POLICY early ON by_block USING (muid_time(id) < '2026-01-02');
SET ROLE regress_muid_tenant;
SELECT steps($$SELECT * FROM events WHERE muid_time(id) < date '2026-01-02'$$), steps('TABLE by_block');
RESET ROLE;

-- Partitions are pruned while planning, at the start, and for each outer row.
CREATE TABLE log (LIKE stamped, PRIMARY KEY (id)) PARTITION BY RANGE (id);
SELECT count(*) FROM muid_add_partitions('log', '2026-01-01', '2027-01-01', '4 months');
INSERT INTO log TABLE stamped;
VACUUM ANALYZE log;
PREPARE since (timestamptz) AS SELECT * FROM log WHERE muid_time(id) BETWEEN $1 AND $1 + '1 hour';
CREATE VIEW pruning AS SELECT query, steps(query) FROM unnest(ARRAY[
    $$SELECT * FROM log WHERE muid_time(id) < '2026-01-02'$$,
    $$SELECT * FROM log WHERE muid_time(id) < date '2026-01-02'$$,
    $$EXECUTE since ('2026-06-01')$$,
    $$SELECT * FROM log ORDER BY muid_time(id) DESC LIMIT 5$$,
    $$SELECT max(muid_time(id)) FROM log$$]) query;
TABLE pruning;
CREATE FUNCTION unused(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN count(*) FROM jsonb_path_query(plan, 'strict $.** ? (@."Actual Loops" == 0 && exists(@."Relation Name"))');
END $$;
SELECT unused($$SELECT id FROM windows JOIN log ON muid_time(id) BETWEEN t AND t + '1 hour'$$),
       unused($$SELECT id FROM windows JOIN log ON muid_time(id) = t$$);

-- No path keeps an order by an id that is not in the output.
CREATE TABLE sorted (id muid PRIMARY KEY, n int, created timestamptz) PARTITION BY RANGE (id);
SELECT count(*) FROM muid_add_partitions('sorted', '2026-01-01', '2026-03-01', '1 month');
INSERT INTO sorted SELECT nth(n * 100), n % 100, muid_time(nth(n * 100)) FROM generate_series(1, 30000) n;
ANALYZE sorted;
SELECT created, n FROM sorted
WHERE muid_time(id) = created AND muid_time(id) BETWEEN '2026-01-20' AND '2026-01-20 01:00' ORDER BY created, n \g /dev/null
\echo :ROW_COUNT

-- What was built on muid_time(id) is still used, and so is the key beside it.
CREATE INDEX on_time ON by_block (muid_time(id));
CREATE INDEX early_tenants ON events (tenant) WHERE muid_time(id) < '2026-06-01';
CREATE TABLE timed (LIKE stamped) PARTITION BY RANGE (muid_time(id));
CREATE TABLE timed_early PARTITION OF timed FOR VALUES FROM (MINVALUE) TO ('2026-06-01');
CREATE TABLE timed_late PARTITION OF timed FOR VALUES FROM ('2026-06-01') TO (MAXVALUE);
CREATE INDEX early_on_time ON timed_early (muid_time(id));
CREATE INDEX late_on_id ON timed_late (id);
INSERT INTO timed TABLE stamped;
VACUUM ANALYZE by_block, timed;
SELECT query, steps(query) FROM unnest(ARRAY[
    $$SELECT * FROM by_block WHERE muid_time(id) < '2026-01-02'$$,
    $$SELECT * FROM by_block ORDER BY muid_time(id) LIMIT 5$$,
    $$SELECT tenant FROM events WHERE tenant = 99 AND muid_time(id) < '2026-06-01'$$,
    $$SELECT * FROM events WHERE muid_time(id) > '2026-10-05'$$,
    $$SELECT * FROM timed WHERE muid_time(id) < '2026-01-02'$$,
    $$SELECT * FROM timed WHERE muid_time(id) > '2026-10-05'$$,
    $$SELECT * FROM timed ORDER BY muid_time(id) LIMIT 5$$]) query;
DISCARD PLANS;
TABLE pruning;

-- Both forms of a condition count as one.
CREATE TABLE peer (LIKE stamped INCLUDING INDEXES) PARTITION BY RANGE (created);
CREATE TABLE peer_early PARTITION OF peer FOR VALUES FROM (MINVALUE) TO ('2026-06-01');
CREATE TABLE peer_late PARTITION OF peer FOR VALUES FROM ('2026-06-01') TO (MAXVALUE);
INSERT INTO peer TABLE stamped;
CREATE INDEX ON stamped (muid_time(id));
ANALYZE stamped, peer;
SELECT * FROM misestimated('stamped', 'stamped');
SELECT * FROM misestimated('timed', 'peer') AS m (condition) WHERE condition LIKE '%muid_time%';

-- Beside a partial index, an index-only scan is kept, and has the columns that it needs.
CREATE INDEX early_notes ON log (created) WHERE muid_time(id) < '2026-02-01';
CREATE INDEX first_tenants ON by_tenant (tenant) WHERE tenant < 2;
CREATE VIEW tenants_twice AS SELECT tenant, muid_time(id) AS created FROM by_tenant
                   UNION ALL SELECT tenant, muid_time(id) FROM by_tenant;
VACUUM ANALYZE events, log, by_tenant;
SELECT query, plan_of(query) ~ 'Index Only Scan' FROM unnest(ARRAY[
    $$SELECT count(*) FROM events WHERE tenant = 1 AND muid_time(id) < '2026-06-01'$$,
    $$SELECT count(*) FROM log WHERE created < '2026-01-02' AND muid_time(id) < '2026-02-01'$$]) query;
PREPARE implied (timestamptz) AS SELECT count(*) FROM tenants_twice WHERE tenant < 2 AND (tenant < 2 OR created > $1)
                                                                      AND (tenant < 3 OR created < $1);
EXECUTE implied ('2026-02-01');

-- An index on the id and one on its time are not taken for two filters.
CREATE TABLE shuffled AS SELECT * FROM events ORDER BY md5(id::text);
CREATE INDEX shuffled_id ON shuffled (id);
CREATE INDEX shuffled_time ON shuffled (muid_time(id));
ANALYZE shuffled;
SELECT plan_of($$SELECT * FROM shuffled WHERE muid_time(id) BETWEEN '2026-02-01' AND '2026-02-10'$$) ~ 'BitmapAnd';

-- An equality passes through a join.
SELECT steps($$SELECT * FROM by_tenant JOIN (SELECT created FROM peer GROUP BY 1) p ON created = muid_time(id)
               WHERE muid_time(id) = '2026-01-02' AND tenant = 2$$);

-- A default partition is not pruned by what PostgreSQL gets wrong.
CREATE TABLE gaps (id muid UNIQUE) PARTITION BY RANGE (id);
CREATE TABLE gaps_first PARTITION OF gaps FOR VALUES FROM (nth(0)) TO (nth(10));
CREATE TABLE gaps_rest PARTITION OF gaps DEFAULT;
CREATE TABLE lapses (id muid) PARTITION BY RANGE (muid_time(id));
CREATE TABLE lapses_first PARTITION OF lapses FOR VALUES FROM (muid_time(nth(0))) TO (muid_time(nth(10)));
CREATE TABLE lapses_rest PARTITION OF lapses DEFAULT;
CREATE INDEX ON lapses (id);
INSERT INTO gaps SELECT nth(n) FROM generate_series(0, 2000) n;
INSERT INTO lapses TABLE gaps;
ANALYZE gaps, lapses;
\set either '(muid_time(id) = muid_time(nth(5)) OR muid_time(id) > muid_time(nth(19)))'
SELECT count(*) FROM gaps WHERE id IS NOT NULL AND :either;
SELECT count(*) FROM gaps WHERE muid_time(id) IS NOT NULL AND id IN (nth(5), nth(20));
SELECT max(muid_time(id)) FROM lapses WHERE :either;
SELECT count(*) FROM gaps WHERE muid_time(id) = muid_time(nth(5)) OR (id IS NOT NULL AND id::text <> '');
SELECT count(*) FROM gaps WHERE id = id AND :either;

CREATE TABLE pairs (id muid, n int) PARTITION BY LIST (n);
CREATE TABLE pairs_5 PARTITION OF pairs FOR VALUES IN (5) PARTITION BY RANGE (id, n);
CREATE TABLE pairs_5_late PARTITION OF pairs_5 FOR VALUES FROM (nth(100), MINVALUE) TO (nth(200), MINVALUE);
CREATE TABLE pairs_5_rest PARTITION OF pairs_5 DEFAULT;
INSERT INTO pairs SELECT id, 5 FROM gaps;
SELECT count(*) FROM pairs WHERE muid_time(id) < muid_time(nth(150)) AND n < 9;
SELECT count(*) FROM pairs_5 WHERE muid_time(id) < muid_time(nth(150)) AND n < 9;
SELECT count(*) FROM (TABLE pairs_5 UNION ALL TABLE pairs_5) p
WHERE muid_time(id) < (SELECT muid_time(nth(150))) AND n < 9;

CREATE TABLE timed_pairs (id muid, n int) PARTITION BY RANGE (muid_time(id), n);
CREATE TABLE timed_pairs_late PARTITION OF timed_pairs
    FOR VALUES FROM (muid_time(nth(100)), MINVALUE) TO (muid_time(nth(200)), MINVALUE);
CREATE TABLE timed_pairs_rest PARTITION OF timed_pairs DEFAULT;
INSERT INTO timed_pairs TABLE pairs;
SELECT count(*) FROM timed_pairs WHERE muid_time(id) <= muid_time(nth(149)) AND n < 9;

-- Otherwise it is, and other queries are pruned as ever.
SELECT query, plan_of(query) ~ '_rest' AS reads_default FROM unnest(ARRAY[
    $$SELECT * FROM gaps WHERE muid_time(id) = muid_time(nth(5)) OR muid_time(id) = muid_time(nth(7))$$,
    $$SELECT max(muid_time(id)) FROM gaps WHERE muid_time(id) BETWEEN muid_time(nth(5)) AND muid_time(nth(7))$$,
    $$SELECT * FROM pairs WHERE id = nth(150) AND n = 5$$]) query;

-- The manual's way round an error that comes with an index.
CREATE TABLE settings (kind text, value text);
INSERT INTO settings VALUES ('date', '2026-01-02'), ('name', 'none');
ANALYZE settings;
SELECT count(id) FROM settings LEFT JOIN log
ON muid_time(id) >= CASE WHEN kind = 'date' THEN value::timestamptz END AND muid_time(id) < '2026-01-03';

SET client_min_messages = warning;
DROP SCHEMA planning CASCADE;
DROP ROLE regress_muid_tenant;
