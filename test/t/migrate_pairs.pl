#!/usr/bin/perl
# Links without a foreign key keep their parents, whatever happens between the two writes.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $node = shop_node();
my @prepare = qw(prepare --time created_at --link events.customer_id);
my $schema = <<~'SQL';
	CREATE TABLE customers (id bigserial PRIMARY KEY, name text, created_at timestamptz DEFAULT now());
	CREATE TABLE events (customer_id bigint, name text, seen boolean);
	INSERT INTO customers (name) VALUES ('ann'), ('bob');
	INSERT INTO events VALUES (1, 'ann'), (2, 'bob');
	SQL
my $wrong_links = <<~'SQL';
	SELECT count(*) FROM events LEFT JOIN customers ON id = customer_id WHERE customers.name IS DISTINCT FROM events.name
	SQL

sub use_both_keys
{
	new_shop($schema);
	migrate_ok('a link', @prepare);
	return migrate_ok('a link', qw(switch --reversible));
}

sub links_are_right
{
	my ($name) = @_;
	return is(old_code($wrong_links) . q(|) . shop($wrong_links), '0|0', "$name: old and new code find each link's parent");
}

# A session whose writes fail if they wait.
sub session
{
	my ($path) = @_;
	my $session = $node->background_psql('shop');
	$session->query_safe("SET ROLE owner; SET search_path = $path, muid; SET lock_timeout = 1");
	return $session;
}

new_shop($schema);
migrate_ok('a link', @prepare);
migrate_ok('a link', 'check');
shop('UPDATE customers SET id = 3 WHERE id = 1; UPDATE customers SET id = 1 WHERE id = 2; UPDATE customers SET id = 2 WHERE id = 3');
my $parents = 'SELECT events.name, customers.name FROM events JOIN customers ON id = customer_id ORDER BY 1';
migrate_ok('old keys that changed after the check', 'switch');
is(shop($parents), "ann|bob\nbob|ann", 'each link has the parent that it had before the switch');

use_both_keys();
my ($one, $other) = map { session('muid_before, public') } 1 .. 2;
$one->query_safe(q{BEGIN; INSERT INTO customers (id, name) VALUES (10, 'cy')});
$other->query_safe(q{INSERT INTO events VALUES (10, 'cy')});
$one->query_safe('COMMIT');
links_are_right('a link to an uncommitted parent');

$one->query_safe(q{BEGIN; INSERT INTO events VALUES (11, 'di')});
$other->query_safe(q{BEGIN; INSERT INTO events VALUES (12, 'ed'), (11, 'di')});
$one->query_safe(q{INSERT INTO events VALUES (12, 'ed'); INSERT INTO customers (id, name) VALUES (11, 'di'), (12, 'ed'); COMMIT});
$other->query_safe('COMMIT');
links_are_right('two writers in opposite orders');

my ($new_one, $new_other) = map { session('public') } 1 .. 2;
my $id = $new_one->query_safe(q{BEGIN; INSERT INTO customers (name) VALUES ('flo') RETURNING id});
$new_other->query_safe("INSERT INTO events (customer_id, name) VALUES ('$id', 'flo')");
$new_one->query_safe('COMMIT');
links_are_right('the same in new code');

$one->query_safe('BEGIN; INSERT INTO customers (id, name) SELECT n, n FROM generate_series(100, 199) AS n');
$other->query_safe('INSERT INTO events SELECT n, n FROM generate_series(100, 199) AS n');
$one->query_safe('COMMIT');
is(old_code($wrong_links), 0, 'more rows than can agree: the writer finds their parents');
old_code('UPDATE events SET seen = true WHERE customer_id < 150');
migrate_ok('more rows than can agree', 'check');
links_are_right('after an update or a check');
$_->quit for $one, $other, $new_one, $new_other;

old_code(q{INSERT INTO events VALUES (20, 'gus')});
migrate_fails('finish stops at an orphan', qr/events.customer_id has 1 row\(s\) whose parent has not come.*\b20\b/s, 'finish');

my $standby = new_standby($node, 'standby');
$standby->start;
$node->wait_for_catchup($standby);
$node->stop('immediate');
$standby->promote;
$node->start;
for my $case ([ crash => $node ], [ failover => $standby ])
{
	my ($name, $server) = @{$case};
	is(sql($server, <<~"SQL", 'shop'), "20\n0\n0", "a reserved id survives a $name");
		SET search_path = muid_before, public, muid;
		INSERT INTO customers (id, name) VALUES (20, 'gus');
		UPDATE events SET seen = true;
		SELECT customer_id FROM events WHERE name = 'gus';
		$wrong_links;
		SET search_path = public, muid;
		$wrong_links
		SQL
}
$standby->stop;
migrate_ok('the parent has come', 'finish');
is(shop($wrong_links), 0, 'every link has its parent');

# OpenSSL refuses MD5 in FIPS mode.  We can have the server refuse it to this role.
new_shop("$schema CREATE INDEX ON events (customer_id); CREATE VIEW named AS SELECT id, name FROM customers");
sql($node, 'REVOKE EXECUTE ON FUNCTION md5(text), md5(bytea) FROM PUBLIC', 'shop');
migrate_ok('without md5()', @{$_}) for \@prepare, [qw(switch --reversible)], ['revert'], ['switch'];
is(shop($wrong_links), 0, 'without md5(), every link has its parent');

done_testing();
