#!/usr/bin/perl
# Only a deliberate grant gives the functions that operate the generator.
use strict;
use warnings;

use MuidTest;
use Test::More;

my $node = new_node('main');
$node->start;
sql($node, 'CREATE ROLE app; CREATE ROLE "On call"; CREATE ROLE deputy; CREATE ROLE owner');

my $defaults = 'ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO app WITH GRANT OPTION;';

sub callers
{
	my ($database) = @_;
	return sql($node, <<~'SQL', $database);
		SELECT string_agg(rolname || ' ' || proname, ', ' ORDER BY rolname, proname) FROM pg_roles, pg_proc p
		WHERE NOT rolsuper AND has_function_privilege(rolname, p.oid, 'EXECUTE')
		  AND proname LIKE 'muid_generator%' AND proname <> 'muid_generator_status'
		SQL
}

for my $case (
	[ 'for the database', "$defaults CREATE EXTENSION muid" ],
	[ 'for the schema', 'ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON ROUTINES TO app, PUBLIC; CREATE EXTENSION muid' ],
	[ 'when the owner installs', "$defaults SET ROLE owner; CREATE EXTENSION muid" ])
{
	my ($name, $install) = @{$case};
	sql($node, 'DROP DATABASE IF EXISTS fresh; CREATE DATABASE fresh OWNER owner');
	sql($node, $install, 'fresh');
	is(callers('fresh'), q(), "default privileges $name give nothing");
}
like(sql_error($node, q{SET ROLE app; SELECT muid_generator_advance(muid_max('infinity'))}, 'fresh'),
	qr/42501/, 'a call is refused');

sql($node, <<~"SQL");
	DROP DATABASE fresh; CREATE DATABASE restored;
	$defaults
	CREATE EXTENSION muid VERSION '1.0';
	GRANT EXECUTE ON FUNCTION muid_generator_advance TO "On call" WITH GRANT OPTION;
	SET ROLE "On call"; GRANT EXECUTE ON FUNCTION muid_generator_advance TO deputy;
	SQL
like(callers(), qr/app muid_generator_reset/, 'under 1.0 they give them');
$node->psql('postgres', 'ALTER EXTENSION muid UPDATE', stderr => \my $warnings);
like($warnings, qr/WARNING:  role app may not execute public.muid_generator_reset/, 'the update says what it takes away');

my $deliberate = 'On call muid_generator_advance, deputy muid_generator_advance';
is(callers(), $deliberate, 'deliberate grants survive the update');
my $dump = $node->basedir . '/dump';
$node->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'postgres' ], 'dump');
$node->command_ok([ 'pg_restore', '-e', '-d', 'restored', $dump ], 'restore');
is(callers('restored'), $deliberate, 'and a restore');

is(sql_error($node, <<~'SQL'), q(), 'no record of a role outlives its grant');
	DROP DATABASE restored;
	REVOKE ALL ON FUNCTION muid_generator_advance FROM "On call" CASCADE;
	DROP ROLE "On call", deputy;
	SQL

done_testing();
