-- uses.sql: the one walk through a parsed definition, which finds what it does with the keys.
--
-- Old keys and muids go together one to one.  So a definition keeps its meaning if it only hands
-- keys on, tests them for null, counts them, groups them, or compares them for equality.  The
-- walk knows the nodes that do just that.  Any other node that is given a key is a "use".
--
-- A node "carries" keys if its value is made of them.  What it carries is one of:
--   key     keys, or arrays or rows of them;
--   text    a column that --where makes text;
--   record  a row that may have a key in it, for all that its node says;
--   table   a whole row of a changed table, whose columns change.

CREATE TEMP VIEW safe_function AS
    SELECT p.oid, p.proname
    FROM pg_proc AS p
    WHERE p.pronamespace = 'pg_catalog'::regnamespace
      AND p.proname IN (
          -- Equality.  In a trial, a key is an enum.
          'enum_eq', 'enum_ne', 'array_eq', 'array_ne', 'arraycontains', 'arraycontained', 'arrayoverlap',
          'array_position', 'array_positions', 'array_remove',
          -- Counting
          'count', 'num_nulls', 'num_nonnulls', 'cardinality', 'array_length', 'generate_subscripts',
          -- Handing on
          'any_value', 'array_agg', 'array_append', 'array_prepend', 'array_cat', 'unnest',
          'lag', 'lead', 'first_value', 'last_value', 'nth_value');

-- What a node of this type carries, or null.
CREATE TEMP VIEW carrying_type (type_id, cargo) AS
    SELECT to_regtype(known.name)::oid, known.cargo
    FROM (VALUES ('pg_temp.new_key', 'key'), ('pg_temp.new_key[]', 'key'),
                 ('pg_temp.new_key_text', 'text'), ('pg_temp.new_key_text[]', 'text'),
                 ('record', 'record'), ('record[]', 'record')) AS known (name, cargo)
    UNION ALL
    SELECT unnest(ARRAY[t.oid, t.typarray]), 'table'
    FROM affected_relation AS r
    JOIN pg_class AS c ON c.oid IN (r.relation, to_regclass('pg_temp.copy_' || r.relation::oid))
    JOIN pg_type AS t ON t.oid = c.reltype;

-- The function that a node calls, if it is a call or an operator.
CREATE FUNCTION pg_temp.function_of_node(fields text) RETURNS oid
STABLE LANGUAGE sql AS $$
    SELECT coalesce(
        (SELECT o.oprcode::oid FROM pg_operator AS o WHERE o.oid = substring(fields, ' :opno (\d+) ')::oid),
        substring(fields, ' :(?:funcid|aggfnoid|winfnoid) (\d+) ')::oid);
$$;

-- What a node does with the cargo of one of its children, or null if that is safe.
CREATE FUNCTION pg_temp.use_by_node(kind text, fields text, cargo text) RETURNS pg_temp.key_use
STABLE LANGUAGE plpgsql AS $$
DECLARE
    handing_on CONSTANT text[] := ARRAY['TARGETENTRY', 'QUERY', 'SUBLINK', 'RANGETBLENTRY', 'RANGETBLFUNCTION',
        'CASEEXPR', 'CASEWHEN', 'COALESCEEXPR', 'ARRAYEXPR', 'SUBSCRIPTINGREF', 'ROWEXPR', 'FIELDSELECT',
        'NAMEDARGEXPR', 'COMMONTABLEEXPR', 'GROUPINGFUNC'];
    called CONSTANT oid := pg_temp.function_of_node(fields);
    called_name CONSTANT name := (SELECT p.proname FROM pg_proc AS p WHERE p.oid = called);
    is_safe_call CONSTANT boolean := called IN (SELECT f.oid FROM safe_function AS f);
    result_type CONSTANT regtype := pg_temp.node_type(fields);
BEGIN
    -- A trigger may ask whether anything in a row has changed.  A column with no name (<>) is no result.
    IF cargo = 'table' THEN
        RETURN CASE
                   WHEN is_safe_call AND called_name = 'count' THEN NULL
                   WHEN called_name ~ '^record(_image)?_(eq|ne)$' THEN NULL
                   WHEN kind = 'TARGETENTRY' AND fields ~ ' :resname <> ' THEN NULL
                   WHEN kind IN ('RANGETBLFUNCTION', 'FIELDSELECT') THEN NULL
                   ELSE 'whole rows'
               END;
    END IF;

    RETURN CASE
               WHEN kind = ANY (handing_on) OR kind = 'NULLTEST' OR is_safe_call THEN NULL
               WHEN cargo = 'record' THEN 'whole rows'
               WHEN cargo = 'text' THEN 'text link'
               WHEN kind IN ('MINMAXEXPR', 'ROWCOMPAREEXPR') THEN 'order'
               WHEN called_name IN ('min', 'max') OR called_name ~ '_(lt|le|gt|ge)$' THEN 'order'
               WHEN kind ~ '^(JSON|XML)' OR result_type = ANY ('{json,jsonb,xml}'::regtype[]) THEN 'document'
               WHEN result_type = ANY ('{text,varchar,bpchar,name}'::regtype[]) THEN 'text'
               ELSE 'unknown'
           END;
END;
$$;

