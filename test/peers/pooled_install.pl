#!/usr/bin/perl
# The manual's steps install the SQL edition through a pooler whose connections are older.
use strict;
use warnings;

use IPC::Run;
use MuidTest;
use Pooler qw(start_pooler);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = new_node('main', 'log_statement = none');
$node->start;
sql($node, 'CREATE ROLE owner LOGIN; CREATE ROLE web LOGIN; CREATE DATABASE app OWNER owner');
my ($host, $port) = start_pooler($node, qw(owner web)) =~ /host=(\S+) port=(\d+)/;

sub follow
{
	my ($heading, $role, $database) = @_;
	my ($block) = grep { $_->{heading} eq $heading && $_->{language} eq 'sh' } doc_blocks('docs/editions.md');
	my $code = $block->{code} =~ s/\bapp\b/$database \/\/ 'app'/ger;
	local @ENV{qw(PGHOST PGPORT PGUSER)} = ($host, $port, $role);
	return command_ok([ 'env', '-C', $source, 'bash', '-e', '-c', $code ], "$heading, as $role");
}

sub start_client
{
	my ($role, $query) = @_;
	return IPC::Run::start([ 'psql', '-Xq', '-c', $query, "host=$host port=$port dbname=app user=$role" ], '>', '/dev/null', '2>&1');
}

# Three at once take all of a role's connections.
sub count_successes
{
	my ($role, $query) = @_;
	return scalar grep { $_->finish } map { start_client($role, "SELECT pg_sleep(0.5); $query") } 1 .. 3;
}

is(count_successes($_, 'SELECT'), 3, "the pool of $_ is full") for qw(owner web);
follow('Installing the SQL edition', 'owner');
is(count_successes('web', 'SELECT gen_muid()'), 0, 'its connections do not find the edition');

my $busy = start_client('web', 'SELECT pg_sleep(2)');
wait_for($node, q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
follow(q{Behind a host's pooler in transaction mode}, $_) for qw(web owner);
ok($busy->finish, 'a transaction that was running is not ended');
is(count_successes($_, 'SELECT gen_muid()::muid'), 3, "every connection of $_ now finds it") for qw(owner web);

sql($node, 'CREATE DATABASE in_sessions OWNER owner');
my $in_sessions = "host=$host port=$port dbname=in_sessions user=web";
my $client = $node->background_psql('in_sessions', connstr => $in_sessions);
my $pid = $client->query_safe('SELECT pg_backend_pid()');
command_ok([ 'psql', '-X', '-c', 'SELECT', $in_sessions ], 'in session mode, one connection is held and one is free');
follow('Installing the SQL edition', 'owner', 'in_sessions');
command_fails([ 'psql', '-X', '-c', 'SELECT gen_muid()', $in_sessions ], 'the free one does not find the edition');
follow('Behind a pooler', 'owner', 'in_sessions');
command_ok([ 'psql', '-X', '-c', 'SELECT gen_muid()', $in_sessions ], 'a new client finds it');
is($client->query_safe('SELECT pg_backend_pid()'), $pid, 'and an idle one stays connected');
$client->quit;

done_testing();
