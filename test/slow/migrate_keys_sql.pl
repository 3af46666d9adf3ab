#!/usr/bin/perl
# migrate_keys.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/slow/migrate_keys.pl";    ## no critic (RequireBarewordIncludes)
