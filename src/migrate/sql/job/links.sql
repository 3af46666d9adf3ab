-- links.sql: the columns that hold a key without a foreign key, which --link declares.
--
-- Each has a function "_link_N" that names it, so the job follows a rename.  A
-- condition of --where is run as text only by the command that was given it.  That
-- command stores it as the function "_where_N", which later commands call.

CREATE FUNCTION pg_temp.link_facts(wanted_key int) RETURNS jsonb
STABLE LANGUAGE sql AS $$
    SELECT jsonb_object_agg(d.number, jsonb_build_object('where', d.condition, 'nulls_orphans', d.nulls_orphans))
    FROM declared_link AS d
    WHERE d.key_number = wanted_key;
$$;

-- A link whose column was dropped with CASCADE has lost its function, and is left out.
CREATE FUNCTION pg_temp.read_links() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM declared_link;

    INSERT INTO declared_link
    SELECT k.number, stored.number::int, f.relation, f.name, stored.facts ->> 'where',
           (stored.facts -> 'nulls_orphans')::boolean, false
    FROM job_key AS k
    CROSS JOIN LATERAL jsonb_each(k.state -> 'links') AS stored (number, facts)
    CROSS JOIN LATERAL pg_temp.followed_column(format('%s_link_%s', k.prefix, stored.number)::name) AS f;
$$;

CREATE FUNCTION pg_temp.stored_condition(link declared_link) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('%s_where_%s', k.qualified_prefix, link.number)
    FROM job_key AS k
    WHERE k.number = link.key_number AND link.condition IS NOT NULL;
$$;

-- "plan" may store nothing, so a condition that was just given has a copy in our session.
CREATE FUNCTION pg_temp.session_condition(link declared_link) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN link.is_given THEN format('pg_temp._muid_where_%s_%s', link.key_number, link.number)
               ELSE pg_temp.stored_condition(link)
           END
    WHERE link.condition IS NOT NULL;
$$;

-- The columns that a condition reads, in any table.
CREATE FUNCTION pg_temp.columns_of_condition(link declared_link) RETURNS SETOF pg_attribute
STABLE LANGUAGE sql AS $$
    SELECT a.*
    FROM pg_depend AS d
    JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE d.classid = 'pg_proc'::regclass
      AND d.objid = to_regproc(pg_temp.session_condition(link))
      AND d.refclassid = 'pg_class'::regclass;
$$;

