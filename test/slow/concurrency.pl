#!/usr/bin/perl
# One order across connections, databases and parallel workers.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $ids_per_client = 500_000;

# The clock never moves here, so its file need not be read for each id.
local $ENV{FAKETIME_CACHE_DURATION} = 3600;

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

	# The clients start together, when this lock on a shared catalog goes.
	my $gate = $node->background_psql('postgres');
	$gate->query_safe('BEGIN; LOCK pg_shdescription');
	my @clients = map {
		start_psql($node, <<~"SQL", $_ % 2 ? 'other' : 'postgres')
			TABLE pg_shdescription;
			INSERT INTO made SELECT $_, n, id FROM unnest(array(
			    SELECT gen_muid() FROM generate_series(1, $ids_per_client)
			)) WITH ORDINALITY AS u (id, n)
			SQL
	} 1 .. 4;
	wait_for($node, 'SELECT count(*) = 4 FROM pg_locks WHERE NOT granted');
	$gate->quit;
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

done_testing();
