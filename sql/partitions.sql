-- muid_add_partitions and muid_partitions, in both editions.
\pset format unaligned
\set SHOW_CONTEXT never
SET datestyle = 'ISO';
SET timezone = 'Europe/Berlin';
CREATE SCHEMA parts;
SET search_path = parts, public, muid;
SELECT typnamespace::regnamespace AS home FROM pg_type WHERE oid = 'muid'::regtype \gset

-- A short month does not shift later bounds; a rerun adds what is missing.
CREATE TABLE log (id muid PRIMARY KEY) PARTITION BY RANGE (id);
SELECT count(*) FROM muid_partitions('log');
SELECT muid_add_partitions('log', '2026-01-31', '2026-04-01', '1 month');
SELECT muid_add_partitions('log', '2026-01-31', '2026-04-01', '1 month');
DROP TABLE log_2026_02_28;
SELECT muid_add_partitions('log', '2026-01-31', '2026-05-31', '1 month');
SELECT * FROM muid_partitions('log');

-- The ids on either side of a bound.
INSERT INTO log VALUES (muid_max('2026-03-30 23:59:59.999999')), (muid_min('2026-03-31'))
RETURNING tableoid::regclass;

-- Pruning with a constant, with a stable expression, and in a generic plan.
SELECT plan_of($$SELECT FROM log WHERE id >= muid_min('2026-05-01')$$) !~ 'Append' AS constant,
       plan_of($$SELECT FROM log WHERE id >= muid_min(timestamptz '2026-05-02' - interval '1 day')$$)
           ~ 'Subplans Removed: 3' AS stable;
SET plan_cache_mode = force_generic_plan;
PREPARE recent (timestamptz) AS SELECT FROM log WHERE id >= muid_min($1);
SELECT plan_of($$EXECUTE recent ('2026-05-01')$$) ~ 'Subplans Removed: 3' AS generic;

-- Days of 23 and 25 hours, and an hour that comes twice.
CREATE TABLE dst (id muid) PARTITION BY RANGE (id);
SELECT count(*) FROM muid_add_partitions('dst', '2026-03-28', '2026-03-31', '1 day');
SELECT count(*) FROM muid_add_partitions('dst', '2026-10-25', '2026-10-26', '1 day');
SELECT count(*) FROM muid_add_partitions('dst', '2027-10-31 01:00', '2027-10-31 03:00', '1 hour');
SELECT count(*) FROM muid_add_partitions('dst', '2028-01-01', '2028-01-01 00:00:01', '0.5 s');
SELECT *, extract(epoch FROM until - since) / 3600 = 1 AS one_hour FROM muid_partitions('dst');

-- DEFAULT, MINVALUE and MAXVALUE, and a domain as the key.
CREATE DOMAIN key AS muid;
CREATE TABLE ends (id key) PARTITION BY RANGE (id);
CREATE TABLE rest PARTITION OF ends DEFAULT;
CREATE TABLE late PARTITION OF ends FOR VALUES FROM (muid_min('2030-01-01')) TO (MAXVALUE);
CREATE TABLE early PARTITION OF ends FOR VALUES FROM (MINVALUE) TO (muid_min('2026-01-01'));
SELECT muid_add_partitions('ends', '2026-01-01', '2026-02-01', '1 month');
SELECT * FROM muid_partitions('ends');

-- Errors change nothing.
INSERT INTO ends VALUES (muid_min('2026-03-15'));
CREATE TABLE plain (id muid);
CREATE TABLE hashed (id muid) PARTITION BY HASH (id);
CREATE TABLE two (id muid, n int) PARTITION BY RANGE (id, n);
CREATE TABLE other (id text) PARTITION BY RANGE (id);
CREATE TABLE computed (t timestamptz) PARTITION BY RANGE (muid_min(t));
SELECT state, message
FROM unnest('{plain, hashed, two, other, computed}'::text[]) parent,
     error_of(format($$SELECT muid_add_partitions(%L, '2026-02-01', '2026-03-01', '1 day')$$, parent));
