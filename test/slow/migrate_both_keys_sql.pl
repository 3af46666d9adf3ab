#!/usr/bin/perl
# migrate_both_keys.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/t/migrate_both_keys.pl";    ## no critic (RequireBarewordIncludes)
