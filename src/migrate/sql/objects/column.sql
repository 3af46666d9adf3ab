-- column.sql: the changed columns, with their defaults, domains and sequences.
--
-- A plain switch drops the old columns, but for the key: see old_key.sql.

CREATE TEMP VIEW column_default AS
    SELECT i.*, d.oid AS default_id, pg_get_expr(d.adbin, d.adrelid) AS expression
    FROM column_instance AS i
    JOIN pg_attrdef AS d ON d.adrelid = i.relation AND d.adnum = i.attnum;

-- The defaults of links that name a row.
CREATE TEMP VIEW link_default AS
    SELECT d.* FROM column_default AS d WHERE NOT d.is_key AND d.expression !~ '^NULL(::|$)';

-- The columns of tables and views whose grants, comments and settings must be given again.
CREATE TEMP VIEW replaced_attribute AS
    SELECT a.attrelid, a.attnum, a.attname, a.attacl, a.attstattarget, a.attoptions
    FROM (SELECT i.relation, i.attnum
          FROM column_instance AS i
          UNION ALL
          SELECT v.relation, generate_series(1, c.relnatts)
          FROM dependent_view AS v
          JOIN pg_class AS c ON c.oid = v.relation) AS replaced
    JOIN pg_attribute AS a ON a.attrelid = replaced.relation AND a.attnum = replaced.attnum;

-- The sequences that go with an identity, or with a link that owns one.
CREATE TEMP VIEW dropped_sequence AS
    SELECT s.seqrelid::regclass AS sequence_id, i.relation, i.attnum
    FROM column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    JOIN pg_attribute AS a ON a.attrelid = i.relation AND a.attname = c.old_column
    JOIN pg_depend AS d
        ON d.refclassid = 'pg_class'::regclass AND d.refobjid = i.relation AND d.refobjsubid = a.attnum
    JOIN pg_sequence AS s ON d.classid = 'pg_class'::regclass AND s.seqrelid = d.objid
    WHERE d.deptype = 'i' OR NOT i.is_key;

-- What depends on a relation, other than the defaults of the changed columns.
CREATE TEMP VIEW other_dependent AS
    SELECT d.refobjid::regclass AS relation, d.classid, d.objid, d.objsubid
    FROM pg_depend AS d
    WHERE d.refclassid = 'pg_class'::regclass
      AND (d.classid, d.objid) NOT IN (
          SELECT 'pg_attrdef'::regclass, own.default_id
          FROM column_default AS own
          UNION ALL
          SELECT 'pg_proc'::regclass, own.function_id
          FROM our_function AS own);

-- A literal, perhaps with a cast.
CREATE FUNCTION pg_temp.is_constant(expression text) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT expression ~ '^[(]?(''([^'']|'''')*''|-?\d+|NULL)[)]?(::("[^"]*"|[\w. ]|[(]\d+[)])+([[][]])?)?$'
        OR expression ~ '^ARRAY[[][]]::';
$$;

-- Which key a text column's default means would depend on the row.  An empty one means none.
CREATE FUNCTION pg_temp.flaw_of_default(link link_default) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    changed CONSTANT changed_column := (SELECT c FROM changed_column AS c WHERE c.column_number = link.column_number);
    key CONSTANT job_key := (SELECT h.key FROM held_key AS h WHERE h.column_number = link.column_number LIMIT 1);
    old_value CONSTANT text := format('(%s)', link.expression);
BEGIN
    IF NOT pg_temp.is_constant(link.expression) THEN
        RETURN 'has a default that is not a constant';
    END IF;
    IF changed.form = 'text' THEN
        RETURN CASE
                   WHEN link.expression !~ '^''''::'
                       THEN 'has a default, which could mean any of the keys that it holds'
               END;
    END IF;
    IF pg_temp.can_read_root(key)
        AND pg_temp.evaluate('SELECT ' || pg_temp.has_orphan(changed, old_value, 'exists', true))::boolean
    THEN
        RETURN format('has the default %s, which is not a key that has a new id', link.expression);
    END IF;
    RETURN NULL;
END;
$$;

