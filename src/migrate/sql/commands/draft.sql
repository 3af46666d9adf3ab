-- draft.sql: reviews the schema and makes the statements of a switch before the tables are locked.
--
-- With the tables locked, we only compare a digest of the catalogs' rows from which that
-- draft was made.  If DDL has come between, the work is done again under the lock.

-- The tables, views, indexes and sequences that the draft may mention.
CREATE FUNCTION pg_temp.watched_relations() RETURNS oid[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT r.relation::oid
                 FROM affected_relation AS r
                 UNION
                 SELECT d.id
                 FROM dependent AS d
                 WHERE d.catalog = 'pg_class'::regclass
                 UNION
                 SELECT p.relation
                 FROM dependent_policy AS p
                 UNION
                 SELECT s.sequence_id
                 FROM key_sequence AS s);
$$;

-- A row's xmin changes with each DDL, but not with VACUUM or ANALYZE.  That of a
-- trigger also changes when the backfill disables it, so we look at its content.
CREATE FUNCTION pg_temp.catalog_digest() RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
AS $$
DECLARE
    relations CONSTANT oid[] := pg_temp.watched_relations();
    -- Each of these has a row of pg_depend for each object that its definition names.
    definitions CONSTANT oid[] :=
        ARRAY(SELECT DISTINCT d.id
              FROM dependent AS d
              WHERE d.catalog NOT IN ('pg_proc'::regclass, 'pg_attrdef'::regclass));
BEGIN
    RETURN (WITH named AS (SELECT DISTINCT d.refclassid, d.refobjid, d.refobjsubid
                           FROM pg_depend AS d
                           WHERE d.classid = ANY (ARRAY(SELECT DISTINCT own.catalog::oid FROM dependent AS own))
                             AND d.objid = ANY (definitions)
                             AND d.refobjid <> ALL (relations)),
            fact(digest) AS (
                SELECT hashtextextended(ROW(c.oid, c.xmin, c.relnamespace::regnamespace)::text, 0)
                FROM pg_class AS c
                WHERE c.oid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(a.attrelid, a.xmin)
                FROM pg_attribute AS a
                WHERE a.attrelid = ANY (relations) AND a.attnum > 0
                UNION ALL
                SELECT pg_temp.version_of(i.indexrelid, i.xmin)
                FROM pg_index AS i
                WHERE i.indrelid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(c.oid, c.xmin)
                FROM pg_constraint AS c
                WHERE c.conrelid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(p.oid, p.xmin)
                FROM pg_policy AS p
                WHERE p.polrelid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(r.oid, r.xmin)
                FROM pg_rewrite AS r
                WHERE r.ev_class = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(s.oid, s.xmin)
                FROM pg_statistic_ext AS s
                WHERE s.stxrelid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(p.oid, p.xmin)
                FROM pg_publication AS p
                UNION ALL
                SELECT pg_temp.version_of(a.oid, a.xmin)
                FROM pg_default_acl AS a
                UNION ALL
                SELECT pg_temp.version_of(l.objoid, l.xmin)
                FROM pg_seclabel AS l
                WHERE l.objoid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(d.objoid, d.xmin)
                FROM pg_description AS d
                WHERE d.objoid = ANY (relations || definitions)
                UNION ALL
                SELECT hashtextextended(ROW(t.oid, t.tgname, t.tgenabled)::text, 0)
                FROM pg_trigger AS t
                WHERE t.tgrelid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(d.objid, d.xmin)
                FROM pg_depend AS d
                WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = ANY (relations)
                UNION ALL
                SELECT pg_temp.version_of(d.objid, d.xmin)
                FROM pg_class AS c
                JOIN pg_type AS t ON t.oid = c.reltype
                JOIN pg_depend AS d ON d.refclassid = 'pg_type'::regclass AND d.refobjid IN (t.oid, t.typarray)
                WHERE c.oid = ANY (relations)
                UNION ALL
                SELECT hashtextextended(pg_identify_object(n.refclassid, n.refobjid, n.refobjsubid)::text, 0)
                FROM named AS n)
            SELECT format('%s %s', count(*), sum(f.digest))
            FROM fact AS f);
END;
$$;

CREATE FUNCTION pg_temp.version_of(id oid, version xid) RETURNS bigint
IMMUTABLE LANGUAGE sql AS $$
    SELECT hashint8extended(id::bigint, version::text::bigint);
$$;

-- With --before, the schema is not yet what the switch will find.  The new id of a
-- link's default comes from a row, which may change.
CREATE FUNCTION pg_temp.draft(transaction_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    digest text;
BEGIN
    IF transaction_name NOT IN ('switch', 'revert')
        OR (SELECT job.before_sql FROM job) IS NOT NULL
        OR pg_temp.draft_is_current()
    THEN
        RETURN;
    END IF;

    -- Each statement here has a snapshot of its own.  DDL that comes after the digest
    -- changes the next one, and so does DDL that changes what there is to watch.
    PERFORM pg_temp.discover();
    digest := pg_temp.catalog_digest();
    PERFORM pg_temp.discover();
    PERFORM pg_temp.review();
    PERFORM pg_temp.need_prepared();
    PERFORM pg_temp.stop_at_new_definitions() WHERE transaction_name = 'switch';
    UPDATE job
    SET drafted = pg_temp.statements_of(transaction_name), drafted_for = digest
    WHERE NOT EXISTS (SELECT FROM link_default);
END;
$$;

CREATE FUNCTION pg_temp.draft_is_current() RETURNS boolean
LANGUAGE sql AS $$
    SELECT job.drafted_for IS NOT NULL AND job.drafted_for = pg_temp.catalog_digest() FROM job;
$$;

-- For "plan".  With --before, user_sql.sql has made the draft.
CREATE FUNCTION pg_temp.planned_switch() RETURNS text[]
LANGUAGE sql AS $$
    SELECT coalesce(job.drafted, pg_temp.statements_of('switch')) FROM job;
$$;
