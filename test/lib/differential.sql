-- The same rows in tables of every shape that planning by time treats apart,
-- around the ends of the range and around changes of summer time.
CREATE TABLE times AS
SELECT row_number() OVER (ORDER BY t)::int AS n, t, (t AT TIME ZONE 'UTC') AS local, (t AT TIME ZONE 'UTC')::date AS day
FROM (SELECT base + step * interval '1 microsecond'
      FROM unnest('{epoch, 2321-09-25 13:06:13.925556+00, 2026-03-08 07:00+00, 2026-11-01 05:30+00,
                    2026-11-01 06:30+00, 2026-09-06 04:00+00, 2026-06-01 00:00+00}'::timestamptz[]) base,
           generate_series(-1, 1) step
      UNION ALL VALUES ('infinity'::timestamptz), ('-infinity'), (NULL)) AS moments (t);

CREATE TABLE plain (id muid UNIQUE, tenant int, k serial);
INSERT INTO plain (id)
SELECT muid_min(t) FROM times UNION SELECT muid_max(t) FROM times
UNION SELECT muid_at('2026-01-01'::timestamptz + n * interval '29 hours', slot)
      FROM generate_series(1, 300) n, unnest('{0, 70000}'::int[]) slot
UNION ALL VALUES (NULL::muid), (NULL);
UPDATE plain SET tenant = k % 3;

CREATE DOMAIN key AS muid;
CREATE TABLE tenants AS SELECT id::key, tenant, k FROM plain;
CREATE INDEX ON tenants (tenant, id DESC);
CREATE TABLE blocks AS TABLE plain;
CREATE INDEX ON blocks USING brin (id) WITH (pages_per_range = 1);
CREATE INDEX ON blocks USING gist (id);

CREATE TABLE ranged (LIKE plain INCLUDING INDEXES) PARTITION BY RANGE (id);
ALTER TABLE ranged ALTER id SET NOT NULL;
CREATE TABLE ranged_first PARTITION OF ranged FOR VALUES FROM (MINVALUE) TO (muid_min('2026-06-01 00:00+00'));
CREATE TABLE ranged_middle PARTITION OF ranged FOR VALUES FROM (muid_min('2026-06-01 00:00+00')) TO (muid_max('infinity'));
CREATE TABLE ranged_last PARTITION OF ranged FOR VALUES FROM (muid_max('infinity')) TO (MAXVALUE);
INSERT INTO ranged SELECT * FROM plain WHERE id IS NOT NULL;

CREATE TABLE nested (LIKE plain) PARTITION BY LIST (tenant);
CREATE TABLE nested_0 PARTITION OF nested FOR VALUES IN (0) PARTITION BY RANGE (id);
CREATE TABLE nested_0_old PARTITION OF nested_0 FOR VALUES FROM (MINVALUE) TO (muid_max('2026-03-08 07:00+00'));
CREATE TABLE nested_0_rest PARTITION OF nested_0 DEFAULT;
CREATE TABLE nested_rest (k int NOT NULL, tenant int, id muid);
ALTER TABLE nested ATTACH PARTITION nested_rest DEFAULT;
CREATE INDEX ON nested (id);
INSERT INTO nested TABLE plain;

CREATE TABLE inherited (LIKE plain INCLUDING INDEXES);
CREATE TABLE inherited_child (UNIQUE (id)) INHERITS (inherited);
INSERT INTO inherited SELECT * FROM plain WHERE tenant = 0;
INSERT INTO inherited_child SELECT * FROM plain WHERE tenant > 0;

CREATE TABLE guarded (LIKE plain INCLUDING INDEXES);
INSERT INTO guarded TABLE plain;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY recent ON guarded USING (muid_time(id) > '2026-03-08 07:00+00' OR tenant = 1);

CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM plain WHERE tenant <> 2;
CREATE VIEW united AS SELECT id, tenant, k, muid_time(id) AS created FROM plain WHERE tenant = 0
            UNION ALL SELECT id, tenant, k, muid_time(id) FROM (TABLE ranged) r;
CREATE VIEW stacked AS SELECT *, muid_time(id) AS created FROM plain
             UNION ALL SELECT *, muid_time(id) FROM ranged;

-- What a query gives, and its plan.  Its changes are rolled back.
CREATE FUNCTION outcome(query text, planning boolean, OUT result text, OUT plan text)
LANGUAGE plpgsql AS $$
DECLARE
    line record;
BEGIN
    PERFORM set_config('muid.enable_time_planning', planning::text, true);
    result := '';
    FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
        plan := concat(plan, line);
    END LOOP;
    FOR line IN EXECUTE query LOOP
        result := result || line::text;
    END LOOP;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
END $$;

-- Each side prepares for itself, since a plan outlives a change of setting.
CREATE FUNCTION compare(query text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    planned record;
    unplanned record;
BEGIN
    EXECUTE format('PREPARE planned (timestamptz, timestamp, date) AS %s', query);
    EXECUTE format('PREPARE unplanned (timestamptz, timestamp, date) AS %s', query);
    planned := outcome(format('EXECUTE planned (%s)', arguments), true);
    unplanned := outcome(format('EXECUTE unplanned (%s)', arguments), false);
    DEALLOCATE ALL;
    RETURN CASE WHEN planned.result <> unplanned.result THEN format('WRONG %s with %s', query, arguments)
                WHEN planned.plan <> unplanned.plan THEN 'replanned' ELSE 'same' END;
END $$;