CREATE FUNCTION pg_temp.refuse_users_of_dropped_sequences() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.refuse(d.classid, d.objid, d.objsubid,
        format('uses the sequence %s, which the switch drops', s.sequence_id))
    FROM dropped_sequence AS s
    JOIN other_dependent AS d ON d.relation = s.sequence_id;
$$;

CREATE FUNCTION pg_temp.review_domains() RETURNS void
LANGUAGE sql AS $$
    -- A link holds only values of the key, so the checks that the key has too were idle.
    WITH domain_check AS (
        SELECT c.relation, c.attnum, c.is_key, k.conname, k.contypid, pg_get_expr(k.conbin, 0) AS expression
        FROM changed_column AS c
        JOIN pg_constraint AS k ON k.contypid = ANY (pg_temp.type_chain(c.old_type)::oid[])
        WHERE k.contype = 'c')
    SELECT pg_temp.refuse('pg_class', d.relation, d.attnum,
        format('would lose the check %I of domain %s', d.conname, d.contypid::regtype))
    FROM domain_check AS d
    WHERE d.expression <> '(VALUE IS NOT NULL)'
      AND d.expression NOT IN (SELECT k.expression FROM domain_check AS k WHERE k.is_key);

    -- In the SQL edition, adding a shadow alters the domain.
    SELECT pg_temp.need_ownership('pg_type', t.oid, t.typowner)
    FROM job
    JOIN pg_type AS t ON t.oid = job.muid_type
    WHERE t.typtype = 'd';
$$;

CREATE FUNCTION pg_temp.review_columns() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO claimed SELECT 'pg_attrdef', d.default_id FROM column_default AS d;
    INSERT INTO claimed
    SELECT 'pg_class', s.seqrelid
    FROM pg_sequence AS s
    WHERE s.seqrelid = ANY ((SELECT pg_temp.dependents_in('pg_class'))::oid[]);

    -- The columns of a partition key are recorded as parts of their table.
    SELECT pg_temp.refuse('pg_class', i.relation, i.attnum, 'is a partition key')
    FROM column_instance AS i
    JOIN pg_depend AS d ON d.classid = 'pg_class'::regclass AND d.objid = i.relation AND d.objsubid = i.attnum
    WHERE d.deptype = 'i';

    SELECT pg_temp.refuse('pg_class', i.relation, i.attnum,
        CASE
            WHEN a.attgenerated <> '' THEN 'is generated'
            WHEN a.attidentity <> '' AND NOT i.is_key THEN 'is both an identity and a foreign key'
        END)
    FROM column_instance AS i
    JOIN pg_attribute AS a ON a.attrelid = i.relation AND a.attnum = i.attnum;

    SELECT pg_temp.refuse('pg_class', d.relation, d.attnum, pg_temp.flaw_of_default(d))
    FROM link_default AS d
    WHERE NOT pg_temp.has_both_keys();

    SELECT pg_temp.refuse_users_of_dropped_sequences() WHERE NOT pg_temp.has_both_keys();

    SELECT pg_temp.refuse('pg_class', a.attrelid, a.attnum, 'has the name that the old key needs')
    FROM job_key AS k
    JOIN pg_attribute AS a ON a.attrelid = k.root AND a.attname = pg_temp.old_name(k.name)
    WHERE NOT pg_temp.has_both_keys();

    SELECT pg_temp.refuse('pg_class', a.attrelid, a.attnum, 'has a security label')
    FROM replaced_attribute AS a
    JOIN pg_seclabel AS l ON l.classoid = 'pg_class'::regclass AND l.objoid = a.attrelid AND l.objsubid = a.attnum;

    SELECT pg_temp.review_grantors(a.attrelid, a.attnum, a.attacl)
    FROM replaced_attribute AS a
    WHERE a.attacl IS NOT NULL;
    SELECT pg_temp.review_domains();
$$;

-- We can grant a privilege again only in the owner's name.
CREATE FUNCTION pg_temp.review_grantors(relation regclass, attnum int, acl aclitem[]) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.refuse('pg_class', relation, attnum,
        format('has a privilege that was granted by %s, not by its owner', item.grantor::regrole))
    FROM pg_class AS c
    CROSS JOIN aclexplode(acl) AS item
    WHERE c.oid = relation AND item.grantor <> c.relowner;
