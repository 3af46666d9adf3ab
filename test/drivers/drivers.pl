#!/usr/bin/perl
# Client drivers, with ids as plain strings.  Each program takes the same steps
# with the ids a < b < c < d, and prints what it gets.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $here = "$source/test/drivers";
my @ids = qw(9V31J2YNkhBlNj3D 9rMegDyH7MukvRLc A2kXZ3W14Yc8Pl20 zzzzzzzzzzzzzqcH);    # ICU swaps the first two
my $typo = 'A2kX3ZW14Yc8Pl20';

# JDBC cannot use a socket file.  Anyone can reach loopback, hence a password.
my $node = new_icu_node('main', "listen_addresses = '127.0.0.1'");
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', "local all all trust\nhost all app 127.0.0.1/32 scram-sha-256");
$node->start;
my $password = sql($node, 'SELECT gen_random_uuid()');
sql($node, "CREATE ROLE app LOGIN PASSWORD '$password'");
for my $edition (@editions)
{
	sql($node, "CREATE DATABASE $edition");
	add_edition($node, $edition, $edition);
	sql($node, 'CREATE TABLE items (id muid PRIMARY KEY DEFAULT gen_muid(), refs muid[]); GRANT ALL ON items TO app', $edition);
}

my %commands = (
	JDBC => [ 'java', '-cp', '/usr/share/java/postgresql.jar', "$here/Jdbc.java" ],
	psycopg => [ $ENV{MUID_PYTHON}, '-B', "$here/with_psycopg.py" ],
	asyncpg => [ $ENV{MUID_PYTHON}, '-B', "$here/with_asyncpg.py" ],
	SQLAlchemy => [ $ENV{MUID_PYTHON}, '-B', "$here/with_sqlalchemy.py" ],
	'lib/pq' => [ 'env', 'GO111MODULE=off', 'GOPATH=/usr/share/gocode', '/usr/bin/go', 'run', "$here/libpq.go" ],
	'node-postgres' => [ 'node', "$here/node.js" ]);
my @steps = (
	[ 'RETURNING gives a string', $ids[1] ],
	[ '= finds the row', $ids[0] ],
	[ '= ANY finds the rows', "@ids[0, 2]" ],
	[ 'keyset paging', "@ids[1, 2]" ],
	[ 'an array comes back as a list', "@ids[3, 0]" ],
	[ 'a mistyped id is 22P02', '22P02' ]);

for my $driver (sort keys %commands)
{
	for my $edition (@editions)
	{
		sql($node, 'TRUNCATE items', $edition);
		my ($stdout, $stderr) = run_command(
			[
				'env', 'PGHOST=127.0.0.1', 'PGPORT=' . $node->port, 'PGUSER=app', "PGPASSWORD=$password",
				"PGDATABASE=$edition", 'PGSSLMODE=disable', @{ $commands{$driver} }, @ids, $typo
			]);
		is($stderr, q(), "$driver, $edition: runs cleanly");
		my @lines = split /\n/, $stdout;
		is(shift @lines, $_->[1], "$driver, $edition: $_->[0]") for @steps;
		is(sql($node, q{SELECT string_agg(id::text, ' ' ORDER BY id) FROM items}, $edition),
			"@ids", "$driver, $edition: inserts and bulk load arrive");
	}
}

done_testing();
