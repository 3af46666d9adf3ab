#!/usr/bin/perl
# muid-migrate changes nothing that it was not asked to, and says what it cannot help.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $node = shop_node();
my @prepare = qw(prepare --time created_at);

# Six rows of one instant and two of another, in a sequence that the key does not own.
new_shop(<<~'SQL');
	CREATE SEQUENCE shared;
	CREATE DOMAIN required AS bigint NOT NULL;
	CREATE TABLE customers (
	    id bigint PRIMARY KEY DEFAULT nextval('shared'), created_at timestamptz DEFAULT '2020-01-01',
	    quantity int, total int GENERATED ALWAYS AS (quantity * 2) STORED);
	CREATE TABLE follows (follower required REFERENCES customers, followee bigint REFERENCES customers);
	CREATE TABLE orders (id bigint REFERENCES customers, number bigint DEFAULT nextval('shared'), quantity int);
	INSERT INTO customers SELECT FROM generate_series(1, 6);
	INSERT INTO customers (created_at) VALUES (NULL), (NULL);
	UPDATE customers SET quantity = 1 WHERE id IN (1, 3);
	INSERT INTO orders VALUES (1, 1, -1), (NULL, 2, -1);
	ALTER TABLE orders ADD CONSTRAINT positive CHECK (quantity > 0) NOT VALID;

	CREATE TABLE audit (what text);
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.audit VALUES (TG_NAME); RETURN NULL; END';
	CREATE TRIGGER total_changed AFTER UPDATE OF total ON customers FOR EACH ROW EXECUTE FUNCTION note();
	CREATE TRIGGER moved AFTER UPDATE ON orders FOR EACH ROW WHEN (OLD.id IS DISTINCT FROM NEW.id) EXECUTE FUNCTION note();
	CREATE VIEW by_using AS SELECT number FROM customers JOIN orders USING (id);
	CREATE VIEW by_on AS SELECT number FROM customers c JOIN orders o ON c.id = o.id JOIN customers d USING (total);
	CREATE FUNCTION safe() RETURNS bigint LANGUAGE sql SET search_path = '' AS 'SELECT count(*) FROM public.customers JOIN public.orders USING (id)';
	CREATE VIEW newest AS SELECT number FROM orders ORDER BY id DESC LIMIT 1;
	CREATE VIEW highest AS SELECT max(id) FROM customers;
	CREATE VIEW documents AS SELECT jsonb_build_object('customer', id) FROM orders;
	CREATE VIEW whole AS SELECT to_jsonb(orders) FROM orders;
	CREATE POLICY whole ON orders USING (to_jsonb(orders) ->> 'id' = current_user);
	CREATE MATERIALIZED VIEW days AS SELECT id, created_at::date AS day FROM customers;
	ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO app;
	ALTER DATABASE shop SET timezone = 'Pacific/Honolulu';

	-- This view's "=" ignores case, and is not in the path of muid-migrate's session.
	CREATE SCHEMA hidden;
	CREATE EXTENSION citext SCHEMA hidden;
	CREATE TABLE tags AS SELECT unnest('{a,A}'::hidden.citext[]) AS tag;
	SET search_path = public, hidden;
	CREATE VIEW tagged AS SELECT id FROM customers, tags a JOIN tags b USING (tag);
	RESET search_path;

	-- The name that the old key's index would have.
	CREATE INDEX customers_id_old_key ON audit (what);
	SQL
push @prepare, '--fallback-time', '2010-05-06 07:08+02';

my $asked = join q(), questions_of(@prepare);
like($asked, qr/$_/, "prepare asks: $_")
  for 'materialized views are refreshed after the switch.*\n  public.days',
  'view public.newest depends on the order',
  'view public.highest depends on the order',
  'view public.documents puts the key into JSON or XML',
  'view public.whole reads whole rows',
  'policy whole on table public.orders reads whole rows',
  'fires the trigger total_changed',
  'Function public.safe[(][)] has the old type';
unlike($asked, qr/by_on|by_using|note/, 'and about nothing that is safe');