$$;

-- A partition has its parent's followers, in the parent's order.
CREATE FUNCTION pg_temp.note_column_order() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note('types', format('The changed columns of %s exchange places, and become (%s).%s',
        i.relation,
        string_agg(quote_ident(i.name), ', ' ORDER BY c.follower_attnum, c.attnum),
        CASE WHEN i.partition_level = 0 THEN ' To keep their order, run "prepare" again before the switch.' END))
    FROM column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    GROUP BY i.relation, i.partition_level
    HAVING array_agg(i.name ORDER BY i.attnum) <> array_agg(i.name ORDER BY c.follower_attnum, c.attnum);
$$;

CREATE FUNCTION pg_temp.note_columns() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note('types', 'Each changed column becomes a muid, in parameters, variables and results too.');
    SELECT pg_temp.note('types', concat(
        'Each changed table has more columns from "prepare" on, and after the switch its changed columns come last. ',
        'SELECT *, and INSERT or COPY without a column list, follow that order.'));

    SELECT pg_temp.note('links',
        format(CASE WHEN c.form = 'array' THEN '%s.%I becomes muid[].'
                    ELSE '%s.%I is text afterwards, with muids in the rows that --where picks.' END,
            c.relation, c.name))
    FROM changed_column AS c
    WHERE c.form <> 'id';

    SELECT pg_temp.note('ids', format('The old keys stay as %s. New rows have none, and get their key from gen_muid().',
        string_agg(format('%s.%I', k.root, pg_temp.old_name(k.name)), ' and ' ORDER BY k.number)))
    FROM job_key AS k;

    SELECT pg_temp.note('types',
        concat(
            'In the SQL edition an id is compared as text. So after the switch, a query that still sends an old key ',
            'as a string or an untyped parameter gets no error, and matches no row.'))
    FROM job
    WHERE pg_temp.base_type(job.muid_type) <> job.muid_type;

    SELECT pg_temp.note_column_order();

    SELECT pg_temp.note('defaults',
        format('The default of %s.%I, the constant %s, becomes the new id of that key.', d.relation, d.name,
               d.expression))
    FROM link_default AS d
    JOIN changed_column AS c ON c.column_number = d.column_number
    WHERE d.partition_level = 0 AND c.form = 'id';

    SELECT pg_temp.note('defaults',
        format('The %s goes on using the key''s sequence %s.', pg_temp.describe(d.classid, d.objid), s.sequence_id))
    FROM key_sequence AS s
    JOIN other_dependent AS d ON d.relation = s.sequence_id;

    SELECT pg_temp.note('defaults',
        format('The checks and the default of domain %s no longer apply to %s.', c.old_type,
               CASE WHEN c.is_key THEN 'the key' ELSE format('%s.%I', c.relation, c.name) END))
    FROM changed_column AS c
    WHERE pg_temp.base_type(c.old_type) <> c.old_type;
$$;

-- The new value of a link's default, as a literal.  A plan cannot know it yet.
CREATE FUNCTION pg_temp.new_default(link link_default) RETURNS text
LANGUAGE sql AS $$
    SELECT CASE
               WHEN c.form = 'text' THEN link.expression
               WHEN job.command = 'plan' THEN format('<the new id of %s>', link.expression)
               ELSE quote_nullable(pg_temp.evaluate(
                   'SELECT ' || pg_temp.new_value(c, format('(%s)', link.expression), 'join', true)))
           END
    FROM job
    JOIN changed_column AS c ON c.column_number = link.column_number;
$$;

