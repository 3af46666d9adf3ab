-- Imports and UUIDs, in both editions.  The vectors pin these mappings for good.
\pset format unaligned

SELECT scheme, count(*)
FROM imports, unnest(CASE scheme WHEN 'ksuid' THEN ARRAY[source] ELSE ARRAY[lower(source), upper(source)] END) s
WHERE id = CASE scheme
    WHEN 'uuid' THEN muid_from_uuid(s::uuid)
    WHEN 'ulid' THEN muid_from_ulid(s)
    WHEN 'ulid-uuid' THEN muid_from_ulid(s::uuid)
    WHEN 'typeid' THEN muid_from_typeid(s)
    WHEN 'objectid' THEN muid_from_objectid(s)
    WHEN 'ksuid' THEN muid_from_ksuid(s)
    WHEN 'snowflake' THEN muid_from_snowflake(s::bigint, '2015-01-01 00:00:00.000999+00')
    WHEN 'xid' THEN muid_from_xid(s)
    WHEN 'kid' THEN muid_from_kid(s)
    WHEN 'smolid' THEN muid_from_smolid(s)
END::text
GROUP BY scheme ORDER BY scheme COLLATE "C";

-- Two UUIDs from one library, which only the ULID mapping tells apart.
SELECT count(DISTINCT muid_from_uuid(u)) AS as_uuid, count(DISTINCT muid_from_ulid(u)) AS as_ulid
FROM unnest('{01a2ae0f-c126-74a2-8ef4-3e1530e300bc, 01a2ae0f-c126-74a2-8ef5-3de7e8eedcbc}'::uuid[]) u;

-- The ends of the ranges.  An epoch may be before 1970, and is rounded down.
SELECT muid_from_snowflake(1 << 22, '1969-12-31 23:59:59.999999+00') = muid_min('epoch') AS snowflake,
       muid_from_ksuid(repeat('0', 27)) = muid_min(to_timestamp(1400000000)) AS first_ksuid,
       div((muid_inspect(muid_from_ksuid('aWgEPTl1tmebfsQzFP4bxwgy80V'))).unix_ns, 1e9)
           = 1400000000 + 4294967295 AS last_ksuid,
       muid_from_typeid(repeat('a', 63) || '_' || repeat('0', 26)) = muid_min('epoch') AS typeid;

-- Results sort as ids, not as the text that they came from.
SELECT array_agg(n ORDER BY muid_from_objectid(to_hex(n) || repeat('0', 16))) = array_agg(n ORDER BY n) AS sorted
FROM generate_series(1700000000, 1700000200) n;

-- A smolid as a number is the first 64 bits of its text, even if negative.
SELECT count(*), count(*) FILTER (WHERE number < 0) AS negative
FROM (SELECT source FROM imports WHERE scheme = 'smolid' UNION VALUES ('7nty32dyhvo2w')) s,
     LATERAL (SELECT left(string_agg((strpos('abcdefghijklmnopqrstuvwxyz234567', c) - 1)::bit(5)::text,
                                     '' ORDER BY i), 64)::bit(64)::bigint AS number
              FROM string_to_table(source, NULL) WITH ORDINALITY AS t (c, i)) n
WHERE muid_from_smolid(number) = muid_from_smolid(source);

SELECT count(*) FROM valid
WHERE muid_to_uuid(text) = uuid AND uuid_to_muid(uuid)::text = text AND muid_from_uuid(uuid)::text = text;
SELECT array_agg(text ORDER BY text::muid) = array_agg(text ORDER BY muid_to_uuid(text)) AS ordered
FROM valid;

SELECT state, message, brief(detail) FROM unnest(ARRAY[
    $$muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZ')$$,
    $$muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZU')$$,
    $$muid_from_ulid('81KBQNFXBG2NH2QZ9SGRYGQBZP')$$,
    $$muid_from_ulid('7ZZZZZZZZZZZZZZZZZZZZZZZZZ')$$,
    $$muid_from_ulid('ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid)$$,
    $$muid_from_typeid('_01kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_typeid('user__01kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_typeid('user2_01kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_typeid(' user_01kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_typeid('user_01kbqnfxbg2nh2qz9sgrygqbzu')$$,
    $$muid_from_typeid('user_81kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_typeid('user_')$$,
    $$muid_from_typeid(repeat('a', 64) || '_01kbqnfxbg2nh2qz9sgrygqbzp')$$,
    $$muid_from_objectid('58235c55f3b4eec560e1648g')$$,
    $$muid_from_objectid('58235c55f3b4eec560e1648')$$,
    $$muid_from_ksuid('aWgEPTl1tmebfsQzFP4bxwgy80W')$$,
    $$muid_from_ksuid('0fVFXFkuCPjd0dE2drXRLTOsPf-')$$,
    $$muid_from_snowflake(-1, 'epoch')$$,
    $$muid_from_snowflake(0, '1969-12-31 23:59:59.999999+00')$$,
    $$muid_from_snowflake(0, '-infinity')$$,
    $$muid_from_snowflake(0, 'infinity')$$,
    $$muid_from_snowflake(9223372036854775807, '2300-01-01+00')$$,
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
    $$uuid_to_muid('019aef57-f570-42ca-acc1-9c4a7dfe33cc')$$,
    $$uuid_to_muid('00000000-0000-7000-8000-000000f42400')$$]) call,
    error_of('SELECT ' || call) e;
