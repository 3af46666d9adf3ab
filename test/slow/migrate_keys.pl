#!/usr/bin/perl
# muid-migrate with each kind of key, and with rows that can have no id.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $node = shop_node();
sql($node, <<~"SQL", 'empty_shop');
	CREATE TABLE valid (text text, hex text, unix_ns numeric, discriminator int, uuid uuid);
	CREATE TABLE imports (scheme text, source text, id text);
	COPY valid FROM '$source/test/vectors/valid.tsv' (HEADER);
	COPY imports FROM '$source/test/vectors/imports.tsv' (HEADER);
	COPY imports FROM '$source/test/vectors/more-imports.tsv' (HEADER);
	GRANT SELECT ON valid, imports TO owner;
	SQL
new_shop(q{CREATE DOMAIN code AS bytea NOT NULL DEFAULT '' CHECK (length(VALUE) = 12)});

# $rows gives the old key, the expected id, and perhaps a time.
sub set_up
{
	my ($type, $rows, $time) = @_;
	return shop(<<~"SQL");
		DROP TABLE IF EXISTS customers, orders;
		CREATE TABLE customers (id $type PRIMARY KEY, expected text, created_at @{[ $time // 'timestamptz' ]});
		CREATE TABLE orders (customer_id $type REFERENCES customers ON UPDATE CASCADE ON DELETE CASCADE, expected text);
		INSERT INTO customers $rows;
		INSERT INTO orders SELECT id, expected FROM customers;
		SQL
}

sub run_both
{
	my ($name, @options) = @_;
	migrate_ok($name, 'prepare', @options);
	return migrate_ok($name, 'switch');
}

sub check_ids
{
	my ($name, @options) = @_;
	run_both($name, @options);
	return is(shop(<<~'SQL'), 't', "$name: each row has the expected id, and a new one gets its own");
		INSERT INTO customers DEFAULT VALUES;
		SELECT bool_and((id::text = c.expected AND id::text = o.expected) IS TRUE)
		       AND count(DISTINCT id) = (SELECT count(*) - 1 FROM customers)
		FROM orders o LEFT JOIN customers c ON id = customer_id
		SQL
}

sub vectors
{
	my ($scheme, $type) = @_;
	my $limit = $scheme eq 'snowflake' ? 'muid_min(now())::text' : q{'zzy'};
	return "SELECT DISTINCT ON (id) source::$type, id FROM imports WHERE scheme = '$scheme' AND id COLLATE \"C\" < $limit";
}

for my $case (
	[qw(uuid uuid)], [qw(ulid char(26))], [qw(ulid uuid ulid-uuid)], [qw(xid text)], [qw(kid varchar)], [qw(smolid text)],
	[qw(typeid text)], [qw(objectid text)], [qw(ksuid text)], [qw(snowflake bigint snowflake --epoch 2015-01-01)])
{
	my ($kind, $type, $scheme, @epoch) = @{$case};
	set_up($type, vectors($scheme // $kind, $type));
	check_ids("$kind in $type", '--from', $kind, @epoch);
}

for my $case ([qw(text text)], [ 'code', q{decode(hex, 'hex')} ], [qw(uuid uuid)])
{
	my ($type, $value) = @{$case};
	set_up($type, "SELECT $value, text FROM valid WHERE text COLLATE \"C\" < 'zzy'");
	check_ids("muid in $type", qw(--from muid));
}

# muid_from_uuid gives these two one id.
my $pair = q{SELECT u, muid_from_ulid(u) FROM unnest('{01a2ae0f-c126-74a2-8ef4-3e1530e300bc, 01a2ae0f-c126-74a2-8ef5-3de7e8eedcbc}'::uuid[]) u};
set_up('uuid', $pair);
migrate_fails("$_ reports a collision with both rows", qr/300bc[)]: collides.*\n.*edcbc[)]: collides/, $_, qw(--from uuid)) for qw(plan prepare);
migrate_fails('and stops the switch', qr/not ready/, 'switch');
migrate_ok('a collision', 'abort');
shop(q{INSERT INTO customers VALUES ('00000000-0000-4000-8000-000000000000')});
migrate_fails('uuid7 takes no random UUID', qr/=[(]0{8}-0000-4000\S+ .*version 4, not 7/, qw(prepare --from uuid7));
shop('DELETE FROM customers WHERE expected IS NULL');
check_ids('uuid7', qw(--from uuid7));

set_up('text', vectors('ulid', 'text'));
migrate_ok('a malformed id', qw(prepare --from ulid));
shop(q{INSERT INTO customers VALUES ('junk', muid_from_ulid('01KBQNFXBG2NH2QZ9SGRYGQBZQ')); INSERT INTO orders SELECT id, expected FROM customers});
migrate_fails('a malformed id fails no writer, but the switch', qr/customers [(]id[)]=[(]junk[)]: invalid ULID: "junk"[.] The/, 'switch');
shop(q{UPDATE customers SET id = '01KBQNFXBG2NH2QZ9SGRYGQBZQ' WHERE id = 'junk'});
check_ids('a corrected id', qw(--from ulid));

# 20,000 slots drawn at random would collide three times, on average.
for my $case ([ 'uuid', 'gen_random_uuid()' ], [ 'bigint', 'n * 65536000::bigint' ])
{
	my ($type, $key) = @{$case};
	next if $edition eq 'sql' && $type ne 'uuid';
	set_up($type, "SELECT $key, NULL, '2020-01-01' FROM generate_series(1, 20000) n");
	shop('DELETE FROM orders');
	run_both("a bulk load of $type", qw(--time created_at));
	is(shop(q{SELECT count(*) FROM customers WHERE id BETWEEN muid_min('2020-01-01') AND muid_max('2020-01-01')}),
		20_000, "a bulk load of $type: one instant has room for all");
}

# New York had no 02:30 that day, and reads it as 03:30.
set_up('integer', q{VALUES (1, NULL, '2024-03-10 02:30'), (2, NULL, '2024-03-10 03:30'), (3, NULL, NULL), (4, NULL, '1969-01-01'), (5, NULL, 'infinity')},
	'timestamp');
my @zone = qw(--time created_at --zone America/New_York);
migrate_fails('a timestamp needs a zone', qr/created_at has no time zone.*--zone UTC/s, qw(plan --time created_at));
migrate_fails('an offset is no zone', qr/"[+]02" is not the name of a time zone/, qw(plan --time created_at --zone +02));
migrate_fails("$_ reports bad times with their rows",
	qr/has 3 row.*\n.*=[(]3[)]: the time is null\n.*=[(]4[)]: .*out of range.*\n.*=[(]5[)]: .*\n.*--fallback-time/, $_, @zone)
  for qw(plan prepare);
like(migrate_ok('bad times', 'status'), qr/has not finished\n  public.customers: 3 rows to fill/, 'status counts them');
shop(<<~'SQL');
	UPDATE customers SET created_at = '2024-03-10 03:30' WHERE id > 2;
	ALTER TABLE orders DROP CONSTRAINT orders_customer_id_fkey;
	INSERT INTO orders VALUES (99);
	ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
	SQL
migrate_fails("$_ reports an orphan", qr/orders [(]ctid[)]=\S+ customer_id is 99, which is not a key of public.customers/, $_, @zone)
  for qw(plan prepare);
shop('DELETE FROM orders WHERE customer_id = 99');
run_both('a timestamp', @zone);
is(shop(q{SELECT count(*) FROM orders JOIN customers ON id = customer_id WHERE muid_time(id) = '2024-03-10 07:30+00'}),
	5, 'the times are read in that zone');

done_testing();
