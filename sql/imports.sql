-- Imports and the uuid casts.  The vectors pin these mappings for good.
\pset format unaligned

SELECT scheme, count(*)
FROM imports, LATERAL (VALUES (lower(source)), (upper(source))) AS spelling (s)
WHERE id = CASE scheme
    WHEN 'uuid' THEN muid_from_uuid(s::uuid)
    WHEN 'ulid' THEN muid_from_ulid(s)
    WHEN 'xid' THEN muid_from_xid(s)
    WHEN 'kid' THEN muid_from_kid(s)
    WHEN 'smolid' THEN muid_from_smolid(s)
END::text
GROUP BY scheme ORDER BY scheme;

-- A smolid as a number is the first 64 bits of its text, even if negative.
SELECT count(*), count(*) FILTER (WHERE number < 0) AS negative
FROM (SELECT source FROM imports WHERE scheme = 'smolid' UNION VALUES ('7nty32dyhvo2w')) s,
     LATERAL (SELECT left(string_agg((strpos('abcdefghijklmnopqrstuvwxyz234567', c) - 1)::bit(5)::text,
                                     '' ORDER BY i), 64)::bit(64)::bigint AS number
              FROM string_to_table(source, NULL) WITH ORDINALITY AS t (c, i)) n
WHERE muid_from_smolid(number) = muid_from_smolid(source);

SELECT count(*) FROM valid
WHERE text::muid::uuid = uuid AND uuid::muid::text = text AND muid_from_uuid(uuid)::text = text;
SELECT array_agg(text ORDER BY text::muid) = array_agg(text ORDER BY text::muid::uuid) AS ordered
FROM valid;

SELECT e.* FROM unnest(ARRAY[
    $$muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZ')$$,
    $$muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZU')$$,
    $$muid_from_ulid('81KBQNFXBG2NH2QZ9SGRYGQBZP')$$,
    $$muid_from_ulid('7ZZZZZZZZZZZZZZZZZZZZZZZZZ')$$,
    $$muid_from_xid('d4pggbl1bohtol8dtmmw')$$,
    $$muid_from_xid('d4pggbl1bohtol8dtmmh')$$,
    $$muid_from_xid('d4pggbl1bohtol8dtmmg ')$$,
    $$muid_from_kid('06efynznf03ymhba')$$,
    $$muid_from_kid('zzzzzzzzzzzzzzzz')$$,
    $$muid_from_kid('')$$,
    $$muid_from_smolid('anty32dyhvo2é')$$,
    $$muid_from_smolid('anty32dyhvo2x')$$,
    $$muid_from_smolid('aaaaaaaaaaaaa')$$,
    $$muid_from_smolid(-1)$$,
    $$muid_from_uuid('019aef57-f570-42ca-acc1-9c4a7dfe33cc')$$,
    $$muid_from_uuid('019aef57-f570-72ca-ccc1-9c4a7dfe33cc')$$,
    $$muid_from_uuid('0a185379-a525-78e6-8000-000000f18601')$$,
    $$'019aef57-f570-42ca-acc1-9c4a7dfe33cc'::uuid::muid$$,
    $$'00000000-0000-7000-8000-000000f42400'::uuid::muid$$]) call,
    error_of('SELECT ' || call) e;
