-- trial.sql: finds out whether each definition works with keys of another type.
--
-- We do not parse SQL.  Each definition is tried on empty copies of the tables,
-- whose changed columns have the type new_key, which compares with nothing else.
-- PostgreSQL's parser then finds each use of the old values, through any alias,
-- subquery or view, and uses.sql walks what it has made.  The copies are rolled back.
--
-- A revert is tried in the same way.

-- Adds a definition whose expressions are over one table.  Does nothing if it has none.
CREATE FUNCTION pg_temp.add_definition(catalog regclass, id oid, original text, from_list text,
    expressions text, is_inherited boolean DEFAULT false)
RETURNS void
STRICT LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO definition
    VALUES (catalog, id, original,
        format('SELECT FROM %s WHERE ROW(%s) IS NULL', from_list, expressions),
        NULL, is_inherited);
END;
$$;

-- The casts to strings are functions, so that a view's use of one shows in pg_depend.
CREATE FUNCTION pg_temp.create_new_key_type() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    string_type text;
BEGIN
    CREATE TYPE pg_temp.new_key AS ENUM ();
    CREATE DOMAIN pg_temp.new_key_text AS text;
    FOREACH string_type IN ARRAY ARRAY['text', 'varchar', 'bpchar', 'name'] LOOP
        EXECUTE format('CREATE FUNCTION pg_temp.key_as_%s(new_key) RETURNS %1$s IMMUTABLE RETURN NULL',
                       string_type);
        EXECUTE format('CREATE CAST (new_key AS %s) WITH FUNCTION pg_temp.key_as_%1$s', string_type);
    END LOOP;
    CREATE FUNCTION pg_temp.only_a_key(new_key) RETURNS new_key LANGUAGE sql AS $body$
        SELECT $1;
    $body$;
    CREATE FUNCTION pg_temp.cast_unless_key(new_key, anyelement) RETURNS new_key LANGUAGE sql AS $body$
        SELECT $1;
    $body$;
    CREATE FUNCTION pg_temp.cast_unless_key(anycompatible, anyelement) RETURNS anyelement LANGUAGE sql AS $body$
        SELECT $2;
    $body$;
END;
$$;

-- A column that --where makes text is tried as text, except on its way back.  To tell keys apart,
-- each has a type of its own.
CREATE FUNCTION pg_temp.trial_type(changed changed_column, tells_keys_apart boolean) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT concat('new_key',
        CASE
            WHEN changed.form = 'text' AND NOT pg_temp.has_both_keys() THEN '_text'
            WHEN NOT tells_keys_apart THEN ''
            WHEN changed.form = 'text' THEN '_0'
            ELSE (SELECT '_' || min(h.key_number) FROM holding AS h WHERE h.column_number = changed.column_number)
        END,
        CASE WHEN changed.form = 'array' THEN '[]' END);
$$;

-- Copies the changed tables that a trial may read, and returns them.  A copy has
-- the primary key, on which GROUP BY may rely.
CREATE FUNCTION pg_temp.copy_tables(tells_keys_apart boolean) RETURNS regclass[]
LANGUAGE plpgsql AS $$
DECLARE
    copied regclass[] := '{}';
    item record;
BEGIN
    FOR item IN
        SELECT i.relation,
               string_agg(
                   format('ALTER %I TYPE %s USING NULL', i.name, pg_temp.trial_type(changed, tells_keys_apart)),
                   ', ') AS changes,
               (SELECT ', ADD ' || pg_get_constraintdef(c.oid)
                FROM pg_constraint AS c
                WHERE c.conrelid = i.relation AND c.contype = 'p') AS key
        FROM column_instance AS i
        JOIN changed_column AS changed ON changed.column_number = i.column_number
        WHERE EXISTS (SELECT FROM definition AS d WHERE strpos(d.trial, i.relation::text) > 0)
        GROUP BY i.relation
    LOOP
        EXECUTE format('CREATE TEMP TABLE copy_%s (LIKE %s)', item.relation::oid, item.relation);
        EXECUTE format('ALTER TABLE copy_%s %s%s', item.relation::oid, item.changes, item.key);
        copied := copied || item.relation;
    END LOOP;
    RETURN copied;
END;
$$;

