#!/usr/bin/perl
# Between prepare and the switch, DDL works or is refused, and never stops the writers.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $node = shop_node();

# "who" says which customer a row means.
new_shop(<<~'SQL');
	CREATE TABLE customers (id serial PRIMARY KEY, created_at timestamptz DEFAULT now(), who int);
	CREATE TABLE orders (number serial PRIMARY KEY, created_at timestamptz DEFAULT now(), customer_id int NOT NULL REFERENCES customers, who int);
	CREATE TABLE reviews (author int NOT NULL REFERENCES customers, reviewer int NOT NULL REFERENCES customers, who int);
	CREATE TABLE cards (earlier int, holder int CONSTRAINT one_each UNIQUE REFERENCES customers, who int);
	CREATE TABLE doomed (customer_id int REFERENCES customers);
	CREATE TABLE visits (customer_id int NOT NULL REFERENCES customers, who int) PARTITION BY LIST (who);
	CREATE TABLE visits_1 PARTITION OF visits FOR VALUES IN (1);
	CREATE TABLE visits_2 PARTITION OF visits FOR VALUES IN (2);
	INSERT INTO customers (who) VALUES (1), (2);
	INSERT INTO cards VALUES (1, 1, 1);
	SQL

# Two runs that share a table both pass their first review, and wait behind one transaction.
my $report = $node->background_psql('shop');
$report->query_safe('BEGIN; SELECT FROM customers, orders');
my %output;
my %run = map { $_ => start_migrate(\$output{$_}, qw(prepare --time created_at --table), $_) } qw(customers orders);
for my $table (keys %run)
{
	$run{$table}->pump until $output{$table} =~ /waiting for a long transaction/ || !$run{$table}->pumpable;
}
$report->quit;
my @winners = grep { $run{$_}->finish } sort keys %run;
is(scalar @winners, 1, 'one of two overlapping runs goes ahead');
like(join(q(), values %output), qr/of table public.orders is left from another migration/, 'the other is refused');
is(sql_error($node, 'INSERT INTO orders (customer_id, who) VALUES (1, 1)', 'shop'), q(), 'and writes go on');
if ($winners[0] eq 'orders')
{
	migrate_ok('the other table', qw(abort --table orders));
	migrate_ok('this table', qw(prepare --time created_at));
}

like(sql_error($node, $_, 'shop'), qr/ERROR:  (?:2BP01|0A000|XX000): .*(?:depend|used)/, "refused: $_")
  for 'ALTER TABLE reviews DROP reviewer', 'ALTER TABLE customers DROP created_at', 'ALTER TABLE orders ALTER customer_id TYPE bigint',
  'ALTER TABLE cards DROP CONSTRAINT one_each', 'DROP TABLE doomed';

for my $case (
	[ 'ALTER TABLE orders ALTER customer_id DROP NOT NULL', 'INSERT INTO orders (customer_id) VALUES (NULL)' ],
	[ 'ALTER TABLE reviews DROP reviewer CASCADE', 'INSERT INTO reviews (author, who) VALUES (2, 2); UPDATE reviews SET who = who' ],
	[ 'ALTER TABLE orders RENAME customer_id TO buyer', 'INSERT INTO orders (buyer, who) VALUES (2, 2)' ],
	[ 'ALTER TABLE customers RENAME created_at TO made_at', 'INSERT INTO customers (who) VALUES (3)' ],
	[ 'ALTER TABLE customers RENAME TO clients', 'INSERT INTO orders (buyer, who) VALUES (3, 3)' ],
	[ 'CREATE SCHEMA moved; ALTER TABLE clients SET SCHEMA moved', 'INSERT INTO moved.clients (who) VALUES (4)' ],
	[ 'DROP TABLE doomed CASCADE', 'DELETE FROM moved.clients WHERE who = 4' ],
	[ 'ALTER TABLE visits DETACH PARTITION visits_2', 'INSERT INTO visits_2 (customer_id, who) VALUES (2, 2)' ],
	[ 'CREATE TABLE visits_3 PARTITION OF visits FOR VALUES IN (3)', 'INSERT INTO visits (customer_id, who) VALUES (3, 3)' ],
	[ 'ALTER TABLE cards ADD FOREIGN KEY (earlier) REFERENCES moved.clients', 'INSERT INTO cards (earlier, holder, who) VALUES (2, 2, 2)' ])
{
	my ($change, $write) = @{$case};
	shop($change);
	is(sql_error($node, $write, 'shop'), q(), "writes go on after $change");
}