CREATE FUNCTION pg_temp.key_uses(tree text) RETURNS pg_temp.key_use[]
STABLE LANGUAGE sql AS $$
    WITH RECURSIVE node AS MATERIALIZED (SELECT * FROM pg_temp.nodes(tree)),
    typed_carrier AS (
        SELECT n.id, n.parent, t.cargo
        FROM node AS n
        JOIN carrying_type AS t ON t.type_id = pg_temp.node_type(n.fields)),
    -- These nodes have no type that would tell: a row, an item of a select list or an aggregate's
    -- argument, and a subquery that is a value (4) or an array (6).
    carrier (id, parent, cargo) AS (
        SELECT * FROM typed_carrier
        UNION
        SELECT n.id, n.parent, c.cargo
        FROM carrier AS c
        JOIN node AS n ON n.id = c.parent
        WHERE n.kind IN ('ROWEXPR', 'NAMEDARGEXPR')
           OR (n.kind IN ('TARGETENTRY', 'QUERY') AND n.fields !~ ' :resjunk true ')
           -- A scalar subquery, and ARRAY(subquery).
           OR (n.kind = 'SUBLINK' AND n.fields ~ ' :subLinkType [46] ')),
    -- The items by which a query, a window or an aggregate sorts.  An aggregate does so for DISTINCT too.
    sort_item AS (
        SELECT CASE WHEN owner.kind = 'WINDOWCLAUSE' THEN owner.parent ELSE owner.id END AS owner,
               substring(clause.fields, ' :tleSortGroupRef (\d+) ') AS reference
        FROM node AS clause
        JOIN node AS owner ON owner.id = clause.parent
        WHERE clause.label IN ('sortClause', 'orderClause', 'aggorder')
           OR (clause.label = 'aggdistinct'
               AND pg_temp.function_of_node(owner.fields) <> 'count("any")'::regprocedure)),
    found (use) AS (
        SELECT pg_temp.use_by_node(n.kind, n.fields, c.cargo)
        FROM carrier AS c
        JOIN node AS n ON n.id = c.parent
        UNION
        SELECT 'order'
        FROM carrier AS c
        JOIN node AS item ON item.id = c.parent
        JOIN sort_item AS s
            ON s.owner = item.parent AND s.reference = substring(item.fields, ' :ressortgroupref (\d+) '))
    SELECT ARRAY(SELECT f.use FROM found AS f WHERE f.use IS NOT NULL ORDER BY f.use);
$$;

-- Ends a sentence that begins with the object.
CREATE FUNCTION pg_temp.describe_use(use pg_temp.key_use) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE use
               WHEN 'text' THEN 'casts the key'
               WHEN 'document' THEN 'puts the key into JSON or XML, where it will no longer match a stored old key'
               WHEN 'unknown' THEN 'computes something from the key, which will differ for the new ids'
               WHEN 'order' THEN 'depends on the order of the old keys, which can differ from that of the new ids'
               WHEN 'text link' THEN 'uses the value of a column that will hold muids in the rows that --where picks'
               WHEN 'whole rows' THEN 'reads whole rows, which will have other columns and other keys'
               WHEN 'two keys' THEN 'puts the keys of two tables together, and equal ones will no longer be equal'
           END;
$$;

-- A view may make JSON just to show it, but anything else makes it to compare it.  A check that
-- may come out differently could fail after the switch has committed.  The rest is a question.
CREATE FUNCTION pg_temp.is_refused_use(use pg_temp.key_use, catalog regclass, is_view boolean) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT use = 'text' OR catalog = 'pg_constraint'::regclass OR (use IN ('document', 'unknown') AND NOT is_view);
$$;

-- A whole row, as in to_jsonb(orders), depends on no column.  So its readers have no trial.
CREATE TEMP VIEW whole_row_reader AS
    WITH stored (catalog, id, tree) AS (
        SELECT r.tableoid, r.oid, r.ev_action::text FROM pg_rewrite AS r WHERE r.oid >= pg_temp.first_user_oid()
        UNION ALL
        SELECT p.tableoid, p.oid, concat(p.polqual, p.polwithcheck) FROM pg_policy AS p
        UNION ALL
        SELECT t.tableoid, t.oid, t.tgqual::text FROM pg_trigger AS t WHERE t.tgqual IS NOT NULL AND t.tgparentid = 0
        UNION ALL
        SELECT c.tableoid, c.oid, c.conbin::text FROM pg_constraint AS c WHERE c.contype = 'c' AND c.coninhcount = 0
        UNION ALL
        SELECT 'pg_class'::regclass, i.indexrelid, concat(i.indexprs, i.indpred)
        FROM pg_index AS i
        WHERE i.indexprs IS NOT NULL OR i.indpred IS NOT NULL),
    candidate AS MATERIALIZED (
        SELECT DISTINCT s.*
        FROM stored AS s
        CROSS JOIN LATERAL regexp_matches(s.tree, ':varattno 0 :vartype (\d+) ', 'g') AS whole (parts)
        WHERE whole.parts[1]::oid IN (SELECT t.reltype FROM changed_table AS t))
    SELECT c.catalog::regclass, c.id
    FROM candidate AS c
    WHERE 'whole rows' = ANY (pg_temp.key_uses(c.tree));

CREATE FUNCTION pg_temp.ask_of_use(catalog regclass, id oid, use pg_temp.key_use) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask('objects', pg_temp.name_of(catalog, id),
        format('The %s %s.', pg_temp.describe(catalog, id), pg_temp.describe_use(use)));
$$;

CREATE FUNCTION pg_temp.ask_of_definitions() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_of_use(o.catalog, o.id, o.uses[1])
    FROM trial_outcome AS o
    WHERE cardinality(o.uses) > 0 AND NOT o.is_inherited;

    SELECT pg_temp.ask_of_use(r.catalog, r.id, 'whole rows') FROM whole_row_reader AS r;
$$;
