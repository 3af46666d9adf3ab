#!/usr/bin/perl
# muid_generator_catch_up(), and the setting's limits.  catchup_events.pl has
# the events that it is for.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_muid('main', 'max_prepared_transactions = 1');
my $call = q{SELECT muid_generator_catch_up('1 day')};
is(sql($node, "$call IS NULL"), 't', 'no ids, no result');
like(sql_error($node, q{SELECT muid_generator_catch_up('-1 s')}), qr/22023/, 'a negative lead is refused');

is(sql($node, <<~'SQL'), 4, 'by default, ids count up to 5 minutes ahead');
	SET client_min_messages = error;
	BEGIN;
	CREATE TABLE ahead (id muid PRIMARY KEY, minutes int);
	INSERT INTO ahead SELECT muid_min(now() + minutes * interval '1 minute'), minutes FROM unnest('{4, 6}'::int[]) minutes;
	SELECT muid_generator_catch_up() AS highest \gset
	SELECT minutes FROM ahead WHERE id = :'highest';
	ROLLBACK;
	SQL

# Each table holds the highest id so far, beside a null and an old id.
my $minutes = 0;

sub next_id
{
	return sql($node, "SELECT muid_at(now() + interval '@{[ $minutes += 5 ]} minutes', 7)");
}

sub fill
{
	my ($table, $id) = @_;
	return sql($node, "INSERT INTO $table (id) VALUES (NULL), ('$id'), (muid_min('epoch'))");
}

sql($node, q{CREATE DOMAIN key AS muid; CREATE FUNCTION trap(muid) RETURNS boolean IMMUTABLE RETURN true});
my $highest;
for my $case (
	[ plain => 'CREATE TABLE plain (id muid UNIQUE)' ],
	[ descending => 'CREATE TABLE descending (n int, id key); CREATE INDEX ON descending (id DESC, n)' ],
	[ nulls_first => 'CREATE UNLOGGED TABLE nulls_first (id muid); CREATE INDEX ON nulls_first (id NULLS FIRST)' ],
	[ parted => 'CREATE TABLE parted (id muid UNIQUE) PARTITION BY LIST (id); CREATE TABLE rest PARTITION OF parted DEFAULT' ],
	[ partial => 'CREATE TABLE partial (id muid); CREATE INDEX ON partial (id, trap(id)) WHERE trap(id)' ])
{
	sql($node, $case->[1]);
	fill($case->[0], $highest = next_id());
	is(sql($node, "$call; SELECT gen_muid() > '$highest'"), "$highest\nt", "$case->[0]: the generator passes its ids");
}

# The table that a call's warning names, if it has one.
my $moved = qr/WARNING:  an id in table "public[.](\w+)" has moved the muid generator \d+[.]\d seconds ahead/;

sub table_in_warning
{
	my ($query) = @_;
	my (undef, undef, $warnings) = $node->psql('postgres', $query, on_error_die => 1);
	return join q(), $warnings =~ $moved;
}
is(table_in_warning($call), q(), 'a catch-up that moves nothing does not warn');
is(table_in_warning(<<~'SQL'), q(), 'nor one that moves the generator less than a second ahead');
	SELECT muid_generator_reset();
	INSERT INTO plain VALUES (muid_min(clock_timestamp() + '0.9 s'));
	SELECT muid_generator_catch_up('1 minute');
	SQL
is(table_in_warning($call), 'partial', 'one that moves it further names the table');

is(sql($node, "$call IS NULL; SELECT pg_stat_force_next_flush(); SELECT sum(idx_scan) FROM pg_stat_user_indexes; SHOW track_counts"),
	"f\n\n0\non", 'no index is counted as used');

sql($node, <<~'SQL');
	CREATE TABLE unread (n int, id muid);
	CREATE INDEX ON unread (n, id);
	CREATE INDEX ON unread USING hash (id);
	CREATE INDEX ON unread (coalesce(id));
	CREATE OR REPLACE FUNCTION trap(muid) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RAISE $$trap$$; END';
	ALTER TABLE partial ENABLE ROW LEVEL SECURITY;
	CREATE POLICY trap ON partial USING (trap(id));
	CREATE ROLE operator;
	SQL
fill('unread', next_id());
sql($node, "INSERT INTO plain VALUES ('@{[ next_id() ]}'); DELETE FROM plain WHERE id > '$highest'");
like(sql_error($node, "SET ROLE operator; $call"), qr/42501/, 'it is privileged');
is(sql($node, "GRANT EXECUTE ON FUNCTION muid_generator_catch_up TO operator; SET ROLE operator; $call"),
	$highest, 'it runs no policy or expression, and counts neither other indexes nor deleted rows');

