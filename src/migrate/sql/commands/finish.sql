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

CREATE FUNCTION pg_temp.finish_steps() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.drop_old_views();
    SELECT pg_temp.remove_sync_steps();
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
