#!/usr/bin/perl
# partition_backlog.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/partition_backlog.pl";    ## no critic (RequireBarewordIncludes)
