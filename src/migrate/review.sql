-- review.sql: what the switch could not carry over, and what the application must mind.

-- For each definition that mentions the key, a query with the same expressions.
CREATE TEMP VIEW rehearsals (depth, view, object, is_check, query) AS
SELECT depth, rel, pg_describe_object('pg_class'::regclass, rel, 0), false, pg_get_viewdef(rel) FROM views
UNION ALL
SELECT NULL, NULL, pg_describe_object(catalog::regclass, id, 0), catalog = 'pg_constraint',
       format('SELECT FROM %s WHERE ROW(%s) IS NULL', tables, expressions)
FROM (
    SELECT 'pg_constraint', oid, conrelid::regclass::text, pg_get_expr(conbin, conrelid)
    FROM constraints WHERE contype = 'c' AND coninhcount = 0
    UNION ALL SELECT 'pg_class', indexrelid, indrelid::regclass::text,
        concat_ws(', ', pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid)) FROM indexes WHERE NOT relispartition
    UNION ALL SELECT 'pg_policy', oid, polrelid::regclass::text,
        concat_ws(', ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)) FROM policies
    UNION ALL SELECT 'pg_statistic_ext', oid, stxrelid::regclass::text, pg_get_expr(stxexprs, stxrelid) FROM statistics
    UNION ALL SELECT 'pg_trigger', oid, format('%s old, %1$s new', tgrelid::regclass),
        substring(pg_get_triggerdef(oid) FROM ' FOR EACH \w+ WHEN (.*) EXECUTE FUNCTION ') FROM triggers WHERE tgparentid = 0
) AS objects (catalog, id, tables, expressions) WHERE expressions <> '';

-- Tries those queries on empty copies of the tables, whose keys have a type that
-- compares with nothing else.  The parser then finds each use of the old
-- values, through any alias, subquery or view.
CREATE FUNCTION pg_temp.rehearse() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    trials CONSTANT rehearsals[] := array(SELECT r FROM rehearsals r ORDER BY depth, object);
    refusals text[] := '{}';
    copied regclass[] := '{}';
    item record;
    copy text;
    rule pg_rewrite;
