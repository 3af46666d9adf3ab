#!/usr/bin/perl
# partition_locks.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/slow/partition_locks.pl";    ## no critic (RequireBarewordIncludes)
