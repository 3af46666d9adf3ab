-- switch.sql: gathers the steps that put the followers in the place of the columns that
-- are in use, for "switch" and for "revert".  None of them reads a table, and none has CASCADE.

CREATE FUNCTION pg_temp.switch_steps() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    opened CONSTANT job := (SELECT job FROM job);
    next_stage CONSTANT text := CASE
        WHEN opened.stage = 'both keys' THEN 'preparing'
        WHEN opened.is_reversible THEN 'both keys'
        ELSE 'switched'
    END;
    facts jsonb;
BEGIN
    PERFORM pg_temp.add_signal_steps(
        CASE next_stage
            WHEN 'preparing' THEN ARRAY['revert']
            WHEN 'both keys' THEN ARRAY['switch']
            ELSE ARRAY['switch', 'finish']
        END);
    PERFORM pg_temp.drop_old_views();
    PERFORM pg_temp.remove_sync_steps(keeps_conditions => pg_temp.keeps_outgoing_columns());
    PERFORM pg_temp.remove_stale_steps();
    IF next_stage = 'switched' THEN
        PERFORM pg_temp.drop_signal_tables();
        PERFORM pg_temp.drop_pair_tables();
        PERFORM pg_temp.drop_id_sequences();
    END IF;

    -- After a revert the foreign keys would choose our index of the old key, so that is built anew.
    PERFORM pg_temp.add_step('drop_our_indexes', 0, o.relname, format('DROP INDEX %s', o.index_id))
    FROM our_index AS o
    WHERE (o.relation, o.relname) NOT IN (
        SELECT n.relation, n.name
        FROM needed_index AS n
        WHERE n.purpose <> 'pending' AND (n.purpose <> 'old key' OR next_stage <> 'preparing'));

    PERFORM pg_temp.switch_columns();
    PERFORM pg_temp.switch_constraints();
    PERFORM pg_temp.switch_indexes();
    PERFORM pg_temp.switch_views();
    PERFORM pg_temp.switch_policies();
    PERFORM pg_temp.switch_triggers();
    PERFORM pg_temp.switch_statistics();
    PERFORM pg_temp.switch_publications();

    IF opened.command <> 'plan' THEN
        facts := jsonb_build_object('stage', next_stage, 'tasks', pg_temp.tasks_after_switch(),
            'was_reversible', next_stage <> 'switched')
            || '{"sync_digest": null, "check": null, "excused": null, "made_schema": null}';
        PERFORM pg_temp.add_steps('save_state', 0, 'state', pg_temp.state_statements(facts));
    END IF;
END;
$$;
