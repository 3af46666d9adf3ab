-- replicas.sql: --max-lag, and the snapshots of standbys.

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

-- A physical standby is connected to no database.  With feedback, it reports its oldest snapshot.
CREATE TEMP VIEW standby AS
    SELECT r.application_name AS name, coalesce(r.backend_xmin, s.xmin) AS oldest_xid
    FROM pg_stat_replication AS r
    JOIN pg_stat_activity AS a ON a.pid = r.pid AND a.datid IS NULL
    LEFT JOIN pg_replication_slots AS s ON s.active_pid = r.pid;

CREATE FUNCTION pg_temp.ask_of_standbys() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_together('replication', 'standbys',
        concat('These standbys send no hot_standby_feedback, so the switch cannot wait for their transactions. ',
            'One that began before the backfill would see null keys after the switch.'),
        'standbys', s.name)
    FROM standby AS s
    WHERE s.oldest_xid IS NULL;
$$;

-- The standbys that have a snapshot in which the shadows may be empty.  The index of the old key was
-- built after the backfill, and building it has waited for such snapshots on this server.
CREATE FUNCTION pg_temp.standbys_with_old_snapshots() RETURNS text
LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT s.name, ', ')
    FROM standby AS s
    CROSS JOIN job_key AS k
    JOIN pg_class AS built ON built.oid = to_regclass(k.qualified_prefix || '_old')
    WHERE age(s.oldest_xid) > age(built.xmin)
      AND NOT EXISTS (SELECT FROM acceptance AS a WHERE a.name = 'standbys');
$$;
