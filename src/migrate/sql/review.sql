-- review.sql: asks each kind of object what it refuses, and what it warns of.

CREATE FUNCTION pg_temp.review_definitions()
RETURNS void
LANGUAGE sql
AS $$
    DELETE FROM definition;
    SELECT pg_temp.define_constraints();
    SELECT pg_temp.define_indexes();
    SELECT pg_temp.define_views();
    SELECT pg_temp.define_policies();
    SELECT pg_temp.define_triggers();
    SELECT pg_temp.define_statistics();

    -- Copying a table takes this privilege, whose lack table.sql refuses.
    SELECT pg_temp.rehearse()
    WHERE NOT EXISTS (SELECT FROM column_instance AS i WHERE NOT has_table_privilege(i.relation, 'SELECT'));

    SELECT pg_temp.refuse(r.catalog, r.id, 0, r.refusal) FROM rehearsal AS r WHERE NOT r.is_inherited;
$$;

CREATE FUNCTION pg_temp.refuse_unclaimed()
RETURNS void
LANGUAGE sql
AS $$
    -- A table depends on the columns of its partition key, which column.sql refuses.
    SELECT pg_temp.refuse(d.catalog, d.id, d.part, 'depends on the key, or on a view of it')
    FROM dependent AS d
    WHERE
        (d.catalog, d.id) NOT IN (SELECT c.catalog, c.id FROM claimed AS c)
        AND NOT (
            d.catalog = 'pg_class'::regclass
            AND d.part = 0
            AND d.id IN (SELECT i.relation FROM column_instance AS i)
        );
$$;

-- Fails with a list of all that the switch could not carry over.
CREATE FUNCTION pg_temp.review()
RETURNS void
LANGUAGE sql
AS $$
    DELETE FROM refusal;
    DELETE FROM claimed;
    SELECT pg_temp.review_ids();
    SELECT pg_temp.review_definitions();
    SELECT pg_temp.review_tables();
    SELECT pg_temp.review_shadows();
    SELECT pg_temp.review_columns();
    SELECT pg_temp.review_constraints();
    SELECT pg_temp.review_indexes();
    SELECT pg_temp.review_views();
    SELECT pg_temp.review_policies();
    SELECT pg_temp.review_triggers();
    SELECT pg_temp.review_statistics();
    SELECT pg_temp.review_publications();
    SELECT pg_temp.review_functions();
    SELECT pg_temp.refuse_unclaimed();

    SELECT
        pg_temp.fail(
            format(
                E'cannot migrate %s:\n  %s',
                job.root,
                string_agg(DISTINCT r.message, E'\n  ' ORDER BY r.message)
            ),
            'Change or drop these first; after the switch, create again what you need.'
        )
    FROM
        job
        CROSS JOIN refusal AS r
    GROUP BY job.root;
$$;

-- The SQL edition compares ids with the operators of text, which every path finds.
CREATE FUNCTION pg_temp.operators_need_path()
RETURNS boolean
STABLE
LANGUAGE sql
AS $$
    SELECT job.muid_schema <> 'pg_catalog' AND pg_temp.base_type(job.muid_type) = job.muid_type FROM job;
$$;

CREATE FUNCTION pg_temp.path_cure()
RETURNS text
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT
        'have a superuser run ALTER EXTENSION muid SET SCHEMA pg_catalog, before "prepare" or after the switch.';
$$;

CREATE FUNCTION pg_temp.warn_of_definitions()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.warn(
            'objects',
            format(
                'The %s compares keys by their order, which can differ for the new ids.',
                pg_temp.describe(r.catalog, r.id)
            )
        )
    FROM rehearsal AS r
    WHERE r.compares_order AND NOT r.is_inherited;

    SELECT
        pg_temp.warn(
            'objects',
            format(
                'The %s puts the key into JSON or XML, where it will no longer match a stored old key.',
                pg_temp.describe(r.catalog, r.id)
            )
        )
    FROM rehearsal AS r
    WHERE r.embeds_key;

    SELECT
        pg_temp.warn(
            'search path',
            format(
                concat(
                    'The %s will not restore from a dump, ',
                    'since a restore does not find muid''s operators in %s. To cure that, %s'
                ),
                pg_temp.describe(r.catalog, r.id),
                job.muid_schema,
                pg_temp.path_cure()
            )
        )
    FROM
        job
        CROSS JOIN rehearsal AS r
    WHERE r.hides_operator AND NOT r.is_inherited AND pg_temp.operators_need_path();
$$;

-- A use of a whole row, as in to_jsonb(orders), depends on no column, so it is not tried.
CREATE FUNCTION pg_temp.warn_of_whole_rows()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.warn(
            'objects',
            format(
                'The %s reads whole rows of %s, so it sees the shadows, and then the new columns and ids.',
                pg_temp.describe(d.classid, d.objid),
                t.oid::regclass
            )
        )
    FROM
        changed_table AS t
        JOIN pg_depend AS d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid
        LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
        LEFT JOIN pg_policy AS p ON d.classid = 'pg_policy'::regclass AND p.oid = d.objid
    WHERE
        strpos(
            concat(r.ev_action, p.polqual, p.polwithcheck),
            format(':varattno 0 :vartype %s ', t.reltype)
        ) > 0;
$$;

-- What the application must mind.  It needs a review first.
CREATE FUNCTION pg_temp.warnings()
RETURNS SETOF text
LANGUAGE sql
AS $$
    DELETE FROM warning;
    SELECT pg_temp.warn_of_ids();
    SELECT pg_temp.warn_of_definitions();
    SELECT pg_temp.warn_of_whole_rows();
    SELECT pg_temp.warn_of_columns();
    SELECT pg_temp.warn_of_indexes();
    SELECT pg_temp.warn_of_views();
    SELECT pg_temp.warn_of_triggers();
    SELECT pg_temp.warn_of_publications();
    SELECT pg_temp.warn_of_functions();

    SELECT w.message FROM warning AS w GROUP BY w.topic, w.message ORDER BY w.topic, w.message;
$$;
