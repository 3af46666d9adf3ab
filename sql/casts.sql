-- The extension's casts, and the hints in its errors.
\pset format unaligned
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT count(*) FROM valid
WHERE muid_in(text::cstring)::bytea = decode(hex, 'hex')
  AND muid_out(decode(hex, 'hex')::muid)::text = text
  AND text::muid::uuid = uuid AND uuid::muid::text = text
  AND text::muid::timestamptz = muid_time(text);

-- Local times and dates follow the session's zone.
SELECT id::timestamp, id::date FROM CAST('9rMegDyH7MukvRLc' AS muid) id;
SET timezone = 'America/New_York';
SELECT id::timestamp, id::date FROM CAST('9rMegDyH7MukvRLc' AS muid) id;
SET timezone = 'UTC';

SELECT cause, detail, hint FROM invalid, error_of(format('SELECT %L::muid', input))
WHERE form = 'text' AND (hint <> '' OR cause = 'character');
SELECT detail, hint FROM unnest(ARRAY[
    $$muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZU')$$,
    $$'019aef57-f570-42ca-acc1-9c4a7dfe33cc'::uuid::muid$$,
    $$muid_from_uuid('019aef57-f570-42ca-acc1-9c4a7dfe33cc')$$]) call, error_of('SELECT ' || call);

-- The usual first cursors point to the ends of the range.
SELECT cursor, hint
FROM unnest('{0000000000000000, 0, "", 00000000-0000-0000-0000-000000000000, zzzzzzzzzzzzzzzz,
              ffffffff-ffff-ffff-ffff-ffffffffffff, 0000000000000000z}'::text[]) cursor,
     error_of(format('SELECT gen_muid() > %L', cursor));

-- Messages hold no control characters, and are short for any input.
SELECT message, detail FROM error_of($$SELECT E'A2kXZ3W1\x01Yc8Pl20'::muid$$);
SELECT message, detail FROM error_of($$SELECT E'A2kXZ3W14Yc8Pl20\r'::muid$$);
SELECT message, detail FROM error_of($$SELECT ('x' || repeat('é', 50000000))::muid$$);

-- Assignment in both directions; only padding is ignored in a char(n).
CREATE TABLE assigned (id muid, t text, v varchar(16), c char(18));
INSERT INTO assigned (id) SELECT 'A2kXZ3W14Yc8Pl20'::char(20);
INSERT INTO assigned (id) SELECT '\x00000000000000000000e139'::bytea;
UPDATE assigned SET t = id, v = id, c = id RETURNING *, pg_column_size(id);
SELECT detail FROM error_of($$SELECT ' A2kXZ3W14Yc8Pl20'::char(20)::muid$$);
DROP TABLE assigned;
