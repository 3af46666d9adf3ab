-- report.sql: lines that "plan" and "status" print.

CREATE FUNCTION pg_temp.table_lines()
RETURNS SETOF text
LANGUAGE sql
AS $$
    SELECT
        format(
            '%s (%s): %s rows',
            c.relation,
            string_agg(quote_ident(c.name), ', ' ORDER BY c.attnum),
            pg_temp.evaluate(format('SELECT count(*) FROM %s', c.relation))
        )
    FROM changed_column AS c
    GROUP BY c.relation
    ORDER BY min(c.ordinal);
$$;

-- What the batches of the backfill amount to.
CREATE FUNCTION pg_temp.backfill_lines()
RETURNS SETOF text
LANGUAGE sql
AS $$
    SELECT
        format('UPDATE %s SET %I = NULL WHERE %s', c.relation, c.shadow, pg_temp.is_pending(c.name, c.shadow))
    FROM changed_column AS c
    ORDER BY c.ordinal;
$$;

CREATE FUNCTION pg_temp.progress_lines()
RETURNS SETOF text
LANGUAGE sql
AS $$
    (
        SELECT
            format(
                '%s: %s rows to fill',
                c.relation,
                pg_temp.evaluate(
                    format(
                        'SELECT count(*) FROM %s WHERE %s',
                        c.relation,
                        string_agg(
                            CASE
                                WHEN c.shadow_attnum IS NULL THEN 'true'
                                ELSE pg_temp.is_pending(c.name, c.shadow)
                            END,
                            ' OR '
                        )
                    )
                )
            )
        FROM changed_column AS c
        GROUP BY c.relation
        ORDER BY min(c.ordinal)
    )
    UNION ALL
    SELECT
        format(
            '%s indexes and checks to build',
            (SELECT count(*) FROM missing_index) + (
                SELECT count(*) FROM not_null_check AS n WHERE n.is_valid IS NOT true
            )
        );
$$;