-- The function takes a row, and reads just these columns, so that the others can still be dropped.
CREATE FUNCTION pg_temp.condition_function(link declared_link, function_name text, column_names name[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format(
        E'CREATE FUNCTION %s(%s) RETURNS boolean STABLE\nRETURN (SELECT (%s\n) IS TRUE FROM (SELECT %s) AS %I)',
        function_name, link.relation, link.condition,
        (SELECT string_agg(format('($1).%I', used.name), ', ') FROM unnest(column_names) AS used (name)),
        t.relname)
    FROM pg_class AS t
    WHERE t.oid = link.relation;
$$;

CREATE FUNCTION pg_temp.create_session_condition(link declared_link) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    used name[];
BEGIN
    -- The line ends after the condition, which may end in a comment.
    PERFORM pg_temp.run_in_user_path(ARRAY[
        format(E'CREATE TEMP VIEW tried_condition AS SELECT FROM %s WHERE (%s\n)', link.relation, link.condition)]);
    used := ARRAY(SELECT DISTINCT a.attname
                  FROM pg_rewrite AS r
                  JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                  JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
                  WHERE r.ev_class = to_regclass('pg_temp.tried_condition') AND d.refobjid = link.relation);
    DROP VIEW pg_temp.tried_condition;
    PERFORM pg_temp.run_in_user_path(
        ARRAY[pg_temp.condition_function(link, pg_temp.session_condition(link), used)]);
EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
    PERFORM pg_temp.fail(format('--where "%s" is no condition on %s: %s', link.condition, link.relation, SQLERRM));
END;
$$;

-- Finds TABLE.COLUMN by the user's search_path.
CREATE FUNCTION pg_temp.find_column(option_name text, given_name text) RETURNS pg_attribute
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts CONSTANT text[] := parse_ident(given_name);
    table_name CONSTANT text :=
        (SELECT string_agg(quote_ident(part.name), '.') FROM unnest(trim_array(parts, 1)) AS part (name));
    found_column pg_attribute;
BEGIN
    PERFORM pg_temp.enter_user_path();
    SELECT a.*
    INTO found_column
    FROM pg_class AS t
    JOIN pg_attribute AS a ON a.attrelid = t.oid
    WHERE t.oid = to_regclass(table_name)
      AND t.relkind IN ('r', 'p')
      AND t.relpersistence <> 't'
      AND a.attname = parts[cardinality(parts)]::name
      AND a.attnum > 0;
    IF NOT FOUND THEN
        PERFORM pg_temp.fail(format('%s %s is not a column of a table', option_name, given_name),
            'Write TABLE.COLUMN, with names as in SQL.');
    END IF;
    RETURN found_column;
END;
$$;

CREATE FUNCTION pg_temp.declare_link(key job_key, given_name text, condition text, nulls_orphans boolean)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    given CONSTANT pg_attribute := pg_temp.find_column('--link', given_name);
    link declared_link;
BEGIN
    IF pg_partition_root(given.attrelid) <> given.attrelid THEN
        PERFORM pg_temp.fail(format('--link %s is a column of a partition', given_name),
            format('Name that of %s.', pg_partition_root(given.attrelid)));
    END IF;
    link.key_number := key.number;
    link.number := 1 + (SELECT count(*) FROM declared_link AS d WHERE d.key_number = key.number AND d.is_given);
    link.relation := given.attrelid;
    link.name := given.attname;
    link.condition := condition;
    link.nulls_orphans := nulls_orphans;
    link.is_given := true;
    INSERT INTO declared_link SELECT link.*;
    IF condition IS NOT NULL THEN
        PERFORM pg_temp.create_session_condition(link);
    END IF;
END;
$$;

-- A later "prepare" can add links and change them.  To leave one out is more likely a slip.
CREATE FUNCTION pg_temp.replace_stored_links() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail(format('this migration has --link %s.%I for %s', stored.relation, stored.name, k.root),
                        'Give it again, or run "abort" first.')
    FROM declared_link AS stored
    JOIN job_key AS k ON k.number = stored.key_number
    WHERE (stored.key_number, stored.relation, stored.name) NOT IN (
        SELECT given.key_number, given.relation, given.name FROM declared_link AS given WHERE given.is_given);

    DELETE FROM declared_link AS d WHERE NOT d.is_given;
$$;

CREATE FUNCTION pg_temp.review_links() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.refuse('pg_class', c.relation, c.attnum, 'would hold two keys; give each --link a --where')
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    GROUP BY c.relation, c.attnum
    HAVING count(*) > 1 AND bool_or((h.link).condition IS NULL);

    SELECT pg_temp.refuse('pg_class', c.relation, c.attnum,
        CASE
            WHEN c.is_key THEN 'is a key of this migration, so it cannot be a --link'
            WHEN c.form = 'text' AND pg_temp.element_type(c.old_type) IS NOT NULL
                THEN 'is an array, which takes no --where'
            WHEN c.family IS NULL OR (c.family <> (h.key).family AND 'bytea' IN (c.family, (h.key).family))
                THEN format('has the type %s, which cannot hold the keys of %s', c.old_type, (h.key).root)
            WHEN (c.form = 'text' OR (h.link).nulls_orphans)
            AND EXISTS (SELECT
                        FROM link AS l
                        WHERE (c.relation, c.name) IN ((l.child, l.child_column), (l.parent, l.parent_column)))
                THEN 'is part of a foreign key, so it takes no --where or --orphans'
            WHEN c.form = 'id' AND c.nulls_orphans AND pg_temp.needs_not_null_check(c.column_number)
                THEN 'is NOT NULL, so its orphans cannot become null; with --where true too, they stay, as text'
        END)
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    WHERE (h.link).number IS NOT NULL;

    SELECT pg_temp.refuse('pg_class', used.attrelid, used.attnum,
        CASE
            WHEN used.attgenerated <> '' THEN 'is generated, so a trigger cannot read it for --where'
            WHEN (used.attrelid, used.attnum) IN (SELECT i.relation, i.attnum FROM column_instance AS i)
                THEN 'changes in the switch, so --where cannot read it'
        END)
    FROM declared_link AS d
    CROSS JOIN LATERAL pg_temp.columns_of_condition(d) AS used;
$$;

CREATE FUNCTION pg_temp.add_link_functions() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_functions', 1, d.relation::text,
        format('CREATE FUNCTION %s_link_%s(%s) RETURNS boolean STABLE RETURN ($1).%I IS NULL', k.qualified_prefix,
               d.number, d.relation, d.name),
        CASE
            WHEN d.is_given AND d.condition IS NOT NULL
                THEN pg_temp.condition_function(d, pg_temp.stored_condition(d),
                    ARRAY(SELECT DISTINCT used.attname
                          FROM pg_temp.columns_of_condition(d) AS used
                          WHERE used.attrelid = d.relation))
        END)
    FROM declared_link AS d
    JOIN job_key AS k ON k.number = d.key_number;
$$;
