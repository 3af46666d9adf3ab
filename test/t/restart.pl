#!/usr/bin/perl
# Order holds over restarts and crashes, whatever the clock does.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $node = new_node('main', 'restart_after_crash = on');
set_clock($node, '+0');
start_node($node);
sql($node, 'CREATE EXTENSION muid');

sub kill_backend
{
	my $offset = -s $node->logfile;
	my $victim = $node->background_psql('postgres', on_error_stop => 0);
	kill 'KILL', $victim->query_safe('SELECT pg_backend_pid()');
	$node->wait_for_log(qr/ready to accept connections/, $offset);
	$victim->{run}->kill_kill;
	return;
}

sub kill_postmaster
{
	my ($pid) = slurp_file($node->data_dir . '/postmaster.pid') =~ /(\d+)/;
	$node->kill9;
	wait_until('the postmaster is gone', sub { !kill 0, $pid });

	# Its children take a moment to notice.
	wait_until('the server starts', sub { start_node($node, fail_ok => 1) });
	return;
}

my @interruptions = (
	[ 'a clean restart', sub { restart_node($node, 'fast') } ],
	[ 'an immediate stop', sub { restart_node($node, 'immediate') } ],
	[ 'kill -9 of a backend', \&kill_backend ],
	[ 'kill -9 of the postmaster', \&kill_postmaster ]);

# The last id is several leases after the first.
my $burst = 'SELECT max(gen_muid()) FROM (SELECT pg_sleep(0.01) FROM generate_series(1, 30)) s';
my $not_future = 'SELECT muid_time(gen_muid()) <= clock_timestamp()';

for my $interruption (@interruptions)
{
	my ($name, $interrupt) = @{$interruption};

	my $before = sql($node, $burst);
	set_clock($node, '-3600');
	$interrupt->();
	is(sql($node, "SELECT gen_muid() > '$before', muid_time('$before') > now() + '59 min'"),
		't|t', "order holds over $name, with the clock an hour behind");

	set_clock($node, '+0');
	sql($node, 'SELECT muid_generator_reset()');
	$interrupt->();
	is(sql($node, $not_future), 't', "no id is from the future after $name");
}

# A restart seldom beats a lease, so put a fresh one in place afterwards.
restart_node($node, 'fast');
is(sql($node, <<~"SQL"), 't', 'the first call waits out a fresh lease');
	COPY (SELECT 'muid 1 ' || muid_max(clock_timestamp() + '100 ms'))
	TO '@{[ $node->data_dir ]}/muid.mark';
	$not_future
	SQL

# The clock steps while the server runs.
my $offset = -s $node->logfile;
my $lead = qr/muid generator is \d+ seconds ahead of the system clock/;
my @ids;
for my $step (qw(+0 -30 +0))
{
	set_clock($node, $step);
	push @ids, sql($node, 'SELECT gen_muid()');
}
is(log_count($node, $lead, $offset), 0, 'a short lead is not logged');
for my $step (qw(-3600 -3610 -3590))
{
	set_clock($node, $step);
	push @ids, sql($node, 'SELECT max(gen_muid()) FROM generate_series(1, 70000)');
}
my %seen = map { $_ => 1 } @ids;
is_deeply(\@ids, [ sort keys %seen ], 'ids increase while the clock steps');
is(log_count($node, qr/$lead.*\n.*\n.*HINT: .*muid_generator_reset/, $offset),
	1, 'a long lead is logged once, with a hint');
is(sql($node, <<~"SQL"), 'random||t|t', 'the status shows the lead');
	SELECT profile, node_id, latest_time = muid_time('$ids[-1]'), lead BETWEEN '59 min' AND '1 hour'
	FROM muid_generator_status()
	SQL
set_clock($node, '-4800');
sql($node, 'SELECT gen_muid()');
is(log_count($node, $lead, $offset), 2, 'it is logged again after a while');

# A clock that was years ahead.
my $session = $node->background_psql('postgres');
set_clock($node, '+5y');
$session->query_safe('SELECT gen_muid()');
set_clock($node, '+0');
is($session->query_safe($not_future), 'f', 'ids stay ahead once the clock is corrected');
sql($node, 'SELECT muid_generator_reset()');
is($session->query_safe($not_future), 't', 'a reset reaches an open connection');
$session->quit;
restart_node($node, 'immediate');
is(sql($node, $not_future), 't', 'a reset outlives a crash');

my $ahead = sql($node, q{SELECT muid_at(now() + '1 day', 5)});
sql($node, "SELECT muid_generator_advance('$ahead'); SELECT muid_generator_advance('0000000000000Ezx')");
is(sql($node, "SELECT (muid_inspect(gen_muid())).discriminator"), 6, 'advance moves to the id, and never back');
$ahead = sql($node, q{SELECT muid_max(now() + '2 days')});
sql($node, "SELECT muid_generator_advance('$ahead')");
restart_node($node, 'immediate');
is(sql($node, "SELECT gen_muid() > '$ahead'"), 't', 'an advance outlives a crash');

sql($node, q{SELECT muid_generator_advance(make_muid(11099595973925556393, 56831))});
is(sql($node, 'SELECT gen_muid()'), 'zzzzzzzzzzzzzqcH', 'the last id is generated');
restart_node($node, 'fast');
like(sql_error($node, 'SELECT gen_muid()'), qr/22008: muid generator has reached the end/, 'and none after it');
is(sql($node, "SELECT muid_generator_reset(); $not_future"), "\nt", 'until a reset');

done_testing();