migrate_fails("$_ finds the row that the backfill could not update", qr/has 1 row.*NOT VALID constraint positive.*\n.*[(]0,1[)][)]: breaks positive\n/,
	$_, @prepare[ 1 .. $#prepare ])
  for qw(plan prepare);
shop('UPDATE orders SET quantity = 1');

my $prepared = migrate_ok('one schema', @prepare);
is(shop(q{SELECT bool_or(has_sequence_privilege('app', seqrelid, 'SELECT, USAGE')) FROM pg_sequence WHERE seqrelid::regclass::text ~ 'secret'}),
	'f', 'default privileges do not give the secret away');
my $switched = migrate_ok('one schema', qw(switch --echo));

for my $note (
	q{column number of table public.orders goes on using the key's sequence public.shared},
	'Rows with a null time get the time 2010-05-06 05:08:00[+]00')
{
	ok($prepared =~ /$note/ && $switched !~ /^muid-migrate: .*$note/m, "prepare alone says: $note");
}
unlike($prepared, qr/do not keep the order|exchange places/, 'and of nothing that is not so');
like($switched, qr/^SELECT pg_temp.attempt.*^DROP VIEW public.by_on;$/ms, '--echo shows what is sent, and what that runs');

is(shop(q{SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'follows'::regclass AND atttypid = 'muid'::regtype}),
	'follower followee', 'changed columns keep their order');
like(sql_error($node, 'INSERT INTO follows VALUES (NULL, NULL)', 'shop'), qr/23502.*"follower"/, q{a link keeps its domain's NOT NULL});
is(shop('SELECT count(*) FROM tagged'), 8 * 4, 'a view keeps the operators of its other columns');
is(shop('SELECT count(*) FROM audit'), 0, 'the backfill fires no trigger for a generated column');
is(shop(q{SELECT string_agg(id_old::text, ' ') FROM customers WHERE muid_time(id) = '2010-05-06 05:08+00'}), '7 8', 'null times get the fallback');
is(shop('SELECT min(day), count(*) FROM days'), '2019-12-31|8', q{a materialized view is refreshed in the database's time zone});
is(shop(q{SELECT indrelid::regclass FROM pg_index WHERE indexrelid = 'customers_id_old_key1'::regclass}), 'customers', 'a taken name gets a number');

# An instant's slots are its old keys, all shifted alike.  That keeps their order, but for a wrap.
is(shop(<<~'SQL'), '2|2', 'each instant has one shift, of its own');
	SELECT count(DISTINCT (muid_time(id), shift)), count(DISTINCT shift)
	FROM customers, muid_inspect(id), mod(unix_ns % 1000 * 65536 + discriminator - id_old + 65536000, 65536000) AS shift
	SQL

sql($node, 'CREATE DATABASE restored');
is(shop('SELECT safe()'), 1, 'a function with a search_path of its own compares the new keys');
is(sql_error($node, dump_shop(), 'restored'), q(), 'and the dump restores');

# Keys that take their slots from a counter, in a table without times.
new_shop(<<~'SQL');
	CREATE TABLE customers (id text PRIMARY KEY, number serial);
	CREATE TABLE orders (customer_id text NOT NULL REFERENCES customers DEFERRABLE INITIALLY DEFERRED, number serial);
	INSERT INTO customers SELECT generate_series(1, 50);
	CREATE FUNCTION fussy(int) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN 1 / $1 > 0; END';
	SQL
like(migrate_ok('no times', qw(prepare --fallback-time 2020-01-01)), qr/do not keep the order of their old keys/, 'the loss of order is announced');
is(shop(<<~'SQL'), "1\n3050", 'lastval() is that of the writer, for a placeholder and for a slot');
	BEGIN;
	INSERT INTO orders VALUES ('51');
	SELECT lastval();
	INSERT INTO customers SELECT generate_series(51, 3050);
	SELECT lastval();
	COMMIT
	SQL
shop('ALTER TABLE orders ADD CHECK (fussy(number - 1)) NOT VALID');
migrate_fails('an error shows its context', qr/division by zero\nmuid-migrate: detail: .*fussy[(]integer[)] line 1/s, 'switch');
shop('DROP FUNCTION fussy CASCADE');
migrate_ok('no times', 'switch');
is(shop(q{SELECT count(*), (SELECT id_old FROM customers JOIN orders ON id = customer_id) FROM customers WHERE muid_time(id) = '2020-01-01'}),
	'3050|51', 'all rows have the fallback time, and ids of their own');

new_shop(<<~'SQL');
	CREATE TABLE customers (customer_code text PRIMARY KEY);
	CREATE TABLE hits (customer_code text, customer_id text, customer_ids text[], customer_name text);
	SQL
is(join(q( ), map { /^public[.](\S+) has no foreign key/ } questions_of(qw(plan --fallback-time 2020-01-01))),
	'hits.customer_code hits.customer_id hits.customer_ids', 'columns that are named like the key or its table are listed');

done_testing();
