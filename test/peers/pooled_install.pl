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
	my ($heading, $role) = @_;
	my ($block) = grep { $_->{heading} eq $heading && $_->{language} eq 'sh' } doc_blocks('docs/editions.md');
	local @ENV{qw(PGHOST PGPORT PGUSER)} = ($host, $port, $role);
	return command_ok([ 'env', '-C', $source, 'bash', '-e', '-c', $block->{code} ], "$heading, as $role");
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
follow('Behind a pooler', $_) for qw(web owner);
ok($busy->finish, 'a transaction that was running is not ended');
is(count_successes($_, 'SELECT gen_muid()::muid'), 3, "every connection of $_ now finds it") for qw(owner web);

done_testing();