$highest = next_id();
sql($node, "BEGIN; INSERT INTO plain VALUES ('$highest'), (muid_max('infinity')), (muid_min(now() + '25 hours')); PREPARE TRANSACTION 'p'");
$node->psql('postgres', "BEGIN; $call; SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384",
	stdout => \my $output, stderr => \my $warnings);
is($output, "$highest\n0", 'a sentinel hides no other id, a prepared transaction counts, and no lock is kept');
like($warnings, qr/WARNING:  passing over ids in table "public.plain".*\nDETAIL: .* is zzzzzzzzzzzzzqcH/, 'the sentinel is named');
is(sql($node, q{COMMIT PREPARED 'p'; SET client_min_messages = error; SELECT muid_time(muid_generator_catch_up('2 days')) > now() + '1 day'}),
	't', 'a greater lead takes in more');
sql($node, "DELETE FROM plain WHERE id > '$highest'; SELECT muid_generator_reset()");

my $standby = new_standby($node, 'standby');
$standby->append_conf('postgresql.conf', "shared_preload_libraries = 'muid'");
$standby->start;
is(sql($standby, "$call; SELECT gen_muid() > '$highest'"), "$highest\nt", 'a standby can catch up');
is(sql($standby, q{SELECT count(*) FROM pg_stat_activity WHERE backend_type ~ 'muid'}), 0, 'without the setting, no worker runs');
$standby->stop;

sub restart_with
{
	my @settings = @_;
	$node->stop;
	unlink $node->data_dir . '/muid.mark';
	$node->append_conf('postgresql.conf', join "\n", @settings);
	my $offset = -s $node->logfile;
	$node->start(fail_ok => 1);
	return $offset;
}

my $unloaded = qr/parameter "muid.catch_up" is set, but muid is not preloaded/;
$node->psql('postgres', q{SET muid.catch_up = '1d'; SELECT gen_muid()}, stderr => \$warnings);
like($warnings, qr/WARNING:  $unloaded/, 'without preloading, a running generator warns of the setting');
restart_with("muid.catch_up = '1 day'");
like(sql_error($node, 'SELECT gen_muid()'), qr/55000: $unloaded/, 'and one that has not started refuses');

my $above = "SELECT gen_muid() > '$highest'";
my $offset = restart_with("shared_preload_libraries = 'muid'", "muid.catch_up = '-1 day'");
is(log_count($node, qr/FATAL:  invalid value for parameter "muid.catch_up"/, $offset), 1, 'a bad value stops the server');
for my $case ([ '1d', 't' ], [ '3600', 't' ], [ '1min', 'f' ], [ '0', 'f' ], [ 'off', 'f' ])
{
	$offset = restart_with("muid.catch_up = '$case->[0]'");
	is(sql($node, $above), $case->[1], "muid.catch_up = '$case->[0]'");
	is(log_count($node, $moved, $offset), $case->[1] eq 't' ? 1 : 0, 'and the log warns if it moved the generator');
}

# The launchers of logical replication and of ours take both slots, so this one waits out the time limit meanwhile.
my $starved = start_muid('starved', "shared_preload_libraries = 'muid'", "muid.catch_up = '1d'", 'max_worker_processes = 2');
like(sql_error($starved, q{SET statement_timeout = '100ms'; SELECT gen_muid()}), qr/57014/, 'a caller that waits can be cancelled');
my $waiter = start_psql($starved, 'SELECT gen_muid()');

sql($node, q{BEGIN; LOCK plain; PREPARE TRANSACTION 'p'});
$offset = restart_with("muid.catch_up = '1d'");
is(sql($node, "SELECT muid_time(gen_muid()) > now(), gen_muid() > '$highest'"), 't|f', 'a table that stays locked holds up no id, nor the other tables');
is(log_count($node, qr/skipped 1 index in database "postgres" that stayed locked.*\n.*"plain_id_key"/, $offset), 1, 'and is logged');
restart_with();
sql($node, q{COMMIT PREPARED 'p'});
is(sql($node, $above), 't', 'one that is unlocked in time counts');

ok($waiter->finish, 'without a worker, ids come in the end');
is(log_count($starved, qr/$_/), 1, "and the log says: $_") for 'waiting for a free background worker', 'has not finished in 30 seconds';

done_testing();
