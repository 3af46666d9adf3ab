-- A schema with one of each thing that muid-migrate carries over.  Migrate.pm
-- fills in the types.  Each column named "who" says which customer its row means.
CREATE SCHEMA "Odd ""schema""; --";

CREATE TABLE customers (
    id :key PRIMARY KEY WITH (fillfactor = 80),
    who int NOT NULL UNIQUE,
    region int NOT NULL DEFAULT 1,
    created_at timestamptz DEFAULT now(),
    updated_at timestamptz,
    referrer :reference REFERENCES customers ON DELETE SET NULL,
    CONSTRAINT not_self CHECK (referrer <> id),
    UNIQUE (region, id)
);
CREATE TABLE orders (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer_id :reference NOT NULL REFERENCES customers ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    who int,
    item text,
    UNIQUE (customer_id, number) INCLUDE (item)
);
CREATE TABLE lines (
    customer_id :reference, number bigint, n int, who int,
    PRIMARY KEY (customer_id, number, n),
    FOREIGN KEY (customer_id, number) REFERENCES orders (customer_id, number) ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "Odd ""schema""; --"."it's 100% $$ µ" (
    "Whose ""id"" %s $$" :reference,
    region int DEFAULT 1,
    who int,
    "a column name that is as long as any name can be, 63 bytes: µ" :reference UNIQUE,
    CONSTRAINT "link; DROP" FOREIGN KEY (region, "Whose ""id"" %s $$") REFERENCES customers (region, id)
        ON DELETE SET NULL ("Whose ""id"" %s $$")
);
ALTER TABLE "Odd ""schema""; --"."it's 100% $$ µ"
    ADD FOREIGN KEY ("a column name that is as long as any name can be, 63 bytes: µ") REFERENCES customers ON DELETE CASCADE NOT VALID;

CREATE TABLE visits (
    customer_id :reference NOT NULL REFERENCES customers ON DELETE CASCADE, day int, who int,
    PRIMARY KEY (customer_id, day),
    CONSTRAINT someone CHECK (num_nonnulls(customer_id, who) > 0)
) PARTITION BY RANGE (day);
CREATE TABLE visits_early PARTITION OF visits FOR VALUES FROM (MINVALUE) TO (10);
CREATE TABLE visits_late PARTITION OF visits DEFAULT PARTITION BY HASH (day);
CREATE TABLE visits_even PARTITION OF visits_late FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE visits_odd (
    who int, day int NOT NULL, customer_id :reference CONSTRAINT its_own_name NOT NULL,
    CONSTRAINT someone CHECK (num_nonnulls(customer_id, who) > 0),
    CONSTRAINT its_own_key FOREIGN KEY (customer_id) REFERENCES customers ON DELETE CASCADE
);
ALTER TABLE visits_late ATTACH PARTITION visits_odd FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE clicks (customer_id :reference, day int, who int, FOREIGN KEY (customer_id, day) REFERENCES visits ON DELETE CASCADE);

CREATE INDEX newest ON orders (customer_id DESC NULLS LAST, lower(item)) WITH (fillfactor = 70);
CREATE INDEX unreferred ON customers (who) WHERE referrer IS NULL AND region::text <> ' WHERE referrer ';
CREATE INDEX hashed ON clicks USING hash (customer_id);
CREATE INDEX by_day ON visits (day, customer_id);
CREATE INDEX either ON customers ((referrer IS NULL), id);
ALTER INDEX either ALTER 1 SET STATISTICS 20;
ALTER TABLE orders CLUSTER ON newest, ALTER customer_id SET STATISTICS 30, ALTER customer_id SET (n_distinct = -0.5),
    REPLICA IDENTITY USING INDEX orders_customer_id_number_item_key;
ALTER TABLE lines REPLICA IDENTITY FULL;
CREATE STATISTICS together ON number, customer_id FROM orders;
ALTER STATISTICS together SET STATISTICS 40;
CREATE PUBLICATION some_columns FOR TABLE orders (number, customer_id) WHERE (number > 5), lines;

CREATE VIEW spending WITH (security_barrier) AS
    SELECT c.id, c.who, count(o.number) AS orders FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id;
CREATE VIEW "Odd ""schema""; --".spending AS SELECT id AS buyer, who FROM spending WHERE orders > 0;
CREATE VIEW locals AS SELECT id, who, region FROM customers WHERE region = 1 WITH CHECK OPTION;
CREATE VIEW deliveries AS SELECT customer_id, lines.n, 'public.orders' AS source FROM orders JOIN lines USING (customer_id, number);
CREATE VIEW untouched AS SELECT who FROM customers;
ALTER VIEW locals ALTER region SET DEFAULT 1;

CREATE TABLE audit (what text);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.updated_at := now(); RETURN NEW; END';
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.audit VALUES (TG_NAME); RETURN NULL; END';
CREATE FUNCTION orders_of(bigint) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN count(*) FROM orders WHERE customer_id = $1; END';
CREATE FUNCTION unrelated() RETURNS int LANGUAGE sql AS 'SELECT 1 AS borders';
CREATE TRIGGER touch BEFORE UPDATE ON customers FOR EACH ROW EXECUTE FUNCTION touch();
CREATE TRIGGER each_statement AFTER UPDATE ON lines EXECUTE FUNCTION note();
CREATE TRIGGER each_visit AFTER UPDATE ON visits FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER moved AFTER UPDATE OF customer_id ON visits FOR EACH ROW EXECUTE FUNCTION note();
CREATE CONSTRAINT TRIGGER changed AFTER UPDATE ON orders DEFERRABLE
    FOR EACH ROW WHEN (OLD.customer_id IS DISTINCT FROM NEW.customer_id OR NEW.item IS NULL) EXECUTE FUNCTION note();
CREATE TRIGGER instead INSTEAD OF DELETE ON spending FOR EACH ROW EXECUTE FUNCTION note();
ALTER TABLE orders ENABLE ALWAYS TRIGGER changed;
ALTER TABLE visits_even DISABLE TRIGGER moved;

ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY local ON orders TO app USING (customer_id IN (SELECT id FROM locals)) WITH CHECK (customer_id IS NOT NULL);
CREATE POLICY busy ON audit AS RESTRICTIVE FOR SELECT USING (EXISTS (SELECT FROM spending WHERE orders > 1));

GRANT SELECT (customer_id, item), UPDATE (customer_id) ON orders TO app;
GRANT REFERENCES (referrer) ON customers TO "Odd ""role""" WITH GRANT OPTION;
GRANT SELECT ON spending TO app, PUBLIC;
GRANT UPDATE (who) ON locals TO app;
REVOKE DELETE ON locals FROM owner;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO "Odd ""role""";

COMMENT ON COLUMN customers.id IS 'the key; it''s \ here';
COMMENT ON COLUMN visits_odd.customer_id IS 'of a partition';
COMMENT ON COLUMN spending.orders IS 'of a view';
COMMENT ON VIEW spending IS 'a view';
COMMENT ON INDEX newest IS 'an index';
COMMENT ON CONSTRAINT customers_pkey ON customers IS 'a key';
COMMENT ON CONSTRAINT not_self ON customers IS 'a check';
COMMENT ON CONSTRAINT visits_customer_id_fkey ON visits IS 'a partitioned link';
COMMENT ON CONSTRAINT orders_customer_id_fkey ON orders IS 'a link';
COMMENT ON TRIGGER moved ON visits IS 'a trigger';
COMMENT ON POLICY local ON orders IS 'a policy';
COMMENT ON STATISTICS together IS 'statistics';

-- The rows of the customers that have been inserted.
CREATE PROCEDURE populate() LANGUAGE sql AS $body$
    UPDATE customers c SET referrer = (SELECT id FROM customers WHERE who = c.who + 1) WHERE who % 3 = 0;
    INSERT INTO orders (customer_id, who) SELECT id, who FROM customers, generate_series(1, 2);
    INSERT INTO lines SELECT customer_id, number, 1, who FROM orders;
    INSERT INTO "Odd ""schema""; --"."it's 100% $$ µ" SELECT id, 1, who, id FROM customers;
    INSERT INTO visits SELECT id, who % 20, who FROM customers;
    INSERT INTO clicks SELECT customer_id, day, who FROM visits UNION ALL SELECT NULL, NULL, NULL;
$body$;

-- Rows whose key, followed to its customer, is not who they mean.
CREATE FUNCTION broken_links() RETURNS bigint LANGUAGE sql AS $body$
    SELECT count(*) FROM (
        SELECT referrer, who + 1 FROM customers WHERE referrer IS NOT NULL
        UNION ALL SELECT customer_id, who FROM orders
        UNION ALL SELECT customer_id, who FROM lines
        UNION ALL SELECT customer_id, who FROM visits
        UNION ALL SELECT customer_id, who FROM clicks
        UNION ALL SELECT "a column name that is as long as any name can be, 63 bytes: µ", who FROM "Odd ""schema""; --"."it's 100% $$ µ"
        UNION ALL SELECT "Whose ""id"" %s $$", who FROM "Odd ""schema""; --"."it's 100% $$ µ"
    ) AS links (id, who) LEFT JOIN customers c USING (id) WHERE c.who IS DISTINCT FROM links.who
$body$;
