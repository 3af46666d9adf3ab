-- What every schema of the differential test starts from.

-- Times around the ends of the range, and around changes of summer time.
CREATE TABLE times AS
SELECT row_number() OVER (ORDER BY t)::int AS n, t, (t AT TIME ZONE 'UTC') AS local, (t AT TIME ZONE 'UTC')::date AS day
FROM (SELECT base + step * interval '1 microsecond'
      FROM unnest('{epoch, 2321-09-25 13:06:13.925556+00, 2026-03-08 07:00+00, 2026-11-01 05:30+00,
                    2026-11-01 06:30+00, 2026-09-06 04:00+00, 2026-06-01 00:00+00}'::timestamptz[]) base,
           generate_series(-1, 1) step
      UNION ALL VALUES ('infinity'::timestamptz), ('-infinity'), (NULL)) AS moments (t);

-- The rows of every table.  "stamp" is the id's time in most of them.
CREATE TABLE source AS
SELECT id, k % 3 AS tenant, k, muid_time(id) + (k % 5 / 4) * interval '1 hour' AS stamp
FROM (SELECT id, row_number() OVER (ORDER BY md5(id::text))::int AS k
      FROM (SELECT muid_min(t) FROM times UNION SELECT muid_max(t) FROM times
            UNION SELECT muid_at('2026-01-01'::timestamptz + n * interval '29 hours', slot)
                  FROM generate_series(1, 300) n, unnest('{0, 70000}'::int[]) slot
            UNION ALL VALUES (NULL::muid), (NULL)) AS ids (id)) AS numbered;
CREATE UNIQUE INDEX ON source (id);

CREATE DOMAIN key AS muid;

CREATE TABLE inherited (LIKE source INCLUDING INDEXES);
CREATE TABLE inherited_child (UNIQUE (id), CHECK (id >= muid_min('2026-06-01 00:00+00'))) INHERITS (inherited);
INSERT INTO inherited_child SELECT * FROM source WHERE id >= muid_min('2026-06-01 00:00+00') AND tenant > 0;
INSERT INTO inherited TABLE source EXCEPT TABLE inherited_child;

CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM source WHERE tenant <> 2;

-- A query's plan, and its rows or its error.  Its changes are rolled back.
CREATE FUNCTION outcome(query text, arguments text, planning boolean, pruning boolean,
                        OUT result text, OUT plan text)
LANGUAGE plpgsql AS $$
DECLARE
    execution text := format('EXECUTE trial (%s)', arguments);
    line record;
BEGIN
    -- A plan would outlive a change of setting.
    DEALLOCATE ALL;
    PERFORM set_config('muid.enable_time_planning', planning::text, true);
    PERFORM set_config('enable_partition_pruning', pruning::text, true);
    EXECUTE format('PREPARE trial (timestamptz, timestamp, date) AS %s', query);

    FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || execution LOOP
        plan := concat(plan, line);
    END LOOP;
    IF query ^@ 'MERGE' THEN
        EXECUTE execution;
        execution := format('SELECT count(*), sum(hashtext(t::text)) FROM %s t', split_part(query, ' ', 3));
    END IF;
    result := '';
    FOR line IN EXECUTE execution LOOP
        result := result || line::text;
    END LOOP;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN
    WHEN OTHERS THEN
        result := 'error: ' || SQLERRM;
END $$;

-- A verdict's first word says how the two ways of planning compare.  Where they
-- differ, PostgreSQL may itself have pruned wrongly, so a plan without pruning decides.
CREATE FUNCTION compare(query text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    planned CONSTANT record := outcome(query, arguments, planning => true, pruning => true);
    unplanned CONSTANT record := outcome(query, arguments, planning => false, pruning => true);
    report CONSTANT text := format('%s with %s: %s, not %s', query, arguments,
                                   left(planned.result, 80), left(unplanned.result, 80));
BEGIN
    IF planned.result <> unplanned.result THEN
        IF planned.result = (outcome(query, arguments, planning => false, pruning => false)).result THEN
            RETURN 'mended ' || report;
        END IF;
        RETURN 'wrong ' || report;
    ELSIF planned.result ^@ 'error' THEN
        RETURN 'failed ' || report;
    END IF;
    RETURN CASE WHEN planned.plan = unplanned.plan THEN 'same' ELSE 'replanned' END;
END $$;
