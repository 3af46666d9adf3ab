-- column.sql: the changed columns, with their defaults, domains and sequences.
--
-- The old columns are dropped, but for the key: see old_key.sql.

CREATE TEMP VIEW column_default AS
    SELECT i.*, d.oid AS default_id, pg_get_expr(d.adbin, d.adrelid) AS expression
    FROM
        column_instance AS i
        JOIN pg_attrdef AS d ON d.adrelid = i.relation AND d.adnum = i.attnum;

-- The defaults of links that name a row.
CREATE TEMP VIEW link_default AS
    SELECT d.* FROM column_default AS d WHERE NOT d.is_key AND d.expression !~ '^NULL(::|$)';

-- The columns of tables and views whose grants, comments and settings must be given again.
CREATE TEMP VIEW replaced_attribute AS
    SELECT a.attrelid, a.attnum, a.attname, a.attacl, a.attstattarget, a.attoptions
    FROM
        (
            SELECT i.relation, i.attnum FROM column_instance AS i
            UNION ALL
            SELECT v.relation, generate_series(1, c.relnatts)
            FROM
                dependent_view AS v
                JOIN pg_class AS c ON c.oid = v.relation
        ) AS replaced
        JOIN pg_attribute AS a ON a.attrelid = replaced.relation AND a.attnum = replaced.attnum;

-- The sequences that go with an identity, or with a link that owns one.
CREATE TEMP VIEW dropped_sequence AS
    SELECT s.seqrelid::regclass AS sequence_id, i.relation, i.attnum
    FROM
        column_instance AS i
        JOIN pg_depend AS d
            ON d.refclassid = 'pg_class'::regclass AND d.refobjid = i.relation AND d.refobjsubid = i.attnum
        JOIN pg_sequence AS s ON d.classid = 'pg_class'::regclass AND s.seqrelid = d.objid
    WHERE d.deptype = 'i' OR NOT i.is_key;

-- What depends on a relation, other than the defaults of the changed columns.
CREATE TEMP VIEW other_dependent AS
    SELECT d.refobjid::regclass AS relation, d.classid, d.objid, d.objsubid
    FROM pg_depend AS d
    WHERE
        d.refclassid = 'pg_class'::regclass
        AND (d.classid, d.objid) NOT IN (
            SELECT 'pg_attrdef'::regclass, own.default_id FROM column_default AS own
        );

