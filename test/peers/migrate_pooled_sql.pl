#!/usr/bin/perl
# migrate_pooled.pl, on the SQL edition.
use strict;
use warnings;

use MuidTest;

$edition = 'sql';
require "$source/test/peers/migrate_pooled.pl";    ## no critic (RequireBarewordIncludes)
