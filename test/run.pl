# Runs TAP programs and prints their totals.  scripts/test sets the stage.
use strict;
use warnings;

use Cwd qw(getcwd);
use File::Basename qw(basename dirname);
use List::Util qw(sum0);
use TAP::Harness;

my $pgxs = qx(pg_config --pgxs);
my $here = getcwd();
local $ENV{PG_REGRESS} = dirname($pgxs) . '/../test/regress/pg_regress';
local $ENV{TESTDIR} = $here;
local $ENV{TESTDATADIR} = "$here/tmp_check";
local $ENV{TESTLOGDIR} = "$here/tmp_check/log";
local $ENV{PERL5LIB} = "$ENV{MUID_SOURCE}/test/lib:$ENV{PERL5LIB}";

my $result = TAP::Harness->new(
	{
		failures => 1,
		directives => 1,
		exec => sub {
			my (undef, $file) = @_;
			return $file =~ /[.]pl\z/ ? [ $^X, $file ] : [$file];
		},
	})->runtests(map { [ $_, /[.]pl\z/ ? basename($_, '.pl') : 'core' ] } @ARGV);

# A program that dies or skips itself has no failed or skipped assertion.
my @parsers = $result->parsers;
my $failed = sum0 map { scalar($_->failed) || ($_->has_problems ? 1 : 0) } @parsers;
my $skipped = $result->skipped + grep { $_->skip_all } @parsers;
printf "%d passed, %d failed%s\n", $result->passed - $result->skipped, $failed,
  $skipped ? ", $skipped skipped" : q();
exit($failed ? 1 : 0);
