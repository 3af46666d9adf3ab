-- Input and output, against the vectors, in both editions.
\pset format unaligned

SELECT count(*) FROM valid
WHERE muid_send(text::muid) = decode(hex, 'hex')
  AND muid_send(text::varchar::muid) = decode(hex, 'hex')
  AND muid_send(text::char(20)::muid) = decode(hex, 'hex')
  AND bytea_to_muid(decode(hex, 'hex'))::text = text
  AND muid_or_null(text)::text = text
  AND muid_is_valid(text) AND muid_is_valid(decode(hex, 'hex'));

-- Whatever the database's collation, and whichever function made them.
SELECT array_agg(hex ORDER BY text::muid) = array_agg(hex ORDER BY decode(hex, 'hex')) AS cast,
       array_agg(hex ORDER BY muid_or_null(text)) = array_agg(hex ORDER BY decode(hex, 'hex')) AS or_null,
       array_agg(hex ORDER BY uuid_to_muid(uuid)) = array_agg(hex ORDER BY decode(hex, 'hex')) AS uuid,
       max(text::muid)
FROM valid;

-- Each invalid vector is refused with its cause, by every way in.
SELECT i.cause, e.state, brief(e.detail), muid_is_valid(input) AS valid, muid_or_null(input) IS NULL AS null,
       e = error_of(format('SELECT %L::text::muid', input)) AS same_by_cast
FROM invalid i, error_of(format('SELECT %L::muid', input)) e
WHERE form = 'text' AND strpos(e.detail, i.cause) > 0;

SELECT i.cause, e.state, e.detail, muid_is_valid(decode(input, 'hex')) AS valid
FROM invalid i, error_of(format('SELECT bytea_to_muid(%L)', '\x' || input)) e
WHERE form = 'hex' AND strpos(e.detail, i.cause) > 0;

SELECT state, length(message) < 120 AS short, detail FROM error_of($$SELECT repeat('é', 50000000)::muid$$);
SELECT muid_is_valid(repeat('A', 100000)), muid_is_valid(NULL::text) IS NULL AS strict;

-- A column that holds other keys too can be joined to a muid.
SELECT ref, id FROM (VALUES ('42'), ('0000000000000Ezx'), (NULL)) AS refs (ref)
LEFT JOIN (SELECT text::muid FROM valid) AS keys (id) ON id = muid_or_null(ref) ORDER BY ref;

-- Arrays, rows and JSON.
SELECT '{A2kXZ3W14Yc8Pl20,NULL,0000000000000Ezx}'::muid[] AS ids,
       '{A2kXZ3W14Yc8Pl20}'::text[]::muid[]::text[] AS through_text;
SELECT state FROM error_of($$SELECT '{A2kXZ3W14Yc8Pl21}'::muid[]$$);
SELECT to_jsonb(r) FROM (SELECT 'A2kXZ3W14Yc8Pl20'::muid AS id, ARRAY['0000000000000Ezx'::muid] AS ids) r;
SELECT * FROM jsonb_to_record('{"id": "A2kXZ3W14Yc8Pl20", "ids": ["0000000000000Ezx"]}') AS r (id muid, ids muid[]);

-- Queries on other types mean what they did.
SELECT pg_typeof(max('a'::varchar)), pg_typeof(min('a')), 'a'::varchar < 'b'::name AS less;
SELECT state FROM error_of($$SELECT 'a'::varchar < now()$$);
