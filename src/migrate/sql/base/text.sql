-- text.sql: reads and writes pieces of SQL text, and reads parsed queries.
-- Nothing here knows of the job.

-- Replaces each {name} in a template by the value that is paired with that
-- name.  It makes one pass, so a value may itself hold braces.
CREATE FUNCTION pg_temp.render(template text, pairs text[]) RETURNS text
IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE
    value_of CONSTANT jsonb := jsonb_object(pairs);
BEGIN
    RETURN (SELECT string_agg(coalesce(piece.parts[2], value_of ->> piece.parts[1]), '' ORDER BY piece.place)
            FROM regexp_matches(template, '[{](\w+)[}]|([^{]+)', 'g') WITH ORDINALITY AS piece (parts, place));
END;
$$;

-- 32 hex digits, for names and for noticing changes.  A server in FIPS mode has no md5().
CREATE FUNCTION pg_temp.digest(content text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT left(encode(sha256(convert_to(content, 'UTF8')), 'hex'), 32);
$$;

CREATE FUNCTION pg_temp.dollar_quoted(body text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT concat(quote.mark, E'\n', body, E'\n', quote.mark)
    FROM (SELECT CASE
                     WHEN strpos(body, repeat('$', 2)) = 0 THEN repeat('$', 2)
                     ELSE '$_' || pg_temp.digest(body) || '$'
                 END) AS quote (mark);
$$;

CREATE FUNCTION pg_temp.qualified(schema_id oid, name text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('%s.%I', schema_id::regnamespace, name);
$$;

CREATE FUNCTION pg_temp.name_list(names text[], separator text DEFAULT ', ') RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT string_agg(quote_ident(item.name), separator ORDER BY item.place)
    FROM unnest(names) WITH ORDINALITY AS item (name, place);
$$;

-- The longest beginning of a name that fits in so many bytes.
CREATE FUNCTION pg_temp.clip(name text, bytes int) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT left(name, max(prefix.length))
    FROM generate_series(0, bytes) AS prefix (length)
    WHERE octet_length(left(name, prefix.length)) <= bytes;
$$;

CREATE FUNCTION pg_temp.regex_quoted(literal text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT regexp_replace(literal, '[][\\^$.|?*+(){}]', '\\\&', 'g');
$$;

-- One argument of a command, for a POSIX shell.
CREATE FUNCTION pg_temp.shell_quoted(argument text) RETURNS text
IMMUTABLE STRICT LANGUAGE sql AS $$
    SELECT CASE
               WHEN argument ~ '^[\w.]+$' THEN argument
               WHEN argument !~ '["$`\\!]' THEN format('"%s"', argument)
               ELSE '''' || replace(argument, '''', $quote$'\''$quote$) || ''''
           END;
$$;

-- Splits a definition as PostgreSQL prints it.  A string is one token, and so
-- are a dotted name and a comparison's operator.
CREATE FUNCTION pg_temp.tokens(definition text)
RETURNS TABLE (place bigint, token text, previous text, before_previous text,
    following text, after_following text)
IMMUTABLE LANGUAGE sql AS $$
    SELECT piece.place, piece.parts[1], lag(piece.parts[1], 1, '') OVER in_order,
           lag(piece.parts[1], 2, '') OVER in_order, lead(piece.parts[1], 1, '') OVER in_order,
           lead(piece.parts[1], 2, '') OVER in_order
    FROM regexp_matches(definition, '''(?:[^'']|'''')*''|(?:"[^"]*"|[\w$.])+|::|[<=>]+|\s+|.', 'g') WITH ORDINALITY
        AS piece (parts, place)
    WINDOW in_order AS (ORDER BY piece.place);
$$;

-- Splits a parsed query, as PostgreSQL stores it: {KIND :field value :field {KIND ...}}.
-- "fields" is a node's own text, without its children.  "label" is the parent's
-- field that holds it, or the list that it is in.
CREATE FUNCTION pg_temp.nodes(tree text)
RETURNS TABLE (id bigint, parent bigint, kind text, label text, fields text)
IMMUTABLE LANGUAGE sql AS $$
    WITH
        -- A brace, and the text up to the next.  A backslash escapes those in names.
        piece AS (SELECT m.place, m.parts[1] = '{' AS opens, m.parts[2] AS content,
                         sum(CASE WHEN m.parts[1] = '{' THEN 1 ELSE -1 END) OVER (ORDER BY m.place) AS depth
                  FROM regexp_matches(tree, '([{}])((?:[^{}\\]|\\.)*)', 'g') WITH ORDINALITY AS m (parts, place)),
        -- A piece belongs to the last node that was opened at its depth.
        owned AS (
            SELECT p.*, max(p.place) FILTER (WHERE p.opens) OVER (PARTITION BY p.depth ORDER BY p.place) AS node
            FROM piece AS p),
        placed AS (SELECT o.*, lag(o.node) OVER in_order AS previous_node,
                          lag(o.content) OVER in_order AS previous_content
                   FROM owned AS o
                   WINDOW in_order AS (ORDER BY o.place)),
    node AS (
        SELECT p.node AS id,
               min(p.previous_node) FILTER (WHERE p.opens) AS parent,
               min(split_part(p.content, ' ', 1)) FILTER (WHERE p.opens) AS kind,
               min(substring(p.previous_content, ':(\w+) [ (<>]*$')) FILTER (WHERE p.opens) AS label,
               string_agg(p.content, '' ORDER BY p.place) || ' ' AS fields
        FROM placed AS p
        WHERE p.node IS NOT NULL
        GROUP BY p.node),
    -- Only the first node of a list has the label before it.
    listed AS (SELECT n.*, count(n.label) OVER (PARTITION BY n.parent ORDER BY n.id) AS list FROM node AS n)
    SELECT l.id, l.parent, l.kind, min(l.label) OVER (PARTITION BY l.parent, l.list), l.fields
    FROM listed AS l;
$$;

-- The type of an expression's node.  Each kind has its own name for that field.
CREATE FUNCTION pg_temp.node_type(fields text) RETURNS oid
IMMUTABLE LANGUAGE sql AS $$
    SELECT substring(fields,
        ' :(?:(?:var|param|agg|win|case|coalesce|minmax|refres|(?:func|op)?result)type|array_typeid) (\d+) ')::oid;
$$;

-- "(name = 'value', ...)", or null if there are no options.
CREATE FUNCTION pg_temp.option_list(options text[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT '(' || string_agg(format('%s = %L',
                                 replace(pg_temp.name_list(string_to_array(o.option_name, '.')), ', ', '.'),
                                 o.option_value),
                             ', ') || ')'
    FROM pg_options_to_table(nullif(options, '{}')) AS o;
$$;

-- Null if the column has that name already.
CREATE FUNCTION pg_temp.rename_statement(relation text, column_name name, new_name name) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('ALTER TABLE %s RENAME %I TO %I', relation, column_name, new_name) WHERE column_name <> new_name;
$$;

CREATE FUNCTION pg_temp.grantee_name(grantee oid) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END;
$$;

-- The statements that give these privileges on a relation, or on a column of it.
CREATE FUNCTION pg_temp.grant_statements(acl aclitem[], relation text, column_name name DEFAULT NULL) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT format('GRANT %s ON %s TO %s%s',
                     string_agg(concat(item.privilege_type, ' (' || quote_ident(column_name) || ')'), ', '),
                     relation, pg_temp.grantee_name(item.grantee),
                     CASE WHEN item.is_grantable THEN ' WITH GRANT OPTION' END)
                 FROM aclexplode(acl) WITH ORDINALITY AS item
                 GROUP BY item.grantee, item.is_grantable
                 ORDER BY min(item.ordinality));
$$;

-- The roles to which our default privileges give a new object.  The kind is
-- that of pg_default_acl.
CREATE FUNCTION pg_temp.default_grantees(kind "char") RETURNS SETOF oid
STABLE LANGUAGE sql AS $$
    SELECT DISTINCT item.grantee
    FROM pg_default_acl AS d
    CROSS JOIN LATERAL aclexplode(d.defaclacl) AS item
    WHERE d.defaclobjtype = kind AND pg_get_userbyid(d.defaclrole) = current_user;
$$;

-- Takes from a new object of ours what those privileges gave to others.  Null if they gave nothing.
CREATE FUNCTION pg_temp.revoke_default_privileges(object text, kind "char") RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('REVOKE ALL ON %s FROM ', object) || string_agg(pg_temp.grantee_name(g.id), ', ')
    FROM pg_temp.default_grantees(kind) AS g (id)
    WHERE g.id = 0 OR pg_get_userbyid(g.id) <> current_user;
$$;

-- Gives a new view just these privileges, whatever the default ones of our role are.
CREATE FUNCTION pg_temp.privilege_statements(view_name text, owner_id oid, acl aclitem[]) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT format('REVOKE ALL ON %s FROM %s', view_name, string_agg(pg_temp.grantee_name(holder.id), ', '))
        || pg_temp.grant_statements(coalesce(acl, acldefault('r', owner_id)), view_name)
    FROM (SELECT owner_id UNION SELECT pg_temp.default_grantees('r')) AS holder (id);
$$;

-- The statement that gives an object its comment again, or null if it has none.
CREATE FUNCTION pg_temp.comment_statement(object text, catalog regclass, id oid, part int DEFAULT 0) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('COMMENT ON %s IS %L', object, d.description)
    FROM pg_description AS d
    WHERE d.classoid = catalog AND d.objoid = id AND d.objsubid = part;
$$;

-- A type and, if it is a domain, those beneath it, down to the base type.
CREATE FUNCTION pg_temp.type_chain(outer_type regtype) RETURNS regtype[]
STABLE STRICT LANGUAGE plpgsql AS $$
DECLARE
    beneath CONSTANT regtype :=
        (SELECT t.typbasetype FROM pg_type AS t WHERE t.oid = outer_type AND t.typtype = 'd');
BEGIN
    RETURN ARRAY[outer_type] || pg_temp.type_chain(beneath);
END;
$$;

CREATE FUNCTION pg_temp.base_type(outer_type regtype) RETURNS regtype
STABLE LANGUAGE plpgsql AS $$
DECLARE
    chain CONSTANT regtype[] := pg_temp.type_chain(outer_type);
BEGIN
    RETURN chain[cardinality(chain)];
END;
$$;

-- Null unless the type is an array, or a domain over one.
CREATE FUNCTION pg_temp.element_type(outer_type regtype) RETURNS regtype
STABLE LANGUAGE sql AS $$
    SELECT t.typelem FROM pg_type AS t WHERE t.oid = pg_temp.base_type(outer_type) AND t.typcategory = 'A';
$$;
