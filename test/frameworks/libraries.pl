#!/usr/bin/perl
# The Python and TypeScript packages' own tests, on the installed packages.
use strict;
use warnings;

use Frameworks;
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

for my $name (@editions)
{
	my $report = run_client(
		'pytest', $name, "$source/clients/python", 'env', '-u', 'DATABASE_URL', "PYTHONPATH=$ENV{MUID_FRAMEWORKS}/site",
		"$ENV{MUID_VENV}/bin/python", '-B', qw(-m pytest -v -p no:cacheprovider));
	my %results = $report =~ m{^tests/(\S+) ([A-Z]+)}gm;
	is($results{$_}, 'PASSED', "$name: $_") for sort keys %results;
	ok(scalar %results, "$name: pytest ran tests");
	node_tests($name, $js, 'dist/*.test.js');
}
node_tests('extension', "$ENV{MUID_FRAMEWORKS}/../clients/js");

my $comments = join q(), map { "$_\n" } slurp_file("$js/core.ts") =~ m{; // (.*)}g;
is(run_client('core.ts', 'extension', $js, 'node', 'dist/core.js'), $comments, 'core.ts prints what its comments say');

done_testing();
