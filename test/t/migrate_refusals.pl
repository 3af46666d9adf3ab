#!/usr/bin/perl
# What muid-migrate cannot do, it refuses by name before it changes anything.
use strict;
use warnings;

use Migrate;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

program_help_ok('muid-migrate');
program_options_handling_ok('muid-migrate');
command_like([qw(muid-migrate --version)], qr/\Amuid-migrate \d+[.]\d+\n\z/, '--version');
for my $case (
	[ q(), 'no command' ],
	[ 'begin --table t', 'unknown command "begin"' ],
	[ 'plan more --table t', 'unexpected argument "more"' ],
	[ 'status', '--table is required' ],
	[ 'plan --table t', 'either --time or --from' ],
	[ 'plan --table t --time c --from ulid', 'either --time or --from' ],
	[ 'plan --table t --from ulid --zone UTC', '--zone goes with --time' ],
	[ 'plan --table t --from ulid --fallback-time 2020-01-01', '--fallback-time does not go with --from' ],
	[ 'plan --table t --from cuid', 'does not know the kind "cuid"' ],
	[ 'plan --table t --from snowflake', 'and --epoch go together' ],
	[ 'plan --table t --time c --epoch 2015-01-01', 'and --epoch go together' ],
	[ 'switch --table t --time c', 'only for "plan" and "prepare"' ],
	[ 'prepare --table t --time c --max-rate 0', 'from 1 to 1000000, not "0"' ])
{
	my ($arguments, $message) = @{$case};
	command_checks_all([ 'muid-migrate', split q( ), $arguments ], 2, [qr/\A\z/], [qr/\Q$message\E/], "muid-migrate $arguments");
}

my $node = shop_node();

