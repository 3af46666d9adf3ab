#!/usr/bin/perl
# migrate_live.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/migrate_live.pl";    ## no critic (RequireBarewordIncludes)
