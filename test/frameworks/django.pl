#!/usr/bin/perl
# The Django site that must behave alike with every kind of key, on every
# database, and on the oldest and the current release of Django.
use strict;
use warnings;

use Frameworks;
use MuidTest;
use Test::More;

my $node = start_editions();
my %releases = ('Django 5.2' => ":$ENV{MUID_OLDEST_PACKAGES}", 'current Django' => q());

for my $release (sort keys %releases)
{
	my $path = "PYTHONPATH=$ENV{MUID_FRAMEWORKS}/site$releases{$release}";
	for my $key (qw(bigint database python))
	{
		my @environment = ($path, "MUID_KEY=$key");
		run_pytest("$release, $key key, SQLite", 'extension', 'tests/club_site', qw(-u MUID_EDITION), @environment);

		# An integer key is the same in both editions.
		run_pytest("$release, $key key", $_, 'tests/club_site', @environment) for $key eq 'bigint' ? 'extension' : @editions;
	}
}

# libraries.pl runs these on the current release.
my $path = "PYTHONPATH=$ENV{MUID_FRAMEWORKS}/site:$ENV{MUID_OLDEST_PACKAGES}";
run_pytest('Django 5.2', $_, 'tests/test_django.py', $path) for @editions;
run_pytest('the oldest packages', 'extension', "tests/test_$_.py", $path) for qw(public sqlalchemy);
my @print_version = ('env', $path, "$ENV{MUID_VENV}/bin/python", '-c', 'import django; print(django.__version__)');
like(run_client('Django 5.2', 'extension', $source, @print_version), qr/\A5[.]2[.]/, 'that release is the one in use');

done_testing();
