#!/usr/bin/perl
# Random queries on random schemas give the same rows with planning by time on
# and off.  Each schema and its queries follow from one seed.
#
# $MUID_SEED is the first seed and $MUID_SCHEMAS their number.  With
# $MUID_MINUTES, seeds follow one another for that long instead.
use strict;
use warnings;

use MuidTest;
use PostgreSQL::Test::Utils;
use RandomQuery;
use RandomSchema;
use Test::More;

my $queries_per_schema = 200;
my $first_seed = $ENV{MUID_SEED} // 1;
my $schemas = $ENV{MUID_SCHEMAS} // 12;
my $end = $ENV{MUID_MINUTES} && time + 60 * $ENV{MUID_MINUTES};

# Without autovacuum, a seed gives the same plans each time.
my $node = start_muid('main', 'log_statement = none', 'autovacuum = off', 'min_parallel_table_scan_size = 0', 'min_parallel_index_scan_size = 0');
sql($node, slurp_file("$source/test/lib/differential.sql"));
sql($node, 'CREATE ROLE app LOGIN');
set_times(split /\n/, sql($node, 'SELECT quote_nullable(t) FROM times ORDER BY n'));

my $loopback = <<~"SQL";
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw
	    OPTIONS (host '@{[ $node->host ]}', port '@{[ $node->port ]}', dbname 'trial', extensions 'muid');
	CREATE USER MAPPING FOR PUBLIC SERVER loopback OPTIONS (password_required 'false');
	SQL

my %count;
for (my $seed = $first_seed; $end ? time < $end : $seed < $first_seed + $schemas; $seed++)
{
	srand $seed;
	my @random_tables = qw(t1 t2 t3 t4 t5);
	my ($schema, @foreign) = random_schema(@random_tables);
	my @tables = ((@random_tables) x 2, qw(inherited barred united stacked));
	my @comparisons = map {
		random_settings() . ' SELECT compare($q$' . random_query(\@tables, [ @foreign, qw(barred united stacked) ]) . '$q$, $q$' . random_arguments() . '$q$);'
	} 1 .. $queries_per_schema;

	sql($node, 'DROP DATABASE IF EXISTS trial WITH (FORCE); CREATE DATABASE trial TEMPLATE postgres');
	sql($node, "$loopback $schema GRANT ALL ON ALL TABLES IN SCHEMA public TO app; VACUUM ANALYZE", 'trial');
	my @outcomes = split /\n/, sql($node, join("\n", 'SET ROLE app;', @comparisons), 'trial');
	$count{ (split)[0] }++ for @outcomes;

	my @wrong = grep { /^wrong/ } @outcomes;
	is(scalar @wrong, 0, "seed $seed: no result changes") or diag join "\n", @wrong;
	note "seed $seed: $_" for grep { /^(?:mended|failed)/ } @outcomes;
}

my $total = 0;
$total += $_ for values %count;
cmp_ok($count{replanned}, '>', $total / 2, 'most plans do');
cmp_ok($count{failed} // 0, '<', $total / 100, 'and hardly a query fails both ways');
diag "$total queries: " . join ', ', map { "$count{$_} $_" } sort keys %count if $end;

done_testing();