# Each obstacle, and what is said of it.
my @cases = (
	[ 'CREATE VIEW cast_1 AS SELECT id::text FROM customers', 'view public.cast_1 casts the key' ],
	[ 'CREATE VIEW cast_2 AS SELECT max(buyer)::varchar FROM (SELECT buyer FROM fine) AS inside', 'view public.cast_2 casts the key' ],
	[ 'CREATE VIEW cast_3 AS SELECT id::numeric FROM customers', 'view public.cast_3 depends on the old type of the key: cannot cast' ],
	[ 'CREATE VIEW constant AS SELECT FROM orders WHERE customer_id = 42', 'view public.constant depends on the old type' ],
	[ 'CREATE VIEW unlinked AS SELECT FROM customers JOIN orders ON id = n', 'view public.unlinked depends on the old type' ],
	[ 'CREATE MATERIALIZED VIEW stored AS SELECT * FROM fine; CREATE INDEX high ON stored (created_at) WHERE buyer > 9', 'index public.high depends on the old type' ],
	[
		'CREATE MATERIALIZED VIEW hollow AS TABLE fine; CREATE MATERIALIZED VIEW above AS TABLE hollow; REFRESH MATERIALIZED VIEW hollow WITH NO DATA',
		'materialized view public.above could not be refreshed, since public.hollow is not populated'
	],
	[ 'CREATE VIEW shortened AS SELECT FROM customers JOIN orders ON id::varchar(1) = customer_id::varchar(1)', 'view public.shortened casts the key' ],
	[
		'CREATE EXTENSION citext SCHEMA public; CREATE TABLE tags (tag citext); SET search_path = pg_catalog;'
		  . ' CREATE VIEW public.exact AS SELECT id FROM public.customers, public.tags a JOIN public.tags b USING (tag); RESET search_path',
		'view public.exact would compare other columns with another operator'
	],
	[ q{CREATE VIEW glued AS SELECT FROM customers WHERE name = 'customer:' || id}, 'view public.glued casts the key' ],
	[ q{CREATE VIEW listed AS SELECT array_to_string(array_agg(id), ',') FROM customers}, 'view public.listed casts the key' ],
	[ q{CREATE VIEW nested AS SELECT concat('#', (SELECT min(buyer) FROM fine))}, 'view public.nested casts the key' ],
	[ 'CREATE VIEW paired AS SELECT (customer_id, n)::text FROM orders', 'view public.paired casts the key' ],
	[ q{CREATE POLICY by_role ON orders USING (format('seller_%s', seller) = current_user)}, 'policy by_role on table public.orders casts the key' ],
	[
		q{CREATE POLICY by_claim ON orders USING (current_setting('app.claims')::jsonb @> jsonb_build_object('seller', seller))},
		'policy by_claim on table public.orders puts the key into JSON or XML'
	],
	[ 'CREATE VIEW renamed AS SELECT a FROM customers AS c (a, b)', 'view public.renamed names the columns of a changed table by position' ],
	[
		q{CREATE FUNCTION found() RETURNS SETOF customers LANGUAGE sql AS 'TABLE customers'; CREATE VIEW called AS SELECT id FROM found()},
		'view public.called names the columns of a changed table by position'
	],
	[ 'CREATE VIEW field AS SELECT (found()).id', 'view public.field reads the key from a whole row' ],
	[ 'CREATE VIEW half AS SELECT FROM customers WHERE id::text = name', 'view public.half casts the key' ],
	[
		q{CREATE TABLE worded (zone bigint REFERENCES customers, t timestamptz); CREATE INDEX worded_index ON worded (zone) WHERE t > '2020-01-01'},
		'index public.worded_index uses the name of a changed column for something else too'
	],
	[ 'CREATE DOMAIN small AS bigint CONSTRAINT few CHECK (VALUE < 9); CREATE TABLE limited (c small REFERENCES customers)', 'public.limited would lose the check few of domain public.small' ],
	[ 'CREATE TABLE lost (c bigint DEFAULT 7 REFERENCES customers)', 'public.lost has the default 7, which is not a key' ],
	[ q{CREATE TABLE sharing (n bigint DEFAULT nextval('customers_id_seq'))}, 'table public.sharing uses the sequence public.customers_id_seq' ],
	[ 'CREATE FUNCTION atomic() RETURNS bigint RETURN (SELECT max(id) FROM customers)', 'function public.atomic() depends on the key' ],
	[ q{CREATE FUNCTION rows() RETURNS SETOF fine LANGUAGE sql AS 'TABLE fine'}, 'function public.rows() depends on the key' ],
	[ q{CREATE POLICY mine ON orders USING (customer_id = current_setting('app.id')::bigint)}, 'policy mine on table public.orders depends on the old type' ],
	[ 'ALTER TABLE customers ADD CONSTRAINT positive CHECK (id > 0)', 'constraint positive on table public.customers depends on the old type' ],
	[ 'ALTER TABLE orders ADD CONSTRAINT sorted CHECK (customer_id < seller)', 'constraint sorted on table public.orders depends on the order' ],
	[ 'CREATE INDEX shard ON orders ((customer_id % 4))', 'index public.shard depends on the old type' ],
	[ 'CREATE INDEX bloom ON orders USING brin (customer_id int8_bloom_ops)', 'index public.bloom has an operator class' ],
	[ 'ALTER TABLE orders ADD CONSTRAINT late UNIQUE (customer_id, n) DEFERRABLE', 'index public.late belongs to a deferrable' ],
	[ 'ALTER TABLE orders ADD CONSTRAINT apart EXCLUDE (seller WITH =)', 'index public.apart belongs to an exclusion' ],
	[ 'ALTER TABLE orders ADD twice bigint GENERATED ALWAYS AS (customer_id * 2) STORED', 'column twice of table public.orders depends on the key' ],
	[ 'CREATE TABLE counted (c bigserial REFERENCES customers)', 'column c of table public.counted has a default that is not' ],
	[ 'CREATE TABLE hashed (c bigint REFERENCES customers) PARTITION BY HASH (c)', 'column c of table public.hashed is a partition key' ],
	[ 'CREATE TABLE ranged (c bigint REFERENCES customers) PARTITION BY RANGE ((c / 9))', 'column c of table public.ranged is a partition key' ],
	[ 'CREATE TABLE base (c bigint REFERENCES customers); CREATE TABLE heir () INHERITS (base)', 'table public.base takes part in inheritance' ],
	[ 'CREATE TABLE history (old orders)', 'column old of table public.history stores whole rows' ],
	[
		'CREATE TABLE other (k bigint PRIMARY KEY); CREATE TABLE both_ways (c bigint REFERENCES customers REFERENCES other)',
		'constraint both_ways_c_fkey1 on table public.both_ways also ties c'
	],
	[
		'CREATE TABLE forced (c bigint REFERENCES customers); ALTER TABLE forced ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY',
		'table public.forced hides rows'
	],
	[ 'CREATE RULE never AS ON UPDATE TO orders DO INSTEAD NOTHING', 'rule never on table public.orders would apply' ],
	[
		'CREATE TRIGGER "über" BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()',
		'trigger über on table public.orders would fire after'
	],
	[
		'CREATE TRIGGER first AFTER UPDATE ON orders FOR EACH ROW WHEN (NEW.seller = 1) EXECUTE FUNCTION suppress_redundant_updates_trigger()',
		'trigger first on table public.orders depends on the old type'
	],
	[ 'CREATE PUBLICATION filtered FOR TABLE customers WHERE (id IS NOT NULL)', 'in publication filtered filters rows by the key' ],
	[ 'CREATE TABLE keyless (c bigint REFERENCES customers); CREATE PUBLICATION p FOR TABLE keyless', 'table public.keyless is published without' ],
	[ 'ALTER TABLE customers ADD id_old int', 'column id_old of table public.customers has the name' ],
	[
		'GRANT SELECT ON fine TO app WITH GRANT OPTION; SET ROLE app; GRANT SELECT ON fine TO PUBLIC; SET ROLE owner',
		'view public.fine has a privilege that was granted by app'
	],
	[ 'RESET ROLE; CREATE VIEW theirs AS SELECT id FROM customers; ALTER VIEW theirs OWNER TO app', 'view public.theirs belongs to app' ]);

