-- A stand-in for the format's pure-SQL implementation: its names and
-- signatures, on a table of the vectors instead of on arithmetic.
CREATE TABLE known AS SELECT text, decode(hex, 'hex') AS bytes, unix_ns FROM valid;

CREATE FUNCTION muid_encode(bytea) RETURNS text IMMUTABLE LANGUAGE sql
    AS 'SELECT text FROM known WHERE bytes = $1';
CREATE FUNCTION muid_decode(text) RETURNS bytea IMMUTABLE LANGUAGE sql
    AS 'SELECT bytes FROM known WHERE text = $1';
CREATE FUNCTION muid_time(bytea) RETURNS timestamptz IMMUTABLE LANGUAGE sql
    AS 'SELECT to_timestamp(unix_ns / 1e9) FROM known WHERE bytes = $1';
CREATE FUNCTION muid_is_valid(bytea) RETURNS boolean IMMUTABLE STRICT LANGUAGE sql
    AS 'SELECT muid_encode($1) IS NOT NULL';
CREATE FUNCTION muid_is_valid(text) RETURNS boolean IMMUTABLE STRICT LANGUAGE sql
    AS 'SELECT muid_decode($1) IS NOT NULL';
CREATE FUNCTION muid_new() RETURNS bytea LANGUAGE sql
    AS 'SELECT bytes FROM known ORDER BY random() LIMIT 1';

CREATE DOMAIN muid AS bytea CHECK (muid_is_valid(VALUE));
CREATE DOMAIN muid_text AS text COLLATE "C" CHECK (muid_is_valid(VALUE));
