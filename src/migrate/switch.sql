-- switch.sql: the steps that put the shadows in the place of the old columns.
-- None reads a table: constraints come back NOT VALID, and are validated afterwards.

CREATE FUNCTION pg_temp.enabling(state "char") RETURNS text IMMUTABLE
RETURN CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END;

CREATE FUNCTION pg_temp.comment(object text, catalog regclass, id oid, part int = 0) RETURNS text STABLE
RETURN (SELECT format('COMMENT ON %s IS %L', object, description) FROM pg_description
        WHERE (classoid, objoid, objsubid) = (catalog, id, part));

CREATE FUNCTION pg_temp.options(options text[]) RETURNS text STABLE
RETURN (SELECT '(' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
        FROM pg_options_to_table(nullif(options, '{}')));

CREATE FUNCTION pg_temp.role(oid) RETURNS text STABLE RETURN CASE $1 WHEN 0 THEN 'PUBLIC' ELSE $1::regrole::text END;

CREATE FUNCTION pg_temp.grants(acl aclitem[], rel regclass, name name = NULL) RETURNS text[] STABLE RETURN array(
    SELECT format('GRANT %s ON %s TO %s%s', string_agg(concat(privilege_type, ' (' || quote_ident(name) || ')'), ', '),
                  rel, pg_temp.role(grantee), CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM aclexplode(acl) WITH ORDINALITY GROUP BY grantee, is_grantable ORDER BY min(ordinality));

CREATE FUNCTION pg_temp.new_default(d defaults) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    id text;
BEGIN
    IF (SELECT stage FROM job) = 'new' THEN
        RETURN format('<the new id of %s>', d.expression);
    END IF;
    EXECUTE 'SELECT ' || pg_temp.wanted(false, '(' || d.expression || ')') INTO id;
    IF id IS NULL THEN
        PERFORM pg_temp.fail(format('the default of %s.%I, %s, is not a key that has a new id', d.rel, d.name, d.expression),
                             'Change or drop that default.');
    END IF;
    RETURN quote_literal(id);
END $$;

-- Checks and foreign keys.  Before 18, a partitioned table takes a foreign key only
-- if it is valid; its leaves get theirs first, and it adopts them later.
CREATE TEMP VIEW restored AS
SELECT c.*, level, contype = 'f' AND relkind = 'p' AND convalidated AS late,
       CASE WHEN contype = 'f' AND convalidated THEN relkind = 'r' ELSE coninhcount = 0 END AS added,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_temp.uncast(pg_get_constraintdef(oid))) AS addition,
       pg_temp.comment(format('CONSTRAINT %I ON %s', conname, conrelid::regclass), 'pg_constraint', oid) AS comment
FROM constraints c, coalesce((SELECT min(level) FROM members WHERE rel = conrelid), 0) AS level WHERE contype IN ('c', 'f');

-- What follows the switch: "validate" one by one, then "finish" in a transaction with the tables locked.
CREATE FUNCTION pg_temp.remaining_steps() RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'validate', array(SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', conrelid::regclass, conname)
                          FROM restored WHERE added AND convalidated ORDER BY oid)
                 || array(SELECT format('ANALYZE %s', top) FROM columns GROUP BY top ORDER BY min(place)),
        'finish', array(SELECT step FROM restored, unnest(ARRAY[addition, comment]) WITH ORDINALITY AS s (step, n)
                        WHERE late AND step IS NOT NULL ORDER BY level DESC, oid, n)
               || (SELECT format('DROP SEQUENCE %s', stem) FROM job))
$$;

