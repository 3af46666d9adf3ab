#!/usr/bin/perl
# What statements see whose snapshot is older than upkeep that finds rows in the
# default partition.  The extension moves them, and the SQL edition leaves them.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use Test::More;

my $node = new_node('main', 'autovacuum = off', 'client_min_messages = error');
$node->start;
add_edition($node, $edition);
my $moved = $edition eq 'extension' ? 1 : 0;
my $recent = q{id >= muid_min(date_trunc('year', now()))};
my %conditions = (
	pruned => "$recent AND id < muid_min(now() + '1 hour')",
	by_time => q{muid_time(id) BETWEEN date_trunc('year', now()) AND now() + '1 hour'},
	whole => 'true');
my $move = q{SELECT count(*) FROM muid_maintain_partitions('log', '1 year', '1 year') WHERE action = 'filled'};

sub new_log
{
	my ($condition) = @_;
	return sql($node, <<~"SQL");
		DROP TABLE IF EXISTS log CASCADE;
		CREATE TABLE log (id muid PRIMARY KEY DEFAULT gen_muid(), n int) PARTITION BY RANGE (id);
		CREATE TABLE rest PARTITION OF log DEFAULT;
		INSERT INTO log (n) SELECT generate_series(1, 100);
		CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM log WHERE $condition WITH NO DATA;
		CREATE OR REPLACE FUNCTION stable_count() RETURNS bigint STABLE LANGUAGE plpgsql AS
		    \$\$BEGIN RETURN (SELECT count(*) FROM log WHERE $condition); END\$\$;
		SQL
}

my $mover = $node->background_psql('postgres');

sub wait_for_locks
{
	my ($count, $type) = @_;
	return wait_for($node, "SELECT count(*) = $count FROM pg_locks WHERE NOT granted AND locktype = '$type'");
}

# Takes a list of commands for each name.  The last runs behind a move, and the
# others before it.  Returns what each last one prints, or its SQLSTATE.
sub behind_move
{
	my (%commands) = @_;
	my (%printed, @sessions);
	$mover->query_safe('SELECT pg_advisory_lock(1)');
	for my $name (keys %commands)
	{
		my @script = @{ $commands{$name} };
		splice @script, -1, 0, 'SELECT pg_advisory_xact_lock_shared(1)', '\o';
		my @psql = ('psql', '-XAtq', '-v', 'VERBOSITY=sqlstate', '-o', '/dev/null', (map { ('-c', $_) } @script), $node->connstr('postgres'));
		push @sessions, IPC::Run::start(\@psql, '>', \$printed{$name}, '2>&1');
	}
	wait_for_locks(scalar @sessions, 'advisory');
	is($mover->query_safe("BEGIN; $move; SELECT pg_advisory_unlock(1)"), "$moved\nt", 'upkeep has run');
	wait_for_locks(scalar @sessions, 'relation');
	$mover->query_safe('COMMIT');
	$_->finish for @sessions;
	return \%printed;
}

for my $name (sort keys %conditions)
{
	my $count = "SELECT count(*) FROM log WHERE $conditions{$name}";
	new_log($conditions{$name});
	my %statements = (
		select => [ $count ],
		copy => [ "COPY ($count) TO STDOUT" ],
		refresh => [ 'REFRESH MATERIALIZED VIEW total; TABLE total' ],
		execute => [ "PREPARE counting AS $count; EXECUTE counting", 'EXECUTE counting' ],
		stable => [ 'SELECT stable_count()' ],
		stable_again => [ 'SELECT stable_count()', 'SELECT stable_count()' ],
		planning_off => [ 'SET muid.enable_time_planning = off', 'SELECT stable_count()' ],
		repeatable_read => [ 'BEGIN ISOLATION LEVEL REPEATABLE READ', $count ]);
	is_deeply(behind_move(%statements), { map { $_ => "100\n" } keys %statements }, "$name: each way of reading sees each row once");
}

new_log('true');
my $changed = $moved ? "ERROR:  40001\n" : "0\n" x 100;
is_deeply(
	behind_move(
		update => [ "COPY (UPDATE log SET n = 0 WHERE $recent RETURNING n) TO STDOUT" ],
		lock => [ "COPY (SELECT n * 0 FROM log WHERE $recent FOR UPDATE) TO STDOUT" ]),
	{ update => $changed, lock => $changed },
	'changing or locking reaches every row, or fails so that it can be tried again');

new_log($conditions{pruned});
is(sql($node, q{SELECT DISTINCT stable_count() FROM muid_maintain_partitions('log', '1 year', '1 year')}), 100, 'the statement that moves the rows sees them too');

new_log('true');
my $exporter = $node->background_psql('postgres');
my $snapshot = $exporter->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot()');
is(sql($node, <<~"SQL"), "$moved\n100\n100", 'and an older snapshot that is imported, with a cached plan');
	$move;
	PREPARE counting AS SELECT count(*) FROM log WHERE $conditions{pruned};
	EXECUTE counting;
	BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '$snapshot';
	EXECUTE counting;
	SQL
$exporter->quit;

# A plan is pruned again once no snapshot can be older than the move.
if ($moved)
{
	new_log('true');
	my $elder = $node->background_psql('postgres');
	my $id = sql($node, 'SELECT min(id) FROM log');
	my $explain = 'EXPLAIN EXECUTE one';
	$elder->query_safe('BEGIN; SELECT pg_current_xact_id()');
	$mover->query_safe("PREPARE one AS SELECT n FROM log WHERE id = '$id'; $move");
	like($mover->query_safe($explain), qr/on rest/, 'beside an older transaction, the default partition is read');
	$elder->query_safe('COMMIT');
	unlike($mover->query_safe($explain), qr/on rest/, 'and afterwards it is not');

	$elder->query_safe('BEGIN; SELECT pg_current_xact_id()');
	new_log('true');
	sql($node, "TRUNCATE log; $move");
	unlike(sql($node, "EXPLAIN SELECT n FROM log WHERE id = '$id'"), qr/on rest/, 'nor if there was nothing to move');
	$elder->quit;
}
$mover->quit;

if ($moved && $node->pg_version >= 16)
{
	sql($node, q{SELECT pg_create_physical_replication_slot('standby')});
	my $standby = new_standby($node, 'standby');
	$standby->append_conf('postgresql.conf', "primary_slot_name = standby\nhot_standby_feedback = on\nwal_receiver_status_interval = 1");
	$standby->start;
	my $creation = start_psql($standby, q{SELECT pg_create_logical_replication_slot('changes', 'pgoutput')});
	wait_until('the standby has its slot', sub {
		sql($node, 'SELECT pg_log_standby_snapshot()');
		return sql($standby, 'SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn IS NOT NULL');
	});
	$creation->finish;
	wait_for($node, 'SELECT catalog_xmin IS NOT NULL FROM pg_replication_slots');

	new_log('true');
	is(sql($node, $move), 0, 'no rows are moved while a standby has a logical slot');
	sql($standby, q{SELECT pg_drop_replication_slot('changes')});
	wait_for($node, 'SELECT catalog_xmin IS NULL FROM pg_replication_slots');
	is(sql($node, $move), 1, 'but a standby without one is no obstacle');
}

done_testing();
