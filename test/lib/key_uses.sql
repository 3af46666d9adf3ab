-- Draws expressions over keys from PostgreSQL's own catalog, for migrate_uses.pl.

-- What an argument can be: keys, arrays and rows of them, and other values.
CREATE TEMP TABLE operand (text text, type regtype, has_key boolean);
INSERT INTO operand VALUES
    ('id', 'int8', true), ('parent', 'int8', true),
    ('ARRAY[id, parent]', 'int8[]', true), ('ARRAY[parent, id]', 'int8[]', true), ('ARRAY[parent]', 'int8[]', true),
    ('ROW(level, id)', 'record', true), ('ROW(level, parent)', 'record', true),
    ('1', 'int4', false), ('1::int8', 'int8', false), ('''{1}''::int4[]', 'int4[]', false), (''',''::text', 'text', false),
    ('true', 'bool', false);

-- A function that takes only the old type cannot even be parsed with the new one.  So these take any type.
CREATE TEMP VIEW callable AS
SELECT p.oid, p.proname, p.prokind, p.proargtypes::regtype[] AS types,
       (SELECT min(o.oprname) FROM pg_operator AS o WHERE o.oprcode = p.oid AND o.oprkind = 'b') AS operator
FROM pg_proc AS p
WHERE p.pronamespace = 'pg_catalog'::regnamespace AND p.provolatile <> 'v' AND p.proname !~ '^(pg_(?!column_size|typeof)|satisfies_)'
  AND (EXISTS (SELECT FROM unnest(p.proargtypes) AS t WHERE t::regtype::text ~ 'any|record') OR p.proname ~ '^(int8(eq|lt|pl)|hashint8)$');

CREATE FUNCTION pg_temp.fits(argument regtype, parameter regtype) RETURNS boolean
RETURN argument = parameter OR parameter::text IN ('"any"', 'anyelement', 'anycompatible')
    OR parameter::text ~ CASE WHEN argument::text ~ ']' THEN '^any(compatible)?array' ELSE 'nonarray' END;

CREATE FUNCTION pg_temp.draw_call(called callable) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    parameter regtype;
    arguments text[];
BEGIN
    FOREACH parameter IN ARRAY called.types LOOP
        arguments := arguments || (SELECT o.text FROM operand AS o WHERE pg_temp.fits(o.type, parameter)
                                   ORDER BY random() - o.has_key::int * 0.7 LIMIT 1);
    END LOOP;
    RETURN CASE
        WHEN called.operator IS NOT NULL THEN format('(%s %s %s)', arguments[1], called.operator, arguments[2])
        WHEN called.prokind = 'f' THEN format('%I(%s)', called.proname, array_to_string(arguments, ', '))
        ELSE format('%I(%s) OVER (PARTITION BY level ORDER BY name)', called.proname, array_to_string(arguments, ', '))
    END;
END $$;

-- Syntax that is in no catalog.
CREATE TEMP TABLE special (text text);
INSERT INTO special VALUES
    ('id'), ('coalesce(parent, id)'), ('nullif(parent, id)'), ('greatest(id, parent)'), ('parent IS DISTINCT FROM id'),
    ('CASE id WHEN parent THEN 1 END'), ('(level, parent) < (level, id)'), ('(level, parent) = (level, id)'), ('id = ANY (ARRAY[parent])'),
    ('id < ALL (ARRAY[parent])'), ('(ARRAY[id, parent])[2]'), ('ROW(id, parent) IS NULL'), ('ROW(id)::text'), ('ARRAY[id]::text[]'),
    ('id IN (SELECT parent FROM customers)'), ('id > ANY (SELECT parent FROM customers)'), ('(SELECT max(ARRAY[c.id]) FROM customers c)'),
    ('ARRAY(SELECT c.name FROM customers c ORDER BY c.id)'), ('ARRAY(SELECT c.name FROM customers c ORDER BY ARRAY[c.id])'),
    ('ARRAY(SELECT c.name FROM customers c ORDER BY ROW(c.level, c.id))'), ('(SELECT array_agg(c.name ORDER BY c.id) FROM customers c)'),
    ('(SELECT array_agg(DISTINCT c.id) FROM customers c)'), ('(SELECT count(DISTINCT c.parent) FROM customers c)'),
    ('(SELECT percentile_disc(0.2) WITHIN GROUP (ORDER BY c.id) FROM customers c)'), ('rank() OVER (ORDER BY id)'),
    ('count(*) OVER (PARTITION BY parent)'), ('(SELECT md5(s::text) FROM (SELECT id) AS s)'), ('hash_array(ARRAY(SELECT id))'),
    ('(SELECT s < t FROM (SELECT id) AS s, (SELECT parent) AS t)'), ('length(customers::text)'), ('(SELECT 1 FROM (VALUES (id)) v (x) WHERE x > parent)');

-- Makes a view of each expression that works, and of some conditions also a check, an index and a policy.
CREATE FUNCTION pg_temp.define(seed float8, rounds int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    expression text;
    number int := 0;
    statement text;
BEGIN
    PERFORM setseed(seed);
    FOR expression IN
        SELECT s.text FROM special AS s
        UNION
        SELECT pg_temp.draw_call(c) FROM (SELECT callable FROM callable ORDER BY oid) AS ordered (c), generate_series(1, rounds)
        ORDER BY 1
    LOOP
        CONTINUE WHEN expression !~ 'id|parent|customers';
        number := number + 1;
        FOREACH statement IN ARRAY ARRAY[
            'CREATE VIEW use_%s AS SELECT name, %s AS result FROM customers; SELECT count(use_%1$s::text) FROM use_%1$s',
            'ALTER TABLE customers ADD CONSTRAINT check_%s CHECK (name NOT IN (%3$s) OR (%2$s) IS TRUE)',
            'CREATE INDEX index_%s ON customers (name) WHERE %s',
            'CREATE POLICY policy_%s ON customers USING (%s)']
        LOOP
            CONTINUE WHEN statement !~ 'VIEW' AND random() < 0.5;
            BEGIN
                -- A check holds for just those rows for which its condition is true now.
                EXECUTE format(statement, number, expression, CASE WHEN statement ~ 'CHECK' THEN pg_temp.names_where(expression) END);
            EXCEPTION WHEN OTHERS THEN
            END;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION pg_temp.names_where(condition text, OUT names text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT coalesce(string_agg(quote_literal(name), '', '' ORDER BY name), ''NULL'') FROM customers WHERE %s', condition) INTO names;
END $$;
