-- review.sql: asks each kind of object what it refuses, what it asks, and what it notes.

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

    SELECT pg_temp.refuse(r.catalog, r.id, 0, r.refusal || concat(pg_temp.how_to_drop(r.catalog, r.id)))
    FROM trial_outcome AS r
    WHERE NOT r.is_inherited;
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
        'Mend these first, or in a file for --before. One for --after can create again what you have dropped.')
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
    PERFORM pg_temp.need_published_signals();
    PERFORM pg_temp.delete_idle_pairs();
END;
$$;

CREATE FUNCTION pg_temp.listed_notes() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT n.message FROM note AS n GROUP BY n.topic, n.message ORDER BY n.topic, n.message;
$$;

-- What changes for the application.  It needs a review first.
CREATE FUNCTION pg_temp.notes() RETURNS SETOF text
LANGUAGE sql AS $$
    DELETE FROM note;
    SELECT pg_temp.note_ids(k) FROM job_key AS k;
    SELECT pg_temp.note_columns();
    SELECT pg_temp.note_indexes();
    SELECT pg_temp.listed_notes();
$$;

-- Finds the open questions.  It needs a review first, and reads rows, so the tables must not be locked.
CREATE FUNCTION pg_temp.find_questions() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM question;
    SELECT pg_temp.review_rows_of_links();
    SELECT pg_temp.ask_of_future_times(k) FROM job_key AS k;
    SELECT pg_temp.ask_of_links();
    SELECT pg_temp.ask_of_orphans();
    SELECT pg_temp.ask_of_definitions();
    SELECT pg_temp.ask_of_functions();
    SELECT pg_temp.ask_of_indexes();
    SELECT pg_temp.ask_of_views();
    SELECT pg_temp.ask_of_triggers();
    SELECT pg_temp.ask_of_publications();
    SELECT pg_temp.ask_of_standbys();
    SELECT pg_temp.ask_of_old_code() FROM job WHERE job.is_reversible;
    SELECT pg_temp.apply_answers();
$$;

-- For a switch that has reviewed the schema again, since DDL may have come after the questions.
CREATE FUNCTION pg_temp.stop_at_new_definitions() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_of_definitions();
    SELECT pg_temp.apply_answers();
    SELECT pg_temp.stop_if_asked();
$$;
