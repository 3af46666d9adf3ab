#!/usr/bin/perl
# The Python and TypeScript packages' own tests, on the installed packages.
use strict;
use warnings;

use Frameworks;
use JSON::PP qw(decode_json);
use MuidTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_editions();
my $js = "$ENV{MUID_FRAMEWORKS}/js";

sub node_tests
{
	my ($name, $folder, @files) = @_;
	my $report = run_client('Node.js', $name, $folder, 'node', '--test', '--test-reporter=tap', '--test-concurrency=1', @files);
	my %results = reverse $report =~ /^(ok|not ok) \d+ - (.*)/gm;
	is($results{$_} . (/# SKIP/ ? ', skipped' : q()), 'ok', "$name: $_") for sort keys %results;
	return ok(scalar %results, "$name: Node.js ran tests");
}

sub jest_tests
{
	my ($name) = @_;
	my $report = decode_json(run_client('Jest', $name, "$ENV{MUID_FRAMEWORKS}/oldest", qw(node node_modules/jest/bin/jest.js --json dist)));
	my @results = map { @{ $_->{assertionResults} } } @{ $report->{testResults} };
	is($_->{status}, 'passed', "$name, oldest versions: $_->{fullName}") for @results;
	return ok(scalar @results, "$name: Jest ran tests");
}

for my $name (@editions)
{
	run_pytest('pytest', $name, 'tests', "PYTHONPATH=$ENV{MUID_FRAMEWORKS}/site");
	node_tests($name, $js, 'dist/*.test.js');
	jest_tests($name);
}
node_tests('sql', $js, 'dist/pglite/*.test.js');
node_tests('extension', "$ENV{MUID_FRAMEWORKS}/../clients/js");

my $comments = join q(), map { "$_\n" } slurp_file("$js/core.ts") =~ m{; // (.*)}g;
is(run_client('core.ts', 'extension', $js, 'node', 'dist/core.js'), $comments, 'core.ts prints what its comments say');

done_testing();
