#!/usr/bin/perl
# partition_rights.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/partition_rights.pl";    ## no critic (RequireBarewordIncludes)