BEGIN
    CREATE TYPE pg_temp.new_key AS ENUM ();
    FOR item IN SELECT * FROM unnest('{text,varchar,bpchar,name}'::text[]) AS type LOOP
        EXECUTE format('CREATE FUNCTION pg_temp.cast_to_%s(new_key) RETURNS %1$s IMMUTABLE RETURN NULL;
                        CREATE CAST (new_key AS %1$s) WITH FUNCTION pg_temp.cast_to_%1$s', item.type);
    END LOOP;
    FOR item IN
        SELECT rel, string_agg(format('ALTER %I TYPE new_key USING NULL', name), ', ') || coalesce((
            SELECT ', ADD ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = rel AND contype = 'p'), '') AS changes
        FROM members GROUP BY rel HAVING EXISTS (SELECT FROM unnest(trials) WHERE strpos(query, rel::text) > 0)
    LOOP
        EXECUTE format('CREATE TEMP TABLE copy_%s (LIKE %s); ALTER TABLE copy_%1$s %3$s', item.rel::oid, item.rel, item.changes);
        copied := copied || item.rel;
    END LOOP;

    FOR item IN SELECT * FROM unnest(trials) WITH ORDINALITY LOOP
        copy := coalesce('copy_' || item.view::oid, 'trial_' || item.ordinality);
        BEGIN
            EXECUTE format('CREATE TEMP VIEW %s AS %s', copy, (
                SELECT string_agg(CASE WHEN c.oid IS NULL THEN token
                                       WHEN after = ' ' AND after_next ~ '^[a-z_"]' COLLATE "C" THEN 'copy_' || c.oid
                                       ELSE format('copy_%s %I', c.oid, relname) END, '' ORDER BY place)
                FROM pg_temp.tokens(pg_temp.uncast(item.query))
                LEFT JOIN pg_class c ON c.oid = ANY (copied) AND token = c.oid::regclass::text AND before <> '::' AND after <> '('));
            copied := copied || item.view;
            SELECT * INTO rule FROM pg_rewrite WHERE ev_class = copy::regclass;
            IF EXISTS (SELECT FROM pg_depend JOIN pg_proc p ON (refclassid, refobjid) = (p.tableoid, p.oid)
                       WHERE (classid, objid) = ('pg_rewrite'::regclass, rule.oid) AND proargtypes[0] = to_regtype('new_key')) THEN
                refusals := refusals || format('%s casts the key', item.object);
            ELSIF item.is_check AND EXISTS (SELECT FROM pg_operator WHERE oprleft = 'anyenum'::regtype AND oprname NOT IN ('=', '<>')
                                            AND strpos(rule.ev_action::text, format(':opno %s ', oid)) > 0) THEN
                refusals := refusals || format('%s depends on the order of the old keys', item.object);
            END IF;
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
            refusals := refusals || format('%s depends on the old type of the key: %s', item.object, replace(SQLERRM, 'new_key', 'muid'));
        END;
    END LOOP;
    RAISE SQLSTATE 'MUID0'; -- to drop the copies
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
    RETURN refusals;
END $$;

CREATE FUNCTION pg_temp.is_constant(expression text) RETURNS boolean IMMUTABLE
RETURN expression ~ $re$^\(?('([^']|'')*'|-?\d+|NULL)\)?(::("[^"]*"|[\w. ]|\(\d+\))+)?$$re$;

-- The obstacles that the catalogs show.
CREATE FUNCTION pg_temp.obstacles() RETURNS SETOF text LANGUAGE sql AS $$
    WITH tables AS (SELECT * FROM pg_class WHERE oid IN (SELECT rel FROM members)),
    replaced AS (SELECT * FROM pg_class WHERE oid IN (SELECT rel FROM members UNION SELECT rel FROM views)),
    found (catalog, id, part, reason) AS (
        SELECT catalog::text, id, part, CASE
            WHEN (catalog, id, part) IN (SELECT 'pg_class'::regclass, rel, attnum FROM members) THEN 'is a partition key'
            WHEN (catalog, id) IN (SELECT 'pg_class'::regclass, rel FROM members) AND part = 0 THEN NULL
            ELSE 'depends on the key, or on a view of it' END
        FROM users WHERE (catalog, id) NOT IN (
            SELECT tableoid, oid FROM pg_class WHERE oid = ANY ((SELECT pg_temp.using('pg_class'))::oid[])
                AND (relkind IN ('i', 'I', 'S') OR oid IN (SELECT rel FROM views))
            UNION ALL SELECT r.tableoid, r.oid FROM pg_rewrite r JOIN views ON rel = ev_class WHERE ev_type = '1'
            UNION ALL SELECT t.tableoid, unnest(ARRAY[t.oid, typarray]) FROM pg_type t JOIN views ON rel = typrelid
            UNION ALL SELECT d.tableoid, d.oid FROM pg_attrdef d JOIN attributes ON (rel, attnum) = (adrelid, adnum))
          AND catalog <> ALL ('{pg_constraint,pg_trigger,pg_policy,pg_statistic_ext,pg_publication_rel}'::regclass[])
        UNION ALL SELECT 'pg_class', rel, attnum, 'is a partition key' FROM members JOIN pg_depend
            ON (classid, objid, objsubid, deptype) = ('pg_class'::regclass, rel, attnum, 'i')
        UNION ALL SELECT 'pg_class', rel, attnum, 'is generated' FROM members WHERE (pg_temp.attribute(rel, name)).attgenerated <> ''
        UNION ALL SELECT 'pg_class', rel, attnum, 'has a default that is not a constant'
            FROM defaults WHERE NOT is_key AND NOT pg_temp.is_constant(expression)
        UNION ALL SELECT 'pg_class', adrelid, adnum, 'has a default that may be an old key' FROM pg_attrdef JOIN views ON rel = adrelid, job
            WHERE (SELECT atttypid FROM pg_attribute WHERE (attrelid, attnum) = (adrelid, adnum)) = (pg_temp.attribute(root, key)).atttypid
        UNION ALL SELECT 'pg_class', oid, 0, CASE
            WHEN relkind = 'f' THEN 'is a foreign table'
            WHEN reloftype <> 0 THEN 'is a typed table'
            WHEN relispartition AND oid = (SELECT root FROM job) THEN 'is a partition'
            WHEN relkind = 'r' AND NOT relispartition AND EXISTS (SELECT FROM pg_inherits WHERE oid IN (inhrelid, inhparent))
                THEN 'takes part in inheritance'
            WHEN row_security_active(oid)
                THEN 'hides rows from this role; use one with BYPASSRLS, or NO FORCE ROW LEVEL SECURITY until after the switch'
            WHEN oid IN (SELECT srrelid FROM pg_subscription_rel) THEN 'is filled by a subscription, which would go on sending old keys'
            WHEN relkind = 'r' AND relreplident <> 'f' AND pg_get_replica_identity_index(oid) IS NULL AND EXISTS (
                SELECT FROM pg_publication, pg_get_publication_tables(pubname) AS p
                WHERE pubupdate AND (p.relid = tables.oid OR p.relid IN (SELECT pg_partition_ancestors(tables.oid))))
                THEN 'is published without a replica identity, so it cannot be updated'
            END FROM tables
        UNION ALL SELECT 'pg_class', attrelid, attnum, 'is left from another migration, or has a name that this one needs'
            FROM pg_attribute JOIN tables ON oid = attrelid
            WHERE pg_temp.is_ours(attname) AND oid NOT IN (SELECT rel FROM our_triggers)
        UNION ALL SELECT 'pg_class', root, attnum, 'has the name that the old key needs'
            FROM job, old_key, pg_temp.attribute(root, name) WHERE attnum > 0
        UNION ALL SELECT 'pg_class', oid, 0, 'has the name that the index of the old key needs'
            FROM old_key JOIN pg_class USING (relnamespace) WHERE relname = index
        UNION ALL SELECT 'pg_class', objid, objsubid, 'stores whole rows, which would lose their keys'
            FROM tables JOIN pg_type t ON t.oid = reltype
            JOIN pg_depend ON refclassid = t.tableoid AND refobjid IN (t.oid, typarray) AND classid = 'pg_class'::regclass
            WHERE (SELECT relkind FROM pg_class WHERE oid = objid) <> 'v'
        UNION ALL SELECT 'pg_rewrite', r.oid, 0, 'would apply to the backfill' FROM pg_rewrite r JOIN tables t ON t.oid = ev_class WHERE ev_type = '2'
        UNION ALL SELECT 'pg_trigger', g.oid, 0, 'would fire after the one that fills the new columns; rename it'
            FROM pg_trigger g JOIN tables t ON t.oid = tgrelid WHERE tgtype & 3 = 3 AND tgname > '~muid_migrate' -- BEFORE, ROW
        UNION ALL SELECT 'pg_constraint', oid, 0, format('also ties %I to a column that does not refer to the key', child_column)
            FROM links WHERE (child, child_column) IN (SELECT top, name FROM columns)
                         AND (parent, parent_column) NOT IN (SELECT top, name FROM columns)
        UNION ALL SELECT 'pg_class', indexrelid, 0, CASE
            WHEN NOT indisvalid THEN 'is invalid'
            WHEN indisexclusion THEN 'belongs to an exclusion constraint, which cannot be built beside writers'
            WHEN NOT indimmediate THEN 'belongs to a deferrable constraint, which cannot be built beside writers'
            WHEN EXISTS (
                SELECT FROM job, unnest(indkey::int2[], indclass::oid[], indcollation::oid[]) AS k (number, class, collid)
                JOIN members ON (rel, attnum) = (indrelid, number) JOIN pg_opclass o ON o.oid = class
                WHERE NOT opcdefault OR collid <> (pg_temp.attribute(rel, name)).attcollation OR NOT EXISTS (
                    SELECT FROM pg_opclass WHERE opcmethod = relam AND opcdefault AND opcintype = pg_temp.base_type(type)))
                THEN 'has an operator class or a collation that is not for muid'
            END FROM indexes
        UNION ALL SELECT 'pg_publication_rel', oid, 0, 'filters rows by the key, which only a built-in type allows' FROM published
            WHERE pg_temp.on_shadows(pg_get_expr(prqual, prrelid), prrelid) <> pg_get_expr(prqual, prrelid)
        UNION ALL SELECT 'pg_class', objoid, objsubid, 'has a security label' FROM pg_seclabel WHERE classoid = 'pg_class'::regclass
            AND ((objoid, objsubid) IN (SELECT rel, attnum FROM attributes) OR objoid IN (SELECT rel FROM views))
        UNION ALL SELECT 'pg_class', rel, attnum, format('has a privilege that was granted by %s, not by its owner', grantor::regrole)
            FROM (SELECT rel, attnum, attacl FROM attributes UNION ALL SELECT rel, 0, relacl FROM views JOIN pg_class ON oid = rel) AS acls
            JOIN pg_class ON oid = rel, aclexplode(attacl) WHERE grantor <> relowner
        UNION ALL SELECT 'pg_class', objid, 0, 'belongs to an extension'
            FROM replaced JOIN pg_depend ON (classid, objid, deptype) = ('pg_class'::regclass, oid, 'e')
        UNION ALL SELECT 'pg_namespace', relnamespace, 0, 'does not let this role create objects'
            FROM replaced WHERE NOT has_schema_privilege(relnamespace, 'CREATE')
        UNION ALL SELECT catalog, id, 0, format('belongs to %s; run muid-migrate as a member of that role', owner::regrole) FROM (
            SELECT 'pg_class', oid, relowner FROM pg_class WHERE oid IN (SELECT oid FROM replaced UNION SELECT polrelid FROM policies)
            UNION ALL SELECT 'pg_statistic_ext', oid, stxowner FROM statistics
            UNION ALL SELECT 'pg_publication', prpubid, pubowner FROM published
            UNION ALL SELECT 'pg_type', oid, typowner FROM job JOIN pg_type ON oid = type WHERE typtype = 'd'
        ) AS owned (catalog, id, owner) WHERE NOT pg_has_role(owner, 'USAGE'))
    SELECT DISTINCT regexp_replace(pg_describe_object(catalog::regclass, id, part), '^rule _RETURN on ', '') || ' ' || reason
    FROM found WHERE reason IS NOT NULL ORDER BY 1
$$;

CREATE FUNCTION pg_temp.review(rehearse boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    refusals text[] := array(SELECT pg_temp.obstacles());
BEGIN
    -- Copying a table takes a privilege on it.
    IF rehearse AND NOT EXISTS (SELECT FROM members WHERE NOT has_table_privilege(rel, 'SELECT')) THEN
        refusals := refusals || pg_temp.rehearse();
    END IF;
    IF refusals <> '{}' THEN
        RAISE 'cannot migrate %:%', (SELECT root FROM job), (SELECT string_agg(E'\n  ' || r, '') FROM unnest(refusals) r)
        USING HINT = 'Change or drop these first; after the switch, create again what you need.';
    END IF;
END $$;

CREATE FUNCTION pg_temp.notes() RETURNS SETOF text LANGUAGE sql AS $$
    WITH tables AS (SELECT * FROM pg_class WHERE oid IN (SELECT rel FROM members))
    SELECT note FROM (
        SELECT 1, format('%s.%I changes from %s to muid, in parameters, variables and results too.',
                         top, name, format_type(atttypid, atttypmod)) FROM columns, pg_temp.attribute(top, name)
        UNION ALL SELECT 2, format('The old key stays as %s.%I. New rows have none, and get their key from gen_muid()%s.', root, name,
            CASE WHEN (pg_temp.attribute(root, key)).attidentity <> '' THEN '; the identity and its sequence are dropped'
                 ELSE (SELECT ' in place of ' || expression FROM defaults WHERE is_key) END) FROM job, old_key
        UNION ALL SELECT 3, format('Column order: from "prepare" on, %s also ends in %s. After the switch it has (%s).', top,
            string_agg(quote_ident(shadow), ', ' ORDER BY place), concat_ws(', ', (
                SELECT string_agg(quote_ident(CASE WHEN is_key THEN (SELECT name FROM old_key) ELSE attname END), ', ' ORDER BY attnum)
                FROM pg_attribute LEFT JOIN columns ON (top, name) = (attrelid, attname)
                WHERE attrelid = c.top AND attnum > 0 AND NOT attisdropped AND NOT pg_temp.is_ours(attname) AND is_key IS NOT FALSE),
            string_agg(quote_ident(name), ', ' ORDER BY place))) FROM columns c GROUP BY top
        UNION ALL SELECT 3, 'SELECT *, and INSERT or COPY without a column list, follow that order.'
        UNION ALL SELECT 4, format('The default of %s.%I, the constant %s, becomes the new id of that key.', rel, name, expression)
            FROM defaults WHERE NOT is_key AND level = 0 AND expression !~ '^NULL'
        UNION ALL SELECT 5, format('Function %s may depend on the old type or column order; it is not changed.', p.oid::regprocedure)
            FROM pg_proc p, job WHERE pronamespace <> ALL ('{pg_catalog,information_schema}'::regnamespace[])
              AND pronamespace <> pg_my_temp_schema() AND NOT pg_is_other_temp_schema(pronamespace) AND NOT pg_temp.is_ours(proname)
              AND NOT (pronamespace = home::regnamespace AND pg_temp.base_type(type) <> type) -- the SQL edition
              AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (p.tableoid, p.oid, 'e'))
              AND (p.oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid IN (SELECT rel FROM members UNION SELECT rel FROM views))
                   OR (proargtypes::oid[] || prorettype) && array(SELECT reltype FROM tables)
                   OR prosrc ~* (SELECT format('(?<!\w)(%s)(?!\w)', string_agg(pg_temp.pattern(replace(word, '"', '""')), '|')) FROM (
                       SELECT relname FROM pg_class WHERE oid IN (SELECT top FROM columns UNION SELECT rel FROM views)
                       UNION SELECT name FROM columns WHERE name <> (SELECT key FROM job)) AS words (word)))
        UNION ALL SELECT 6, format('The %s is made for the old key; it is not changed.', pg_describe_object(tableoid, oid, 0))
            FROM pg_cast WHERE ARRAY[castsource, casttarget] && array(SELECT reltype FROM tables)
        UNION ALL SELECT 6, format('The checks and the default of domain %s no longer apply to the key.', atttypid::regtype)
            FROM job, pg_temp.attribute(root, key) WHERE pg_temp.base_type(atttypid) <> atttypid
        UNION ALL SELECT 7, format('%s.%I has no foreign key, so it keeps its values. If they are keys of %s, add one first.',
                                   attrelid::regclass, attname, root)
            FROM job, pg_attribute JOIN pg_class ON oid = attrelid
            WHERE attname IN (SELECT name FROM columns WHERE name <> key) AND relkind IN ('r', 'p') AND NOT relispartition
              AND relpersistence <> 't' AND NOT pg_temp.is_ours(relname)
              AND relnamespace <> ALL ('{pg_catalog,information_schema}'::regnamespace[])
              AND (attrelid, attname) NOT IN (SELECT child, child_column FROM links)
        UNION ALL SELECT DISTINCT 8, format('Publication %I sends the backfill''s updates and the changed columns; '
                                            'its subscribers need the same changes.', pubname)
            FROM pg_publication, pg_get_publication_tables(pubname) AS p WHERE p.relid IN (SELECT rel FROM members)
    ) AS notes (place, note) ORDER BY place, note
$$;