CREATE FUNCTION pg_temp.switch_steps() RETURNS SETOF text LANGUAGE sql AS $$
    WITH policy AS (
        SELECT *, format('ALTER POLICY %I ON %s', polname, polrelid::regclass) AS head FROM policies),
    groups (phase, place, steps) AS (
        -- Detach everything from the old columns.  There is no CASCADE.
        SELECT 1, 0::bigint, array(SELECT pg_temp.removal_steps(true))
        UNION ALL SELECT 2, 0, ARRAY[concat(head, CASE WHEN polqual IS NOT NULL THEN ' USING (false)' END,
                                            CASE WHEN polwithcheck IS NOT NULL THEN ' WITH CHECK (false)' END)] FROM policy
        UNION ALL SELECT 2, 0, ARRAY[format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)] FROM triggers WHERE tgparentid = 0
        UNION ALL SELECT 2, 0, ARRAY['DROP STATISTICS ' || pg_temp.qualified(stxnamespace, stxname)] FROM statistics
        UNION ALL SELECT 2, 0, ARRAY[format('ALTER PUBLICATION %I DROP TABLE ONLY %s', pubname, prrelid::regclass)] FROM published
        UNION ALL SELECT 3, -depth, ARRAY[format('DROP VIEW %s', rel)] FROM views
        UNION ALL SELECT 4, (contype <> 'f')::int, ARRAY[format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)]
            FROM constraints WHERE contype IN ('c', 'f', 'p', 'u') AND coninhcount = 0 AND conparentid = 0
        UNION ALL SELECT 5, 0, ARRAY[format('DROP INDEX %s', indexrelid::regclass)] FROM indexes WHERE contype IS NULL AND NOT relispartition

        -- Change the columns.
        UNION ALL SELECT 6, 0, ARRAY[
            format('ALTER TABLE %s ALTER %I DROP %s', root, key, CASE attidentity WHEN '' THEN 'DEFAULT' ELSE 'IDENTITY' END),
            format('ALTER TABLE %s ALTER %I DROP NOT NULL', root, key),
            -- A domain could have a default, or forbid nulls.
            CASE WHEN base <> atttypid THEN format('ALTER TABLE %s ALTER %I TYPE %s%s', root, key, format_type(base, -1),
                                                   ' COLLATE ' || nullif(attcollation, 0)::regcollation) END,
            CASE WHEN col_description(root, attnum) IS NOT NULL THEN format('COMMENT ON COLUMN %s.%I IS NULL', root, key) END,
            format('ALTER TABLE %s RENAME %I TO %I', root, key, name),
            format('ALTER INDEX %s_old RENAME TO %I', stem, index),
            format('ALTER TABLE %s RENAME %I TO %I', pg_temp.qualified(relnamespace, index), key, name)]
            FROM job, old_key, pg_temp.attribute(root, key), pg_temp.base_type(atttypid) AS base
        UNION ALL SELECT 7, place, ARRAY[
            CASE WHEN NOT is_key THEN format('ALTER TABLE %s DROP %I', top, name) END,
            format('ALTER TABLE %s RENAME %I TO %I', top, shadow, name),
            CASE WHEN is_key THEN format('ALTER TABLE %s ALTER %I SET DEFAULT %s.gen_muid()', top, name, home) END] FROM columns, job
        UNION ALL SELECT 8, 0, ARRAY[format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', rel, name, pg_temp.new_default(d))]
            FROM defaults d WHERE NOT is_key AND expression !~ '^NULL'
        -- From 18 on, NOT NULL has a name, which a partition may share with its parent.
        UNION ALL SELECT 8, -level, ARRAY[CASE
            WHEN c.oid IS NULL THEN format('ALTER TABLE %s ALTER %I SET NOT NULL', rel, name)
            WHEN conislocal OR NOT EXISTS (SELECT FROM constraints p JOIN pg_inherits ON inhparent = p.conrelid
                                           WHERE inhrelid = rel AND p.conname = c.conname)
            THEN format('ALTER TABLE %s ADD CONSTRAINT %I %s', rel, conname, pg_get_constraintdef(c.oid)) END]
            FROM members LEFT JOIN constraints c ON (conrelid, conkey[1], contype) = (rel, attnum, 'n')
            WHERE (pg_temp.attribute(rel, name)).attnotnull
        UNION ALL SELECT 9, 0, ARRAY[format('ALTER TABLE %s DROP CONSTRAINT %I', rel, proof)] FROM proofs

        -- Indexes: a leaf's is built already, and a partitioned one only gathers those.
        UNION ALL SELECT 10, (relkind = 'I')::int, ARRAY[CASE
            WHEN relkind = 'I' AND contype IS NULL THEN pg_temp.uncast(pg_get_indexdef(indexrelid))
            WHEN relkind = 'I' THEN format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s%s', indrelid::regclass, relname,
                                           pg_get_constraintdef(constraint_id), ' WITH ' || pg_temp.options(reloptions))
            WHEN contype IS NULL THEN format('ALTER INDEX %s RENAME TO %I', pg_temp.qualified(relnamespace, shadow), relname)
            ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %I', indrelid::regclass, relname,
                        CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, shadow) END,
            CASE relkind WHEN 'I' THEN format('ALTER INDEX %s SET TABLESPACE ', indexrelid::regclass) || quote_ident(spcname) END]
            || array(SELECT format('ALTER TABLE %s RENAME %I TO %I', indexrelid::regclass, m.shadow, name) FROM members m
                     WHERE relkind = 'i' AND rel = indrelid AND attnum = ANY (indkey))
            || array(SELECT format('ALTER INDEX %s ALTER %s SET STATISTICS %s', indexrelid::regclass, attnum, attstattarget)
                     FROM pg_attribute WHERE attrelid = indexrelid AND attstattarget >= 0)
            FROM indexes
        UNION ALL SELECT 11, 0, ARRAY[format('ALTER INDEX %s ATTACH PARTITION %s', inhparent::regclass, inhrelid::regclass)]
            FROM indexes JOIN pg_inherits ON inhrelid = indexrelid
        UNION ALL SELECT 12, 0, ARRAY[
            CASE WHEN indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', indrelid::regclass, relname) END,
            CASE WHEN indisreplident THEN format('ALTER TABLE ONLY %s REPLICA IDENTITY USING INDEX %I', indrelid::regclass, relname) END,
            pg_temp.comment('INDEX ' || indexrelid::regclass, 'pg_class', indexrelid)] FROM indexes
        UNION ALL SELECT 13, oid::bigint, ARRAY[addition || CASE WHEN convalidated THEN ' NOT VALID' ELSE '' END] FROM restored WHERE added

        -- Views, without the default privileges of the role that we run as.
        UNION ALL SELECT 14, depth, ARRAY[
            format(E'CREATE VIEW %s%s AS\n%s', rel, ' WITH ' || pg_temp.options(reloptions), rtrim(pg_temp.uncast(pg_get_viewdef(rel)), ';')),
            format('ALTER VIEW %s OWNER TO %s', rel, relowner::regrole),
            format('REVOKE ALL ON %s FROM %s', rel, (SELECT string_agg(pg_temp.role(grantee), ', ') FROM (
                SELECT relowner UNION SELECT grantee FROM pg_default_acl, aclexplode(defaclacl)
                WHERE defaclobjtype = 'r' AND pg_get_userbyid(defaclrole) = current_user) AS roles (grantee))),
            pg_temp.comment('VIEW ' || rel, 'pg_class', rel)]
            || pg_temp.grants(coalesce(relacl, acldefault('r', relowner)), rel)
            || array(SELECT format('ALTER VIEW %s ALTER %I SET DEFAULT %s', rel, attname, pg_get_expr(adbin, adrelid))
                     FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE adrelid = rel)
            FROM views JOIN pg_class ON oid = rel

        -- The rest.
        UNION ALL SELECT 15, 0, pg_temp.grants(attacl, rel, attname) || ARRAY[
            pg_temp.comment(format('COLUMN %s.%I', rel, attname), 'pg_class', rel, attnum),
            CASE WHEN attstattarget >= 0 THEN format('ALTER TABLE ONLY %s ALTER %I SET STATISTICS %s', rel, attname, attstattarget) END,
            format('ALTER TABLE ONLY %s ALTER %I SET ', rel, attname) || pg_temp.options(attoptions)] FROM attributes
        UNION ALL SELECT 15, 0, ARRAY[concat(head, ' USING (' || pg_temp.uncast(pg_get_expr(polqual, polrelid)) || ')',
                                             ' WITH CHECK (' || pg_temp.uncast(pg_get_expr(polwithcheck, polrelid)) || ')')] FROM policy
        UNION ALL SELECT 15, 0, ARRAY[
            pg_temp.uncast(pg_get_statisticsobjdef(oid)), format('ALTER STATISTICS %s OWNER TO %s', name, stxowner::regrole),
            CASE WHEN stxstattarget >= 0 THEN format('ALTER STATISTICS %s SET STATISTICS %s', name, stxstattarget) END,
            pg_temp.comment('STATISTICS ' || name, 'pg_statistic_ext', oid)]
            FROM statistics, pg_temp.qualified(stxnamespace, stxname) AS name
        UNION ALL SELECT 15, 0, ARRAY[format('ALTER PUBLICATION %I ADD TABLE ONLY %s%s%s', pubname, prrelid::regclass,
            (SELECT ' (' || string_agg(quote_ident(attname), ', ') || ')' FROM pg_attribute WHERE attrelid = prrelid AND attnum = ANY (prattrs)),
            ' WHERE (' || pg_get_expr(prqual, prrelid) || ')')] FROM published
        UNION ALL SELECT 15, 0, ARRAY[pg_temp.uncast(pg_get_triggerdef(oid))] FROM triggers WHERE tgparentid = 0
        UNION ALL SELECT 16, 0, ARRAY[
            CASE WHEN tgenabled <> 'O' THEN format('ALTER TABLE ONLY %s %s TRIGGER %I', tgrelid::regclass, pg_temp.enabling(tgenabled), tgname) END,
            pg_temp.comment(format('TRIGGER %I ON %s', tgname, tgrelid::regclass), 'pg_trigger', oid),
            pg_temp.comment(format('CONSTRAINT %I ON %s', tgname, tgrelid::regclass), 'pg_constraint', tgconstraint)] FROM triggers
        UNION ALL SELECT 16, 0, ARRAY[pg_temp.comment(format('CONSTRAINT %I ON %s', conname, conrelid::regclass), 'pg_constraint', oid)]
            FROM constraints WHERE oid NOT IN (SELECT oid FROM restored WHERE late) AND contype <> 't'
        UNION ALL SELECT 17, 0, ARRAY[format('COMMENT ON SEQUENCE %s IS %L', stem, jsonb_build_object('remaining', pg_temp.remaining_steps()))]
            FROM job WHERE stage <> 'new')
    SELECT step FROM groups, unnest(steps) WITH ORDINALITY AS s (step, n) WHERE step IS NOT NULL ORDER BY phase, place, steps, n
$$;
