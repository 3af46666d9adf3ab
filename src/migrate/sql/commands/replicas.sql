-- replicas.sql: --max-lag.

-- To other roles, pg_stat_replication shows nulls, which would look like no lag.
CREATE FUNCTION pg_temp.need_sight_of_lag() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail(format('role %I cannot see how far the standbys are behind', current_user),
                        'For --max-lag, grant it pg_read_all_stats.')
    WHERE NOT pg_has_role('pg_read_all_stats', 'USAGE');
$$;

-- A standby that has caught up goes on showing its last lag for a while.
CREATE FUNCTION pg_temp.lagging_standbys(seconds int) RETURNS text
LANGUAGE sql AS $$
    SELECT string_agg(format('%s is %s s behind', r.application_name, round(EXTRACT(EPOCH FROM r.replay_lag))),
                      ', ')
    FROM pg_stat_replication AS r
    WHERE r.replay_lag > make_interval(secs => seconds) AND r.replay_lsn < pg_current_wal_flush_lsn();
$$;
