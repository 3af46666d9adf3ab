-- signals.sql: tells logical subscribers at which point of their stream the columns change.
--
-- Each change-over writes a row, its "signal", into a published table.  On a subscriber that fires
-- the trigger of subscriber.sql, which renames the columns.
--
-- A subscriber that ignored the signal would put muids into an old column of text.  So the change-over
-- also renames the one column of a second table, the "guard", and writes to that.  Only the trigger
-- gives the subscriber's guard the same name, and a subscriber stops at a column that it lacks, even
-- in a table that it has not subscribed to.

CREATE TEMP VIEW published_table AS
    SELECT p.oid AS publication_id, p.pubname, p.pubowner, t.relid::regclass AS relation
    FROM pg_publication AS p
    CROSS JOIN LATERAL pg_get_publication_tables(p.pubname) AS t;

CREATE TEMP VIEW affected_publication AS
    SELECT DISTINCT t.publication_id, t.pubname, t.pubowner
    FROM published_table AS t
    WHERE t.relation IN (SELECT i.relation FROM column_instance AS i);

CREATE TEMP VIEW signal_table (name, columns) AS
    SELECT job.qualified_prefix || '_signals', 'step text' FROM job
    UNION ALL
    SELECT job.qualified_prefix || '_guard', 'has_old_keys boolean' FROM job;

-- They stay behind if the first key's table moves to another schema.
CREATE TEMP VIEW our_signal_table AS
    SELECT t.oid::regclass AS relation, t.relname
    FROM job
    JOIN pg_class AS t ON t.relname IN ((job.members[1] || '_signals')::name, (job.members[1] || '_guard')::name)
    WHERE t.relkind = 'r';

-- A job of 1.2 may have signals of the user's own making.
CREATE FUNCTION pg_temp.needs_signals() RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM affected_publication) AND job.state -> 'user_writes_signals' IS NULL FROM job;
$$;

CREATE TEMP VIEW missing_signal_table AS
    SELECT m.* FROM signal_table AS m WHERE to_regclass(m.name) IS NULL AND (SELECT pg_temp.needs_signals());

CREATE FUNCTION pg_temp.add_signal_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_sequences', 2, m.name,
        format('CREATE TABLE %s (%s)', m.name, m.columns),
        format('ALTER TABLE %s REPLICA IDENTITY FULL', m.name),
        pg_temp.revoke_default_privileges('TABLE ' || m.name, 'r'),
        format('ALTER TABLE %s OWNER TO %s', m.name, t.relowner::regrole))
    FROM missing_signal_table AS m
    JOIN pg_class AS t ON t.oid = (SELECT k.root FROM job_key AS k ORDER BY k.number LIMIT 1);
$$;

CREATE FUNCTION pg_temp.drop_signal_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_tables', 0, t.relation::text, format('DROP TABLE %s', t.relation))
    FROM our_signal_table AS t;
$$;

-- The statements that put the two tables into each affected publication.
CREATE TEMP VIEW signal_to_publish AS
    SELECT format('ALTER PUBLICATION %I ADD TABLE %s', p.pubname, string_agg(t.relation::text, ', ' ORDER BY t.relname))
               AS statement,
           pg_has_role(p.pubowner, 'USAGE') AS is_allowed
    FROM affected_publication AS p
    CROSS JOIN our_signal_table AS t
    WHERE (p.publication_id, t.relation) NOT IN (
        SELECT other.publication_id, other.relation FROM published_table AS other)
    GROUP BY p.pubname, p.pubowner;

CREATE FUNCTION pg_temp.publish_statements() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT m.statement FROM signal_to_publish AS m WHERE m.is_allowed ORDER BY m.statement;
$$;

CREATE FUNCTION pg_temp.need_published_signals() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail('a publication has changed tables, but not the signals that its subscribers need',
        format('Have its owner run %s, and then refresh its subscriptions.', string_agg(m.statement, '; ')))
    FROM signal_to_publish AS m
    HAVING count(*) > 0;
$$;

-- What each step does to the name of the guard's column.
CREATE TEMP VIEW guard_column (step, before, after) AS
    VALUES ('switch', 'has_old_keys', 'has_both_keys'),
           ('revert', 'has_both_keys', 'has_old_keys'),
           ('finish', 'has_both_keys', 'has_muids');

-- A plain switch is two steps, "switch" and "finish".
-- The guard is written only after the last step, since a subscriber that is mended by hand takes all at once.
-- Each kind of change is made to it, since a publication may leave some out.
CREATE FUNCTION pg_temp.add_signal_steps(steps text[]) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_steps('write_signals', 0, job.qualified_prefix,
        ARRAY(SELECT format('INSERT INTO %s_signals VALUES (%L)', job.qualified_prefix, unnest(steps))) || ARRAY[
            format('DELETE FROM %s_signals', job.qualified_prefix),
            format('ALTER TABLE %s_guard RENAME %I TO %I', job.qualified_prefix, first_step.before, last_step.after),
            format('INSERT INTO %s_guard VALUES (true)', job.qualified_prefix),
            format('UPDATE %s_guard SET %I = true', job.qualified_prefix, last_step.after),
            format('DELETE FROM %s_guard', job.qualified_prefix)])
    FROM job
    JOIN guard_column AS first_step ON first_step.step = steps[1]
    JOIN guard_column AS last_step ON last_step.step = steps[cardinality(steps)]
    WHERE EXISTS (SELECT FROM our_signal_table) OR (job.command = 'plan' AND pg_temp.needs_signals());
$$;

-- What is left for the user when "prepare" has ended.
CREATE FUNCTION pg_temp.steps_for_subscribers() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format('have the publication''s owner run: %s', m.statement) FROM signal_to_publish AS m
    UNION ALL
    SELECT 'on each subscriber, now run ALTER SUBSCRIPTION ... REFRESH PUBLICATION' WHERE pg_temp.needs_signals();
$$;
