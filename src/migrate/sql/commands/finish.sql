-- finish.sql: the command "finish", which leaves what a plain switch would have left.

CREATE FUNCTION pg_temp.review_finish() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM refusal;
    SELECT pg_temp.review_relations(ARRAY(SELECT t.relation::oid FROM our_table AS t));

    SELECT pg_temp.refuse(u.classid, u.objid, 0, format('uses %s.%I, which "finish" drops', u.relation, u.attname))
    FROM user_of_old_column AS u
    WHERE (u.relation, u.attname) NOT IN (SELECT k.root, k.old_column FROM job_key AS k);

    SELECT pg_temp.refuse_users_of_dropped_sequences();
    SELECT pg_temp.stop_if_refused('finish');
$$;

-- Whether a row called "pair" has an id that was reserved for a parent that has not come.
CREATE FUNCTION pg_temp.is_unclaimed_pair(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('pair.is_reserved AND NOT EXISTS (SELECT FROM %s AS parent WHERE parent.%I = pair.id)',
        key.root, key.new_column);
$$;

CREATE FUNCTION pg_temp.has_unclaimed_pairs() RETURNS boolean
LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM linked_pair_table AS t WHERE pg_temp.has_pair(t.key, pg_temp.is_unclaimed_pair(t.key)));
$$;

-- A link that has such an id is an orphan, whose old value "finish" would drop.
CREATE FUNCTION pg_temp.rows_with_unclaimed_ids() RETURNS SETOF pg_temp.bad_rows
LANGUAGE sql AS $$
    SELECT bad.list, format('%s.%I has %s row(s) whose parent has not come', c.relation, c.name, bad.total),
           'Insert their parents or correct them. Or run "revert", and give "prepare" --orphans null after the --link.'
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    CROSS JOIN LATERAL pg_temp.list_rows(c.relation,
        format(concat('EXISTS (SELECT FROM unnest(%s::text[]) AS item (id) ',
                      'JOIN %s AS pair ON pair.id = %s.muid_or_null(item.id) WHERE %s)'),
            format(CASE WHEN c.form = 'array' THEN 'child.%I' ELSE 'ARRAY[child.%I]' END, c.new_column),
            pg_temp.pair_table(h.key), (SELECT job.muid_schema FROM job), pg_temp.is_unclaimed_pair(h.key)),
        pg_temp.describe_orphan(c, format('child.%I', c.old_column)), with_partitions => true) AS bad
    WHERE c.is_declared;
$$;

-- Ids that no link has are of no concern.  One snapshot must serve both statements, which our caller sees to.
CREATE FUNCTION pg_temp.settle_unclaimed_pairs() RETURNS SETOF pg_temp.bad_rows
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_temp.has_unclaimed_pairs() THEN
        RETURN;
    END IF;
    RETURN QUERY SELECT * FROM pg_temp.rows_with_unclaimed_ids();
    IF NOT FOUND THEN
        PERFORM pg_temp.delete_pairs(t.key, pg_temp.is_unclaimed_pair(t.key)) FROM linked_pair_table AS t;
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.finish_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_signal_steps('{finish}');
    SELECT pg_temp.drop_signal_tables();
    SELECT pg_temp.drop_old_views();
    SELECT pg_temp.remove_sync_steps(keeps_conditions => false);
    SELECT pg_temp.drop_pair_tables();
    SELECT pg_temp.drop_id_sequences();
    SELECT pg_temp.drop_state_sequences();

    SELECT pg_temp.add_step('drop_our_checks', 0, o.relation::text,
        format('ALTER TABLE %s DROP CONSTRAINT %I', o.relation, o.conname))
    FROM our_check AS o;

    SELECT pg_temp.add_step('drop_our_indexes', 0, o.relname, format('DROP INDEX %s', o.index_id))
    FROM our_index AS o
    WHERE o.relname::text NOT IN (SELECT k.prefix || '_old' FROM job_key AS k);

    SELECT pg_temp.replace_trigger(t)
    FROM dependent_trigger AS t
    WHERE pg_temp.watches_changed_column(t.tgrelid, t.tgattr);

    SELECT pg_temp.add_step('replace_columns', 0, o.relation::text,
        format('ALTER TABLE %s DROP %I', o.relation, o.attname))
    FROM our_column AS o
    WHERE (o.relation, o.attname) NOT IN (SELECT k.root, k.old_column FROM job_key AS k);

    SELECT pg_temp.retire_old_key(k), pg_temp.set_key_default(k) FROM job_key AS k;
$$;
