#!/usr/bin/perl
# Whom muid_maintain_partitions waits for, and that writers get past it meanwhile.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = new_node('main');
$node->start;
add_edition($node, $edition);

my $create = q{SELECT action FROM muid_maintain_partitions('log', '1 year', '1 year')};
my $create_and_drop = q{SELECT action FROM muid_maintain_partitions('log', '1 year', '1 year', keep => '1 year')};
my $default = 'CREATE TABLE rest PARTITION OF log DEFAULT;';
my $ahead = q{SELECT max(until) > now() + '1 year' FROM muid_partitions('log')};
my $expired = q{SELECT count(*) FROM muid_partitions('log') WHERE until < now() - interval '1 year'};

# A table with a partition for now and an expired one, and a foreign key in each direction.
sub new_log
{
	my ($more) = @_;
	return sql($node, <<~'SQL' . ($more // q()));
		SET client_min_messages = warning;
		DROP TABLE IF EXISTS users, log, refs;
		SET ROLE owner;
		CREATE TABLE users (n int PRIMARY KEY);
		CREATE TABLE log (id muid PRIMARY KEY DEFAULT gen_muid(), n int REFERENCES users) PARTITION BY RANGE (id);
		CREATE TABLE refs (id muid REFERENCES log);
		SELECT muid_add_partitions('log', '2020-01-01', '2021-01-01', '1 year');
		SELECT muid_add_partitions('log', now() - interval '1 day', now(), '2 days');
		SQL
}

# Returns what the owner's call prints, and its messages.  It must not wait for long.
sub call
{
	my ($query) = @_;
	my (undef, $output, $messages) =
	  $node->psql('postgres', "\\set VERBOSITY verbose\nSET ROLE owner; SET statement_timeout = '60s'; $query");
	return "$output\n$messages";
}

sub start_call
{
	my ($query) = @_;
	my $call = start_psql($node, "SET ROLE owner; $query");
	wait_for($node, q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted});
	return $call;
}

# Each write is refused if it waits a second for a lock.  They go on through several attempts.
my $user = 0;

sub writers_get_through
{
	my ($name) = @_;
	my @errors;
	for (1 .. 2)
	{
		wait_for($node, q{SELECT count(*) > 0 FROM pg_locks WHERE NOT granted});
		$user++;
		push @errors, sql_error($node, <<~"SQL");
			SET lock_timeout = '1s';
			INSERT INTO users VALUES ($user);
			WITH new AS (INSERT INTO log (n) VALUES ($user) RETURNING id) INSERT INTO refs TABLE new;
			SQL
	}
	return is("@errors", q( ), "$name: writers get through");
}

my $holder = $node->background_psql('postgres');
my $read_all = 'BEGIN; SELECT FROM users, log, refs';

new_log();
$holder->query_safe($read_all);
like(call($create), qr/\Acreated\n(?:created\n)?\z/, 'creating waits for no reader');
$holder->query_safe('COMMIT');

new_log();
$holder->query_safe($read_all);
like(call($create_and_drop), qr/\A(?:created\n)+.*WARNING:  55P03: could not get the locks to drop partitions of "log"/,
	'a call that has created does not wait to drop');
is(sql($node, "$ahead; $expired"), "t\n1", 'and keeps what it created');
like(call("SET lock_timeout = '100ms'; $create_and_drop"), qr/ERROR:  55P03/, "with nothing to create, it waits for the caller's lock_timeout");
$holder->query_safe('COMMIT');

for my $case (
	[ 'creating beside a default partition', $default, $create, $read_all ],
	[ 'creating, behind a writer of a referred table', q(), $create, 'BEGIN; INSERT INTO users VALUES (0)' ],
	[ 'creating, behind a writer of a referring table', q(), $create, 'BEGIN; INSERT INTO refs VALUES (NULL)' ],
	[ 'creating, behind VACUUM', q(), $create, 'BEGIN; LOCK users IN SHARE UPDATE EXCLUSIVE MODE' ],
	[ 'adding beside a default partition', $default, q{SELECT muid_add_partitions('log', now() + '1 year', now() + '2 years', '1 year')}, $read_all ],
	[ 'dropping', "$create;", $create_and_drop, $read_all ],
	[ 'dropping, behind a reader of a referred table', "$create;", $create_and_drop, 'BEGIN; TABLE users' ],
	[ 'dropping, behind a reader of the partition', "$create;", $create_and_drop, 'BEGIN; TABLE log_2020_01' ],
	[   'creating, without the right to lock a referred table',
		'RESET ROLE; ALTER TABLE users OWNER TO CURRENT_USER; GRANT SELECT, REFERENCES ON users TO owner',
		$create, 'BEGIN; INSERT INTO users VALUES (0)'
	])
{
	my ($name, $setup, $query, $hold) = @{$case};
	new_log($setup);
	$holder->query_safe($hold);
	my $call = start_call($query);
	writers_get_through($name);
	$holder->query_safe('COMMIT');
	ok($call->finish, "$name: the call succeeds in the end");
	is(sql($node, "$ahead; $expired"), "t\n" . ($name =~ /dropping/ ? 0 : 1), "$name: and has done its work");
}

# A row that commits while the call waits is newer than the call's snapshot.
new_log("$default DROP TABLE refs");
$holder->query_safe(q{BEGIN; INSERT INTO log VALUES (gen_muid_at(now() + '2 days'))});
my $call = start_call("SET client_min_messages = error; BEGIN ISOLATION LEVEL REPEATABLE READ; $create; COMMIT");
$holder->query_safe('COMMIT; BEGIN');
ok($call->finish, 'a call waits for a writer');
is($holder->query_safe(q{SELECT count(*), count(*) FILTER (WHERE tableoid = 'rest'::regclass) FROM log}),
	$edition eq 'sql' ? '1|1' : '1|0', 'and moves its row, or in the SQL edition leaves it');
like(call($create), $edition eq 'sql' ? qr/\A\n[^\n]*WARNING:  55000/ : qr/\A\n\z/, 'with nothing that it can do, it waits for nobody');
$holder->query_safe('COMMIT');

# The first call's locks stay until the commit.
new_log("$default CREATE TABLE other (id muid) PARTITION BY RANGE (id); CREATE TABLE other_rest PARTITION OF other DEFAULT");
$holder->query_safe('BEGIN; TABLE other');
like(call(q{SELECT count(*) > 0 FROM unnest('{log, other}'::regclass[]) parent, muid_maintain_partitions(parent, '1 year', '1 year'); SHOW lock_timeout}),
	qr/\At\n0\n.*WARNING:  55P03: could not get the locks to create partitions of "other"/, 'a later call in the transaction does not wait');
is(sql($node, $ahead), 't', 'nor undo the first');
new_log("$default CREATE TABLE added (id muid) PARTITION BY RANGE (id)");
$holder->query_safe('LOCK added IN SHARE UPDATE EXCLUSIVE MODE');
like(call("BEGIN; $create; SELECT muid_add_partitions('added', '2020-01-01', '2021-01-01', '1 year')"),
	qr/ERROR:  55P03/, 'nor does muid_add_partitions wait then');
$holder->query_safe('COMMIT');

# The call waits for a writer, who waits for a row that the caller has changed.
new_log('INSERT INTO users VALUES (0)');
$holder->query_safe('BEGIN; INSERT INTO refs VALUES (NULL)');
$call = start_call("BEGIN; UPDATE users SET n = 0; $create; COMMIT");
is($holder->query_safe('UPDATE users SET n = 0 RETURNING n; COMMIT'), 0, 'in a deadlock, the writer goes on');
ok(!$call->finish, 'and the call gives up');
$holder->quit;

done_testing();
