-- Hash values are stored data.  They are PostgreSQL's own hash of the 12 bytes.
\pset format unaligned
CREATE FUNCTION hash_bytes(bytea) RETURNS int
    AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT;
CREATE FUNCTION hash_bytes(bytea, bigint) RETURNS bigint
    AS 'hashvarlenaextended' LANGUAGE internal IMMUTABLE STRICT;
SELECT count(*) FROM valid
WHERE muid_hash(text) = hash_bytes(decode(hex, 'hex'))
  AND muid_hash_extended(text, 42) = hash_bytes(decode(hex, 'hex'), 42)
  AND muid_hash_extended(text, 0)::bit(32) = muid_hash(text)::bit(32);

-- Pinned, for little-endian and big-endian machines.
SELECT (muid_hash(id), muid_hash_extended(id, 42))
       IN ((-1845492527, 7550795332912108956), (1797215699, 3685062039740173810)) AS pinned
FROM CAST('9rMegDyH7MukvRLc' AS muid) id;

CREATE TABLE spread (id muid PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO spread SELECT nth(n) FROM generate_series(1, 10000) n;
SELECT count(*) BETWEEN 4800 AND 5200 AS even FROM spread_0;
SELECT count(*), plan_of('SELECT FROM spread WHERE id = nth(5)') !~ 'Append' AS pruned
FROM spread WHERE id = nth(5);

DROP TABLE spread;
DROP FUNCTION hash_bytes(bytea), hash_bytes(bytea, bigint);
