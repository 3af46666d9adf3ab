-- Prefixed and sealed ids, against the vectors, in both editions.
\pset format unaligned
\getenv srcdir PG_ABS_SRCDIR
\cd :srcdir
CREATE TEMP TABLE sealed (id muid, prefix text, key text, public text);
CREATE TEMP TABLE unsealable (input text, prefix text, key text, cause text);
\copy sealed FROM 'test/vectors/sealed.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
\copy unsealable FROM 'test/vectors/sealed-invalid.tsv' (FORMAT csv, DELIMITER E'\t', HEADER, NULL '-')
\set id A2kXZ3W14Yc8Pl20
\set sealed cus_5nOGgUfkU3hqL5TxFykV2B
\set key '\\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f'
\set new_key '\\x81eebd21bdc192b2b51ba883e94a7853d0a19416ed0c8d9546677498dc0f48dc'

-- Prefixed ids need no pgcrypto.
SELECT count(*) FROM sealed
WHERE muid_prefixed(id, prefix) = prefix || '_' || id::text AND muid_from_prefixed(prefix || '_' || id::text, prefix) = id;
SELECT input, e.state, e.message, e.detail
FROM unnest(ARRAY['', :'id', 'ord_' || :'id', 'cus_x_' || :'id', 'cus_', :'sealed', 'cus_A2kXZ3W14Yc8Pl2é', 'cus_A2kXZ3W14Yc8PI20']) input,
     error_of(format($$SELECT muid_from_prefixed(%L, 'cus')$$, input)) e;
SELECT * FROM error_of(format($$SELECT muid_seal(%L, 'cus', %L)$$, :'id', :'key'));
SELECT * FROM error_of(format($$SELECT muid_unseal(%L, 'cus', %L)$$, :'sealed', :'key'));

CREATE SCHEMA "off the path";
CREATE EXTENSION pgcrypto SCHEMA "off the path";

SELECT count(*) FROM sealed
WHERE muid_seal(id, prefix, decode(key, 'hex')) = public AND muid_unseal(public, prefix, decode(key, 'hex')) = id;
SELECT cause, e.*, count(*)
FROM unsealable, error_of(format('SELECT muid_unseal(%L, %L, %L)', input, prefix, '\x' || key)) e
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1;

-- Every key unseals, wherever it stands.
SELECT count(*) FROM sealed
WHERE muid_unseal(public, prefix, :'new_key', :'key') = id
  AND muid_unseal(public, prefix, VARIADIC ARRAY[:'key', sha256('other'), :'new_key']) = id;

-- What unsealed in one row does not in the next, with another key or prefix.
SELECT detail FROM error_of(format($$SELECT muid_unseal(%L, 'cus', key) FROM unnest(ARRAY[%L, %L]::bytea[]) key$$,
                                   :'sealed', :'key', :'new_key'));
SELECT detail FROM error_of(format($$SELECT muid_unseal(p || %L, p, %L) FROM unnest('{cus,ord}'::text[]) p$$,
                                   substr(:'sealed', 4), :'key'));

-- Every change of one character: 26 places, and 62 other characters for each.
SELECT split_part(e.detail, ' ', 2) AS cause, count(*)
FROM generate_series(1, 26) place,
     string_to_table('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_', NULL) other,
     overlay(:'sealed' PLACING other FROM place) changed,
     error_of(format($$SELECT muid_unseal(%L, 'cus', %L)$$, changed, :'key')) e
WHERE changed <> :'sealed' GROUP BY 1 ORDER BY 1;

-- Large input.
SELECT detail FROM error_of(format($$SELECT muid_unseal('cus_' || repeat('é', 5000000), 'cus', %L)$$, :'key'));
SELECT detail FROM error_of($$SELECT muid_from_prefixed(repeat('_', 5000000), 'cus')$$);
CREATE TEMP TABLE toasted AS SELECT 'cus_' || repeat('z', size) AS input FROM unnest('{5000,5000000}'::int[]) size;
SELECT e.detail
FROM toasted, error_of(format($$SELECT muid_from_prefixed(input, 'cus') FROM toasted WHERE ctid = %L$$, ctid)) e;

-- A bad prefix, in each function.
SELECT e.*, count(*)
FROM unnest(ARRAY['', 'Cus', '_cus', 'cus_', 'c1', 'é', E'cus\n', repeat('x', 64), :'key']) prefix,
     unnest(ARRAY['muid_prefixed(%1$L, %2$L)', 'muid_from_prefixed(%1$L, %2$L)',
                  'muid_seal(%1$L, %2$L, %3$L)', 'muid_unseal(%1$L, %2$L, %3$L)']) call,
     error_of('SELECT ' || format(call, :'id', prefix, :'key')) e
GROUP BY 1, 2, 3, 4;

-- A bad key, even behind one that fits.
SELECT e.state, e.message, e.detail
FROM unnest(ARRAY[$$muid_seal(%1$L, 'cus', '')$$, $$muid_seal(%1$L, 'cus', substr(%3$L::bytea, 17))$$,
                  $$muid_unseal(%2$L, 'cus', %3$L, %3$L::bytea || 'x')$$, $$muid_unseal(%2$L, 'cus', %3$L, NULL)$$,
                  $$muid_unseal(%2$L, 'cus', NULL)$$, $$muid_unseal(%2$L, 'cus', VARIADIC '{}')$$]) call,
     error_of('SELECT ' || format(call, :'id', :'sealed', :'key')) e;
SELECT num_nulls(muid_prefixed(NULL, 'cus'), muid_from_prefixed(NULL, 'cus'),
                 muid_seal(NULL, 'cus', :'key'), muid_unseal(NULL, 'cus', :'key'));

-- The cast names the function, but not for a TypeID or a bad prefix.
SELECT right(input, 32) AS input, e.state, e.hint
FROM unnest(ARRAY['cus_' || :'id', :'sealed', repeat('x', 60) || :'sealed', repeat('x', 61) || :'sealed',
                  'Cus_' || :'id', 'cus_01h455vb4pex5vsknk084sn02q']) input,
     error_of(format('SELECT %L::muid', input)) e;

SET client_min_messages = warning;
DROP SCHEMA "off the path" CASCADE;
