#!/usr/bin/perl
# What restored from a dump of 1.0 to 1.2 still does, directly or by the manual's step.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;
use Twin;

my $node = new_node('main', 'autovacuum = off', 'log_statement = none', 'max_locks_per_transaction = 256');
$node->start;

# No restore under those releases could run a function whose body is a string.
my %parts = draw_parts();
delete @parts{ grep { $parts{$_} =~ /_in_(?:pl\w*)?sql/ } keys %parts };

sql($node, 'CREATE DATABASE uuid');
start_twin($node, 'uuid', 'uuid');
add_parts($node, 'uuid', 'uuid', %parts);
my $whole = observe($node, 'uuid');

# The parts that are as they should be, in these aspects.
sub whole_parts
{
	my ($database, @aspects) = @_;
	my $seen = observe($node, $database);
	return grep { my $part = $_; !grep { $seen->{$part}{$_} ne $whole->{$part}{$_} } @aspects } sort keys %{$seen};
}

sub missing_from
{
	my ($found, @wanted) = @_;
	my %is_found = map { $_ => 1 } @{$found};
	return [ grep { !$is_found{$_} } @wanted ];
}

my ($step) = map { $_->{code} } grep { $_->{heading} eq 'Restoring a dump of 1.2 or earlier' && $_->{language} eq 'sh' } doc_blocks('CHANGELOG.md');
my @contents = qw(objects rows writes);
for my $version (qw(1.0 1.2))
{
	sql($node, "DROP DATABASE IF EXISTS $_; CREATE DATABASE $_") for qw(old direct app);
	sql($node, "CREATE EXTENSION muid VERSION '$version'", 'old');
	start_twin($node, 'old', 'muid');
	add_parts($node, 'old', 'muid', %parts);
	chdir $node->basedir or die "chdir: $!\n";
	$node->command_ok([ 'pg_dump', '-Fc', '-f', 'app.dump', 'old' ], "$version: dump");

	local $ENV{PGPORT} = $node->port;
	ok(!run_log([ 'bash', '-e', '-c', $step ]), "$version: the step refuses a dump that 1.2 could not restore");
	is(sql($node, q{SELECT count(*) FROM pg_class WHERE relname = 't'}, 'app'), 0, "$version: and leaves no part of it");
	run_log([ 'pg_restore', '-d', 'direct', 'app.dump' ]);

	# Version 1.2 is still there, and shows what restored before.
	run_log([ 'pg_restore', '-d', 'app', 'app.dump' ]);
	sql($node, 'ALTER EXTENSION muid UPDATE', 'app');
	my @restored_before = whole_parts('app', @contents);
	my $lost = join ', ', @{ missing_from(\@restored_before, keys %parts) };
	sql($node, "SET client_min_messages = warning; DROP SCHEMA $lost CASCADE", 'old');
	sql($node, 'DROP DATABASE app; CREATE DATABASE app');
	$node->command_ok([ 'bash', '-e', '-c', "pg_dump -Fc -f app.dump old\n$step" ], "$version: the step takes a dump of the rest");
	is_deeply([ whole_parts('app', @contents, 'access') ], \@restored_before, "$version: and restores it, with the use of its indexes");

	my @need_the_step = qw(btree_exclusion hash_exclusion upsert_partial);
	is_deeply(missing_from(\@restored_before, @need_the_step, qw(gist_exclusion gist_unequal sorted_using view_5 view_14)), [],
		"$version: exclusion constraints, upserts, lists and row comparisons are among that");
	is_deeply(missing_from([ whole_parts('direct', @contents) ], @restored_before), \@need_the_step,
		"$version: a direct restore lacks only what the manual lists");
	is(sql($node, 'SELECT count(*) > 0 FROM btree_exclusion.t', 'direct'), 't', "$version: and has their tables' rows");
	is_deeply(missing_from([ whole_parts('direct', 'access') ], qw(view_0 view_1 view_3 join_on in_subquery ranges hash_index brin_index gist_index)),
		[], "$version: its comparisons and joins use their indexes");

	sql($node, 'DROP DATABASE app; CREATE DATABASE app');
	$node->command_ok([ 'bash', '-o', 'pipefail', '-c', 'pg_dump direct | psql -X -v ON_ERROR_STOP=1 app' ], "$version: the copy can be copied again");
}

done_testing();