-- After a reversible switch or a revert, they are the followers.  The old key keeps its default and NOT NULL.
CREATE FUNCTION pg_temp.keep_outgoing_columns() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('retire_columns', i.partition_level,
        format('%s.%I', i.relation, i.name),
        CASE
            WHEN i.is_key AND NOT pg_temp.has_both_keys()
                THEN pg_temp.name_not_null_of_key(i.relation, i.name, '_muid_old_key')
            WHEN a.attnotnull THEN format('ALTER TABLE %s ALTER %I DROP NOT NULL', i.relation, i.name)
        END,
        CASE
            WHEN a.atthasdef AND pg_temp.has_both_keys()
                THEN format('ALTER TABLE %s ALTER %I DROP DEFAULT', i.relation, i.name)
        END)
    FROM column_instance AS i
    JOIN pg_attribute AS a ON a.attrelid = i.relation AND a.attnum = i.attnum;

    SELECT pg_temp.add_step('replace_columns', 0, format('%s.%I', c.relation, c.name),
        format('COMMENT ON COLUMN %s.%I IS %L', c.relation, c.name, pg_temp.follower_comment()),
        pg_temp.rename_statement(c.relation::text, c.name,
            CASE WHEN pg_temp.has_both_keys() THEN pg_temp.shadow_name(c.name) ELSE pg_temp.old_name(c.name) END))
    FROM changed_column AS c;
$$;

-- An incoming column that has been in use before still has the grants and comments of that time.
CREATE FUNCTION pg_temp.clear_incoming_columns() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('retire_columns', 0, format('%s.%I', i.relation, i.follower),
        CASE
            WHEN i.partition_level = 0 OR col_description(a.attrelid, a.attnum) IS NOT NULL
                THEN format('COMMENT ON COLUMN %s.%I IS NULL', i.relation, i.follower)
        END,
        format('REVOKE ALL (%I) ON %s FROM ', i.follower, i.relation) || (
            SELECT string_agg(DISTINCT pg_temp.grantee_name(item.grantee), ', ') FROM aclexplode(a.attacl) AS item))
    FROM column_instance AS i
    LEFT JOIN pg_attribute AS a ON a.attrelid = i.relation AND a.attname = i.follower;
$$;

CREATE FUNCTION pg_temp.switch_columns() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.clear_incoming_columns();
    SELECT pg_temp.keep_outgoing_columns() WHERE pg_temp.keeps_outgoing_columns();
    SELECT pg_temp.retire_old_key(k), pg_temp.set_key_default(k)
    FROM job_key AS k
    WHERE NOT pg_temp.keeps_outgoing_columns();

    -- A muid column's default is a placeholder.
    SELECT pg_temp.add_step('replace_columns', c.column_number, c.name,
        format('ALTER TABLE %s ', c.relation) || nullif(
            concat_ws(', ',
                CASE WHEN NOT c.is_key AND NOT pg_temp.keeps_outgoing_columns() THEN format('DROP %I', c.name) END,
                CASE WHEN c.follower = c.new_column THEN format('ALTER %I DROP DEFAULT', c.follower) END),
            ''),
        pg_temp.rename_statement(c.relation::text, c.follower, c.name))
    FROM changed_column AS c;

    SELECT pg_temp.add_step('set_defaults', d.column_number, d.relation::text,
        format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', d.relation, d.name, pg_temp.new_default(d)))
    FROM link_default AS d;

    -- Some minor releases keep an option of their own, pg_attver, which cannot be set.
    SELECT pg_temp.add_steps('restore_properties', 0, target.name,
        pg_temp.grant_statements(a.attacl, a.attrelid::regclass::text, a.attname) || ARRAY[
            pg_temp.comment_statement('COLUMN ' || target.name, 'pg_class', a.attrelid, a.attnum),
            CASE
                WHEN a.attstattarget >= 0 THEN format('%s SET STATISTICS %s', target.alteration, a.attstattarget)
            END,
            target.alteration || ' SET '
                || pg_temp.option_list(ARRAY(SELECT o.setting
                                             FROM unnest(a.attoptions) AS o (setting)
                                             WHERE starts_with(o.setting, 'n_distinct')))])
    FROM replaced_attribute AS a
    CROSS JOIN LATERAL (
        SELECT format('%s.%I', a.attrelid::regclass, a.attname),
               format('ALTER TABLE ONLY %s ALTER %I', a.attrelid::regclass, a.attname))
        AS target (name, alteration);
$$;