-- A query, made to read the copies.  One with no alias gets its original's name as one.
CREATE FUNCTION pg_temp.on_copies(query text, copied regclass[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT string_agg(CASE
                          WHEN c.oid IS NULL THEN t.token
                          WHEN t.following = ' ' AND t.after_following ~ '^[a-z_"]' COLLATE "C"
                              THEN format('pg_temp.copy_%s', c.oid)
                          ELSE format('pg_temp.copy_%s %I', c.oid, c.relname)
                      END,
                      '' ORDER BY t.place)
    FROM pg_temp.tokens(query) AS t
    LEFT JOIN pg_class AS c
        ON c.oid = ANY (copied) AND t.token = c.oid::regclass::text AND t.previous <> '::' AND t.following <> '(';
$$;

-- Creates a temporary view and returns null, or returns why the query is of no use with new keys.
CREATE FUNCTION pg_temp.try_view(view_name text, query text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_temp.enter_user_path();
    EXECUTE format('CREATE TEMP VIEW %I AS %s', view_name, query);
    IF EXISTS (SELECT
               FROM pg_rewrite AS r
               JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
               JOIN pg_proc AS p ON d.refclassid = 'pg_proc'::regclass AND p.oid = d.refobjid
               WHERE r.ev_class = format('pg_temp.%I', view_name)::regclass
                 AND p.pronamespace = pg_my_temp_schema()
                 AND starts_with(p.proname, 'key_as_'))
    THEN
        RAISE EXCEPTION USING ERRCODE = 'MUID0';
    END IF;
    RETURN NULL;
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
        RETURN 'casts the key';
    WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
        IF SQLSTATE = '42883' AND SQLERRM ~ 'new_key_\d+.* new_key_\d+' THEN
            RETURN 'compares keys of two types';
        END IF;
        RETURN 'depends on the old type of the key: '
            || replace(replace(SQLERRM, 'new_key_text', 'text'), 'new_key', 'muid');
END;
$$;

-- Whether it has a list of column names that goes by position, as in
-- "customers c(id, name)", over columns that the switch moves.  PostgreSQL prints
-- such a list for every function in FROM.
CREATE FUNCTION pg_temp.names_columns_by_position(tree text) RETURNS boolean
STABLE LANGUAGE sql AS $$
    WITH node AS MATERIALIZED (SELECT * FROM pg_temp.nodes(tree)),
    moved AS MATERIALIZED (
        SELECT c.oid, c.reltype
        FROM changed_table AS t
        JOIN pg_class AS c ON c.oid IN (t.oid, to_regclass('pg_temp.copy_' || t.oid)))
    SELECT EXISTS (
        SELECT
        FROM node AS n
        JOIN node AS source ON source.id = n.parent
        WHERE CASE n.label
                  WHEN 'funcexpr' THEN pg_temp.node_type(n.fields) IN (SELECT m.reltype FROM moved AS m)
                  WHEN 'alias' THEN n.fields ~ ' :colnames [(]'
                      AND (source.fields ~ ' :jointype '
                           OR substring(source.fields, ' :relid (\d+) ')::oid IN (SELECT m.oid FROM moved AS m))
              END);
$$;

-- Whether a trial has reached a changed column itself, and not its copy, as
-- (some_function()).id does.  Then it has proved nothing.
CREATE FUNCTION pg_temp.reads_original(trial_view regclass) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (
        SELECT
        FROM pg_rewrite AS r
        JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        JOIN column_instance AS i
            ON d.refclassid = 'pg_class'::regclass AND i.relation = d.refobjid AND i.attnum = d.refobjsubid
        WHERE r.ev_class = trial_view);
$$;

-- What an object uses, other than PostgreSQL's own objects.  A view uses what its rule does.
CREATE FUNCTION pg_temp.referenced_by(catalog regclass, id oid) RETURNS SETOF pg_depend
STABLE LANGUAGE sql AS $$
    SELECT d.*
    FROM (SELECT catalog, id
          UNION ALL
          SELECT 'pg_rewrite', r.oid FROM pg_rewrite AS r WHERE catalog = 'pg_class'::regclass AND r.ev_class = id)
        AS holder (classid, objid)
    JOIN pg_depend AS d ON d.classid = holder.classid AND d.objid = holder.objid;
$$;

CREATE FUNCTION pg_temp.operators_of(catalog regclass, id oid) RETURNS oid[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT d.refobjid FROM pg_temp.referenced_by(catalog, id) AS d
                 WHERE d.refclassid = 'pg_operator'::regclass);
$$;

-- Tries one definition, as a view of the given name.
CREATE FUNCTION pg_temp.try_definition(tried definition, view_name text, copied regclass[]) RETURNS trial_outcome
LANGUAGE plpgsql AS $$
DECLARE
    query text;
    outcome trial_outcome;
    removed bigint[];
    tree text;
    refused_use pg_temp.key_use;
BEGIN
    outcome.catalog := tried.catalog;
    outcome.id := tried.id;
    outcome.original := tried.original;
    outcome.is_inherited := tried.is_inherited;
    IF pg_temp.has_both_keys() THEN
        tried.original := pg_temp.without_muid_schema(tried.original);
        tried.trial := pg_temp.without_muid_schema(tried.trial);
    END IF;
    outcome.rewritten := tried.original;
    outcome.rewritten_trial := tried.trial;
    query := pg_temp.on_copies(tried.trial, copied);
    outcome.refusal := pg_temp.try_view(view_name, query);

    -- The casts go by their numbers, so the text must have the same ones as its trial.
    IF outcome.refusal IS NOT NULL AND pg_temp.count_casts(query) = pg_temp.count_casts(tried.original) THEN
        removed := pg_temp.casts_of_keys(query);
        outcome.rewritten := pg_temp.without_casts(tried.original, removed);
        outcome.rewritten_trial := pg_temp.without_casts(tried.trial, removed);
        outcome.refusal := pg_temp.try_view(view_name, pg_temp.without_casts(query, removed));
    END IF;

    -- JOIN USING and its like look for "=" in the path, which may have gained a better match.
    IF outcome.refusal IS NULL
        AND NOT pg_temp.operators_of('pg_class', to_regclass(view_name))
            <@ pg_temp.operators_of(tried.catalog, tried.id)
    THEN
        outcome.refusal := 'would compare other columns with another operator if it were created again';
    END IF;

    IF outcome.refusal IS NULL THEN
        tree := (SELECT r.ev_action FROM pg_rewrite AS r WHERE r.ev_class = view_name::regclass);
        outcome.uses := pg_temp.key_uses(tree);
        outcome.key_attnums := ARRAY(
            SELECT a.attnum
            FROM pg_attribute AS a
            JOIN pg_type AS t ON t.oid = a.atttypid
            WHERE a.attrelid = view_name::regclass
              AND t.typnamespace = pg_my_temp_schema()
              AND t.typname ~ '^_?new_key');
        refused_use := (
            SELECT min(found.use)
            FROM unnest(outcome.uses) AS found (use)
            WHERE pg_temp.is_refused_use(found.use, tried.catalog, tried.depth IS NOT NULL));

        outcome.refusal := CASE
            WHEN refused_use IS NOT NULL THEN pg_temp.describe_use(refused_use)
            WHEN pg_temp.names_columns_by_position(tree)
                THEN 'names the columns of a changed table by position, and they will move'
            WHEN pg_temp.reads_original(view_name::regclass) THEN 'reads the key from a whole row'
        END;
    END IF;
    RETURN outcome;
END;
$$;

-- Inner views come first, since their copies stand in for them in what follows.
CREATE FUNCTION pg_temp.try_each_definition() RETURNS trial_outcome[]
LANGUAGE plpgsql AS $$
DECLARE
    outcomes trial_outcome[] := '{}';
    outcome trial_outcome;
    tried definition;
    copied regclass[];
BEGIN
    PERFORM pg_temp.create_new_key_type();
    copied := pg_temp.copy_tables(false);
    FOR tried IN SELECT * FROM definition AS d ORDER BY d.depth NULLS LAST, d.id LOOP
        IF tried.depth IS NULL THEN
            outcome := pg_temp.try_definition(tried, 'trial_' || cardinality(outcomes), copied);
        ELSE
            outcome := pg_temp.try_definition(tried, 'copy_' || tried.id, copied);
            IF outcome.refusal IS NULL THEN
                copied := copied || tried.id::regclass;
            END IF;
        END IF;
        IF outcome.refusal IS NOT NULL AND NOT tried.is_inherited AND NOT pg_temp.has_both_keys() THEN
            outcome.refusal := concat(outcome.refusal, '; it would work with ' || pg_temp.curing_links(tried, copied));
        END IF;
        outcomes := outcomes || outcome;
    END LOOP;

    -- This drops all that we have created, and keeps the variables.
    RAISE EXCEPTION USING ERRCODE = 'MUID0';
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
    RETURN outcomes;
END;
$$;

-- Old keys of two tables can be equal, but their muids never are.  So each definition is
-- tried once more, with a type for each key.
CREATE FUNCTION pg_temp.refuse_mixed_keys(outcomes trial_outcome[]) RETURNS trial_outcome[]
LANGUAGE plpgsql AS $$
DECLARE
    type_names CONSTANT text[] :=
        ARRAY(SELECT DISTINCT rtrim(pg_temp.trial_type(c, true), '[]') FROM changed_column AS c);
    copied regclass[];
    outcome trial_outcome;
    is_view boolean;
    view_name text;
    failure text;
BEGIN
    IF cardinality(array_remove(type_names, 'new_key_text')) = 1 THEN
        RETURN outcomes;
    END IF;
    PERFORM pg_temp.create_new_key_type();
    PERFORM pg_temp.run(format('CREATE TYPE pg_temp.%I AS ENUM ()', t.name))
    FROM unnest(array_remove(type_names, 'new_key_text')) AS t (name);
    copied := pg_temp.copy_tables(true);
    FOR place IN 1..cardinality(outcomes) LOOP
        outcome := outcomes[place];
        CONTINUE WHEN outcome.refusal IS NOT NULL;
        is_view := outcome.catalog = 'pg_class'::regclass
        AND outcome.id IN (SELECT v.relation FROM dependent_view AS v);
        view_name := CASE WHEN is_view THEN 'copy_' || outcome.id ELSE 'trial_' || place END;
        failure := pg_temp.try_view(view_name, pg_temp.on_copies(outcome.rewritten_trial, copied));
        IF failure IS NULL AND is_view THEN
            copied := copied || outcome.id::regclass;
        ELSEIF failure = 'compares keys of two types' THEN
            outcome.refusal := 'compares the keys of two tables, or a key with a column that --where makes text';
        ELSEIF failure IS NOT NULL THEN
            outcome.uses := outcome.uses || 'two keys'::pg_temp.key_use;
        END IF;
        outcomes[place] := outcome;
    END LOOP;
    RAISE EXCEPTION USING ERRCODE = 'MUID0';
EXCEPTION WHEN SQLSTATE 'MUID0' THEN
    RETURN outcomes;
END;
$$;

-- Fills the table "trial_outcome".  With the tables locked, that is work only if DDL has come between.
CREATE FUNCTION pg_temp.try_definitions() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    definitions CONSTANT text := (SELECT string_agg(d::text, '' ORDER BY d::text) FROM definition AS d);
    new_types CONSTANT text := (
        SELECT string_agg(format('%s.%I %s', i.relation, i.name, c.new_type), ' ' ORDER BY i.relation, i.name)
        FROM column_instance AS i
        JOIN changed_column AS c ON c.column_number = i.column_number);
    digest CONSTANT text := pg_temp.digest(concat(definitions, new_types));
    outcomes trial_outcome[] := '{}';
BEGIN
    IF digest = (SELECT job.tried_digest FROM job) THEN
        RETURN;
    END IF;
    IF EXISTS (SELECT FROM definition) THEN
        outcomes := pg_temp.refuse_mixed_keys(pg_temp.try_each_definition());
    END IF;
    DELETE FROM trial_outcome;
    INSERT INTO trial_outcome SELECT * FROM unnest(outcomes);
    UPDATE job SET tried_digest = digest;
END;
$$;

-- The columns of tables and views that get another type.  Text that holds keys stays text.
CREATE TEMP VIEW retyped_column AS
    SELECT i.relation, i.attnum, c.form
    FROM column_instance AS i
    JOIN changed_column AS c ON c.column_number = i.column_number
    WHERE c.form <> 'text' OR c.family <> 'text'
    UNION ALL
    SELECT v.relation, unnest(r.key_attnums), NULL
    FROM dependent_view AS v
    JOIN trial_outcome AS r ON r.catalog = 'pg_class'::regclass AND r.id = v.relation;

-- How often the stored expression of one table reads a column.
CREATE FUNCTION pg_temp.count_references(tree pg_node_tree, attnum int) RETURNS int
IMMUTABLE LANGUAGE sql AS $$
    SELECT coalesce(regexp_count(tree::text, format(':varattno %s ', attnum)), 0);
$$;
