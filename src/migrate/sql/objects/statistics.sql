-- statistics.sql: extended statistics.  The ANALYZE after the switch fills them again.

CREATE TEMP VIEW dependent_statistics AS
    SELECT s.*, 'STATISTICS ' || pg_temp.qualified(s.stxnamespace, s.stxname) AS full_name
    FROM pg_statistic_ext AS s
    WHERE s.oid = ANY ((SELECT pg_temp.dependents_in('pg_statistic_ext'))::oid[]);

-- pg_get_statisticsobjdef() leaves out the parentheses by which rewrite.sql knows a cast.
-- A single expression takes no list of kinds.
CREATE FUNCTION pg_temp.statistics_definition(source dependent_statistics) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('CREATE %s%s ON %s FROM %s', source.full_name,
        (SELECT ' (' || string_agg(kind.name, ', ') || ')'
         FROM (VALUES ('d', 'ndistinct'), ('f', 'dependencies'), ('m', 'mcv')) AS kind (code, name)
         WHERE kind.code = ANY (source.stxkind::text[])),
        concat_ws(', ',
            pg_temp.name_list(pg_temp.column_names(source.stxrelid, source.stxkeys::smallint[])),
            (SELECT string_agg('(' || e.expression || ')', ', ')
             FROM unnest(pg_get_statisticsobjdef_expressions(source.oid)) AS e (expression))),
        source.stxrelid::regclass);
$$;

CREATE FUNCTION pg_temp.define_statistics() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_definition('pg_statistic_ext', s.oid, pg_temp.statistics_definition(s),
        s.stxrelid::regclass::text, pg_get_expr(s.stxexprs, s.stxrelid))
    FROM dependent_statistics AS s;
$$;

CREATE FUNCTION pg_temp.review_statistics() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO claimed SELECT 'pg_statistic_ext', s.oid FROM dependent_statistics AS s;

    SELECT pg_temp.need_ownership('pg_statistic_ext', s.oid, s.stxowner) FROM dependent_statistics AS s;
$$;

CREATE FUNCTION pg_temp.switch_statistics() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('detach_objects', 0, s.full_name, 'DROP ' || s.full_name)
    FROM dependent_statistics AS s;

    SELECT pg_temp.add_step('restore_objects', 0, s.full_name,
        pg_temp.rewritten('pg_statistic_ext', s.oid, pg_temp.statistics_definition(s)),
        format('ALTER %s OWNER TO %s', s.full_name, s.stxowner::regrole),
        CASE WHEN s.stxstattarget >= 0 THEN format('ALTER %s SET STATISTICS %s', s.full_name, s.stxstattarget) END,
        pg_temp.comment_statement(s.full_name, 'pg_statistic_ext', s.oid))
    FROM dependent_statistics AS s;
$$;
