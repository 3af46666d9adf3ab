-- rewrite.sql: adapts a definition's text to the new keys.
--
-- There is one rewrite.  A varchar or a domain is printed with a cast wherever it
-- is compared, as in (o.customer_id)::text = (c.id)::text, which would go on to
-- cast the muids.  We remove a cast only if it is of a bare column, is an operand
-- of =, <>, IS DISTINCT FROM or IN, and the parser says that the column is a key.
--
-- A revert also takes the schema off muid's operators.

-- What to run in place of a definition's text.
CREATE FUNCTION pg_temp.rewritten(wanted_catalog regclass, wanted_id oid, wanted_text text) RETURNS text
STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce((SELECT r.rewritten
                     FROM trial_outcome AS r
                     WHERE r.catalog = wanted_catalog AND r.id = wanted_id AND r.original = wanted_text),
                    wanted_text);
END;
$$;

-- The operators' stand-ins, min() and max() can be printed with muid's schema, which has none for the old type.
CREATE FUNCTION pg_temp.without_muid_schema(definition_text text) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT string_agg(
        CASE
            WHEN t.token IN (schema.prefix || 'min', schema.prefix || 'max') AND t.following = '('
                THEN substr(t.token, length(schema.prefix) + 1)
            -- What surrounds the operator in OPERATOR(public.=).
            WHEN t.token = 'OPERATOR' AND t.after_following = schema.prefix THEN ''
            WHEN t.previous = 'OPERATOR' AND t.following = schema.prefix THEN ''
            WHEN t.before_previous = 'OPERATOR' AND t.token = schema.prefix THEN ''
            WHEN t.before_previous = schema.prefix AND t.token = ')' THEN ''
            ELSE t.token
        END,
        '' ORDER BY t.place)
    FROM (SELECT job.muid_schema || '.' FROM job) AS schema (prefix)
    CROSS JOIN pg_temp.tokens(definition_text) AS t;
$$;

-- Splits a definition into pieces, and numbers the casts that might be removed.  Such a cast is one piece.
CREATE FUNCTION pg_temp.cast_pieces(definition_text text)
RETURNS TABLE (place int, piece text, cast_number bigint, operand text, cast_type text)
STABLE LANGUAGE plpgsql AS $$
DECLARE
    tokens CONSTANT text[] := ARRAY(SELECT t.token FROM pg_temp.tokens(definition_text) AS t ORDER BY t.place);
    -- A cast to any other type could lose a part of the key.
    harmless_types CONSTANT text[] := ARRAY(
        SELECT pg_temp.base_type(used.old_type)::text
        FROM (SELECT DISTINCT c.old_type FROM changed_column AS c) AS used
        UNION
        VALUES ('text'), ('bpchar'));
    -- The tokens of "(column)::type", and those of " IS DISTINCT FROM ".
    cast_length CONSTANT int := 5;
    operator_length CONSTANT int := 7;
    casts_found int := 0;
    before text;
    after text;
BEGIN
    place := 1;
    WHILE place <= cardinality(tokens) LOOP
        piece := array_to_string(tokens[place:place + cast_length - 1], '');
        operand := tokens[place + 1];
        cast_type := tokens[place + cast_length - 1];
        cast_number := NULL;

        IF piece = format('(%s)::%s', operand, cast_type) AND operand !~ '^''' AND cast_type = ANY (harmless_types) THEN
            before := array_to_string(tokens[place - operator_length:place - 1], '');
            after := array_to_string(tokens[place + cast_length:place + cast_length + operator_length], '');
            IF (before ~ '[(]$' AND after ~ '^ (=|<>|IS DISTINCT FROM|IN) ')
                OR (before ~ ' (=|<>|IS DISTINCT FROM) $' AND after ~ '^[)]')
            THEN
                casts_found := casts_found + 1;
                cast_number := casts_found;
            END IF;
        END IF;

        IF cast_number IS NULL THEN
            piece := tokens[place];
        END IF;
        RETURN NEXT;
        place := place + CASE WHEN cast_number IS NULL THEN 1 ELSE cast_length END;
    END LOOP;
END;
$$;

CREATE FUNCTION pg_temp.count_casts(definition_text text) RETURNS bigint
STABLE LANGUAGE sql AS $$
    SELECT count(p.cast_number) FROM pg_temp.cast_pieces(definition_text) AS p;
$$;

CREATE FUNCTION pg_temp.without_casts(definition_text text, cast_numbers bigint[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT string_agg(CASE WHEN p.cast_number = ANY (cast_numbers) THEN p.operand ELSE p.piece END,
                      '' ORDER BY p.place)
    FROM pg_temp.cast_pieces(definition_text) AS p;
$$;

-- A query that parses only if the operand of the given cast is a key.  The other
-- casts become calls that leave a key as it is, and cast anything else.
CREATE FUNCTION pg_temp.probe(query text, probed_number bigint) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT string_agg(CASE
                          WHEN p.cast_number IS NULL THEN p.piece
                          WHEN p.cast_number = probed_number THEN format('pg_temp.only_a_key(%s)', p.operand)
                          ELSE format('pg_temp.cast_unless_key(%s, NULL::%s)', p.operand, p.cast_type)
                      END,
                      '' ORDER BY p.place)
    FROM pg_temp.cast_pieces(query) AS p;
$$;

-- The numbers of the casts whose operands are proved to be keys.
CREATE FUNCTION pg_temp.casts_of_keys(query text) RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    proved bigint[] := '{}';
BEGIN
    FOR cast_number IN 1..pg_temp.count_casts(query) LOOP
        IF pg_temp.try_view('probe', pg_temp.probe(query, cast_number)) IS NULL THEN
            proved := proved || cast_number::bigint;
            DROP VIEW pg_temp.probe;
        END IF;
    END LOOP;
    RETURN proved;
END;
$$;
