#!/usr/bin/perl
# migrate_switch.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/migrate_switch.pl";    ## no critic (RequireBarewordIncludes)
