#!/usr/bin/perl
# A node id is used or refused, never ignored.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $node = new_node('main');
set_clock($node, '+0');
start_node($node);
sql($node, <<~'SQL');
	CREATE EXTENSION muid;
	CREATE TABLE rows AS SELECT generate_series(1, 1000);
	SQL

sub configure
{
	my @settings = @_;
	unlink $node->data_dir . '/postgresql.auto.conf';
	return $node->append_conf('postgresql.auto.conf', join "\n", @settings);
}

sub restart_with
{
	my @settings = @_;
	configure(@settings);
	return restart_node($node, 'fast');
}

sub error_with_options
{
	my ($options, $query) = @_;
	local $ENV{PGOPTIONS} = $options;
	return sql_error($node, $query);
}

my $generate = 'SELECT gen_muid()';
my $nodes = 'SELECT DISTINCT (muid_inspect(gen_muid())).discriminator FROM rows';
my $in_workers = <<~'SQL';
	SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
	SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;
	SQL
my $not_preloaded = qr/55000: parameter "muid.node_id" is set, but muid is not preloaded\nHINT: .*shared_preload_libraries/;
my $not_here = qr/55000: parameter "muid.node_id" cannot be set for a session/;

like(sql($node, "$in_workers EXPLAIN (VERBOSE) $nodes"), qr/Gather.*Output: .*gen_muid/s, 'some checks below run in workers');

# A running generator, and a setting that waits for its restart.
my @ids = sql($node, $generate);
like(sql_error($node, "$generate; SET muid.node_id = 9; $generate"), $not_here, "a session's value is refused");
configure('muid.node_id = 5');
$node->reload;
wait_for($node, q{SELECT current_setting('muid.node_id', true) = '5'});
is(sql_error($node, "$generate; $in_workers $nodes"), q(), 'a reload does not stop a running generator');

# A setting without preloading.
restart_node($node, 'fast');
like(sql_error($node, $generate), $not_preloaded, 'a value needs preloading');
like(sql_error($node, "$in_workers $nodes"), $not_preloaded, 'in a parallel worker too');
for my $value (q(), 9, 70_000)
{
	like(error_with_options("-c muid.node_id=$value", $generate), $not_here, "client option '$value' does not hide it");
	like(sql_error($node, "SET muid.node_id = '$value'; $in_workers $nodes"), $not_here, "nor does SET to '$value'");
}
sql($node, q{SET muid.node_id = ''; ALTER ROLE CURRENT_USER SET muid.node_id = ''});
like(sql_error($node, $generate), $not_here, "nor does a role's setting");
is(sql($node, "SELECT '$ids[0]'::muid, gen_muid_at('epoch') < '$ids[0]'"), "$ids[0]|t", 'all else works meanwhile');

# The node profile.  Changes of profile happen with the clock behind.
set_clock($node, '-3600');
restart_with(node_profile(5));
is(sql($node, $nodes), 5, "with preloading, the server's value beats the role's");
sql($node, 'ALTER ROLE CURRENT_USER RESET ALL');
is(sql($node, "$in_workers $nodes"), 5, 'parallel workers use it');
like(error_with_options('-c muid.node_id=9', $generate), qr/cannot be changed without restarting/, 'a client cannot change it');
like(sql_error($node, 'ALTER SYSTEM SET muid.node_id = 65536'), qr/HINT: .*from 0 to 65535/, 'ALTER SYSTEM checks the value');
sql($node, 'ALTER SYSTEM SET muid.node_id = 6');
$node->reload;
$node->wait_for_log(qr/configuration file .* contains errors; unaffected changes were applied/);
is(sql($node, $nodes), 5, 'a new value waits for its restart');

for my $id (0, 65_535, 1)
{
	restart_with(node_profile($id));
	push @ids, sql($node, $generate);
	is(sql($node, "$nodes; SELECT profile, node_id FROM muid_generator_status()"), "$id\nnode|$id", "node id $id");
}
restart_with("shared_preload_libraries = 'muid'");
push @ids, sql($node, $generate);
is(sql($node, 'SELECT profile FROM muid_generator_status()'), 'random', 'preloading alone keeps the random profile');
my %seen = map { $_ => 1 } @ids;
is_deeply(\@ids, [ sort keys %seen ], 'order holds over each change of profile');

$node->stop;
for my $value (qw(65536 -1 seven 1.5 0x10))
{
	my $offset = -s $node->logfile;
	configure(node_profile("'$value'"));
	ok(!start_node($node, fail_ok => 1), "the server does not start with $value");
	is(log_count($node, qr/"muid.node_id": "\Q$value\E"\n.*HINT: .*from 0 to 65535/, $offset), 1, 'and says why');
}

done_testing();
