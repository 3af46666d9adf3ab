#!/usr/bin/perl
# One order across connections, databases and parallel workers.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $ids_per_client = 1_000_000;

sub start_psql
{
	my ($node, $database, $query) = @_;
	return IPC::Run::start(
		[ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-d', $node->connstr($database), '-c', $query ],
		'>', '/dev/null');
}

# With the clock stopped, the shared counter alone keeps ids apart, so a
# missing lock shows as duplicates.
for my $profile ([ 'random', () ], [ 'node', node_profile(7) ])
{
	my ($name, @settings) = @{$profile};
	my $node = new_node($name, 'log_statement = none', 'work_mem = 256MB', @settings);
	set_clock($node, '2026-06-01 00:00:00');
	start_node($node);
	sql($node, 'CREATE DATABASE other');
	sql($node, 'CREATE EXTENSION muid; CREATE UNLOGGED TABLE made (client int, n int, id muid)', $_)
	  for qw(postgres other);

	my @clients = map {
		start_psql($node, $_ % 2 ? 'other' : 'postgres', <<~"SQL")
			INSERT INTO made SELECT $_, n, id FROM unnest(array(
			    SELECT gen_muid() FROM generate_series(1, $ids_per_client)
			)) WITH ORDINALITY AS u (id, n)
			SQL
	} 1 .. 4;
	is(scalar(grep { $_->finish } @clients), 4, "$name: all clients finish");

	my $file = $node->basedir . '/made';
	sql($node, "COPY made TO '$file'", 'other');
	sql($node, "COPY made FROM '$file'");
	is(sql($node, 'SELECT count(DISTINCT id) FROM made'),
		4 * $ids_per_client, "$name: no duplicates between databases");
	my ($disorder, $switches) = split /[|]/, sql($node, <<~'SQL');
		SELECT count(*) FILTER (WHERE client = previous_client AND n <> previous_n + 1),
		       count(*) FILTER (WHERE client <> previous_client)
		FROM (SELECT *, lag(client) OVER w AS previous_client, lag(n) OVER w AS previous_n
		      FROM made WINDOW w AS (ORDER BY id)) s
		SQL
	is($disorder, 0, "$name: each client's ids increase");
	cmp_ok($switches, '>', 3, "$name: the clients did overlap");

	# Two open sessions take turns.
	my @sessions = map { $node->background_psql($_) } qw(postgres other);
	my @turns = map { $sessions[ $_ % 2 ]->query_safe('SELECT gen_muid()') } 1 .. 20;
	$_->quit for @sessions;
	my %seen = map { $_ => 1 } @turns;
	is_deeply(\@turns, [ sort keys %seen ], "$name: a later call returns more");

	my $parallel = <<~'SQL';
		SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
		SET parallel_leader_participation = off;
		SQL
	my $query = 'SELECT gen_muid() AS id FROM made WHERE n <= 25000';
	like(sql($node, "$parallel EXPLAIN (ANALYZE, VERBOSE) $query"),
		qr/Workers Launched: 2.*Parallel Seq Scan.*Output: gen_muid/s,
		"$name: workers generate");
	is(sql($node, <<~"SQL"), '100000|t|t', "$name: workers share the order");
		$parallel CREATE TABLE by_workers AS $query;
		SELECT count(DISTINCT id), min(id) > '$turns[-1]', max(id) < gen_muid() FROM by_workers
		SQL
	$node->stop;
}

my $node = start_muid('partitions');
sql($node, 'CREATE TABLE log (id muid) PARTITION BY RANGE (id)');
my $add = q{SELECT count(*) FROM muid_add_partitions('log', '2026-01-01', '2027-01-01', '1 month')};

# A lock holds both runs up, with their snapshots, and lets them go together.
my $writer = $node->background_psql('postgres');
$writer->query_safe('BEGIN; LOCK log');
my @runs = map {
	start_psql($node, 'postgres', "BEGIN ISOLATION LEVEL REPEATABLE READ; CREATE TABLE added_$_ AS $add; COMMIT")
} 1, 2;
$node->poll_query_until('postgres', 'SELECT count(*) = 2 FROM pg_locks WHERE NOT granted');
$writer->query_safe('COMMIT');
is(scalar(grep { $_->finish } @runs), 2, 'two runs of muid_add_partitions at once succeed');
is(sql($node, 'TABLE added_1 UNION ALL TABLE added_2 ORDER BY 1'), "0\n12", 'and one of them adds the partitions');

$writer->query_safe('BEGIN; LOCK log IN ROW EXCLUSIVE MODE');
is(sql($node, "SET lock_timeout = '10s'; $add"), 0, 'a run with nothing to do does not wait for writers');
$writer->quit;

done_testing();
