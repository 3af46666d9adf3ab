\echo Use "CREATE EXTENSION muid" to load this file. \quit

-- The extension is trusted, so this runs as a superuser in a schema that
-- someone else may have prepared.  Hence nothing is created with OR REPLACE,
-- built-in functions are named with their schema, and every function is
-- written in C, where no search_path applies.

--
-- The type
--

CREATE TYPE muid;

CREATE FUNCTION muid_in(cstring) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_out(muid) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_recv(internal) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_send(muid) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

-- In the string category, an IN list of varchar parameters becomes one array.
-- In any other it becomes nested ORs, and a long one overflows the stack.
CREATE TYPE muid (
    INPUT = muid_in, OUTPUT = muid_out, RECEIVE = muid_recv, SEND = muid_send,
    INTERNALLENGTH = 12, ALIGNMENT = char, STORAGE = plain, CATEGORY = 'S'
);

CREATE FUNCTION muid_is_valid(text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'muid_is_valid_text'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_is_valid(bytea) RETURNS boolean
    AS 'MODULE_PATHNAME', 'muid_is_valid_bytea'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON TYPE muid IS 'time-ordered, checksummed 12-byte id';
COMMENT ON FUNCTION muid_in(cstring) IS 'I/O';
COMMENT ON FUNCTION muid_out(muid) IS 'I/O';
COMMENT ON FUNCTION muid_recv(internal) IS 'I/O';
COMMENT ON FUNCTION muid_send(muid) IS 'I/O';
COMMENT ON FUNCTION muid_is_valid(text) IS 'is this the text of a muid?';
COMMENT ON FUNCTION muid_is_valid(bytea) IS 'are these the 12 bytes of a muid?';

--
-- Casts to and from strings and bytes
--
-- Drivers send an id as text or varchar, so those casts in are implicit.  An
-- implicit cast out, or an operator between muid and another type, would then
-- change the meaning of queries that have nothing to do with muid.
--

CREATE FUNCTION text_to_muid(text) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bpchar_to_muid(bpchar) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bytea_to_muid(bytea) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_to_text(muid) RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE CAST (text AS muid) WITH FUNCTION text_to_muid(text) AS IMPLICIT;
CREATE CAST (varchar AS muid) WITH FUNCTION text_to_muid(text) AS IMPLICIT;
CREATE CAST (bpchar AS muid) WITH FUNCTION bpchar_to_muid(bpchar) AS ASSIGNMENT;
CREATE CAST (bytea AS muid) WITH FUNCTION bytea_to_muid(bytea) AS ASSIGNMENT;
CREATE CAST (muid AS text) WITH FUNCTION muid_to_text(muid) AS ASSIGNMENT;
CREATE CAST (muid AS varchar) WITH FUNCTION muid_to_text(muid) AS ASSIGNMENT;
CREATE CAST (muid AS bpchar) WITH FUNCTION muid_to_text(muid) AS ASSIGNMENT;
CREATE CAST (muid AS bytea) WITH FUNCTION muid_send(muid);

COMMENT ON FUNCTION text_to_muid(text) IS 'convert text to muid';
COMMENT ON FUNCTION bpchar_to_muid(bpchar) IS 'convert char(n) to muid';
COMMENT ON FUNCTION bytea_to_muid(bytea) IS 'convert bytea to muid';
COMMENT ON FUNCTION muid_to_text(muid) IS 'convert muid to text';
COMMENT ON CAST (text AS muid) IS 'from the 16 characters';
COMMENT ON CAST (varchar AS muid) IS 'from the 16 characters';
COMMENT ON CAST (bpchar AS muid) IS 'from the 16 characters, ignoring padding';
COMMENT ON CAST (bytea AS muid) IS 'from the 12 bytes';
COMMENT ON CAST (muid AS text) IS 'to the 16 characters';
COMMENT ON CAST (muid AS varchar) IS 'to the 16 characters';
COMMENT ON CAST (muid AS bpchar) IS 'to the 16 characters';
COMMENT ON CAST (muid AS bytea) IS 'to the 12 bytes';

--
-- Comparison
--
-- Without LEAKPROOF, row-level security would keep these out of index scans.
--

CREATE FUNCTION muid_eq(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_ne(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_lt(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_le(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_gt(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_ge(muid, muid) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;

CREATE OPERATOR = (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_eq,
    COMMUTATOR = =, NEGATOR = <>, HASHES, MERGES,
    RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel
);
CREATE OPERATOR <> (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_ne,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
CREATE OPERATOR < (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_lt,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
CREATE OPERATOR <= (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_le,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
CREATE OPERATOR > (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_gt,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
CREATE OPERATOR >= (
    LEFTARG = muid, RIGHTARG = muid, FUNCTION = muid_ge,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);

COMMENT ON FUNCTION muid_eq(muid, muid) IS 'implementation of = operator';
COMMENT ON FUNCTION muid_ne(muid, muid) IS 'implementation of <> operator';
COMMENT ON FUNCTION muid_lt(muid, muid) IS 'implementation of < operator';
COMMENT ON FUNCTION muid_le(muid, muid) IS 'implementation of <= operator';
COMMENT ON FUNCTION muid_gt(muid, muid) IS 'implementation of > operator';
COMMENT ON FUNCTION muid_ge(muid, muid) IS 'implementation of >= operator';
COMMENT ON OPERATOR = (muid, muid) IS 'equal';
COMMENT ON OPERATOR <> (muid, muid) IS 'not equal';
COMMENT ON OPERATOR < (muid, muid) IS 'less than';
COMMENT ON OPERATOR <= (muid, muid) IS 'less than or equal';
COMMENT ON OPERATOR > (muid, muid) IS 'greater than';
COMMENT ON OPERATOR >= (muid, muid) IS 'greater than or equal';

--
-- min and max
--

CREATE FUNCTION muid_smaller(muid, muid) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_larger(muid, muid) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;

CREATE AGGREGATE min(muid) (
    SFUNC = muid_smaller, STYPE = muid, COMBINEFUNC = muid_smaller,
    SORTOP = <, PARALLEL = SAFE
);
CREATE AGGREGATE max(muid) (
    SFUNC = muid_larger, STYPE = muid, COMBINEFUNC = muid_larger,
    SORTOP = >, PARALLEL = SAFE
);

COMMENT ON FUNCTION muid_smaller(muid, muid) IS 'smaller of two';
COMMENT ON FUNCTION muid_larger(muid, muid) IS 'larger of two';
COMMENT ON AGGREGATE min(muid) IS 'earliest of all muid input values';
COMMENT ON AGGREGATE max(muid) IS 'latest of all muid input values';

--
-- btree and hash
--

CREATE FUNCTION muid_cmp(muid, muid) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_sortsupport(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_hash(muid) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_hash_extended(muid, bigint) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;

CREATE OPERATOR CLASS muid_ops DEFAULT FOR TYPE muid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 muid_cmp(muid, muid),
    FUNCTION 2 muid_sortsupport(internal),
    FUNCTION 4 pg_catalog.btequalimage(oid);

CREATE OPERATOR CLASS muid_ops DEFAULT FOR TYPE muid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 muid_hash(muid),
    FUNCTION 2 muid_hash_extended(muid, bigint);

COMMENT ON FUNCTION muid_cmp(muid, muid) IS 'less-equal-greater';
COMMENT ON FUNCTION muid_sortsupport(internal) IS 'sort support';
COMMENT ON FUNCTION muid_hash(muid) IS 'hash';
COMMENT ON FUNCTION muid_hash_extended(muid, bigint) IS 'hash with a seed';
COMMENT ON OPERATOR CLASS muid_ops USING btree IS 'byte order, which is time order';
COMMENT ON OPERATOR FAMILY muid_ops USING btree IS 'byte order, which is time order';
COMMENT ON OPERATOR CLASS muid_ops USING hash IS 'equality';
COMMENT ON OPERATOR FAMILY muid_ops USING hash IS 'equality';

--
-- The generator
--

CREATE FUNCTION gen_muid() RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_generator_status(
    OUT profile text, OUT node_id integer,
    OUT latest_time timestamptz, OUT lead interval)
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_generator_advance(muid) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
CREATE FUNCTION muid_generator_reset() RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;

-- These act on the whole cluster.
REVOKE ALL ON FUNCTION muid_generator_advance(muid) FROM PUBLIC;
REVOKE ALL ON FUNCTION muid_generator_reset() FROM PUBLIC;

COMMENT ON FUNCTION gen_muid() IS 'the cluster''s next id';
COMMENT ON FUNCTION muid_generator_status() IS 'the generator''s profile and position';
COMMENT ON FUNCTION muid_generator_advance(muid) IS 'durably keep later ids above this one';
COMMENT ON FUNCTION muid_generator_reset() IS 'move the generator back to the clock';

--
-- Time
--

CREATE FUNCTION muid_time(muid) RETURNS timestamptz
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_min(timestamptz) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_max(timestamptz) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
CREATE FUNCTION muid_at(timestamptz, slot bigint) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION gen_muid_at(timestamptz) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_inspect(
    muid, OUT created timestamptz, OUT unix_ns numeric,
    OUT discriminator integer, OUT checksum integer)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION make_muid(unix_ns numeric, discriminator integer) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE CAST (muid AS timestamptz) WITH FUNCTION muid_time(muid);

COMMENT ON FUNCTION muid_time(muid) IS 'the id''s time, truncated to microseconds';
COMMENT ON FUNCTION muid_min(timestamptz) IS 'the first id of this microsecond';
COMMENT ON FUNCTION muid_max(timestamptz) IS 'the last id of this microsecond';
COMMENT ON FUNCTION muid_at(timestamptz, bigint) IS 'the id at a slot of this microsecond';
COMMENT ON FUNCTION gen_muid_at(timestamptz) IS 'a new id with this time';
COMMENT ON FUNCTION muid_inspect(muid) IS 'the id''s fields';
COMMENT ON FUNCTION make_muid(numeric, integer) IS 'the id with these fields';
COMMENT ON CAST (muid AS timestamptz) IS 'to the id''s time';

--
-- Partitions
--

CREATE FUNCTION muid_add_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval)
    RETURNS SETOF regclass
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE ROWS 10;
CREATE FUNCTION muid_partitions(parent regclass)
    RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL RESTRICTED ROWS 100;

COMMENT ON FUNCTION muid_add_partitions(regclass, timestamptz, timestamptz, interval)
    IS 'create the missing range partitions of a period';
COMMENT ON FUNCTION muid_partitions(regclass) IS 'partition bounds as times';

--
-- BRIN
--

CREATE FUNCTION muid_brin_distance(internal, internal) RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE OPERATOR CLASS muid_minmax_ops DEFAULT FOR TYPE muid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 pg_catalog.brin_minmax_opcinfo(internal),
    FUNCTION 2 pg_catalog.brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 pg_catalog.brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 pg_catalog.brin_minmax_union(internal, internal, internal);

CREATE OPERATOR CLASS muid_minmax_multi_ops FOR TYPE muid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo(internal),
    FUNCTION 2 pg_catalog.brin_minmax_multi_add_value(internal, internal, internal, internal),
    FUNCTION 3 pg_catalog.brin_minmax_multi_consistent(internal, internal, internal, integer),
    FUNCTION 4 pg_catalog.brin_minmax_multi_union(internal, internal, internal),
    FUNCTION 5 pg_catalog.brin_minmax_multi_options(internal),
    FUNCTION 11 muid_brin_distance(internal, internal);

CREATE OPERATOR CLASS muid_bloom_ops FOR TYPE muid USING brin AS
    OPERATOR 1 =,
    FUNCTION 1 pg_catalog.brin_bloom_opcinfo(internal),
    FUNCTION 2 pg_catalog.brin_bloom_add_value(internal, internal, internal, internal),
    FUNCTION 3 pg_catalog.brin_bloom_consistent(internal, internal, internal, integer),
    FUNCTION 4 pg_catalog.brin_bloom_union(internal, internal, internal),
    FUNCTION 5 pg_catalog.brin_bloom_options(internal),
    FUNCTION 11 muid_hash(muid);

COMMENT ON FUNCTION muid_brin_distance(internal, internal) IS 'BRIN support';
COMMENT ON OPERATOR CLASS muid_minmax_ops USING brin IS 'one range of ids';
COMMENT ON OPERATOR FAMILY muid_minmax_ops USING brin IS 'one range of ids';
COMMENT ON OPERATOR CLASS muid_minmax_multi_ops USING brin IS 'several ranges of ids';
COMMENT ON OPERATOR FAMILY muid_minmax_multi_ops USING brin IS 'several ranges of ids';
COMMENT ON OPERATOR CLASS muid_bloom_ops USING brin IS 'Bloom filter of ids';
COMMENT ON OPERATOR FAMILY muid_bloom_ops USING brin IS 'Bloom filter of ids';

--
-- GiST
--

CREATE TYPE muid_gist_key;

CREATE FUNCTION muid_gist_key_in(cstring) RETURNS muid_gist_key
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_key_out(muid_gist_key) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE TYPE muid_gist_key (
    INPUT = muid_gist_key_in, OUTPUT = muid_gist_key_out,
    INTERNALLENGTH = 24, ALIGNMENT = char, STORAGE = plain
);

CREATE FUNCTION muid_gist_consistent(internal, muid, smallint, oid, internal)
    RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_union(internal, internal) RETURNS muid_gist_key
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_compress(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_penalty(internal, internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_picksplit(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_same(muid_gist_key, muid_gist_key, internal)
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gist_fetch(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

-- The strategy numbers are the common ones of stratnum.h, which lets a
-- built-in function translate them for WITHOUT OVERLAPS.
CREATE OPERATOR CLASS muid_ops DEFAULT FOR TYPE muid USING gist AS
    OPERATOR 18 =, OPERATOR 19 <>,
    OPERATOR 20 <, OPERATOR 21 <=, OPERATOR 22 >, OPERATOR 23 >=,
    FUNCTION 1 muid_gist_consistent(internal, muid, smallint, oid, internal),
    FUNCTION 2 muid_gist_union(internal, internal),
    FUNCTION 3 muid_gist_compress(internal),
    FUNCTION 5 muid_gist_penalty(internal, internal, internal),
    FUNCTION 6 muid_gist_picksplit(internal, internal),
    FUNCTION 7 muid_gist_same(muid_gist_key, muid_gist_key, internal),
    FUNCTION 9 muid_gist_fetch(internal),
    FUNCTION 11 muid_sortsupport(internal),
    STORAGE muid_gist_key;

DO $$
BEGIN
    IF pg_catalog.current_setting('server_version_num')::integer
        OPERATOR(pg_catalog.>=) 180000
    THEN
        ALTER OPERATOR FAMILY muid_ops USING gist ADD FUNCTION 12 ("any", "any")
            pg_catalog.gist_translate_cmptype_common(integer);
    END IF;
END
$$;

COMMENT ON TYPE muid_gist_key IS 'range of ids in a GiST index';
COMMENT ON FUNCTION muid_gist_key_in(cstring) IS 'I/O';
COMMENT ON FUNCTION muid_gist_key_out(muid_gist_key) IS 'I/O';
COMMENT ON FUNCTION muid_gist_consistent(internal, muid, smallint, oid, internal)
    IS 'GiST support';
COMMENT ON FUNCTION muid_gist_union(internal, internal) IS 'GiST support';
COMMENT ON FUNCTION muid_gist_compress(internal) IS 'GiST support';
COMMENT ON FUNCTION muid_gist_penalty(internal, internal, internal) IS 'GiST support';
COMMENT ON FUNCTION muid_gist_picksplit(internal, internal) IS 'GiST support';
COMMENT ON FUNCTION muid_gist_same(muid_gist_key, muid_gist_key, internal)
    IS 'GiST support';
COMMENT ON FUNCTION muid_gist_fetch(internal) IS 'GiST support';
COMMENT ON OPERATOR CLASS muid_ops USING gist IS 'all comparisons';
COMMENT ON OPERATOR FAMILY muid_ops USING gist IS 'all comparisons';

--
-- GIN
--

CREATE FUNCTION muid_gin_extract_value(muid, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gin_extract_query(muid, internal, smallint, internal, internal)
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gin_consistent(internal, smallint, muid, integer, internal, internal)
    RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_gin_compare_partial(muid, muid, smallint, internal)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE OPERATOR CLASS muid_ops DEFAULT FOR TYPE muid USING gin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 muid_cmp(muid, muid),
    FUNCTION 2 muid_gin_extract_value(muid, internal),
    FUNCTION 3 muid_gin_extract_query(muid, internal, smallint, internal, internal),
    FUNCTION 4 muid_gin_consistent(internal, smallint, muid, integer, internal, internal),
    FUNCTION 5 muid_gin_compare_partial(muid, muid, smallint, internal);

COMMENT ON FUNCTION muid_gin_extract_value(muid, internal) IS 'GIN support';
COMMENT ON FUNCTION muid_gin_extract_query(muid, internal, smallint, internal, internal)
    IS 'GIN support';
COMMENT ON FUNCTION muid_gin_consistent(internal, smallint, muid, integer, internal, internal)
    IS 'GIN support';
COMMENT ON FUNCTION muid_gin_compare_partial(muid, muid, smallint, internal)
    IS 'GIN support';
COMMENT ON OPERATOR CLASS muid_ops USING gin IS 'an id as one column of a GIN index';
COMMENT ON OPERATOR FAMILY muid_ops USING gin IS 'an id as one column of a GIN index';

--
-- Other kinds of id
--

CREATE FUNCTION muid_from_uuid(uuid) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_ulid(text) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_xid(text) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_kid(text) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_smolid(text) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_from_smolid(bigint) RETURNS muid
    AS 'MODULE_PATHNAME', 'muid_from_smolid_int8'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION uuid_to_muid(uuid) RETURNS muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION muid_to_uuid(muid) RETURNS uuid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE CAST (uuid AS muid) WITH FUNCTION uuid_to_muid(uuid);
CREATE CAST (muid AS uuid) WITH FUNCTION muid_to_uuid(muid);

COMMENT ON FUNCTION muid_from_uuid(uuid) IS 'import a version 7 UUID';
COMMENT ON FUNCTION muid_from_ulid(text) IS 'import a ULID';
COMMENT ON FUNCTION muid_from_xid(text) IS 'import an xid';
COMMENT ON FUNCTION muid_from_kid(text) IS 'import a kid';
COMMENT ON FUNCTION muid_from_smolid(text) IS 'import a smolid';
COMMENT ON FUNCTION muid_from_smolid(bigint) IS 'import a smolid stored as a number';
COMMENT ON FUNCTION uuid_to_muid(uuid) IS 'convert uuid to muid';
COMMENT ON FUNCTION muid_to_uuid(muid) IS 'convert muid to uuid';
COMMENT ON CAST (uuid AS muid) IS 'back from a UUID that was made from a muid';
COMMENT ON CAST (muid AS uuid) IS 'to a version 7 UUID, losing nothing';

--
-- Looking for an id
--

CREATE FUNCTION muid_suggest(text) RETURNS SETOF muid
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 1;
CREATE FUNCTION muid_locate(muid) RETURNS TABLE (relation regclass, attribute name)
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL UNSAFE COST 10000 ROWS 2;

COMMENT ON FUNCTION muid_suggest(text) IS 'valid ids one typo away';
COMMENT ON FUNCTION muid_locate(muid) IS 'the indexed columns that hold this id';
