#!/usr/bin/perl
# A transaction that reads, and writes while muid-migrate asks for its locks, is no deadlock's victim.
use strict;
use warnings;

use Migrate;
use MuidTest;
use Test::More;

my $node = shop_node();
my $wanted = q{SELECT 1 FROM pg_locks WHERE relation = 'customers'::regclass AND NOT granted};

new_shop(<<~'SQL');
	CREATE TABLE customers (id bigint PRIMARY KEY, created_at timestamptz NOT NULL, visits int);
	INSERT INTO customers VALUES (1, '2020-01-01', 0);
	SQL

my $gate = $node->background_psql('shop');
my $writer = $node->background_psql('shop', on_error_stop => 0);

for my $command ([qw(prepare --time created_at)], ['switch'])
{
	# This lock stops the command after it has looked for long transactions, and before it locks for good.
	$gate->query_safe('BEGIN; LOCK customers IN SHARE UPDATE EXCLUSIVE MODE');
	my $run = start_migrate(\my $output, @{$command});
	wait_for($node, "SELECT EXISTS ($wanted)", 'shop');

	# The loop ends once the command queues for its exclusive lock, or has given up its first attempt.
	$writer->query_until(qr/reading/, <<~"SQL");
		BEGIN;
		SELECT 'reading' FROM customers;
		DO \$\$ BEGIN
		    WHILE EXISTS ($wanted AND mode = 'ShareUpdateExclusiveLock') LOOP END LOOP;
		    FOR tries IN 1..1000 LOOP
		        EXIT WHEN EXISTS ($wanted AND mode = 'AccessExclusiveLock');
		        PERFORM pg_sleep(0.001);
		    END LOOP;
		    UPDATE customers SET visits = visits + 1;
		END \$\$;
		COMMIT;
		SQL
	$gate->query_safe('COMMIT');
	ok($run->finish, "$command->[0] gets through") or diag $output;
}

$_->quit for $gate, $writer;
is(log_count($node, qr/deadlock detected/), 0, 'nobody meets a deadlock');
is(shop('SELECT visits, pg_typeof(id) FROM customers'), '2|muid', 'both writes are stored');

done_testing();