SELECT state, message FROM error_of($$SELECT muid_partitions('plain')$$);
SELECT state, message, detail
FROM unnest(ARRAY[$$'2026-02-01', '2026-03-01', '0'$$,
                  $$'2026-02-01', '2026-03-01', '-1 day'$$,
                  $$'2026-03-01', '2026-04-01', '1 month -30 days'$$,
                  $$'2026-03-01', '2026-02-01', '1 day'$$,
                  $$'2026-02-01', '2026-02-01 02:46:41', '1 second'$$,
                  $$'2026-02-01', 'infinity', '1 year'$$,
                  $$'1969-01-01', '1971-01-01', '1 year'$$,
                  $$'2026-01-15', '2026-03-01', '1 month'$$,
                  $$'2029-12-01', '2030-02-01', '1 month'$$,
                  $$'2026-02-01', '2026-04-01', '1 month'$$]) arguments,
     error_of(format($$SELECT muid_add_partitions('ends', %s)$$, arguments));
SELECT count(*) FROM muid_partitions('ends');

-- Storage parameters come from the last plain table before, or else from the first after.
CREATE TABLE tuned (id muid PRIMARY KEY, body text) PARTITION BY RANGE (id);
CREATE INDEX ON tuned (body) WITH (fillfactor = 60);
SELECT count(*) FROM muid_add_partitions('tuned', '2026-02-01', '2026-04-01', '1 month');
ALTER TABLE tuned_2026_02 SET (fillfactor = 50);
ALTER TABLE tuned_2026_03 SET (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.01, toast.autovacuum_enabled = off);
ALTER INDEX tuned_2026_03_pkey SET (fillfactor = 100);
CREATE INDEX own ON tuned_2026_03 (body) WITH (fillfactor = 10);
CREATE TABLE divided PARTITION OF tuned FOR VALUES FROM (muid_min('2026-04-01')) TO (muid_min('2026-05-01')) PARTITION BY HASH (id);
CREATE TABLE tuned_later PARTITION OF tuned FOR VALUES FROM (muid_min('2026-07-01')) TO (muid_min('2026-08-01'));
SELECT count(*) FROM muid_add_partitions('tuned', '2026-01-01', '2026-09-01', '1 month');
SELECT c.relname, c.reloptions, toast.reloptions AS toast
FROM pg_class c LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid
WHERE c.relname ~ '^tuned_2026_0[1568]' ORDER BY 1;

-- The caller's rights, odd and long names, and no search_path.
CREATE ROLE regress_muid_owner;
CREATE SCHEMA "Odd ""schema""" AUTHORIZATION regress_muid_owner;
GRANT USAGE ON SCHEMA parts TO regress_muid_owner;
SET ROLE regress_muid_owner;
SET search_path = '';
SELECT :home.muid_add_partitions('parts.ends', '2026-02-01', '2026-03-01', '1 month');
CREATE TABLE "Odd ""schema"""."a; DROP %s" (id :home.muid) PARTITION BY RANGE (id);
CREATE TABLE "Odd ""schema""".éééééééééééééééééééééééééééééé_1 (id :home.muid) PARTITION BY RANGE (id);
CREATE TABLE "Odd ""schema""".éééééééééééééééééééééééééééééé_2 (id :home.muid) PARTITION BY RANGE (id);
SELECT :home.muid_add_partitions(oid, '2026-01-01', '2026-02-01', '1 month')
FROM (SELECT oid FROM pg_class WHERE relowner = current_user::regrole ORDER BY relname) c;
SELECT * FROM :home.muid_partitions('"Odd ""schema"""."a; DROP %s"');
RESET ROLE;

CREATE TEMP TABLE brief (id :home.muid) PARTITION BY RANGE (id);
SELECT :home.muid_add_partitions('brief', '2026-01-01', '2026-02-01', '1 month');

SET client_min_messages = warning;
DROP SCHEMA parts, "Odd ""schema""" CASCADE;
DROP ROLE regress_muid_owner;
