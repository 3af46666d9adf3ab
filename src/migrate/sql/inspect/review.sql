-- review.sql: asks each kind of object what it refuses, and what it warns of.

CREATE FUNCTION pg_temp.review_definitions() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM definition;
    SELECT pg_temp.define_constraints();
    SELECT pg_temp.define_indexes();
    SELECT pg_temp.define_views();
    SELECT pg_temp.define_policies();
    SELECT pg_temp.define_triggers();
    SELECT pg_temp.define_statistics();

    -- Copying a table takes this privilege, whose lack table.sql refuses.
    SELECT pg_temp.try_definitions()
    WHERE NOT EXISTS (SELECT FROM column_instance AS i WHERE NOT has_table_privilege(i.relation, 'SELECT'));

    SELECT pg_temp.refuse(r.catalog, r.id, 0, r.refusal) FROM trial_outcome AS r WHERE NOT r.is_inherited;
$$;

CREATE FUNCTION pg_temp.refuse_unclaimed() RETURNS void
LANGUAGE sql AS $$
    -- A table depends on the columns of its partition key, which column.sql refuses.
    SELECT pg_temp.refuse(d.catalog, d.id, d.part, 'depends on the key, or on a view of it')
    FROM dependent AS d
    WHERE (d.catalog, d.id) NOT IN (SELECT c.catalog, c.id FROM claimed AS c)
      AND NOT (d.catalog = 'pg_class'::regclass
               AND d.part = 0
               AND d.id IN (SELECT i.relation FROM column_instance AS i));
$$;

-- Fails with a list of all that the switch could not carry over.
CREATE FUNCTION pg_temp.review() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM refusal;
    DELETE FROM claimed;
    SELECT pg_temp.review_ids(k) FROM job_key AS k WHERE NOT pg_temp.has_both_keys();
    SELECT pg_temp.review_links();
    SELECT pg_temp.review_definitions();
    SELECT pg_temp.review_tables();
    SELECT pg_temp.review_followers();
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
    SELECT pg_temp.review_both_keys() FROM job WHERE job.is_reversible;
    SELECT pg_temp.review_revert() WHERE pg_temp.has_both_keys();
    SELECT pg_temp.stop_if_refused(CASE WHEN pg_temp.has_both_keys() THEN 'revert' ELSE 'migrate' END);
$$;

CREATE FUNCTION pg_temp.stop_if_refused(verb text) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail(
        format(E'cannot %s %s:\n  %s', verb, job.name, string_agg(DISTINCT r.message, E'\n  ' ORDER BY r.message)),
        'Change or drop these first, or in a file for --before; one for --after can create again what you need.')
    FROM job
    CROSS JOIN refusal AS r
    GROUP BY job.name;
$$;

-- Refuses what can be refused before any work.  With --before, most must wait for the lock.
CREATE FUNCTION pg_temp.review_before_locking() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
BEGIN
    IF opened.before_sql IS NULL AND EXISTS (SELECT FROM excused) THEN
        DELETE FROM excused;
        PERFORM pg_temp.discover();
    END IF;

    IF opened.command = 'finish' THEN
        PERFORM pg_temp.review_finish() WHERE opened.before_sql IS NULL;

        -- An orphan's parent may have come since the last check.
        PERFORM pg_temp.begin_check()
        WHERE pg_temp.is_checked() AND EXISTS (SELECT FROM declared_link AS d WHERE d.nulls_orphans);
    ELSEIF opened.before_sql IS NULL AND opened.stage <> 'new' THEN
        PERFORM pg_temp.review();
    ELSE
        PERFORM pg_temp.review_definitions();
    END IF;
    PERFORM pg_temp.need_prepared() WHERE opened.command = 'switch';
    PERFORM pg_temp.need_triggers();
END;
$$;

CREATE FUNCTION pg_temp.warn_of_definitions() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.warn('objects',
        format('The %s compares keys by their order, which can differ for the new ids.',
               pg_temp.describe(r.catalog, r.id)))
    FROM trial_outcome AS r
    WHERE r.compares_order AND NOT r.is_inherited;

    SELECT pg_temp.warn('objects',
        format('The %s puts the key into JSON or XML, where it will no longer match a stored old key.',
               pg_temp.describe(r.catalog, r.id)))
    FROM trial_outcome AS r
    WHERE r.embeds_key;
$$;

-- A use of a whole row, as in to_jsonb(orders), depends on no column, so it is not tried.
CREATE FUNCTION pg_temp.warn_of_whole_rows() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.warn('objects',
        format('The %s reads whole rows of %s, so it sees the shadows, and then the new columns and ids.',
               pg_temp.describe(d.classid, d.objid), t.oid::regclass))
    FROM changed_table AS t
    JOIN pg_depend AS d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid
    LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    LEFT JOIN pg_policy AS p ON d.classid = 'pg_policy'::regclass AND p.oid = d.objid
    WHERE strpos(concat(r.ev_action, p.polqual, p.polwithcheck), format(':varattno 0 :vartype %s ', t.reltype)) > 0;
$$;

CREATE FUNCTION pg_temp.listed_warnings() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT w.message FROM warning AS w GROUP BY w.topic, w.message ORDER BY w.topic, w.message;
$$;

-- What changes for the application.  It needs a review first.
CREATE FUNCTION pg_temp.warnings() RETURNS SETOF text
LANGUAGE sql AS $$
    DELETE FROM warning;
    SELECT pg_temp.warn_of_ids(k) FROM job_key AS k;
    SELECT pg_temp.warn_of_links();
    SELECT pg_temp.warn_of_definitions();
    SELECT pg_temp.warn_of_whole_rows();
    SELECT pg_temp.warn_of_columns();
    SELECT pg_temp.warn_of_indexes();
    SELECT pg_temp.warn_of_views();
    SELECT pg_temp.warn_of_triggers();
    SELECT pg_temp.warn_of_publications();
    SELECT pg_temp.warn_of_functions();
    SELECT pg_temp.listed_warnings();
$$;
