-- A schema that uses everything that a dump or an upgrade must carry over.
CREATE TABLE ids (id muid PRIMARY KEY DEFAULT gen_muid(), list muid[]);
INSERT INTO ids SELECT FROM generate_series(1, 5000);
INSERT INTO ids VALUES (muid_min('-infinity')), (muid_max('infinity')), (muid_max('2300-01-01'));
UPDATE ids SET list = ARRAY[id];
CREATE INDEX by_hash ON ids USING hash (id);
CREATE INDEX by_gist ON ids USING gist (id);
CREATE INDEX by_gin ON ids USING gin (id);
CREATE INDEX by_minmax ON ids USING brin (id);
CREATE INDEX by_multi ON ids USING brin (id muid_minmax_multi_ops);
CREATE INDEX by_bloom ON ids USING brin (id muid_bloom_ops);
CREATE INDEX by_list ON ids USING gin (list);

CREATE TABLE hashed (id muid PRIMARY KEY REFERENCES ids) PARTITION BY HASH (id);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT id FROM ids;

CREATE TABLE ranged (id muid) PARTITION BY RANGE (id);
CREATE TABLE ranged_rest PARTITION OF ranged DEFAULT;
SELECT muid_add_partitions('ranged', now() - interval '1 day', now() + interval '1 day', '1 day');
INSERT INTO ranged SELECT id FROM ids;

CREATE TABLE listed (id muid) PARTITION BY LIST (id);
CREATE TABLE listed_ends PARTITION OF listed FOR VALUES IN (muid_min('-infinity'), muid_max('infinity'));
CREATE TABLE listed_rest PARTITION OF listed DEFAULT;
INSERT INTO listed SELECT id FROM ids;

CREATE TABLE timed (id muid) PARTITION BY RANGE (muid_time(id));
CREATE TABLE timed_past PARTITION OF timed FOR VALUES FROM (MINVALUE) TO ('2299-01-01');
CREATE TABLE timed_rest PARTITION OF timed DEFAULT;
CREATE INDEX by_time ON timed (muid_time(id));
INSERT INTO timed SELECT id FROM ids;

-- Before 1.2 these indexes could take no rows, so check_domain fills the table.
CREATE DOMAIN domain_key AS muid;
CREATE TABLE on_domain (id domain_key);
CREATE INDEX ON on_domain USING brin (id);
CREATE INDEX ON on_domain USING brin (id muid_minmax_multi_ops);

CREATE TABLE bookings (room muid, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&));
CREATE VIEW recent AS SELECT id FROM ids WHERE id >= muid_min('2020-01-01') ORDER BY id;

CREATE VIEW digest AS
SELECT count(*), md5(string_agg(line, ',' ORDER BY line)) FROM (
    SELECT ids::text FROM ids
    UNION ALL SELECT tableoid::regclass::text || id::text FROM hashed
    UNION ALL SELECT tableoid::regclass::text || id::text FROM ranged
    UNION ALL SELECT tableoid::regclass::text || id::text FROM listed
    UNION ALL SELECT tableoid::regclass::text || id::text FROM timed
    UNION ALL SELECT id::text FROM recent) AS lines (line);
