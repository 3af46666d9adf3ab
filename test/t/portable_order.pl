#!/usr/bin/perl
# The SQL edition's generator, with wrong clocks and failures.
use strict;
use warnings;

use MuidTest;
use Order qw(check_order);
use PostgreSQL::Test::Utils;
use Test::More;

need_faketime();

my $node = new_icu_node('main', 'log_statement = none', 'wal_keep_size = 256MB');
set_clock($node, '+0');
start_node($node);
add_edition($node, 'sql');
my $standby = new_standby($node, 'standby');
set_clock($standby, '-3600');
start_node($standby);

check_order($node, $node->connstr('postgres'), 'eight connections');
my $above = 'SELECT gen_muid() > max(id) FROM made';

# With the clock stopped, only the session's count and the draws keep ids apart.
set_clock($node, '2026-06-01 00:00:00');
my @read = map {
	[ split /\n/, sql($node, 'BEGIN READ ONLY; SELECT FROM setseed(0); SELECT gen_muid() FROM generate_series(1, 5000)') ]
} 1, 2;
my %seen = map { $_ => 1 } grep { length } map { @{$_} } @read;
is(scalar keys %seen, 10_000, 'read-only transactions get unique ids');
is_deeply($read[0], [ sort @{ $read[0] } ], 'which increase in a session');

set_clock($node, '-3600');
sql($node, 'CHECKPOINT; INSERT INTO made DEFAULT VALUES');
restart_node($node, 'immediate');
is(sql($node, $above), 't', 'order holds over a crash');

my $dump = $node->basedir . '/dump';
sql($node, 'CREATE DATABASE restored OWNER owner; ALTER DATABASE restored SET search_path = public, muid');
$node->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'postgres' ], 'dump');
$node->command_ok([ 'pg_restore', '-e', '-d', 'restored', $dump ], 'restore');
is(sql($node, $above, 'restored'), 't', 'and a restore');
like(sql_error($node, 'SET ROLE pg_monitor; SELECT muid_generator_reset()', 'restored'), qr/42501/, 'which keeps the privileges');

$node->wait_for_catchup($standby);
is(sql($standby, 'SELECT count(DISTINCT gen_muid()) FROM generate_series(1, 1000)'), 1000, 'a standby makes ids');
$standby->promote;
is(sql($standby, $above), 't', 'and order holds over its promotion');

set_clock($node, '+5y');
sql($node, 'SELECT gen_muid()');
set_clock($node, '+0');
my $state = q{SET ROLE owner; SELECT lead > '4 years', muid_time(gen_muid()) > now() + '4 years' FROM muid_generator_status()};
is(sql($node, $state), 't|t', 'the owner sees that the clock was ahead');
sql($node, 'SET ROLE owner; SELECT muid_generator_reset()');
is(sql($node, $state), 'f|f', 'and resets the generator');

sql($node, q{SELECT muid_generator_advance(muid_max('2300-01-01')), muid_generator_advance(muid_min('epoch'))});
is(sql($node, 'SELECT muid_time(gen_muid())'), '2300-01-01 00:00:00.000001+00', 'it advances, never back, and past 2262');
sql($node, q{SELECT muid_generator_advance(muid_max('infinity'))});
like(sql_error($node, 'SELECT gen_muid()'), qr/22008: muid generator has reached the end/, 'it stops at the last id');

done_testing();
