#!/usr/bin/perl
# partition_move.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/partition_move.pl";    ## no critic (RequireBarewordIncludes)
