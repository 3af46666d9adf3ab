-- Temporal keys, and the uuid functions of PostgreSQL 18.
\pset format unaligned
CREATE TABLE rates (room muid, during int4range, PRIMARY KEY (room, during WITHOUT OVERLAPS));
CREATE TABLE stays (room muid, during int4range,
                    FOREIGN KEY (room, PERIOD during) REFERENCES rates (room, PERIOD during));
INSERT INTO rates VALUES (nth(1), '[1,5)'), (nth(1), '[5,9)'), (nth(2), '[1,9)');
INSERT INTO stays VALUES (nth(1), '[3,7)');
SELECT state FROM error_of($$INSERT INTO rates VALUES (nth(1), '[4,6)')$$);
SELECT state FROM error_of($$INSERT INTO stays VALUES (nth(3), '[3,7)')$$);
DROP TABLE rates, stays;

SELECT count(*) FROM valid
WHERE uuid_extract_timestamp(text::muid::uuid) = date_trunc('milliseconds', muid_time(text))
  AND uuid_extract_version(text::muid::uuid) = 7;

-- One backend's uuidv7() keeps its order.
SELECT array_agg(u ORDER BY muid_from_uuid(u)) = array_agg(u ORDER BY u) AS ordered
FROM (SELECT uuidv7() AS u FROM generate_series(1, 10000)) s;
