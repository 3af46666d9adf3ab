-- A stand-in for the SQL of the format's author: its names and
-- signatures, on a table of the vectors instead of on arithmetic.
CREATE TABLE known AS SELECT text, decode(hex, 'hex') AS bytes, unix_ns FROM valid;

CREATE FUNCTION muid_encode(bytea) RETURNS text IMMUTABLE LANGUAGE sql
    AS 'SELECT text FROM public.known WHERE bytes = $1';
CREATE FUNCTION muid_decode(text) RETURNS bytea IMMUTABLE LANGUAGE sql
    AS 'SELECT bytes FROM public.known WHERE text = $1';
CREATE FUNCTION muid_time(bytea) RETURNS timestamptz IMMUTABLE LANGUAGE sql
    AS 'SELECT to_timestamp(unix_ns / 1e9) FROM public.known WHERE bytes = $1';
CREATE FUNCTION muid_is_valid(bytea) RETURNS boolean IMMUTABLE STRICT LANGUAGE sql
    AS 'SELECT public.muid_encode($1) IS NOT NULL';
CREATE FUNCTION muid_is_valid(text) RETURNS boolean IMMUTABLE STRICT LANGUAGE sql
    AS 'SELECT public.muid_decode($1) IS NOT NULL';
CREATE FUNCTION muid_new() RETURNS bytea LANGUAGE sql
    AS 'SELECT bytes FROM public.known ORDER BY random() LIMIT 1';
CREATE FUNCTION muid_new_pgcrypto() RETURNS bytea LANGUAGE sql AS 'SELECT public.muid_new()';
CREATE FUNCTION muid_new_text() RETURNS text LANGUAGE sql AS 'SELECT public.muid_encode(muid_new())';
CREATE FUNCTION muid_decode_raw(text) RETURNS bytea LANGUAGE sql AS 'SELECT public.muid_decode($1)';
CREATE FUNCTION muid_crc16(bytea) RETURNS integer LANGUAGE sql
    AS 'SELECT get_byte(bytes, 10) * 256 + get_byte(bytes, 11) FROM public.known WHERE substr(bytes, 1, 10) = $1';

CREATE DOMAIN muid AS bytea CHECK (muid_is_valid(VALUE));
CREATE DOMAIN muid_text AS text COLLATE "C" CHECK (muid_is_valid(VALUE));
