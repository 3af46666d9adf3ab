#!/usr/bin/perl
# The locks of the partition functions.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = new_node('partitions');
$node->start;
add_edition($node, $edition);
sql($node, 'CREATE TABLE log (id muid) PARTITION BY RANGE (id)');
my $add = q{SELECT count(*) FROM muid_add_partitions('log', '2026-01-01', '2027-01-01', '1 month')};

# A lock holds both runs up, with their snapshots, and lets them go together.
my $writer = $node->background_psql('postgres');
$writer->query_safe('BEGIN; LOCK log');
my $level = $edition eq 'sql' ? 'READ COMMITTED' : 'REPEATABLE READ';
my @runs = map {
	start_psql($node, "BEGIN ISOLATION LEVEL $level; CREATE TABLE added_$_ AS $add; COMMIT")
} 1, 2;
wait_for($node, 'SELECT count(*) = 2 FROM pg_locks WHERE NOT granted');
$writer->query_safe('COMMIT');
is(scalar(grep { $_->finish } @runs), 2, 'two runs of muid_add_partitions at once succeed');
is(sql($node, 'TABLE added_1 UNION ALL TABLE added_2 ORDER BY 1'), "0\n12", 'and one of them adds the partitions');

$writer->query_safe('BEGIN; LOCK log IN ROW EXCLUSIVE MODE');
is(sql($node, "SET lock_timeout = '10s'; $add"), 0, 'a run with nothing to do does not wait for writers');
$writer->query_safe('COMMIT');

sql($node, 'CREATE ROLE stranger');
is($writer->query_safe(q{BEGIN; SET LOCAL ROLE stranger; SELECT count(*) FROM muid_partitions('log')}),
	12, 'anyone can list the partitions');
is(sql_error($node, 'BEGIN; LOCK log NOWAIT'), q(), 'which holds up no maintenance');
$writer->query_safe('COMMIT; BEGIN; DROP TABLE log_2026_12');
is(sql($node, q{SET lock_timeout = '10s'; SELECT count(*) FROM muid_partitions('log')}), 12, 'and waits for none');
$writer->query_safe('ROLLBACK');

# A reader of the table calls the function while another call waits for it, as a default partition makes it.
sql($node, 'CREATE TABLE rest PARTITION OF log DEFAULT');
for my $case ([ 'nothing', '2026', 0, '2027' ], [ 'other partitions', '2028', 12, '2029' ], [ 'the same ones', '2030', 12, '2030' ])
{
	my ($name, $readers_year, $count, $waiters_year) = @{$case};
	my ($by_reader, $by_waiter) =
	  map { "SELECT count(*) FROM muid_add_partitions('log', '$_-01-01', '$_-12-31', '1 month')" } $readers_year, $waiters_year;
	$writer->query_safe('BEGIN; TABLE log');
	my $waiter = start_psql($node, $by_waiter);
	wait_for($node, 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted');
	is($writer->query_safe("$by_reader; COMMIT"), $count, "a reader creates $name without a deadlock");
	ok($waiter->finish, 'and the call that waited succeeds');
}
is(sql($node, q{SELECT count(*) FROM muid_partitions('log') WHERE since IS NOT NULL}), 60, 'all five years are there');
$writer->quit;

done_testing();
