#!/usr/bin/perl
# The examples of docs/clusters.md: shards and logical replication.
use strict;
use warnings;

use MuidTest;
use Test::More;

need_faketime();

my $page = 'docs/clusters.md';
my $hub = start_muid('hub', node_profile(0));
my %writer;
for my $id (1, 2)
{
	# On stopped and equal clocks, only the node ids keep the writers apart.
	my $node = $writer{$id} = new_node("writer$id");
	$node->start;
	sql($node, doc_sql($page, 'Give each cluster a node id') =~ s/node_id = 1/node_id = $id/r);
	set_clock($node, '2026-06-01 00:00:00');
	restart_node($node, 'fast');
}

# Points an example at this test's servers.
sub locally
{
	my ($code) = @_;
	for my $id (keys %writer)
	{
		my ($host, $port) = ($writer{$id}->host, $writer{$id}->port);
		$code =~ s/host 'db$id'/host '$host', port '$port'/;
		$code =~ s/host=db$id/host=$host port=$port/;
	}
	return $code =~ s/(dbname[ =]'?)app/$1postgres/gr;
}

my ($on_shard, $on_coordinator) = doc_sql($page, 'Shards with postgres_fdw');
sql($_, $on_shard) for values %writer;
sql($hub, locally($on_coordinator));
sql($hub, 'INSERT INTO events (body) SELECT n FROM generate_series(1, 2000) n; ANALYZE events');
cmp_ok(sql($writer{$_}, 'SELECT count(*) FROM events'), '>', 800, "shard $_ has its share") for 1, 2;

my $id = sql($hub, q{SELECT id FROM events WHERE body = '1000'});
my $settings = 'SET enable_partitionwise_aggregate = on;';
for my $case (
	[ "SELECT body FROM events WHERE id = '$id'", qr/WHERE \(\(id = /, 1, '1000' ],
	[ "SELECT count(*) FROM events WHERE id > '$id'", qr/id > /, 2, '1000' ],
	[ 'SELECT body FROM events ORDER BY id DESC LIMIT 1', qr/ORDER BY id DESC/, 2, '2000' ],
	[ 'SELECT min(id) < max(id) FROM events_1', qr/min\(id\).*max\(id\)/, 1, 't' ],
	[ "SELECT max(id) > '$id' FROM events", qr/ORDER BY id DESC/, 2, 't' ])
{
	my ($query, $pushed, $shards, $result) = @{$case};
	my $plan = sql($hub, "$settings EXPLAIN (VERBOSE) $query");
	is(scalar(() = $plan =~ /Remote SQL: .*$pushed/g), $shards, "pushed down: $query") or diag $plan;
	is(sql($hub, "$settings $query"), $result, "right result: $query");
}

# Shards get conditions on the time as written, and so need no new function.
my $since = 'PREPARE since (timestamptz) AS SELECT count(*) FROM events WHERE muid_time(id) >= $1;';
my $generic = "$settings SET plan_cache_mode = force_generic_plan; $since";
my $remote = sql($hub, "$generic EXPLAIN (VERBOSE) EXECUTE since ('2020-01-01')");
is(scalar(() = $remote =~ /Remote SQL: .*WHERE [(]+public.muid_time[(]id[)] >= \$1[^)]*[)]+$/gm), 2, 'a condition on the time is pushed down')
  or diag $remote;
is(sql($hub, "$generic EXECUTE since ('2020-01-01'); EXECUTE since ('infinity')"), "2000\n0", 'and finds its rows');

# Each partition has a row with the same ctid.
my ($on_remote, %on_local);
($on_remote, @on_local{qw(extension sql)}) = doc_sql($page, 'A partitioned table on another server');
for my $name (@editions)
{
	for my $node ($hub, $writer{1})
	{
		sql($node, "CREATE DATABASE $name");
		add_edition($node, $name, $name);
	}
	sql($writer{1}, "$on_remote INSERT INTO visits SELECT muid_at('2026-01-01', n), n FROM generate_series(1, 20) n", $name);
	sql($hub, 'CREATE EXTENSION postgres_fdw;' . locally($on_local{$name}) =~ s/dbname 'postgres'/dbname '$name'/r, $name);
	my ($first, $second, $third) = split /\n/, sql($writer{1}, 'SELECT id FROM visits_1 ORDER BY ctid', $name);
	my $counts = q{SELECT count(*), count(*) FILTER (WHERE page = 'changed') FROM visits};
	sql($hub, <<~"SQL", $name);
		DELETE FROM visits WHERE id = '$first';
		SET plan_cache_mode = force_generic_plan;
		PREPARE change AS UPDATE visits SET page = 'changed' WHERE id = \$1;
		EXECUTE change ('$second');
		SQL
	is(sql($writer{1}, $counts, $name), '19|1', "$name: a write by id reaches one row of a partitioned table");
	like(sql_error($hub, "DELETE FROM visits WHERE id = '$third' AND random() < 2", $name), qr/column "ctid" does not exist/, "$name: one that cannot be sent fails");
}

my ($everywhere, $on_writers, $on_subscriber) = doc_sql($page, 'Logical replication');
sql($_, $everywhere) for $hub, values %writer;
my $insert = 'INSERT INTO orders (note) SELECT 1 FROM generate_series(1, 500)';
sql($_, "$on_writers; $insert") for values %writer;
sql($hub, locally($on_subscriber));
wait_for($hub, q{SELECT count(*) = 2 FROM pg_subscription_rel WHERE srsubstate = 'r'});

sql($_, <<~"SQL") for values %writer;
	$insert;
	UPDATE orders SET note = 'changed' WHERE id = (SELECT max(id) FROM orders);
	DELETE FROM orders WHERE id = (SELECT min(id) FROM orders);
	SQL
for my $node_id (1, 2)
{
	my $digest = <<~"SQL";
		SELECT count(*), md5(string_agg(id || note, ',' ORDER BY id)) FROM orders
		WHERE (muid_inspect(id)).discriminator = $node_id
		SQL
	$writer{$node_id}->wait_for_catchup("from_db$node_id");
	like(sql($hub, $digest), qr/^999[|]/, "all rows of writer $node_id arrive");
	is(sql($hub, $digest), sql($writer{$node_id}, $digest), 'with their updates');
}
is(sql($hub, 'SELECT subbinary FROM pg_subscription ORDER BY subname'), "f\nt", 'as text and as binary');
is(sql($hub, 'SELECT count(DISTINCT (muid_inspect(id)).unix_ns) FROM orders'), 999, 'though they share every timestamp');

done_testing();
