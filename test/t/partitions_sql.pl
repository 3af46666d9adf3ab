#!/usr/bin/perl
# partitions.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/partitions.pl";    ## no critic (RequireBarewordIncludes)