-- A literal, perhaps with a cast.
CREATE FUNCTION pg_temp.is_constant(expression text)
RETURNS boolean
IMMUTABLE
LANGUAGE sql
AS $$
    SELECT expression ~ '^[(]?(''([^'']|'''')*''|-?\d+|NULL)[)]?(::("[^"]*"|[\w. ]|[(]\d+[)])+)?$';
$$;

CREATE FUNCTION pg_temp.has_new_id(constant_text text)
RETURNS boolean
LANGUAGE sql
AS $$
    SELECT
        pg_temp.evaluate(
            CASE
                WHEN job.options ? 'from' THEN format(
                    'SELECT (%s).flaw IS NULL',
                    pg_temp.converted(operand.text)
                )
                ELSE format(
                    'SELECT EXISTS (SELECT FROM %s AS parent WHERE %s)',
                    job.root,
                    pg_temp.is_parent_of(operand.text)
                )
            END
        )::boolean
    FROM
        job
        CROSS JOIN format('(%s)', constant_text) AS operand (text);
$$;

CREATE FUNCTION pg_temp.review_domains()
RETURNS void
LANGUAGE sql
AS $$
    -- A link holds only values of the key, so the checks that the key has too were idle.
    WITH
        domain_check AS (
            SELECT
                c.relation,
                c.attnum,
                c.is_key,
                k.conname,
                k.contypid,
                pg_get_expr(k.conbin, 0) AS expression
            FROM
                changed_column AS c
                JOIN pg_constraint AS k ON k.contypid = ANY (pg_temp.type_chain(c.old_type)::oid[])
            WHERE k.contype = 'c'
        )
    SELECT
        pg_temp.refuse(
            'pg_class',
            d.relation,
            d.attnum,
            format('would lose the check %I of domain %s', d.conname, d.contypid::regtype)
        )
    FROM domain_check AS d
    WHERE
        d.expression <> '(VALUE IS NOT NULL)'
        AND d.expression NOT IN (SELECT k.expression FROM domain_check AS k WHERE k.is_key);

    -- In the SQL edition, adding a shadow alters the domain.
    SELECT pg_temp.need_ownership('pg_type', t.oid, t.typowner)
    FROM
        job
        JOIN pg_type AS t ON t.oid = job.muid_type
    WHERE t.typtype = 'd';
$$;

CREATE FUNCTION pg_temp.review_columns()
RETURNS void
LANGUAGE sql
AS $$
    INSERT INTO claimed SELECT 'pg_attrdef', d.default_id FROM column_default AS d;
    INSERT INTO claimed
    SELECT 'pg_class', s.seqrelid
    FROM pg_sequence AS s
    WHERE s.seqrelid = ANY ((SELECT pg_temp.dependents_in('pg_class'))::oid[]);

    -- The columns of a partition key are recorded as parts of their table.
    SELECT pg_temp.refuse('pg_class', i.relation, i.attnum, 'is a partition key')
    FROM
        column_instance AS i
        JOIN pg_depend AS d
            ON d.classid = 'pg_class'::regclass AND d.objid = i.relation AND d.objsubid = i.attnum
    WHERE d.deptype = 'i';

    SELECT
        pg_temp.refuse(
            'pg_class',
            i.relation,
            i.attnum,
            CASE
                WHEN a.attgenerated <> '' THEN 'is generated'
                WHEN a.attidentity <> ''
                AND NOT i.is_key THEN 'is both an identity and a foreign key'
            END
        )
    FROM
        column_instance AS i
        JOIN pg_attribute AS a ON a.attrelid = i.relation AND a.attnum = i.attnum;

    SELECT
        pg_temp.refuse(
            'pg_class',
            d.relation,
            d.attnum,
            CASE
                WHEN NOT pg_temp.is_constant(d.expression) THEN 'has a default that is not a constant'
                WHEN NOT pg_temp.can_read_root() THEN NULL
                WHEN NOT pg_temp.has_new_id(d.expression) THEN format(
                    'has the default %s, which is not a key that has a new id',
                    d.expression
                )
            END
        )
    FROM link_default AS d;

    SELECT
        pg_temp.refuse(
            d.classid,
            d.objid,
            d.objsubid,
            format('uses the sequence %s, which the switch drops', s.sequence_id)
        )
    FROM
        dropped_sequence AS s
        JOIN other_dependent AS d ON d.relation = s.sequence_id;

    SELECT pg_temp.refuse('pg_class', a.attrelid, a.attnum, 'has the name that the old key needs')
    FROM
        job
        JOIN pg_attribute AS a ON a.attrelid = job.root
    WHERE a.attname = (SELECT pg_temp.old_key_name());

    SELECT pg_temp.refuse('pg_class', a.attrelid, a.attnum, 'has a security label')
    FROM
        replaced_attribute AS a
        JOIN pg_seclabel AS l
            ON l.classoid = 'pg_class'::regclass AND l.objoid = a.attrelid AND l.objsubid = a.attnum;

    SELECT pg_temp.review_grantors(a.attrelid, a.attnum, a.attacl)
    FROM replaced_attribute AS a
    WHERE a.attacl IS NOT NULL;
    SELECT pg_temp.review_domains();
$$;

-- We can grant a privilege again only in the owner's name.
CREATE FUNCTION pg_temp.review_grantors(relation regclass, attnum int, acl aclitem[])
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.refuse(
            'pg_class',
            relation,
            attnum,
            format('has a privilege that was granted by %s, not by its owner', item.grantor::regrole)
        )
    FROM
        pg_class AS c
        CROSS JOIN aclexplode(acl) AS item
    WHERE c.oid = relation AND item.grantor <> c.relowner;
$$;

-- A table's unchanged columns, in their order, with the old key under its new name.
CREATE FUNCTION pg_temp.staying_columns(table_id regclass)
RETURNS text
STABLE
LANGUAGE sql
AS $$
    SELECT
        string_agg(
            quote_ident(
                CASE
                    WHEN c.is_key THEN pg_temp.old_key_name()
                    ELSE a.attname
                END
            ),
            ', '
            ORDER BY a.attnum
        )
    FROM
        pg_attribute AS a
        LEFT JOIN changed_column AS c ON c.relation = a.attrelid AND c.attnum = a.attnum
    WHERE
        a.attrelid = table_id
        AND a.attnum > 0
        AND NOT a.attisdropped
        AND NOT pg_temp.is_ours(a.attname)
        AND c.is_key IS NOT false;
$$;

CREATE FUNCTION pg_temp.warn_of_column_order()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.warn(
            'column order',
            format(
                'Column order: from "prepare" on, %s also ends in %s. After the switch it has (%s).',
                c.relation,
                string_agg(quote_ident(c.shadow), ', ' ORDER BY c.shadow_attnum, c.attnum),
                concat_ws(
                    ', ',
                    pg_temp.staying_columns(c.relation),
                    string_agg(quote_ident(c.name), ', ' ORDER BY c.shadow_attnum, c.attnum)
                )
            )
        )
    FROM changed_column AS c
    GROUP BY c.relation;

    SELECT
        pg_temp.warn(
            'column order',
            'SELECT *, and INSERT or COPY without a column list, follow that order.'
        );

    -- A partition has its parent's shadows, in the parent's order.  Release 1.1 added them in any order.
    SELECT
        pg_temp.warn(
            'column order',
            format(
                'The changed columns of %s exchange places, and become (%s).%s',
                i.relation,
                string_agg(quote_ident(i.name), ', ' ORDER BY c.shadow_attnum, c.attnum),
                CASE
                    WHEN i.partition_level = 0 THEN ' To keep their order, run "prepare" again before the switch.'
                END
            )
        )
    FROM
        column_instance AS i
        JOIN changed_column AS c ON c.ordinal = i.ordinal
    GROUP BY i.relation, i.partition_level
    HAVING array_agg(i.name ORDER BY i.attnum) <> array_agg(i.name ORDER BY c.shadow_attnum, c.attnum);
$$;

-- The names of columns that may hold the key: those of the changed columns, and for
-- "users" also user_id and user_ids.  Most tables have an "id" of their own.
CREATE FUNCTION pg_temp.likely_link_names()
RETURNS SETOF text
STABLE
LANGUAGE sql
AS $$
    SELECT c.name::text FROM changed_column AS c WHERE lower(c.name) <> 'id'
    UNION
    SELECT regexp_replace(t.relname, 's$', '') || suffix.text
    FROM
        job
        JOIN pg_class AS t ON t.oid = job.root
        CROSS JOIN unnest(ARRAY['_id', '_ids']) AS suffix (text);
$$;

CREATE FUNCTION pg_temp.warn_of_columns()
RETURNS void
LANGUAGE sql
AS $$
    SELECT
        pg_temp.warn(
            'types',
            format(
                '%s.%I changes from %s to muid, in parameters, variables and results too.',
                c.relation,
                c.name,
                format_type(a.atttypid, a.atttypmod)
            )
        )
    FROM
        changed_column AS c
        JOIN pg_attribute AS a ON a.attrelid = c.relation AND a.attnum = c.attnum;

    SELECT
        pg_temp.warn(
            'ids',
            format(
                'The old key stays as %s.%I. New rows have none, and get their key from gen_muid()%s.',
                job.root,
                pg_temp.old_key_name(),
                CASE
                    WHEN k.attidentity <> '' THEN '; the identity and its sequence are dropped'
                    ELSE (SELECT ' in place of ' || d.expression FROM column_default AS d WHERE d.is_key)
                END
            )
        )
    FROM
        job
        CROSS JOIN key_attribute AS k;

    SELECT pg_temp.warn_of_column_order();

    SELECT
        pg_temp.warn(
            'defaults',
            format(
                'The default of %s.%I, the constant %s, becomes the new id of that key.',
                d.relation,
                d.name,
                d.expression
            )
        )
    FROM link_default AS d
    WHERE d.partition_level = 0;

    SELECT
        pg_temp.warn(
            'defaults',
            format(
                'The %s goes on using the key''s sequence %s.',
                pg_temp.describe(d.classid, d.objid),
                s.sequence_id
            )
        )
    FROM
        key_sequence AS s
        JOIN other_dependent AS d ON d.relation = s.sequence_id;

    SELECT
        pg_temp.warn(
            'domains',
            format(
                'The checks and the default of domain %s no longer apply to %s.',
                c.old_type,
                CASE
                    WHEN c.is_key THEN 'the key'
                    ELSE format('%s.%I', c.relation, c.name)
                END
            )
        )
    FROM changed_column AS c
    WHERE pg_temp.base_type(c.old_type) <> c.old_type;

    SELECT
        pg_temp.warn(
            'links',
            format(
                '%s.%I has no foreign key, so it keeps its values. If they are keys of %s, add one first.',
                t.oid::regclass,
                a.attname,
                job.root
            )
        )
    FROM
        job
        CROSS JOIN pg_attribute AS a
        JOIN pg_class AS t ON t.oid = a.attrelid
    WHERE
        a.attname::text IN (SELECT pg_temp.likely_link_names())
        AND (t.oid, a.attname) <> (job.root, job.key)
        AND t.relkind IN ('r', 'p')
        AND NOT t.relispartition
        AND t.relpersistence <> 't'
        AND t.relnamespace <> ALL ('{pg_catalog,information_schema}'::regnamespace[])
        AND (t.oid, a.attname) NOT IN (SELECT l.child, l.child_column FROM link AS l);
$$;

-- The new id of a link's default, as a literal.  A plan cannot know it yet.
CREATE FUNCTION pg_temp.new_default(expression text)
RETURNS text
LANGUAGE sql
AS $$
    SELECT
        CASE
            WHEN job.command = 'plan' THEN format('<the new id of %s>', expression)
            ELSE quote_literal(pg_temp.evaluate('SELECT ' || pg_temp.id_of_link('(' || expression || ')')))
        END
    FROM job;
$$;

CREATE FUNCTION pg_temp.switch_columns()
RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_temp.retire_old_key();

    SELECT
        pg_temp.add_step(
            'replace_columns',
            c.ordinal,
            c.name,
            CASE
                WHEN c.is_key THEN format(
                    'ALTER TABLE %s ALTER %I SET DEFAULT %s.gen_muid()',
                    c.relation,
                    c.shadow,
                    job.muid_schema
                )
                ELSE format('ALTER TABLE %s DROP %I, ALTER %I DROP DEFAULT', c.relation, c.name, c.shadow)
            END,
            format('COMMENT ON COLUMN %s.%I IS NULL', c.relation, c.shadow),
            format('ALTER TABLE %s RENAME %I TO %I', c.relation, c.shadow, c.name)
        )
    FROM
        job
        CROSS JOIN changed_column AS c;

    SELECT
        pg_temp.add_step(
            'set_defaults',
            d.ordinal,
            d.relation::text,
            format(
                'ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s',
                d.relation,
                d.name,
                pg_temp.new_default(d.expression)
            )
        )
    FROM link_default AS d;

    -- Some minor releases keep an option of their own, pg_attver, which cannot be set.
    SELECT
        pg_temp.add_steps(
            'restore_properties',
            0,
            target.name,
            pg_temp.grant_statements(a.attacl, a.attrelid, a.attname) || ARRAY[
                pg_temp.comment_statement('COLUMN ' || target.name, 'pg_class', a.attrelid, a.attnum),
                CASE
                    WHEN a.attstattarget >= 0 THEN format(
                        '%s SET STATISTICS %s',
                        target.alteration,
                        a.attstattarget
                    )
                END,
                target.alteration || ' SET ' || pg_temp.option_list(
                    ARRAY(
                        SELECT o.setting
                        FROM unnest(a.attoptions) AS o (setting)
                        WHERE starts_with(o.setting, 'n_distinct')
                    )
                )
            ]
        )
    FROM
        replaced_attribute AS a
        CROSS JOIN LATERAL (
            SELECT
                format('%s.%I', a.attrelid::regclass, a.attname),
                format('ALTER TABLE ONLY %s ALTER %I', a.attrelid::regclass, a.attname)
        ) AS target (name, alteration);
$$;
