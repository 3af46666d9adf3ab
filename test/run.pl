#!/usr/bin/perl
# Runs TAP programs and prints their totals.  scripts/test sets the stage.
use strict;
use warnings;

use Cwd qw(getcwd);
use File::Basename qw(basename dirname);
use List::Util qw(sum0);
use TAP::Harness;
use TAP::Parser::Aggregator;

my $pgxs = qx(pg_config --pgxs);
my $here = getcwd();
local $ENV{PG_REGRESS} = dirname($pgxs) . '/../test/regress/pg_regress';
local $ENV{TESTDIR} = $here;
local $ENV{TESTDATADIR} = "$here/tmp_check";
local $ENV{TESTLOGDIR} = "$here/tmp_check/log";
local $ENV{PERL5LIB} = "$ENV{MUID_SOURCE}/test/lib:$ENV{PERL5LIB}";

my $harness = TAP::Harness->new(
	{
		failures => 1,
		directives => 1,
		exec => sub {
			my (undef, $file) = @_;
			return $file =~ /[.]pl\z/ ? [ $^X, $file ] : [$file];
		},
	});

# One at a time, so that a program that bails out does not end the run.
my $result = TAP::Parser::Aggregator->new;
for my $file (@ARGV)
{
	my $name = $file =~ /[.]pl\z/ ? basename($file, '.pl') : 'core';
	eval { $harness->aggregate_tests($result, [ $file, $name ]); 1 } or print $@;
}

# A program that dies or skips itself has no failed or skipped assertion.
my @parsers = $result->parsers;
my $failed = sum0 map { scalar($_->failed) || ($_->has_problems ? 1 : 0) } @parsers;
$failed += @ARGV - @parsers;
my $skipped = $result->skipped + grep { $_->skip_all } @parsers;
printf "%d passed, %d failed%s\n", $result->passed - $result->skipped, $failed,
  $skipped ? ", $skipped skipped" : q();
exit($failed ? 1 : 0);