my @table = qw(--table moved.clients);
shop('ALTER TABLE cards DROP CONSTRAINT one_each CASCADE');
migrate_fails('the job is out of date', qr/not ready for the switch/, 'switch', @table);
migrate_ok('after the DDL', qw(prepare --time made_at), @table);
is(sql_error($node, 'INSERT INTO cards (earlier, holder, who) VALUES (2, 2, 2)', 'shop'), q(), 'a dropped constraint has lost its shadow');
shop('CREATE VIEW everything AS SELECT * FROM reviews');
migrate_fails("$_->[0] refuses a view that has taken in a shadow", qr/view public.everything uses the shadow _muid_author/, @{$_}, @table)
  for [qw(prepare --time made_at)], ['switch'];
shop('DROP VIEW everything');
migrate_ok('after the DDL', 'switch', @table);

is(shop(<<~'SQL'), '13|0', 'every link is right');
	SELECT count(*), count(*) FILTER (WHERE c.who IS DISTINCT FROM links.who)
	FROM (SELECT buyer, who FROM orders UNION ALL SELECT author, who FROM reviews
	      UNION ALL SELECT earlier, who FROM cards UNION ALL SELECT holder, who FROM cards
	      UNION ALL SELECT customer_id, who FROM visits UNION ALL SELECT customer_id, who FROM visits_2) AS links (id, who)
	LEFT JOIN moved.clients c USING (id)
	SQL
is(shop(q{SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'cards'::regclass AND atttypid = 'muid'::regtype}),
	'earlier holder', 'a link that came later keeps its place');
unlike(dump_shop('--schema-only'), qr/\b_muid_|muid.migrate|muid_at/, 'nothing of ours is left');

new_shop(<<~'SQL');
	CREATE TABLE customers (id serial PRIMARY KEY, created_at timestamptz);
	CREATE TABLE orders (customer_id int NOT NULL REFERENCES customers);
	SQL
migrate_ok('a key that is then dropped', qw(prepare --time created_at));
shop('ALTER TABLE customers DROP id CASCADE');
is(sql_error($node, 'INSERT INTO customers DEFAULT VALUES; INSERT INTO orders VALUES (1)', 'shop'), q(), 'writes go on without the key');
migrate_ok('a key that was dropped', 'abort');
unlike(dump_shop('--schema-only'), qr/\b_muid_/, 'abort finds what has lost its triggers');

# Our triggers run as the role that prepared the job, which can lose its hold on the tables.
for my $change ('OWNER TO app', 'ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY')
{
	new_shop(<<~'SQL');
		CREATE TABLE customers (id serial PRIMARY KEY, created_at timestamptz DEFAULT now());
		CREATE TABLE orders (customer_id int NOT NULL REFERENCES customers);
		SQL
	migrate_ok("before $change", qw(prepare --time created_at));
	sql($node, 'INSERT INTO customers SELECT FROM generate_series(1, 3); INSERT INTO orders VALUES (3)', 'shop');
	sql($node, "ALTER TABLE customers $change", 'shop');
	is(sql_error($node, <<~'SQL', 'shop'), q(), "no write fails after $change");
		INSERT INTO customers DEFAULT VALUES;
		INSERT INTO orders VALUES (2), (4);
		UPDATE orders SET customer_id = 1 WHERE customer_id = 2;
		DELETE FROM customers WHERE id = 2;
		WITH gone AS (DELETE FROM customers WHERE id = 3 RETURNING id) INSERT INTO customers (id) TABLE gone;
		SQL
	my @superuser = ('-U', sql($node, 'SELECT current_user'));
	migrate_fails("$change outdates the job", qr/not ready for the switch/, 'switch', @superuser);
	migrate_ok("after $change", qw(prepare --time created_at), @superuser);
	is(sql_error($node, 'INSERT INTO customers DEFAULT VALUES; INSERT INTO orders VALUES (1)', 'shop'), q(), "writes go on after $change");
	migrate_ok("after $change", 'switch', @superuser);
	is(sql($node, 'SELECT array_agg(id_old ORDER BY id_old) FROM orders JOIN customers ON id = customer_id', 'shop'),
		'{1,1,3,4}', 'and every link is right');
}

done_testing();
