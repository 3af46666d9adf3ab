-- Input, output and casts, against the vectors.
\pset format unaligned

SELECT count(*) FROM valid
WHERE muid_in(text::cstring)::bytea = decode(hex, 'hex')
  AND text::muid::bytea = decode(hex, 'hex')
  AND text::varchar::muid::bytea = decode(hex, 'hex')
  AND text::char(20)::muid::bytea = decode(hex, 'hex')
  AND muid_out(decode(hex, 'hex')::muid)::text = text
  AND decode(hex, 'hex')::muid::text = text
  AND muid_is_valid(text) AND muid_is_valid(decode(hex, 'hex'));

-- Each invalid vector is refused with its cause, by every way in.
SELECT i.cause, e.state, e.detail, e.hint, muid_is_valid(input) AS valid,
       e = error_of(format('SELECT %L::text::muid', input)) AS same_by_cast
FROM invalid i, error_of(format('SELECT %L::muid', input)) e
WHERE form = 'text' AND strpos(e.detail, i.cause) > 0;

SELECT i.cause, e.state, e.detail, muid_is_valid(decode(input, 'hex')) AS valid
FROM invalid i, error_of(format('SELECT %L::bytea::muid', '\x' || input)) e
WHERE form = 'hex' AND strpos(e.detail, i.cause) > 0;

-- The usual first cursors point to the ends of the range.
SELECT cursor, hint
FROM unnest('{0000000000000000, 0, "", 00000000-0000-0000-0000-000000000000, zzzzzzzzzzzzzzzz,
              ffffffff-ffff-ffff-ffff-ffffffffffff, 0000000000000000z}'::text[]) cursor,
     error_of(format('SELECT gen_muid() > %L', cursor));

-- Messages hold no control characters, and are short for any input.
SELECT message, detail FROM error_of($$SELECT E'A2kXZ3W1\x01Yc8Pl20'::muid$$);
SELECT message, detail FROM error_of($$SELECT E'A2kXZ3W14Yc8Pl20\r'::muid$$);
SELECT message, detail FROM error_of($$SELECT ('x' || repeat('é', 50000000))::muid$$);
SELECT muid_is_valid(repeat('A', 100000)), muid_is_valid(NULL::text) IS NULL AS strict;

-- Assignment in both directions; only padding is ignored in a char(n).
CREATE TABLE assigned (id muid, t text, v varchar(16), c char(18));
INSERT INTO assigned (id) SELECT 'A2kXZ3W14Yc8Pl20'::char(20);
INSERT INTO assigned (id) SELECT '\x00000000000000000000e139'::bytea;
UPDATE assigned SET t = id, v = id, c = id RETURNING *, pg_column_size(id);
SELECT detail FROM error_of($$SELECT ' A2kXZ3W14Yc8Pl20'::char(20)::muid$$);
DROP TABLE assigned;

-- Arrays, rows and JSON.
SELECT '{A2kXZ3W14Yc8Pl20,NULL,0000000000000Ezx}'::muid[] AS ids,
       '{A2kXZ3W14Yc8Pl20}'::text[]::muid[]::text[] AS through_text;
SELECT state FROM error_of($$SELECT '{A2kXZ3W14Yc8Pl21}'::muid[]$$);
SELECT to_jsonb(r) FROM (SELECT 'A2kXZ3W14Yc8Pl20'::muid AS id, ARRAY['0000000000000Ezx'::muid] AS ids) r;
SELECT * FROM jsonb_to_record('{"id": "A2kXZ3W14Yc8Pl20", "ids": ["0000000000000Ezx"]}') AS r (id muid, ids muid[]);

-- Queries on other types mean what they did.
SELECT pg_typeof(max('a'::varchar)), pg_typeof(min('a')), 'a'::varchar < 'b'::name AS less;
SELECT state FROM error_of($$SELECT 'a'::varchar < now()$$);
