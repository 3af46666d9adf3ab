#!/usr/bin/perl
# migrate_live.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/slow/migrate_live.pl";    ## no critic (RequireBarewordIncludes)