new_shop(<<~'SQL');
	CREATE TABLE customers (id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, created_at timestamptz, name text);
	CREATE TABLE orders (customer_id bigint REFERENCES customers, seller bigint REFERENCES customers, n bigint);
	CREATE VIEW fine AS SELECT id AS buyer, to_jsonb(id), created_at::text FROM customers ORDER BY id;
	CREATE VIEW fine_too (names) AS
	    SELECT string_agg(concat(name, (SELECT count(seller) FROM orders WHERE seller = id)), '}' ORDER BY id) AS "{ \" FROM customers;
	CREATE TABLE dated (day date PRIMARY KEY);
	CREATE TABLE members (id bigint PRIMARY KEY REFERENCES customers);
	CREATE TABLE officers (id bigint PRIMARY KEY REFERENCES members);

	-- Instagram's layout, which has 23 low bits.  Read with 22, a time is twice as far from the epoch.
	CREATE TABLE photos (id bigint PRIMARY KEY);
	INSERT INTO photos SELECT (extract(epoch FROM now() - '2011-08-24') * 1000)::bigint << 23;
	SQL
migrate_ok('with no obstacle', qw(plan --time created_at));
migrate_fails("plan @{$_}[1 .. $#{$_}]", $_->[0], 'plan', @{$_}[ 1 .. $#{$_} ])
  for [ qr/relation "nothing" does not exist/, qw(--table nothing --from ulid) ],
  [ qr/public.orders is not a table with a primary key of one column/, qw(--table orders --from ulid) ],
  [ qr/cannot migrate a key of type date/, qw(--table dated --from ulid) ],
  [ qr/--from ulid cannot read a key of type bigint/, qw(--from ulid) ],
  [ qr/Migrate public.customers instead; that changes the key of public.officers too/, qw(--table officers --fallback-time 2020-01-01) ],
  [ qr/time in the future.*Twitter's and Discord's/s, qw(--table photos --from snowflake --epoch 2011-08-24) ],
  [ qr/--fallback-time must be from 1970 to the present/, qw(--fallback-time 1969-12-31) ],
  [ qr/--fallback-time must be from 1970 to the present/, qw(--fallback-time tomorrow) ],
  [ qr/has no column made_at/, qw(--time made_at) ],
  [ qr/name has the type text, which is not a time/, qw(--time name) ],
  [ qr/--zone does not apply/, qw(--time created_at --zone UTC) ],
  [ qr/invalid input syntax .* "then"/, qw(--from snowflake --epoch then) ],
  [ qr/table public.customers belongs to owner/, qw(--time created_at -U app) ],
  [ qr/muid is not installed/, qw(--table pg_class --from ulid -d postgres) ],
  [ qr/database "nowhere" does not exist/, qw(--from ulid -d nowhere) ];

shop(join ';', map { $_->[0] } @cases);
my $dump = dump_shop();
my $output = migrate_fails('plan refuses', qr/cannot migrate public.customers/, qw(plan --time created_at));
like($output, qr/\Q$_->[1]\E/, $_->[1]) for @cases;
is(scalar(() = $output =~ /^  /gm), @cases + 1, 'each is named once, and only the heir besides') or diag $output;
migrate_fails('so does prepare', qr/\A\Q$output\E\z/, qw(prepare --time created_at));
ok(dump_shop() eq $dump, 'nothing has changed');

done_testing();
