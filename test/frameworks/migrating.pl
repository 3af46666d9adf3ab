#!/usr/bin/perl
# docs/migrating-django.md and docs/migrating-alembic.md.  To save time, each
# edition takes one release of Django and SQLAlchemy.
use strict;
use warnings;

use Frameworks;
use Test::More;

my $node = start_editions();
my $path = "PYTHONPATH=$ENV{MUID_FRAMEWORKS}/site";

run_pytest('current releases', 'extension', 'tests/migrating', $path);
run_pytest('oldest releases', 'sql', 'tests/migrating', "$path:$ENV{MUID_OLDEST_PACKAGES}");

done_testing();
