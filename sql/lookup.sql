-- muid_suggest and muid_locate.
\pset format unaligned

-- A substitution, a character outside the alphabet, a swap, and no help.
SELECT typo, array(SELECT muid_suggest(typo))
FROM unnest('{A2kXZ3W14Yc8PI20, A2kXZ3W-4Yc8Pl20, A2kX3ZW14Yc8Pl20, A2kXZ3W14Yc8Pl20, A2k, ""}'::text[]) typo;

-- The hint is given exactly when there is one candidate; both cases occur.
SELECT cardinality(ids) = 1 AS alone, bool_and(text::muid = ANY (ids)) AS found,
       bool_and(hint = CASE cardinality(ids) WHEN 1 THEN format('Perhaps you meant "%s".', text) ELSE '' END) AS hint
FROM valid, generate_series(1, 16) i,
     LATERAL (SELECT overlay(text PLACING 'Q' FROM i) AS typo) t,
     LATERAL (SELECT array(SELECT muid_suggest(typo)) AS ids) s,
     error_of(format('SELECT %L::muid', typo))
WHERE NOT muid_is_valid(typo)
GROUP BY 1 ORDER BY 1;

CREATE SCHEMA near;
CREATE SCHEMA closed;
SET search_path = near, public;
CREATE DOMAIN key AS muid;
CREATE DOMAIN subkey AS key;
CREATE TABLE columns (keyed muid PRIMARY KEY, "Hashed; one" subkey, second muid,
                      ranged muid, unindexed muid, elsewhere muid UNIQUE);
CREATE INDEX ON columns (keyed, second);
CREATE INDEX ON columns USING hash ("Hashed; one");
CREATE INDEX ON columns USING brin (ranged);
INSERT INTO columns VALUES (nth(1), nth(1), nth(1), nth(1), nth(1), nth(2));
CREATE TABLE heir (PRIMARY KEY (keyed)) INHERITS (columns);
INSERT INTO heir (keyed) VALUES (nth(3));
CREATE TABLE parted (id muid PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE parted_all PARTITION OF parted DEFAULT PARTITION BY HASH (id);
CREATE TABLE parted_leaf PARTITION OF parted_all FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE leaf_indexed (id muid) PARTITION BY RANGE (id);
CREATE TABLE leaf PARTITION OF leaf_indexed (PRIMARY KEY (id)) DEFAULT;
CREATE TABLE guarded (id muid PRIMARY KEY, shown bool);
CREATE TABLE closed.hidden (id muid PRIMARY KEY);
INSERT INTO parted VALUES (nth(1));
INSERT INTO leaf_indexed VALUES (nth(1));
INSERT INTO guarded VALUES (nth(1), false), (nth(2), true);
INSERT INTO closed.hidden VALUES (nth(1));
CREATE MATERIALIZED VIEW filled AS TABLE parted;
CREATE MATERIALIZED VIEW unfilled AS TABLE parted WITH NO DATA;
CREATE INDEX ON filled (id);
CREATE INDEX ON unfilled (id);

SELECT * FROM muid_locate(nth(1));
SELECT * FROM muid_locate(nth(3));
SELECT * FROM muid_locate(nth(4));

-- Only what the caller could select.
CREATE ROLE regress_muid_seeker;
GRANT USAGE ON SCHEMA near TO regress_muid_seeker;
GRANT SELECT ON parted, leaf, guarded, closed.hidden TO regress_muid_seeker;
GRANT SELECT (elsewhere) ON columns TO regress_muid_seeker;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY shown ON guarded USING (shown);
SET ROLE regress_muid_seeker;
SET search_path = '';
SELECT * FROM public.muid_locate(public.nth(1));
SELECT * FROM public.muid_locate(public.nth(2));

-- A table that cannot be read is skipped, and no lock is kept.
RESET ROLE;
CREATE POLICY tenant ON near.guarded AS RESTRICTIVE USING (current_setting('app.tenant') = 'a');
SET ROLE regress_muid_seeker;
BEGIN;
SELECT * FROM public.muid_locate(public.nth(2));
SELECT count(*) AS locks FROM pg_locks JOIN pg_class c ON c.oid = relation
WHERE pid = pg_backend_pid() AND relnamespace = 'near'::regnamespace;
COMMIT;
SET row_security = off;
SELECT * FROM public.muid_locate(public.nth(1));
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA near, closed CASCADE;
DROP ROLE regress_muid_seeker;
