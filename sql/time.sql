-- Between ids and times, in both editions.
\pset format unaligned
SET timezone = 'UTC';
SET datestyle = 'ISO';

-- The fields, exactly, in both directions.
SELECT count(*) FROM valid v, muid_inspect(text) i
WHERE (i.unix_ns, i.discriminator) = (v.unix_ns, v.discriminator)
  AND i.checksum = ('x' || right(hex, 4))::bit(16)::int
  AND extract(epoch FROM i.created) * 1000000 = div(v.unix_ns, 1000)
  AND muid_time(text) = i.created
  AND make_muid(v.unix_ns, v.discriminator)::text = text;
SELECT * FROM muid_inspect('zzzzzzzzzzzzzqcH');
SELECT make_muid(999.000, 65535), make_muid(1e3, 0);
SELECT arguments, state, message
FROM unnest(ARRAY['-1, 0', '0.5, 0', '''NaN'', 0', '''Infinity'', 0',
                  '11099595973925556394, 0', '18446744073709551616, 0',
                  '0, -1', '0, 65536', '11099595973925556393, 56833']) arguments,
     error_of(format('SELECT make_muid(%s)', arguments));

-- Comparing with a bound is comparing times, in any zone.
CREATE TABLE times AS
SELECT muid_time(text) + n * interval '1 microsecond' AS t
FROM valid, generate_series(-1, 1) n;
DELETE FROM times WHERE t NOT BETWEEN 'epoch' AND '2321-09-25 13:06:13.925556';
CREATE TABLE ids AS
SELECT text::muid AS id FROM valid
UNION SELECT muid_min(t) FROM times UNION SELECT muid_max(t) FROM times;
PREPARE agree AS
WITH i AS MATERIALIZED (SELECT *, muid_time(id) AS time, muid_is_valid(muid_send(id)) AS valid FROM ids),
     t AS MATERIALIZED (SELECT *, muid_min(t), muid_max(t) FROM times)
SELECT count(*) > 50000 AS many,
       bool_and((id >= muid_min) = (time >= t)) AS min,
       bool_and((id <= muid_max) = (time <= t)) AS max,
       bool_and(valid) AS valid
FROM i, t;
EXECUTE agree;
SET timezone = 'Australia/Lord_Howe';
EXECUTE agree;
SET timezone = 'UTC';

-- The edges of a microsecond, and saturation outside the range.
SELECT t, muid_min(t), muid_max(t)
FROM unnest('{-infinity, 1969-12-31 23:59:59.999999, epoch,
              2321-09-25 13:06:13.925557, 294276-12-31, infinity}'::timestamptz[]) t;
SELECT muid_min('1970-01-01 00:00:00.000001'), muid_max('2321-09-25 13:06:13.925556');

-- Slots.
SELECT slot, muid_at('epoch', slot) FROM unnest('{0, 65535, 866702, 65535999}'::int[]) slot;
SELECT muid_at('2321-09-25 13:06:13.925556', 393 * 65536 + 56832);
SELECT call, state, message
FROM unnest(ARRAY[$$muid_at('epoch', -1)$$, $$muid_at('epoch', 65536000)$$,
                  $$muid_at('1969-12-31 23:59:59.999999', 0)$$, $$muid_at('infinity', 0)$$,
                  $$muid_at('2321-09-25 13:06:13.925556', 393 * 65536 + 56833)$$,
                  $$gen_muid_at('-infinity')$$, $$gen_muid_at('2600-01-01')$$]) call,
     error_of('SELECT ' || call);

-- Rows of one instant, which leave the generator where it was.
SELECT gen_muid() AS last \gset
SELECT count(DISTINCT id), muid_time(min(id)) AS first, muid_time(max(id)) AS last
FROM (SELECT gen_muid_at('2300-01-01') AS id FROM generate_series(1, 40000)) s;
BEGIN READ ONLY;
SELECT count(DISTINCT gen_muid_at('2300-01-01')) AS read_only FROM generate_series(1, 40000);
COMMIT;
SELECT latest_time = muid_time(:'last') AS unmoved FROM muid_generator_status();
SELECT muid_time(gen_muid_at('2321-09-25 13:06:13.925556'));

-- A time range uses the index.
CREATE INDEX ON ids (id);
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT plan_of($$SELECT * FROM ids WHERE id >= muid_min(now() - interval '1 day')$$) ~ 'Index Cond' AS indexed;

DROP TABLE times, ids;
