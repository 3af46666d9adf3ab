-- policy.sql: row-level security policies.
--
-- A policy is not dropped, so it keeps its roles and its comment.  Its expressions
-- are false while the columns change, which no other transaction sees.

CREATE TEMP VIEW dependent_policy AS
    SELECT p.oid, p.polrelid::regclass AS relation,
           format('POLICY %I ON %s', p.polname, p.polrelid::regclass) AS full_name,
           pg_get_expr(p.polqual, p.polrelid) AS using_expression,
           pg_get_expr(p.polwithcheck, p.polrelid) AS check_expression
    FROM pg_policy AS p
    WHERE p.oid = ANY ((SELECT pg_temp.dependents_in('pg_policy'))::oid[]);

CREATE FUNCTION pg_temp.define_policies() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_definition('pg_policy', p.oid, e.expression, p.relation::text, e.expression)
    FROM dependent_policy AS p
    CROSS JOIN LATERAL (SELECT p.using_expression UNION SELECT p.check_expression) AS e (expression);
$$;

CREATE FUNCTION pg_temp.review_policies() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO claimed SELECT 'pg_policy', p.oid FROM dependent_policy AS p;

    SELECT pg_temp.need_ownership('pg_class', t.oid, t.relowner)
    FROM dependent_policy AS p
    JOIN pg_class AS t ON t.oid = p.relation;
$$;

CREATE FUNCTION pg_temp.switch_policies() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('detach_objects', 0, p.full_name,
        concat('ALTER ' || p.full_name,
            CASE WHEN p.using_expression IS NOT NULL THEN ' USING (false)' END,
            CASE WHEN p.check_expression IS NOT NULL THEN ' WITH CHECK (false)' END))
    FROM dependent_policy AS p;

    SELECT pg_temp.add_step('restore_objects', 0, p.full_name,
        concat('ALTER ' || p.full_name,
            ' USING (' || pg_temp.rewritten('pg_policy', p.oid, p.using_expression) || ')',
            ' WITH CHECK (' || pg_temp.rewritten('pg_policy', p.oid, p.check_expression) || ')'))
    FROM dependent_policy AS p;
$$;
